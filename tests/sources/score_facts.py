"""The facts that score_cases.py builds its stays from. Each is a function of `db` and `stay`."""

from sources.raw_files import DAY

H = 60


def at(minute, **values):
    return lambda db, stay: [db.chart(stay, minute, *item) for item in values.items()]


def late(minute, entered, **values):
    return lambda db, stay: [db.chart(stay, minute, *item, entered) for item in values.items()]


def runs(start, end, code, rate=None):
    unit = rate and ("units/min" if code == "vasopressin" else "mcg/kg/min")
    return lambda db, stay: db.give(stay, start, None, end, code=code, rate=rate, rate_unit=unit)


def urine(*periods, every=1, weight=100):
    """Periods of (hours, mL/h), one after another from admission."""

    def chart(db, stay):
        if weight:
            db.chart(stay, 0, "weight", weight)
        flows = [flow for hours, flow in periods for _ in range(hours)]
        for hour in range(every, len(flows) + 1, every):
            if flows[hour - 1] is not None:
                db.urine(stay, H * hour, sum(flows[hour - every : hour]))

    return chart


def doses(drug, *days, route="IV"):
    """A dose at the middle of each of these days, of which the first is day 1."""
    noons = [(day - 1) * DAY + 11 * H for day in days]
    return lambda db, stay: [db.give(stay, noon, drug, noon, route=route) for noon in noons]


def on_day(day, **values):
    return at((day - 1) * DAY + 10 * H, **values)


def noted(name, text):
    return lambda db, stay: db.of(stay, "attributes", name=name, value_text=text)


def ends(days=10, *, discharge=None, death=None, followed=90):
    """The length of the stay, and what is known of survival, in days."""

    def end(db, stay):
        db.rows["stays"][-1]["end_minute"] = int(days * DAY)
        db.rows["encounters"][-1]["discharge_minute"] = int((discharge or days) * DAY)
        outcome = {
            "stay_id": stay,
            "died_hospital": bool(death and death <= (discharge or days)),
            "death_minute": death and int(death * DAY),
            "followed_minute": followed * DAY,
        }
        db.rows["outcomes"].append(outcome)

    return end


def returns(start, end):
    row = {"start_minute": start * DAY, "end_minute": end * DAY, "age_years": 60, "sex": "F"}
    return lambda db, stay: db.of(stay, "stays", stay_id=f"{stay}-again", **row)


def creatinines(*draws):
    return lambda db, stay: [db.chart(stay, minute, "creatinine", value) for minute, value in draws]

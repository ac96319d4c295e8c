"""A made-up hospital: a few stays that are worked by hand, and many drawn at random.

Minutes count from ICU admission. Every ICU stay starts WARD minutes after hospital admission.
"""

import random
from dataclasses import dataclass, field

from sources.raw_events import Events

WARD, ADMITTED = 600, 5000
VASOPRESSOR = (
    "select source, stay_id, start_minute as minute from treatments where class = 'vasopressor'"
)


@dataclass
class Stay:
    id: str
    end: int | None
    pressor: int | None = None
    death: int | None = None
    last_charted: int = 30
    age: int = 60
    site: str = "north"
    patient: str | None = None
    order: int = 1
    # Drawn, known and value.
    lactates: list[tuple[int, int, float]] = field(default_factory=list)

    @property
    def hospital_discharge(self):
        return None if self.end is None else self.end + 1000 * (self.death is None)


BY_HAND = [
    Stay("treated", 600, pressor=300, lactates=[(100, 160, 4.0), (200, 260, 2.0)]),
    Stay("left", 300, lactates=[(20, 50, 1.0)]),
    Stay("died", 400, death=200),
    Stay("open", None, last_charted=420),
    Stay("open_treated", None, pressor=250, last_charted=270),
    Stay("treated_on_the_ward", 600, pressor=-100),
    Stay("child", 600, age=10),
    Stay("unrecorded", 600, site="south"),
    Stay("first_visit", 200, pressor=150, patient="twice"),
    Stay("second_visit", 200, patient="twice", order=2),
]


def _drawn(number, draw):
    # Round minutes make events, deaths and ends fall on prediction times.
    def minute(last):
        return draw.choice([draw.randrange(1, last), 30 * draw.randrange(1, last // 30)])

    end = minute(4500) + 60
    stay = Stay(f"r{number:03}", end, age=draw.randrange(10, 90), patient=f"p{number // 2}")
    stay.order, stay.last_charted = number, end - 1
    if draw.random() < 0.45:
        stay.pressor = minute(end + 200) - 120
    if number % 2 and draw.random() < 0.3:
        stay.death = minute(end + 30)
        stay.pressor = None if (stay.pressor or 0) >= stay.death else stay.pressor
    elif number % 2 and draw.random() < 0.3:
        stay.end = None
    for drawn in range(draw.randrange(200), end - 200, 300):
        is_near = stay.pressor is not None and 0 < stay.pressor - drawn < 600
        stay.lactates.append((drawn, drawn + 45, round(draw.uniform(0.5, 4) + 2 * is_near, 1)))
    return stay


_draw = random.Random(17)
DRAWN = [_drawn(number, _draw) for number in range(240)]


def write(folder):
    files, start = Events(), ADMITTED + WARD

    def add(table, stay, **cells):
        minutes = {k: v + start for k, v in cells.items() if "minute" in k and v is not None}
        files.rows[table].append({"encounter_id": f"in_{stay}"} | cells | minutes)

    def infuse(stay, minute):
        dose = {"name": "norepinephrine", "rate": 0.1, "rate_unit": "mcg/kg/min"}
        add("intervals", stay, start_minute=minute, end_minute=minute + 90, **dose)

    for stay in BY_HAND + DRAWN:
        who = {"patient_id": stay.patient or stay.id, "site": stay.site}
        span = {"admit_minute": -WARD, "discharge_minute": stay.hospital_discharge}
        add("encounters", stay.id, **who, **span, encounter_order=stay.order)
        span = {"start_minute": 0, "end_minute": stay.end}
        add("stays", stay.id, stay_id=stay.id, **span, age_years=stay.age, sex="F")
        values = [
            (at, at, 70 + at % 23) for at in (*range(10, stay.last_charted, 60), stay.last_charted)
        ]
        for code, rows in {"heart_rate": values, "lactate": stay.lactates}.items():
            for event, known, value in rows:
                times = {"event_minute": event, "known_minute": known}
                add("observations", stay.id, code=code, value=value, **times)
        if stay.pressor is not None:
            infuse(stay.id, stay.pressor)
        if stay.end is not None:
            death = None if stay.death is None else stay.death + start
            outcome = {"died_hospital": death is not None, "death_minute": death}
            files.rows["outcomes"].append({"stay_id": stay.id} | outcome)

    # An admission that never reaches the ICU, with a vasopressor 200 minutes into it.
    span = {"admit_minute": -WARD, "discharge_minute": 0}
    add("encounters", "ward_only", patient_id="ward_only", site="north", **span)
    infuse("ward_only", 200 - WARD)
    return files.write(folder)

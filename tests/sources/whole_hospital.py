"""A made-up hospital with timestamps, locations and microbiology, and no table of stays.

Each admission's id names its case, and minutes count from the admission.
"""

import random
from datetime import datetime, timedelta

from sources.raw_events import Events
from sources.raw_files import DAY

SOURCE = "general"
ADMITTED = datetime(2030, 1, 10, 8)
SUSPICION = 600

# How each case differs from the care of `Hospital.treated`, and what the bundle must say of it.
SHOCK = {"pressures": {0: 89, 30: 89, 150: 120}, "fluids": [(30, 90, 2400)]}
LASTING = {"pressures": {0: 89, 30: 89, 150: 89}, "fluids": [(30, 90, 2400)]}
MET = "every element was met"
BUNDLES = {
    "dose_60": ({"dose": 60}, {"minutes_to_antibiotic": 60, "hour1_reason": MET}),
    "dose_61": ({"dose": 61}, {"hour1_reason": "no antibiotic within an hour", "hour1_met": False}),
    "dose_180": ({"dose": 180}, {"sep1_approx_met": True, "minutes_to_sep1_zero": 0}),
    "dose_181": ({"dose": 181}, {"sep1_approx_reason": "no antibiotic within 3 hours"}),
    "order_then_dose": (
        {"order": 10, "dose": 370},
        {"minutes_to_antibiotic": 370, "antibiotic_is_order": False},
    ),
    "order_alone": (
        {"order": 10, "dose": 371},
        {"minutes_to_antibiotic": 10, "antibiotic_is_order": True},
    ),
    "unknown_drug_first": (
        {"dose": 90, "other_drug": 20},
        {"minutes_to_antibiotic": None, "hour1_met": None, "sep1_approx_met": True},
    ),
    "culture_with_dose": ({"dose": 0}, {"culture_before_antibiotic": True, "hour1_met": True}),
    "culture_after_dose": (
        {"dose": 0, "culture": 1},
        {"culture_before_antibiotic": False, "hour1_met": False, "sep1_approx_met": False},
    ),
    "urine_only": (
        {"specimen": "Urine"},
        {"culture_before_antibiotic": True, "blood_culture_before_antibiotic": False},
    ),
    "lactate_60": ({"lactates": {60: 2}}, {"hour1_met": True, "lactate_repeated": None}),
    "lactate_61": (
        {"lactates": {61: 2}},
        {"hour1_reason": "no lactate within an hour", "sep1_approx_met": True},
    ),
    "lactate_before": ({"lactates": {-360: 1.5}}, {"minutes_to_lactate": -360, "lactate": 1.5}),
    "lactate_too_early": ({"lactates": {-361: 1.5}}, {"lactate": None, "hour1_met": False}),
    "lactate_unreadable": ({"lactates": {5: "haemolysed"}}, {"minutes_to_lactate": 5}),
    "repeat_360": (
        {"lactates": {0: 2.1, 360: 1}},
        {"lactate_repeated": True, "sep1_approx_met": True},
    ),
    "repeat_361": (
        {"lactates": {0: 2.1, 361: 1}},
        {"lactate_repeated": False, "sep1_approx_met": False, "hour1_met": True},
    ),
    "lactate_3.9": ({"lactates": {0: 3.9}}, {"needs_fluids": False, "fluids_met": None}),
    "lactate_4": ({"lactates": {0: 4}}, {"needs_fluids": True, "fluids_met": False}),
    "pressure_90": ({"pressures": {0: 90, 30: 90}}, {"needs_fluids": False}),
    "one_low_pressure": ({"pressures": {0: 120, 20: 80, 40: 120}}, {"needs_fluids": False}),
    "no_pressure": (
        {"pressures": {}},
        {"hour1_met": None, "hour1_reason": "no blood pressure is recorded"},
    ),
    "fluids_30": (
        SHOCK,
        {"crystalloid_ml_per_kg": 30, "needs_vasopressor": False, "hour1_met": True},
    ),
    "fluids_27": (
        SHOCK | {"fluids": [(30, 90, 2160)]},
        {"fluids_met": False, "hour1_met": False, "sep1_approx_met": True},
    ),
    "fluids_under_27": (SHOCK | {"fluids": [(30, 90, 2159)]}, {"sep1_approx_met": False}),
    "fluids_late": (
        SHOCK | {"fluids": [(61, 120, 2400)]},
        {"fluids_met": True, "hour1_reason": "no fluids within an hour"},
    ),
    # Half of the first bag runs by the third hour. The second runs at 125 mL/h.
    "fluids_slow": (
        SHOCK | {"fluids": [(60, 300, 2400), (0, 480, 1000)]},
        {"crystalloid_ml": 1200},
    ),
    "dextrose": (SHOCK | {"fluid": "Dextrose 5%"}, {"crystalloid_ml": 0}),
    "no_weight": (
        SHOCK | {"weight": None},
        {"crystalloid_ml": 2400, "hour1_met": None, "hour1_reason": "no weight is recorded"},
    ),
    "fluids_on_a_ward": (
        SHOCK | {"fluids": [], "setting": "ward"},
        {"crystalloid_ml": None, "hour1_reason": "the hospital records no fluids outside the ICU"},
    ),
    "fluids_since_360": (SHOCK | {"fluids": [], "arrives": -360}, {"fluids_met": False}),
    "fluids_since_359": (SHOCK | {"fluids": [], "arrives": -359}, {"fluids_met": None}),
    "vasopressor_150": (
        LASTING | {"vasopressor": 150},
        {"needs_vasopressor": True, "minutes_to_vasopressor": 150, "hour1_met": True},
    ),
    "vasopressor_151": (
        LASTING | {"vasopressor": 151},
        {"hour1_met": False, "sep1_approx_met": True},
    ),
    "vasopressor_361": (
        LASTING | {"vasopressor": 361},
        {"sep1_approx_reason": "no vasopressor for hypotension after the fluids"},
    ),
    "one_sirs": ({"pulse": 90}, {"minutes_to_sep1_zero": None, "sep1_approx_met": None}),
    "leaves_360": (
        {"leaves": 360},
        {"sep1_approx_reason": "excluded: left or died within 6 hours"},
    ),
    "leaves_361": ({"leaves": 361}, {"sep1_approx_met": True}),
}

# A drug, what grew in the blood, its tests, and whether that drug covered it.
COVERAGE = {
    "sensitive": ("Rocephin", "E. coli", {"CEFTRIAXONE": "Sensitive"}, True),
    "resistant": ("Ceftriaxone", "E. coli", {"CEFTRIAXONE": "R", "MEROPENEM": "S"}, False),
    "intermediate": ("Ceftriaxone", "E. coli", {"CEFTRIAXONE": "I"}, None),
    "untested": ("Ceftriaxone", "E. coli", {"MEROPENEM": "S"}, None),
    "abbreviated": ("Zosyn", "Klebsiella oxytoca", {"PIPERACILLIN/TAZO": "S"}, True),
    "intrinsic": ("Vancomycin", "Pseudomonas aeruginosa", {}, False),
    "mssa": ("Cefazolin", "STAPH AUREUS COAG +", {"OXACILLIN": "S"}, True),
    "oxacillin_resistant": ("Meropenem", "S. aureus", {"OXACILLIN": "R"}, False),
    "oxacillin_untested": ("Cefazolin", "S. aureus", {}, None),
    "mrsa": ("Cefepime", "MRSA", {}, False),
    "fungus": ("Ceftriaxone", "Candida albicans", {}, None),
}

SETTINGS = ("ed", "ward", "step_down", "theatre")
_draw = random.Random(18)
# Periods that overlap, leave gaps and repeat a unit. No two start together.
WANDERERS = {
    f"wanders_{number}": [
        (start, start + _draw.randint(1, 60), _draw.choice(SETTINGS))
        for start in _draw.sample(range(200), 8)
    ]
    for number in range(15)
}
# The days of infections, far enough apart for each to have its own culture and organ failure.
REPEATS = {"repeats_at_14_days": [0, 14], "lasts": [0, 5, 10, 15, 20, 29]} | {
    f"repeats_{number}": sorted(_draw.sample(range(0, 55, 5), 5)) for number in range(6)
}


class Hospital(Events):
    def admit(self, name, *moves, leaves=5 * DAY, day=0, age=60):
        """Later rows are of this admission. A move is a minute and a setting."""
        self.name, self.start = name, ADMITTED + timedelta(days=day)
        self.add(
            "encounters", {"admit": 0, "discharge": leaves}, patient_id=name, age_years=age, sex="F"
        )
        for minute, setting in moves:
            self.add("locations", {"start": minute}, setting=setting)

    def add(self, table, minutes, **cells):
        times = {
            f"{name}_time": self.start + timedelta(minutes=minute)
            for name, minute in minutes.items()
            if minute is not None
        }
        self.rows[table].append({"encounter_id": self.name} | times | cells)

    def measure(self, minute, code, value):
        self.add("observations", {"event": minute, "known": minute}, code=code, value=value)

    def grow(self, minute, specimen="Blood culture", organism=None, tests=None):
        """The organism is reported after a day, and its tests after two."""
        row = {"specimen": specimen, "organism": organism}
        self.add("microbiology", {"event": minute, "known": minute + DAY}, **row)
        for drug, result in (tests or {}).items():
            times = {"event": minute, "known": minute + 2 * DAY}
            self.add("microbiology", times, **row, antibiotic=drug, interpretation=result)

    def run(self, start, end, name, **cells):
        self.add("intervals", {"start": start, "end": end}, name=name, route="IV", **cells)

    def septic(self, minute=0, drug="Ceftriaxone", **grown):
        """Suspicion is an hour after `minute`, and the onset at the end of the next hour."""
        self.grow(minute + 60, **grown)
        self.run(minute + 90, minute + 90, drug)
        self.measure(minute + 100, "creatinine", 3)

    def treated(self, name, **changes):
        """Care that meets both bundles. Its minutes count from the suspicion."""
        care = {"setting": "icu", "culture": 0, "specimen": "Blood culture", "dose": 30}
        care |= {"lactates": {10: 1}, "pressures": {0: 120}, "pulse": 91, "weight": 80}
        care |= {"fluid": "Lactated Ringers", "fluids": [], "leaves": 2 * DAY} | changes
        moves = [(0, "ed"), (SUSPICION + care.get("arrives", -540), care["setting"])]
        self.admit(name, *moves, leaves=SUSPICION + care["leaves"])
        self.grow(SUSPICION + care["culture"], care["specimen"])
        at_once = {"creatinine": 3, "heart_rate": care["pulse"], "resp_rate": 21}
        for code, value in (at_once | {"weight": care["weight"]}).items():
            if value:
                self.measure(SUSPICION, code, value)
        for code, key in {"lactate": "lactates", "sbp": "pressures"}.items():
            for minute, value in care[key].items():
                self.measure(SUSPICION + minute, code, value)
        for start, end, ml in care["fluids"]:
            self.run(SUSPICION + start, SUSPICION + end, care["fluid"], amount=ml, amount_unit="mL")
        for key, drug, length, cells in [
            ("dose", "Ceftriaxone", 0, {}),
            ("order", "Ceftriaxone", DAY, {"is_order": True}),
            ("other_drug", "Quuxin", 0, {}),
            ("vasopressor", "Norepinephrine", 120, {"rate": 0.1, "rate_unit": "mcg/kg/min"}),
        ]:
            if key in care:
                self.run(SUSPICION + care[key], SUSPICION + care[key] + length, drug, **cells)

    def write(self, folder):
        """The manifest and the folder, as a pair for `build`."""
        manifest = folder.with_suffix(".yml")
        manifest.write_text(
            f"format_version: 1\nsource: {SOURCE}\nadapter: events\ntime_zone: Asia/Seoul\n"
        )
        return {manifest: super().write(folder)}


def hospital():
    db = Hospital()
    for add_cases in (_moves, _episodes, _microbiology):
        add_cases(db)
    for name, (changes, _) in BUNDLES.items():
        db.treated(name, **changes)
    return db


def _moves(db):
    db.admit(
        "theatre", (0, "ED"), (120, "icu"), (600, "Operating room"), (840, "icu"), (DAY, "ward")
    )
    db.admit("returns", (0, "icu"), (600, "ward"), (660, "icu"), leaves=DAY)
    db.add("outcomes", {"death": DAY}, died_hospital=True)
    db.admit("named_units")
    for hour, unit in enumerate(["Emergency Department", "4 West", "PACU", "HDU", "Neuro ICU"]):
        db.add("locations", {"start": 60 * hour, "end": 60 * hour + 60}, care_unit=unit)
    db.add("locations", {"start": 400}, setting="moon")
    db.add("locations", {"start": 500, "end": 499}, setting="ward")
    for name, periods in WANDERERS.items():
        db.admit(name)
        for start, end, setting in periods:
            db.add("locations", {"start": start, "end": end}, setting=setting)
    # The source's latest observation is that of `busy`.
    for name, day, minute in [("quiet", 70, 120), ("busy", 70, 600), ("abandoned", 60, 120)]:
        db.admit(name, (0, "icu"), leaves=None, day=day)
        db.measure(minute, "heart_rate", 80)


def _episodes(db):
    db.admit("ward", (0, "ward"))
    db.septic(3 * DAY)
    db.add("outcomes", {"death": 5 * DAY}, died_hospital=True)
    db.admit("moves_on", (-240, "ed"), (180, "ward"), (360, "icu"), (DAY, "ward"), (2 * DAY, "icu"))
    db.septic()
    db.septic(2 * DAY, "Meropenem")
    db.admit("nowhere")
    db.septic()
    db.admit("child", (0, "ward"), age=17)
    db.septic()
    for name, creatinine in [("sound", 1.9), ("unmeasured", None)]:
        db.admit(name, (0, "ward"))
        db.grow(2 * DAY)
        db.run(2 * DAY, 2 * DAY, "Ceftriaxone")
        if creatinine:
            db.measure(2 * DAY, "creatinine", creatinine)
            for hour in range(1, 72, 4):
                db.measure(60 * hour, "urine_output", 20)
    for name, late in [("fails_at_24_hours", 0), ("fails_later", 1)]:
        db.admit(name, (0, "ward"))
        db.grow(60)
        db.run(90, 90, "Ceftriaxone")
        db.measure(60, "platelets", 200)
        db.measure(60 + DAY + late, "platelets", 99)
    db.admit("repeats_too_soon", (0, "ward"), leaves=20 * DAY)
    db.septic()
    db.septic(14 * DAY - 60)
    for name, days in REPEATS.items():
        db.admit(name, (0, "ward"), leaves=60 * DAY)
        for day in days:
            db.septic(day * DAY)


def _microbiology(db):
    for name, (drug, organism, tests, _) in COVERAGE.items():
        db.admit(name, (0, "ward"))
        db.septic(drug=drug, organism=organism, tests=tests)
    for name, minutes in [("rescued", 360), ("rescued_too_late", 361)]:
        db.admit(name, (0, "ward"))
        db.septic(organism="E. coli", tests={"Ceftriaxone": "R", "Meropenem": "S"})
        db.run(90 + minutes, 90 + minutes, "Meropenem")
    for name, minutes in [("skin_twice", 2 * DAY), ("skin_once", 2 * DAY + 1)]:
        db.admit(name, (0, "ward"))
        db.septic(organism="STAPHYLOCOCCUS, COAGULASE NEGATIVE")
        db.grow(60 + minutes, organism="Coagulase-negative staphylococci")
    db.admit("urosepsis", (0, "ward"))
    db.septic(organism="E. coli", tests={"Ceftriaxone": "S"})
    db.grow(70, "Urine", "Escherichia coli")
    db.grow(80, "Sputum", "Haemophilus influenzae")
    db.grow(80, "Sputum", "Yeast")
    db.grow(85, "MRSA screen", "MRSA")
    db.admit("coded_pneumonia", (0, "ward"))
    db.septic(organism="No growth")
    for rank, code in enumerate(["A41.9", "J18.9", "N39.0"], 1):
        db.add("attributes", {}, name="icd10", value=rank, value_text=code)
    db.admit("pending", (0, "ward"))
    db.septic(organism="Pending")

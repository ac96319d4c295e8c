"""Made-up rows for test_facts.py, which join the build of misleading.py."""

import csv
import random
from enum import IntEnum

from sepsismart.bundle import BUNDLE
from sources.raw_files import DAY
from sources.raw_mimic import time

Stay = IntEnum("Stay", "TITRATED ORDERS EVERY_CODE EVERY_NAME NAMED WARD OPEN DIED", start=600)
FIRST_WANDERER, WANDERERS = 6000, 25

CLASSES = {
    "antibiotic": "antibiotic",
    "steroid": "steroid",
    "norepinephrine": "vasopressor",
    "epinephrine": "vasopressor",
    "dopamine": "vasopressor",
    "phenylephrine": "vasopressor",
    "vasopressin": "vasopressor",
    "vasopressor": "vasopressor",
    "other_vasopressor": "vasopressor",
    "dobutamine": "inotrope",
    "crystalloid": "crystalloid",
    "colloid": "colloid",
    "blood_products": "blood_product",
    "other_input": "other_fluid",
}
# What a chart may say, and the generic name that a formulary gives it.
NAMES = {
    "Zosyn 4.5 g in NS 100 mL": "piperacillin/tazobactam",
    "pip/tazo": "piperacillin/tazobactam",
    "PIPERACILLIN SOD-TAZOBACTAM SO": "piperacillin/tazobactam",
    "Piperacillin": "piperacillin",
    "Ceftolozane-tazobactam": "ceftolozane/tazobactam",
    "Ceftazidime-Avibactam": "ceftazidime/avibactam",
    "Ampicillin-Sulbactam": "ampicillin/sulbactam",
    "Co-amoxiclav": "amoxicillin/clavulanate",
    "TMP/SMX": "sulfamethoxazole/trimethoprim",
    "Trimethoprim": "trimethoprim",
    "Levofloxacin in D5W": "levofloxacin",
    "Ofloxacin": "ofloxacin",
    "Flucloxacillin": "flucloxacillin",
    "Rifampicin": "rifampin",
    "Ancef": "cefazolin",
    "Vancomycin in saline": "vancomycin",
    "Solu-Medrol": "methylprednisolone",
    "Prednisolone": "prednisolone",
    "Noradrenaline": "norepinephrine",
    "Adrenaline": "epinephrine",
    "Giapreza": "angiotensin ii",
    "0.9% NaCl": "sodium chloride",
    "Hartmann's solution": "lactated ringers",
    "D5 1/2NS": "dextrose/sodium chloride",
    "D5W": "dextrose",
    "Hespan": "hydroxyethyl starch",
    "PRBC": "red cells",
    "Cefmadeupzole": "unspecified",
}
# A prescribed amount and unit; then the dose and its unit.
DOSES = [
    (("4.5", "g"), (4500, "mg")),
    (("1,000", "mg"), (1000, "mg")),
    (("250-500", "mg"), (None, None)),
    (("1", "dose"), (None, None)),
]


def seeded(pattern):
    """The rows of the bundled seeds that name a drug or a fluid."""
    paths = sorted((BUNDLE / "dbt_project" / "seeds").rglob(pattern))
    rows = [row for path in paths for row in csv.DictReader(path.read_text("utf-8").splitlines())]
    return [row for row in rows if row["concept"] in CLASSES]


def codes_of(source):
    rows = [row for row in seeded("codes_*.csv") if source in row["source"].split()]
    if source != "eicu":
        return rows
    # Only orders have HICL codes, and an order of a vasopressor is no treatment.
    ordered = [row for row in rows if row["concept"] in ("antibiotic", "steroid")]
    return [row for row in ordered if row["code"].startswith("hicl:")]


def patterns():
    """Each pattern of drug_names.csv as the shortest name that it matches, with its concept."""
    return {row["pattern"].strip("% "): row["concept"] for row in seeded("drug_names.csv")}


def wanderers():
    """Encounters with stays that may touch, overlap or stay open, and their facts' minutes."""
    chance = random.Random(17)
    for encounter in range(FIRST_WANDERER, FIRST_WANDERER + 10 * WANDERERS, 10):
        starts = chance.sample(range(0, 600, 60), chance.randint(0, 4))
        stays = {
            encounter + number: (start, chance.choice([None, start + 60, start + 61 + number * 70]))
            for number, start in enumerate(starts)
        }
        edges = {edge for stay in stays.values() for edge in stay if edge is not None}
        minutes = {edge + step for edge in edges for step in (-1, 0, 1)} | {-200, 2000}
        yield encounter, stays, sorted(minutes)


def common(db):
    for stay in (Stay.TITRATED, Stay.ORDERS, Stay.EVERY_CODE):
        db.stay(stay)
    for minute, rate in [(-30, 0), (100, 8), (120, 16), (140, 0)]:
        db.infusion(Stay.TITRATED, minute, "norepinephrine", rate, "mcg/min")
    db.order(Stay.TITRATED, 10, "Norepinephrine")
    db.order(Stay.TITRATED, 10, "Heparin")
    db.lab(Stay.TITRATED, -45, "creatinine", 2.5, entered=30)
    db.lab(Stay.TITRATED, 50, "creatinine", 999)
    if db.source != "events":
        db.stay(Stay.DIED, discharge=DAY, end=DAY, died=True)
    return db


def eicu(db):
    common(db)
    for minute, (dose, _) in enumerate(DOSES):
        db.order(Stay.ORDERS, minute, "Zosyn", dosage=" ".join(dose))
    db.stay(Stay.NAMED)
    db.order(Stay.NAMED, 10, "A local brand", route="PEG", drughiclseqno=2879)
    db.flowsheet(Stay.NAMED, 20, "Intake (ml)|Blood Products (ml)|FFP", 300)
    for minute, row in enumerate(codes_of("eicu")):
        db.order(Stay.EVERY_CODE, minute, None, drughiclseqno=row["code"].removeprefix("hicl:"))
    return db


def mimic(db):
    common(db)
    orders = "hosp/prescriptions" if db.source == "mimic4" else "PRESCRIPTIONS"
    for minute, ((amount, unit), _) in enumerate(DOSES):
        db.order(Stay.ORDERS, minute, "Zosyn")
        db.rows[orders][-1] |= {"dose_val_rx": amount, "dose_unit_rx": unit}
    for minute, row in enumerate(codes_of(db.source)):
        times = {"starttime": time(minute), "endtime": time(minute + 30)}
        rate = {"rate": 1, "rateuom": "mL/hour"}
        db.of(Stay.EVERY_CODE, "icu/inputevents", itemid=row["code"], **times, **rate)
    db.stay(Stay.WARD)
    db.rows["icu/icustays" if db.source == "mimic4" else "ICUSTAYS"].pop()
    db.lab(Stay.WARD, 30, "creatinine", 1.5)
    db.order(Stay.WARD, 90, "Levaquin", route="PO")
    return db


def events(db):
    common(db)
    for stay, names in [(Stay.NAMED, NAMES), (Stay.EVERY_NAME, patterns())]:
        db.stay(stay)
        for minute, name in enumerate(names):
            db.give(stay, minute, name, minute + 30, rate=1, rate_unit="mL/h")
    db.rows["codes"].append({"code": "MER-Merrem", "concept": "antibiotic"})
    db.of(Stay.ORDERS, "intervals", start_minute=5, code="MER-Merrem", amount=1, amount_unit="g")
    db.of(Stay.ORDERS, "intervals", start_minute=9, code="albumin", amount=250, amount_unit="mL")
    db.chart(Stay.ORDERS, 20, "norepinephrine", 0.3)
    db.stay(Stay.OPEN, end=None, discharge=None)
    for encounter, stays, minutes in wanderers():
        db.of(encounter, "encounters", patient_id=encounter, admit_minute=-100)
        for stay, (start, end) in stays.items():
            db.of(encounter, "stays", stay_id=stay, start_minute=start, end_minute=end)
        for minute in minutes:
            db.chart(encounter, minute, "heart_rate", 80)
    return db

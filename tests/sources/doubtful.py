"""Made-up records that hint at an infection which they cannot prove, and other near misses."""

from datetime import datetime
from enum import IntEnum

from sources.misleading import infected
from sources.raw_files import DAY
from sources.raw_mimic import time

Case = IntEnum(
    "Case",
    """DRUG_UNTIMED DRUG_IN_1900 DRUG_ENDS_IN_1900 DRUG_CANCELLED DOSE_BACKWARDS DOSE_UNREADABLE
    CULTURE_UNTIMED CULTURE_IN_1900 CULTURE_UNTIMED_ALONE ORGAN_UNREADABLE ORGAN_READ_ONCE
    NOTED_DRUG NOTED_CULTURE NOTED_PROPHYLAXIS NOTED_AND_ORDERED GIVEN_AS_NEEDED NOT_GIVEN
    LATE_SHIFTS DAILY_TOTALS DRIP_IN_1900 DRIP_BACKWARDS INJECTION BAG DEATH_IN_2205 OBSERVED_DOSE
    CHILD_ADMITTED ADULT_ADMITTED RESULTS UNTESTABLE""",
    start=3000,
)
CENTURY = 100 * 365 * DAY
# With a culture and a creatinine of 3, what each drug and route makes of the stay.
DRUGS = {
    ("Quuxin potassium", "IV"): None,
    ("Quuxin acetate 1 g", "IV"): None,
    ("NS + Quuxin", "IV"): None,
    ("Quuxin (dextrose) premix", "IV"): None,
    ("Quuxin", "IV over 30 min"): None,
    ("Quuxin 2 g", None): None,
    ("Potassium acetate 20 mEq premix", "IV"): False,
    ("Vial adaptor", None): False,
    ("Gentamicin", "Nebulised"): False,
    ("Tobramycin 0.3% drops", None): False,
    ("Erythromycin", "Left lower eye lid"): False,
    ("Vancomycin level", "IV"): False,
    ("Vancomycin 1 g, check level before 4th dose", "IV"): True,
    ("Meronem", "IV"): True,
    ("Imip/cilastatin", "IV"): True,
}
FIRST_DRUG = 3100
FLUIDS = {
    "Ringer's acetate": 500,
    "Sodium chloride 0.9% with KCl 20 mEq": 500,
    "Quuxolyte": None,
}
FIRST_FLUID = 3200
SETTINGS = [
    ({"care_unit": "HDU"}, "step_down"),
    ({"care_unit": "Progressive care"}, "step_down"),
    ({"setting": "stepdown"}, "step_down"),
    ({"setting": "Intensive care"}, "icu"),
    ({"setting": "Ward", "care_unit": "MICU"}, "ward"),
]
FIRST_SETTING = 3300
IS_DONOR_ACCOUNT = {
    "Deceased donor": True,
    "Brain death, organ procurement": True,
    "Living organ donor": False,
    "Deceased donor kidney transplant": False,
}
FIRST_DONOR = 3400


def common(db):
    for stay, hours in [(Case.LATE_SHIFTS, (11, 24, 35, 48)), (Case.DAILY_TOTALS, (24, 48))]:
        db.stay(stay)
        for hour in hours:
            db.urine(stay, 60 * hour, 150)
    for stay, results in [(Case.ORGAN_UNREADABLE, [900]), (Case.ORGAN_READ_ONCE, [900, 1])]:
        db.stay(stay)
        db.culture(stay, 100)
        db.order(stay, 200, "Meropenem")
        db.lab(stay, 300, "platelets", 300)
        for minute, result in enumerate(results, 300):
            db.lab(stay, minute, "creatinine", result)
    return db


def eicu(db):
    for stay, drug, note in [
        (Case.NOTED_DRUG, "Furosemide", "medications|therapeutic antibacterials|vancomycin"),
        (Case.NOTED_PROPHYLAXIS, "Furosemide", "medications|prophylactic antibacterials"),
        (Case.NOTED_AND_ORDERED, "Zosyn", "medications|therapeutic antibacterials"),
        (Case.NOTED_CULTURE, "Zosyn", "cultures / immuno-assays|cultures|blood"),
    ]:
        infected(db, stay, drug)
        db.of(stay, "treatment", treatmentoffset=250, treatmentstring=f"infectious diseases|{note}")
        if stay == Case.NOTED_AND_ORDERED:
            db.rows["lab"][-1].update(labresult=1, labresulttext=1)
            db.infusion(stay, 10, "norepinephrine", 0, "mcg/min")
    db.rows["microLab"].pop()
    return common(db)


def mimic(db):
    orders, cultures, start, end = {
        "mimic3": ("PRESCRIPTIONS", "MICROBIOLOGYEVENTS", "startdate", "enddate"),
        "mimic4": ("hosp/prescriptions", "hosp/microbiologyevents", "starttime", "stoptime"),
    }[db.source]
    long_ago = datetime(1900, 1, 1)
    for stay, table, cells in [
        (Case.DRUG_UNTIMED, orders, {start: None}),
        (Case.DRUG_IN_1900, orders, {start: long_ago}),
        (Case.DRUG_ENDS_IN_1900, orders, {end: long_ago}),
        (Case.DRUG_CANCELLED, orders, {end: time(-DAY)}),
        (Case.CULTURE_UNTIMED, cultures, {"charttime": None, "chartdate": None}),
        (Case.CULTURE_IN_1900, cultures, {"charttime": long_ago, "chartdate": long_ago}),
    ]:
        infected(db, stay, "Meropenem")
        db.rows[table][-1].update(cells)
    return common(db)


def mimic4(db):
    for stay, event in [(Case.GIVEN_AS_NEEDED, "Administered"), (Case.NOT_GIVEN, "Not Given")]:
        infected(db, stay, "Zosyn")
        order = {"pharmacy_id": int(stay)}
        db.rows["hosp/prescriptions"][-1].update(order)
        db.of(stay, "hosp/pharmacy", frequency="Q6H:PRN", **order)
        db.of(stay, "hosp/emar", charttime=time(250), storetime=time(260), event_txt=event, **order)
    return mimic(db)


def events(db):
    for stay, drug, table, cells in [
        (Case.DRUG_UNTIMED, "Meropenem", "intervals", {"start_minute": None}),
        (Case.DRUG_IN_1900, "Meropenem", "intervals", {"start_minute": -CENTURY}),
        (Case.DRUG_ENDS_IN_1900, "Meropenem", "intervals", {"end_minute": -CENTURY}),
        (Case.DRUG_CANCELLED, "Meropenem", "intervals", {"end_minute": 150}),
        (Case.DOSE_BACKWARDS, "Meropenem", "intervals", {"end_minute": 150, "is_order": False}),
        (Case.DOSE_UNREADABLE, "Meropenem", "intervals", {"rate_text": "q8h"}),
        (Case.CULTURE_UNTIMED, "Meropenem", "observations", {"event_minute": None}),
        (Case.CULTURE_IN_1900, "Meropenem", "observations", {"event_minute": -CENTURY}),
        (Case.CULTURE_UNTIMED_ALONE, "Furosemide", "observations", {"event_minute": None}),
        (Case.CHILD_ADMITTED, "Meropenem", "encounters", {"age_years": 4, "sex": "M"}),
        (Case.ADULT_ADMITTED, "Meropenem", "encounters", {"age_years": 44, "sex": "M"}),
    ]:
        infected(db, stay, drug, **{"age_years": None, "sex": None} if "sex" in cells else {})
        db.rows[table][-2 if table == "observations" else -1].update(cells)

    infected(db, Case.OBSERVED_DOSE, "Furosemide")
    db.chart(Case.OBSERVED_DOSE, 250, "antibiotic", None)
    for stay, (drug, route) in enumerate(DRUGS, FIRST_DRUG):
        infected(db, stay, drug)
        db.rows["intervals"][-1]["route"] = route
    for stay, name in enumerate(FLUIDS, FIRST_FLUID):
        db.stay(stay)
        db.give(stay, 10, "Saline", 10, amount=0, amount_unit="mL")
        db.give(stay, 90, name, 90, amount=500, amount_unit="mL")
    for stay, (cells, _) in enumerate(SETTINGS, FIRST_SETTING):
        db.stay(stay, **cells)
    for stay, diagnosis in enumerate(IS_DONOR_ACCOUNT, FIRST_DONOR):
        infected(db, stay, "Meropenem")
        db.of(stay, "attributes", name="admission_diagnosis", value_text=diagnosis)

    dose = {"rate": 0.2, "rate_unit": "mcg/kg/min"}
    for stay, start, end, name, cells in [
        (Case.DRIP_IN_1900, -CENTURY, 900, "Norepinephrine", dose),
        (Case.DRIP_BACKWARDS, 90, 30, "Norepinephrine", dose),
        (Case.INJECTION, 30, None, "Epinephrine 1 mg", {"route": "IV"}),
        (Case.BAG, 30, None, "Norepinephrine 4 mg/250 mL", {"route": "IV"}),
    ]:
        db.stay(stay)
        db.infusion(stay, 10, "dopamine", 0, "mcg/kg/min")
        db.give(stay, start, name, end, **cells)

    db.stay(Case.DEATH_IN_2205)
    death = {"died_hospital": True, "death_minute": 2 * CENTURY}
    db.rows["outcomes"].append({"stay_id": int(Case.DEATH_IN_2205)} | death)
    db.stay(Case.RESULTS)
    for minute, result in enumerate(["E. coli", "positive", "NG at 48 h", "no bacterial growth"]):
        db.chart(Case.RESULTS, minute, "Culture positive", result)
    db.stay(Case.UNTESTABLE)
    for part, value in {"eye": 3, "motor": 6, "verbal": "T"}.items():
        db.chart(Case.UNTESTABLE, 30, part, value)
    return common(db)

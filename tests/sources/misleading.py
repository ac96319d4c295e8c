"""Made-up records that invite a wrong reading: silences, unreadable rows and look-alikes."""

from datetime import datetime
from enum import IntEnum

from sources.raw_eicu import Eicu
from sources.raw_events import Events
from sources.raw_files import DAY
from sources.raw_mimic import CareVue, MetaVision, Mimic4, time

Case = IntEnum(
    "Case",
    """URINE_STOPS URINE_STOPS_LATER URINE_LAPSES URINE_STARTS_LATE OLIGURIA ANURIA SHIFT_TOTALS
    REPEATED DRIP PIP_TAZO UNKNOWN_DRUG UNKNOWN_DRUG_ALONE KNOWN_DRUGS REMINDER MOTOR_ALONE NO_EYES
    INTUBATED MASKED MUTE GAP_IN_TESTS SCREEN AS_NEEDED GIVEN_AS_NEEDED CHILD DONOR LIVING_DONOR
    STEP_DOWN AMOUNTS AMOUNTS_AND_RATES PUSH THEATRE BOLUS FAR_END NEGATIVE THREE_DATES FOUR_DATES
    AIRWAY LITRES_OR_PERCENT HIGH_FLOW ARTEFACT FIRST_ARTEFACT SUSTAINED UNREADABLE_RATE
    EPIPEN MARKED_ANTIBIOTIC MARKED_OTHER AGE_999 AGE_MINUS_1 BAD_UNIT WORSENING
    SHOCK LACTATE_OF_2 LACTATE_TOO_EARLY NO_VASOPRESSOR""",
)
# Each drug and band of eICU's treatment list, with its points in SOFA (Vincent 1996).
NOTES = {
    "vasopressors|norepinephrine > 0.1 micrograms/kg/min": 4,
    "vasopressors|norepinephrine <= 0.1 micrograms/kg/min": 3,
    "inotropic agent|epinephrine > 0.1 micrograms/kg/min": 4,
    "vasopressors|epinephrine <= 0.1 micrograms/kg/min": 3,
    "vasopressors|dopamine >15 micrograms/kg/min": 4,
    "vasopressors|dopamine  5-15 micrograms/kg/min": 3,
    "inotropic agent|dopamine <= 5 micrograms/kg/min": 2,
    "inotropic agent|dobutamine": 2,
}
FIRST_NOTE = 200
NAMES = {
    "Sodium Chloride 0.9% bolus": "crystalloid",
    "Lactated Ringers": "crystalloid",
    "0.9% NaCl": "crystalloid",
    "NS": "crystalloid",
    "Plasma-Lyte A": "crystalloid",
    "Hartmann's solution": "crystalloid",
    "Dextrose 5% in water": "crystalloid",
    "Albumin 5%": "colloid",
    "Packed red cells": "blood_products",
    "Sodium chloride 3%": "other_input",
    "Vanc 1 g in NS 250 mL": "antibiotic",
    "Ceftriaxone with lidocaine": "antibiotic",
    "TMP/SMX": "antibiotic",
    "Co-amoxiclav": "antibiotic",
    "EPI": "epinephrine",
    "Epinepherine": "epinephrine",
    "NSS with LEVO": "norepinephrine",
    "neosynsprine": "phenylephrine",
    "Levo 750 mg": "antibiotic",
    "Levothyroxine": None,
    "Heparin in dextrose 5%": "heparin",
    "Lidocaine with epinephrine": None,
    "Quuxamab": None,
    "Zorblax 1 g in sodium chloride 0.9%": None,
}
FIRST_NAME = 300


def infected(db, stay, drug, **stay_facts):
    db.stay(stay, **stay_facts)
    db.culture(stay, 100)
    db.order(stay, 200, drug)
    db.lab(stay, 300, "creatinine", 3)


def common(db):
    for stay, hours, volume in [
        (Case.URINE_STOPS, range(1, 7), 80),
        (Case.URINE_STOPS_LATER, range(1, 31), 21),
        (Case.URINE_LAPSES, [*range(1, 7), *range(18, 49)], 30),
        (Case.URINE_STARTS_LATE, range(12, 49), 30),
        (Case.OLIGURIA, range(1, 49), 15),
        (Case.ANURIA, range(4, 49, 4), 0),
        (Case.SHIFT_TOTALS, range(12, 49, 12), 200),
    ]:
        db.stay(stay)
        for hour in hours:
            db.urine(stay, 60 * hour, volume)

    db.stay(Case.REPEATED)
    for entered in (30, 30, 100):
        db.urine(Case.REPEATED, 30, 120, entered)
    db.urine(Case.REPEATED, 40, 120)

    db.stay(Case.DRIP)
    for minute in (30, 270, 510):
        db.infusion(Case.DRIP, minute, "norepinephrine", 16, "mcg/min")

    infected(db, Case.PIP_TAZO, "pip/tazo 4.5 g")
    infected(db, Case.UNKNOWN_DRUG, "Zorblax 1 g")
    infected(db, Case.KNOWN_DRUGS, "Furosemide")
    for drug in ("Pantoprazole", "5% Dextrose", "Potassium Chloride", "Insulin (regular)"):
        db.order(Case.KNOWN_DRUGS, 200, drug)
    db.order(Case.KNOWN_DRUGS, 200, "Zorblax", route="PO")
    db.stay(Case.UNKNOWN_DRUG_ALONE)
    db.order(Case.UNKNOWN_DRUG_ALONE, 200, "Zorblax 1 g")
    infected(db, Case.REMINDER, "Vancomycin Consult to Pharmacy")
    db.order(Case.REMINDER, 200, "Vancomycin trough level reminder", route=None)
    db.order(Case.REMINDER, 200, "Ampicillin PRN")

    for stay, parts in [
        (Case.MOTOR_ALONE, {"motor": 2}),
        (Case.NO_EYES, {"motor": 2, "verbal": 2}),
        (Case.INTUBATED, {"peep": 5, "eye": 3, "motor": 6, "verbal": 1}),
        (Case.MASKED, {"peep": 5, "device": "Bipap mask", "eye": 3, "motor": 6, "verbal": 1}),
        (Case.MUTE, {"eye": 3, "motor": 6, "verbal": 1}),
    ]:
        db.stay(stay)
        for item, value in parts.items():
            db.chart(stay, 30, item, value)

    db.stay(Case.GAP_IN_TESTS, end=8 * DAY, discharge=9 * DAY)
    for hour in range(1, 8 * 24, 30):
        db.lab(Case.GAP_IN_TESTS, 60 * hour, "platelets", 40)
    db.culture(Case.GAP_IN_TESTS, 5 * DAY)
    db.order(Case.GAP_IN_TESTS, 5 * DAY, "Vancomycin")
    return db


def screened(db):
    db.stay(Case.SCREEN)
    db.order(Case.SCREEN, 200, "Vancomycin")
    db.lab(Case.SCREEN, 300, "creatinine", 3)


def eicu():
    db = common(Eicu())
    screened(db)
    swab = {"culturesite": "Rectal Swab", "organism": "Enterococcus faecium"}
    db.of(Case.SCREEN, "microLab", culturetakenoffset=100, **swab)
    for stay in (Case.AS_NEEDED, Case.GIVEN_AS_NEEDED):
        infected(db, stay, "Zosyn")
        db.rows["medication"][-1]["prn"] = "Yes"
    db.infusion(Case.GIVEN_AS_NEEDED, 250, "zosyn", 25, "ml/hr")
    infected(db, Case.CHILD, "Vancomycin")
    db.rows["patient"][-1]["age"] = 15
    infected(db, Case.STEP_DOWN, "Vancomycin")
    db.rows["patient"][-1]["unitstaytype"] = "stepdown/other"

    for stay, note in enumerate(NOTES, FIRST_NOTE):
        db.stay(stay)
        db.of(stay, "treatment", treatmentoffset=30, treatmentstring=f"cardiovascular|shock|{note}")

    db.stay(Case.AIRWAY)
    db.of(Case.AIRWAY, "respiratoryCare", respcarestatusoffset=30, airwaytype="Oral ETT")

    db.stay(Case.LITRES_OR_PERCENT)
    db.chart(Case.LITRES_OR_PERCENT, 10, "peep", 5)
    db.chart(Case.LITRES_OR_PERCENT, 10, "oxygen_flow", 60)
    db.lab(Case.LITRES_OR_PERCENT, 30, "pao2", 55)
    db.stay(Case.HIGH_FLOW)
    db.chart(Case.HIGH_FLOW, 10, "oxygen_flow", 40)
    device = {"nursingchartcelltypevallabel": "O2 Admin Device", "nursingchartvalue": "HFNC"}
    device["nursingchartcelltypevalname"] = "O2 Admin Device"
    db.of(Case.HIGH_FLOW, "nurseCharting", nursingchartoffset=10, **device)

    for stay, pressures in [
        (Case.ARTEFACT, [85, 85, 85, 25, 85, 85]),
        (Case.FIRST_ARTEFACT, [25, 85, 85, 85]),
        (Case.SUSTAINED, [85] * 11 + [55, 52]),
    ]:
        db.stay(stay)
        for place, pressure in enumerate(pressures, 1):
            db.of(stay, "vitalPeriodic", observationoffset=5 * place, systemicmean=pressure)

    db.stay(Case.UNREADABLE_RATE)
    db.infusion(Case.UNREADABLE_RATE, 10, "dopamine", 0, "mcg/kg/min")
    db.infusion(Case.UNREADABLE_RATE, 600, "norepinephrine", "ERROR", "mcg/min")

    db.stay(Case.THEATRE)
    db.flowsheet(Case.THEATRE, 30, "Intake (ml)|Crystalloids (ml)|PACU IVF", 2000)
    return db


def metavision_cases(db):
    common(db)
    screened(db)
    db.culture(Case.SCREEN, 100, "STAPH AUREUS COAG +", spec_type_desc="MRSA SCREEN")
    db.stay(Case.NEGATIVE)
    for minute, organism in enumerate(["NEGATIVE", "NO GROWTH", "GRAM NEGATIVE ROD(S)"]):
        db.culture(Case.NEGATIVE, minute, organism)

    pushed = {"starttime": time(29), "endtime": time(30), "storetime": time(30)}
    for stay, item, amount, unit in [
        (Case.THEATRE, 226364, 2000, "ml"),
        (Case.BOLUS, 225158, 2000, "ml"),
        (Case.PUSH, 221289, 1, "mg"),
    ]:
        db.stay(stay)
        db.of(stay, "icu/inputevents", itemid=item, amount=amount, amountuom=unit, **pushed)

    db.stay(Case.FAR_END)
    db.infusion(Case.FAR_END, 30, "norepinephrine", 16, "mcg/min")
    [*_, last] = db.rows["icu/inputevents" if db.source == "mimic4" else "INPUTEVENTS_MV"]
    last["endtime"] = datetime(9999, 12, 31)
    return db


def mimic4():
    db = metavision_cases(Mimic4())
    swab = {"spec_type_desc": "SWAB", "test_name": "R/O VANCOMYCIN RESISTANT ENTEROCOCCUS"}
    db.culture(Case.SCREEN, 150, **swab)
    infected(db, Case.AS_NEEDED, "Zosyn")
    db.rows["hosp/prescriptions"][-1]["pharmacy_id"] = 7
    db.of(Case.AS_NEEDED, "hosp/pharmacy", pharmacy_id=7, frequency="Q6H:PRN")
    infected(db, Case.STEP_DOWN, "Vancomycin")
    db.rows["icu/icustays"][-1]["first_careunit"] = "Neuro Stepdown"
    return db


def mimic3():
    db, carevue = metavision_cases(MetaVision()), CareVue()
    infected(db, Case.CHILD, "Vancomycin")
    db.rows["PATIENTS"][-1]["dob"] = time(-60)
    for stay, diagnosis in [
        (Case.DONOR, "ORGAN DONOR ACCOUNT"),
        (Case.LIVING_DONOR, "KIDNEY DONOR"),
    ]:
        infected(db, stay, "Vancomycin")
        db.rows["ADMISSIONS"][-1]["diagnosis"] = diagnosis
    for stay, days in [(Case.THREE_DATES, 2), (Case.FOUR_DATES, 3)]:
        infected(db, stay, "Vancomycin", end=6 * DAY, discharge=7 * DAY)
        db.rows["PRESCRIPTIONS"][-1]["enddate"] = time(days * DAY).date()

    carevue.rows = db.rows
    common(carevue)
    for stay in (Case.AMOUNTS, Case.AMOUNTS_AND_RATES):
        carevue.stay(stay)
        for minute in (60, 120, 180):
            times = {"charttime": time(minute), "storetime": time(minute)}
            carevue.of(stay, "inputevents_cv", itemid=30043, amount=48, amountuom="mg", **times)
    times = {"charttime": time(10), "storetime": time(10)}
    carevue.of(Case.AMOUNTS_AND_RATES, "inputevents_cv", itemid=30043, rate=10, **times)
    return db


def events():
    db = common(Events())
    screened(db)
    db.chart(Case.SCREEN, 100, "culture", "MRSA screen")
    infected(db, Case.CHILD, "Vancomycin", age_years=0)
    infected(db, Case.STEP_DOWN, "Vancomycin", care_unit="Step-down")
    for stay, drug, concept in [
        (Case.MARKED_ANTIBIOTIC, "Blorfex", "antibiotic"),
        (Case.MARKED_OTHER, "Snarfex", "none"),
    ]:
        infected(db, stay, drug)
        db.rows["codes"].append({"code": drug, "concept": concept})

    for stay, name in enumerate(NAMES, FIRST_NAME):
        db.stay(stay)
        db.give(stay, 30, name, amount=500, amount_unit="mL", route="IV")

    for stay in (Case.EPIPEN, Case.PUSH, Case.AMOUNTS, Case.THEATRE, Case.BOLUS, Case.FAR_END):
        db.stay(stay)
    db.give(Case.EPIPEN, 30, "EpiPen", route="IM")
    db.give(Case.PUSH, 30, "Epinephrine", amount=1, amount_unit="mg", route="IV")
    for minute in (0, 60, 120, 180):
        db.give(Case.AMOUNTS, minute, "Dopamine", minute, amount=48, amount_unit="mg")
    db.give(Case.THEATRE, 30, "OR crystalloid", 30, amount=2000, amount_unit="mL")
    for _ in range(3):
        db.give(Case.BOLUS, 30, "Lactated Ringers", 30, amount=2000, amount_unit="mL")
    dose = {"rate": 0.2, "rate_unit": "mcg/kg/min"}
    db.give(Case.FAR_END, 30, "Norepinephrine", 178 * 365 * DAY, **dose)

    db.stay(Case.WORSENING)
    for minute, item, value in [
        (30, "heart_rate", 120),
        (30, "sbp", 80),
        (30, "platelets", 140),
        (90, "sbp", 150),
        (600, "platelets", 45),
        (600, "bilirubin", 2),
    ]:
        db.chart(Case.WORSENING, minute, item, value)

    for stay, minute, lactate in [
        (Case.SHOCK, 240, 2.1),
        (Case.LACTATE_OF_2, 240, 2),
        (Case.LACTATE_TOO_EARLY, 180, 8),
        (Case.NO_VASOPRESSOR, 240, 8),
    ]:
        infected(db, stay, "Vancomycin")
        db.lab(stay, minute, "lactate", lactate)
        drug = "dobutamine" if stay == Case.NO_VASOPRESSOR else "norepinephrine"
        db.give(stay, 600, drug, 900, **dose)

    db.stay(Case.BAD_UNIT)
    db.give(Case.BAD_UNIT, 30, "Saline", 30, amount=100, amount_unit="mL")
    db.give(Case.BAD_UNIT, 150, "Saline", 150, amount=2, amount_unit="bags")
    for minute in range(5):
        db.of(Case.BAD_UNIT, "observations", event_minute=minute, code="lactate", value=2, unit="?")
    db.stay(Case.AGE_999, age_years=999, sex="1")
    db.stay(Case.AGE_MINUS_1, age_years=-1, sex="남")
    return db

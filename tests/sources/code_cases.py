"""Made-up rows for test_codes.py, which join the build of cases.py.

Each table of cases fills one stay, and its nth row is charted at hour n. What an item means comes
from its label in the publisher's dictionary.
"""

from enum import IntEnum

from sources.raw_mimic import time

Stay = IntEnum(
    "Stay",
    "CHART LABS OUTPUTS INPUTS CAREVUE_INPUTS VASOPRESSIN NO_VENTILATOR DEVICES NOTES STOPPED",
    start=700,
)
FIRST_ADMISSION = 750

# The item and what was charted; then the concepts and values that it must give.
MIMIC_CHART = [
    ((226329, 38.4), [("temperature", 38.4)]),
    ((227632, 33.5), [("temperature", 33.5)]),
    ((224322, 72), [("map", 72)]),
    ((227579, 6), [("peep", 6)]),
    ((224701, 10), [("ventilation", 1)]),
    ((225806, 2000), [("rrt", 1)]),
    ((223848, "Drager"), [("ventilation", 1)]),
    ((226732, "Tracheostomy tube"), [("oxygen_device", 3)]),
    ((226732, "Trach mask "), [("oxygen_device", 1)]),
    ((226732, "Ultrasonic neb"), [("oxygen_device", 1)]),
    ((224144, 0), []),  # Blood Flow of a dialysis machine
    ((226253, 85), []),  # SpO2 Desat Limit
    ((220046, 120), []),  # Heart rate Alarm - High
    ((229280, 100), []),  # FiO2 (ECMO)
]
CAREVUE_CHART = [
    ((6927, 81), [("map", 81)]),
    ((1040, 50), [("fio2", 50)]),
    ((652, 0.45), [("tidal_volume", 450)]),
    ((1394, 70), [("height", 177.8)]),
    ((1455, 143), [("glucose", 143)]),
    ((467, "TranstrachealCat"), [("oxygen_device", 1)]),
    ((1600, 20), []),  # HIGH MINUTE VOLUME, an alarm
]
MIMIC_LABS = [
    ((51245, 12), [("lymphocytes", 12)]),
    ((50819, 8), [("peep", 8)]),
    ((50971, "GREATER THAN 10"), [("potassium", 10)]),
    ((50912, "LESS THAN 0.4"), [("creatinine", 0.4)]),
]
# A dictionary that numbers some tests differently, as that of MIMIC-IV 3.0 does.
LAB_DICTIONARY = [
    (51245, "Lymphocytes, Percent", "Blood"),
    (53174, "Lactate", "Blood"),
    (53189, "Platelet Count", "Blood"),
    (53154, "HIV Screen", "Blood"),
    (53085, "Bilirubin, Total", "Blood"),
    (53089, "Bilirubin, Total", "Ascites"),
    (53200, "Creatinine", "Urine"),
]
MIMIC4_LABS = [
    ((53084, 55), [("alt", 55)]),
    ((51652, 4.5), [("crp", 4.5)]),
    ((53174, 3.1), [("lactate", 3.1)]),
    ((53189, 90), [("platelets", 90)]),
    ((53154, 5), []),
    ((53085, 2.5), [("bilirubin", 2.5)]),
    ((53089, 7), []),
    ((53200, 20), []),
]
CAREVUE_OUTPUTS = [
    ((40086, 50), [("other_output", 50)]),
    ((40288, 300), [("urine_output", 300)]),
    ((41839, 60), [("urine_output", 60)]),
    ((42209, 3000), [("other_output", 3000)]),  # IRRIGANT AND URINE
    ((40386, 2000), [("other_output", 2000), ("rrt", 1)]),
    ((43171, 2), []),  # URINE CC/KG/HR
]
METAVISION_INPUTS = [
    *(((item, 250), [("colloid", 250)]) for item in (226365, 226376)),
    *(
        ((item, 300), [("blood_products", 300)])
        for item in (226367, 226368, 226369, 226371, 226372, 227070, 227071, 227072)
    ),
    ((220955, 500), [("crystalloid", 500)]),
    ((226452, 120), [("other_input", 120)]),
    ((226401, 3000), []),  # GU Irrigant - Normal Saline
]
CAREVUE_INPUTS = [
    ((30102, 250), [("colloid", 250)]),
    ((30104, 375), [("blood_products", 375)]),
    ((42324, 375), [("blood_products", 375)]),
    ((30108, 900), [("crystalloid", 900)]),
    ((44440, 500), [("crystalloid", 500)]),
    ((30168, 3000), []),  # Normal Saline_GU
    ((30095, 150), []),  # TF Residual
]
# The rate and its unit as charted; then the dose in units a minute.
VASOPRESSIN = [
    ((0.04, "units/hr"), 0.04),
    ((2.4, "units/hr"), 0.04),
    ((2.4, "units/min"), 0.04),
    ((0.6, "units/hr"), 0.01),
    ((0.4, "units/min"), 0.4),
]
EICU_DEVICES = {
    0: ["RA", "room air"],
    1: ["cool aerosol mask", "oxymask", "high flow", "nasal canula", "HHFNC", "NRB", "TC"],
    2: ["NIV", "BiPAP/CPAP"],
    3: ["ETT", "vented", "VENT"],
}
NURSE = [
    *(
        (("O2 Admin Device", "O2 Admin Device", term), [("oxygen_device", level)])
        for level, terms in EICU_DEVICES.items()
        for term in terms
    ),
    (("O2 Admin Device", "O2 Admin Device", "other"), []),
    (
        ("Best Verbal Response", "Value", "Orientation/ability to communicate questionable"),
        [("gcs_verbal", 3)],
    ),
]
RESPIRATORY = [
    (("CPAP", 8), [("peep", 8)]),
    (("Set Vt (Drager)", 0.5), [("tidal_volume", 500)]),
    (("Vent Rate", 16), [("ventilation", 1)]),
    (("Non-invasive Ventilation Mode", "S/T"), [("oxygen_device", 2)]),
    (("Non-invasive Ventilation Mode", "Nasal cannula"), [("oxygen_device", 1)]),
    (("Position at lip", 23), [("oxygen_device", 3)]),
    (("Mechanical Ventilator High Tidal Volume Alarm", 1000), []),
]
OXYGENATION = "pulmonary|ventilation and oxygenation|"
TREATMENTS = [
    (OXYGENATION + "ventilator weaning|active", [("ventilation", 1)]),
    (OXYGENATION + "oxygen therapy (< 40%)|nasal cannula", [("oxygen_device", 1)]),
    (OXYGENATION + "non-invasive ventilation|face mask", [("oxygen_device", 2)]),
    (OXYGENATION + "oxygen therapy (> 60%)", []),
]
EICU_OUTPUTS = [
    ("Urethal Catheter", [("urine_output", 100)]),
    ("Ileal conduit", [("urine_output", 100)]),
    ("Foley irrigation", []),
    ("Bladder scan post void", []),
]
EICU_INPUTS = [
    ("Crystalloids (ml)|1/2 NS", [("crystalloid", 100)]),
    ("Generic Intake (ml)|Plasma-Lyte A", [("crystalloid", 100)]),
    ("Generic Intake (ml)|FFP", [("blood_products", 100)]),
    ("Crystalloids (ml)|Dextran 40 in sodium chloride", [("colloid", 100)]),
    ("Generic Intake (ml)|dextrose 50 % injection", [("other_input", 100)]),
]
STOPS = ["OFF", "off ", "Stopped", "held", "D/C"]
# The ICD version, code and care unit; then solid_tumor, metastatic_cancer and in_surgical_unit.
ADMISSIONS = [
    ((10, "C7A090", "PACU"), (True, False, 1)),
    ((10, "C7B02", "Surgery/Vascular/Intermediate"), (False, True, 1)),
    ((9, "20921", "Intensive Care Unit (ICU)"), (True, False, 0)),
    ((9, "20972", "Medicine/Cardiology Intermediate"), (False, True, 0)),
    ((10, "D3A00", "Neurology"), (False, False, 0)),  # benign
    ((10, "C4A9", "Surgery/Trauma"), (False, False, 1)),  # of the skin
]


def by_hour(table):
    """Each row's minute, and what it charts."""
    return [(60 * hour, charted) for hour, (charted, _) in enumerate(table, 1)]


def measure(db, stay, table, rows):
    db.stay(stay)
    for minute, (item, value) in by_hour(rows):
        db.measure(stay, table, minute, None, value, itemid=item)


def vasopressin(db):
    db.stay(Stay.VASOPRESSIN)
    for minute, (rate, unit) in by_hour(VASOPRESSIN):
        db.infusion(Stay.VASOPRESSIN, minute, "vasopressin", rate, unit)


def metavision(db):
    vasopressin(db)
    db.stay(Stay.INPUTS)
    for minute, (item, volume) in by_hour(METAVISION_INPUTS):
        times = {"starttime": time(minute), "endtime": time(minute + 1), "storetime": time(minute)}
        db.of(Stay.INPUTS, "icu/inputevents", itemid=item, amount=volume, amountuom="ml", **times)
    db.stay(Stay.DEVICES)
    for minute, device in [
        (60, "Tracheostomy tube"),
        (120, "Tracheostomy tube"),
        (120, "Trach mask "),
    ]:
        db.chart(Stay.DEVICES, minute, "device", device)
    no_ventilator = [(223848, "Other"), (223849, "Standby"), (224695, 0), (226732, "Other")]
    if db.source == "mimic3":
        no_ventilator += [(720, "Other/Remarks"), (722, "Other/Remarks")]
    measure(db, Stay.NO_VENTILATOR, "icu/chartevents", [(row, []) for row in no_ventilator])


def mimic3(db):
    metavision(db)
    measure(db, Stay.CHART, "icu/chartevents", MIMIC_CHART + CAREVUE_CHART)
    measure(db, Stay.LABS, "hosp/labevents", MIMIC_LABS)
    measure(db, Stay.OUTPUTS, "icu/outputevents", CAREVUE_OUTPUTS)
    for stay, rows in [
        (Stay.CAREVUE_INPUTS, CAREVUE_INPUTS),
        (Stay.STOPPED, [((42273, 0.04), []), ((42273, 0), [])]),
    ]:
        db.stay(stay)
        for minute, (item, amount) in by_hour(rows):
            times = {"charttime": time(minute), "storetime": time(minute)}
            db.of(stay, "inputevents_cv", itemid=item, amount=amount, amountuom="ml", **times)
    return db


def mimic4(db):
    metavision(db)
    measure(db, Stay.CHART, "icu/chartevents", MIMIC_CHART)
    measure(db, Stay.LABS, "hosp/labevents", MIMIC_LABS + MIMIC4_LABS)
    for item, label, fluid in LAB_DICTIONARY:
        db.add("hosp/d_labitems", itemid=item, label=label, fluid=fluid)
    for stay, ((version, code, unit), _) in enumerate(ADMISSIONS, FIRST_ADMISSION):
        db.stay(stay)
        db.rows["icu/icustays"][-1]["first_careunit"] = unit
        db.of(stay, "hosp/diagnoses_icd", seq_num=2, icd_code=code, icd_version=version)
    return db


def eicu(db):
    vasopressin(db)
    for stay in sorted(set(Stay) - {Stay.VASOPRESSIN}):
        db.stay(stay)

    def chart(stay, table, prefix, minute, **cells):
        cells |= {"offset": minute, "entryoffset": minute}
        db.of(stay, table, **{prefix + name: cell for name, cell in cells.items()})

    for minute, (label, name, value) in by_hour(NURSE):
        cells = {"celltypevallabel": label, "celltypevalname": name, "value": value}
        chart(Stay.DEVICES, "nurseCharting", "nursingchart", minute, **cells)
    no_ventilator = [("Vent Rate", 0), ("Ventilator Support Mode", "Documentation undone")]
    for stay, rows in [
        (Stay.CHART, RESPIRATORY),
        (Stay.NO_VENTILATOR, [(row, []) for row in no_ventilator]),
    ]:
        for minute, (label, value) in by_hour(rows):
            chart(stay, "respiratoryCharting", "respchart", minute, valuelabel=label, value=value)
    for minute, path in by_hour(TREATMENTS):
        db.of(Stay.NOTES, "treatment", treatmentoffset=minute, treatmentstring=path)
    for minute, label in by_hour(EICU_OUTPUTS):
        db.flowsheet(Stay.OUTPUTS, minute, f"Output (ml)|{label}", 100)
    for minute, label in by_hour(EICU_INPUTS):
        db.flowsheet(Stay.INPUTS, minute, f"Intake (ml)|{label}", 100)
    for number, word in enumerate(STOPS):
        db.infusion(Stay.STOPPED, 120 * number + 30, "norepinephrine", 0.2, "mcg/kg/min")
        db.infusion(Stay.STOPPED, 120 * number + 90, "norepinephrine", word, "mcg/kg/min")
    return db

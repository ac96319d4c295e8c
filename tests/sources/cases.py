"""The made-up patients of these tests. Each stay holds one case, and all are built together."""

from enum import IntEnum

from sources.raw_eicu import Eicu
from sources.raw_files import DAY, write_record
from sources.raw_mimic import CareVue, MetaVision, Mimic4, time

Stay = IntEnum(
    "Stay",
    """VENTILATED_250 VENTILATED_150 NO_GAS ON_OXYGEN PRESSURES TUBE FIO2 BOTH_SCALES GIANT DOSES
    AFTER_DISCHARGE DEAD_BEFORE OUTLASTS_DEATH UNTIMED_DEATH MINUTE_BEFORE FIRST SECOND SEPTIC
    STERILE QUOTES LATE CRP VERY_OLD EYE_DROPS TWO_EPISODES
    MONITOR FLOWSHEET NO_CULTURES NO_INFUSIONS UNNAMED CANCELLED NO_STOP APACHE HISTORY SEDATED
    UNIT_DEATH LAB_UNITS NOTES
    VENOUS EMERGENCY_ROOM DATED_CULTURE DIED_AT_HOME COMMENT CODES SCREENED
    BOTH_SYSTEMS DATED_ORDER TIMED_DOSE FLAGGED REWRITTEN""",
)
NOBODY = 999


def common(db):
    for stay, pao2 in [(Stay.VENTILATED_250, 125), (Stay.VENTILATED_150, 75), (Stay.NO_GAS, None)]:
        db.stay(stay)
        db.chart(stay, 30, "peep", 5)
        db.chart(stay, 30, "fio2", 50)
        if pao2:
            db.lab(stay, 90, "pao2", pao2)

    db.stay(Stay.ON_OXYGEN)
    db.chart(Stay.ON_OXYGEN, 30, "device", "Nasal cannula  ")
    db.chart(Stay.ON_OXYGEN, 30, "oxygen_flow", 4)
    db.lab(Stay.ON_OXYGEN, 50, "pao2", 60)

    db.stay(Stay.PRESSURES)
    for minute, value in [(10, 90), (20, 65), (30, -8), (40, 326), (50, 85)]:
        db.chart(Stay.PRESSURES, minute, "map", value)

    db.stay(Stay.TUBE)
    for item, value in [("eye", 1), ("motor", 1), ("verbal", db.tube)]:
        db.chart(Stay.TUBE, 30, item, value)

    db.stay(Stay.FIO2)
    for hour, value in enumerate([0.4, 40, "40%", 1000], 1):
        db.chart(Stay.FIO2, 60 * hour, "fio2", value)

    db.stay(Stay.BOTH_SCALES)
    for minute, item, value in [
        (10, "celsius", 39),
        (10, "fahrenheit", 102.2),
        (50, "celsius", 37),
    ]:
        db.chart(Stay.BOTH_SCALES, minute, item, value)

    db.stay(Stay.GIANT, height=825070)

    db.stay(Stay.DOSES)
    db.infusion(Stay.DOSES, 10, "vasopressin", 2.4, "units/hr")
    for hour, rate, unit in [(1, 16, "mcg/min"), (7, 10, "ml/hr"), (13, 10, "")]:
        db.infusion(Stay.DOSES, 60 * hour - 50, "norepinephrine", rate, unit)

    db.stay(Stay.AFTER_DISCHARGE, end=300)
    db.chart(Stay.AFTER_DISCHARGE, 900, "heart_rate", 80)

    db.stay(Stay.DEAD_BEFORE, admit=-600, discharge=-300, died=True)
    db.stay(Stay.OUTLASTS_DEATH, discharge=610, died=True)
    db.stay(Stay.UNTIMED_DEATH, died=True)

    db.stay(Stay.MINUTE_BEFORE)
    db.chart(Stay.MINUTE_BEFORE, -1, "heart_rate", 150)

    db.stay(Stay.FIRST, end=600)
    db.stay(Stay.SECOND, after=Stay.FIRST, admit=-660, end=600, discharge=3 * DAY - 600)
    db.lab(Stay.FIRST, 570, "creatinine", 2.5)

    for stay, organism in [(Stay.SEPTIC, "Escherichia coli"), (Stay.STERILE, db.sterile)]:
        db.stay(stay, admit=-720)
        db.culture(stay, 100, organism)
        db.order(stay, 200, "Vancomycin")
        db.lab(stay, 600, "platelets", 80)

    db.stay(Stay.QUOTES)
    db.order(Stay.QUOTES, 10, 'Gauze 4" x 4", "sterile"')

    db.stay(Stay.LATE)
    db.chart(Stay.LATE, 30, "heart_rate", 111, entered=150)
    db.chart(Stay.LATE, 330, "heart_rate", 66, entered=200)
    db.lab(Stay.LATE, 30, "creatinine", 3.0, entered=111)
    db.urine(Stay.LATE, 30, 250, entered=250)

    db.stay(Stay.CRP)
    db.lab(Stay.CRP, 60, "crp", 12, unit="mg/dL")
    db.lab(Stay.CRP, 240, "crp", 120, unit="mg/L")

    db.stay(Stay.VERY_OLD, very_old=True)

    db.stay(Stay.EYE_DROPS)
    db.order(Stay.EYE_DROPS, 10, "Ciprofloxacin", route="LEFT EYE")

    db.stay(Stay.TWO_EPISODES, end=12 * DAY, discharge=13 * DAY)
    for day in (0, 9):
        db.culture(Stay.TWO_EPISODES, day * DAY + 100)
        db.order(Stay.TWO_EPISODES, day * DAY + 200, "Vancomycin")
    db.lab(Stay.TWO_EPISODES, 3 * DAY, "platelets", 80)
    db.lab(Stay.TWO_EPISODES, 9 * DAY + 600, "creatinine", 2.5)

    db.chart(NOBODY, 10, "heart_rate", 80)
    return db


def eicu():
    db = common(Eicu())
    db.infusion(Stay.DOSES, 60 * 19 - 50, "norepinephrine", "ERROR", "mcg/min")
    db.infusion(Stay.DOSES, 60 * 25 - 50, "norepinephrine", 0, "ml/hr")
    db.lab(Stay.SECOND, 61, "platelets", 40)

    db.stay(Stay.MONITOR)
    readings = {"temperature": 38.5, "sao2": 91, "respiration": 28, "cvp": 9, "etco2": 33}
    line = {"systemicsystolic": 95, "systemicdiastolic": 45, "systemicmean": 62}
    db.of(Stay.MONITOR, "vitalPeriodic", observationoffset=5, heartrate=100, **readings, **line)
    db.of(Stay.MONITOR, "vitalPeriodic", observationoffset=10, heartrate=120)
    db.of(Stay.MONITOR, "vitalPeriodic", observationoffset=15, st1=0.2, icp=12)
    cuff = {"noninvasivesystolic": 130, "noninvasivediastolic": 70, "noninvasivemean": 90}
    db.of(Stay.MONITOR, "vitalAperiodic", observationoffset=70, **cuff)

    db.stay(Stay.FLOWSHEET)
    for cell, volume in [
        ("Output (ml)|Urine", 100),
        ("Output (ml)|Foley cath", 50),
        ("Output (ml)|Urine Count", 2),
        ("Output (ml)|TOTAL OUT", 900),
        ("Output (ml)|Chest Tube", 30),
        ("Intake (ml)|Crystalloids (ml)|NS", 500),
        ("Intake (ml)|Crystalloids (ml)|norepinephrine", 20),
        ("Intake (ml)|Generic Intake (ml)|Total Intake", 3000),
    ]:
        db.flowsheet(Stay.FLOWSHEET, 30, cell, volume, outputtotal=5000, intaketotal=7000)

    for stay, hospital in [(Stay.NO_CULTURES, 2), (Stay.NO_INFUSIONS, 3)]:
        db.stay(stay, hospital=hospital, end=5 * DAY, discharge=6 * DAY)
        db.order(stay, 200, "Vancomycin", drugstopoffset=4 * DAY)
        db.lab(stay, 600, "platelets", 80)
    db.infusion(Stay.NO_CULTURES, 10, "propofol", 20, "mcg/kg/min")
    db.culture(Stay.NO_INFUSIONS, 100)

    db.stay(Stay.UNNAMED)
    db.order(Stay.UNNAMED, 10, None, drughiclseqno=4042)
    db.order(Stay.UNNAMED, 20, None, drughiclseqno=3948, gtc=19)
    db.order(Stay.UNNAMED, 30, None, drughiclseqno=3385, gtc=19)
    db.order(Stay.UNNAMED, 40, None, drughiclseqno=2812)

    db.stay(Stay.CANCELLED)
    db.order(Stay.CANCELLED, 10, "Vancomycin", drugordercancelled="Yes")

    db.stay(Stay.NO_STOP)
    db.order(Stay.NO_STOP, 10, "Vancomycin", drugstopoffset=0, drugorderoffset=130)

    db.stay(Stay.APACHE)
    for version, risk in [("IV", 0.25), ("IVa", -1)]:
        results = {"apachescore": 70, "predictedhospitalmortality": risk}
        db.of(Stay.APACHE, "apachePatientResult", apacheversion=version, **results)

    db.stay(Stay.HISTORY)
    for codes in ["038.9, 038.9, A41.9", "E980.2, E87.2, V08", None]:
        db.of(Stay.HISTORY, "diagnosis", diagnosisoffset=300, icd9code=codes)
    past = "notes/Progress Notes/Past History/Organ Systems/Gastrointestinal (R)/Cirrhosis/varices"
    entry = {"pasthistoryoffset": 20, "pasthistoryenteredoffset": 45}
    db.of(Stay.HISTORY, "pastHistory", pasthistorypath=past, **entry)
    elective = "admission diagnosis|Elective|Yes"
    db.of(Stay.HISTORY, "admissionDx", admitdxenteredoffset=15, admitdxpath=elective)

    db.stay(Stay.SEDATED)
    db.chart(Stay.SEDATED, 30, "gcs", "Unable to score due to medication")
    db.chart(Stay.SEDATED, 90, "gcs", 9)

    db.stay(Stay.UNIT_DEATH, unit_status="Expired")

    db.stay(Stay.LAB_UNITS)
    db.lab(Stay.LAB_UNITS, 10, "crp", 114.8, unit="mg/L", labresult=1148)
    db.lab(Stay.LAB_UNITS, 10, "ionized calcium", 1.1, unit="mmol/L", labresult=4.4)
    db.lab(Stay.LAB_UNITS, 10, "Base Deficit", 6)
    db.lab(Stay.LAB_UNITS, 10, "troponin - I", "<0.02")

    db.stay(Stay.NOTES)
    exam = "notes/Progress Notes/Physical Exam/Physical Exam/Neurologic/GCS/"
    for part in ["Eyes Score/3", "Motor Score/5", "Verbal Score/4"]:
        db.of(Stay.NOTES, "physicalExam", physicalexamoffset=10, physicalexampath=exam + part)
    for minute, path in [
        (10, "pulmonary|ventilation and oxygenation|mechanical ventilation|assist controlled"),
        (10, "renal|dialysis|insertion of venous catheter for hemodialysis"),
        (70, "renal|dialysis|C V V H D"),
    ]:
        db.of(Stay.NOTES, "treatment", treatmentoffset=minute, treatmentstring=path)
    weaned = {"cplgroup": "Ventilation", "cplitemvalue": "Spontaneous - adequate"}
    db.of(Stay.NOTES, "carePlanGeneral", cplitemoffset=70, **weaned)
    return db


def common_to_mimic(db):
    common(db)
    db.lab(Stay.FIRST, 661, "platelets", 40)

    db.stay(Stay.EMERGENCY_ROOM)
    db.lab(Stay.EMERGENCY_ROOM, -200, "creatinine", 2.5, hadm_id=None)
    db.lab(Stay.EMERGENCY_ROOM, -30 * DAY, "creatinine", 9.0, hadm_id=None)
    return db


def dose(db, stay, minute):
    times = {"starttime": time(minute), "endtime": time(minute + 1), "storetime": time(minute)}
    db.of(stay, "icu/inputevents", itemid=225798, amount=1, amountuom="dose", **times)


def mimic3():
    db, carevue = common_to_mimic(MetaVision()), CareVue()
    carevue.rows = db.rows
    common_to_mimic(carevue)

    db.stay(Stay.BOTH_SYSTEMS)
    saline = {"amount": 500, "amountuom": "ml", "storetime": time(30)}
    db.of(Stay.BOTH_SYSTEMS, "inputevents_cv", itemid=30018, charttime=time(30), **saline)
    pushed = {"starttime": time(29), "endtime": time(30)}
    db.of(Stay.BOTH_SYSTEMS, "inputevents", itemid=225158, **pushed, **saline)

    db.stay(Stay.REWRITTEN)
    rewritten = {"itemid": 225158, "statusdescription": "Rewritten"}
    db.of(Stay.REWRITTEN, "inputevents", **rewritten, **pushed, **saline)

    for stay in (Stay.DATED_ORDER, Stay.TIMED_DOSE):
        db.stay(stay)
        db.order(stay, 200, "Vancomycin")
        db.culture(stay, 1200)
    dose(db, Stay.TIMED_DOSE, 300)

    db.stay(Stay.FLAGGED)
    for minute, error in [(30, 1), (90, 0), (150, None)]:
        db.measure(Stay.FLAGGED, "chartevents", minute, None, 80, itemid=220045, error=error)

    db.stay(Stay.VENOUS)
    db.lab(Stay.VENOUS, 10, "pao2", 40, kind="VEN")
    db.lab(Stay.VENOUS, 70, "pao2", 90, kind="ART")
    return db


def mimic4():
    db = common_to_mimic(Mimic4())

    db.stay(Stay.VENOUS)
    db.lab(Stay.VENOUS, 10, "pao2", 40, kind="VEN.")
    db.lab(Stay.VENOUS, 70, "pao2", 45, kind=None)
    db.lab(Stay.VENOUS, 130, "pao2", 90, kind=None)
    db.lab(Stay.VENOUS, 130, "kind", "ART.", entered=200)

    db.culture(Stay.EMERGENCY_ROOM, -200, hadm_id=None)
    db.order(Stay.EMERGENCY_ROOM, 30, "CefTRIAXone")

    db.stay(Stay.SCREENED, end=5 * DAY, discharge=6 * DAY)
    db.culture(Stay.SCREENED, -2 * DAY, hadm_id=None)
    db.culture(Stay.SCREENED, 100)
    db.order(Stay.SCREENED, 90, "CefazoLIN")
    for minute in range(200, 3 * DAY, 480):
        dose(db, Stay.SCREENED, minute)

    db.stay(Stay.DATED_CULTURE)
    db.culture(Stay.DATED_CULTURE, 100, charttime=None)

    db.stay(Stay.DIED_AT_HOME, dod=time(29 * DAY).date())

    db.stay(Stay.COMMENT)
    db.lab(Stay.COMMENT, 10, "creatinine", "___", comments="<0.2.  VERIFIED BY REPLICATE.")

    db.stay(Stay.CODES)
    db.of(Stay.CODES, "hosp/diagnoses_icd", seq_num=1, icd_code="A419", icd_version=10)
    db.of(Stay.CODES, "hosp/procedures_icd", icd_code="9671", icd_version=9)
    return db


def write_challenge(folder):
    first, second = folder / "training_setA", folder / "training_setB"
    fractions = {hour: {"FiO2": value} for hour, value in enumerate([0.4, 40, -50, 4000], 1)}
    fractions[5] = {"Calcium": 5.0, "Creatinine": 2.0}
    write_record(first / "p000001.psv", range(1, 9), cells=fractions, Unit1=1, Unit2=0)
    write_record(first / "p000002.psv", range(5, 21), positive_from=11, HospAdmTime=-12.5)
    write_record(first / "p000003.psv", range(3, 11), positive_from=3, Gender=1)
    calcium = {hour: {"Calcium": value} for hour, value in enumerate([1.1, 4.8, 8.6], 1)}
    write_record(second / "p100001.psv", range(1, 9), cells=calcium, Age=100, Unit1=0, Unit2=1)
    return folder

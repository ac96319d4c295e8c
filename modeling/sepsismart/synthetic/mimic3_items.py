"""MIMIC-III's names for things, from its D_ITEMS and D_LABITEMS.

They are kept apart from the dbt seeds on purpose: a generator that read the seeds would agree
with a wrong seed.
"""

import polars as pl

_CAREVUE, _METAVISION = False, True
_PRESSURES = {
    "sbp": (455, 220179),
    "dbp": (8441, 220180),
    "map": (456, 220181),
    "arterial_sbp": (51, 220050),
    "arterial_dbp": (8368, 220051),
    "arterial_map": (52, 220052),
}

# The charted number is the concept's value times `scale`, plus `offset`.
CHART = pl.DataFrame(
    [
        *((name, _CAREVUE, ids[0], "mmHg", 1, 0) for name, ids in _PRESSURES.items()),
        *((name, _METAVISION, ids[1], "mmHg", 1, 0) for name, ids in _PRESSURES.items()),
        ("heart_rate", _CAREVUE, 211, "BPM", 1, 0),
        ("heart_rate", _METAVISION, 220045, "bpm", 1, 0),
        ("resp_rate", _CAREVUE, 618, "BPM", 1, 0),
        ("resp_rate", _METAVISION, 220210, "insp/min", 1, 0),
        ("spo2", _CAREVUE, 646, "%", 1, 0),
        ("spo2", _METAVISION, 220277, "%", 1, 0),
        # CareVue repeats each temperature in the other scale.
        ("temperature", _CAREVUE, 678, "Deg. F", 1.8, 32),
        ("temperature", _CAREVUE, 677, "Deg. C", 1, 0),
        ("temperature", _METAVISION, 223761, "?F", 1.8, 32),
        ("weight", _CAREVUE, 762, "kg", 1, 0),
        ("weight", _METAVISION, 226512, "kg", 1, 0),
        ("height", _CAREVUE, 920, "inches", 1 / 2.54, 0),
        ("height", _METAVISION, 226730, "cm", 1, 0),
        ("gcs", _CAREVUE, 198, "points", 1, 0),
        ("gcs_eye", _CAREVUE, 184, None, 1, 0),
        ("gcs_eye", _METAVISION, 220739, None, 1, 0),
        ("gcs_verbal", _CAREVUE, 723, None, 1, 0),
        ("gcs_verbal", _METAVISION, 223900, None, 1, 0),
        ("gcs_motor", _CAREVUE, 454, None, 1, 0),
        ("gcs_motor", _METAVISION, 223901, None, 1, 0),
        # A fraction, under a unit that makes no sense.
        ("fio2", _CAREVUE, 190, "torr", 0.01, 0),
        ("fio2", _METAVISION, 223835, None, 1, 0),
        ("peep", _CAREVUE, 506, "cmH2O", 1, 0),
        ("peep", _METAVISION, 220339, "cmH2O", 1, 0),
        ("tidal_volume", _CAREVUE, 682, "ml/B", 1, 0),
        ("tidal_volume", _METAVISION, 224685, "mL", 1, 0),
    ],
    schema={
        "channel": pl.String,
        "is_metavision": pl.Boolean,
        "itemid": pl.Int32,
        "valueuom": pl.String,
        "scale": pl.Float64,
        "offset": pl.Float64,
    },
    orient="row",
)

# CareVue's and MetaVision's words for each response.
_RESPONSES = {
    ("gcs_eye", 1): ("1 No Response", "None"),
    ("gcs_eye", 2): ("2 To pain", "To Pain"),
    ("gcs_eye", 3): ("3 To speech", "To Speech"),
    ("gcs_eye", 4): ("4 Spontaneously", "Spontaneously"),
    ("gcs_verbal", 0): ("1.0 ET/Trach", "No Response-ETT"),
    ("gcs_verbal", 1): ("1 No Response", "No Response"),
    ("gcs_verbal", 2): ("2 Incomp sounds", "Incomprehensible sounds"),
    ("gcs_verbal", 3): ("3 Inapprop words", "Inappropriate Words"),
    ("gcs_verbal", 4): ("4 Confused", "Confused"),
    ("gcs_verbal", 5): ("5 Oriented", "Oriented"),
    ("gcs_motor", 1): ("1 No Response", "No response"),
    ("gcs_motor", 2): ("2 Abnorm extensn", "Abnormal extension"),
    ("gcs_motor", 3): ("3 Abnorm flexion", "Abnormal Flexion"),
    ("gcs_motor", 4): ("4 Flex-withdraws", "Flex-withdraws"),
    ("gcs_motor", 5): ("5 Localizes Pain", "Localizes Pain"),
    ("gcs_motor", 6): ("6 Obeys Commands", "Obeys Commands"),
}
WORDS = pl.DataFrame(
    [
        (concept, system, float(value), words[system])
        for (concept, value), words in _RESPONSES.items()
        for system in (_CAREVUE, _METAVISION)
    ],
    schema=["channel", "is_metavision", "value", "words"],
    orient="row",
)

LABS = {
    "ph": (50820, "units"),
    "pao2": (50821, "mm Hg"),
    "paco2": (50818, "mm Hg"),
    "lactate": (50813, "mmol/L"),
    "sodium": (50983, "mEq/L"),
    "potassium": (50971, "mEq/L"),
    "chloride": (50902, "mEq/L"),
    "bicarbonate": (50882, "mEq/L"),
    "anion_gap": (50868, "mEq/L"),
    "glucose": (50931, "mg/dL"),
    "bun": (51006, "mg/dL"),
    "creatinine": (50912, "mg/dL"),
    "calcium": (50893, "mg/dL"),
    "magnesium": (50960, "mg/dL"),
    "bilirubin": (50885, "mg/dL"),
    "albumin": (50862, "g/dL"),
    "alt": (50861, "IU/L"),
    "ast": (50878, "IU/L"),
    "crp": (50889, "mg/L"),
    "wbc": (51301, "K/uL"),
    "hemoglobin": (51222, "g/dL"),
    "hematocrit": (51221, "%"),
    "platelets": (51265, "K/uL"),
    "rdw": (51277, "%"),
    "inr": (51237, None),
    "ptt": (51275, "sec"),
}
ANTIBIOTICS = {"vancomycin": 225798, "piperacillin": 225893, "cefazolin": 225850}
DRUG_NAMES = {
    "vancomycin": "Vancomycin",
    "piperacillin": "Piperacillin-Tazobactam",
    "cefazolin": "CefazoLIN",
    "hydrocortisone": "Hydrocortisone Na Succ.",
    "pantoprazole": "Pantoprazole",
    "eye_drops": "Erythromycin 0.5% Ophth Oint",
}
ORGANISMS = {"e_coli": "ESCHERICHIA COLI", "s_aureus": "STAPH AUREUS COAG +"}

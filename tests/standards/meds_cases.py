"""Worked cases in MEDS, of a hospital that is not MIMIC. Minutes count from the ICU admission."""

import json
from datetime import datetime, timedelta

import polars as pl

from standards.queries import DAY, START

# Subject 1 has no admission ids, 2 was converted from OMOP, and 3 has an ICU stay alone.
FIRST, SECOND, VISIT, ICU_ONLY = "1-1", "1-2", "v7", "3-1"
_PARENTS = {
    "LAB//LAC//mg/dL": ["LOINC/2524-7"],
    "DRUG//17": ["ATC/J01XA01"],
    "DX//sepsis": [None, "ICD10CM/A41.9"],
    "LAB//50912//mg/dL": None,
}


def _event(subject, minute, code, value=None, **more):
    time = START + timedelta(minutes=minute) if isinstance(minute, int) else minute
    return {"subject_id": subject, "time": time, "code": code, "numeric_value": value} | more


def _shards():
    unnamed = [
        _event(1, None, "GENDER//M"),
        _event(1, datetime(1960, 3, 2), "MEDS_BIRTH"),
        _event(1, -3 * DAY, "LAB//LAC//mg/dL", 9.0),
        _event(1, -300, "LAB//LAC//mg/dL", 18.0),
        _event(1, -120, "HOSPITAL_ADMISSION"),
        _event(1, -120, "TRANSFER_TO//Emergency Department"),
        _event(1, 0, "TRANSFER_TO//MICU"),
        _event(1, 0, "ICU_ADMISSION//MICU"),
        _event(1, 5, "LAB//heart_rate", 110.0),
        _event(1, 10, "LAB//50912//mg/dL", 3.0),
        _event(1, 15, "LAB//creatinine//furlongs", 3.0),
        _event(1, 20, "CULTURE//Blood culture", order_id="c"),
        _event(1, 30, "DRUG//17", 1.0, unit="g", route="IV"),
        _event(1, 40, "INFUSION_START//Norepinephrine", 0.1, unit="mcg/kg/min"),
        _event(1, 100, "INFUSION_END//Norepinephrine"),
        _event(1, 100, "INFUSION_START//Norepinephrine", 0.3, unit="mcg/kg/min"),
        _event(1, 160, "INFUSION_END//Norepinephrine"),
        _event(1, 170, "INFUSION_END//Dopamine"),
        _event(1, 180, "MEDICATION//Phenylephrine//Administered"),
        _event(1, 190, "MEDICATION//Cefepime//Not Given"),
        _event(1, 200, "MEDICATION//START//Cefepime", route="IV", frequency="Q8H:PRN"),
        _event(1, DAY, "ICU_DISCHARGE//MICU"),
        _event(1, DAY, "TRANSFER_TO//Medicine"),
        _event(1, 2000, "CULTURE_RESULT//Escherichia coli//ampicillin//R", order_id="c"),
        _event(1, 3 * DAY, "DX//sepsis"),
        _event(1, 3 * DAY, "HOSPITAL_DISCHARGE"),
        _event(1, 10 * DAY, "HOSPITAL_ADMISSION"),
        _event(1, 10 * DAY, "ICU_ADMISSION//SICU"),
        _event(1, 11 * DAY - 600, "MEDS_DEATH"),
        _event(1, 11 * DAY, "HOSPITAL_DISCHARGE"),
    ]
    from_omop = [
        _event(2, datetime(1940, 1, 1), "SNOMED/184099003"),
        _event(2, datetime(1940, 1, 1), "Gender/F"),
        _event(2, 0, "Visit/IP", visit_id="v7", end=START + timedelta(days=2)),
        _event(2, 30, "LOINC/8310-5", 100.4, unit="[degF]", visit_id="v7"),
        _event(2, 40, "LOINC/8867-4", 80.0, visit_id="v8"),
        _event(2, 50, "RxNorm/11124", visit_id="v7", end=START + timedelta(minutes=110)),
        _event(3, 0, "ICU_ADMISSION"),
        _event(3, 30, "LAB//map//mm[Hg]", 60.0),
        _event(3, 600, "ICU_DISCHARGE"),
    ]
    return {"train/0": unnamed, "held_out/deeper/0": from_omop}


def write(folder):
    (folder / "metadata").mkdir(parents=True)
    for name, events in _shards().items():
        (file := folder / "data" / f"{name}.parquet").parent.mkdir(parents=True)
        frame = pl.DataFrame(events, infer_schema_length=None)
        frame.cast({"numeric_value": pl.Float32}).write_parquet(file)
    codes = {"code": list(_PARENTS), "description": None, "parent_codes": list(_PARENTS.values())}
    pl.DataFrame(codes).write_parquet(folder / "metadata" / "codes.parquet")
    splits = pl.DataFrame({"subject_id": [1, 2, 3, 4], "split": "train"})
    splits.write_parquet(folder / "metadata" / "subject_splits.parquet")
    (folder / "metadata" / "dataset.json").write_text(json.dumps({"dataset_name": "St Mary's"}))
    (folder / "sepsismart.yml").write_text("format_version: 1\nadapter: meds\nsource: meds_cases\n")
    return folder

"""The bundled tasks and the manual's, on the open demos."""

import re

import numpy as np
import polars as pl
import pytest
import yaml

from manual.pages import blocks
from sepsismart import SepsismartError

KEYS = ["source", "stay_id", "patient_id", "site", "period", "hour", "fold", "label"]
WRITTEN = [yaml.safe_load(text) for text in blocks("tasks.md", "yaml")]
YAIB = {task["name"]: task for task in WRITTEN if "name" in task}


def rows_of(store, task, source=None):
    return store.task(task, source, features=[]).read()


@pytest.fixture(scope="module")
def raw(real_sources):
    return lambda kind, name: pl.read_csv(real_sources[kind] / f"{name}.csv.gz", infer_schema=False)


def test_each_mart_is_a_task_with_the_same_rows_and_features(real_store):
    for mart in (name[6:] for name in real_store.tables if name.startswith("marts.train_")):
        columns = [*KEYS, "age_years", "sofa", "lactate_max"]
        expected = real_store.training_set(mart, columns=columns)
        found = real_store.task(mart).read(columns)
        assert found.equals(expected.cast(dict(found.schema))), mart


def test_the_onset_and_mortality_marts_can_be_written_as_tasks(real_store):
    onset = {
        "cohort": "select source, stay_id from cohort_at_risk",
        "predict": {"every": "1h"},
        "outcome": {
            "event": "select source, stay_id, onset_minute as minute from cohort_at_risk",
            "within": "5h",
        },
    }
    sources = ["eicu", "mimic3", "mimic4"]
    expected = real_store.training_set("onset", columns=KEYS).filter(
        pl.col("source").is_in(sources)
    )
    assert rows_of(real_store, onset | {"retrospective": True}, sources)[KEYS].equals(expected)
    later = rows_of(real_store, onset | {"predict": {"from": "6h", "every": "1h"}}, sources)
    assert later[KEYS].equals(expected.filter(pl.col("hour") >= 6))

    mortality = {
        "cohort": """
            select source, stay_id from cohort_sepsis3
            join label_sepsis using (source, stay_id, definition)
            where confirmed_minute <= 1440
        """,
        "predict": {"at": "24h"},
        "outcome": {"label": "select source, stay_id, died_30d as label from label_mortality"},
    }
    expected = real_store.training_set("mortality_30d", columns=KEYS).filter(hour=24)
    assert rows_of(real_store, mortality)[KEYS].equals(expected)
    with pytest.raises(SepsismartError, match="chosen by the future"):
        rows_of(real_store, mortality | {"cohort": "select source, stay_id from cohort_sepsis3"})


def test_a_hospital_that_records_no_infusions_gives_no_negatives(real_store, raw):
    rows = rows_of(real_store, "vasopressor")
    assert set(rows["source"]) == {"eicu", "mimic3", "mimic4"}
    patients = raw("eicu", "patient")
    infused = patients.join(raw("eicu", "infusiondrug"), on="patientunitstayid", how="semi")
    recording = patients.join(infused, on="hospitalid", how="semi")["patientunitstayid"]
    assert len(recording) < 0.8 * patients.height
    assert set(rows.filter(source="eicu")["stay_id"]) <= set(recording)


def test_length_of_stay_against_the_publishers_own(real_store, raw):
    hours = raw("mimic3", "ICUSTAYS").select(
        stay_id="icustay_id", los=pl.col("los").cast(float) * 24
    )
    for task in ("length_of_stay", YAIB["yaib_length_of_stay"]):
        rows = rows_of(real_store, task, "mimic3").join(hours, on="stay_id")
        assert rows["stay_id"].n_unique() > 125 and rows["hour"].max() == 168
        np.testing.assert_allclose(
            rows["label"], (rows["los"] - rows["hour"]).clip(0, 168), atol=0.03
        )


def test_yaibs_mortality(real_store, raw):
    rows = rows_of(real_store, YAIB["yaib_mortality"], "eicu")
    patients = raw("eicu", "patient").rename({"patientunitstayid": "stay_id"})
    rows = rows.join(patients, on="stay_id")
    assert rows.height > 1000 and rows["unitdischargeoffset"].cast(int).min() >= 1800
    assert (rows["label"] == (rows["unitdischargestatus"] == "Expired")).all()


def creatinines(raw):
    labs = raw("eicu", "lab").filter(labname="creatinine").drop_nulls("labresult")
    minute, value = pl.col("labresultoffset").cast(int), pl.col("labresult").cast(float)
    return labs.select(stay_id="patientunitstayid", at=minute, value=value).unique()


def only_stays(raw):
    patients = raw("eicu", "patient")
    alone = patients.filter(pl.len().over("patienthealthsystemstayid") == 1)
    return alone.select(stay_id="patientunitstayid")


def test_yaibs_kidney_function(real_store, raw):
    rows = rows_of(real_store, YAIB["yaib_kidney_function"], "eicu").join(
        only_stays(raw), "stay_id"
    )
    day = creatinines(raw).filter(pl.col("at").is_between(1441, 2880))
    rows = rows.join(day.group_by("stay_id").agg(pl.median("value")), on="stay_id", how="left")
    assert rows.height > 40
    assert np.isclose(rows["label"], rows["value"], atol=1e-3).mean() > 0.99


def test_yaibs_kidney_injury(real_store, raw):
    draws = creatinines(raw)
    pairs = draws.join(draws, on="stay_id", suffix="_then")
    gap, now, then = pl.col("at") - pl.col("at_then"), pl.col("value"), pl.col("value_then")
    has_risen = ((now - then > 0.295) & (gap <= 2880)) | ((now >= 1.5 * then) & (gap <= 10080))
    onsets = pairs.filter(gap >= 0, has_risen).group_by("stay_id").agg(pl.min("at"))
    rows = rows_of(real_store, YAIB["yaib_aki"], "eicu").join(only_stays(raw), "stay_id")
    rows = rows.join(onsets, on="stay_id", how="left")
    expected = (rows["at"] - rows["minute"]).is_between(1, 360).fill_null(False)
    assert expected.sum() > 60 and set(rows["stay_id"]) <= set(draws["stay_id"])
    assert (rows["label"] != expected).sum() < 0.03 * expected.sum()


def test_yaibs_sepsis_leaves_out_those_whose_label_is_null(real_store):
    labels = real_store.table("label_sepsis").filter(definition="sepsis3_rise")
    rows = rows_of(real_store, YAIB["yaib_sepsis"]).join(labels, on=["source", "stay_id"])
    assert labels["is_septic"].null_count() > 2000 and not rows["is_septic"].has_nulls()
    expected = (rows["onset_minute"] - rows["minute"]).is_between(1, 360).fill_null(False)
    assert (rows["label"] == expected).all() and expected.sum() > 20


def test_the_manuals_tasks_and_python_run(real_warehouse, real_store, tmp_path, monkeypatch):
    for task in WRITTEN[1:3]:
        rows = real_store.training_set(task, source="mimic4")
        assert 0 < rows["label"].mean() < 1 and all(rows[name].count() for name in task["features"])
    (tmp_path / "warehouse.duckdb").symlink_to(real_warehouse)
    (tmp_path / "vasopressor.yml").write_text(blocks("tasks.md", "yaml")[0])
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("tasks.md", "python")), found := {})
    assert pl.read_parquet("vasopressor.parquet").equals(found["train"])


def test_the_cookbooks_network_learns(hospital_warehouse, unavailable, tmp_path, monkeypatch):
    try:
        import torch
    except ImportError:
        unavailable("needs the extra `deep`")
    from sklearn.metrics import roc_auc_score

    (tmp_path / "warehouse.duckdb").symlink_to(hospital_warehouse)
    monkeypatch.chdir(tmp_path)
    [code] = blocks("cookbook.md", "python", "A PyTorch model")
    assert len(re.findall(r".+", code)) <= 20
    torch.manual_seed(0)
    exec(code, found := {})
    # In the made-up hospital, lactate rises in the ten hours before a vasopressor.
    [batch] = found["store"].sequences(found["task"], 1000, folds=[4])
    values, mask, since, labels = map(torch.tensor, batch.arrays)
    inputs = torch.cat([(values - found["mean"]) / found["spread"], mask, since.log1p()], dim=2)
    scores = found["head"](found["gru"](inputs.nan_to_num())[0])[..., 0].detach()
    assert roc_auc_score(labels[~labels.isnan()], scores[~labels.isnan()]) > 0.65

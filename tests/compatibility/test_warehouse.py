"""The first release's warehouse, manifests, suites and project, opened by today's code."""

import json

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sepsismart import Store
from sepsismart.errors import SepsismartError
from sepsismart.scoring import score

SOURCES = [
    "--source=mimic3=raw/mimic3",
    "--source=our_registry.yml=raw/registry",
    "--source=st_marys.yml=raw/exports",
    "--source=project/hospital.yml=project/example_data",
]


def test_every_table_and_row_is_there(written):
    counts = json.loads((written / "expected" / "row_counts.json").read_text())
    with Store(written / "warehouse.duckdb") as store:
        assert {name: store.table(name).height for name in counts} == counts
        rows = sum(batch.height for batch in store.training_batches("train_onset", batch_rows=999))
        assert rows == store.training_set("train_onset").height == counts["marts.train_onset"] > 0
        point = {"source": ["st_marys"], "stay_id": ["S1"], "hour": [1.5]}
        assert store.features_at(point, ["heart_rate_last"])["heart_rate_last"].item() == 118


def test_sql_explain_check_and_docs_read_it(home, run):
    assert run("sql", "select age_years from stays where stay_id = 'S1'").split()[-1] == "71.0"
    assert "Meropenem" in run("explain", "st_marys", "S1", "--plot", "stay.png")
    assert "expectations are met" in run("check", "--expectations", "suites")
    run("docs", "--project", "project", "--out", "dictionary.html")
    page = (home / "dictionary.html").read_text(encoding="utf-8")
    assert "sepsis_by_unit" in page and "ferritin_max" in page


def test_it_is_rebuilt_in_place_and_an_old_model_is_told_how_to_refit(home, written, run):
    with duckdb.connect("warehouse.duckdb") as analyst:
        analyst.execute("create table marts.reviews as select 7 as score")
        analyst.execute("create view hours as select count(*) from marts.features_hourly")
    said = run("build", "--project", "project", "--expectations", "suites", *SOURCES)
    assert "Kept what was added to the warehouse: main.hours, marts.reviews.\n" in said
    with Store(written / "warehouse.duckdb") as old, Store("warehouse.duckdb") as new:
        assert new.table("reviews").item() == 7
        assert new.table("main.hours").item() == old.table("features_hourly").height
        assert {name for name in old.tables if name.startswith("marts.")} <= set(new.tables)
        for query in (
            "select source, stay_id, patient_id, site, age_years, sex, icu_hours from stays",
            "select source, stay_id, hour, resp_rate_last, lactate_max from features_hourly",
            "select * exclude (stay_key) from features_registry",
            "select source, stay_id, died_hospital, died_28d from label_mortality",
        ):
            assert_frame_equal(old.sql(query), new.sql(query), check_row_order=False)
        septic = new.table("label_sepsis").filter(source="st_marys", definition="sepsis3")
        assert septic["is_septic"].item() is True
    assert "must be fitted again" in run(
        "diff", written / "warehouse.duckdb", "warehouse.duckdb", "--markdown"
    )

    with pytest.raises(SepsismartError, match="still scores the warehouse") as refusal:
        score("runs/registry", out="scores.parquet", sources=["our_registry"])
    run(*str(refusal.value).splitlines()[-1].split()[1:])
    refitted = pl.read_parquet(score("runs/registry-refit", out="scores.parquet").file)
    assert refitted["stay_id"].equals(pl.read_parquet("expected/registry.parquet")["stay_id"])

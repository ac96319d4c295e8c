"""The open demos, and the Challenge data, against their files and an independent implementation."""

import csv
import gzip

import polars as pl
import pytest
import yaml

from sepsismart import Store
from sepsismart.bundle import BUNDLE
from sepsismart.warehouse import build


@pytest.mark.parametrize(("source", "stays"), [("mimic3", 136), ("mimic4", 140), ("eicu", 2520)])
def test_every_stay_arrives(real_store, source, stays):
    query = "select count(*) from marts.stays where source = ?"
    assert real_store.sql(query, [source]).item() == stays


@pytest.mark.parametrize("source", ["mimic4", "eicu"])
def test_every_row_of_every_file_is_accounted_for(real_store, real_sources, source):
    tables = yaml.safe_load((BUNDLE / "extracts" / f"{source}.yml").read_text())["tables"]
    expected = {}
    for path in real_sources[source].rglob("*.csv.gz"):
        if (table := path.name.split(".")[0].lower()) in tables:
            with gzip.open(path, "rt", newline="") as file:
                expected[table] = sum(1 for _ in csv.reader(file)) - 1
    query = """select origin, sum(raw_rows)::bigint from quality.row_accounting
        where source = ? group by origin"""
    assert dict(real_store.sql(query, [source]).rows()) == expected


def test_the_tables_that_the_eicu_demo_lacks_are_reported(real_store):
    query = "select table_name from meta.tables where source = 'eicu' and not is_present"
    assert set(real_store.sql(query).to_series()) == {"vitalperiodic", "nursecharting"}


def test_eicu_hospitals_without_cultures_have_no_strict_label(real_store, real_sources):
    def read(table):
        return pl.read_csv(real_sources["eicu"] / f"{table}.csv.gz", infer_schema=False)

    recording = read("microLab").join(read("patient"), on="patientunitstayid")["hospitalid"]
    labels = real_store.sql("""
        select site, is_septic, reason
        from marts.label_sepsis join marts.stays using (source, stay_id)
        where source = 'eicu' and definition = 'sepsis3' and age_years >= 18""")
    silent = pl.col("site").is_in(recording.to_list()).not_()
    assert labels.filter(silent).drop("site").unique().rows() == [
        (None, "the hospital records no cultures")
    ]
    assert labels.filter(~silent)["is_septic"].any()


def test_challenge_features_and_labels_are_the_files_own(real_store, real_sources):
    columns = {"ICULOS": "hour", "SepsisLabel": "label", "HR": "heart_rate_max", "BUN": "bun_max"}
    expected = pl.concat(
        pl.read_csv(path, separator="|", infer_schema=False, null_values="NaN")
        .select(pl.lit(path.stem).alias("stay_id"), pl.col(*columns).cast(pl.Float32))
        .rename(columns)
        for path in sorted(real_sources["challenge2019"].rglob("*.psv"))
    )
    floats = ", ".join(f"{name}::float as {name}" for name in columns.values())
    built = real_store.sql(f"""
        select stay_id, {floats} from marts.train_onset
        where source = 'challenge2019' order by stay_id, hour""")
    assert expected["label"].sum() > 0
    assert built.equals(expected)


def test_the_whole_challenge(built_once, challenge_records):
    """Every record arrives. Its hourly marts take minutes, so the sample above stands for them."""

    def make(folder):
        sources = {"challenge2019": challenge_records(None)}
        build(sources, folder / "warehouse.duckdb", select="+stays +core_outcomes")

    with Store(built_once("whole_challenge", make) / "warehouse.duckdb") as store:
        sites = store.sql("select site, count(*) from marts.stays group by site order by site")
        assert sites.rows() == [("A", 20_336), ("B", 20_000)]
        assert store.sql("""
            select
                count(*) filter (reported_sepsis),
                count(*) filter (reported_sepsis and reported_onset_minute is null),
                count(*) filter (first_hour > 1),
                sum((end_minute - start_minute) // 60 - first_hour + 1)::bigint
            from core.stays join core.outcomes using (stay_key)
        """).row(0) == (2_932, 426, 8_793, 1_552_210)

"""An export has its format's shape, and builds back to the same labels and features."""

import json
from itertools import pairwise

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from polars.testing import assert_frame_equal

from sepsismart.cli import main
from sepsismart.errors import SepsismartError
from sepsismart.standards import export, meds
from sepsismart.synthetic.bundled import ROOT
from standards.exports import EXPORTS

OWN = ["source", "stay_key", "encounter_key", "patient_id", "fold"]
LABELS = ["label_sepsis", "sepsis_episodes", "label_mortality", "label_aki"]
KEYS = ("encounter_id", "stay_id", "hour", "definition", "episode_number")


def mart(store, name, source):
    """Without its timestamps: an export makes up a calendar for a source that has none."""
    rows = store.sql(f"select * from marts.{name} where source = ?", [source])
    rows = rows.drop(*OWN, "^.*_at$", strict=False)
    return rows.sort(key for key in KEYS if key in rows.columns)


@pytest.mark.parametrize(("standard", "source"), EXPORTS)
@pytest.mark.parametrize("name", LABELS)
def test_the_labels_come_back(standards_store, demo_store, standard, source, name):
    original = mart(demo_store, name, source)
    assert original.height > 10
    assert_frame_equal(mart(standards_store, name, f"{standard}_{source}"), original)


@pytest.mark.parametrize("name", ["features_static", "features_first_day", "features_hourly"])
def test_meds_gives_back_every_feature(standards_store, demo_store, name):
    assert_frame_equal(mart(standards_store, name, "meds_mimic3"), mart(demo_store, name, "mimic3"))


def test_clif_gives_back_every_feature_but_those_of_a_therapys_course(standards_store, demo_store):
    """CLIF keeps one device a minute, and one dose of a drug at a time."""
    reshaped = demo_store.sql("""
        select feature from feature_catalog join seeds.concepts using (concept)
        where kind = 'state' or family = 'respiratory' or concept like 'pf_ratio%'""")["feature"]
    scores = "^(sofa|respiration|cardiovascular|norepinephrine_equivalent).*$"
    found, original = (
        mart(store, "features_hourly", source).drop(*reshaped, scores, strict=False)
        for store, source in [(standards_store, "clif_mimic3"), (demo_store, "mimic3")]
    )
    assert original.width > 300
    assert_frame_equal(found, original)


def test_clifs_own_tables_alone_give_the_labels_that_were_planted(standards_store, demo_store):
    stays = "select stay_id, encounter_id || '-' || stay_number as clif_id from stays"
    truth = pl.read_csv(ROOT / "truth.csv", schema_overrides={"stay_id": pl.String})
    truth = truth.join(demo_store.sql(f"{stays} where source = 'mimic3'"), on="stay_id")
    found = standards_store.sql("""
        select stay_id, is_septic, died_hospital
        from label_sepsis join label_mortality using (source, stay_id)
        where source = 'clif' and definition = 'sepsis3' order by stay_id""")
    assert 0 < truth["is_septic"].sum() < truth.height
    assert found.rows() == truth.sort("clif_id")["clif_id", "is_septic", "died_hospital"].rows()


def test_meds_has_the_standards_types_order_and_shards(demo_warehouse, tmp_path, monkeypatch):
    monkeypatch.setattr(meds, "_EVENTS_IN_A_SHARD", 5000)
    export("meds", tmp_path, demo_warehouse, "eicu")
    files = list((tmp_path / "data").rglob("*.parquet"))
    assert len(files) > 3
    types = [pa.int64(), pa.timestamp("us"), pa.string(), pa.float32(), pa.large_string()]
    subjects, codes = [], set()
    for file in files:
        shard = pq.read_table(file)
        assert shard.schema.names[:5] == [
            "subject_id",
            "time",
            "code",
            "numeric_value",
            "text_value",
        ]
        assert shard.schema.types[:5] == types
        events = pl.DataFrame(shard)
        assert events.equals(events.sort("subject_id", "time", maintain_order=True))
        subjects += [(subject, file.parent.name) for subject in events["subject_id"].unique()]
        codes |= set(events["code"])
    metadata = tmp_path / "metadata"
    assert sorted(subjects) == pl.read_parquet(metadata / "subject_splits.parquet").rows()
    parents = dict(pl.read_parquet(metadata / "codes.parquet")["code", "parent_codes"].rows())
    assert set(parents) == codes
    assert parents["LAB//heart_rate//beats/min"] == ["LOINC/8867-4"]
    described = json.loads((metadata / "dataset.json").read_text())
    extensions = [names for key, names in described.items() if key.endswith("_columns")]
    assert sorted(name for names in extensions for name in names) == sorted(shard.schema.names[5:])


@pytest.mark.parametrize("source", ["mimic3", "eicu"])
def test_small_shards_hold_the_events_of_large_ones(demo_warehouse, tmp_path, monkeypatch, source):
    def events(folder):
        export("meds", folder, demo_warehouse, source)
        return pl.read_parquet(folder / "data/*/*.parquet").sort("subject_id", maintain_order=True)

    whole = events(tmp_path / "large")
    monkeypatch.setattr(meds, "_EVENTS_IN_A_SHARD", whole.height // 8)
    assert events(tmp_path / "small").equals(whole)
    assert len(list(tmp_path.glob("small/data/train/*"))) > 2


def test_clif_has_utc_times_whole_references_and_no_overlap(standards_store):
    folder = standards_store.path.parent / "clif_mimic3"
    tables = {file.stem: pl.read_parquet(file) for file in folder.glob("*.parquet")}
    known = set(tables["clif_hospitalization"]["hospitalization_id"])
    for name, rows in tables.items():
        assert set(rows.select("^.*_dttm$").dtypes) <= {pl.Datetime("us", "UTC")}, name
        assert set(rows.get_column("hospitalization_id", default=[])) <= known, name
    periods = tables["clif_adt"].sort("hospitalization_id", "in_dttm").rows(named=True)
    for one, other in pairwise(periods):
        is_same = one["hospitalization_id"] == other["hospitalization_id"]
        assert not is_same or one["in_dttm"] < one["out_dttm"] <= other["in_dttm"]
    assert tables["clif_respiratory_support"]["fio2_set"].max() <= 1
    assert folder.stat().st_mode & 0o077 == 0


def test_a_hospitals_zone_goes_with_its_export(standards_store, tmp_path):
    export("meds", tmp_path, standards_store.path, "clif_cases")
    assert "time_zone: America/Chicago" in (tmp_path / "sepsismart.yml").read_text()
    events = pl.read_parquet(tmp_path / "data" / "**" / "*.parquet")
    assert set(events.filter(code="HOSPITAL_ADMISSION")["time"].dt.hour()) == {2}


def test_refusals(demo_warehouse, tmp_path):
    command = ["export", "clif", str(tmp_path / "out"), "--warehouse", str(demo_warehouse)]
    for choice in ([], ["--source", "ksa"]):
        result = CliRunner().invoke(main, command + choice)
        assert "Say which source to export, with --source: eicu, mimic3." in result.output
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SepsismartError, match="is not an empty folder"):
        export("meds", tmp_path, demo_warehouse, "mimic3")

"""Neither the order of the input rows nor the number of shards shows in the marts."""

import random

import duckdb
import pytest
import yaml

from guarantees.raw_copies import RawCopy
from sepsismart.bundle import BUNDLE
from sepsismart.warehouse import build


def shuffled_file(path, folder):
    header, *lines = path.read_text().splitlines()
    random.Random(0).shuffle(lines)
    folder.mkdir(exist_ok=True)
    (folder / path.name).write_text("\n".join([header, *lines]))
    return folder / path.name


def shuffled(kind, path, folder):
    if path.is_file():
        return shuffled_file(path, folder)
    if kind == "challenge2019":
        for record in path.rglob("*.psv"):
            shuffled_file(record, folder)
        return folder
    raw = RawCopy(path)
    manifest = yaml.safe_load((BUNDLE / "extracts" / f"{kind}.yml").read_text())
    raw.load(*(table for table in manifest["tables"] if table in raw.files))
    return raw.write(folder, order="hash(rowid)")


@pytest.fixture(scope="module")
def shuffled_warehouse(built_once, real_sources):
    def make(folder):
        sources = {kind: shuffled(kind, path, folder / kind) for kind, path in real_sources.items()}
        # Over eight shards, so that some models take several at once.
        build(sources, folder / "warehouse.duckdb", variables={"shard_hours": 20_000})

    return built_once("shuffled", make) / "warehouse.duckdb"


def test_shuffled_rows_give_identical_marts(real_warehouse, shuffled_warehouse):
    with duckdb.connect() as db:
        db.execute(f"attach '{real_warehouse}' as real (read_only)")
        db.execute(f"attach '{shuffled_warehouse}' as shuffled (read_only)")
        marts = db.sql("""
            select table_name from duckdb_tables()
            where database_name = 'real' and schema_name = 'marts'""").fetchall()

        def digests(warehouse):
            # Hashes are summed over rows, so only the order of the rows may differ.
            # A `row_id` is a position in its file where the publisher gives no id.
            query = """select count(*), sum(hash(mart))
                from (select columns(lambda name: name != 'row_id') from {}.marts.{}) as mart"""
            return {mart: db.sql(query.format(warehouse, mart)).fetchall() for (mart,) in marts}

        assert len(marts) > 20
        assert digests("real") == digests("shuffled")


def test_a_source_with_few_stays_is_split_by_its_observations_and_loses_none(tmp_path):
    """Each admission has 60 observations, and so begins a shard. Only the third has a stay."""
    admissions = range(1, 6)
    (tmp_path / "encounters.csv").write_text(
        "encounter_id,patient_id,admit_minute,discharge_minute\n"
        + "".join(f"{n},{n},0,3000\n" for n in admissions)
    )
    (tmp_path / "stays.csv").write_text("stay_id,encounter_id,start_minute,end_minute\nS,3,0,60\n")
    (tmp_path / "observations.csv").write_text(
        "encounter_id,code,event_minute,value\n"
        + "".join(f"{n},temperature,{minute},37\n" for n in admissions for minute in range(30))
        + "".join(f"{n},other_output,{minute},5\n" for n in admissions for minute in range(30))
    )
    warehouse = tmp_path / "out" / "warehouse.duckdb"
    build({"events": tmp_path}, warehouse, variables={"shard_hours": 1}, select="+stay_concepts")
    with duckdb.connect(warehouse, read_only=True) as db:
        facts = db.sql("select count(*) from stored_derived_facts group by encounter_key")
        assert facts.fetchall() == [(90,)] * 5
        # Within a shard the facts would lie by concept first, and each admission has three.
        keys = db.sql("select encounter_key from stored_derived_facts order by rowid").fetchall()
        assert keys == sorted(keys)
        assert db.sql("select facts from clinical.stay_concepts").fetchall() == [(30,)] * 3

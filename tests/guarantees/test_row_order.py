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

"""A warehouse of views over Parquet files, as Spark leaves it. Here Polars writes the files."""

import shutil

import duckdb
import polars as pl
import pytest

from sepsismart import SepsismartError, Store, parquet_tables
from sepsismart.warehouse.workspace import workspace


def publish(warehouse, *stays, before=lambda: None):
    with workspace(warehouse) as space, parquet_tables.clearing_old(space.warehouse):
        tables = {("meta", "warehouse"): space.work / "a", ("marts", "stays"): space.work / "b"}
        for folder in tables.values():
            folder.mkdir()
        pl.DataFrame({"format_version": [2]}).write_parquet(space.work / "a" / "0.parquet")
        for stay in stays:
            pl.DataFrame({"stay_id": [stay]}).write_parquet(space.work / "b" / f"{stay}.parquet")
        with space.open_draft("200MB") as draft:
            parquet_tables.adopt(space.warehouse, draft, tables)
        before()
        space.publish()


def stays(warehouse):
    with Store(warehouse) as store:
        return store.table("stays")["stay_id"].to_list()


def folders(warehouse):
    return set(warehouse.with_suffix(".tables").glob("*/"))


@pytest.fixture
def warehouse(tmp_path):
    publish(path := tmp_path / "O'Brien; site=x 중환자" / "w.duckdb", "a", "b")
    return path


def test_a_reader_keeps_its_version_and_the_one_before_is_cleared(warehouse):
    first = folders(warehouse)
    with Store(warehouse) as reader:
        publish(warehouse, "c")
        assert reader.table("stays")["stay_id"].to_list() == ["a", "b"]
    publish(warehouse, "d")
    assert stays(warehouse) == ["d"]
    assert len(folders(warehouse)) == 2 and not first & folders(warehouse)


def test_a_failed_build_leaves_the_old_warehouse_and_no_files(warehouse):
    before = folders(warehouse)
    with pytest.raises(ZeroDivisionError):
        publish(warehouse, "c", before=lambda: 1 / 0)
    assert (stays(warehouse), folders(warehouse)) == (["a", "b"], before)


def test_the_next_build_clears_what_a_killed_one_left(warehouse, tmp_path):
    home, before = warehouse.parent, folders(warehouse)
    publish(warehouse, "c", before=lambda: shutil.copytree(home, tmp_path / "killed"))
    shutil.rmtree(home)
    (tmp_path / "killed").rename(home)
    [left] = folders(warehouse) - before
    assert stays(warehouse) == ["a", "b"]
    publish(warehouse, "d")
    assert stays(warehouse) == ["d"] and not left.exists()


@pytest.mark.parametrize(("keep", "name"), [(shutil.copy, "old.duckdb"), (shutil.move, "../old")])
def test_a_copy_beside_it_and_a_moved_warehouse_keep_their_files(warehouse, keep, name):
    keep(warehouse, warehouse.parent / name)
    for stay in "cde":
        publish(warehouse, stay)
    assert stays(warehouse.parent / name) == ["a", "b"]


def test_a_moved_folder_is_named_and_a_link_mends_it(warehouse, tmp_path):
    moved = warehouse.parent.rename(tmp_path / "moved")
    with pytest.raises(SepsismartError, match=r"keeps its tables in .*w\.tables.*missing.*link"):
        Store(moved / "w.duckdb")
    warehouse.parent.symlink_to(moved)
    assert stays(moved / "w.duckdb") == ["a", "b"]


def test_a_lost_file_is_an_error_and_never_fewer_rows(warehouse):
    next(warehouse.parent.glob("w.tables/*/marts/stays/*")).unlink()
    with pytest.raises(SepsismartError, match="has only 1 of its 2 files"):
        Store(warehouse)
    with duckdb.connect(warehouse) as client, pytest.raises(duckdb.IOException):
        client.sql("from marts.stays").fetchall()


def test_a_later_format_is_refused(warehouse):
    with duckdb.connect(warehouse) as client:
        client.execute("update meta.storage set format_version = 2")
    with pytest.raises(SepsismartError, match="tables in format version 2"):
        Store(warehouse)


def test_the_files_are_the_owner_s_until_they_are_shared(warehouse):
    def rights(folder):
        paths = [folder, *folder.glob("*/"), *folder.glob("*/*/"), *folder.glob("*/*/*")]
        return {path.stat().st_mode & 0o777 for path in paths}

    [first] = folders(warehouse)
    assert rights(first) == {0o700, 0o600}
    warehouse.chmod(0o640)
    first.parent.chmod(0o750)
    publish(warehouse, "c")
    [second] = folders(warehouse) - {first}
    assert rights(second) == {0o750, 0o640}

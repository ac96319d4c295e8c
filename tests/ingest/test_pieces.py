"""Tables converted on a cluster equal those of one machine. Here the cluster is a loop."""

import pickle
import random

import polars as pl
import pytest

from sepsismart import SepsismartError
from sepsismart.ingest import cache, extract, pieces

MANIFEST = """{format_version: 1, source: ward, adapter: ward, tables: {labs: {columns: {
    row_id: {type: integer, from: row_number}, stay_id: text, value: number}}}}"""


class Cluster:
    calls = 0

    def __call__(self, calls):
        self.calls += len(calls)
        return [pickle.loads(pickle.dumps(call))() for call in reversed(calls)][::-1]


@pytest.fixture
def labs(tmp_path, monkeypatch, only_own_manifests):
    monkeypatch.setattr(cache, "PART_BYTES", 1)
    monkeypatch.setattr(pieces, "ROWS_OF_A_RANGE", 5)
    (tmp_path / "ward.yml").write_text(MANIFEST)
    (folder := tmp_path / "raw" / "labs").mkdir(parents=True)
    return folder


def extracted(labs, name, cluster=None):
    home = labs.parents[1]
    kept = home / ("cache" if cluster else "other cache")
    done = extract({home / "ward.yml": labs.parent}, home / name, kept, cluster=cluster)
    return pl.concat(pl.read_parquet(home / name / part.file) for part in done.parts), done


@pytest.mark.parametrize("seed", range(3))
def test_rows_are_numbered_through_files_and_ranges_of_row_groups(labs, seed):
    draw, values = random.Random(seed), []
    for name in ("a.csv", "b.parquet", "c.parquet", "d.csv"):
        own = [float(draw.randrange(99)) for _ in range(draw.randrange(12, 30))]
        rows, values = pl.DataFrame({"stay_id": "007", "value": own}), values + own
        if name.endswith("csv"):
            (labs / name).write_text(f"{rows.write_csv()}Total,\n")
        else:
            rows.write_parquet(labs / name, row_group_size=draw.randint(2, 6))
    rows, done = extracted(labs, "there", Cluster())
    assert rows.rows() == [(number, "007", value) for number, value in enumerate(values, 1)]
    assert len(done.parts) >= 6
    here, alone = extracted(labs, "here")
    assert (rows.schema, done.tables, done.notices) == (here.schema, alone.tables, alone.notices)


def test_only_a_new_file_is_converted_again(labs):
    for name in "ab":
        (labs / f"{name}.csv").write_text("stay_id,value\nx,1\ny,2\n")
    extracted(labs, "first", Cluster())
    (labs / "c.csv").write_text("stay_id,value\nz,3\n")
    rows, _ = extracted(labs, "second", cluster := Cluster())
    assert rows["row_id"].to_list() == [1, 2, 3, 4, 5]
    # A digest of each file, and for the new one a conversion and a numbering.
    assert cluster.calls == 3 + 2


def test_the_first_fault_is_named_by_its_row_in_the_whole_file(labs):
    values = ["1"] * 12 + ["high"] + ["1"] * 10 + ["low"]
    rows = pl.DataFrame({"stay_id": "x", "value": values})
    rows.write_parquet(labs / "a.parquet", row_group_size=4)
    with pytest.raises(SepsismartError, match=r"a\.parquet, row 13, column value"):
        extracted(labs, "there", Cluster())


def test_an_executor_that_differs_from_this_machine_is_refused(labs, monkeypatch):
    def with_another_release(calls):
        monkeypatch.setattr(cache, "reader", lambda: "another")
        return Cluster()(calls)

    def without_the_mount(calls):
        (labs / "b.csv").unlink()
        return Cluster()(calls)

    for name in "abc":
        (labs / f"{name}.csv").write_text("stay_id,value\nx,1\n")
    with pytest.raises(SepsismartError, match=r"executor cannot find .*b\.csv.*same paths"):
        extracted(labs, "first", without_the_mount)
    with pytest.raises(SepsismartError, match="another release"):
        extracted(labs, "second", with_another_release)

"""The first release's specs and study folders, opened by today's code."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sepsismart.scoring import score
from sepsismart.studies.spec import SpecFile


@pytest.mark.parametrize(
    ("run_name", "expected", "options"),
    [
        ("onset", "onset", {"reasons": 1}),
        ("mortality", "mortality", {}),
        ("mortality", "all_stays", {"all_stays": True}),
        ("registry", "registry", {}),
    ],
)
def test_a_model_gives_its_warehouse_the_same_scores(
    written, tmp_path, run_name, expected, options
):
    run_dir, warehouse = written / "runs" / run_name, written / "warehouse.duckdb"
    scored = score(run_dir, warehouse, out=tmp_path / "scores.parquet", **options)
    before = pl.read_parquet(written / "expected" / f"{expected}.parquet")
    assert before["probability"].n_unique() > 5
    assert_frame_equal(pl.read_parquet(scored.file), before, rel_tol=1e-6)


def test_every_spec_resolves(written):
    files = [*written.glob("specs/*.yml"), *written.glob("runs/*/study.yml")]
    assert len(files) >= 12
    for file in files:
        assert SpecFile(file).resolve().training_set

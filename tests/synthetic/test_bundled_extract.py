import polars as pl
from polars.testing import assert_frame_equal

from sepsismart.synthetic.bundled import ROOT, make_extract

ADVICE = "extracts/demo is stale: run `python -m sepsismart.synthetic.bundled`"


def files(root):
    return sorted(path.relative_to(root) for path in root.rglob("*.parquet"))


def test_it_has_the_tables_and_columns_that_the_manifests_name(tmp_path):
    make_extract(tmp_path)
    assert files(ROOT) == files(tmp_path), ADVICE
    for file in files(ROOT):
        assert pl.read_parquet_schema(ROOT / file) == pl.read_parquet_schema(tmp_path / file), (
            ADVICE
        )
    # Not the patients' rows: NumPy does not promise the same random stream in every release.
    for table in ("sources", "feeds"):
        assert_frame_equal(*(pl.read_parquet(root / "meta" / table) for root in (ROOT, tmp_path)))


def test_it_is_small_and_wholly_synthetic():
    assert sum((ROOT / file).stat().st_size for file in files(ROOT)) < 500_000
    assert pl.read_parquet(ROOT / "meta" / "sources")["is_synthetic"].all()

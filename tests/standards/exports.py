"""The synthetic patients as `export` writes them, and the worked cases of its two formats."""

import shutil

import polars as pl

from sepsismart.standards import export
from standards import clif_cases, meds_cases

EXPORTS = [(standard, source) for standard in ("meds", "clif") for source in ("mimic3", "eicu")]
_OUR_COLUMNS = [
    *("known_dttm", "followed_dttm", "period", "stay_id"),
    *("is_unverified", "is_moment", "diagnosis_rank", "precision_minutes"),
]


def _without_our_additions(exported, folder):
    """CLIF's own tables and columns, and no manifest: what a hospital would have."""
    folder.mkdir()
    shutil.copy(exported / "SYNTHETIC.txt", folder)
    for file in exported.glob("clif_*.parquet"):
        rows = pl.read_parquet(file).drop(_OUR_COLUMNS, strict=False)
        rows.write_parquet(folder / file.name)
    return folder


def sources(warehouse, folder):
    """Pairs of a kind and a folder, since several are of one kind."""
    for standard, source in EXPORTS:
        export(standard, out := folder / f"{standard}_{source}", warehouse, source)
        with (out / "sepsismart.yml").open("a") as manifest:
            manifest.write(f"source: {out.name}\n")
        yield standard, out
    yield "clif", _without_our_additions(folder / "clif_mimic3", folder / "plain_clif")
    yield "clif", clif_cases.write(folder / "clif_cases")
    yield "meds", meds_cases.write(folder / "meds_cases")

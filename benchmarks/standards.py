"""Times builds of the same patients from MIMIC-IV's files, from MEDS and from CLIF, per fact.

python benchmarks/standards.py MIMIC4_DEMO [--meds MEDS_DEMO] [--facts 10000000]

The demo is repeated under new ids until it holds that many facts, and then exported.
`--meds` adds the publisher's MEDS, repeated as often. A fact is a value or a treatment that is kept.
"""

import argparse
import math
import tempfile
from pathlib import Path

import polars as pl
from build import SEPSISMART, timed
from large_sources import ID_COLUMNS, ID_STEP, enlarge

from sepsismart import Store

DEMO_FACTS = 270_000
FACTS = """
    select (select count(*) from core.observations where value is not null)
        + (select count(*) from core.intervals where status != 'rejected')"""


def enlarge_meds(source: Path, target: Path, copies: int) -> None:
    (target / "data").mkdir(parents=True)
    (target / "metadata").mkdir()
    for name in ("codes.parquet", "dataset.json"):
        (target / "metadata" / name).write_bytes((source / "metadata" / name).read_bytes())
    events = pl.read_parquet(source / "data" / "**" / "*.parquet")
    ids = pl.col(name for name in events.columns if name in ID_COLUMNS)
    for copy in range(copies):
        events.with_columns(ids + copy * ID_STEP).write_parquet(target / "data" / f"{copy}.parquet")


def seconds_per_fact(label: str, source: str, warehouse: Path, memory_limit: str) -> float:
    options = ["--source", source, "--warehouse", str(warehouse), "--memory-limit", memory_limit]
    seconds = timed(f"build {label}", [*SEPSISMART, "build", *options])
    with Store(warehouse) as store:
        facts = store.sql(FACTS).item()
    print(f"{'':<26} {facts:10,} facts, {1e6 * seconds / facts:.1f} s a million")
    return seconds / facts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demo", type=Path)
    parser.add_argument("--meds", type=Path)
    parser.add_argument("--facts", type=int, default=10_000_000)
    parser.add_argument("--memory-limit", default="4GB")
    arguments = parser.parse_args()
    copies, limit = math.ceil(arguments.facts / DEMO_FACTS), arguments.memory_limit
    with tempfile.TemporaryDirectory(dir=".") as name:
        scratch = Path(name)
        for part in ("hosp", "icu"):
            enlarge(arguments.demo / part, scratch / "mimic4" / part, copies, is_skewed=False)
        raw = scratch / "mimic4.duckdb"
        usual = seconds_per_fact("mimic4", f"mimic4={scratch / 'mimic4'}", raw, limit)
        sources = {}
        for standard in ("meds", "clif"):
            options = [str(scratch / standard), "--warehouse", str(raw), "--memory-limit", limit]
            timed(f"export {standard}", [*SEPSISMART, "export", standard, *options])
            sources[standard] = f"{standard}={scratch / standard}"
        if arguments.meds:
            enlarge_meds(arguments.meds, scratch / "published", copies)
            sources["published meds"] = f"meds={scratch / 'published'}"
        for number, (label, source) in enumerate(sources.items()):
            own = seconds_per_fact(label, source, scratch / f"{number}.duckdb", limit)
            print(f"{'':<26} {own / usual:10.2f} times mimic4")


if __name__ == "__main__":
    main()

"""Times builds of MIMIC-IV's files and of each standard format, per fact.

python benchmarks/standards.py MIMIC4_DEMO [--meds MEDS_DEMO] [--facts 10000000]

The demo is repeated under new ids until it holds that many facts, and then exported.
`--meds` adds the publisher's MEDS, repeated as often. A fact is a value or a treatment that is
kept. FHIR and OMOP hold the generator's patients, who have fewer facts an hour. Their MIMIC-III
files show how much of a difference is due to that.
"""

import argparse
import math
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import polars as pl
from build import SEPSISMART, timed
from large_sources import ID_COLUMNS, ID_STEP, enlarge

from sepsismart import Store, synthetic

DEMO_FACTS, FACTS_A_MADE_UP_STAY = 270_000, 500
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


def made_up(folder: Path, facts: int) -> dict[str, str]:
    cohort = synthetic.simulate(math.ceil(facts / FACTS_A_MADE_UP_STAY))
    sources = {}
    for kind in ("fhir", "omop", "mimic3"):
        getattr(synthetic, f"write_{kind}")(cohort, folder / kind)
        sources[f"made-up {kind}"] = f"{kind}={folder / kind}"
    return sources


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
        # In a process of its own, so that the generator's memory is free before the builds.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            sources |= pool.submit(made_up, scratch, arguments.facts).result()
        for number, (label, source) in enumerate(sources.items()):
            own = seconds_per_fact(label, source, scratch / f"{number}.duckdb", limit)
            print(f"{'':<26} {own / usual:10.2f} times mimic4")


if __name__ == "__main__":
    main()

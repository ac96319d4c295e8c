"""The suites of expectations, which judge a warehouse before it is published."""

from collections.abc import Mapping
from pathlib import Path

import duckdb

from sepsismart.errors import SepsismartError
from sepsismart.warehouse.checks.results import Finding, Results
from sepsismart.warehouse.checks.suites import Suite, load_suites
from sepsismart.warehouse.checks.validation import run_suites

__all__ = ["Finding", "Results", "check_build", "load_suites", "run_suites"]


def check_build(draft: duckdb.DuckDBPyConnection, suites: Mapping[Path, Suite]) -> list[str]:
    """Stores the suites' results in an unpublished warehouse, and returns its findings as lines."""
    draft.execute("use warehouse.marts")
    results = run_suites(draft, suites)
    if failures := [str(found) for found in results.findings if found.severity == "failure"]:
        raise SepsismartError("\n".join(failures))
    results.store(draft)
    return [*map(str, results.findings), *_unlabelled(draft), *_unrecognised_drugs(draft)]


def _unlabelled(draft: duckdb.DuckDBPyConnection) -> list[str]:
    """Sources that have no label at all, which one code without a concept is enough to cause."""
    sources = draft.sql("""
        select source, mode(reason) from label_encounter_sepsis
        where definition = 'sepsis3'
            and source not in (select source from stays anti join sofa_hourly using (source))
            and source not in (
                select source from label_sepsis
                where definition = 'reported' and is_septic is not null
            )
        group by source having count(is_septic) = 0 order by source""").fetchall()
    return [
        f"{source}: no admission has a Sepsis-3 label. The usual reason: {reason}. "
        "quality.unmapped_codes lists the codes that have no concept."
        for source, reason in sources
    ]


def _unrecognised_drugs(draft: duckdb.DuckDBPyConnection) -> list[str]:
    """Not a suite, whose findings go on a page that people share: names are free text."""
    sources = draft.sql("""
        select
            source, count(*), max(stays_with_unknown_label) > 0,
            list(name order by stays_with_unknown_label desc, raw_rows desc, name)[:10]
        from quality.unrecognised_drugs group by source order by source""").fetchall()
    return [
        f"{source}: unrecognised intravenous drugs ({count:,}): "
        f"{', '.join(repr(name[:60]) for name in names)}. "
        f"{'They leave some labels unknown' if matter else 'They change no sepsis label so far'}. "
        "quality.unrecognised_drugs lists them all. Mark each as `antibiotic` or `none` in your "
        "codes table, or add it to your drug names."
        for source, count, matter, names in sources
    ]

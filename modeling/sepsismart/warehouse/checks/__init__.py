"""The suites of expectations, which judge a warehouse before it is published."""

from collections.abc import Mapping
from pathlib import Path

import duckdb

from sepsismart.errors import SepsismartError
from sepsismart.warehouse.checks.results import Finding, Results
from sepsismart.warehouse.checks.suites import Suite, load_suites
from sepsismart.warehouse.checks.validation import loading_validator, run_suites

__all__ = ["Finding", "Results", "check_build", "load_suites", "loading_validator", "run_suites"]


def check_build(draft: duckdb.DuckDBPyConnection, suites: Mapping[Path, Suite]) -> list[str]:
    """Stores the suites' results in an unpublished warehouse, and returns its findings as lines."""
    draft.execute("use warehouse.marts")
    results = run_suites(draft, suites)
    if failures := [str(found) for found in results.findings if found.severity == "failure"]:
        raise SepsismartError("\n".join(failures))
    results.store(draft)
    return [str(finding) for finding in results.findings]

"""The two occasions for the suites: before a warehouse is published, and on request after."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from sepsismart import engine
from sepsismart.errors import SepsismartError
from sepsismart.quality.results import Results
from sepsismart.quality.suites import Suite, load_suites
from sepsismart.quality.validation import run_suites
from sepsismart.store import Store


def check_build(draft: Path, suites: Mapping[Path, Suite], memory_limit: str) -> list[str]:
    """Store the suites' results in an unpublished warehouse, and return its findings as lines."""
    with closing(engine.connect(memory_limit, draft.with_name("spill"))) as connection:
        connection.execute(f"attach {engine.literal(draft)} as warehouse; use warehouse.marts")
        results = run_suites(connection, suites)
        if failures := [str(found) for found in results.findings if found.severity == "failure"]:
            raise SepsismartError("\n".join(failures))
        results.store(connection)
        connection.execute("checkpoint")
    return [str(finding) for finding in results.findings]


def check_store(store: Store, folders: Sequence[Path] = ()) -> Results:
    """The results of the build, with those of the suites in `folders`.

    Plain `dbt build` runs no suites, so for its warehouse ours run now.
    """
    was_checked = "quality.expectations" in store.tables
    results = Results.stored_in(store) if was_checked else Results()
    suites = load_suites(folders, bundled=not was_checked)
    return results.updated_by(run_suites(store.connection, suites)) if suites else results

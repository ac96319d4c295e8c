"""Whether a warehouse can be trusted: the check page, leakage, diffs and explanations."""

from collections.abc import Sequence
from pathlib import Path

from sepsismart.store import Store
from sepsismart.warehouse.checks import Results, load_suites, run_suites


def check_store(store: Store, folders: Sequence[Path] = ()) -> Results:
    """The results of the build, with those of the suites in `folders`.

    Plain `dbt build` runs no suites, so for its warehouse ours run now.
    """
    was_checked = "quality.expectations" in store.tables
    results = Results.stored_in(store.connection) if was_checked else Results()
    suites = load_suites(folders, bundled=not was_checked)
    return results.updated_by(run_suites(store.connection, suites)) if suites else results

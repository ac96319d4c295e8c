"""What the exports share: the choice of a source, its record, and a folder that appears whole."""

from pathlib import Path

import duckdb
import yaml

from sepsismart.engine import checked_memory_limit, memory_bytes, switch_off
from sepsismart.errors import SepsismartError
from sepsismart.ingest.files import SYNTHETIC_MARK
from sepsismart.ingest.manifest import OWN_MANIFEST
from sepsismart.standards import clif, meds
from sepsismart.standards.queries import run_script
from sepsismart.store import Store
from sepsismart.writing import replacing

WRITERS = {"meds": meds.write, "clif": clif.write}


def export(
    standard: str,
    folder: str | Path,
    warehouse: str | Path = "warehouse.duckdb",
    source: str | None = None,
    memory_limit: str | None = None,
) -> dict[str, int]:
    """Writes one source's facts as MEDS or CLIF. `sepsismart build` reads the folder back.

    Parameters
    ----------
    standard
        "meds" or "clif".
    folder
        A new or empty folder, which only its owner can read.
    warehouse
        The DuckDB file that holds the marts.
    source
        Which source to write. It is needed only if the warehouse holds several.
    memory_limit
        A size such as "4GB". By default, half of the machine's memory.

    Returns
    -------
    dict
        The number of rows in each Parquet file, by its path inside the folder.

    Examples
    --------
    >>> from tempfile import mkdtemp
    >>> rows = export("clif", mkdtemp(), source="mimic3")
    >>> rows["clif_hospitalization.parquet"] > 0
    True
    """
    folder = Path(folder).expanduser()
    if standard not in WRITERS:
        raise SepsismartError(f"'{standard}' is no format to export. Give {' or '.join(WRITERS)}.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SepsismartError(f"{folder} is not an empty folder. Export into a new one.")
    # The rest is for Python, and for the rows on their way to a file.
    for_queries = f"{memory_bytes(checked_memory_limit(memory_limit)) * 3 // 4 // 10**6}MB"
    with Store(warehouse, for_queries) as store, replacing(folder) as draft:
        store.connection.execute("set variable source = ?", [_chosen(store, source)])
        # Each would hold all the facts, and spill them: one wherever a query reads them twice, and
        # the other as the hash table of an anti join, since it underrates their number.
        switch_off(store.connection, "common_subplan")
        switch_off(store.connection, "build_side_probe_side")
        draft.mkdir()
        try:
            run_script(store.connection, "record.sql")
            rows = WRITERS[standard](store.connection, draft)
        except duckdb.OutOfMemoryException as error:
            raise SepsismartError("The export ran out of memory. Raise --memory-limit.") from error
        _describe(store, standard, draft)
    return rows


def _chosen(store: Store, source: str | None) -> str:
    if "clinical.laboratory_rows" not in store.tables:
        raise SepsismartError(
            f"{store.path} was built by an earlier release. Run `sepsismart build`, then export."
        )
    query = "select distinct source from core.encounters anti join core.stays on not is_timed"
    timed = store.sql(f"{query} and encounters.source = stays.source order by 1")["source"]
    if timed.is_empty():
        raise SepsismartError(
            f"{store.path} has no source with timed facts, and a registry cannot be exported."
        )
    if source is None and len(timed) == 1:
        return timed.item()
    if source is None or source not in timed:
        raise SepsismartError(f"Say which source to export, with --source: {', '.join(timed)}.")
    return source


def _describe(store: Store, standard: str, folder: Path) -> None:
    """Neither format says which feeds a hospital records, nor which zone it lies in."""
    zone, is_synthetic = store.sql("select time_zone, is_synthetic from exported").row(0)
    feeds = store.sql("select feed, scope = 'by_site', sites from recorded_feeds order by feed")
    manifest = {
        "format_version": 1,
        "adapter": standard,
        "feeds": {
            feed: {"by_site": True, "sites": sites or []} if is_by_site else {}
            for feed, is_by_site, sites in feeds.rows()
        },
    } | ({"time_zone": zone, "clock_change": "after"} if zone else {})
    (folder / OWN_MANIFEST).write_text(yaml.safe_dump(manifest, sort_keys=False), "utf-8")
    if is_synthetic:
        (folder / SYNTHETIC_MARK).write_text("These patients are made up.\n", "utf-8")

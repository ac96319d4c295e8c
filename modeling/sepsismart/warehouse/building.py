"""The steps of a build: extract, run dbt, check, publish."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import duckdb
from rich.console import Console

from sepsismart import parquet_tables
from sepsismart.engine import checked_memory_limit, memory_bytes
from sepsismart.errors import SepsismartError
from sepsismart.ingest import Sources, adapters_of, as_pairs, extract
from sepsismart.warehouse import analysts, reuse, spark
from sepsismart.warehouse.checks import check_build, load_suites
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.runs import Runs, part_plan
from sepsismart.warehouse.spark_tasks import Executors
from sepsismart.warehouse.stamp import keep_compiled_sql, stamp
from sepsismart.warehouse.workspace import DISK_FULL, workspace


@dataclass(frozen=True)
class Build:
    warehouse: Path
    findings: list[str]


def build(
    sources: Sources,
    warehouse: str | Path = "warehouse.duckdb",
    *,
    memory_limit: str | None = None,
    variables: Mapping[str, Any] | None = None,
    project: str | Path | None = None,
    expectations: Sequence[str | Path] = (),
    materialize: Sequence[str] = (),
    as_of: str | datetime | None = None,
    select: str | None = None,
    engine: Literal["duckdb", "spark"] = "duckdb",
    console: Console | None = None,
) -> Build:
    """Builds the marts from raw files. The warehouse changes only if every step succeeds.

    Parameters
    ----------
    sources : dict, or list of pairs
        Each kind of source, such as "mimic3" or the path of a manifest, and where its files are,
        or the `postgresql://` address of its tables.
    warehouse : str or Path
        The DuckDB file to write. What analysts added to an existing one is kept.
    memory_limit : str, optional
        A size such as "4GB". By default, half of the machine's memory.
    variables : dict, optional
        dbt vars, such as `{"cohort_definition": "sepsis3_rise"}`.
    project : str or Path, optional
        Your own dbt project, which has sepsismart as a package.
    expectations : list of str or Path
        Folders of further quality suites.
    materialize : list of str
        The wide marts to store as tables, such as "train_onset". They are views otherwise.
    as_of : str or datetime, optional
        Build from only what was known at this time, such as "2026-11-30 23:59".
    select : str, optional
        A dbt selector, such as "+sofa_hourly". Only that part is built, and no suite runs.
    engine : "duckdb" or "spark"
        What runs the SQL.
    console : rich.console.Console, optional
        Where progress is shown. By default, standard error.

    Returns
    -------
    Build
        The `warehouse`'s path, and the `findings` that its user should read.

    Examples
    --------
    >>> from sepsismart.synthetic import simulate, write_mimic3
    >>> write_mimic3(simulate(5), "raw")
    >>> build({"mimic3": "raw"}, "small.duckdb", select="+core_stays").warehouse.name
    'small.duckdb'
    """
    console = console or Console(stderr=True)
    variables = dict(variables or {}) | (
        {"materialize": sorted(materialize)} if materialize else {}
    )
    with _plain_errors(" The warehouse was not changed."):
        if not (pairs := as_pairs(sources)):
            raise SepsismartError("A build needs at least one source.")
        if as_of := as_of or variables.get("as_of"):
            variables["as_of"] = _checked_time(as_of)
        if engine == "spark":
            spark.check_installed()
        memory_limit = checked_memory_limit(memory_limit)
        for_queries = _query_memory(memory_limit)
        sql = Project(project)
        sql.check_variables(variables)
        own_suites = sql.path.glob("expectations/") if project else ()
        suites = load_suites([*own_suites, *map(Path, expectations)])
        with workspace(Path(warehouse)) as space, parquet_tables.clearing_old(space.warehouse):
            analysts.refuse_foreign_file(space)
            given = {"extracts": space.extracts.name, "adapters": adapters_of(pairs)}
            runs = Runs(space, sql, variables | given, for_queries, console)
            with runs.start_on_spark() if engine == "spark" else runs.start(space) as dbt:
                with Executors(space) if engine == "spark" else nullcontext() as cluster:
                    extraction = extract(
                        pairs, space.extracts, space.cache, memory_limit, console, cluster
                    )
                sql.check_adapters(extraction.adapters)
                analysts.refuse_clashes(space, manifest := dbt.manifest)
                recipe = reuse.Recipe.of(extraction, variables, sql, engine)
                if engine == "spark":
                    manifest = runs.build_on_spark(dbt, extraction, select)
                elif select:
                    runs.build(dbt, part_plan(select))
                else:
                    runs.build_what_changed(dbt, extraction, recipe)
            with space.open_draft(for_queries) as draft:
                stamp(draft, extraction, variables, sql.fingerprint, memory_limit)
                keep_compiled_sql(draft, space.target)
                findings = [] if select else check_build(draft, suites)
                analysts.record_objects(draft)
            with analysts.carrying_over(space, manifest, for_queries) as remarks:
                space.keep_extracts()
                space.publish()
            # The next build could not start from a copy that holds an analyst's objects too.
            if not select and not remarks:
                reuse.remember(space, recipe, extraction.parts)
    return Build(space.warehouse, [*remarks, *extraction.notices, *findings])


def extract_for_dbt(
    sources: Sources,
    warehouse: str | Path = "warehouse.duckdb",
    *,
    memory_limit: str | None = None,
    console: Console | None = None,
) -> Path:
    """Converts raw files to Parquet, the first step of a build. Plain `dbt build` can follow.

    Parameters
    ----------
    sources, warehouse, memory_limit, console
        As for `build`. The warehouse itself is not touched.

    Returns
    -------
    Path
        The folder of extracts, beside the warehouse.

    Examples
    --------
    >>> from sepsismart.synthetic import simulate, write_mimic3
    >>> write_mimic3(simulate(5), "raw")
    >>> extract_for_dbt({"mimic3": "raw"}, "small.duckdb").parts[-2:]
    ('small.extracts', 'current')
    """
    with _plain_errors(""), workspace(Path(warehouse)) as space:
        extract(sources, space.extracts, space.cache, memory_limit, console or Console(stderr=True))
        return space.keep_extracts()


def _checked_time(time: object) -> str:
    try:
        return datetime.fromisoformat(str(time).strip()).isoformat(" ")
    except ValueError:
        raise SepsismartError(
            f"--as-of '{time}' is not a time such as 2026-11-30, 2026-11-30 23:59 or "
            "2026-11-30 23:59+01:00."
        ) from None


def _query_memory(memory_limit: str) -> str:
    """The limit, less Python, dbt and what the engine does not count: over 2 GB at full size.

    A small limit gives up only a quarter, since the wide tables need the rest to be built at all.
    """
    limit = memory_bytes(memory_limit)
    return f"{max(limit - 22 * 10**8, min(limit * 3 // 4, 18 * 10**8)) // 10**6}MB"


@contextmanager
def _plain_errors(ending: str) -> Iterator[None]:
    try:
        yield
    except (SepsismartError, OSError, duckdb.Error) as error:
        message = str(error)
        if "No space left on device" in message:
            message = DISK_FULL
        raise SepsismartError(f"{message.rstrip('.')}.{ending}".replace("?.", "?")) from error

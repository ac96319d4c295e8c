"""The steps of a build: extract, run dbt, check, publish."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
from rich.console import Console

from sepsismart import engine
from sepsismart.errors import SepsismartError
from sepsismart.extract import Sources, extract
from sepsismart.quality import check_build, load_suites, loading_validator
from sepsismart.store import Store
from sepsismart.warehouse.dbt import run_dbt
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.stamp import stamp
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
    project: Path | None = None,
    expectations: Sequence[Path] = (),
    select: str | None = None,
    console: Console | None = None,
) -> Build:
    """Builds the marts from each (KIND, path). The file changes only if every step succeeds.

    `variables` are dbt vars, and `project` is a dbt project that uses ours as a package.
    `expectations` are folders of further suites, beside the project's own.
    `select` is a dbt selector, such as "+sofa_hourly": it builds a part, and runs no suites.
    """
    console = console or Console(stderr=True)
    variables = dict(variables or {})
    with _plain_errors(" The warehouse was not changed."):
        memory_limit = engine.checked_memory_limit(memory_limit)
        sql = Project(project.resolve()) if project else Project()
        sql.check_variables(variables)
        suites = load_suites([*(project.glob("expectations/") if project else ()), *expectations])
        with workspace(Path(warehouse)) as space:
            space.refuse_foreign_file()
            extraction = extract(sources, space.extracts, space.cache, memory_limit, console)
            if not extraction.sources:
                raise SepsismartError("A build needs at least one source.")
            sql.check_adapters(extraction.adapters)
            sql.install_package()
            console.out("Building the marts", highlight=False)
            given = {"extracts": space.extracts.name, "adapters": extraction.adapters}
            selector = f"{select} warehouse meta_sources" if select else None
            with nullcontext() if select else loading_validator():
                run_dbt(space, sql, variables | given, memory_limit, selector, console)
            stamp(space.draft, extraction, variables, sql.fingerprint, memory_limit)
            findings = [] if select else check_build(space.draft, suites, memory_limit)
            Store(space.draft).close()
            space.keep_extracts()
            space.publish()
    return Build(space.warehouse, findings)


def extract_for_dbt(
    sources: Sources,
    warehouse: str | Path = "warehouse.duckdb",
    *,
    memory_limit: str | None = None,
    console: Console | None = None,
) -> Path:
    """Only the first step of a build. Returns the extract root, which plain `dbt build` reads."""
    with _plain_errors(""), workspace(Path(warehouse)) as space:
        extract(sources, space.extracts, space.cache, memory_limit, console or Console(stderr=True))
        return space.keep_extracts()


@contextmanager
def _plain_errors(ending: str) -> Iterator[None]:
    try:
        yield
    except (SepsismartError, OSError, duckdb.Error) as error:
        message = str(error)
        if "No space left on device" in message:
            message = DISK_FULL
        raise SepsismartError(f"{message.rstrip('.')}.{ending}".replace("?.", "?")) from error

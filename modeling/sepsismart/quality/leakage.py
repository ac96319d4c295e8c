"""The no-look-ahead proof: erase what was not yet known, rebuild, and compare the features.

The cut is made in the input contract's tables, so it serves every source. It proves all that lies
after the adapters, and takes their word for when each fact became known.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from sepsismart import engine
from sepsismart.bundle import BUNDLE
from sepsismart.engine import identifier, literal
from sepsismart.errors import SepsismartError
from sepsismart.quality.changes import KEYS, differs
from sepsismart.store import FORMAT_VERSION, Store
from sepsismart.warehouse.dbt import Dbt, only
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import Workspace, scratch_workspace

# Each mart's rows that must not change. Static features are served from a stay's first hour.
_MARTS = {
    "features_static": "true",
    "features_first_day": "cuts.hour >= 24",
    "features_hourly": "published.hour <= cuts.hour",
    "features_window": "published.hour <= cuts.hour",
}
_TABLES = ("encounters", "stays", "observations", "intervals", "attributes", "outcomes")
_CONTRACT = " ".join([*(f"+all_{table}" for table in _TABLES), "+code_map"])
# A join of two wide marts is compared a few columns at a time, to stay within memory.
_COLUMNS_PER_QUERY = 60


@dataclass(frozen=True)
class Proof:
    """`leaks` counts the changed values of each `mart.feature`."""

    stays: int
    values: int
    leaks: dict[str, int]

    @property
    def holds(self) -> bool:
        return not self.leaks

    def __str__(self) -> str:
        if self.holds:
            return (
                f"No look-ahead: {self.stays:,} stays were cut short and rebuilt, and all "
                f"{self.values:,} feature values up to the cut are the same."
            )
        worst = sorted(self.leaks.items(), key=lambda leak: -leak[1])[:10]
        return (
            f"Look-ahead: {len(self.leaks):,} feature(s) changed when what came later was erased: "
            f"{', '.join(f'{name} ({count:,} values)' for name, count in worst)}."
        )


def prove(store: Store, stays: int, project_path: Path | None, memory_limit: str | None) -> Proof:
    """Cut up to `stays` stays of each timed source, each at an hour of its own."""
    memory_limit = engine.checked_memory_limit(memory_limit)
    project = Project(project_path)
    variables = store.dbt_variables | {"extracts": "extracts"}
    same_sql = "from meta.build where project_fingerprint = ?"
    is_other = (
        "meta.build" in store.tables and store.sql(same_sql, [project.fingerprint]).is_empty()
    )
    if is_other or store.format_version != FORMAT_VERSION:
        raise SepsismartError(
            f"{store.path} was built from other SQL than this. Give the --project that built it, "
            "or build it again."
        )
    if not store.marts.count("features_hourly"):
        raise SepsismartError(f"{store.path} has no hourly features, so there is nothing to cut.")
    extracts = _extracts(store)
    with scratch_workspace() as space:
        space.extracts.symlink_to(extracts, target_is_directory=True)

        def dbt(select: str, exclude: str) -> None:
            with Dbt(space, project, variables, memory_limit) as process:
                process.build(Console(stderr=True), [*only(select), "--exclude", exclude])

        dbt(_CONTRACT, "resource_type:test")
        _cut(space, store.path, stays, memory_limit)
        dbt(" ".join(f"+{mart}" for mart in _MARTS), f"{_CONTRACT} resource_type:test")
        store.connection.execute(f"attach {literal(space.draft)} as rebuilt (read_only)")
        try:
            return _compare(store)
        finally:
            store.connection.execute("detach rebuilt")


def _extracts(store: Store) -> Path:
    """The extracts that the warehouse was built from, known by their fingerprints."""
    current = store.path.resolve().with_suffix(".extracts") / "current"
    query = "select source, table_name, fingerprint from {} order by all"
    built_from = store.sql(query.format("meta.tables"))
    for root in (current, BUNDLE / "extracts" / "demo"):
        for tables in root.glob("meta/tables/*.parquet"):
            if store.sql(query.format(engine.file_literal(tables))).equals(built_from):
                return root
    raise SepsismartError(
        f"The proof needs the extracts that {store.path} was built from, and {current} does not "
        "hold them. Build it again."
    )


def _cut(space: Workspace, published: Path, stays: int, memory_limit: str) -> None:
    with space.open_draft(memory_limit) as connection:
        connection.execute(f"""
            attach {literal(published.absolute())} as published (type duckdb, read_only);
            set file_search_path = {literal(space.work)};
            set variable sample_size = {stays};
        """)
        connection.execute(Path(__file__).with_name("leakage_cut.sql").read_text("utf-8"))
        for table in _TABLES:
            connection.execute(f"""
                drop view adapters.all_{table};
                create table adapters.all_{table} as from cut_{table};
            """)


def _in_chunks(columns: list[str]) -> Iterator[list[str]]:
    for start in range(0, len(columns), _COLUMNS_PER_QUERY):
        yield columns[start : start + _COLUMNS_PER_QUERY]


def _compare(store: Store) -> Proof:
    values = 0
    leaks: dict[str, int] = {}
    sampled = store.sql("select distinct stay_id from rebuilt.main.cuts")["stay_id"]
    for mart, is_before_cut in _MARTS.items():
        columns = store.columns(mart)
        # A view is computed once, and for the sampled stays alone.
        store.sql(f"""
            create or replace temporary table published as
            from warehouse.marts.{mart} where stay_id in ({", ".join(map(literal, sampled))});
            create or replace temporary table cut as from rebuilt.marts.{mart};
        """)
        keys = ", ".join(column for column in columns if column in KEYS)
        for chunk in _in_chunks([name for name in columns if name not in (*KEYS, "stay_key")]):
            pairs = [(f"published.{name}", f"cut.{name}") for name in map(identifier, chunk)]
            [(present, changed)] = store.sql(f"""
                select
                    {" + ".join(f"count({published})" for published, _ in pairs)},
                    [{", ".join(f"count(*) filter ({differs(*pair)})" for pair in pairs)}]
                from temp.published
                left join temp.cut using ({keys})
                join rebuilt.main.cuts
                    on published.source = cuts.source and published.stay_id = cuts.stay_id
                where {is_before_cut}
            """).rows()
            values += present
            leaks |= {
                f"{mart}.{n}": count for n, count in zip(chunk, changed, strict=True) if count
            }
    store.sql("drop table temp.published; drop table temp.cut")
    return Proof(store.sql("select count(*) from rebuilt.main.cuts").item(), values, leaks)

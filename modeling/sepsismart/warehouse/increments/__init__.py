"""Rebuilds only the patients whose raw rows have changed.

dbt makes two small warehouses, of those patients' old rows and of their new ones. The first says
what to take out of the published warehouse, and the second what to put in. Both take over what was
judged from all patients together, such as whether a hospital records cultures. That is judged
again on the merged warehouse, where the tests run too. In any doubt, the build is a cold one.
"""

import shutil
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.parquet as pq
import yaml
from rich.console import Console

from sepsismart import engine
from sepsismart.bundle import BUNDLE
from sepsismart.errors import SepsismartError
from sepsismart.ingest.extraction import Part
from sepsismart.ingest.schema import TablesManifest
from sepsismart.warehouse.dbt import Dbt
from sepsismart.warehouse.increments import merging, renumbering
from sepsismart.warehouse.increments.changes import ColdBuildNeeded, changed_patients, raw_tables
from sepsismart.warehouse.increments.roles import Roles
from sepsismart.warehouse.increments.samples import write_samples
from sepsismart.warehouse.workspace import Workspace

__all__ = ["Change", "ColdBuildNeeded", "Increment"]

# Below so many raw rows, or above this share of them, a cold build is as quick.
FEWEST_ROWS = 4_000_000
LARGEST_SHARE = 0.3
# A file in which this share of the facts has been replaced is written anew.
_MOST_REPLACED = 0.2
_BYTES_PER_RAW_ROW = 400
_PROFILE = yaml.safe_load((BUNDLE / "profiles.yml").read_bytes())["sepsismart"]["outputs"]["duckdb"]
_FOR_WRITING = f"(row_group_size {_PROFILE['attach'][0]['options']['row_group_size']})"

# An open record runs up to its source's latest observation, so it grows with no row of its own.
# Whoever has that observation must be there too. MEDS puts the source before a patient's id.
_STILL_RUNNING = """
    select unnest([patient_id, replace(patient_id, source || ' ', '')])
    from (
        select *, last_minute + minutes_to_calendar as latest
        from published.clinical.record_ends
        join published.core.encounters using (encounter_key, source)
        left join published.clinical.open_records using (encounter_key)
        where source = ?
        qualify (latest is not null and row_number() over (order by latest desc) = 1)
            or (end_minute + minutes_to_calendar >= max(latest) over ())
    )
"""


@dataclass(frozen=True)
class Change:
    """The manifests of the sources that changed, and the parts of all, by where they lie."""

    manifests: list[TablesManifest]
    before: Mapping[Path, Part]
    after: Mapping[Path, Part]


@dataclass(frozen=True)
class Increment:
    space: Workspace
    start_dbt: Callable[[Workspace], Dbt]
    memory_limit: str
    variables: Mapping[str, Any]
    console: Console

    def build(self, change: Change, dbt: Dbt) -> None:
        """Makes the draft. If `ColdBuildNeeded` is raised, there is none."""
        try:
            roles, is_copy, judged = self._merge(change, dbt)
            # A name that only a removed patient's rows had must go too.
            last = roles.to_build_last(*() if is_copy else ("names",))
            options = ["--select", " ".join([*last, "test_type:data"])]
            dbt.build(self.console, options, is_trial=True, **self.variables)
            with self._connection() as duck:
                duck.execute(f"attach {engine.literal(self.space.draft)} as draft (read_only)")
                for model, digest in merging.judgements(duck, roles).items():
                    if digest != judged[model]:
                        raise ColdBuildNeeded(f"the change alters {model} for other patients")
        except (ColdBuildNeeded, SepsismartError, duckdb.Error) as error:
            for file in (self.space.draft, Path(f"{self.space.draft}.wal")):
                file.unlink(missing_ok=True)
            # A cold build reports a fault of the data in terms of all the rows.
            reason = error if isinstance(error, ColdBuildNeeded) else "the increment failed a check"
            raise ColdBuildNeeded(reason) from error
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def _folder(self) -> Path:
        return self.space.work / "increment"

    def _merge(self, change: Change, dbt: Dbt) -> tuple[Roles, bool, dict[str, object]]:
        rows = _rows(change.after)
        if rows < FEWEST_ROWS:
            raise ColdBuildNeeded("the sources are small")
        small = {name: Workspace(*[self._folder / name] * 3) for name in ("before", "after")}
        with ExitStack() as stack:
            runs = {}
            for name, space in small.items():
                space.work.mkdir(parents=True)
                runs[name] = stack.enter_context(self.start_dbt(space))
            duck = stack.enter_context(self._connection())
            duck.execute(f"attach {engine.literal(self.space.warehouse)} as published (read_only)")
            self._sample(duck, change, small)
            chosen = _rows(small["after"].extracts / part.file for part in change.after.values())
            if chosen > LARGEST_SHARE * rows:
                raise ColdBuildNeeded(
                    f"the patients to rebuild have {chosen / rows:.0%} of the rows"
                )
            self.console.out("Rebuilding the patients who changed", highlight=False)
            roles = Roles(dbt.manifest, _columns(duck))
            is_copy = not _needs_rewriting(duck)
            with ThreadPoolExecutor(1) as copier:
                copied = is_copy and copier.submit(
                    shutil.copyfile, self.space.warehouse, self.space.draft
                )
                self._build_small(duck, roles, small, runs, chosen)
            if copied:
                copied.result()
            for name, space in small.items():
                duck.execute(f"attach {engine.literal(space.draft)} as {name} (read_only)")
            # Deleted rows stay in a file's free space, where a removed patient's must not.
            if is_copy and merging.has_lost_patients(duck):
                is_copy = False
                self.space.draft.unlink()
            duck.execute(f"attach {engine.literal(self.space.draft)} as draft {_FOR_WRITING}")
            merging.merge(duck, roles, is_copy)
            duck.execute("checkpoint draft")
            rebuilt, encounters = (
                merging.count(duck, f"{d}.core.encounters") for d in ("after", "draft")
            )
            self.console.out(f"Rebuilt {rebuilt:,} of {encounters:,} encounters", highlight=False)
            return roles, is_copy, merging.judgements(duck, roles)

    def _sample(
        self, duck: duckdb.DuckDBPyConnection, change: Change, small: Mapping[str, Workspace]
    ) -> None:
        """Writes the small warehouses' extracts, and the table `shifts`."""
        tables = {m.source: raw_tables(m, change.before, change.after) for m in change.manifests}
        patients, moved = {}, {}
        for source, own in tables.items():
            running = [id for (id,) in duck.execute(_STILL_RUNNING, [source]).fetchall()]
            patients[source], moved[source] = changed_patients(duck, own, running)
        roots = {
            self.space.current: small["before"].extracts,
            self.space.extracts: small["after"].extracts,
        }
        samples = write_samples(tables, patients, roots)
        duck.execute(renumbering.SHIFTS)
        for source, own in tables.items():
            for table in own:
                if table.name in moved[source]:
                    renumbering.note_shifts(duck, table, samples)

    def _build_small(
        self,
        duck: duckdb.DuckDBPyConnection,
        roles: Roles,
        small: Mapping[str, Workspace],
        runs: Mapping[str, Dbt],
        rows: int,
    ) -> None:
        before, after = small.values()
        duck.execute(f"attach {engine.literal(before.draft)} as small {_FOR_WRITING}; begin")
        for table in roles.having("fixed", "judgement"):
            duck.execute(f"""
                create schema if not exists small.{table.name.partition(".")[0]};
                create table small.{table.name} as from published.{table.name}
            """)
        duck.execute("commit; detach small")
        shutil.copyfile(before.draft, after.draft)
        [(last_keys,)] = duck.sql("""
            select {
                encounter_key: coalesce(max(encounter_key), 0), stay_key: coalesce(max(stay_key), 0)
            }
            from published.core.encounters left join published.core.stays using (encounter_key)
        """).fetchall()
        models = {"after": roles.to_build_after(), "before": roles.to_build_before()}

        def run(name: str) -> None:
            options = ["--select", " ".join(models[name]), "--exclude-resource-type", "test"]
            runs[name].build(Console(quiet=True), options, last_keys=last_keys, **self.variables)

        both_fit = rows * _BYTES_PER_RAW_ROW < engine.memory_bytes(self.memory_limit)
        with ThreadPoolExecutor(2 if both_fit else 1) as pool:
            list(pool.map(run, models))

    def _connection(self) -> closing[duckdb.DuckDBPyConnection]:
        return closing(engine.connect(self.memory_limit, self.space.work / "spill"))


def _rows(files: Iterable[Path]) -> int:
    return sum(pq.read_metadata(file).num_rows for file in files)


def _columns(duck: duckdb.DuckDBPyConnection) -> dict[tuple[str, str], list[str]]:
    found = duck.sql("""
        select schema_name, table_name, list(column_name order by column_index)
        from duckdb_columns() where database_name = 'published' group by all
    """)
    return {(schema, table): columns for schema, table, columns in found.fetchall()}


def _needs_rewriting(duck: duckdb.DuckDBPyConnection) -> bool:
    """Row numbers change, or too much of the file is replaced rows."""
    [(written,)] = duck.sql("""
        select estimated_size from duckdb_tables()
        where database_name = 'published' and table_name = 'stored_observations'
    """).fetchall()
    live = merging.count(duck, "published.main.stored_observations")
    return merging.count(duck, "shifts") > 0 or live < (1 - _MOST_REPLACED) * written

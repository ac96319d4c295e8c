"""What differs between two warehouses, as frames. `old` and `warehouse` are both attached."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl
from polars import selectors

from sepsismart.engine import digest_of_rows, identifier, literal
from sepsismart.store import Store

KEYS = ("source", "stay_id", "hour")
# A join of two wide marts is compared a few columns at a time, to stay within memory.
_COLUMNS_PER_QUERY = 60
_CELLS_AT_ONCE = 100_000_000


def differs(first: str, second: str) -> str:
    """SQL that is true where two numbers differ by more than single precision explains."""
    a, b = f"cast({first} as double)", f"cast({second} as double)"
    return f"coalesce(abs({a} - {b}) > 1e-5 * (1e-3 + abs({a})), {a} is distinct from {b})"


def in_chunks(columns: list[str], size: int = _COLUMNS_PER_QUERY) -> Iterator[list[str]]:
    for start in range(0, len(columns), size):
        yield columns[start : start + size]


@dataclass
class Comparison:
    old: Store
    new: Store

    def __post_init__(self) -> None:
        self._contents: dict[tuple[str, str], list[object]] = {}
        # DuckDB refuses to attach one file twice.
        self._old = "warehouse" if self.old.path.samefile(self.new.path) else "old"
        if self._old == "old":
            file = literal(self.old.path.absolute())
            self.new.connection.execute(f"attach {file} as old (type duckdb, read_only)")

    def shared_marts(self, prefix: str) -> list[str]:
        tables = sorted(set(self.old.tables) & set(self.new.tables))
        return [
            name.removeprefix("marts.") for name in tables if name.startswith(f"marts.{prefix}")
        ]

    def marts_of_stays(self, prefix: str) -> list[str]:
        """Those shared marts whose rows belong to stays. A user's own need not be such."""
        return [
            mart
            for mart in self.shared_marts(prefix)
            if all({"source", "stay_id"} <= set(s.columns(mart)) for s in (self.old, self.new))
        ]

    def _sides(self, mart: str) -> tuple[str, str]:
        return f"{self._old}.marts.{identifier(mart)}", f"warehouse.marts.{identifier(mart)}"

    def members(self) -> pl.DataFrame:
        """Each stay that is in a cohort on either side: `entered`, `left` or `stayed`."""
        queries = []
        for cohort in ["stays", *self.marts_of_stays("cohort_")]:
            old, new = self._sides(cohort)
            queries.append(f"""
                select {literal(cohort)} as subject, source, stay_id, case
                    when old.stay_id is null then 'entered'
                    when new.stay_id is null then 'left'
                    else 'stayed'
                end as change
                from {old} as old full join {new} as new using (source, stay_id)
            """)
        return self.new.sql(" union all ".join(queries) + " order by all")

    def labels(self) -> pl.DataFrame:
        """Each label that differs for a stay on both sides, with the hours its onset moved."""
        sides = []
        for sepsis, mortality in zip(
            self._sides("label_sepsis"), self._sides("label_mortality"), strict=True
        ):
            sides.append(f"""(
                select source, stay_id, definition as subject, is_septic as label, onset_minute
                from {sepsis}
                union all
                select source, stay_id, subject, label, null from {mortality}
                unpivot include nulls (
                    label for subject in (died_icu, died_hospital, died_28d, died_30d)
                )
            )""")
        return self.new.sql(f"""
            select subject, source, stay_id,
                case
                    when old.label is not distinct from new.label then 'onset moved'
                    when new.label then 'now positive'
                    when not new.label then 'now negative'
                    else 'now unknown'
                end as change,
                (new.onset_minute - old.onset_minute) / 60 as hours_moved
            from {sides[0]} as old join {sides[1]} as new using (source, stay_id, subject)
            where old.label is distinct from new.label
                or old.onset_minute is distinct from new.onset_minute
            order by all
        """)

    def features(self, mart: str) -> pl.DataFrame:
        """By source and feature: each side's distribution, and how many shared rows changed.

        A view that must give the same rows on both sides is not computed, and has no row here.
        """
        is_our_view = self.new.marts.is_computed(mart) or mart == "features_scores"
        if is_our_view and self._is_made_alike(mart):
            return pl.DataFrame()
        old, new = self._sides(mart)
        before, after = (self.new.sql(f"from {side} limit 0") for side in (old, new))
        keys = [column for column in KEYS if column in before and column in after]
        numbers = (selectors.numeric() | selectors.boolean()) - selectors.by_name(
            *KEYS, "stay_key", require_all=False
        )
        old_numbers = before.select(numbers).columns
        features = [column for column in after.select(numbers).columns if column in old_numbers]
        frames = []
        for chunk, sides in self._readable(mart, keys, features):
            frames.append(
                self.new.sql(f"""
                    select source, unnest(features, recursive := true) from (
                        select source, [{", ".join(map(_drift, chunk))}] as features
                        from {sides[0]} as old full join {sides[1]} as new using ({", ".join(keys)})
                        group by source
                        having count(old.stay_id) > 0 and count(new.stay_id) > 0
                    )
                """)
            )
        return pl.concat(frames).with_columns(mart=pl.lit(mart)) if frames else pl.DataFrame()

    def _is_made_alike(self, view: str) -> bool:
        """Whether its SQL is the same, and so is each view and table that the SQL may name."""
        names, known = [view], {table.split(".", 1)[1] for table in self.new.tables}
        for name in names:
            old, new = (self._content(database, name) for database in (self._old, "warehouse"))
            if old != new:
                return False
            words = set(re.findall(r"\w+", " ".join(map(str, new)).lower()))
            names += sorted({other for other in known if other.lower() in words} - set(names))
        return True

    def _content(self, database: str, name: str) -> list[object]:
        """For each schema's relation of this name, a view's SQL or a digest of a table's rows."""
        if (database, name) not in self._contents:
            of = "database_name = $1 and {}_name = $2 order by all"
            views = f"select sql from duckdb_views() where {of.format('view')}"
            tables = f"select schema_name from duckdb_tables() where {of.format('table')}"
            found: list[object] = [*self.new.sql(views, [database, name])["sql"]]
            for schema in self.new.sql(tables, [database, name])["schema_name"]:
                table = f"{database}.{identifier(schema)}.{identifier(name)}"
                found.append(digest_of_rows(self.new.connection, table))
            self._contents[database, name] = found
        return self._contents[database, name]

    def _readable(
        self, mart: str, keys: list[str], features: list[str]
    ) -> Iterator[tuple[list[str], list[str]]]:
        """A few features at a time, and for each side a table that holds them.

        Each query of a view has its cost, so one computes as many columns as there is room for.
        """
        stores = (self.old, self.new)
        rows = sum(store.marts.count(mart) for store in stores)
        for group in in_chunks(features, max(_COLUMNS_PER_QUERY, _CELLS_AT_ONCE // (rows or 1))):
            sides = list(self._sides(mart))
            for place, store in enumerate(stores):
                if store.marts.is_computed(mart):
                    self.new.sql(f"""
                        create or replace temporary table side_{place} as
                        select {", ".join(map(identifier, [*keys, *group]))} from {sides[place]}
                    """)
                    sides[place] = f"temp.side_{place}"
            yield from ((chunk, sides) for chunk in in_chunks(group))


def _drift(feature: str) -> str:
    """It counts by `case`, which is a third quicker here than `filter`."""
    old, new = (f"cast({side}.{identifier(feature)} as double)" for side in ("old", "new"))
    return f"""{{
        feature: {literal(feature)},
        changed: count(case when old.stay_id = new.stay_id and {differs(old, new)} then 1 end),
        old_mean: avg({old}),
        new_mean: avg({new}),
        spread: sqrt((var_pop({old}) + var_pop({new})) / 2),
        old_missing: 1 - count({old}) / count(old.stay_id),
        new_missing: 1 - count({new}) / count(new.stay_id)
    }}"""

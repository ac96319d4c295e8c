"""What differs between two warehouses, as frames. `old` and `warehouse` are both attached."""

from dataclasses import dataclass

import polars as pl

from sepsismart.engine import identifier, literal
from sepsismart.store import Store

KEYS = ("source", "stay_id", "hour")


def differs(first: str, second: str) -> str:
    """SQL that is true where two numbers differ by more than single precision explains."""
    a, b = f"cast({first} as double)", f"cast({second} as double)"
    return f"coalesce(abs({a} - {b}) > 1e-5 * (1e-3 + abs({a})), {a} is distinct from {b})"


@dataclass
class Comparison:
    old: Store
    new: Store

    def __post_init__(self) -> None:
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

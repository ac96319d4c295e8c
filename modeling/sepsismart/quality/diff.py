"""`sepsismart diff`: the changes between two warehouses, summed up for a terminal or a review."""

import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from sepsismart.engine import default_memory_limit
from sepsismart.quality.changes import Comparison
from sepsismart.quality.drift import Side, feature_changes
from sepsismart.report.page import Table, cell
from sepsismart.store import Store

# The usual bar for imbalance between two groups, in pooled standard deviations.
_DRIFT = 0.1
_MISSING_SHIFT = 0.05
_MOST_FEATURES = 30
_MOST_STAYS = 5
_SAME = "No cohort, label or feature differs."


@dataclass(frozen=True)
class Diff:
    """`tables` hold aggregates only. `stays` says who changed, and how."""

    tables: list[Table]
    stays: pl.DataFrame
    is_same: bool

    def markdown(self) -> str:
        lines = ["## Changes to the marts", "", *([_SAME, ""] if self.is_same else [])]
        for table in self.tables:
            rows = [table.columns, *([cell(value) for value in row.values()] for row in table.rows)]
            text = ["| " + " | ".join(map(_inert, row)) + " |" for row in rows]
            rule = "|" + "|".join("---" if table.is_prose(c) else "--:" for c in table.columns)
            lines += [f"### {table.caption}", "", text[0], f"{rule}|", *text[1:], ""]
        return "\n".join(lines)

    def blocks(self) -> list[str | Table]:
        who = self.stays.group_by("subject", "source", "change", maintain_order=True).agg(
            pl.col("stay_id").head(_MOST_STAYS).str.join(", ").alias("stays")
        )
        caption = f"Who changed (up to {_MOST_STAYS} each; --stays FILE.csv lists all)"
        verdict = [_SAME] if self.is_same else []
        return [*verdict, *self.tables, Table("who", caption, who.to_dicts())]


def diff(old_path: Path, new_path: Path) -> Diff:
    limit = default_memory_limit(databases=2)
    with Store(old_path, limit) as old, Store(new_path, limit) as new:
        comparison = Comparison(old, new)
        members, labels = comparison.members(), comparison.labels()
        features = _drifted(comparison)
        changes = [
            _structure(comparison),
            _definitions(old, new),
            _cohorts(members),
            _labels(labels),
            _features(features),
            _redefined(old, new),
        ]
        tables = [table for table in [_causes(old, new), *changes] if table.rows]
    stays = pl.concat([members.filter(pl.col("change") != "stayed"), labels], how="diagonal")
    return Diff(tables, stays, is_same=not any(table.rows for table in changes))


def _inert(text: str) -> str:
    """Users' names must not become Markdown, HTML, a link or a mention."""
    escaped = re.sub(r"[\\`*\[\]<>|&~$#!:@]|(?<!\w)_|_(?![^\W_])", r"\\\g<0>", text)
    return " ".join(escaped.split())


def _causes(old: Store, new: Store) -> Table:
    before, after = _provenance(old), _provenance(new)
    rows = [
        {"what": what, "old": before.get(what), "new": after.get(what)}
        for what in sorted(before.keys() | after.keys())
        if before.get(what) != after.get(what)
    ]
    return Table("inputs", "Inputs and settings", rows if before and after else [])


def _provenance(store: Store) -> dict[str, str]:
    if "meta.build" not in store.tables:
        return {}
    query = """
        select source || ' ' || table_name, format('{:,} rows, {}', raw_rows, left(fingerprint, 8))
        from meta.inputs where is_present
        union all select 'var ' || name, value from meta.settings
        union all select 'the SQL and seeds', left(project_fingerprint, 8) from meta.build
    """
    return dict(store.sql(query).iter_rows())


def _structure(comparison: Comparison) -> Table:
    def parts(store: Store) -> set[tuple[str, str]]:
        marts = {("mart", name[6:]) for name in store.tables if name.startswith("marts.")}
        definitions = store.sql("select distinct 'definition', definition from marts.label_sepsis")
        columns = {
            (f"column of {mart}", column)
            for mart in comparison.shared_marts("features_")
            for column in store.columns(mart)
        }
        return marts | set(definitions.rows()) | columns

    old, new = parts(comparison.old), parts(comparison.new)
    frame = pl.DataFrame(
        [("added" if part in new else "removed", *part) for part in sorted(old ^ new)],
        schema={"change": pl.String, "kind": pl.String, "name": pl.String},
        orient="row",
    )
    grouped = frame.group_by("change", "kind", maintain_order=True).agg(
        count=pl.len(), names=pl.col("name").head(12).str.join(", ")
    )
    return Table("structure", "Added and removed", grouped.to_dicts())


def _definitions(old: Store, new: Store) -> Table:
    """An added definition has no old labels to be compared with, so it is counted."""
    known = old.sql("select distinct definition from marts.label_sepsis")["definition"]
    counts = new.sql("""
        select definition, source, count(*) filter (is_septic) as septic,
            count(*) filter (not is_septic) as "not septic",
            count(*) filter (is_septic is null) as "cannot be told"
        from marts.label_sepsis group by all order by all
    """)
    added = counts.filter(~pl.col("definition").is_in(known.to_list()))
    return Table("definitions", "Stays by each added definition", added.to_dicts())


def _cohorts(members: pl.DataFrame) -> Table:
    change = pl.col("change")
    counts = members.group_by(cohort="subject", source="source", maintain_order=True).agg(
        old=(change != "entered").sum(),
        new=(change != "left").sum(),
        entered=(change == "entered").sum(),
        left=(change == "left").sum(),
    )
    changed = counts.filter(pl.col("entered") + pl.col("left") > 0)
    return Table("cohorts", "Cohorts", changed.to_dicts())


def _labels(labels: pl.DataFrame) -> Table:
    changes = ("now positive", "now negative", "now unknown", "onset moved")
    counts = labels.group_by(label="subject", source="source", maintain_order=True).agg(
        *((pl.col("change") == change).sum().alias(change) for change in changes),
        pl.col("hours_moved").median().alias("median move (h)"),
    )
    return Table("labels", "Labels of stays that are in both", counts.to_dicts())


def _drifted(comparison: Comparison) -> pl.DataFrame:
    """The features that changed or drifted, the largest change first."""
    old, new = Side(comparison.old), Side(comparison.new)
    frames = [feature_changes(old, new, mart) for mart in comparison.marts_of_stays("features_")]
    if not any(frame.height for frame in frames):
        return pl.DataFrame()
    shift = ((pl.col("new_mean") - pl.col("old_mean")) / pl.col("spread")).fill_nan(None)
    emptier = (pl.col("new_missing") - pl.col("old_missing")).abs()
    size = pl.max_horizontal(shift.abs() / _DRIFT, emptier / _MISSING_SHIFT)
    return (
        pl.concat(frames, how="diagonal_relaxed")
        .filter((pl.col("changed") > 0) | (size > 1))
        .sort(size, "changed", "source", "mart", "feature", descending=[True] * 2 + [False] * 3)
        .with_columns(shift=shift.round(2))
    )


def _features(drifted: pl.DataFrame) -> Table:
    rows = [
        {
            "feature": f"{row['mart'].removeprefix('features_')}.{row['feature']}",
            "source": row["source"],
            "values changed": row["changed"],
            "old mean": row["old_mean"],
            "new mean": row["new_mean"],
            "shift (SD)": row["shift"],
            "missing": f"{row['old_missing']:.0%} to {row['new_missing']:.0%}",
        }
        for row in drifted.head(_MOST_FEATURES).to_dicts()
    ]
    caption = f"Features that changed or drifted: the largest {len(rows)} of {drifted.height:,}"
    return Table("features", caption, rows)


def _redefined(old: Store, new: Store) -> Table:
    query = "select distinct mart, feature, source, definition_hash from marts.feature_catalog"
    both = old.sql(query).join(new.sql(query), on=["mart", "feature", "source"], nulls_equal=True)
    changed = both.filter(pl.col("definition_hash") != pl.col("definition_hash_right"))
    names = pl.col("feature").unique().sort()
    counts = changed.group_by("mart").agg(count=names.len(), names=names.head(12).str.join(", "))
    caption = "Features whose definition changed. A model that reads one must be fitted again"
    return Table("redefined", caption, counts.sort("mart").to_dicts())

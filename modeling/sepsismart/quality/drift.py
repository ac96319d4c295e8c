"""How the features of one mart differ between two warehouses, a range of stays at a time."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl
from polars import selectors

from sepsismart.engine import digest_of_rows, identifier
from sepsismart.quality.changes import KEYS, differs
from sepsismart.store import Store
from sepsismart.store.definitions import FACTS, TIMELINES, Plan
from sepsismart.store.marts import ranges_of

_READ_OF_A_FACT = ("concept", "event_minute", "known_minute", "value", "only_clock")


@dataclass
class Side:
    """One warehouse, with the digests that all its marts share."""

    store: Store

    def digests_of_features(self, plan: Plan) -> dict[str, int]:
        """Of each one's SQL, and of the rows that the SQL reads."""
        made: dict[str, int] = {}
        for name, step in plan.items():
            facts = self._digests_of_concepts.get(step.get("concept"))
            reads = (self._digest_of_timelines, facts, *(made[n] for n in step["needs"]))
            made[name] = hash((step["sql"], step.get("scale"), reads))
        return made

    @cached_property
    def digests_of_stays(self) -> pl.DataFrame:
        """Of all that each one's features read, but for the keys, which are one build's own."""
        return self.store.sql(f"""
            select source, stay_id, md5(
                row(*columns(* exclude (timeline_key, stay_key, encounter_key)))::varchar
            ) as digest
            from {TIMELINES}
            left join (
                select encounter_key, sum(hash(hash({", ".join(_READ_OF_A_FACT)}))) as facts
                from {FACTS} group by encounter_key
            ) using (encounter_key)
            where stay_id is not null
        """)

    @cached_property
    def _digest_of_timelines(self) -> object:
        return digest_of_rows(self.store.connection, TIMELINES).get(None)

    @cached_property
    def _digests_of_concepts(self) -> dict[object, object]:
        read = ["encounter_key", *_READ_OF_A_FACT]
        return digest_of_rows(self.store.connection, FACTS, read, by="concept")


def feature_changes(old_side: Side, new_side: Side, mart: str) -> pl.DataFrame:
    """By source and feature: each side's distribution, and how many shared rows changed.

    A feature that must have the same values on both sides is not computed, and has no row here.
    A stay that must have the same values is computed only once.
    """
    old, new = old_side.store, new_side.store
    before, after = (s.sql(f"from marts.{identifier(mart)} where false") for s in (old, new))
    keys = [column for column in KEYS if column in before and column in after]
    numbers = (selectors.numeric() | selectors.boolean()) - selectors.by_name(
        *KEYS, "stay_key", require_all=False
    )
    old_numbers = before.select(numbers).columns
    features = [column for column in after.select(numbers).columns if column in old_numbers]
    alike = before.select("source", "stay_id")
    readers = [old.marts, new.marts]
    # Views that differ may have been assembled by other macros than today's.
    if old.marts.views.get(mart) != new.marts.views.get(mart):
        readers = [marts.as_written() for marts in readers]
    elif old.marts.is_view_of_facts(mart):
        plans = [
            side.store.definitions.plan(features, on_hours=True) for side in (old_side, new_side)
        ]
        first, second = map(Side.digests_of_features, (old_side, new_side), plans)
        features = [name for name in features if first[name] != second[name]]
        if features and plans[0] == plans[1]:
            alike = old_side.digests_of_stays.join(
                new_side.digests_of_stays, on=[*alike.columns, "digest"]
            )
    sources = sorted(set(old.sources) & set(new.sources))
    if not features or not sources:
        return pl.DataFrame()

    sizes = pl.concat([s.marts.sizes(mart, sources) for s in (old, new)], how="vertical_relaxed")
    columns, summaries = [*keys, *features], []
    for stays in ranges_of(sizes, len(features)):
        old_rows = readers[0].part(mart, columns, stays)
        kept = old_rows.join(alike, on=["source", "stay_id"], how="semi")
        others = readers[1].part(mart, columns, stays, without=kept["stay_id"].unique().to_list())
        parts = {"old": old_rows, "new": pl.concat([kept, others]) if kept.height else others}
        summaries.append(_summary(parts, keys, features).with_columns(source=pl.lit(stays[0])))
    if not summaries:
        return pl.DataFrame()
    return _pooled(pl.concat(summaries)).with_columns(mart=pl.lit(mart))


def _summary(parts: dict[str, pl.DataFrame], keys: list[str], features: list[str]) -> pl.DataFrame:
    """One row for each feature, of one range of stays."""
    summary: dict[str, object] = {"feature": features}
    numbered = []
    for side, part in parts.items():
        # A user's name of a column may mean something to Polars.
        numbered.append(part.rename({name: f"{side}{n}" for n, name in enumerate(features)}))
        values, each = numbered[-1].drop(keys), pl.all().cast(pl.Float64)
        summary[f"{side}_rows"] = [part.height] * len(features)
        for name, statistic in [
            ("count", each.count()),
            ("mean", each.mean()),
            ("var", each.var(0)),
        ]:
            summary[f"{side}_{name}"] = pl.Series(values.select(statistic).row(0), dtype=pl.Float64)
    shared = numbered[0].join(numbered[1], on=keys)
    changed = (
        pl.sql_expr(differs(f"old{n}", f"new{n}")).sum().alias(str(n)) for n in range(len(features))
    )
    return pl.DataFrame(summary | {"changed": list(shared.select(changed).row(0))})


def _pooled(summaries: pl.DataFrame) -> pl.DataFrame:
    """The ranges of each source together. It must have rows on both sides."""
    figures, variances = dict[str, pl.Expr](), []
    for side in ("old", "new"):
        rows, count, mean, var = (pl.col(f"{side}_{n}") for n in ("rows", "count", "mean", "var"))
        whole_mean = (count * mean).sum() / count.sum()
        variances.append((count * (var + (mean - whole_mean) ** 2)).sum() / count.sum())
        figures[f"{side}_mean"] = pl.when(count.sum() > 0).then(whole_mean)
        figures[f"{side}_missing"] = 1 - count.sum() / rows.sum()
    has_both = pl.all_horizontal(pl.col("old_rows", "new_rows").sum().over("source") > 0)
    return (
        summaries.filter(has_both)
        .group_by("source", "feature")
        .agg(pl.col("changed").sum(), spread=((variances[0] + variances[1]) / 2).sqrt(), **figures)
    )

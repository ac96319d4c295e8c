"""Results within groups of patients, and tests between models."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from sepsismart.report.figures import GREY, PALETTE, draw_intervals, figure, label_rows
from sepsismart.report.page import Block, Note, Table
from sepsismart.report.table_one import is_flag
from sepsismart.store import Store
from sepsismart.studies.analyses import wording
from sepsismart.studies.cohort import RACE, Cohort, per_stay_values, rows_of
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Analysis, Findings, Results, TooSmall, require_events
from sepsismart.studies.spec import Range, Texts, unknown
from sepsismart.studies.statistics.delong import delong
from sepsismart.studies.statistics.metrics import Estimate, discrimination, smaller_class
from sepsismart.studies.study import Study

MIN_EVENTS = 10
_MAX_LEVELS = 20


class Group(Range):
    """Rows whose `column` lies in a range. It may be one known only later: no model sees it."""

    column: str


class Subgroups(Analysis):
    title = "Subgroups"
    groups: dict[str, Group] = {}

    def check(self, study: Study) -> None:
        for group in self.groups.values():
            _values(study.store, study.cohort, group.column)

    def report(self, results: Results, found: Findings) -> list[Block]:
        names = [*results.headline_models, *results.baselines[:1]]
        rows, facts, too_small = [], {}, []
        for title, mask in self._masks(results):
            parts = {n: (held := results.held_out[n]).where(mask[held.index]) for n in names}
            final = parts[FINAL]
            if not len(final.y):
                continue
            aurocs = {
                name: results.estimate(discrimination(part.y, part.score), part.patients)["auroc"]
                for name, part in parts.items()
                if smaller_class(part.y) >= MIN_EVENTS
            }
            if FINAL not in aurocs:
                too_small.append(title)
                continue
            if title in self.groups:
                detail = f"95% CI {aurocs[FINAL].interval()}; {len(final.y):,} rows"
                results.highlights.append(
                    (f"AUROC, final: {title}", f"{aurocs[FINAL].value:.3f}", detail)
                )
            facts[title] = {"rows": len(final.y), "events": final.y.sum(), "auroc": aurocs}
            rows.append(
                {"Group": title, "Rows": len(final.y), "Observed": f"{final.y.mean():.1%}"}
                | {"Mean risk, final": f"{final.risk.mean():.1%}"}
                | {"Recall, final": f"{final.alarm[final.y == 1].mean():.1%}"}
                | {f"AUROC, {wording.model_name(n)}": f"{auroc}" for n, auroc in aurocs.items()}
            )
        results.metrics["subgroups"] = facts
        listed = "; ".join(too_small[:12]) + ("; and others" if len(too_small) > 12 else "")
        reason = f"Too small to support a figure (under {MIN_EVENTS} of either class): {listed}."
        if not rows:
            raise TooSmall(reason)
        caption = (
            "AUROC within each group, with its 95% interval. The dotted line is final overall."
        )
        with figure("subgroups", caption, height=1 + 0.3 * len(rows)) as result:
            for offset, name in enumerate(names):
                colour = PALETTE[offset] if name in results.recipes else GREY
                shift = 0.22 * (offset - (len(names) - 1) / 2)
                estimates = [group["auroc"].get(name, Estimate(np.nan)) for group in facts.values()]
                draw_intervals(
                    result.axes, estimates, colour, shift, label=wording.model_name(name)
                )
            result.axes.axvline(results.scores[FINAL]["auroc"].value, linestyle=":", color=GREY)
            label_rows(result.axes, [title[:45] for title in facts])
            result.axes.set_xlabel("AUROC")
            result.axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
        table = Table("subgroups", "Held-out results by group", rows)
        return [result, table, *[Note(reason)] * bool(too_small)]

    def _masks(self, results: Results) -> Iterator[tuple[str, np.ndarray]]:
        rows = results.cohort.rows
        for title, group in self.groups.items():
            yield title, group.contains(_values(results.store, results.cohort, group.column))
        age = rows["age_years"].cast(pl.Float64).to_numpy()
        yield "Age under 50", age < 50
        yield "Age 50 to 64", (age >= 50) & (age < 65)
        yield "Age 65 to 79", (age >= 65) & (age < 80)
        yield "Age 80 or over", age >= 80
        for column in (column for column in rows.columns if column.startswith(RACE)):
            title, values = column.removeprefix(RACE).capitalize(), rows[column].cast(float)
            if is_flag(values.to_numpy()):
                yield title.replace("_", ": ", 1), values.to_numpy() == 1
                continue
            for level in values.drop_nulls().unique().sort().head(_MAX_LEVELS):
                yield f"{title}: {level:g}", values.to_numpy() == level
        for column in ("sex", "source", "site", "period"):
            counts = rows[column].drop_nulls().value_counts(name="n").sort("n", column)
            if counts.height > 1:
                for level in sorted(counts[column].tail(_MAX_LEVELS)):
                    mask = rows[column].eq_missing(level).to_numpy()
                    yield f"{column.capitalize()}: {level}", mask


def _values(store: Store, cohort: Cohort, column: str) -> np.ndarray:
    if column in cohort.features:
        return cohort.columns([column])[:, 0]
    choices = list(cohort.features)
    for table in ("features_registry", "registry_retrospective", "retrospective", "stays"):
        if f"marts.{table}" in store.tables:
            frame = rows_of(store, table, cohort.sources)
            numeric = [name for name, kind in frame.schema.items() if kind.is_numeric()]
            if column in numeric and frame.height:
                return per_stay_values(store, cohort.rows, table, [column])[:, 0]
            choices += numeric
    raise unknown("column", column, set(choices), "analyses.subgroups")


class Comparisons(Analysis):
    """DeLong's test of each of `models` (final and the paper's) against each baseline."""

    title = "Tests between models"
    models: Texts = []

    def report(self, results: Results, found: Findings) -> list[Block]:
        require_events(results.held_out[FINAL].y, MIN_EVENTS, "DeLong's test")
        names, rows = self.models or results.headline_models, []
        facts: list[dict[str, Any]] = results.metrics.setdefault("delong", [])
        for position, name in enumerate(names):
            for other in [*names[position + 1 :], *results.baselines]:
                first, second = results.held_out[name], results.held_out[other]
                first, second = first.shared_with(second), second.shared_with(first)
                # The test assumes independent rows, so a patient counts once.
                once = np.unique(first.patients, return_index=True)[1]
                first, second = first.where(once), second.where(once)
                if smaller_class(first.y) < MIN_EVENTS:
                    continue
                difference, p = delong(first.y, first.score, second.score)
                facts.append({"model": name, "against": other, "difference": difference, "p": p})
                rows.append(
                    {
                        "Model": name,
                        "Against": wording.model_name(other),
                        "Patients": len(once),
                        "Difference in AUROC": f"{difference}",
                        "p": wording.p_value(p),
                    }
                )
        caption = "DeLong's test, on one row of each patient for whom both models give a risk"
        return [Table("delong", caption, rows)] if rows else ["There is nothing to compare with."]

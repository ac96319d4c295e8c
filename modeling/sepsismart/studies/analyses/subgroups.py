"""Results within groups of patients, and tests between models."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from sepsismart.report.figures import GREY, draw_intervals, figure, label_rows
from sepsismart.report.page import Block, Note, Table, percent
from sepsismart.report.table_one import is_flag
from sepsismart.store import Store
from sepsismart.studies.analyses import question, wording
from sepsismart.studies.cohort import RACE, Cohort, per_stay_values, rows_of
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import (
    Analysis,
    Findings,
    HeldOut,
    Results,
    TooSmall,
    require_events,
)
from sepsismart.studies.spec import Range, Texts, unknown
from sepsismart.studies.statistics.delong import delong
from sepsismart.studies.statistics.metrics import (
    Estimate,
    auroc,
    discrimination,
    patients_by_class,
    smaller_class,
)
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
        final, rivals = (
            results.held_out[FINAL],
            [*results.plotted_models[1:], *results.baselines[:1]],
        )
        rows, too_small = [], []
        facts: dict[str, dict[str, Any]] = {}
        for kind, title, mask in self._masks(results):
            part = final.where(mask[final.index])
            if not len(part.y):
                continue
            if (own := _area(results, part)) is None:
                too_small.append(title)
                continue
            if kind == "own":
                detail = f"95% CI {own.interval()}; {len(part.y):,} rows"
                results.highlights.append((f"AUROC: {title}", f"{own.value:.3f}", detail))
            events, aurocs = question.events(results, part.index), {FINAL: own}
            row = {"Group": title, "Rows": len(part.y), "Events": events}
            row |= {"Observed": percent(part.y.mean()), "Mean risk": percent(part.risk.mean())}
            row |= {"Sensitivity": percent(part.alarm[part.y == 1].mean()), "AUROC": f"{own}"}
            for name in rivals:
                other = results.held_out[name].shared_with(part)
                if (area := _area(results, other)) is None:
                    continue
                aurocs[name], rival = area, wording.mention(results.spec, name)
                row[f"AUROC of {rival}"] = f"{area}"
                if len(other.y) < len(part.y):
                    same = part.shared_with(other)
                    row[f"AUROC of {rival}"] = f"{area}\n[{auroc(same.y, same.score):.3f}]"
            facts[title] = {"kind": kind, "rows": len(part.y), "events": events, "auroc": aurocs}
            rows.append(row)
        results.metrics["subgroups"] = facts
        listed = "; ".join(too_small[:12]) + ("; and others" if len(too_small) > 12 else "")
        reason = (
            f"Too small to support a figure (under {MIN_EVENTS} patients with the outcome or "
            f"without): {listed}."
        )
        if not rows:
            raise TooSmall(reason if too_small else "The data records nothing to group by.")
        whole = [name for name in rivals if len(results.held_out[name].y) == len(final.y)]
        caption = "The main model's held-out results by group"
        if any(name in group["auroc"] for group in facts.values() for name in {*rivals} - {*whole}):
            caption += ". Where a rival lacks some rows, [ ] has the main model on the rival's rows"
        blocks = [_plot(results, [FINAL, *whole], facts), Table("subgroups", caption, rows)]
        return [*blocks, *[Note(reason)] * bool(too_small)]

    def _masks(self, results: Results) -> Iterator[tuple[str, str, np.ndarray]]:
        """Each group's kind, title and rows."""
        rows = results.cohort.rows
        for title, group in self.groups.items():
            yield "own", title, group.contains(_values(results.store, results.cohort, group.column))
        age = rows["age_years"].cast(pl.Float64).to_numpy()
        yield "age", "Age under 50", age < 50
        yield "age", "Age 50 to 64", (age >= 50) & (age < 65)
        yield "age", "Age 65 to 79", (age >= 65) & (age < 80)
        yield "age", "Age 80 or over", age >= 80
        for column in (column for column in rows.columns if column.startswith(RACE)):
            title, values = column.removeprefix(RACE).capitalize(), rows[column].cast(float)
            if is_flag(values.to_numpy()):
                yield "race", title.replace("_", ": ", 1), values.to_numpy() == 1
                continue
            for level in values.drop_nulls().unique().sort().head(_MAX_LEVELS):
                yield "race", f"{title}: {level:g}", values.to_numpy() == level
        for column in ("sex", "source", "site", "period"):
            counts = rows[column].drop_nulls().value_counts(name="n").sort("n", column)
            if counts.height > 1:
                for level in sorted(counts[column].tail(_MAX_LEVELS)):
                    mask = rows[column].eq_missing(level).to_numpy()
                    yield column, f"{column.capitalize()}: {level}", mask


def _area(results: Results, held: HeldOut) -> Estimate | None:
    if min(patients_by_class(held.y, held.patients)) < MIN_EVENTS:
        return None
    return results.estimate(discrimination(held.y, held.score), held.patients)["auroc"]


def _plot(results: Results, names: list[str], facts: dict[str, Any]) -> Block:
    caption = (
        "AUROC in each group, with its 95% interval. The dotted line is the main model in all."
    )
    with figure("subgroups", caption, height=1 + 0.3 * len(facts)) as result:
        for offset, name in enumerate(names):
            shift = 0.22 * (offset - (len(names) - 1) / 2)
            estimates = [group["auroc"].get(name, Estimate(np.nan)) for group in facts.values()]
            colour, label = wording.colour(results, name), wording.model_name(results.spec, name)
            draw_intervals(result.axes, estimates, colour, shift, label=label)
        result.axes.axvline(results.scores[FINAL]["auroc"].value, linestyle=":", color=GREY)
        label_rows(result.axes, [title[:45] for title in facts])
        result.axes.set_xlabel("AUROC")
        result.axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    return result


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
        spec, final = results.spec, results.held_out[FINAL]
        require_events(final.y, final.patients, MIN_EVENTS, "DeLong's test")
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
                        "Model": wording.model_name(spec, name),
                        "Against": wording.model_name(spec, other),
                        "Patients": len(once),
                        "Difference in AUROC": f"{difference:+.3f}",
                        "p": wording.p_value(p),
                    }
                )
        caption = "DeLong's test, on one row of each patient for whom both models give a risk"
        nothing = "No two models share enough patients to be compared."
        return [Table("delong", caption, rows)] if rows else [nothing]

"""Checks on the result itself: shuffled labels, other hospitals and years, unknown outcomes."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from pydantic import Field

from sepsismart.engine import identifier
from sepsismart.errors import SepsismartError
from sepsismart.report.page import Block, Note, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.cohort import rows_of
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Analysis, Findings, Results, refitted
from sepsismart.studies.spec import SplitRule, Texts
from sepsismart.studies.splits import LATEST, make_splits, sample_patients
from sepsismart.studies.statistics.metrics import auroc, smaller_class
from sepsismart.studies.training import Training


def _predictions(training: Training, models: list[str]) -> dict[str, Any]:
    return refitted(training, {name: training.risk(training.recipes[name]) for name in models})


class Control(Analysis):
    """Refit `models` on shuffled labels, in the first `folds` folds and on `max_rows` at most."""

    title = "Shuffled-label control"
    models: Texts = [FINAL]
    folds: int | None = Field(default=None, ge=1)
    max_rows: int | None = Field(default=None, ge=100)

    def in_fold(self, training: Training, position: int) -> Any:
        if self.folds is not None and position >= self.folds:
            return None
        seed, split, labels = training.spec.seed, training.split, training.whole.y.copy()
        random = np.random.default_rng([seed, position])
        train = split.train[sample_patients(training.cohort, self.max_rows, seed)]
        for side in (train, split.test):
            labels[side] = random.permutation(labels[side])
        whole, split = training.whole.with_labels(labels), replace(split, train=train)
        return _predictions(
            replace(training, whole=whole, split=split, outer=training), self.models
        )

    def report(self, results: Results, found: Findings) -> list[Block]:
        scores = {name: areas["auroc"] for name, areas in results.pooled(found.folds).items()}
        results.metrics["shuffled_labels"] = {name: {"auroc": s} for name, s in scores.items()}
        rows = [
            {"Model": n, "Real labels": f"{results.scores[n]['auroc']}", "Shuffled labels": f"{s}"}
            for n, s in scores.items()
        ]
        # Three standard errors, so that chance alone seldom raises a false alarm.
        is_leaking = any(s.value - 0.5 > 3 * (s.high - s.low) / 3.92 for s in scores.values())
        verdict = (
            Note("A model predicts shuffled labels. Suspect a leak in the protocol.", "bad")
            if is_leaking
            else Note("No model predicts shuffled labels better than chance allows.", "good")
        )
        sample = f", on at most {self.max_rows:,} training rows" if self.max_rows else ""
        caption = (
            f"AUROC after refitting on shuffled labels, in {len(found.folds)} fold(s){sample}. "
            "This tests the fitting protocol; it cannot reveal a feature that knows the outcome."
        )
        return [verdict, Table("shuffled_labels", caption, rows)]


class Transport(Analysis):
    """Refit `models` with whole hospitals held out, and with the latest period held out."""

    title = "Other hospitals and periods"
    models: Texts = [FINAL]
    folds: int = Field(default=3, ge=2)

    def in_development(self, training: Training) -> Any:
        cohort, disjoint = training.cohort, {"disjoint": training.spec.split.disjoint}
        found: dict[str, Any] = {}
        for column, title, rule in (
            ("site", "Hospitals held out", SplitRule(by="site", folds=self.folds)),
            ("period", "The latest period held out", SplitRule(test={"period": [LATEST]})),
        ):
            if cohort.rows[column].drop_nulls().n_unique() < 2:
                continue
            try:
                splits = make_splits(cohort, rule.model_copy(update=disjoint), training.spec.seed)
            except SepsismartError as refusal:
                found[title] = str(refusal)
                continue
            refits = (replace(training, whole=cohort, split=split) for split in splits)
            found[title] = [_predictions(refit, self.models) for refit in refits]
        return found

    def report(self, results: Results, found: Findings) -> list[Block]:
        if not found.development:
            return [
                "The training data has one hospital and one period, so neither can be held out."
            ]
        rows, notes = [], []
        facts = results.metrics.setdefault("transport", {})
        for title, parts in found.development.items():
            if isinstance(parts, str):
                notes.append(Note(f"{title}: no figure. {parts}", "warning"))
                continue
            y = np.array([label for part in parts for label in part["y"]])
            if smaller_class(y) < 10:
                notes.append(Note(f"{title}: too small to support a figure.", "warning"))
                continue
            facts[title] = results.pooled(parts)
            rows += [
                {"Split": title, "Model": name, "Rows": len(y), "Folds": len(parts)}
                | {"AUROC": f"{scores['auroc']}", "AUPRC": f"{scores['auprc']}"}
                for name, scores in facts[title].items()
            ]
        caption = "Refitted within the development rows, without recalibration"
        return [*[Table("transport", caption, rows)] * bool(rows), *notes]


class UnknownOutcomes(Analysis):
    """Best- and worst-case bounds for a registry's members whose outcome is not known."""

    title = "Unknown outcomes"

    def report(self, results: Results, found: Findings) -> list[Block]:
        store, spec, cohort = results.store, results.spec, results.cohort
        if spec.task or "marts.cohort_registry" not in store.tables:
            return []
        unknown = store.sql(
            "select stays.source, stays.stay_id, stays.site, stays.period from "
            "marts.cohort_registry join marts.stays using (source, stay_id) anti join "
            f"marts.{identifier(spec.training_set[0])} using (source, stay_id) where "
            "list_contains(?, stays.source) order by all",
            [spec.sources],
        )
        if unknown.is_empty():
            return ["The outcome of every member of the cohort is known."]
        for table in ("features_static", "features_registry"):
            values = rows_of(store, table, spec.sources)
            wanted = {*cohort.features, *spec.cohort.where} & set(values.columns)
            values = values.select("source", "stay_id", *wanted - set(unknown.columns))
            unknown = unknown.join(values, on=["source", "stay_id"], how="left")
        for name, bounds in spec.cohort.where.items():
            unknown = unknown.filter(bounds.contains(unknown[name].cast(pl.Float32).to_numpy()))
        held, tested = results.held_out[FINAL], unknown
        for column in spec.split.test or {}:
            levels = cohort.rows[column].gather(held.index).unique().to_list()
            tested = tested.filter(pl.col(column).cast(pl.String).is_in(levels))
        # The saved model never trained on these patients, so its risks for them are held out too.
        risk = np.concatenate([held.risk, results.final.risk(tested)])
        facts = {"Left out": (float(cohort.y.mean()), auroc(held.y, held.risk))}
        for title, label in (("Best case: all survived", 0), ("Worst case: all died", 1)):
            rate = (cohort.y.sum() + label * unknown.height) / (len(cohort) + unknown.height)
            facts[title] = rate, auroc(np.append(held.y, np.full(tested.height, label)), risk)
        results.metrics["unknown_outcomes"] = {
            "patients": unknown.height,
            **{title: {"rate": rate, "auroc": score} for title, (rate, score) in facts.items()},
        }
        rows = [
            {"Unknown outcomes": title, "Mortality": f"{rate:.1%}", "AUROC, final": f"{score:.3f}"}
            for title, (rate, score) in facts.items()
        ]
        text = (
            f"For {unknown.height:,} members of the cohort, {wording.outcome(spec)} cannot be "
            "told. They are in no other figure. The two cases bound mortality; they do not bound "
            "the AUROC."
        )
        return [text, Table("unknown_outcomes", "If their outcomes were known", rows)]

"""Checks on the result itself: shuffled labels, other hospitals and years, unknown outcomes."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from pydantic import Field

from sepsismart.engine import identifier
from sepsismart.errors import SepsismartError
from sepsismart.report.page import Block, Note, Table, percent
from sepsismart.studies.analyses import question, wording
from sepsismart.studies.cohort import rows_of
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Analysis, Findings, Results, refitted
from sepsismart.studies.spec import SplitRule, Texts
from sepsismart.studies.splits import LATEST, make_splits, sample_patients
from sepsismart.studies.statistics.metrics import Estimate, auroc, discrimination, patients_by_class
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
        folds = [split.fold for split in results.splits[: len(found.folds)]]
        rows = []
        for name, shuffled in scores.items():
            real = results.scores[name]["auroc"]
            held = results.held_out[name]
            if not (inside := np.isin(held.fold, folds)).all():
                held = held.where(inside)
                real = results.estimate(discrimination(held.y, held.risk), held.patients)["auroc"]
            model = wording.model_name(results.spec, name)
            rows.append({"Model": model, "Real labels": f"{real}", "Shuffled": f"{shuffled}"})
        sample = f", on at most {self.max_rows:,} training rows" if self.max_rows else ""
        caption = (
            f"AUROC in {wording.first_folds(results, len(folds))}. Each model was fitted again on "
            f"shuffled labels{sample}. This tests the fitting protocol; it cannot reveal a "
            "predictor that knows the outcome."
        )
        return [_verdict(results, scores), Table("shuffled_labels", caption, rows)]


def _verdict(results: Results, scores: dict[str, Estimate]) -> Note:
    def named(names: list[str]) -> str:
        return wording.listing([wording.mention(results.spec, name) for name in names])

    # Three standard errors, so that chance alone seldom raises a false alarm.
    if leaking := [n for n, s in scores.items() if s.value - 0.5 > 3 * (s.high - s.low) / 3.92]:
        return Note(f"On shuffled labels, {named(leaking)} beat chance. Suspect a leak.", "bad")
    if any(np.isnan(score.low) for score in scores.values()):
        return Note("There are too few events for this control to show anything.", "warning")
    text = f"On shuffled labels, {named([*scores])} did no better than chance allows."
    if others := len(results.recipes) - len(scores):
        text += f" Not tested this way: {wording.count(others, 'other model')}."
    return Note(text, "good")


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
            return ["The training data names no two hospitals or periods, so none can be held out."]
        rows, notes = [], []
        facts = results.metrics.setdefault("transport", {})
        for title, parts in found.development.items():
            if isinstance(parts, str):
                notes.append(Note(f"{title}: no figure. {parts}", "warning"))
                continue
            y = np.array([label for part in parts for label in part["y"]])
            patients = np.concatenate([part["patients"] for part in parts])
            if min(patients_by_class(y, patients)) < 10:
                notes.append(Note(f"{title}: too small to support a figure.", "warning"))
                continue
            facts[title] = results.pooled(parts)
            rows += [
                {"Split": title, "Model": wording.model_name(results.spec, name)}
                | {"Rows": len(y), "Folds": len(parts)}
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
            {"Unknown outcomes": title, "Mortality": percent(rate)}
            | {"Main model's AUROC": f"{Estimate(score)}"}
            for title, (rate, score) in facts.items()
        ]
        text = (
            f"For {wording.count(unknown.height, 'member')} of the cohort, "
            f"{question.outcome(results)} cannot be told. They are in no other figure. The two "
            "cases bound mortality; they do not bound the AUROC."
        )
        return [text, Table("unknown_outcomes", "If their outcomes were known", rows)]

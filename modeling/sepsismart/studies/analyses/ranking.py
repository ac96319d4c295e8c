"""Which features the rankers agree on, and how many of them a model needs."""

from typing import Any

import numpy as np
from pydantic import PositiveInt

from sepsismart.errors import SepsismartError
from sepsismart.estimators.fitted import risk_of
from sepsismart.report.figures import GREY, INK, figure
from sepsismart.report.page import Block, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.learners import LEARNERS
from sepsismart.studies.recipes import Recipe
from sepsismart.studies.results import Analysis, Findings, Results, refitted
from sepsismart.studies.spec import Select, unknown
from sepsismart.studies.steps import RANKERS
from sepsismart.studies.study import Study
from sepsismart.studies.training import Training


class _OfTheConsensus(Analysis):
    precedes_results = True

    def check(self, study: Study) -> None:
        if study.spec.steps.select.consensus is None:
            raise SepsismartError(f"The analysis '{self.title}' needs steps.select.consensus.")


class Rankings(_OfTheConsensus):
    title = "Feature rankings"

    def in_fold(self, training: Training, position: int) -> Any:
        steps = training.spec.steps
        ranking = training.ranking(steps)
        return {
            "features": training.cohort.chosen(steps.features),
            "importances": ranking.importances_,
            "rank": ranking.mean_rank_,
            "kept": ranking.support_,
        }

    def report(self, results: Results, found: Findings) -> list[Block]:
        features = np.array(found.folds[0]["features"])
        importances, rank, kept = (
            np.mean([np.array(fold[key], dtype=float) for fold in found.folds], axis=0)
            for key in ("importances", "rank", "kept")
        )
        labels = np.array([results.cohort.names[name] for name in features])
        top = min(15, len(features))
        caption = "Each ranker's importances, averaged over the training folds."
        caption += " Dark ones were selected in most folds." * bool((kept > 0.5).any())
        with figure("rankings", caption, height=3 * (0.7 + 0.17 * top), nrows=3) as result:
            for axes, ranker, values in zip(result.axes, RANKERS, importances, strict=True):
                best = np.argsort(-values, kind="stable")[:top]
                colours = np.where(kept[best] > 0.5, INK, GREY)
                axes.barh(range(top), values[best], color=colours, tick_label=labels[best])
                axes.set(xlabel="Importance", ylim=(top - 0.4, -0.6))
                axes.set_title(wording.capital(wording.spelled(ranker)))
                axes.locator_params(axis="x", nbins=3)
        rows = [
            {
                "Feature": str(labels[i]),
                "Folds that selected it": round(kept[i] * len(found.folds)),
                "Mean rank": float(rank[i]),
            }
            | {
                wording.capital(wording.spelled(ranker)): float(values[i])
                for ranker, values in zip(RANKERS, importances, strict=True)
            }
            for i in np.lexsort((rank, -kept))
        ]
        counts = [sum(fold["kept"]) for fold in found.folds]
        always = [str(features[i]) for i in np.argsort(rank) if kept[i] == 1]
        results.metrics["rankings"] = {"selected_per_fold": counts, "always_selected": always}
        span = " to ".join(map(str, sorted({min(counts), max(counts)})))
        text = (
            f"The rankings were made inside each training fold, and selected {span} of the "
            f"{len(features)} candidates. Selected every time: "
            f"{'; '.join(results.cohort.names[name] for name in always) or 'none'}."
        )
        return [text, result, Table("rankings", "The aggregated ranking", rows, folded=True)]


class TopK(_OfTheConsensus):
    """`sizes` are the numbers of features to try, in the consensus's order."""

    title = "How many features"
    learner: str = "logistic"
    sizes: list[PositiveInt] = list(range(1, 26))

    def check(self, study: Study) -> None:
        super().check(study)
        if self.learner not in LEARNERS:
            raise unknown("learner", self.learner, LEARNERS, "analyses.top_k")

    def in_fold(self, training: Training, position: int) -> Any:
        steps = training.spec.steps
        order = training.ranking(steps).order_
        # Scalers treat each column alone, so one preparation serves every size.
        every = steps.model_copy(update={"select": Select()})
        train, test = (training.prepared(every, is_test=side) for side in (False, True))
        names, risks = np.array(training.cohort.chosen(steps.features)), {}
        for size in sorted({min(size, len(order)) for size in self.sizes}):
            top = order[:size]
            fit = training.learn(
                Recipe(self.learner), train[:, top], training.cohort, names[top].tolist()
            )
            risks[size] = risk_of(fit.model, test[:, top], training.test.rows)
        return refitted(training, risks)

    def report(self, results: Results, found: Findings) -> list[Block]:
        pooled = results.pooled(found.folds, 10, "a curve over the number of features")
        scores = {int(size): areas for size, areas in pooled.items()}
        results.metrics["top_k"] = scores
        caption = (
            f"Held-out AUROC of a {wording.spelled(self.learner)} model on each training fold's "
            "top k features, without resampling, with its 95% interval. The curve chooses nothing "
            "for the other models."
        )
        with figure("top_k", caption, width=6, height=2.9) as result:
            aurocs = [score["auroc"] for score in scores.values()]
            low, high = [a.low for a in aurocs], [a.high for a in aurocs]
            result.axes.fill_between(list(scores), low, high, color=GREY, alpha=0.15, linewidth=0)
            result.axes.plot(list(scores), [a.value for a in aurocs], "o-", color=GREY, ms=3)
            result.axes.set(xlabel="Features, k", ylabel="AUROC")
            result.axes.locator_params(axis="x", integer=True)
            result.axes.grid(axis="y")
        rows = [
            {"Features": size, "AUROC": f"{score['auroc']}", "AUPRC": f"{score['auprc']}"}
            for size, score in scores.items()
        ]
        return [result, Table("top_k", "The curve as a table", rows, folded=True)]

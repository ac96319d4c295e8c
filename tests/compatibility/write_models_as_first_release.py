"""Run by the first release's code: a study folder for each kind of model that it could save.

NAME/ is the folder, and NAME.parquet has rows with the risks, alarms and reasons that it gave.
"""

from unittest import mock

import polars as pl
from sepsismart.studies.explain import explain

from hourly import made_up
from sepsismart.studies import adapt_model, load_final, run_study
from studies.conftest import made_up_stays, write_warehouse

FEW = {"n_estimators": 5}
RAW = {"impute": "none", "scale": "none"}
BOOSTERS = [
    {"learner": "xgboost", "params": FEW, "steps": RAW},
    {"learner": "lightgbm", "params": FEW, "steps": {"resample": "subset_smote"}},
    {"learner": "catboost", "params": {"iterations": 5}, "steps": {"select": {"correlation": 2}}},
]
OTHERS = [
    *({"learner": name} for name in ("lda", "qda", "rda", "entropy_tree")),
    *({"learner": n, "params": FEW} for n in ("random_forest", "adaboost", "gradient_boosting")),
    {"learner": "bagging", "params": FEW, "steps": {"impute": "mean", "scale": "minmax"}},
    {"learner": "hist_boosting", "params": {"max_iter": 5}},
    {"learner": "mlp", "params": {"max_iter": 5}, "steps": {"scale": "quantile"}},
    {"learner": "points", "steps": {"scale": "none", "select": {"backward": {}}}},
    {"learner": "logistic", "steps": {"impute": "mice", "select": {"consensus": {"top": 3}}}},
    {"learner": "extra_trees", "params": FEW, "steps": {"resample": "smote_tomek"}},
]
FINALS = {
    "boosters": {"base": BOOSTERS},
    "stack": {"base": [*OTHERS, {"base": BOOSTERS}], "meta": "logistic", "calibrate": False},
}
QUIET = {"jobs": 1, "progress": False}


def record(name, rows):
    final, rows = load_final(name), rows.head(40)
    risk, reasons = final.risk(rows), explain(final, final.matrix(rows.head(2))).values.tolist()
    answers = {"risk": risk, "alarm": final.alarms(risk), "reasons": reasons + [None] * 38}
    rows.hstack(pl.DataFrame(answers)).write_parquet(f"{name}.parquet")


with mock.patch("matplotlib.figure.Figure.savefig", lambda *args, **options: None):
    stays = made_up_stays()
    registry = write_warehouse("registry.duckdb", stays)
    for name, final in FINALS.items():
        spec = {"name": name, "training_set": "train_mortality_28d", "analyses": {}}
        spec |= {"final": final | {"alarm": 0.3}, "split": {"test": {"source": "south"}}}
        run_study(spec, out=name, warehouse=registry, **QUIET)
        record(name, stays)

    hours = made_up.made_up_hours()
    options = {"warehouse": made_up.write_warehouse("hourly.duckdb", hours), "quick": True, **QUIET}
    small = {"split": {"folds": 2}, "analyses": {"shap": None, "ward": None}}
    run_study(
        "early-warning", out="warning", settings=small | {"cohort": {"sites": "A"}}, **options
    )
    adapt_model("warning", out="adapted", sites=["B"], settings=small, **options)
    record("warning", hours)
    record("adapted", hours)

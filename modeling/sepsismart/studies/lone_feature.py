"""A feature that all but equals the label is a leak, and no result that used it would be true."""

import math

import numpy as np
from scipy.stats import rankdata

from sepsismart.errors import SepsismartError
from sepsismart.studies.cohort import Cohort
from sepsismart.studies.spec import Spec
from sepsismart.studies.splits import development_rows

_ROWS_A_CLASS = 2000
# Among a handful of patients, some feature separates the classes by luck.
_LUCK = 0.001


def refuse_copied_labels(cohort: Cohort, spec: Spec) -> None:
    rows = development_rows(cohort, spec.split)
    y, patients = cohort.y[rows], cohort.patients[rows]
    counts = [len(np.unique(patients[y == label])) for label in (0, 1)]
    if math.comb(sum(counts), min(*counts, 50)) < len(cohort.features) / _LUCK:
        return
    draw = np.random.default_rng(0)
    ones, zeros = (draw.permutation(rows[y == label])[:_ROWS_A_CLASS] for label in (1, 0))
    X = cohort.values[np.concatenate([ones, zeros])]
    # Being missing can give the label away too, so it is ranked both first and last.
    ranks = [rankdata(np.nan_to_num(X, nan=end), axis=0) for end in (-np.inf, np.inf)]
    aurocs = [(r[: len(ones)].mean(axis=0) - (len(ones) + 1) / 2) / len(zeros) for r in ranks]
    best = 0.5 + np.abs(np.array(aurocs) - 0.5).max(axis=0)
    if len(copies := np.flatnonzero(best > spec.cohort.max_feature_auroc)):
        named = ", ".join(f"{cohort.features[at]} (AUROC {best[at]:.3f})" for at in copies[:5])
        raise SepsismartError(
            f"A feature all but equals the label by itself: {named}. That is nearly always a leak. "
            "Remove it from the task, or list it under features.exclude in the spec. If it really "
            "is known in time, give --set cohort.max_feature_auroc=1."
        )

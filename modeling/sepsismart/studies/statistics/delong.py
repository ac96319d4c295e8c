"""DeLong's test of two AUROCs on the same patients, by Sun and Xu's midranks (2014)."""

import numpy as np
from scipy import stats

from sepsismart.studies.statistics.metrics import Estimate


def delong(y: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[Estimate, float]:
    """The first AUROC minus the second, with its 95% interval, and the two-sided p-value."""
    scores, case = np.array([first, second]), y == 1
    ranks = stats.rankdata(scores, axis=1)
    differences = []
    for group, others in ((case, (~case).sum()), (~case, case.sum())):
        placements = (ranks[:, group] - stats.rankdata(scores[:, group], axis=1)) / others
        differences.append(placements[0] - placements[1])
    difference = float(differences[0].mean())
    error = float(np.sqrt(sum(d.var(ddof=1) / len(d) for d in differences)))
    margin = stats.norm.ppf(0.975) * error
    p_value = 2 * stats.norm.sf(abs(difference) / error) if error else float(difference == 0)
    return Estimate(difference, difference - margin, difference + margin), float(p_value)

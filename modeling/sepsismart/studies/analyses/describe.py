"""Who is in the cohort, and what is missing."""

from typing import Any

import numpy as np
from scipy import stats

from sepsismart.report.figures import BLUE, RED, figure, label_rows
from sepsismart.report.page import Block, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.results import Analysis, Findings, Results

# A summary of fewer values than this comes close to showing them.
MIN_VALUES = 5
_SHOWN_OPEN = 25


def is_flag(values: np.ndarray) -> bool:
    return bool(np.isin(values[~np.isnan(values)], (0, 1)).all())


def chi_square_p(flag: np.ndarray, y: np.ndarray) -> float | None:
    """Fisher's exact test takes over where an expected count is below 5."""
    table = np.bincount(2 * y + flag.astype(int), minlength=4).reshape(2, 2)
    if not (table.sum(axis=0).all() and table.sum(axis=1).all()):
        return None
    test = stats.chi2_contingency(table, correction=False)
    return float(test.pvalue if test.expected_freq.min() >= 5 else stats.fisher_exact(table).pvalue)


class TableOne(Analysis):
    title = "Table 1"
    precedes_results = True

    def report(self, results: Results, found: Findings) -> list[Block]:
        cohort = results.cohort
        names = wording.class_names(results.spec)
        groups = {"All": cohort.y >= 0, names[0]: cohort.y == 0, names[1]: cohort.y == 1}
        rows, facts = [], {}
        for name, column in zip(cohort.features, cohort.X.T, strict=True):
            known = ~np.isnan(column)
            values, y, flag = column[known].astype(float), cohort.y[known], is_flag(column)
            facts[name] = {title: _facts(values[mask[known]]) for title, mask in groups.items()}
            if flag:
                p = chi_square_p(values, y)
            elif len(np.unique(y)) == 2:
                p = stats.mannwhitneyu(values[y == 0], values[y == 1]).pvalue
            else:
                p = None
            facts[name]["p_value"] = p
            rows.append(
                {"Feature": cohort.label_of(name), "Missing": int((~known).sum())}
                | {
                    f"{title} (n={mask.sum():,})": _summary(facts[name][title], flag)
                    for title, mask in groups.items()
                }
                | {"p": wording.p_value(p)}
            )
        results.metrics["table_one"] = facts
        caption = (
            "Mean ± SD over median [quartiles], with the rank-sum test. Flags: count (share), "
            "with the chi-square test, or Fisher's for small counts. p-values are not adjusted."
        )
        if len(rows) <= _SHOWN_OPEN:
            return [Table("table_one", caption, rows)]
        p_values = [facts[name]["p_value"] for name in cohort.features]
        strongest = np.argsort(np.array(p_values, dtype=float), kind="stable")[:12]
        first = [i for i, name in enumerate(cohort.features) if name in ("age_years", "is_male")]
        short = [rows[i] for i in dict.fromkeys([*first, *strongest])]
        return [
            Table("table_one_short", f"Age, sex and the clearest differences. {caption}", short),
            Table("table_one", f"All {len(rows)} features", rows, folded=True),
        ]


def _facts(values: np.ndarray) -> Any:
    if len(values) < MIN_VALUES:
        return None
    quartiles = np.quantile(values, [0.25, 0.5, 0.75])
    return {
        "n": len(values),
        "mean": values.mean(),
        "sd": values.std(ddof=1),
        "quartiles": quartiles,
    }


def _summary(facts: Any, flag: bool) -> str | None:
    if facts is None:
        return None
    if flag:
        return f"{round(facts['mean'] * facts['n']):,} ({facts['mean']:.2%})"
    low, median, high = (wording.number(float(f"{value:.3g}")) for value in facts["quartiles"])
    mean, sd = wording.number(facts["mean"]), wording.number(facts["sd"])
    return f"{mean} ± {sd}\n{median} [{low}, {high}]"


class Missingness(Analysis):
    title = "Missing values"
    precedes_results = True

    def report(self, results: Results, found: Findings) -> list[Block]:
        cohort, names = results.cohort, wording.class_names(results.spec)
        missing = np.isnan(cohort.X)
        shares = np.array([missing[cohort.y == label].mean(axis=0) for label in (0, 1)])
        overall = missing.mean(axis=0)
        order = [i for i in np.argsort(-overall, kind="stable") if overall[i]]
        if not order:
            return ["No value is missing."]
        p_values = {i: chi_square_p(missing[:, i], cohort.y) for i in order}
        shown = order[:25]
        caption = "The features that are missing most often, by outcome."
        with figure("missingness", caption, height=0.9 + 0.18 * len(shown)) as result:
            for share, name, colour in zip(shares, names, (BLUE, RED), strict=True):
                result.axes.plot(
                    100 * share[shown], range(len(shown)), "o", color=colour, label=name
                )
            label_rows(result.axes, [cohort.features[i] for i in shown])
            result.axes.set(xlabel="Missing, %", xlim=(-2 * shares.max(), 105 * shares.max()))
            result.axes.grid()
            result.axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
        rows = [
            {"Feature": cohort.features[i], "All": f"{overall[i]:.1%}"}
            | {name: f"{share[i]:.1%}" for name, share in zip(names, shares, strict=True)}
            | {"p": wording.p_value(p_values[i])}
            for i in order
        ]
        related = sum(p is not None and p < 0.05 / len(order) for p in p_values.values())
        text = (
            f"{overall.mean():.1%} of values are missing, and {(~missing.any(axis=1)).mean():.1%} "
            f"of rows are complete. For {related} of the {len(order)} incomplete features, being "
            "missing goes with the outcome (after Bonferroni's correction), and so is not "
            "completely at random."
        )
        return [text, result, Table("missingness", "Missing values by feature", rows, folded=True)]

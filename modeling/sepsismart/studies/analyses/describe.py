"""Who is in the cohort, and what is missing."""

import numpy as np

from sepsismart.report.figures import GREY, INK, figure, label_rows
from sepsismart.report.page import Block, Table, cell
from sepsismart.report.table_one import characteristic, chi_square_p, is_flag
from sepsismart.studies.analyses import question, wording
from sepsismart.studies.results import Analysis, Findings, Results

_SHOWN_OPEN = 25


class TableOne(Analysis):
    title = "Table 1"
    precedes_results = True

    def report(self, results: Results, found: Findings) -> list[Block]:
        cohort = results.cohort
        names = wording.class_names(results.spec)
        rows, facts = [], {}
        for name, column in zip(cohort.features, cohort.X.T, strict=True):
            cells, facts[name] = characteristic(column, cohort.y, names, is_flag(column))
            rows.append({"Feature": cohort.label_of(name)} | cells)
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
        # The test assumes independent rows, which a stay's hours are not.
        tested = [] if question.is_repeated(cohort) else order
        p_values = {i: chi_square_p(missing[:, i], cohort.y) for i in tested}
        shown = order[:25]
        caption = "The features that are missing most often, by outcome."
        with figure("missingness", caption, height=0.9 + 0.18 * len(shown)) as result:
            for share, name, colour in zip(shares, names, (GREY, INK), strict=True):
                result.axes.plot(
                    100 * share[shown], range(len(shown)), "o", color=colour, label=name
                )
            label_rows(result.axes, [cohort.names[cohort.features[i]] for i in shown])
            result.axes.set(xlabel="Missing, %", xlim=(-2 * shares.max(), 105 * shares.max()))
            result.axes.grid()
            result.axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
        rows = [
            {"Feature": cohort.names[cohort.features[i]], "All": f"{overall[i]:.1%}"}
            | {name: f"{share[i]:.1%}" for name, share in zip(names, shares, strict=True)}
            | ({"p": cell(wording.p_value(p_values[i]))} if tested else {})
            for i in order
        ]
        related = sum(p is not None and p < 0.05 / len(order) for p in p_values.values())
        text = (
            f"{overall.mean():.1%} of values are missing, and {(~missing.any(axis=1)).mean():.1%} "
            "of rows are complete."
        )
        incomplete = wording.count(len(order), "incomplete predictor")
        if related:
            text += (
                f" For {related} of the {incomplete}, being missing goes with the outcome (after "
                "Bonferroni's correction), and so is not completely at random."
            )
        elif tested:
            text += (
                f" Among the {incomplete}, no link between being missing and the outcome is "
                "beyond chance. That does not prove that values are missing at random."
            )
        return [text, result, Table("missingness", "Missing values by feature", rows, folded=True)]

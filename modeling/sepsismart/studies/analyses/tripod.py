"""The TRIPOD+AI checklist (Collins et al., BMJ 2024;385:e078378), filled in from the run."""

import numpy as np
import polars as pl

from sepsismart.estimators.alarms import alarm_rule
from sepsismart.report.page import Section, Table, percent
from sepsismart.studies.analyses import flow, overview, question, wording
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Results
from sepsismart.studies.splits import development_rows
from sepsismart.studies.training_sets import about

# Each item's topic, and what a run cannot know of it.
_ITEMS = {
    "1": ("Title", ""),
    "2": ("Abstract", "Write it from the Summary."),
    "3a": ("Context and rationale", "Why this model is needed."),
    "3b": ("Population and purpose", "Who will use it, and for which decision."),
    "3c": ("Known inequalities", "Those known for this outcome."),
    "4": ("Objectives", ""),
    "5a": ("Sources of data", "Why this data, and whom it represents."),
    "5b": ("Dates", "The first and last dates of admission, and the end of follow-up."),
    "6a": ("Setting", "The hospitals' kind and location."),
    "6b": ("Eligibility", ""),
    "6c": ("Treatments", ""),
    "7": ("Data preparation", ""),
    "8a": ("Outcome", "Why this outcome, and whether it is recorded alike in every group."),
    "8b": ("Outcome assessors", "Who judged the outcome, if anyone did."),
    "8c": ("Blinding of the outcome", "Whether those who recorded it knew the predictors."),
    "9a": ("Choice of predictors", ""),
    "9b": ("Predictors", ""),
    "9c": ("Predictor assessors", "Who recorded those that need judgement."),
    "10": ("Sample size", "Why that is enough."),
    "11": ("Missing data", ""),
    "12a": ("Use of the data", ""),
    "12b": ("Handling of predictors", ""),
    "12c": ("Model building", "Why this model, and whether results shaped the spec."),
    "12d": ("Differences between sites", ""),
    "12e": ("Measures", ""),
    "12f": ("Model updating", ""),
    "12g": ("Computing predictions", ""),
    "13": ("Class imbalance", ""),
    "14": ("Fairness", ""),
    "15": ("Model output", ""),
    "16": ("Training against testing", ""),
    "17": ("Ethical approval", "The committee, and consent or its waiver."),
    "18a": ("Funding", "The funders and their role."),
    "18b": ("Conflicts of interest", "Each author's."),
    "18c": ("Protocol", "Where it can be read, if there is one."),
    "18d": ("Registration", "The register and number, if any."),
    "18e": ("Data sharing", "How others can get the data."),
    "18f": ("Code sharing", "Where you publish study.yml."),
    "19": ("Patient and public involvement", "How they took part, if they did."),
    "20a": ("Flow of participants", ""),
    "20b": ("Characteristics", ""),
    "20c": ("Training and test patients compared", ""),
    "21": ("Numbers in each analysis", ""),
    "22": ("The full model", "The terms on which you share it."),
    "23a": ("Performance", ""),
    "23b": ("Performance by site", ""),
    "24": ("Results of updating", ""),
    "25": ("Interpretation", "What the results mean, beside earlier studies."),
    "26": ("Limitations", "Those of your data and setting."),
    "27a": ("Poor or missing inputs", "What a user should do about them."),
    "27b": ("Users", "What they must do and know."),
    "27c": ("Next steps", "The research that should follow."),
}


def section(results: Results, shown: list[Section]) -> Section:
    titles = {part.title for part in shown if part.blocks}
    answers = _data(results, titles) | _methods(results, titles) | _findings(results)
    rows = []
    for item, (topic, question_left) in _ITEMS.items():
        answer = answers.get(item)
        left = question_left or ("" if answer else "This run did not look at it.")
        rows.append(
            {"Item": f"Item {item}. {topic}"}
            | ({"This study": answer} if answer else {})
            | ({"For the authors": left} if left else {})
        )
    text = (
        "TRIPOD+AI (BMJ 2024;385:e078378) lists what a paper on a prediction model should report. "
        "The run has filled in what it knows, and tables/tripod.csv has a copy to complete."
    )
    return Section("Methods: TRIPOD+AI checklist", [text, Table("tripod", "The 27 items", rows)])


def _data(results: Results, titles: set[str]) -> dict[str, str]:
    spec, cohort = results.spec, results.cohort
    rows, features = cohort.rows, len(cohort.features)
    sites, periods = rows["site"].drop_nulls().n_unique(), rows["period"].drop_nulls().sort()
    treatments = sum(bool(cohort.catalog[name]["is_treatment"]) for name in cohort.features)
    taught = development_rows(cohort, spec.split)
    findings = overview.quality_findings(results)
    missing = np.isnan(cohort.values[:: max(1, len(cohort) // 50_000)]).mean()
    aim = f"a model that predicts {question.outcome(results)}"
    kind = about(spec.training_set[0])
    role = {"cohort_sepsis3": "cohort_definition", "cohort_at_risk": "onset_definition"}
    chosen = results.stamp["variables"].get(role.get(kind.cohort or ""))
    answers = {
        "1": f"Development and evaluation of {aim}.",
        "3a": f"Prognostic. {f'It follows {spec.reference}.' if spec.reference else ''}".strip(),
        "3b": question.who(results),
        "4": f"To develop {aim}, and to evaluate it by {wording.validation(spec)}.",
        "5a": f"Existing records of {question.sources(results)}.",
        "6a": f"The data names {wording.count(sites, 'site')}." if sites else "",
        "6b": "; ".join(step["Step"] for step in flow.steps_of(results)) + ".",
        "6c": f"{treatments} of the {features:,} candidate predictors reflect treatment. What was "
        "given after a prediction is not allowed for.",
        "7": "Values were converted to one unit, and implausible ones were rejected, by the same "
        "rules for all patients. "
        + (
            "Quality was not checked."
            if findings is None
            else f"The quality checks gave {wording.count(len(findings), 'finding')}."
        ),
        "8a": f"{wording.capital(question.outcome(results))}."
        + f" Sepsis follows the definition {chosen}." * bool(chosen),
        "9a": f"{features:,} candidates: the columns that the spec allows and that are known at "
        f"the prediction time. {len(cohort.left_out):,} others were left out unseen by any model.",
        "9b": f"The table of predictors defines each. Time of prediction: {question.when(results)}",
        "10": f"Everyone eligible was used. The saved model learns from "
        f"{question.size(results, taught)}: {question.events(results, taught) / features:.2f} "
        "events for each candidate predictor.",
        "11": f"{percent(missing)} of values are missing. Item 12c says how a model fills them, "
        "from training rows only; one that does not treats missing as a value of its own. Rows "
        "with an unknown outcome are left out.",
        "20a": f"See Cohort: {question.size(results)}.",
        "20b": "See Table 1." if "Table 1" in titles else "",
        "21": f"Saved model: {question.size(results, taught)}. "
        f"Testing: {question.size(results, results.held_out[FINAL].index)}.",
    }
    if len(periods):
        span = dict.fromkeys([periods[0], periods[-1]])
        answers["5b"] = f"Period: {' to '.join(span)}."
    return answers


def _methods(results: Results, titles: set[str]) -> dict[str, str]:
    spec, recipe, stamp = results.spec, results.recipes[FINAL], results.stamp
    parts = list(recipe.parts())
    rule = alarm_rule(recipe.alarm)
    how = "the outcome's rate in training" if isinstance(recipe.alarm, str) else "the spec's choice"
    how = f"chosen for {rule.description}, on training patients only" if rule else how
    ways = sorted({wording.spelled(way) for p in parts for way in p.steps.resample} - {"none"})
    scales = wording.listing(sorted({p.steps.scale for p in parts}))
    is_calibrated = spec.final.calibrate or recipe.learner.endswith("y_boosting")
    is_updated = any(part.learner == "adapted_boosting" for part in parts)
    groups = dict.fromkeys(g["kind"] for g in results.metrics.get("subgroups", {}).values())
    kinds = [kind for kind in groups if kind in ("age", "sex", "race")]
    by_site = ["Subgroups"] * ("site" in groups)
    by_site += ["Other hospitals and periods"] * (
        "Hospitals held out" in results.metrics.get("transport", {})
    )
    by_site += ["Transfer"] * ("transfer" in results.metrics)
    sites = f"See {wording.listing(by_site)}." if by_site else "No result by site is given."
    is_external = bool(spec.split.test) or spec.split.by != "patient"
    return {
        "12a": f"{wording.capital(wording.validation(spec))}"
        + f" ({len(results.splits)} folds)" * (not spec.split.test)
        + ". No patient is on both sides, and every step is fitted on training rows only.",
        "12b": f"Predictors enter as numbers, and categories as flags. Scaling: {scales}.",
        "12c": f"The main model is {wording.pipeline(recipe)}. study.yml has its settings.",
        "12d": sites,
        "12e": "AUROC, AUPRC, Brier score, calibration slope and intercept, and the alarms' rates"
        + ", net benefit" * ("Decision curves" in titles)
        + ", utility and alarm burden" * ("ward" in results.metrics)
        + f". Intervals and paired differences come from {spec.bootstrap} bootstrap samples of "
        "the test patients, and do not reflect the choice of training patients.",
        "12f": "A saved model was adapted to these patients, within each training fold."
        if is_updated
        else "The main model was not changed after testing.",
        "12g": "Each held-out risk comes from the model of its own fold. predictions.parquet "
        "holds them.",
        "13": f"The main model's training rows were balanced by {wording.listing(ways)}. No test "
        "row is resampled."
        if ways
        else "The main model learns from every hour near an onset and a weighted sample of the "
        "others. No test row is resampled."
        if recipe.learner in ("utility_boosting", "adapted_boosting")
        else "The main model's classes were not balanced.",
        "14": (f"Subgroups has results by {wording.listing(kinds)}." if kinds else "Not assessed.")
        + " No model was adjusted for it.",
        "15": f"A risk, {'' if is_calibrated else 'not '}recalibrated on training patients. The "
        f"saved model alarms from a risk of {percent(results.final.threshold)}, which is {how}.",
        "16": f"They differ by design: {wording.validation(spec)}. Eligibility, outcome and "
        "predictors are defined alike."
        if is_external
        else "No difference: both are random parts of one cohort.",
        "18f": f"study.yml repeats the study. Seed {spec.seed}; warehouse "
        f"{stamp['warehouse_fingerprint'][:12]}; "
        + ", ".join(f"{name} {version}" for name, version in stamp["versions"].items()),
        "20c": _compared(results) if spec.split.test else "Every patient serves for both.",
        "23b": sites,
        "24": "See Performance." if is_updated else "There was no updating.",
    }


def _findings(results: Results) -> dict[str, str]:
    held, scores = results.held_out[FINAL], results.scores[FINAL]
    limits = [
        overview.SYNTHETIC * results.stamp["is_synthetic"],
        overview.caution(held.y, held.patients),
        "Routine records reflect local practice, and treatment changes outcomes. The model was not "
        "tested in use, and says nothing of causes.",
    ]
    return {
        "22": "The study's folder holds it, and `sepsismart score` applies it.",
        "23a": f"AUROC {scores['auroc']}; AUPRC {scores['auprc']}; Brier score {scores['brier']}; "
        f"calibration slope {scores['calibration_slope']:.2f} and intercept "
        f"{scores['calibration_intercept']:.2f}."
        + " See also Subgroups."
        * bool(results.metrics.get("subgroups")),
        "26": " ".join(filter(None, limits)),
        "27a": "The model gives a risk with any predictor missing, as in item 11.",
    }


def _compared(results: Results) -> str:
    split, lines = results.splits[0], []
    for side, index in (("Training", split.train), ("Test", split.test)):
        rows = results.cohort.rows[index]
        people = rows.unique("patient", keep="first")
        age, male = people.select(pl.median("age_years"), (pl.col("sex") == "male").mean()).row(0)
        parts = [f"outcome in {percent(results.cohort.y[index].mean())} of rows"]
        parts += [] if age is None else [f"median age {age:.0f}"]
        parts += [] if male is None else [f"{male:.0%} male"]
        lines.append(f"{side}: {', '.join(parts)}.")
    return " ".join(lines)

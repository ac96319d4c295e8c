"""The head of a report: what was asked, the answer, and what is wrong with the data."""

import textwrap

import numpy as np

from sepsismart.report.page import Block, Facts, Highlights, Note, Section, percent
from sepsismart.studies.analyses import question, wording
from sepsismart.studies.baselines import BASELINE
from sepsismart.studies.recipes import FINAL
from sepsismart.studies.results import Results
from sepsismart.studies.splits import ENOUGH_EVENTS, LATEST
from sepsismart.studies.statistics.metrics import patients_by_class
from sepsismart.studies.study import Study
from sepsismart.studies.training_sets import about, follow_up

_NAMES_SHOWN = 4
# With fewer patients of either class, a bootstrap's interval is too narrow to judge by.
_FEWEST_TO_JUDGE = 10
SUBTITLE = "For research only; not a medical device."
SYNTHETIC = (
    "The data is synthetic. These figures show that the software runs, and nothing clinical."
)


def warnings_of(study: Study, too_small: str) -> tuple[list[Block], list[Block]]:
    """One line to go above the answer, which a phone must show too, and the notes in full."""
    notes = [Note(text, "warning") for text in (SYNTHETIC * study.stamp["is_synthetic"], too_small)]
    findings = quality_findings(study)
    short = ["synthetic data"] * study.stamp["is_synthetic"] + ["few patients"] * bool(too_small)
    short += [wording.count(len(findings), "quality finding")] if findings else []
    if findings is None:
        findings = [Note("The warehouse's quality was not checked. Run sepsismart check.")]
    is_bad = any(note.tone == "bad" for note in findings)
    head = Note(f"Caution: {', '.join(short)}.", "bad" if is_bad else "warning")
    return [head] if short else [], [note for note in [*notes, *findings] if note.text]


def quality_findings(study: Study) -> list[Note] | None:
    """None if the warehouse was not checked."""
    if "quality.findings" not in study.store.tables:
        return None
    findings = study.store.sql(
        "select source, severity, message from quality.findings"
        " where source is null or list_contains(?, source) order by all",
        [study.spec.sources],
    )
    return [
        Note(
            f"Quality {severity}{f' in {source}' if source else ''}: {message}",
            "bad" if severity == "failure" else "warning",
        )
        for source, severity, message in findings.iter_rows()
    ]


def summary(results: Results) -> Section:
    held, final = results.held_out[FINAL], results.scores[FINAL]
    head, notes = warnings_of(results, caution(held.y, held.patients))
    observed = f"{percent(final['observed_rate'].value)} observed"
    items = [("Mean predicted risk", percent(final["mean_risk"].value), observed)]
    if np.isfinite(final["auroc"].low):
        area = final["auroc"]
        items.insert(0, ("AUROC", f"{area.value:.3f}", f"95% CI {area.interval()}"))
    blocks = [*head, Facts(facts(results)), *notes, Highlights([*items, *results.highlights])]
    blocks += _details(results)
    blocks += [Note(" ".join(lines))] if (lines := _left_out(results)) else []
    if about(results.spec.training_set[0]).cohort == "cohort_sepsis_coded":
        text = "This study is retrospective: diagnosis codes choose the cohort after discharge."
        blocks.append(Note(text))
    return Section("Summary", blocks)


def summary_text(results: Results) -> str:
    held = results.held_out[FINAL]
    lines = [SYNTHETIC * results.stamp["is_synthetic"], caution(held.y, held.patients)]
    lines += [f"{label}: {text}" for label, text in facts(results).items()]
    lines += [*_details(results), *_left_out(results), *_columns_left_out(results)]
    return "\n".join(textwrap.fill(line, 100) for line in lines if line)


def facts(results: Results) -> dict[str, str]:
    found = question.facts(results) | {
        "Tested on": f"{question.size(results, results.held_out[FINAL].index)}.",
        "Result": f"The main model has an AUROC of {results.scores[FINAL]['auroc']}: the chance "
        "that it ranks a case above a non-case. Guessing gives 0.5.",
    }
    if (score := _best_score(results)) is None:
        return found | {"Best bedside score": "This study has none to compare with."}
    return found | {"Best bedside score": against(results, score)}


def against(results: Results, name: str) -> str:
    """The named model beside the main one, on the rows that both predict."""
    group = results.group_of(name)
    own, main = (group.scores[model]["auroc"].value for model in (name, FINAL))
    subject = wording.mention(results.spec, name)
    if min(patients_by_class(group.final.y, group.final.patients)) < _FEWEST_TO_JUDGE:
        return f"Too few patients with the outcome or without it to compare with {subject}."
    text = f"{wording.capital(subject)} has an AUROC of {own:.3f}."
    if len(group.final.y) < len(results.held_out[FINAL].y):
        where = (
            wording.tested_on(results, group)
            if name in results.recipes
            else "the rows that have it"
        )
        text = f"{text[:-1]} in {where}, where the main model has {main:.3f}."
    return f"{text} {wording.lead(group.lead[name])}"


def _best_score(results: Results) -> str | None:
    """A spec's baselines may also be plain columns, such as the hours in the ICU."""
    scores = [BASELINE + name for name in results.cohort.rising]
    return next((name for name in results.baselines if name in scores), None)


def _details(results: Results) -> list[str]:
    spec, held, final = results.spec, results.held_out[FINAL], results.scores[FINAL]
    text = (
        "The main model is the one that this study saves, which its spec and files call 'final'. "
        f"It was tested by {wording.validation(spec)}, and so never on a patient whom it had seen."
    )
    periods = results.cohort.rows["period"].gather(held.index).unique().sort()
    if (spec.split.test or {}).get("period") == [LATEST] and len(periods) > 1:
        text += (
            f" The latest period alone is too small to judge, so {', '.join(periods)} are tested "
            "together."
        )
    text += (
        f" Its alarms have a sensitivity of {percent(final['recall'].value, 0)} and a specificity "
        f"of {percent(final['specificity'].value, 0)}"
        f"{', counting every prediction' * question.is_repeated(results.cohort)}. "
        "Brackets hold 95% confidence intervals."
    )
    rivals = [*results.headline_models[1:], *results.baselines[:1]]
    compared = [against(results, n) for n in rivals if n != _best_score(results)]
    return [text, *compared, *results.statements]


def _left_out(results: Results) -> list[str]:
    """The patients and models that the user might have expected in the study."""
    spec, lines = results.spec, list(results.cohort.notes)
    known, members = follow_up(results.store, spec.training_set[0], spec.sources)
    if known < members:
        lines.append(f"Left out for an unknown outcome: {members - known:,} of {members:,} stays.")
    return lines + [
        f"Left out: {', '.join(n for n, why in results.left_out.items() if why == reason)}. "
        f"{reason}"
        for reason in dict.fromkeys(results.left_out.values())
    ]


def _columns_left_out(results: Results) -> list[str]:
    left_out, lines = results.cohort.left_out, []
    for reason in dict.fromkeys(left_out.values()):
        names = [name for name, why in left_out.items() if why == reason]
        more = f" and {len(names) - _NAMES_SHOWN:,} more" * (len(names) > _NAMES_SHOWN)
        lines.append(f"Columns left out as {reason}: {', '.join(names[:_NAMES_SHOWN])}{more}.")
    return lines


def caution(y: np.ndarray, patients: np.ndarray) -> str:
    # In an hourly set, a patient with the outcome has rows without it too.
    with_event = patients_by_class(y, patients)[1]
    without = len(np.unique(patients)) - with_event
    if min(without, with_event) >= ENOUGH_EVENTS:
        return ""
    return (
        f"The cohort is too small to support these figures: {with_event:,} held-out patients with "
        f"the outcome and {without:,} without, where about {ENOUGH_EVENTS} of each are needed. "
        "Expect other figures in other patients."
    )

"""What `sepsismart explain` says of a stay beside sepsis: its organs and its outcomes."""

from collections.abc import Iterator
from typing import Any

from sepsismart.quality.admission import hours
from sepsismart.report.page import Table
from sepsismart.store import Store

_MARTS = ("scores_first_day", "label_aki", "label_coagulopathy", "label_outcomes")
_SUPPORTS = {"ventilator": "the ventilator", "vasopressor": "vasopressors", "dialysis": "dialysis"}
_UNKNOWN = "cannot be told"
Row = dict[str, Any]
# A question, its answer, and what the answer rests on.
Answer = tuple[str, Any, str | None]


def course(store: Store, source: str, stay_id: str) -> list[Table]:
    """Nothing for a stay with no hours, or a warehouse that was built without these marts."""
    if any(f"marts.{mart}" not in store.tables for mart in _MARTS):
        return []
    found = []
    for mart in _MARTS:
        query = f"from marts.{mart} where source = ? and stay_id = ?"
        if (rows := store.sql(query, [source, stay_id])).is_empty():
            return []
        found.append(rows.row(0, named=True))
    scores, kidneys, clotting, outcomes = found
    answers = [_sofa2(scores), _kidneys(kidneys), *_clotting(clotting), *_outcomes(outcomes)]
    lines = [
        {"question": question, "answer": _word(answer), "because": because or ""}
        for question, answer, because in answers
    ]
    return [Table("course", "Organs and outcomes", lines)]


def _word(answer: Any) -> str:
    if isinstance(answer, bool):
        return "yes" if answer else "no"
    return _UNKNOWN if answer is None else f"{answer:g}"


def _sofa2(scores: Row) -> Answer:
    parts = [
        f"{name.removeprefix('sofa2_')} {'not measured' if points is None else points}"
        for name, points in scores.items()
        if name.startswith("sofa2_")
    ]
    return "SOFA-2 of the first day", scores["sofa2"], ", ".join(parts)


def _kidneys(row: Row) -> Answer:
    criteria = {
        "creatinine": "stage {stage_creatinine} by a creatinine of {creatinine:.3g} mg/dL "
        "against {baseline_creatinine:.3g}",
        "urine": "stage {stage_urine} by urine",
        "dialysis": "dialysis",
    }
    met = [
        f"{text.format_map(row)}, first at {hours(row[f'{name}_minute'])}"
        for name, text in criteria.items()
        if row["stage"] and row[f"{name}_minute"] is not None
    ]
    if row["lowest_urine_flow"] is not None:
        met.append(f"lowest flow of urine {row['lowest_urine_flow']:.2f} mL/kg/h")
    return "KDIGO stage", row["stage"], "; ".join(met if row["stage"] else [row["reason"], *met])


def _clotting(row: Row) -> Iterator[Answer]:
    for question, flag, score, onset in [
        ("Sepsis-induced coagulopathy", "has_sic", "sic", "sic_onset_minute"),
        ("Overt DIC", "has_overt_dic", "dic_at_least", "dic_onset_minute"),
    ]:
        since = "" if row[onset] is None else f", positive from {hours(row[onset])}"
        because = row["reason"] if row[flag] is None else f"highest score {row[score]}{since}"
        yield question, row[flag], because


def _outcomes(row: Row) -> Iterator[Answer]:
    for support, name in (_SUPPORTS | {"icu": "the ICU"}).items():
        free, days = row[f"{support}_free_days"], row[f"{support}_days"]
        because = row["free_days_reason"] if free is None else f"{days:g} days of it"
        if free == 0 and days < 28:
            because += ", and death by day 28"
        yield f"Days free of {name}", free, because
    away, days = row["hours_to_icu_return"], row["days_to_readmission"]
    has_returned = row["returned_to_icu"]
    because = "died there, or is still in hospital" if has_returned is None else None
    yield "Returned to the ICU", has_returned, f"after {away:.1f} h" if away else because
    because = row["readmission_reason"] or (days and f"next admission after {days:.1f} days")
    yield "Readmitted within 30 days", row["readmitted_30d"], because
    yield "Highest norepinephrine equivalent", row["norepinephrine_equivalent_max"], "in mcg/kg/min"

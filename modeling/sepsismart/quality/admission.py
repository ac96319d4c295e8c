"""`sepsismart explain`: an admission's moves and episodes, with what grew and what was done."""

from collections.abc import Iterator
from typing import Any

from sepsismart.errors import SepsismartError
from sepsismart.report.page import Table
from sepsismart.store import Store

Row = dict[str, Any]

VERDICTS = {True: "septic", False: "not septic", None: "cannot be told"}
_ANSWERS = {True: "yes", False: "no", None: "unknown"}
_PLACES = {
    "ed": "in the emergency room",
    "ward": "on a ward",
    "step_down": "in a step-down unit",
    "icu": "in the ICU",
    "theatre": "in theatre",
    None: "in an unrecorded place",
}


def is_only_an_admission(store: Store, source: str, name: str) -> bool:
    """Whether `name` is the id of an admission, and of no stay."""
    query = """
        select source, encounter_id from marts.encounters where source = $1 and encounter_id = $2
        except select source, stay_id from marts.stays
    """
    return _has_episodes(store) and not store.sql(query, [source, name]).is_empty()


def explain_admission(
    store: Store, source: str, encounter_id: str, definition: str
) -> list[str | Table]:
    if blocks := admission_blocks(store, source, encounter_id, definition):
        return blocks
    known = store.sql("select distinct definition from marts.label_encounter_sepsis order by 1")
    raise SepsismartError(
        f"'{definition}' is no definition for a whole admission. There are "
        f"{', '.join(known['definition'])}."
    )


def admission_blocks(
    store: Store, source: str, encounter_id: str, definition: str
) -> list[str | Table]:
    """Nothing for a definition that has no episodes, such as one by diagnosis codes."""

    def rows(mart: str, order: str, where: str = "definition = $3") -> list[Row]:
        query = f"""
            select *, $3 as asked from marts.{mart}
            where source = $1 and encounter_id = $2 and {where} order by {order}
        """
        return store.sql(query, [source, encounter_id, definition]).to_dicts()

    if not _has_episodes(store) or not (labels := rows("label_encounter_sepsis", "definition")):
        return []
    marts = ("sepsis_episodes", "sepsis_bundle", "sepsis_microbiology")
    episodes = zip(*(rows(mart, "episode_number") for mart in marts), strict=True)
    cultures = rows("cultures", "hospital_event_minute, specimen_id, organism", "is_positive")
    tests = rows("susceptibilities", "antibiotic", "interpretation = 'R'")
    moves = [
        {
            "from": hours(row["hospital_start_minute"]),
            "to": hours(row["hospital_end_minute"]),
            "setting": row["setting"],
            "unit": row["care_unit"],
        }
        for row in rows("locations", "location_number", "true")
    ]
    return [
        f"{source} admission {encounter_id}, by {definition}: {VERDICTS[labels[0]['is_septic']]} "
        f"({labels[0]['reason']}). Its times are hours from hospital admission.",
        *(block for episode in episodes for block in _episode(*episode)),
        Table("growth", "What grew", [_growth(culture, tests) for culture in cultures]),
        Table("locations", "Where the patient was", moves),
    ]


def hours(minute: int | None) -> str:
    return "" if minute is None else f"{minute / 60:+.1f} h"


def source_row(row: Row) -> str:
    if row["origin"] is None:
        return "several rows"
    return row["origin"] if row["row_id"] is None else f"{row['origin']} {row['row_id']}"


def _has_episodes(store: Store) -> bool:
    return "marts.sepsis_bundle" in store.tables and "marts.sepsis_microbiology" in store.tables


def _episode(episode: Row, bundle: Row, microbes: Row) -> Iterator[str | Table]:
    def when(event: str) -> str:
        return hours(episode[f"hospital_{event}_minute"]) or "an unknown time"

    organs = f" ({episode['organs']})" if episode["organs"] else ""
    shock = f" Septic shock at {when('shock')}." if episode["has_shock"] else ""
    yield (
        f"Episode {episode['episode_number']}: onset at {when('onset')} "
        f"{_PLACES.get(episode['setting'], episode['setting'])}. Suspicion at {when('suspicion')}, "
        f"and organ failure at {when('organ_failure')}{organs}.{shock}"
    )
    findings = _care(bundle) | _microbiology(microbes)
    rows = [{"what": what, "finding": finding} for what, finding in findings.items()]
    number = episode["episode_number"]
    yield Table(f"episode_{number}", f"Episode {number}; delays count from its suspicion", rows)


def _care(bundle: Row) -> dict[str, str]:
    doubt = bundle["antibiotic_reason"]
    antibiotic = [
        bundle["first_antibiotic"],
        hours(bundle["minutes_to_antibiotic"]) or (doubt and f"delay unknown ({doubt})"),
        "ordered" if bundle["antibiotic_is_order"] else None,
    ]
    lactate = [
        _amount(bundle["lactate"], "mmol/L"),
        hours(bundle["minutes_to_lactate"]),
        {True: "repeated", False: "not repeated", None: None}[bundle["lactate_repeated"]],
    ]
    fluids = [
        _amount(bundle["crystalloid_ml"], "mL"),
        _amount(bundle["crystalloid_ml_per_kg"], "mL/kg"),
    ]
    return {
        "first antibiotic": _listed(antibiotic),
        "blood culture before it": _ANSWERS[bundle["blood_culture_before_antibiotic"]],
        "first lactate": _listed(lactate),
        "fluids due": _ANSWERS[bundle["needs_fluids"]],
        "crystalloid": _listed(fluids),
        "vasopressor": _listed([hours(bundle["minutes_to_vasopressor"])]),
        "hour-1 bundle met": f"{_ANSWERS[bundle['hour1_met']]}: {bundle['hour1_reason']}",
        "SEP-1 (approximate) met": (
            f"{_ANSWERS[bundle['sep1_approx_met']]}: {bundle['sep1_approx_reason']}"
        ),
    }


def _microbiology(microbes: Row) -> dict[str, str]:
    evidence = microbes["site_evidence"] and f"by {microbes['site_evidence']}"
    return {
        "likely site": _listed([microbes["infection_site"], evidence]),
        "organism": _listed([microbes["organism"]]),
        "bacteraemia": _ANSWERS[microbes["has_bacteraemia"]],
        "first antibiotics": _listed([microbes["first_antibiotics"]]),
        "covered": f"{_ANSWERS[microbes['is_covered']]}: {microbes['reason']}",
    }


def _growth(culture: Row, resistances: list[Row]) -> Row:
    keys = ("specimen_id", "organism")
    drugs = [row["antibiotic"] for row in resistances if all(row[k] == culture[k] for k in keys)]
    notes = {
        "screen": culture["is_screen"],
        "likely contaminant": culture["is_likely_contaminant"],
        f"resistant to {', '.join(drugs)}": drugs,
    }
    return {
        "taken": hours(culture["hospital_event_minute"]),
        "reported": hours(culture["hospital_known_minute"]),
        "specimen": culture["specimen"],
        "organism": culture["organism"],
        "note": "; ".join(note for note, holds in notes.items() if holds),
        "source row": source_row(culture),
    }


def _amount(value: float | None, unit: str) -> str | None:
    return None if value is None else f"{round(value, 1):g} {unit}"


def _listed(parts: list[str | None]) -> str:
    return ", ".join(filter(None, parts)) or "none recorded"

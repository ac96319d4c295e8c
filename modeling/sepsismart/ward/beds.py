"""What the board lists, from an encounter's rows in `stays`, `locations` and `encounters`.

The monitor calls each of these a stay. Its `kind` is `stay` for a row of the feed's stays,
`derived` for an ICU stay that is made from locations, and `location` for a bed outside the ICU.
"""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from sepsismart.ingest.settings import setting_named
from sepsismart.ward.state import setting

# As in a build, a gap of this length in the record does not end an ICU stay.
_GAP_MINUTES = 720
_VOID = {"rejection": "withdrawn"}

Details = dict[str, Any]


def update_beds(db: sqlite3.Connection, encounter_id: str) -> None:
    query = "select * from stays where encounter_id = ?"
    before = {row["stay_id"]: row for row in db.execute(query, [encounter_id])}
    for kind, details in _stays(db, encounter_id):
        _store(db, kind, details, before.pop(details["stay_id"], None))
    for row in before.values():
        _store(db, row["kind"], json.loads(row["details"]) | _VOID, row)


def _stays(db: sqlite3.Connection, encounter_id: str) -> Iterator[tuple[str, Details]]:
    def rows(table: str) -> list[tuple[bytes, Details]]:
        query = "select * from facts where encounter_id = ? and table_name = ? and not is_withdrawn"
        return [(f["key"], json.loads(f["body"])) for f in db.execute(query, [encounter_id, table])]

    encounter = next((body for _, body in rows("encounters")), {})
    person = {name: encounter[name] for name in ("age_years", "sex") if name in encounter}
    stays = [stay for _, stay in rows("stays")]
    yield from (("stay", person | stay) for stay in stays)
    periods = _periods(rows("locations"), encounter)
    if not stays:
        yield from (("derived", person | stay) for stay in _icu_stays(periods))
    for period in periods:
        if period["setting"] != "icu":
            # A patient who comes from another bed has a record already, and need not wait an hour.
            has_record = (
                encounter.get("admit_minute", period["start_minute"]) < period["start_minute"]
            )
            yield "location", person | period | {"first_hour": 0 if has_record else 1}


def _periods(locations: list[tuple[bytes, Details]], encounter: Details) -> list[Details]:
    """In order of time. One with no end lasts until the next, or until discharge."""
    periods = []
    for key, location in locations:
        given, unit = location.get("setting"), location.get("care_unit")
        named = setting_named(given or unit or "") or ("ward" if unit and not given else None)
        if named and "rejection" not in location:
            periods.append(location | {"setting": named, "stay_id": f"bed-{key.hex()[:12]}"})
    periods.sort(key=lambda period: (period["start_minute"], "end_minute" not in period))
    ends = [*(period["start_minute"] for period in periods[1:]), encounter.get("discharge_minute")]
    return [{"end_minute": end} | period for period, end in zip(periods, ends, strict=False)]


def _icu_stays(periods: list[Details]) -> list[Details]:
    """The rule of the model `all_stays`: theatre, or a move between ICUs, does not end a stay."""
    stays: list[Details] = []
    was_in_icu, left = False, 0
    for period in periods:
        if period["setting"] == "icu":
            start, unit = period["start_minute"], period.get("care_unit")
            if not was_in_icu or start > left + _GAP_MINUTES:
                stays.append(period | {"stay_id": f"{period['encounter_id']}-{len(stays) + 1}"})
            present = {"bed": period.get("bed"), "present_unit": unit}
            stays[-1] |= present | {"end_minute": period["end_minute"]}
        if period["setting"] != "theatre":
            was_in_icu = period["setting"] == "icu"
        left = period["end_minute"]
    return stays


def _store(db: sqlite3.Connection, kind: str, stay: Details, old: sqlite3.Row | None) -> None:
    details, end = json.dumps(stay, sort_keys=True), stay.get("end_minute")
    if old and old["details"] == details:
        return
    # Stays that were over before the monitor first looked are history, and are not scored.
    is_history = end is not None and end < setting(db, "first_minute")
    is_void = "rejection" in stay or stay.get("is_timed") is False
    db.execute(
        """
        insert into stays
            (stay_id, encounter_id, start_minute, end_minute, is_active, details, kind)
        values (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        on conflict do update set
            encounter_id = ?2, start_minute = ?3, end_minute = ?4, is_active = ?5, details = ?6,
            kind = ?7, next_minute = null
        """,
        [
            *(stay["stay_id"], stay["encounter_id"], stay["start_minute"], end),
            *(not (is_history or is_void), details, kind),
        ],
    )

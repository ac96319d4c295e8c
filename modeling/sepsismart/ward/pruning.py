"""`serve --keep-days`: deleting the bulk of what is stored about patients who left long ago."""

import json
import sqlite3

from sepsismart.ward import journal
from sepsismart.ward.state import setting

_DAY = 1440
_KEPT = "select encounter_id from stays where is_active or end_minute >= :cutoff"
# A patient who is still being charted elsewhere in the hospital may yet be admitted to the unit.
_AWAITED = """
    select encounter_id from facts
    where due_minute >= :cutoff and encounter_id not in (select encounter_id from stays)
"""


def prune(db: sqlite3.Connection, now: int, keep_days: int | None) -> None:
    """Patients' rows go once a day. Stays and alarms remain, so that none is raised twice."""
    active = "select encounter_id from stays where is_active"
    db.execute(f"delete from changes where minute <= ? and encounter_id not in ({active})", [now])
    db.execute("delete from strays where minute < ?", [now - _DAY])
    if keep_days is None:
        return
    cutoff = now - keep_days * _DAY
    if cutoff < (setting(db, "pruned_minute") or 0) + _DAY:
        return
    values = {"cutoff": cutoff}
    facts = db.execute(
        f"""
        delete from facts
        where table_name in ('observations', 'intervals', 'microbiology')
            and due_minute < :cutoff and encounter_id not in ({_KEPT} union {_AWAITED})
        returning table_name, stated_minute, body
        """,
        values,
    )
    digests = [(journal.digest_as_it_came(t, json.loads(body), at),) for t, at, body in facts]
    db.executemany("delete from versions where digest = ?", digests)
    for statement in (
        # Should the patient return, a database is read again from the start.
        f"delete from cursors where encounter_id != '' and encounter_id not in ({_KEPT})",
        "delete from interim_predictions where minute < :cutoff",
        f"""
        delete from predictions
        where stay_id in (select stay_id from stays where encounter_id not in ({_KEPT}))
            and minute < :cutoff
            and (stay_id, model, hour) not in (select stay_id, model, hour from alarms)
        """,
        "delete from refused_rows where minute < :cutoff",
        # A stay that is sent again is then history, and is not scored again without its facts.
        "update settings set value = max(value, :cutoff) where name = 'first_minute'",
        "replace into settings values ('pruned_minute', :cutoff)",
    ):
        db.execute(statement, values)

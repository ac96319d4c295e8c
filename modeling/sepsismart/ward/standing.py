"""Whether a bed's risk may be shown, why not if not, and which bed comes first."""

import sqlite3
from typing import Any

from sepsismart.ward import views
from sepsismart.ward.served import OUTDATED, Served
from sepsismart.ward.stay import NOT_CHARTED, last_vital_minute

# The next hour's risk is due after 61 minutes.
_OVERDUE_MINUTES = 65
_ORDER = ["alarm", "stale", "waiting", "below_threshold", "not_covered", "left"]


def has_left(stay: sqlite3.Row, now: int) -> bool:
    return not stay["is_active"] or (stay["end_minute"] is not None and stay["end_minute"] <= now)


def judge(
    stay: sqlite3.Row, served: Served, last: sqlite3.Row | None, latest: Any, status: views.Status
) -> views.Risk:
    state, explanation = _state(stay, served, last, latest, status)
    return views.Risk(
        model=served.name,
        state=state,
        explanation=explanation,
        risk=last["probability"] if last and not explanation else None,
        hour=last["hour"] if last else None,
        minute=last["minute"] if last else None,
    )


def _state(
    stay: sqlite3.Row, served: Served, last: sqlite3.Row | None, latest: Any, status: views.Status
) -> tuple[Any, str | None]:
    now = status.minute
    if has_left(stay, now):
        return "left", "The patient has left the unit."
    if not served.covers(stay):
        return "not_covered", "The model learned from no patient in this kind of bed."
    if (now - 1 - stay["start_minute"]) // 60 >= served.hours.stop:
        return "not_covered", f"The model learned from no hour after hour {served.hours[-1]}."
    # A device's first readings are shown minutes before their span is stored.
    is_read = stay["problem"] == NOT_CHARTED and latest and latest["values"]
    problem = OUTDATED if served.is_outdated else None if is_read else stay["problem"]
    if fault := status.fault or problem:
        return "stale", fault
    if latest is not None:
        if (charted := last_vital_minute(latest)) is None:
            return "stale", "No recent vital sign is known."
        if now - charted > status.stale_minutes:
            return "stale", "No vital sign for {} h {} min.".format(*divmod(now - charted, 60))
    if last is None:
        return "waiting", f"The first risk comes when hour {max(served.hours.start, 1)} ends."
    if now - last["minute"] > _OVERDUE_MINUTES:
        return "stale", "The last risk is over an hour old."
    if last["is_stale"]:
        return "stale", "The last risk rested on no recent vital sign."
    return "alarm" if last["alarm"] else "below_threshold", None


def most_urgent(risks: list[views.Risk]) -> views.Risk:
    """Of equals, the first model's. Risks of different outcomes do not compare."""
    return min(risks, key=lambda risk: _ORDER.index(risk.state))


def urgency(bed: views.Bed) -> tuple[bool, bool, int, list[float], str]:
    risks = [-(each.risk or 0) for each in bed.risks]
    return bed.state != "alarm", not bed.open_alarms, _ORDER.index(bed.state), risks, bed.stay_id

"""Reads a column of dates in one order of day, month and year, or says that it cannot tell."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from dateutil import parser

from sepsismart.registry.vocabulary import fold

ORDERS = ("dmy", "mdy", "ymd")
_NUMERIC = re.compile(
    r"(\d{1,4}) ?[-./년年 ] ?(\d{1,2}) ?[-./월月 ] ?(\d{1,4}) ?[.일日]?(?:[ t,]+\D*\d{1,2}:\d\d.*)?"
)
_EXCEL_DAY_ZERO = date(1899, 12, 30)


def readings(text: str) -> dict[str, date]:
    """The date under each order that makes sense of the text."""
    text = fold(text)
    if re.fullmatch(r"\d{8}", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):  # A spreadsheet's day number, 1954 to 2091.
        return dict.fromkeys(ORDERS, _EXCEL_DAY_ZERO + timedelta(int(text[:5])))
    if parts := _NUMERIC.fullmatch(text):
        found = {order: day for order in ORDERS if (day := _in_order(parts.groups(), order))}
        # A leading year of four digits is plain, whatever order the other cells are in.
        return dict.fromkeys(ORDERS, found["ymd"]) if len(parts[1]) == 4 and found else found
    if re.search(r"[a-z]{3}", text):
        with suppress(ValueError, OverflowError):
            # Two defaults show whether the text gave all three parts.
            first, second = (
                parser.parse(text, default=default, ignoretz=True).date()
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
            if first == second:
                return dict.fromkeys(ORDERS, first)
    return {}


def _in_order(parts: tuple[str, ...], order: str) -> date | None:
    year, month, day = (parts[order.index(part)] for part in "ymd")
    pattern = "%Y %m %d" if len(year) == 4 else "%y %m %d"
    try:
        found = datetime.strptime(f"{year} {month} {day}", pattern).date()
    except ValueError:
        return None
    # 31.03.21 is not in 2031. Whole years may lie ahead, since de-identification shifts them.
    return None if len(year) < 4 and found > date.today() else found


def strays(days: list[date]) -> set[date]:
    """Slips such as 2205 for 2025: a few dates that lie over five years from the main run."""
    runs: list[list[date]] = []
    for day in sorted(days):
        if not runs or (day - runs[-1][-1]).days > 5 * 365:
            runs.append([])
        runs[-1].append(day)
    # Dates that were shifted to de-identify them have no main run.
    if len(days) < 3 or max(map(len, runs)) < len(days) * 2 / 3:
        return set()
    return {day for run in runs if len(run) <= max(1, len(days) / 20) for day in run}

"""Finds the expressions that give a column its value in a model's compiled SQL."""

import re
from collections import defaultdict

_TOKEN = re.compile(r"""--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|\w+|\S""", re.DOTALL)
_ENDS_A_SELECT_LIST = {"from", "union", "where", "except", "intersect", ")", ";"}


def expressions(sql: str) -> dict[str, list[str]]:
    """Each name that a `select` gives, with every `expression as name` that gives it, in order."""
    tokens = [token for token in _TOKEN.finditer(f"{sql}\n;") if token[0][:2] not in ("--", "/*")]
    words = [token[0].lower() for token in tokens]
    found: dict[str, list[str]] = defaultdict(list)
    # For each open bracket, where the present item of its select list began.
    starts: list[int | None] = [None]
    for at, word in enumerate(words):
        start = starts[-1]
        ends_list = word in _ENDS_A_SELECT_LIST and words[at - 1 : at + 1] != ["distinct", "from"]
        if start is not None and (ends_list or word == ","):
            if at - start > 2 and words[at - 2] == "as":
                text = _tidy(sql[tokens[start].start() : tokens[at - 1].end()])
                found[words[at - 1].strip('"')].append(text)
            starts[-1] = None if ends_list else at + 1
        if word == "select":
            starts[-1] = at + 1 + (words[at + 1] == "distinct")
        elif word in ("(", "[", "{"):
            starts.append(None)
        elif word in (")", "]", "}") and len(starts) > 1:
            starts.pop()
    return found


def reads_own_name(expression: str, name: str) -> bool:
    """Whether it only passes on, or finishes, a column of that name from further up."""
    return [token.lower() for token in _TOKEN.findall(expression)].count(name) > 1


def without_gaps(sql: str) -> str:
    """Jinja leaves many blank lines behind."""
    return re.sub(r"\n\s*\n", "\n", sql).strip()


def _tidy(expression: str) -> str:
    """On one line, unless a comment would then swallow the rest."""
    if "--" in expression:
        return without_gaps(expression)
    line = re.sub(r"('[^']*')|\s+", lambda match: match[1] or " ", expression)
    return re.sub(r"('[^']*')|(?<=\() | (?=\))", lambda match: match[1] or "", line)

"""Guesses what each column of a registry is."""

import re
from typing import Any, NamedTuple

import polars as pl

from sepsismart.ingest import words
from sepsismart.ingest.drafting.sample import Sampled, free_name, guesses, slug
from sepsismart.ingest.registry_cells import SEVERAL
from sepsismart.ingest.registry_schema import RESERVED, ROLES
from sepsismart.ingest.schema import Reading

MOST_LEVELS = 20
_SENTINELS = (-1, -9, -99, -999, 99, 999, 9999)
_SYNONYMS = {"yes": ["dead", "died", "deceased", "expired", "death"], "no": ["alive", "survived"]}


class Guess(NamedTuple):
    """With no `entry`, the column is left out, and `remark` says why."""

    name: str
    entry: dict[str, Any] | None
    remark: str


def guess_columns(columns: list[Sampled], options: Reading) -> list[Guess]:
    kinds = [_kind(column, options) for column in columns]
    roles = _roles(columns, kinds)
    taken, claimed, found = {*RESERVED, *roles.values()}, set[str](), []
    for at, (column, kind) in enumerate(zip(columns, kinds, strict=True)):
        if role := roles.get(at):
            name, (entry, remark) = role, _with_role(column, role, options)
        elif kind in ("empty", "date", "text") or column.is_named(guesses()["identifiers"]):
            why = {"empty": "is empty", "date": "holds dates"}.get(
                kind, "may be free text or an identifier"
            )
            found.append(Guess(column.header, None, why))
            continue
        else:
            wish, entry, remark = _feature(column, kind, options, claimed)
            is_concept = re.sub("_(min|max|mean|sum)$", "", wish) in words.concept_units()
            wish += "_code" if is_concept and wish not in claimed else ""
            name = free_name(wish, f"column_{at + 1}", taken)
            taken |= {f"{name}_{level}" for level in entry.get("levels", ())}
        is_same = words.word_key(name) == words.word_key(column.header)
        found.append(Guess(name, ({} if is_same else {"header": column.header}) | entry, remark))
    return found


def _kind(column: Sampled, options: Reading) -> str:
    distinct = set(map(words.word_key, column.texts.unique()))
    if not distinct:
        return "empty"
    if _coding(column, words.FLAG) is not None:
        return "flag"
    is_dated = column.texts.str.contains(r"\d[-./ ]+\w+[-./ ]+\d|\d[a-zA-Z]{3}\d|\d년").mean()
    is_dated = float(is_dated) > 0.8 or column.is_named(r".*(date|일자|날짜).*")  # type: ignore[arg-type]
    if (
        is_dated
        and column.share_of("date", options.model_copy(update={"day_numbers": "sas"})) > 0.8
    ):
        return "date"
    if not column.key and column.share_of("number", options) > 0.8:
        units = column.read("number", options).detail("unit")
        is_listing = column.texts.str.contains(
            r"^\d\d?(, ?\d\d?){2}|^\d\d?(, |[;/+] ?)\d\d?$"
        ).any()
        if units.n_unique() <= 4 and not is_listing:
            return "number"
    levels = len(_spellings(column))
    return (
        "category"
        if levels <= min(MOST_LEVELS, max(2, len(column.texts) / 2)) or column.key
        else "text"
    )


def _coding(column: Sampled, usual: dict[str, list[str]]) -> dict[str, Any] | None:
    """What a manifest must add for the column to be read as these levels; None if it cannot be."""
    plain = {words.word_key(text): level for level in usual for text in (level, *usual[level])}
    known = plain | {word: level for level in usual for word in _SYNONYMS.get(level, [])}
    levels: dict[str, list[str]] = {level: [] for level in usual}
    for text in sorted(set(map(words.word_key, column.texts.unique())) | set(column.key)):
        meaning = words.fold(column.key.get(text, text))
        if level := known.get(words.word_key(meaning)):
            levels[level].append(text)
        elif meaning not in words.MISSING:
            return None
    is_plain = all(plain.get(text) == level for level in levels for text in levels[level])
    return ({} if is_plain else {"levels": levels}) | _unknown_codes(column)


def _unknown_codes(column: Sampled) -> dict[str, Any]:
    codes = [
        code for code, text in column.key.items() if words.fold(text) in words.MISSING - {"none"}
    ]
    return {"missing": codes} if codes else {}


def _spellings(column: Sampled) -> dict[str, str]:
    """Each distinct answer by its key. Cells that list several answers are taken apart."""
    cells = column.texts.unique().sort().str.strip_suffix("e0")
    whole = {words.word_key(text): text for text in cells}
    parts = {words.word_key(p): p for text in cells for p in re.split(SEVERAL, text) if p}
    is_listing = (
        len(parts) < len(whole) or set(parts) <= set(column.key) or all(map(str.isdigit, parts))
    )
    return parts if is_listing else whole


def _roles(columns: list[Sampled], kinds: list[str]) -> dict[int, str]:
    roles: dict[int, str] = {}
    for role, pattern in guesses()["roles"].items():
        for at, (column, kind) in enumerate(zip(columns, kinds, strict=True)):
            is_coded = kind in ("flag", "category", "number") and column.texts.n_unique() <= 6
            fits = {
                "date": kind == "date",
                "number": kind == "number",
                "flag": kind == "flag" or is_coded,
            }.get(ROLES[role], kind != "empty")
            if role == "stay_id":
                fits = (
                    column.texts.n_unique()
                    == len(column.texts)
                    == max(len(c.texts) for c in columns)
                )
            if fits and at not in roles and column.is_named(pattern):
                roles[at] = role
                break
    # A death needs its day. With none, it is most likely the one that the hospital saw.
    if not {"died", "follow_up_day"} <= set(roles.values()):
        alone = {} if "died_hospital" in roles.values() else {"died": "died_hospital"}
        renamed = {at: alone.get(role, role) for at, role in roles.items()}
        roles = {at: role for at, role in renamed.items() if role not in ("died", "follow_up_day")}
    return roles


def _with_role(column: Sampled, role: str, options: Reading) -> tuple[dict[str, Any], str]:
    entry: dict[str, Any] = {"role": role}
    if ROLES[role] == "number":
        entry |= {"unit": "years" if role == "age" else "days"} | _missing(column, options)
    elif role == "sex" or ROLES[role] == "flag":
        usual = words.SEX if role == "sex" else words.FLAG
        if (coding := _coding(column, usual)) is None:
            # A wrong guess here would turn the outcome round, so the build is left to ask.
            return entry, f"add its coding, as in levels: {{{': 1, '.join(usual)}: 2}}"
        entry |= coding
    return entry, "the date of time zero?" if role == "date" else "its role"


def _feature(
    column: Sampled, kind: str, options: Reading, claimed: set[str]
) -> tuple[str, dict[str, Any], str]:
    name, entry, remark = slug(column.header), dict[str, Any](), ""
    # A column that is wrongly taken as known at time zero would leak the outcome into a model.
    is_baseline = column.is_named(guesses()["baseline"])
    is_later = bool(re.fullmatch(guesses()["later"], slug(column.label))) or column.is_named(
        guesses()["later"]
    )
    if kind == "flag":
        entry = {"type": "flag"} | (_coding(column, words.FLAG) or {})
    elif kind == "category":
        entry = {"levels": _levels(column)} | _unknown_codes(column)
    elif found := _concept(column, options):
        concept, statistic, unit = found
        name, is_baseline = f"{concept}{statistic}", not concept.endswith("bolus")
        entry, remark = {"unit": unit}, f"{concept} in {unit}? "
        if is_later or name in claimed:
            name = f"{name}_{'later' if is_later else 'other'}"
            entry |= {"concept": concept} | ({"statistic": statistic[1:]} if statistic else {})
        claimed.add(name)
    else:
        units = column.read("number", options).detail("unit").drop_nulls()
        entry = {"unit": units.mode().min()} if len(units) else {}
        for score, pattern in guesses()["scores"].items():
            if (
                column.is_named(f"({pattern})(_score|_total)?")
                and not is_later
                and score not in claimed
            ):
                entry, name, is_baseline = {"score": score}, score, True
                claimed.add(score)
    entry |= _missing(column, options) if kind == "number" else {}
    if is_baseline and not is_later:
        return name, {"known": "baseline"} | entry, f"{remark}known at time zero?"
    return (
        name,
        {"known": "later"} | entry,
        f"{remark}make it baseline if it was known at time zero",
    )


def _levels(column: Sampled) -> dict[str, list[str]]:
    spellings = _spellings(column) | {code: code for code in column.key}
    unknown, levels, taken = _unknown_codes(column).get("missing", []), {}, set[str]()
    for number, (key, text) in enumerate(spellings.items(), 1):
        if key not in unknown:
            wish = re.sub("^<", "under ", re.sub("^>", "over ", column.key.get(key, text)))
            name = free_name(
                f"code_{key}" if wish.isdigit() else slug(wish), f"level_{number}", taken
            )
            # A level's name is a spelling too, so it must not be that of another level.
            name += "_level" if words.word_key(name) in spellings.keys() - {key} else ""
            levels[name] = [] if words.word_key(name) == key else [text]
    return levels


def _missing(column: Sampled, options: Reading) -> dict[str, Any]:
    """Codes such as 999 that lie far from the other values, and a few words such as `pending`."""
    typed = column.read("number", options)
    values = pl.Series(typed.values).drop_nulls()
    real = values.filter(~values.is_in([float(code) for code in _SENTINELS])).to_list() or [0]
    codes = [
        c for c in _SENTINELS if (values == c).any() and (c > 2 * max(real) or c < 0 <= min(real))
    ]
    unread = column.texts.filter(typed.detail("problem").is_not_null()).value_counts(name="n")
    repeated = [
        text for text, n in sorted(unread.rows()) if n > 1 and re.fullmatch(r"\D{1,12}", text)
    ]
    return {"missing": [*codes, *repeated]} if codes or repeated else {}


def concept_named(name: str) -> str | None:
    for row in words.seed("concepts.csv"):
        concept, pattern = row["concept"], guesses()["concepts"].get(row["concept"])
        is_own = words.word_key(name) in map(words.word_key, (concept, row["description"]))
        if concept in words.concept_units() and (
            is_own or (pattern and re.fullmatch(pattern, name))
        ):
            return concept
    return None


def _concept(column: Sampled, options: Reading) -> tuple[str, str, str] | None:
    """The concept, the suffix of its statistic, and the unit that is stated or that fits best."""
    filler = r"(initial|first|last|admission|baseline|serum|peak|worst|level|day_?\d+|d\d|\d+_?h)"
    name = re.sub(rf"(?<![^_]){filler}(_|$)", "", slug(column.header)).strip("_")
    statistic = next((f"_{s}" for s in ("min", "max", "mean") if name.endswith(f"_{s}")), "")
    pieces = name.removesuffix(statistic).split("_")
    typed = column.read("number", options)
    for length in range(len(pieces), 0, -1):
        if concept := concept_named("_".join(pieces[:length])):
            suffix = "".join(pieces[length:])
            units = {
                re.sub(r"\W", "", words.unit_key(u)): u for u in words.concept_units()[concept]
            }
            labels = [*re.findall(r"[(\[](.*?)[)\]]", column.label), *column.label.split()[1:]]
            stated = [
                words.known_unit(concept, u)
                for u in [*labels, *typed.detail("unit").drop_nulls().mode()]
            ]
            if suffix and suffix not in units:
                return None
            unit = next(filter(None, [units.get(suffix), *stated]), None)
            unit = unit or _fitting_unit(concept, pl.Series(typed.values).drop_nulls())
            return (
                (concept, statistic or "_sum" * (concept == "urine_output"), unit) if unit else None
            )
    return None


def _fitting_unit(concept: str, values: pl.Series) -> str | None:
    """The first of the concept's units in which most of the values are plausible."""
    row = next(row for row in words.seed("concepts.csv") if row["concept"] == concept)
    others = [unit for unit in words.seed("units.csv") if unit["concept"] == concept]
    for unit in [{"unit": row["unit"], "factor": "1", "shift": "0"}, *others]:
        converted = values * float(unit["factor"]) + float(unit["shift"] or 0)
        if converted.is_between(float(row["low"]), float(row["high"])).sum() > 0.8 * len(values):
            return unit["unit"]
    return None

"""What each column of a training set is: a key, an outcome, a feature, or something unusable."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import polars as pl

from sepsismart.engine import identifier
from sepsismart.errors import SepsismartError
from sepsismart.store import Store
from sepsismart.store.marts import HOURLY_MARTS
from sepsismart.studies.spec import Features, unknown

Entry = dict[str, Any]

KEYS = ["source", "stay_id", "patient_id", "hour"]
REQUIRED = [*KEYS, "site", "period", "fold", "label"]
# The bundled onset sets carry these beside the label, for the utility and the ward report.
OUTCOMES = ["onset_minute", "suspicion_minute", *(f"label_{hours}h" for hours in range(1, 6))]
FIRST_DAY_HOUR = 24

LATER = "not known until after the prediction time"
FIRST_DAY = f"of the first day, and so not known until after the rows before hour {FIRST_DAY_HOUR}"
UNLISTED = "not in feature_catalog, so not shown to be known at the prediction time"

_FIRST_DAY_MART = "features_first_day"
_SAMPLED_STAYS = 200
_RACE = re.compile(
    r"(?<![a-z])(races?|racial|ethnic[a-z]*|hispanic|latino|caucasian)(?![a-z])|인종"
)


@dataclass
class Columns:
    """`features` maps a column to its row of the catalog. `unusable` says why a name is no
    feature, and covers what the catalog knows only later even if the training set lacks it."""

    names: list[str]
    features: dict[str, Entry]
    unusable: dict[str, str]


def read_columns(store: Store, table: str, sources: list[str]) -> Columns:
    names = store.columns(table)
    if missing := [name for name in REQUIRED if name not in names]:
        raise SepsismartError(
            f"{table} lacks {', '.join(missing)}. A training set has the columns "
            f"{', '.join(REQUIRED)}, and then its features."
        )
    first_hour, last_hour = store.sql(
        f"select min(rows.hour), max(rows.hour) from {store.marts.rows(table)} as rows"
        " join marts.stays using (source, stay_id)"
        " where stays.is_timed and list_contains(?, source)",
        [sources],
    ).row(0)
    meanings: dict[str, list[Entry]] = {}
    for entry in catalog_of(store, sources):
        meanings.setdefault(entry["feature"], []).append(entry)

    features, unusable = {}, dict.fromkeys(OUTCOMES, LATER)
    rivals: dict[str, list[Entry]] = {}
    for name, entries in meanings.items():
        known = [entry for entry in entries if entry["known_at"] == "prediction_time"]
        if not known or any(entry["source"] and entry not in known for entry in entries):
            unusable[name] = LATER
        elif name in names and name not in REQUIRED:
            # Where names coincide, a registry's own entry says what its column means.
            is_registry = first_hour is None
            rivals[name] = [e for e in known if bool(e["source"]) == is_registry] or known
    is_at_first_day = first_hour is None or first_hour == last_hour == FIRST_DAY_HOUR
    if store.marts.is_computed(table):
        rivals = {n: [e for e in es if e["mart"] != _FIRST_DAY_MART] for n, es in rivals.items()}
    for name, entry in _closest(store, table, sources, rivals, is_at_first_day).items():
        if (
            entry["mart"] == _FIRST_DAY_MART
            and first_hour is not None
            and first_hour < FIRST_DAY_HOUR
        ):
            unusable[name] = FIRST_DAY
        else:
            features[name] = entry
    for name in set(names) - {*REQUIRED, *features, *unusable}:
        unusable[name] = UNLISTED
    return Columns(names, {name: features[name] for name in names if name in features}, unusable)


def catalog_of(store: Store, sources: list[str]) -> list[Entry]:
    return store.sql(
        "select * from marts.feature_catalog where (source is null or list_contains(?, source))"
        " and mart != 'features_on_request'"
        " order by mart, feature, source",
        [sources],
    ).to_dicts()


def _closest(
    store: Store,
    table: str,
    sources: list[str],
    rivals: dict[str, list[Entry]],
    is_at_first_day: bool,
) -> dict[str, Entry]:
    """`sofa` or `lactate_max` may be of the hour or of the first day. Its values tell which.

    Where they cannot, as in an empty column, the other columns do, or else the rows' hours.
    """
    unclear = [name for name, entries in rivals.items() if len({e["mart"] for e in entries}) > 1]
    agreeing: dict[str, dict[str, int]] = {}
    sample = _sample(store, table, sources, unclear) if unclear else pl.DataFrame()
    for mart in {entry["mart"] for name in unclear for entry in rivals[name]}:
        names = [name for name in unclear if any(entry["mart"] == mart for entry in rivals[name])]
        agreeing[mart] = _count_equal(store, sample, mart, names)

    of_first_day = sum(agreeing.get(_FIRST_DAY_MART, {}).values())
    of_hours = sum(sum(counts.values()) for counts in agreeing.values()) - of_first_day
    is_first_day = is_at_first_day if of_first_day == of_hours else of_first_day > of_hours

    def fit(entry: Entry) -> tuple[int, bool]:
        count = agreeing.get(entry["mart"], {}).get(entry["feature"], 0)
        return count, (entry["mart"] == _FIRST_DAY_MART) == is_first_day

    return {name: max(reversed(entries), key=fit) for name, entries in rivals.items()}


def _sample(store: Store, table: str, sources: list[str], names: list[str]) -> pl.DataFrame:
    """The rows of the training set's first stays that have hours."""
    columns = ", ".join(f"try_cast({name} as float) as {name}" for name in map(identifier, names))
    return store.sql(
        f"""
        select source, stay_id, hour, {columns}
        from marts.{identifier(table)}
        where (source, stay_id) in (
            select (source, stay_id) from marts.{identifier(table)}
            join marts.stays using (source, stay_id)
            where is_timed and list_contains(?, source)
            group by source, stay_id order by stay_id, source limit {_SAMPLED_STAYS}
        )
        """,
        [sources],
    )


def _count_equal(store: Store, sample: pl.DataFrame, mart: str, names: list[str]) -> dict[str, int]:
    """For each column, the rows of the sample in which it has the mart's value."""
    if sample.is_empty():
        return dict.fromkeys(names, 0)
    if mart in HOURLY_MARTS:
        theirs = values_at(store, sample, names)
    else:
        stays = sample.select("source", "stay_id")
        of_stays = store.sql(
            f"select source, stay_id, {', '.join(map(identifier, names))}"
            f" from marts.{identifier(mart)} where list_contains(?, stay_id)",
            [stays["stay_id"].unique().to_list()],
        )
        theirs = stays.join(of_stays, on=stays.columns, how="left", maintain_order="left")
    return {name: int((sample[name] == theirs[name].cast(pl.Float32)).sum()) for name in names}


def values_at(store: Store, rows: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """These hourly features at each of the rows."""
    if not names:
        return pl.DataFrame()
    return store.features_at(rows.select("source", "stay_id", "hour"), names).select(names)


def choose_features(choice: Features, catalog: dict[str, Entry]) -> list[str]:
    def matching(patterns: list[str]) -> list[str]:
        for pattern in patterns:
            if "*" not in pattern and pattern not in catalog:
                raise unknown("feature", pattern, catalog)
        return [name for pattern in patterns for name in catalog if fnmatchcase(name, pattern)]

    excluded = set(matching(choice.exclude))
    return [
        name
        for name in dict.fromkeys(matching(choice.only or ["*"]))
        if name not in excluded
        and (choice.treatments or not catalog[name]["is_treatment"])
        and (choice.race is not False or not is_race(catalog[name]))
    ]


def is_race(entry: Entry) -> bool:
    """By its name, or the start of its description: "GFR by the race-free equation" is not."""
    words = [entry["feature"], *(entry.get("description") or "").split()[:3]]
    return bool(_RACE.search(" ".join(words).lower()))

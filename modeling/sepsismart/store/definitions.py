"""The definitions that a warehouse keeps, and the queries that the dbt project makes of them."""

import difflib
import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any

import duckdb
import jinja2
import polars as pl

from sepsismart.bundle import BUNDLE
from sepsismart.errors import SepsismartError

Define = Mapping[str, str | Mapping[str, str]]
Plan = dict[str, dict[str, Any]]
FACTS = "main.stored_facts"
TIMELINES = "main.stored_feature_timelines"
LONGEST_WINDOW_DAYS = 365
_NAME = re.compile(r"[a-z](_?[a-z0-9])*")
_WINDOW = re.compile(r"(.*?)(_\d+[mhd])?")
_READS_OTHER_ROWS = re.compile(r"(?i)\b(select|from|over)\b")
_TAKEN = ("source", "stay_id", "encounter_id", "minute", "hospital_minute", "in_icu", "is_point")


@cache
def macros() -> Any:
    """The very macros that dbt runs, so that a feature is assembled in one way only."""
    text = (BUNDLE / "dbt_project" / "macros" / "features" / "query.sql").read_text("utf-8")
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    return environment.from_string(text, {"modules": SimpleNamespace(re=re)}).module


class Definitions:
    def __init__(self, sql: Callable[..., pl.DataFrame]) -> None:
        self._sql = sql
        rows = sql("from main.stored_definitions").rows()
        # The scores can be asked for by name, but are not among the features that come by default.
        self._scores = sql("from marts.feature_catalog where mart = 'features_scores'")
        if self._scores.height:
            rows += sql("from main.stored_score_definitions").rows()
        self._descriptions = {(group, name): text for group, name, _, text in rows}
        self.own = {name: text for group, name, text, _ in rows if group == "own"}
        self._library = {
            "definitions": {(group, name): text for group, name, text, _ in rows},
            "concepts": sql("from main.stored_subjects").rows_by_key(
                "concept", named=True, unique=True
            ),
        }
        self._catalog = sql("""
            from marts.feature_catalog
            where mart in ('features_static', 'features_hourly', 'features_window', 'features_own')
            order by list_position(['features_static', 'features_hourly', 'features_window'], mart),
                feature""")
        # These are in no mart and no default list, and are computed like any other window.
        self._on_request = sql("""
            select * replace ('features_window' as mart) from marts.feature_catalog
            where mart = 'features_on_request'""").rows_by_key(
            "feature", named=True, include_key=True, unique=True
        )
        self.catalog_names = self._catalog["feature"].to_list()
        # Planning the whole catalog takes longer than computing it for one stay.
        self._cached_plan = lru_cache(64)(
            lambda names, own, *modes: self._planned(names, dict(own), *modes)
        )
        # Lists of features overlap, so each definition is worked out only once for them all.
        self._worked_out: Callable[..., dict[str, Any]] = lru_cache(16)(lambda *options: {})

    def plan(
        self,
        names: Sequence[str],
        define: Define | None = None,
        on_hours: bool = False,
        is_grid: bool = False,
    ) -> Plan:
        """The definitions of the features and of all that they need."""
        own = {name: entry["sql"] for name, entry in self._checked(define).items()}
        plan = self._cached_plan(tuple(names), tuple((self.own | own).items()), on_hours, is_grid)
        for name in names:
            if name not in plan or not _NAME.fullmatch(name):
                raise SepsismartError(f"The warehouse has no feature '{name}'.{self._hint(name)}")
        if (
            max((d.get("minutes") or 0 for d in plan.values()), default=0)
            > LONGEST_WINDOW_DAYS * 1440
        ):
            raise SepsismartError(f"A feature's window can be {LONGEST_WINDOW_DAYS} days at most.")
        return plan

    def reaching_past_their_point(
        self, names: Sequence[str] | None, define: Define | None
    ) -> dict[str, str]:
        """The SQL of the user's features that `names` need, if any has a subquery or a window."""
        if not (own := {*self.own, *(define or ())}):
            return {}
        plan = self.plan(list(dict.fromkeys(names or sorted(own))), define)
        used = {name: plan[name]["sql"] for name in plan if name in own}
        return used if any(map(_READS_OTHER_ROWS.search, used.values())) else {}

    def describe(self, names: Sequence[str], define: Define | None = None) -> pl.DataFrame:
        """A row of the catalog for each name, whether or not the catalog lists it."""
        plan, own = self.plan(names, define), self._checked(define)
        catalog = pl.concat([self._catalog, self._scores])
        listed = catalog.rows_by_key("feature", named=True, include_key=True, unique=True)

        def row_of(name: str) -> dict[str, Any]:
            if name in listed:
                return listed[name]
            found = plan[name]
            if "concept" in found:
                return self._statistic(name, found, listed)
            if name in self._on_request:
                return self._on_request[name]
            parts = [row_of(need) for need in found["needs"]]
            # What a subquery reads cannot be told, so it may be anything.
            if "select" in found["sql"].lower():
                parts += self._catalog.remove(mart="features_own").to_dicts()
            return {
                "mart": "features_own",
                "feature": name,
                "unit": own.get(name, {}).get("unit", "unknown"),
                "description": own.get(name, {}).get("description", name),
                "known_at": "prediction_time",
                "is_treatment": any(part["is_treatment"] for part in parts),
                "definition_hash": _digest(
                    name, *found["sql"].split(), *(part["definition_hash"] for part in parts)
                ),
            }

        return pl.DataFrame(map(row_of, names), schema=self._catalog.schema)

    def _statistic(self, name: str, found: dict[str, Any], listed: dict[Any, Any]) -> Any:
        concept, statistic = found["concept"], found["statistic"]
        kin = listed.get(f"{concept}_max") or listed.get(f"{concept}_sum")
        kin = (
            kin or self._on_request.get(f"{concept}_max") or self._on_request.get(f"{concept}_sum")
        )
        if not kin or statistic.startswith("_"):
            raise SepsismartError(f"The warehouse has no feature '{name}'.")
        is_level = statistic in ("min", "max", "mean", "median", "last")
        units = {"count": "count", "hours": "hours", "share": "share"}
        meaning = self._descriptions[found["applies_to"], found["pattern"]]
        window = f"the last {name.rsplit('_', 1)[1] if found['minutes'] != 60 else 'hour'}"
        return kin | {
            "mart": "features_window",
            "feature": name,
            "statistic": name.removeprefix(f"{concept}_"),
            "unit": units.get(statistic.split("_")[0], kin["unit"]),
            "window_hours": found["minutes"] and -(-found["minutes"] // 60),
            "description": f"{kin['description'].rsplit(': ', 1)[0]}: "
            + meaning.replace("the window", window),
            "low": kin["low"] if is_level else None,
            "high": kin["high"] if is_level else None,
            "definition_hash": _digest(name, kin["definition_hash"]),
        }

    def _planned(
        self, names: Sequence[str], own: Mapping[str, str], on_hours: bool, is_grid: bool = False
    ) -> Plan:
        plan: Plan = {}
        library = self._library | {"own": own}
        known = self._worked_out(tuple(own.items()), on_hours, is_grid)
        macros().plan_features(plan, list(names), library, is_grid, on_hours, worked_out=known)
        return plan

    def _checked(self, define: Define | None) -> dict[str, Mapping[str, str]]:
        entries = {n: {"sql": e} if isinstance(e, str) else e for n, e in (define or {}).items()}
        for name, entry in entries.items():
            if not _NAME.fullmatch(name):
                raise SepsismartError(f"'{name}' cannot name a feature. Use words like my_score.")
            if name in _TAKEN or self._planned([name], self.own, False):
                raise SepsismartError(f"The name {name} is taken. Give your feature another.")
            if "sql" not in entry or entry.keys() - {"sql", "unit", "description"}:
                raise SepsismartError(f"Define {name} by its sql, and its unit and description.")
            try:
                duckdb.SQLExpression(entry["sql"])
            except duckdb.Error as error:
                cause = str(error).splitlines()[0]
                raise SepsismartError(
                    f"The SQL of {name} is not one expression. {cause}"
                ) from error
        return entries

    def _hint(self, name: str) -> str:
        stem, window = _WINDOW.fullmatch(name.lower()).groups("")  # type: ignore[union-attr]
        statistics = ("min", "max", "mean", "median", "sum", "count", "sd", "last", "change")
        stems = [f"{c}_{s}" for c in self._library["concepts"] for s in statistics]
        listed = [*self.catalog_names, *self._scores["feature"]]
        close = difflib.get_close_matches(name.lower(), listed, cutoff=0.85)
        close += [found + window for found in difflib.get_close_matches(stem, stems, 6)]
        close += difflib.get_close_matches(name.lower(), self.catalog_names)
        valid = [
            found
            for found in dict.fromkeys(close)
            if self._planned([found], self.own, False).get(found)
        ]
        valid.sort(key=lambda found: -difflib.SequenceMatcher(None, name.lower(), found).ratio())
        pattern = (
            " A name is <concept>_<statistic>_<window>, such as lactate_max_12h or map_min_90m."
        )
        return (f" Try {', '.join(valid[:3])}." if valid else "") + pattern


def _digest(*parts: str) -> str:
    return hashlib.md5("|".join(parts).encode(), usedforsecurity=False).hexdigest()

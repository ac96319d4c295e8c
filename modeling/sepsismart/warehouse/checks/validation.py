"""Running suites. SQL makes a small profile, and Great Expectations judges it as a pandas batch."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from sepsismart import engine
from sepsismart.errors import SepsismartError
from sepsismart.imports import import_without
from sepsismart.warehouse.checks.results import Finding, Results, Verdict
from sepsismart.warehouse.checks.suites import Expectation, Suite

if TYPE_CHECKING:
    import pandas as pd

MAX_PROFILE_CELLS = 20_000_000
MAX_MESSAGES = 25


def run_suites(connection: duckdb.DuckDBPyConnection, suites: Mapping[Path, Suite]) -> Results:
    """Judge the database that `connection` is using."""
    judge = _Judge()
    results = Results()
    for path, suite in suites.items():
        profile = _profile(connection, path, suite)
        # Sources are judged together. A row's own `source` says whose finding it is.
        for expectation in suite.expectations:
            outcome = _within_bounds(expectation, profile) or judge.validate(
                path, expectation, profile
            )
            verdict = Verdict(path.stem, expectation.description, len(profile), outcome.success)
            results.verdicts.append(verdict)
            if not outcome.success:
                results.findings += _findings(path, expectation, profile, outcome)
    return results


def _profile(connection: duckdb.DuckDBPyConnection, path: Path, suite: Suite) -> "pd.DataFrame":
    try:
        kinds = [statement.type for statement in connection.extract_statements(suite.query)]
        if kinds != [duckdb.StatementType.SELECT]:
            raise SepsismartError(f"{path}: the query must be one select statement.")
        relation = connection.sql(suite.query)
        most_rows = MAX_PROFILE_CELLS // len(relation.columns)
        profile = relation.limit(most_rows + 1).df()
    except duckdb.Error as error:
        raise SepsismartError(f"{path}: the query failed. {engine.cause(error)}") from error
    if len(profile) > most_rows:
        raise SepsismartError(
            f"{path}: the query returns over {MAX_PROFILE_CELLS:,} cells. "
            "Select fewer columns, or aggregate in SQL."
        )
    return profile


@dataclass(frozen=True)
class _Outcome:
    success: bool
    rows_at_fault: list[int]
    observed: Any


def _within_bounds(expectation: Expectation, profile: "pd.DataFrame") -> _Outcome | None:
    """Judges a plain range of numbers, which spares most builds the seconds of importing Great
    Expectations. None for any other expectation."""
    bounds = dict(expectation.kwargs)
    column = bounds.pop("column", None)
    if not (
        expectation.type == "expect_column_values_to_be_between"
        and bounds.keys() in ({"min_value"}, {"max_value"})
        and all(type(bound) in (int, float) for bound in bounds.values())
        and list(profile.columns).count(column) == 1
        and profile[column].dtype.kind in "iuf"
    ):
        return None
    values = profile[column].dropna()
    is_within = values.between(bounds.get("min_value", -inf), bounds.get("max_value", inf))
    return _Outcome(bool(is_within.all()), values.index[~is_within].tolist(), None)


class _Judge:
    @cached_property
    def _batches(self) -> Any:
        # It imports Spark Connect if it can, which ends a script that python -c runs.
        gx = import_without("great_expectations", "pyspark.sql.connect")
        from great_expectations.data_context.types import base

        # It would log a traceback for each fault that we report in a sentence.
        logging.getLogger("great_expectations").setLevel(logging.CRITICAL)
        config = base.DataContextConfig(
            analytics_enabled=False,
            progress_bars=base.ProgressBarsConfig(globally=False),
            store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        )
        context = gx.get_context(mode="ephemeral", project_config=config)
        asset = context.data_sources.add_pandas("warehouse").add_dataframe_asset("profile")
        return asset.add_batch_definition_whole_dataframe("whole")

    def validate(self, path: Path, expectation: Expectation, profile: "pd.DataFrame") -> _Outcome:
        batch = self._batches.get_batch({"dataframe": profile})
        from great_expectations.exceptions import GreatExpectationsError
        from great_expectations.expectations.expectation_configuration import (
            ExpectationConfiguration,
        )

        where = f"{path}, '{expectation.description}'"
        try:
            configuration = ExpectationConfiguration(expectation.type, dict(expectation.kwargs))
            result = batch.validate(configuration.to_domain_obj(), result_format="COMPLETE")
        except (GreatExpectationsError, ValueError) as error:
            cause = " ".join(str(error.__cause__ or error).split())
            raise SepsismartError(f"{where}: {cause}") from error
        errors = result.exception_info
        for info in [errors] if "raised_exception" in errors else errors.values():
            if info["raised_exception"]:
                raise SepsismartError(f"{where}: {info['exception_message']}")
        rows = result.result.get("unexpected_index_list") or []
        return _Outcome(bool(result.success), rows, result.result.get("observed_value"))


def _findings(
    path: Path, expectation: Expectation, profile: "pd.DataFrame", outcome: _Outcome
) -> Iterator[Finding]:
    def finding(source: str | None, message: str) -> Finding:
        return Finding(source, expectation.severity, path.stem, expectation.description, message)

    if not outcome.rows_at_fault:
        # Any other observed value may be a list of patients' own values.
        is_number = isinstance(outcome.observed, int | float)
        observed = f" Observed: {outcome.observed:.4g}." if is_number else ""
        yield finding(None, f"Not met: {expectation.description}.{observed}")
        return
    by_source: dict[str | None, list[dict[Any, Any]]] = {}
    for row in profile.loc[outcome.rows_at_fault].to_dict("records"):
        source = row.get("source")
        by_source.setdefault(source if isinstance(source, str) else None, []).append(row)
    for source, rows in by_source.items():
        if expectation.message is None:
            yield finding(source, f"Not met by {len(rows):,} row(s): {expectation.description}.")
            continue
        for row in rows[:MAX_MESSAGES]:
            yield finding(source, _fill(path, expectation.message, row))
        if more := len(rows[MAX_MESSAGES:]):
            yield finding(source, f"Not met by {more:,} more: {expectation.description}.")


def _fill(path: Path, message: str, row: dict[Any, Any]) -> str:
    try:
        return message.format_map(row)
    except KeyError as error:
        raise SepsismartError(f"{path}: a message names {error}, which is no column.") from error
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise SepsismartError(f"{path}: a message cannot be filled in: {error}.") from error

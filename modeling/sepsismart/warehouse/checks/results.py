"""What the suites found, and its two tables in the warehouse."""

from dataclasses import dataclass, field
from typing import NamedTuple

import duckdb

from sepsismart import engine


class Finding(NamedTuple):
    """A `failure` blocks publishing. A `finding` is published with the data, and fails `check`."""

    source: str | None
    severity: str
    suite: str
    subject: str
    message: str

    def __str__(self) -> str:
        where = f" in {self.source}" if self.source else ""
        return f"{self.severity.capitalize()}{where}: {self.message}"


class Verdict(NamedTuple):
    suite: str
    subject: str
    rows_checked: int
    passed: bool


@dataclass
class Results:
    verdicts: list[Verdict] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @classmethod
    def stored_in(cls, connection: duckdb.DuckDBPyConnection) -> "Results":
        return cls(
            [Verdict(*row) for row in connection.sql("from quality.expectations").fetchall()],
            [Finding(*row) for row in connection.sql("from quality.findings").fetchall()],
        )

    def store(self, connection: duckdb.DuckDBPyConnection) -> None:
        connection.execute("""
            create schema if not exists quality;
            create or replace table quality.expectations (
                suite varchar, subject varchar, rows_checked bigint, passed boolean
            );
            create or replace table quality.findings (
                source varchar, severity varchar, suite varchar, subject varchar, message varchar
            );
        """)
        for table, rows in (("expectations", self.verdicts), ("findings", self.findings)):
            engine.insert(connection, f"quality.{table}", rows)

    def updated_by(self, newer: "Results") -> "Results":
        """These results, except for the suites that were run again."""
        rerun = {verdict.suite for verdict in newer.verdicts}
        return Results(
            [verdict for verdict in self.verdicts if verdict.suite not in rerun] + newer.verdicts,
            [finding for finding in self.findings if finding.suite not in rerun] + newer.findings,
        )

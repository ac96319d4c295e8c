"""Four faults planted in raw files, followed through `build`, the warehouse and `check`."""

import re
import shutil
from contextlib import nullcontext
from unittest.mock import MagicMock

import polars as pl
import pytest

from sepsismart import Store
from sepsismart.synthetic import simulate, write_mimic3
from sepsismart.warehouse import building, runs

OWN_SUITE = """
format_version: 1
query: select source, '<b>{{ 1 + 1 }}</b>' as ward, count(*) as stays from stays group by source
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: stays, min_value: 1000}
    description: There are enough stays
    message: "Only {stays} stays on {ward}."
"""


def rewrite(path, change):
    change(pl.read_csv(path, infer_schema=False, null_values="")).write_csv(path)


def plant_faults(raw):
    item, times = pl.col("ITEMID"), pl.col("CHARTTIME", "STORETIME").str.to_datetime()
    number = pl.col("VALUENUM").cast(float)
    in_micromoles = pl.when(item == "50912").then(number * 88.4).otherwise(number)
    stopped = (item == "51265") & (pl.col("CHARTTIME") > "2136")
    rewrite(
        raw / "LABEVENTS.csv",
        lambda labs: labs.with_columns(VALUE=in_micromoles, VALUENUM=in_micromoles).filter(
            ~stopped
        ),
    )
    rewrite(raw / "OUTPUTEVENTS.csv", lambda outputs: pl.concat([outputs, outputs]))
    later = (times + pl.duration(hours=5)).dt.to_string("%F %T")
    rewrite(raw / "CHARTEVENTS.csv", lambda chart: chart.with_columns(later))


@pytest.fixture(scope="module")
def faulty(built_once, run):
    def make(folder):
        write_mimic3(simulate(40, seed=7), folder / "raw")
        plant_faults(folder / "raw")
        (folder / "suites").mkdir()
        (folder / "suites" / "size.yml").write_text(OWN_SUITE)
        result = run(
            *("build", "--source", f"mimic3={folder / 'raw'}"),
            *("--warehouse", folder / "warehouse.duckdb", "--expectations", folder / "suites"),
        )
        assert result.exit_code == 0, result.output
        (folder / "output.txt").write_text(result.output)

    return built_once("faulty", make)


@pytest.mark.parametrize(
    ("suite", "says"),
    [
        ("units", "creatinine is out of range"),
        ("feeds", "platelets is missing from"),
        ("duplicates", "100% of the facts in outputevents appear more than once"),
        ("clocks", "chartevents lies about +5 h from the stay"),
        ("size", "Only 40 stays on <b>{{ 1 + 1 }}</b>."),
    ],
)
def test_each_fault_is_shown_by_build_and_stored(faulty, suite, says):
    assert f"Finding in mimic3: {says}" in (faulty / "output.txt").read_text()
    with Store(faulty / "warehouse.duckdb") as store:
        stored = store.table("quality.findings").filter(suite=suite, source="mimic3")
    assert stored["message"].str.starts_with(says).any()


def test_findings_fail_check_and_head_a_page_of_aggregates(faulty, run, tmp_path):
    result = run("check", "--warehouse", faulty / "warehouse.duckdb", "--out", tmp_path)
    assert result.exit_code == 1 and "creatinine is out of range" in result.output
    page = (tmp_path / "quality.html").read_text()
    assert page.index("creatinine is out of range") < page.index("<img")
    assert "&lt;b&gt;{{ 1 + 1 }}" in page and "<b>{{" not in page
    assert "Synthetic: mimic3" in page and page.count("<img") >= 5
    text = re.sub(r'"data:[^"]*"', "", page)
    assert not re.search(r"https?:|<script|\b[12]000\d\d\b|\b100\d\d\b", text)


def test_a_failure_blocks_publishing(faulty, run, tmp_path, monkeypatch):
    """dbt's part is stood in for by its earlier result, to spare a build."""
    published = shutil.copy(faulty / "warehouse.duckdb", tmp_path / "warehouse.duckdb")

    def earlier_dbt(space, *_):
        shutil.copy(published, space.draft)
        return nullcontext(MagicMock(manifest={"nodes": {}}))

    monkeypatch.setattr(runs, "Dbt", earlier_dbt)
    monkeypatch.setattr(building, "stamp", lambda *_: None)
    (tmp_path / "size.yml").write_text(OWN_SUITE + "    severity: failure\n")
    before = published.stat()
    result = run(
        *("build", "--source", f"mimic3={faulty / 'raw'}"),
        *("--warehouse", published, "--expectations", tmp_path),
    )
    assert result.exit_code == 1
    assert "Failure in mimic3: Only 40 stays" in result.output and "not changed" in result.output
    assert (published.stat().st_ino, published.stat().st_mtime) == (before.st_ino, before.st_mtime)

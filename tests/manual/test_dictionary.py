"""`sepsismart docs`."""

import copy
import json
import re
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner

from browsers import chromium
from sepsismart.cli import main
from sepsismart.dictionary import describe_tables, dictionary_page
from sepsismart.dictionary.column_sql import expressions
from sepsismart.warehouse import parses

MARKUP = "</script><img src=x> {{ 7 * 7 }}"
STAYS = "model.sepsismart.stays"


@pytest.fixture(scope="module")
def manifest(demo_warehouse):
    return json.loads((demo_warehouse.parent / "target" / "manifest.json").read_bytes())


def by_name(manifest, store):
    return {table.name: table for table in describe_tables(manifest, store)}


@pytest.mark.parametrize("warehouse", ["real_store", "demo_store"])
def test_every_column_of_every_mart_has_a_meaning_and_a_unit(manifest, warehouse, request):
    store = request.getfixturevalue(warehouse)
    tables = {table.relation: table for table in describe_tables(manifest, store)}
    marts = [name for name in store.tables if name.startswith("marts.")]
    assert len(marts) > 25
    for mart in marts:
        table = tables[mart]
        assert table.description, mart
        assert {column.name for column in table.columns} == set(store.columns(mart)), mart
        assert [c.name for c in table.columns if not (c.meaning and c.unit)] == [], mart


def test_a_training_sets_feature_means_what_it_does_in_the_mart_that_it_came_from(
    manifest, real_store
):
    tables = by_name(manifest, real_store)

    def lactate(table):
        columns = [column for column in tables[table].columns if column.name == "lactate_max"]
        return {column.source: column.meaning for column in columns}

    assert list(lactate("train_mortality_30d")) == [None, "hou2020"]
    assert "first day" in lactate("train_mortality_30d")[None]
    assert lactate("train_later_sepsis") == lactate("features_hourly")
    assert "in the hour" in lactate("features_hourly")[None]


def test_a_view_has_its_count_of_rows_and_its_features_their_sql(manifest, demo_store):
    tables = by_name(manifest, demo_store)
    for view in ("features_window", "train_onset", "train_later_sepsis", "train_mortality_30d"):
        assert tables[view].rows == demo_store.sql(f"select count(*) from {view}").item() > 0
    sql = {column.name: column.sql for column in tables["features_window"].columns}
    assert sql["shock_index"] == "heart_rate_last / sbp_last as shock_index;"
    assert sql["map_min_6h"].startswith("min(map__fact) as map__lowest;")
    assert tables["derived_facts"].layer == "clinical"


def test_the_lineage_follows_refs_in_macros_back_to_the_raw_tables(manifest):
    cohort = by_name(manifest, None)["cohort_sepsis3"]
    assert "ref('stays')" not in cohort.sql
    assert {"stays", "label_sepsis"} <= {parent.name for parent in cohort.parents}
    assert all(cohort in parent.children for parent in cohort.parents)
    upstream = [table.name for table in cohort.ancestors()]
    assert "stg_eicu__lab" in upstream and len(upstream) == len(set(upstream))


def test_a_mart_that_the_project_lacks_is_listed_with_its_columns(manifest, demo_store):
    nodes = {key: node for key, node in manifest["nodes"].items() if node["name"] != "baselines"}
    stranger = by_name({"nodes": nodes}, demo_store)["baselines"]
    assert [column.name for column in stranger.columns] == demo_store.columns("baselines")


def test_the_page_is_searched_and_followed_offline_and_keeps_text_as_text(
    manifest, demo_store, unavailable, tmp_path
):
    nodes = manifest["nodes"] | {STAYS: copy.deepcopy(manifest["nodes"][STAYS])}
    nodes[STAYS]["columns"]["sex"]["description"] = MARKUP
    html = dictionary_page(describe_tables({"nodes": nodes}, demo_store), demo_store)
    (tmp_path / "page.html").write_text(html, encoding="utf-8")
    with chromium(unavailable) as browser:
        page, problems = browser.new_page(), []
        page.on("request", lambda r: r.url.startswith("file:") or problems.append(r.url))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto((tmp_path / "page.html").as_uri())
        page.fill("input", "Platelets min 24h")
        first = page.locator("#results tr").first
        assert re.fullmatch(r"platelets_min_24h\s.*\s10\^9/L", first.inner_text(), re.DOTALL)
        first.get_by_role("link", name="train_onset").click()
        page.locator("#train_onset svg a[href='#onset_rows']").click()
        page.locator("#onset_rows svg a[href='#stays']").click()
        assert page.locator("h1:visible").all_inner_texts() == ["stays"]
        assert MARKUP in page.locator("#stays").inner_text()
    assert problems == []


def test_a_column_s_expressions_are_found_in_compiled_sql():
    sql = """
        with days as (select distinct max(a, 'x, as y') as top, cast(b as int) as n from t -- c as d
        ) select n is distinct from 2 as odd, coalesce(top, 0) as top from days as other
    """
    assert expressions(sql) == {
        "top": ["max(a, 'x, as y') as top", "coalesce(top, 0) as top"],
        "n": ["cast(b as int) as n"],
        "odd": ["n is distinct from 2 as odd"],
    }


def test_a_question_finds_its_column_with_raw_items_and_sql_and_back_returns_to_it(
    manifest, demo_store, unavailable, tmp_path
):
    html = dictionary_page(describe_tables(manifest, demo_store), demo_store)
    (tmp_path / "page.html").write_text(html, encoding="utf-8")
    with chromium(unavailable) as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.goto((tmp_path / "page.html").as_uri())
        first = page.locator("#results tr").first
        for question, name in {
            "What is the lowest platelet count on day 1?": "platelets_min",
            "peak creatinine, first 24 hours": "creatinine_max",
            "labevents 50813 latest": "lactate_last",
            "time to antibiotics": "minutes_to_antibiotic",
            "RASS": "rass_max",
            "highest first-day lactate": "lactate_max",
        }.items():
            page.fill("input", question)
            assert first.locator("td.name").inner_text() == name, question
        unit = first.locator("td.unit")
        box = unit.bounding_box()
        assert unit.inner_text() == "mmol/L" and box["x"] + box["width"] <= 360
        first.get_by_text("Raw items and SQL").click()
        first.get_by_text("labevents 50813").wait_for()
        assert "when concept = 'lactate' then value_max" in first.locator("pre").inner_text()
        first.get_by_role("link", name="features_first_day").click()
        page.locator("#features_first_day h1").wait_for()
        page.go_back()
        first.wait_for()
        assert page.input_value("input") == "highest first-day lactate"


def test_the_command_opens_a_page_that_names_no_patient(
    real_warehouse, real_store, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with (
        mock.patch("webbrowser.open") as opening,
        mock.patch.object(parses, "keep", wraps=parses.keep) as keeping,
    ):
        result = CliRunner().invoke(main, ["docs", "--warehouse", str(real_warehouse)])
    assert result.exit_code == 0, result.output
    keeping.assert_called_once()
    page = Path("runs/dictionary.html").resolve()
    opening.assert_called_once_with(page.as_uri())
    words = set(re.findall(r"\w+", page.read_text(encoding="utf-8")))
    stays = real_store.table("stays").filter(source="mimic4")
    assert "-- in first_day_values" in page.read_text(encoding="utf-8")
    assert "lactate_max" in words and not words & {*stays["stay_id"], *stays["patient_id"]}


def test_a_warehouse_that_is_named_must_exist(tmp_path):
    result = CliRunner().invoke(main, ["docs", "--warehouse", str(tmp_path / "typo.duckdb")])
    assert result.exit_code == 1 and "There is no warehouse" in result.output

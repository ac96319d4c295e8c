"""The three rules of docs/architecture.md, checked on dbt's manifest and on the source."""

import ast
import csv
import json
import re

import pytest

from sepsismart.bundle import BUNDLE
from sepsismart.ingest.manifest import bundled_kinds

SOURCE_LAYERS = {"staging", "adapters"}


@pytest.fixture(scope="module")
def models(demo_warehouse):
    manifest = json.loads((demo_warehouse.parent / "target" / "manifest.json").read_text())
    return {key: node for key, node in manifest["nodes"].items() if key.startswith("model.")}


def layer(model):
    return model["fqn"][1]


def sql_of(model):
    return re.sub(r"--.*|\{#.*?#\}", "", model["raw_code"]).lower()


def ancestors(models, key):
    found, waiting = set(), [key]
    while waiting:
        parents = set(models[waiting.pop()]["depends_on"]["nodes"]) & models.keys() - found
        found |= parents
        waiting += parents
    return {models[parent]["name"] for parent in found}


def test_python_fits_and_sql_computes(models):
    assert {model["language"] for model in models.values()} == {"sql"}
    # The modeling layer reads finished marts, and so has nothing to compute a feature from.
    package = BUNDLE / "modeling" / "sepsismart"
    files = [*(package / "studies").rglob("*.py"), *(package / "estimators").rglob("*.py")]
    texts = [
        node.value
        for file in files
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    assert len(texts) > 100
    below_marts = re.compile(r"\b(core|clinical|adapters)\.[a-z]|read_parquet|read_csv")
    assert [text for text in texts if below_marts.search(text)] == []


def test_no_mart_is_imputed_scaled_or_balanced(demo_store):
    """A training set holds each patient's own values, gaps and all, and nobody twice."""
    keys = ["source", "stay_id"]
    own = demo_store.table("features_first_day").drop("stay_key")
    train = demo_store.table("train_mortality_hospital").join(own, on=keys, how="semi").sort(keys)
    expected = own.join(train, on=keys, how="semi").sort(keys)
    assert any(0 < gaps < expected.height for gaps in expected.null_count().row(0))
    assert train.select(own.columns).rows() == expected.rows()


def test_a_source_is_named_for_the_last_time_in_its_adapter(models):
    names = re.compile("|".join(rf"\b{kind}(\b|__)" for kind in set(bundled_kinds()) - {"events"}))
    later = [model for model in models.values() if layer(model) not in SOURCE_LAYERS]
    assert len(later) > 50
    assert [model["name"] for model in later if names.search(sql_of(model))] == []
    for model in later:
        parents = [models[key] for key in model["depends_on"]["nodes"] if key in models]
        assert [p["name"] for p in parents if "__" in p["name"]] == [], model["name"]


def test_item_ids_and_diagnosis_codes_are_seeds(models):
    seeds = BUNDLE / "dbt_project" / "seeds"
    files = {"code": [*seeds.rglob("codes_*.csv")], "prefix": [seeds / "sepsis_codes.csv"]}
    codes = {
        row[column].lower()
        for column, paths in files.items()
        for path in paths
        for row in csv.DictReader(path.read_text().splitlines())
    }
    # Short numbers are thresholds too, so they count only in quotes.
    literals = re.compile(r"'([a-z]?\d+)%?'|\b(\d{5,})\b")
    for model in models.values():
        used = {quoted or bare for quoted, bare in literals.findall(sql_of(model))}
        assert used & codes == set(), model["name"]


def test_no_feature_descends_from_a_label_or_an_outcome(models):
    features = [key for key, model in models.items() if model["name"].startswith("features_")]
    assert len(features) >= 4
    # site_feeds looks at other patients and at the future.
    forbidden = re.compile(r"outcomes|label|sepsis|cohort|retrospective|site_feeds|^train_")
    for key in features:
        assert sorted(filter(forbidden.search, ancestors(models, key))) == [], key


def test_every_mart_column_is_described(models, demo_store):
    catalog = demo_store.table("feature_catalog")
    assert catalog.filter(catalog["description"].is_null() | catalog["unit"].is_null()).is_empty()
    columns = demo_store.sql("""
        select table_name, list(column_name) from duckdb_columns()
        where schema_name = 'marts' group by table_name""")
    marts = {model["name"]: model for model in models.values() if layer(model) == "marts"}
    for name, actual in columns.rows():
        described = {c for c, column in marts[name]["columns"].items() if column["description"]}
        listed = catalog if name.startswith("train_") else catalog.filter(mart=name)
        assert set(actual) - described - set(listed["feature"]) == set(), name
        assert name.startswith("train_") or set(listed["feature"]) <= set(actual), name


def test_every_model_has_yaml_that_states_its_grain(models):
    assert len(models) == len(list((BUNDLE / "dbt_project" / "models").rglob("*.sql")))
    unstated = [
        m["name"] for m in models.values() if not m["description"].startswith("One row per")
    ]
    assert unstated == []


def test_every_extract_is_read_as_a_dbt_source(models):
    assert [m["name"] for m in models.values() if re.search(r"\bextract\('", m["raw_code"])] == []
    lab = models["model.sepsismart.stg_eicu__lab"]
    assert "source.sepsismart.eicu.lab" in lab["depends_on"]["nodes"]

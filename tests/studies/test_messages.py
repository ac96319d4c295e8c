"""Mistakes get one clear message, before anything is fitted or written."""

import re

import polars as pl
import pytest
import yaml
from click.testing import CliRunner

from sepsismart import SepsismartError
from sepsismart.cli import main
from sepsismart.studies.points_table import read_points_table
from sepsismart.studies.recipes import resolve_recipes
from sepsismart.studies.spec import SpecFile


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"split": {"fold": 3}}, "split.fold: unknown key"),
        ({"models": {"logisitc": {}}}, "no learner 'logisitc'. Did you mean logistic"),
        ({"models": {"xgboost": {"params": {"max_dept": 3}}}}, "Did you mean max_depth"),
        ({"models": {"a": {"base": ["a"]}}}, "in a circle"),
        ({"steps": {"impute": "mise"}, "models": {"lda": {}}}, "no imputer 'mise'"),
        ({"analyses": {"shapp": {}}}, "no analysis 'shapp'"),
        ({"analyses": {"shap": {"row": 5}}}, "row: unknown key"),
        ({"analyses": {"shap": {"models": "nobody"}}}, "no model 'nobody'"),
        ({"features": {"only": ["lactat"]}}, "Did you mean lactate"),
        ({"features": {"only": ["inr", "never"]}}, "'never' is missing in every training row"),
        ({"analyses": {"subgroups": {"groups": {"A": {"column": "inrr"}}}}}, "Did you mean inr"),
        ({"split": {"test": {"site": "Z"}}}, "no site 'Z'"),
        ({"training_set": "train_mortality"}, "Did you mean train_mortality_28d"),
        ({"final": {"learner": "knn"}}, "keeps patients' rows"),
        ({"final": {"learner": "svc"}}, "keeps patients' rows"),
    ],
)
def test_a_mistake_in_the_spec(run, tmp_path, settings, message):
    with pytest.raises(SepsismartError, match=message):
        run(settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("events", "message"), [(0, "only one class"), (3, "too few events: 3")])
def test_too_few_events(run, stays, warehouse_of, events, message):
    rare = stays.with_columns(label=(pl.int_range(pl.len()) < events).cast(int))
    with pytest.raises(SepsismartError, match=message):
        run(warehouse=warehouse_of(rare))


def test_a_small_cohort_says_so_and_still_reports(run, stays, warehouse_of):
    analyses = {name: {} for name in ("calibration", "decision_curves", "subgroups", "selection")}
    result = run({"analyses": analyses}, warehouse=warehouse_of(stays.head(50)))
    assert "too small to support these figures" in result.summary
    assert "Too small to support a calibration plot" in result.report.read_text(encoding="utf-8")


def test_the_source_is_chosen_when_there_is_one_and_named_otherwise(run, stays, warehouse_of):
    with pytest.raises(SepsismartError, match="several sources for small: north, south"):
        run(source=None)
    with pytest.raises(SepsismartError, match=r"no rows of east\. It has rows of: north, south"):
        run(source="east")
    alone = warehouse_of(stays.filter(source="south"))
    assert run(source=None, warehouse=alone).metrics["sources"] == ["south"]


def test_the_command_shows_a_mistyped_key_without_a_traceback(tmp_path, warehouse, small_spec):
    path = tmp_path / "mine.yml"
    path.write_text(yaml.safe_dump(small_spec))
    options = ["--warehouse", str(warehouse), "--out", str(tmp_path / "run"), "--set", "sed=1"]
    result = CliRunner().invoke(main, ["study", str(path), *options])
    assert (result.exit_code, result.output) == (1, f"Error: {path}: sed: unknown key.\n")


@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.parametrize("name", ["mortality-stack", "mortality-resampling", "mortality-points"])
def test_a_printed_spec_resolves_as_the_bundled_one(tmp_path, name, quick):
    copy = tmp_path / "copy.yml"
    copy.write_text(CliRunner().invoke(main, ["spec", name]).output, encoding="utf-8")
    for source in ("mimic3", "hou2020", "ksa", "support2"):
        spec = SpecFile(copy).resolve([source], quick=quick)
        assert spec == SpecFile(name).resolve([source], quick=quick)
        recipes, _ = resolve_recipes(spec, {})
        named = [m for options in spec.analyses.values() for m in options.get("models", [])]
        assert {spec.paper, *named} <= set(recipes)


@pytest.mark.parametrize(
    "text",
    [
        "feature,from,points\ninr,,0\ninr,1.3,3\ncrrt,,0\ncrrt,1,7\n",
        "\ufeffOur score\r\n\r\nPOINTS;Feature;From\r\n3; INR "
        ";≥1,3\r\n0;inr;\r\n;;\r\n0;crrt;\r\n7;CRRT;1\r\n",
    ],
)
def test_a_points_table_as_people_save_it(tmp_path, text):
    (tmp_path / "points.csv").write_bytes(text.encode())
    cuts, points = read_points_table(tmp_path / "points.csv")
    assert (cuts, points) == ({"inr": [1.3], "crrt": [1]}, {"inr": [0, 3], "crrt": [0, 7]})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("inr,1,0\ninr,2,3", "one row with an empty From"),
        ("inr,,0\ninr,>1.3,3", "row 3, column From"),
        ("inr,,0\ninr,2,many", "row 3, column Points"),
    ],
)
def test_an_unclear_points_table(tmp_path, rows, message):
    (tmp_path / "points.csv").write_text(f"feature,from,points\n{rows}\n")
    with pytest.raises(SepsismartError, match=message):
        read_points_table(tmp_path / "points.csv")


@pytest.mark.parametrize(
    "content",
    [b"feature,start,points\ninr,,0\n", b"feature,from,points\n", b"a,b\n1,2\n", b"caf\xe9\n"],
)
def test_a_fault_in_a_points_table_is_not_put_down_to_a_registry(tmp_path, content):
    (tmp_path / "points.csv").write_bytes(content)
    with pytest.raises(SepsismartError, match=r"points\.csv") as error:
        read_points_table(tmp_path / "points.csv")
    assert not re.search("manifest|registry|patient", str(error.value).partition("points.csv")[2])

"""The report and the calculators, in a real browser."""

import csv
import json

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from browsers import chromium
from sepsismart.report.page import Section, Table, write_files
from sepsismart.studies import load_final


@pytest.fixture(scope="module")
def browser(unavailable):
    with chromium(unavailable) as browser:
        yield browser


@pytest.fixture
def phone(browser):
    """Opens a file on a phone's screen. It must fit, load nothing else and raise nothing."""
    page, problems = browser.new_page(viewport={"width": 360, "height": 740}), []
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
    page.on("pageerror", lambda error: problems.append(error))

    def visit(path):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        return page

    yield visit
    page.close()
    assert problems == []


def test_the_report_draws_every_figure_and_keeps_users_text_as_text(phone, whole_study):
    page = phone(whole_study / "report.html")
    figures = {f"figure-{path.stem}" for path in (whole_study / "figures").glob("*.png")}
    drawn = page.evaluate("[...document.images].filter(i => i.naturalWidth).map(i => i.id)")
    assert set(drawn) == figures
    assert {"figure-nomogram", "figure-calibration", "figure-shap_final"} <= figures
    first = page.locator("section").first.inner_text()
    assert "The data is synthetic" in first
    assert "Lactate looks <b>odd." in first
    assert "<script>alert('x')</script> {{ 7 * 7 }}" in page.locator("#subgroups").inner_text()
    assert page.locator("script").count() == 0


def test_only_the_predictions_hold_identifiers(whole_study):
    for path in whole_study.rglob("*"):
        if path.is_file() and path.name != "predictions.parquet":
            assert b"STAY0" not in path.read_bytes(), path
            assert b"PATIENT0" not in path.read_bytes(), path


def test_a_spreadsheet_runs_no_formula_from_a_table(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+3", " +cmd|x", "-0.25", "-0.02 (-0.05 to 0.01)", -3]
    write_files([Section("", [Table("t", "", [{"=a": cell} for cell in cells])])], tmp_path)
    with (tmp_path / "tables" / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        written = [cell for (cell,) in csv.reader(file)]
    assert written[:5] == ["'=a", "'=1+1", "'@SUM(A1)", "'-2+3", "' +cmd|x"]
    assert written[5:] == ["-0.25", "-0.02 (-0.05 to 0.01)", "-3"]


def shown_risk(page, patient):
    for field in page.locator("[name]:is(input, select)").all():
        value = f"{patient[field.get_attribute('name')]:g}"
        is_choice = field.evaluate("field => field.tagName") == "SELECT"
        field.select_option(value) if is_choice else field.fill(value)
    risk = float(page.locator("#risk").get_attribute("data-risk"))
    assert page.locator("#risk").inner_text() == f"{risk:.1%}"
    return risk


@pytest.mark.parametrize(
    ("kind", "model"),
    [
        ("nomogram", {"learner": "logistic"}),
        (
            "points",
            {"learner": "points", "params": {"cuts": {"inr": [1.3]}}, "steps": {"scale": "none"}},
        ),
    ],
)
def test_a_calculator_gives_the_models_own_risk(phone, run, stays, kind, model):
    final = model | {"calibrate": True}
    settings = {
        "split": {"folds": 2},
        "final": final,
        "features": {"exclude": "noise"},
        "analyses": {kind: {"model": "final"}},
    }
    folder = run(settings).folder
    page = phone(folder / "calculators" / f"{kind}.html")
    # An INR of 1.3 lies exactly on a cut, and has no exact binary form.
    known = stays.filter(pl.col("lactate").is_not_null())
    patients = pl.concat([known.head(3), known.filter(inr=1.3).head(1)])
    shown = [shown_risk(page, patient) for patient in patients.iter_rows(named=True)]
    assert shown == pytest.approx(load_final(folder).risk(patients), abs=1e-5)


def test_a_calculator_refuses_what_it_cannot_be_sure_of(phone, whole_study, stays):
    page = phone(whole_study / "calculators" / "nomogram.html")
    assert "For research only" in page.inner_text("body")
    assert "lactate (mmol/L)" in page.inner_text("form")
    risk = shown_risk(page, stays.row(0, named=True) | {"lactate": 2.5})
    for typed, message in (("400", "Must be 0.1 to 40"), ("high", "number"), ("1,200", "comma")):
        page.fill("[name=lactate]", typed)
        assert message in page.inner_text("[name=lactate] + small")
        assert page.locator("#risk").inner_text() == ""
    page.fill("[name=lactate]", " 2,5 ")
    assert float(page.locator("#risk").get_attribute("data-risk")) == risk


def test_the_nomogram_is_the_maximum_likelihood_model_of_its_terms(run, stays):
    final = {"params": {"C": 1000, "tol": 1e-8}}
    settings = {
        "final": final,
        "features": {"only": ["age_years", "inr"]},
        "analyses": {"nomogram": {"model": "final"}},
    }
    model = json.loads((run(settings).folder / "metrics.json").read_text())["nomogram"]
    north = stays.filter(source="north")
    fit = sm.GLM(
        north["label"].to_numpy(),
        sm.add_constant(north["age_years", "inr"].to_numpy()),
        sm.families.Binomial(),
    ).fit()
    found = [model["intercept"], *(field["coefficient"] for field in model["inputs"])]
    assert np.array(found) == pytest.approx(fit.params, rel=1e-2)

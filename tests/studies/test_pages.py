"""The report and the calculators, in a real browser."""

import csv
import json
import re

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from browsers import chromium
from sepsismart.report.figures import figure, label_rows
from sepsismart.report.page import Section, Table, cell, percent, write_files
from sepsismart.studies import load_final
from sepsismart.studies.analyses import wording
from sepsismart.studies.labels import plain_names
from sepsismart.studies.statistics.metrics import Estimate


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


def test_a_phones_first_screen_has_the_question_and_the_answer(phone, whole_study, stays):
    page, north = phone(whole_study / "report.html"), stays.filter(source="north")
    answer = page.locator("dl").first
    assert answer.evaluate("list => list.getBoundingClientRect().bottom") <= 740
    deaths = north.filter(label=1)["patient_id"].n_unique()
    for words in ("Adults", "time zero", "Death within 28 days", "SOFA has", "chance"):
        assert words in answer.inner_text()
    assert f"500 patients ({north.height} predictions), with {deaths} deaths" in answer.inner_text()


@pytest.mark.parametrize("width", [360, 800, 1200])
def test_nothing_is_cut_off_and_no_label_is_tiny(phone, whole_study, width):
    page = phone(whole_study / "report.html")
    page.set_viewport_size({"width": width, "height": 740})
    page.reload()
    page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
    cut = "all => all.filter(box => box.scrollWidth > box.clientWidth + 1).length"
    assert page.eval_on_selector_all(".scroll", cut) == 0
    drawn = "all => all.map(i => [i.id, i.width, atob(i.currentSrc.split(',')[1])])"
    for name, pixels, svg in page.eval_on_selector_all("img", drawn):
        scale = pixels / float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])
        assert scale * min(map(float, re.findall(r"font[^;]*?([\d.]+)px", svg))) >= 9.5, name
    assert not re.search(r"\bnan\b|\de-\d|\bNone\b", page.inner_text("body"))


def test_sentences_claim_no_more_than_was_found(phone, whole_study):
    page = phone(whole_study / "report.html")
    text = page.inner_text("body")
    assert "the main model did no better than chance allows. Not tested this way: 4 other" in text
    # Lactate is missing by the throw of a die.
    assert "no link between being missing and the outcome" in text
    items = page.locator("#tripod td:first-child").all_inner_texts()
    assert len(items) == 52 and {int(re.search(r"\d+", i)[0]) for i in items} == {*range(1, 28)}
    assert "Subgroups has results by age and sex." in text


def test_a_verdict_follows_the_paired_interval():
    assert "better by 0.050 (0.010" in wording.lead(Estimate(0.05, 0.01, 0.09))
    assert "worse by 0.050 (0.010" in wording.lead(Estimate(-0.05, -0.09, -0.01))
    assert "could be chance" in wording.lead(Estimate(0.05, -0.01, 0.09))
    assert "too few" in wording.lead(Estimate(0.05))


def test_numbers_are_written_as_people_write_them():
    assert [*map(cell, (-1.69e-18, 2.5e-5, 0.12345, 999.9))] == ["0", "0.000025", "0.123", "1000"]
    assert percent(float("nan")) == cell(float("nan")) == "\N{EN DASH}"


def test_features_have_plain_names_that_differ():
    lactate = {"concept": "lactate", "statistic": "max", "description": "Lactate: max"}
    catalog = dict.fromkeys(["lactate_max_90m", "lactate_max", "bedside"], lactate)
    assert [*plain_names(catalog, [*catalog]).values()] == [
        "Lactate, highest in 90 min",
        "Lactate, highest [lactate_max]",
        "Lactate, highest [bedside]",
    ]


def test_a_korean_name_stays_text_and_is_never_drawn_as_boxes(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.get_font_names", list)
    with figure("sites", "", height=1) as drawn:
        label_rows(drawn.axes, ["서울병원"])
    assert ">서울병원<" in drawn.svg.decode() and ">서울병원<" in drawn.narrow_svg.decode()
    assert drawn.png == b""


def test_only_the_predictions_hold_identifiers(whole_study):
    for path in whole_study.rglob("*"):
        if path.is_file() and path.name != "predictions.parquet":
            assert b"STAY0" not in path.read_bytes(), path
            assert b"PATIENT0" not in path.read_bytes(), path


def test_a_spreadsheet_runs_no_formula_from_a_table(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+3", " +cmd|x", "-0.25", "+0.02 (+0.01 to +0.05)", -3]
    write_files([Section("", [Table("t", "", [{"=a": cell} for cell in cells])])], tmp_path)
    with (tmp_path / "tables" / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        written = [cell for (cell,) in csv.reader(file)]
    assert written[:5] == ["'=a", "'=1+1", "'@SUM(A1)", "'-2+3", "' +cmd|x"]
    assert written[5:] == ["-0.25", "+0.02 (+0.01 to +0.05)", "-3"]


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
    assert "mmol/L" in page.inner_text("form")
    risk = shown_risk(page, stays.row(0, named=True) | {"lactate": 2.5})
    for typed, message in (("400", "Must be 0.1 to 40"), ("high", "number"), ("1,200", "comma")):
        page.fill("[name=lactate]", typed)
        assert message in page.inner_text("[name=lactate] ~ small")
        assert page.locator("#risk").inner_text() == ""
    page.fill("[name=lactate]", " 2,5 ")
    assert float(page.locator("#risk").get_attribute("data-risk")) == risk


def test_a_calculator_takes_other_units_and_only_its_own_patients(phone, run, stays, warehouse_of):
    scored = stays.with_columns(sofa=(3 * pl.col("inr")).round())
    settings = {"features": {"only": ["age_years", "lactate", "sofa"]}, "split": {"folds": 2}}
    settings["analyses"] = {"nomogram": {"model": "final"}}
    folder = run(settings, warehouse=warehouse_of(scored)).folder
    page = phone(folder / "calculators" / "nomogram.html")
    assert "For: Adults" in page.inner_text("main")
    patient = {"age_years": 90, "lactate": 1.998, "sofa": 6}
    expected = pytest.approx(load_final(folder).risk(pl.DataFrame(patient))[0], abs=1e-5)
    assert shown_risk(page, patient | {"age_years": 93}) == expected

    for name, typed, title in (("age_years", "9", "Age"), ("sofa", "6.5", "SOFA")):
        page.fill(f"[name={name}]", typed)
        assert page.inner_text("output") == f"Check: {title}"
        note = page.locator(f"[name={name}] ~ small").bounding_box()
        assert note["y"] + note["height"] <= page.locator("output").bounding_box()["y"] + 1
        page.fill(f"[name={name}]", str(patient[name]))

    # 18 mg/dL is an everyday lactate, and 18 mmol/L a rare one.
    page.fill("[name=lactate]", "18")
    assert page.inner_text("#risk") == ""
    page.click("text=Yes, it is 18 mmol/L")
    assert "Unusual value" in page.inner_text("output")
    page.select_option("[name=lactate] + select", "mg/dL")
    assert float(page.locator("#risk").get_attribute("data-risk")) == expected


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

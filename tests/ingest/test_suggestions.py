"""`sepsismart suggest` drafts a map of codes, which nothing applies by itself."""

import csv

import pytest
from click.testing import CliRunner

from sepsismart.cli import main
from sepsismart.ingest.drafting.concepts import suggest


@pytest.mark.parametrize(
    ("name", "unit", "values", "concept"),
    [
        ("Kreatinine", "umol/L", [88, 140], "creatinine"),
        ("Creatinine, urine", "mg/dL", [], "urine_creatinine"),
        ("NBP [Diastolic]", "mm[Hg]", [60], "dbp"),
        ("HeartRate", "{beats}/min", [], "heart_rate"),
        # The unit, or else the values, tell a count from a share.
        ("Neutrophils", "10*3/uL", [], "neutrophil_count"),
        ("Neutrophils", "%", [], "neutrophils"),
        ("Sodium", None, [138, 141], "sodium"),
        ("Sodium", None, [20, 35, 60], None),
        ("Glucose", "mmHg", [], None),
        ("Glucose, CSF", "mg/dL", [60], None),
        ("Heart rate alarm", None, [], None),
        ("pO2 venous", "mmHg", [40], "other_po2"),
        ("Tacrolimus", "ng/mL", [8], None),
        ("", None, [], None),
    ],
)
def test_a_name_its_unit_and_its_values_give_a_concept(name, unit, values, concept):
    found = suggest(name, unit, values)
    assert (found and found.concept) == concept


def run(tmp_path, text, *options):
    (tmp_path / "results.csv").write_text(text, encoding="utf-8")
    out = tmp_path / "draft.csv"
    arguments = ["suggest", str(tmp_path / "results.csv"), "--out", str(out), *options]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return result.output, out.exists() and list(csv.DictReader(out.open(encoding="utf-8")))


def test_a_draft_leaves_each_concept_blank_and_holds_no_result(tmp_path):
    lines = ["MRN;Test ID;Test name;Result;Units", "77;0042;Lactic acid;2,57;mmol/L"]
    lines += ["77;0042;Lactic acid;<0,5;mmol/L", "77;=1+1;Hue;red;", "77;2160-0;Creatinine;1;mg/dL"]
    output, rows = run(tmp_path, "\n".join(lines))
    assert [(r["code"], r["concept"], r["suggested"], r["rows"]) for r in rows] == [
        ("0042", "", "lactate", "2"),
        ("'=1+1", "", "", "1"),
    ]
    assert "100% of the values are plausible" in rows[0]["reason"] and "1 of 2 codes" in output
    assert not any(secret in str(rows) for secret in ("77", "57"))
    assert "exists, and may hold your edits" in run(tmp_path, "code\nhr")[0]


def test_a_dictionary_needs_no_values_and_its_columns_can_be_named(tmp_path):
    text = "Nr,Analyse\n1,Hemoglobin\n2,Zinc\n"
    assert "say with --code which column holds the codes: Nr, Analyse" in run(tmp_path, text)[0]
    assert "has no column Id" in run(tmp_path, text, "--code", "Id")[0]
    _, rows = run(tmp_path, text, "--code", "nr", "--name", "Analyse")
    assert [(row["code"], row["suggested"]) for row in rows] == [("1", "hemoglobin"), ("2", "")]


def test_a_file_of_standard_codes_needs_no_map(tmp_path):
    output, rows = run(tmp_path, "code,value\nLOINC/2524-7,2\nheart_rate,80\n")
    assert rows == [] and "0 of 0 codes" in output


def test_an_empty_column_of_codes_is_named(tmp_path):
    assert "the column code holds no codes" in run(tmp_path, "code,value,unit\n,2,g\n,80,g\n")[0]

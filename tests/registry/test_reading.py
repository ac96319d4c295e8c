"""A registry as people save it reads as the clean file does, or gets a message with the cause."""

import zipfile
from datetime import date

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.typed import KSA, PATIENT, as_text, manifest, patients, save
from sepsismart.errors import SepsismartError
from sepsismart.ingest import numbers, sheets, times
from sepsismart.ingest.schema import Reading
from sepsismart.registry import read

CLEAN = as_text(patients())
HEADER, BODY = CLEAN.split("\n", 1)


def content(registry):
    return [registry.tables[name].drop("row_id").rows() for name in ("patients", "cells")]


def cell(registry, column, stay_id="K2"):
    found = registry.tables["cells"].filter(stay_id=stay_id, column_name=column)
    return found.select("value", "value_text", "unit").row(0) if found.height else None


def refusal(path, using=KSA):
    with pytest.raises(SepsismartError) as error:
        read(using, path)
    return str(error.value)


def write_workbook(path, sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return read(KSA, save(tmp_path_factory.mktemp("clean") / "ksa.csv", patients()))


def test_the_clean_file_reads_as_typed(clean):
    assert clean.tables["patients"].row(1) == ("ksa", 3, "K2", None, "North", "2021-04-03")
    assert cell(clean, "lactate") == (4.125, None, "mmol/L")
    assert cell(clean, "malignancy") == (1, "yes", None)
    assert cell(clean, "saps3", "K3") is None
    assert set(clean.tables["cells"].filter(stay_id="K2")["row_id"] // 1000) == {3}
    assert clean.raw_rows == {"patients": 3, "cells": 3 * 26 - 1}


@pytest.mark.parametrize(
    "text",
    [
        as_text(patients(), ";").replace(".", ","),
        as_text(patients(), "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        'Sepsis registry, 2021\n"Draft" of March\n\n' + CLEAN,
        "sep=;\n" + as_text(patients(), ";"),
        f"{HEADER}\n\n,,,\n---,---\n{BODY}  \n\n",
        CLEAN.replace("\nK3", f"\n{HEADER}\nK3"),
        HEADER.upper().replace("_", " ") + "\n" + BODY,
        CLEAN.replace(",", " , "),
        as_text([dict(reversed((row | {"notes": "a, b"}).items())) for row in patients()]),
    ],
    ids=range(10),
)
def test_a_layout_changes_nothing(tmp_path, clean, text):
    (tmp_path / "ksa.csv").write_bytes(text.encode())
    assert content(read(KSA, tmp_path)) == content(clean)


SPELLINGS = {
    "malignancy": ["Yes", "Y", "TRUE", " true ", "1.0", "예"],
    "crrt": ["No", "n", "FALSE"],
    "sex": ["M", " MALE", "남"],
    "hospital": ["NORTH", " north "],
    "infection_site": ["Respiratory ", "PNEUMONIA"],
    "crp_mg_dl": ["<0.5", "< 0.5", "≤.5", "0.5 mg/dL", "0.5 H", "0.5 mg/dL (L)", "5e-1"],
    "temperature_c": ["38.50", "38.5 °C", "38.5℃"],
    "age": ["71.0", "> 70", "71 years"],
    "sepsis_date": [
        *("2021/4/3", "2021. 4. 3.", "20210403", "2021년 4월 3일", "3 Apr 2021", "April 3, 2021"),
        *("03-Apr-21", "2021-04-03T23:30:00+09:00", "44289"),
    ],
}


@pytest.mark.parametrize(("header", "text"), [(h, t) for h in SPELLINGS for t in SPELLINGS[h]])
def test_a_spelling_changes_nothing(tmp_path, clean, header, text):
    path = save(tmp_path / "ksa.csv", patients(**{header: text}))
    assert content(read(KSA, path)) == content(clean)


@pytest.mark.parametrize("pattern", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%m/%d/%y"])
def test_one_plain_date_settles_its_column(tmp_path, clean, pattern):
    rows = [
        row | {"sepsis_date": date.fromisoformat(row["sepsis_date"]).strftime(pattern)}
        for row in patients()
    ]
    assert content(read(KSA, save(tmp_path / "ksa.csv", rows))) == content(clean)


def test_workbooks_and_parquet_read_as_the_text_does(tmp_path, clean):
    frame = pl.read_csv(CLEAN.encode(), try_parse_dates=True).with_columns(
        pl.col("malignancy").cast(pl.Boolean)
    )
    sheets = {"Notes": [["See next"]], "Data": [["Registry"], [], frame.columns, *frame.rows()]}
    assert content(read(KSA, write_workbook(tmp_path / "a.xlsx", sheets))) == content(clean)
    frame.with_columns(pl.col(pl.Float64).cast(pl.Float32)).write_parquet(tmp_path / "a.parquet")
    assert content(read(KSA, tmp_path / "a.parquet")) == content(clean)
    assert "a.parquet, a.xlsx" in refusal(tmp_path)


def test_a_formula_gives_its_saved_result_or_stays_text(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([PATIENT, *(row.values() for row in patients())]):
            sheet.write_row(number, 0, list(row))
        sheet.write_formula(2, list(PATIENT).index("sofa"), "=5+6", None, 11)
        sheet.write_string(3, list(PATIENT).index("hospital"), "=1+1")
    registry = read(KSA, tmp_path)
    assert cell(registry, "sofa")[0] == 11
    assert registry.tables["patients"]["site"][2] == "=1+1"


def test_two_sheets_that_fit_need_a_choice(tmp_path):
    sheets = {
        year: [list(PATIENT), list((PATIENT | {"patient_id": f"K{year}"}).values())]
        for year in ("2021", "2022")
    }
    path = write_workbook(tmp_path / "a.xlsx", sheets)
    assert "'2021', '2022'" in refusal(path)
    chosen = read(manifest(tmp_path, file={"sheet": "2022"}), path)
    assert chosen.tables["patients"]["stay_id"].to_list() == ["K2022"]


@pytest.mark.parametrize("encoding", ["cp949", "utf-16"])
def test_an_encoding_is_named_and_never_guessed(tmp_path, encoding):
    path = tmp_path / "ksa.csv"
    path.write_bytes(as_text(patients(hospital="서울병원")).encode(encoding))
    assert "encoding: cp949" in refusal(path)
    registry = read(manifest(tmp_path, file={"encoding": encoding}), path)
    assert registry.tables["patients"]["site"][1] == "서울병원"


@pytest.mark.parametrize(
    ("header", "text", "cause"),
    [
        ("sepsis_date", "03/04/2021", "could be 2021-03-04 or 2021-04-03"),
        ("sepsis_date", "2021-02-30", "is not a date"),
        ("sepsis_date", "March 2021", "is not a date"),
        ("patient_id", "k1", "repeats row 2"),
        ("patient_id", "", "no id"),
        ("lactate_mmol_l", "4 stones", "an unknown unit"),
        ("lactate_mmol_l", "1.2.3", "is not a number"),
        ("sofa", "=1+1", "is not a number"),
        ("sofa", "8-9", "is not a number"),
        ("sofa", "inf", "is not a number"),
        ("sex", "2", "is not one of female, male"),
        ("sex", "W", "'W' is not one of female, male. Correct it, or give the coding"),
        ("sofa", "ask Ann Smith", "the text is not a number"),
        ("died", "maybe", "is not one of yes, no"),
        ("infection_site", "respiratry", "is not one of"),
        ("infection_site", "1", "is not one of"),
    ],
)
def test_a_doubtful_cell_is_named(tmp_path, header, text, cause):
    message = refusal(save(tmp_path / "ksa.csv", patients(**{header: text})))
    assert f"ksa.csv, row 3, column {header}: " in message
    assert cause in message
    assert "k1" not in message.lower().removeprefix(str(tmp_path).lower())


def test_a_date_far_from_the_others_is_named_and_gives_no_period(tmp_path):
    registry = read(KSA, save(tmp_path / "ksa.csv", patients(sepsis_date="2205-04-03")))
    assert registry.tables["patients"]["date"].to_list() == ["2021-03-25", None, "2021-03-25"]
    assert "row 3, column sepsis_date: a date in 2205" in registry.notices[0]


def test_an_age_has_a_range_though_the_manifest_gives_none(tmp_path):
    using = manifest(tmp_path, columns={"age": {"range": None}})
    columns = read(using, save(tmp_path / "ksa.csv", patients())).tables["columns"]
    assert columns.filter(role="age").select("low", "high").row(0) == (0, 120)


def test_a_cell_s_own_unit_outranks_the_column_s(tmp_path):
    registry = read(KSA, save(tmp_path / "ksa.csv", patients(lactate_mmol_l="36 mg/dL H")))
    assert cell(registry, "lactate") == (36, None, "mg/dl")


def test_a_total_and_a_note_are_left_out_and_named(tmp_path, clean):
    text = as_text([*patients(), PATIENT | {"patient_id": "Total"}]) + "Exported on Monday\n"
    (tmp_path / "ksa.csv").write_text(text)
    registry = read(KSA, tmp_path)
    assert content(registry) == content(clean)
    assert "row 5 and 1 more: left out" in registry.notices[0]


def test_with_no_column_of_ids_the_row_s_number_is_the_id(tmp_path):
    using = manifest(tmp_path, columns={"patient_id": None})
    registry = read(using, save(tmp_path / "ksa.csv", patients()))
    assert registry.tables["patients"]["stay_id"].to_list() == ["2", "3", "4"]


def test_sas_day_numbers_need_the_manifest_s_word(tmp_path):
    days = str((date(2021, 3, 25) - date(1960, 1, 1)).days)
    path = save(tmp_path / "ksa.csv", [PATIENT | {"sepsis_date": days}])
    assert "day_numbers: sas" in refusal(path)
    registry = read(manifest(tmp_path, day_numbers="sas"), path)
    assert registry.tables["patients"]["date"].item() == "2021-03-25"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("eligibilty: []", "eligibilty: unknown key"),
        ("file: {shet: a}", "shet: unknown key"),
        ("columns: [age]", "columns must hold lines of the form"),
        ("time_zero: entry", "time_zero: write lines of the form"),
        ("columns:\n\tage: null", "line 4: it has a tab"),
        ("all_septic:\u00a0true", "line 3: a no-break space"),
        ("columns:\n\u00a0 age: null", "line 4: a no-break space"),
    ],
)
def test_a_slip_in_a_manifest_is_named_in_plain_words(tmp_path, line, cause):
    (tmp_path / "own.yml").write_text(f"extends: ksa\nsource: own\n{line}\n", encoding="utf-8")
    assert cause in refusal(save(tmp_path / "a.csv", patients()), tmp_path / "own.yml")


def test_mixed_date_orders_are_refused(tmp_path):
    rows = patients(sepsis_date="25/03/2021")
    rows[2]["sepsis_date"] = "03/25/2021"
    assert "mixes day-first and month-first" in refusal(save(tmp_path / "ksa.csv", rows))


def test_mixed_decimal_marks_leave_three_decimals_in_doubt(tmp_path):
    message = refusal(save(tmp_path / "ksa.csv", patients(temperature_c="38,5")))
    assert "'4.125' could be 4.125 or 4125" in message


def test_the_manifest_settles_what_the_file_cannot(tmp_path):
    whole = {"temperature_c": "38", "albumin_g_dl": "3", "inr": "1", "crp_mg_dl": "-99"}
    cells = whole | {"lactate_mmol_l": "4,125", "sepsis_date": "03/04/2021"}
    path = tmp_path / "ksa.csv"
    path.write_text(as_text([row | cells for row in patients()], ";"))
    assert "row 2, column lactate_mmol_l: '4,125' could be 4.125 or 4125" in refusal(path)
    options = {"decimal": ",", "date_order": "dmy", "missing": [-99]}
    registry = read(manifest(tmp_path, file=options), path)
    assert (cell(registry, "lactate")[0], cell(registry, "crp")) == (4.125, None)
    assert registry.tables["patients"]["date"][0] == "2021-04-03"


def test_declared_codes_replace_the_usual_ones(tmp_path):
    using = manifest(tmp_path, columns={"malignancy": {"levels": {"no": 1, "yes": 2}}})
    registry = read(using, save(tmp_path / "ksa.csv", patients(malignancy="2")))
    assert [cell(registry, "malignancy", stay)[0] for stay in ("K1", "K2")] == [0, 1]
    assert "row 3" in refusal(save(tmp_path / "ksa.csv", patients(malignancy="0")), using)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no header"),
        (HEADER, "no rows"),
        (CLEAN.replace("charlson", "charlsen"), "no column charlson (is it 'charlsen'?)"),
        (CLEAN[:-20], "row 4: it has 23 cells"),
        (CLEAN.replace("38.5", "38,5"), "row 2: it has 30 cells where the header has 29"),
        (CLEAN.replace("K2,", 'K2,"'), "row 3: a quote"),
        (
            f"{HEADER},SOFA\n" + BODY.replace("\n", ",9\n"),
            "row 2: two columns have the header sofa",
        ),
        (CLEAN + "x" * 2_000_001, "row 5: the line is over the limit of 2 MB"),
    ],
    ids=range(8),
)
def test_a_broken_table_is_refused(tmp_path, text, cause):
    (tmp_path / "ksa.csv").write_text(text)
    assert cause in refusal(tmp_path / "ksa.csv")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.xls"])
def test_a_file_that_is_not_what_it_says_is_refused(tmp_path, name):
    (tmp_path / name).write_text(CLEAN)
    assert name in refusal(tmp_path / name)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ROWS", "MAX_CELLS"])
def test_limits_on_size(tmp_path, monkeypatch, limit):
    monkeypatch.setattr("sepsismart.ingest.rows." + limit, 1)
    assert "over the limit" in refusal(save(tmp_path / "ksa.csv", patients()))


def test_a_workbook_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_UNPACKED_WORKBOOK_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2 * 10**6)
    assert "unpacks to over the limit" in refusal(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"lactate": {"unit": "stones"}}, "unknown unit 'stones'"),
        ({"lactate": {"unit": None}}, "needs the `unit`"),
        ({"cfs": {"known": None}}, "needs `known: baseline` or `known: later`"),
        ({"discharge_day": {"known": "baseline"}}, "part of the outcome"),
        ({"label": {"header": "cfs", "known": "baseline"}}, "label is taken"),
        ({"x'; {{ y }}": {"known": "later"}}, "only lower-case letters"),
        ({"cfs": {"knwon": "later"}}, "columns.cfs.knwon: unknown key"),
        ({"died": None}, "role: died_hospital"),
        ({"covid19": None}, "not among the columns"),
    ],
)
def test_a_faulty_manifest_is_refused(tmp_path, columns, cause):
    message = refusal(save(tmp_path / "a.csv", patients()), manifest(tmp_path, columns=columns))
    assert "ksa.yml" in message
    assert cause in message


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.integers(-(10**10), 10**10),
    st.integers(0, 4),
    st.sampled_from([(".", ","), (",", "."), (",", " "), (".", "'"), (".", ""), (",", "")]),
)
def test_a_number_is_read_rightly_or_refused(digits, places, marks):
    value = digits / 10**places
    text = f"{value:,.{places}f}".translate({ord("."): marks[0], ord(","): marks[1]})
    told, untold = (
        numbers.read(pl.Series([text]), Reading(decimal=mark), frozenset(), False).row(
            0, named=True
        )
        for mark in (marks[0], None)
    )
    assert told["value"] == value
    assert untold["value"] == value or "could be" in untold["doubt"]


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.dates(date(1970, 1, 1), date(2024, 12, 31)),
    st.sampled_from(sorted(times.ORDERS)),
    st.booleans(),
)
def test_a_date_is_among_its_readings(day, order, is_short):
    pattern = "/".join(f"%{part}" for part in order)
    text = day.strftime(pattern if is_short else pattern.replace("y", "Y"))
    assert times.readings(text)[order].date() == day

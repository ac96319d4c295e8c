"""`sepsismart manifest`: what it guesses, and that its drafts load."""

import doctest

import polars as pl
import pytest
import yaml
from click.testing import CliRunner

from ingest.workbooks import messy_patients, messy_registry
from sepsismart import registry
from sepsismart.bundle import BUNDLE
from sepsismart.cli import main
from sepsismart.ingest import extract
from sepsismart.ingest.drafting import draft_manifest

EXAMPLE = BUNDLE / "modeling" / "sepsismart" / "warehouse" / "template" / "example_data"


def run(*arguments):
    return CliRunner().invoke(main, ["manifest", *map(str, arguments)], catch_exceptions=False)


def drafted(path, folder):
    result = run(path, "--out", folder / "draft.yml")
    assert result.exit_code == 0, result.output
    return folder / "draft.yml"


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("messy")
    (folder / "audit.xlsx").write_bytes(messy_registry())
    draft = drafted(folder / "audit.xlsx", folder)
    return draft.read_text(), registry.read(draft, folder / "audit.xlsx")


def test_a_messy_workbook_loads_as_saved_with_no_edit(messy):
    tables, typed = messy[1].tables, messy_patients()

    def column(name, part="value"):
        return tables["cells"].filter(column_name=name)[part].to_list()

    assert tables["patients"]["date"].to_list() == [row[3].isoformat() for row in typed]
    assert set(tables["patients"]["site"]) == {"St Mary", "North"}
    assert column("age") == [row[4] for row in typed if row[4] != 999]
    assert column("sex", "value_text") == ["male" if row[5] == 1 else "female" for row in typed]
    assert column("diabetes") == [row[6] == 1 for row in typed]
    assert column("infection_site", "value_text")[:4] == [
        "lung",
        "urine",
        "abdomen lung",
        "abdomen urine",
    ]
    assert column("lactate")[:5] == [2.5, 4.125, 0.5, 3.1, 2.5]
    assert set(column("creatinine", "unit")) == {"umol/l"}
    assert column("died_28d") == [row[13] == 1 for row in typed]


def test_what_may_come_later_is_no_feature_and_no_name_is_copied(messy):
    text, read = messy
    baseline = {name for name, c in read.manifest.columns.items() if c.known == "baseline"}
    assert baseline == {"diabetes", "infection_site", "lactate", "creatinine"}
    assert "Patient A" not in text
    guessed = [line for line in text.split("columns:\n")[1].splitlines() if line[2] != "#"]
    assert all("# review:" in line for line in guessed)


def test_an_outcome_s_codes_are_never_guessed(tmp_path):
    (tmp_path / "a.csv").write_text("Age;Died;Date\n70;1;22364\n60;2;22365\n")
    draft = drafted(tmp_path / "a.csv", tmp_path)
    assert "add its coding" in draft.read_text()
    draft.write_text(
        draft.read_text().replace("died_hospital}", "died_hospital, levels: {yes: 1, no: 2}}")
    )
    tables = registry.read(draft, tmp_path / "a.csv").tables
    assert tables["cells"].filter(column_name="died_hospital")["value"].to_list() == [1, 0]
    assert tables["patients"]["date"][0] == "2021-03-25"


@pytest.mark.parametrize("name", ["support2", "hou2020"])
def test_a_real_registry_s_draft_agrees_with_the_bundled_manifest(shared, tmp_path, name):
    def meanings(path):
        read = registry.read(path, shared / "data" / name)
        return {
            c.header or n: (c.role, c.concept, c.unit)
            for n, c in read.manifest.columns.items()
            if c.concept or c.role
        }

    ours, bundled = (
        meanings(drafted(shared / "data" / name, tmp_path)),
        meanings(BUNDLE / "extracts" / f"{name}.yml"),
    )
    both = bundled.keys() & ours.keys()
    assert len(both) > 0.8 * len(bundled)
    assert [h for h in both if ours[h][:2] != bundled[h][:2]] == []
    assert [h for h in both if bundled[h][1] and ours[h][2] != bundled[h][2]] == []


def test_a_folder_that_fits_the_contract_becomes_events(tmp_path):
    draft = drafted(EXAMPLE, tmp_path)
    assert "CREA,creatinine" in draft.read_text()
    extract({draft: EXAMPLE}, tmp_path / "root")
    stays = pl.read_parquet(tmp_path / "root" / "events" / "stays")
    assert (stays["end_minute"] - stays["start_minute"]).to_list() == [48 * 60, 30 * 60]


def test_any_other_folder_gets_its_columns_and_types(tmp_path):
    (folder := tmp_path / "exports").mkdir()
    (folder / "Flow sheet.csv").write_text("MRN,When,Pulse,Awake\n007,2030-01-02 03:04,80,yes\n")
    (folder / "notes.csv").write_text('MRN,"a: {{ b }} #c"\n007,Seen\n')
    draft = drafted(folder, tmp_path)
    columns = yaml.safe_load(draft.read_text())["tables"]["flow_sheet"]["columns"]
    assert [c["type"] for c in columns.values()] == [
        "integer",
        "text",
        "timestamp",
        "number",
        "boolean",
    ]
    assert [rows for *_, rows, _ in extract({draft: folder}, tmp_path / "root").tables] == [1, 1]


def test_a_public_database_is_known_by_its_files(shared, tmp_path):
    assert "adapter: mimic4" in run(shared / "data" / "mimic-iv-demo").output


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\n\n", "is empty"),
        (b"1,2\n3,4\n", "has no header"),
        (b"age,sex\n", "no rows"),
        ("age,병원\n70,서울\n".encode("cp949"), "--encoding"),
    ],
)
def test_a_file_that_cannot_be_drafted_is_explained(tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    assert cause in run(tmp_path / "a.csv").output


def test_a_draft_never_replaces_a_manifest(tmp_path):
    (tmp_path / "mine.yml").write_text("edited")
    assert "exists" in run(EXAMPLE, "--out", tmp_path / "mine.yml").output
    assert (tmp_path / "mine.yml").read_text() == "edited"


@pytest.mark.parametrize("public", [extract, registry.read, draft_manifest])
def test_a_docstring_s_example_runs(public):
    [example] = doctest.DocTestFinder().find(public)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed

"""`check` on the clean demo warehouse, users' own suites, and the leakage proof."""

import base64
import re
from unittest import mock

import pytest
import yaml

from sepsismart import Store
from sepsismart.errors import SepsismartError
from sepsismart.quality import page
from sepsismart.quality.leakage import prove
from sepsismart.warehouse.checks import load_suites, validation

AGES = {"column": "age_years", "max_value": 200}


def judge(store, folder, query="from stays", **expectation):
    defaults = {"type": "expect_column_values_to_be_between", "kwargs": AGES, "description": "Ages"}
    suite = {"format_version": 1, "query": query, "expectations": [defaults | expectation]}
    (folder / "mine.yml").write_text(yaml.safe_dump(suite))
    return validation.run_suites(store.connection, load_suites([folder], bundled=False))


def test_clean_data_passes_after_plain_dbt_build(demo_warehouse, run, tmp_path):
    result = run("check", "--warehouse", demo_warehouse, "--out", tmp_path / "new folder")
    assert result.exit_code == 0, result.output
    assert "Every expectation is met" in (tmp_path / "new folder" / "quality.html").read_text()


def test_pages_that_people_share_hold_no_text_from_a_cell(demo_warehouse, edited, run, tmp_path):
    typed = edited("""
        update quality.unmapped_codes set code = 'Jane Doe ' || code, facts = 1000;
        update quality.rejected_values set code = 'Jane', raw_unit = 'Jane';
        update main.stored_observations set code = 'Jane', raw_unit = 'Jane';
        update marts.stays set stay_id = 'Jane ' || stay_id, care_unit = 'Jane';
    """)
    run("check", "--warehouse", typed, "--out", tmp_path)
    html = (tmp_path / "quality.html").read_text()
    figures = [base64.b64decode(data) for data in re.findall(r'base64,([^"]+)"', html)]
    assert "Unmapped codes" in html and figures
    assert "Jane " not in html and not any(b"Jane" in figure for figure in figures)
    assert "Jane" not in run("diff", demo_warehouse, typed, "--markdown").output


def test_the_page_says_what_is_missing_and_totals_the_dropped_rows(edited, monkeypatch):
    gaps = edited("""
        delete from clinical.site_feeds;
        insert into clinical.site_feeds values
            ('eicu', 'North', 'cultures', 40, 0, false), ('eicu', 'North', 'fluids', 40, 0, false),
            ('eicu', 'South', 'cultures', 25, 9, true), ('eicu', 'South', 'fluids', 25, 0, false),
            ('eicu', 'Dr Roe', 'cultures', 3, 0, false), ('eicu', 'Dr Roe', 'fluids', 3, 0, false);
        create table meta.unread_files as select 'eicu' as source, 'Cultures 1234567.xls' as file;
        delete from quality.row_accounting;
        insert into quality.row_accounting values
            ('eicu', 'lab', 'kept', '', 870, 0), ('eicu', 'lab', 'rejected', 'no id', 30, 0),
            ('mimic3', 'labevents', 'unmapped', '', 100, 0);
    """)
    # Drawing takes seconds, and other tests do it.
    monkeypatch.setattr(page, "plots", mock.MagicMock(KEY_CONCEPTS=page.plots.KEY_CONCEPTS))
    with Store(gaps) as store:
        html = page.check_page(store, mock.Mock(findings=[], verdicts=[]), None)
    text = " ".join(re.sub(r"<[^>]*>", " ", html).split())
    assert "cultures, fluids North, and 1 with under 10 encounters 43 eicu fluids South 25" in text
    assert "Cultures #.xls" in text and "Roe" not in text
    assert "Dropped rows 130 13.0%: 30 rejected and 100 unmapped" in text
    assert "Total 1,000 870 0 30 100 130" in text


def test_a_suite_without_a_message_reports_counts_and_no_row(demo_store, tmp_path):
    results = judge(demo_store, tmp_path, kwargs=AGES | {"max_value": 70})
    older = demo_store.sql("select source, count(*) from stays where age_years > 70 group by 1")
    assert {(found.source, found.message) for found in results.findings} == {
        (source, f"Not met by {count} row(s): Ages.") for source, count in older.rows()
    }


def test_an_expectation_of_a_whole_column_reports_what_it_saw(demo_store, tmp_path):
    query = "select unnest([100, 400]) as age_years"
    results = judge(demo_store, tmp_path, query, type="expect_column_mean_to_be_between")
    assert [found.message for found in results.findings] == ["Not met: Ages. Observed: 250."]


def test_a_suite_of_the_same_name_replaces_ours(tmp_path):
    [ours] = [path for path in load_suites() if path.stem == "units"]
    (tmp_path / "units.yml").write_text(ours.read_text())
    assert set(load_suites([tmp_path])) == set(load_suites()) - {ours} | {tmp_path / "units.yml"}


@pytest.mark.parametrize(
    ("mistake", "says"),
    [
        ({"query": "from stayz"}, "the query failed.*stayz"),
        ({"query": "select sex::integer from stays"}, "Conversion Error: a value does not fit"),
        ({"query": "select 1; drop table stays"}, "one select statement"),
        ({"query": "select range as age_years from range(1000000000)"}, "over 5,000 cells"),
        ({"type": "expect_miracles"}, "expect_miracles"),
        ({"kwargs": {"column": "aeg", "max_value": 1}}, '"aeg".*does not exist'),
        ({"kwargs": AGES | {"maximum": 1}}, "maximum"),
        ({"kwargs": AGES | {"max_value": 1}, "message": "{ward}"}, "'ward', which is no column"),
        ({"severty": "failure"}, "severty: unknown key"),
    ],
)
def test_a_mistake_in_a_suite_names_the_file_and_cause(
    demo_store, tmp_path, monkeypatch, mistake, says
):
    monkeypatch.setattr(validation, "MAX_PROFILE_CELLS", 5000)
    with pytest.raises(SepsismartError, match=f"mine.yml.*{says}"):
        judge(demo_store, tmp_path, **mistake)


def test_the_leakage_proof_names_the_planted_leaks_and_nothing_else(edited):
    leaky = edited("""
        create table marts.stored as from marts.features_hourly;
        drop view marts.features_hourly;
        alter table marts.stored rename to features_hourly;
        update marts.features_hourly as now set heart_rate_max = next.heart_rate_max
        from marts.features_hourly as next
        where (next.source, next.stay_id, next.hour) = (now.source, now.stay_id, now.hour + 1);
        update marts.features_first_day as day set lactate_max = (
            select max(lactate_max) from marts.features_hourly as whole
            where whole.source = day.source and whole.stay_id = day.stay_id
        );
    """)
    with Store(leaky) as store:
        proof = prove(store, stays=100, project_path=None, memory_limit=None)
    assert proof.stays > 70 and proof.values > 100_000
    assert set(proof.leaks) == {"features_hourly.heart_rate_max", "features_first_day.lactate_max"}
    assert str(proof).startswith("Look-ahead: 2 feature(s)")


@pytest.mark.parametrize("bound", [{"max_value": 2}, {"min_value": 2.5}, {"max_value": 1e9}])
@pytest.mark.parametrize(
    "values",
    [
        "[1, 2, 3]",
        "['2.5', null, 'nan', 'inf', '-inf']::double[]",
        "[3, null]",
        "[null]::int[]",
        "[]::int[]",
    ],
)
def test_a_plain_range_is_judged_as_great_expectations_would(
    demo_store, tmp_path, monkeypatch, values, bound
):
    query = f"select unnest({values}) as age_years"
    given = {"kwargs": {"column": "age_years"} | bound, "message": "{age_years}"}
    with monkeypatch.context() as patched:
        patched.delattr(validation._Judge, "validate")
        ours = judge(demo_store, tmp_path, query, **given)
    monkeypatch.setattr(validation, "_within_bounds", lambda *_: None)
    assert ours == judge(demo_store, tmp_path, query, **given)

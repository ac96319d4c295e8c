"""`sepsismart surveillance`, on a hospital whose numbers can be worked by hand."""

import re
from datetime import date
from html import unescape

import duckdb
import pytest
from click.testing import CliRunner

from browsers import chromium
from sepsismart import SepsismartError, Store
from sepsismart.cli import main
from sepsismart.surveillance import surveillance_page

# 200 admissions a month for six months, of which the first 100 are cases. Every fourth case dies.
# The hour-1 bundle is met in 20 a month, and in June in 60. Three cases are in a unit of their own.
HOSPITAL = """
    create schema meta; create schema seeds; create schema marts; use marts;
    create table meta.warehouse as select 2 as format_version;
    create table meta.sources as select 'own' as source, true as is_synthetic;
    create table seeds.sepsis_definitions as
        select unnest(['sepsis3', 'wider', 'coded']) as definition, 'A rule' as description;
    create table people as
        select 'own' as source, 'VISIT' || n as encounter_id, 'VISIT' || n as stay_id, n,
            n % 200 as k, timestamp '2030-01-15' + to_months((n // 200)::int) as admitted_at
        from range(1200) as numbers (n);
    create table encounters as
        select *, 'Main' as site, null::text as period, 70 as age_years, 'male' as sex,
            k % 4 = 0 as died_hospital
        from people;
    create table stays as select *, 'icu' as setting, 1 as stay_number from people where k >= 80;
    create table scores_first_day as select source, stay_id, 52 as sapsii from stays;
    create table label_sepsis as
        select source, stay_id, 'coded' as definition, k between 90 and 104 as is_septic from stays;
    create table label_encounter_sepsis as
        select *, k < 100 or (definition = 'wider' and n in (150, 151)) as is_septic, '' as reason,
            1 as episodes
        from people, unnest(['sepsis3', 'wider']) as rules (definition);
    create table sepsis_episodes as
        select *, 1 as episode_number, admitted_at as onset_at, 3 as sofa,
            case when k < 50 then 'ed' when k < 80 then 'ward' else 'icu' end as setting,
            case
                when k < 50 then 'ED' when k >= 80 then 'MICU' when n < 53 then 'Dr Roe private'
                when k < 70 then '<b>5 West' else '6 East'
            end as care_unit,
            'community' as onset_setting
        from label_encounter_sepsis where is_septic;
    create table sepsis_bundle as
        select *, 'meropenem' as first_antibiotic, 2 * k as minutes_to_antibiotic,
            false as antibiotic_is_order, k < if(n < 1000, 20, 60) as hour1_met,
            case when n > 2 then k % 2 = 0 end as sep1_approx_met,
            n != 7 as blood_culture_before_antibiotic, null::boolean as fluids_met,
            true as lactate_repeated
        from sepsis_episodes;
    create table sepsis_microbiology as
        select * exclude (reason), 'urinary' as infection_site, k % 10 = 0 as has_bacteraemia,
            null::boolean as is_covered, if(k % 10 > 2, 'no pathogen grew', '') as reason,
            case
                when n = 0 then 'listeria' when k % 10 < 2 then 'escherichia coli'
                when k % 10 = 2 then 'klebsiella'
            end as organism
        from sepsis_episodes;
"""


def hospital(folder, change=""):
    with duckdb.connect(folder / "own.duckdb") as connection:
        connection.execute(HOSPITAL + change)
    return Store(folder / "own.duckdb")


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with hospital(tmp_path_factory.mktemp("hospital")) as store:
        return surveillance_page(store)


def table(page, name):
    body = re.search(rf'<table id="{name}".*?<tbody>(.*?)</tbody>', page, re.DOTALL)[1]
    rows = [re.findall(r"<td.*?>(.*?)</td>", row, re.DOTALL) for row in body.split("</tr>")[:-1]]
    texts = [
        [unescape(re.sub("<.*?>", "", cell)).replace("\N{EN DASH}", "-") for cell in r]
        for r in rows
    ]
    return {first: rest for first, *rest in texts}


def test_cases_by_month_setting_and_unit_with_the_small_unit_pooled(page):
    assert table(page, "periods")["Mar 2030"] == ["100", "200", "50.0"]
    assert table(page, "settings")["Ward"] == ["180", "30%"]
    units = {name: cells[0] for name, cells in table(page, "units").items()}
    assert units == {
        "Emergency room: ED": "300",
        "Ward: <b>5 West": "117",
        "Ward: 6 East and others": "63",
        "ICU: MICU": "120",
    }
    assert table(page, "organisms")["Klebsiella and others"][0] == "61"
    assert not re.search("Roe|isteria|VISIT|<b>5", page)


def test_deaths_against_those_expected(page):
    # Everyone is alike, so each has the risk 1/4. SAPS II's 52 points give 0.507.
    assert table(page, "deaths_setting")["Emergency room"][:2] == ["78 of 300", "75.0"]
    assert table(page, "deaths_period")["Jan 2030"][2] == "1.00 (0.65-1.48)"
    assert table(page, "deaths_cases")["With an ICU stay"][:2] == ["30 of 120", "60.8"]


def test_bundles_show_a_shift_and_give_no_small_count_away(page):
    assert "Hour-1 bundle, beyond chance: high in Jun 2030." in page
    bundles = table(page, "bundles")
    assert bundles["Hour-1 bundle"][1:] == ["160", "440", "0"]
    # The exact numbers are 298 of 597, and 599 of 600.
    assert bundles["SEP-1, approximated"][1:] == ["~300", "~300", "<11"]
    assert bundles["Blood culture before the antibiotic"][:3] == ["≥98%", "590-600", "<11"]
    assert table(page, "delays")["All"] == ["100", "50-150"]
    # 54 waited over 3 hours, and are all among the 60 with a code. Exact counts would give the 6.
    assert table(page, "delay_bands")["Over 3 h"][0] == "~55"


def test_a_definition_that_gains_two_has_a_range(page):
    assert table(page, "definitions_0")["wider"][:3] == ["600-610", "<11", "0"]
    assert table(page, "definitions_1")["coded"][:3] == ["90", "30", "60"]


def test_it_fits_a_phone_and_loads_nothing(page, unavailable, tmp_path):
    (tmp_path / "page.html").write_text(page, encoding="utf-8")
    with chromium(unavailable) as browser:
        tab, requests = browser.new_page(viewport={"width": 360, "height": 700}), []
        tab.on("request", lambda request: requests.append(request.url[:5]))
        tab.goto((tmp_path / "page.html").as_uri())
        overflows = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).length"
        assert tab.eval_on_selector_all("html, .scroll", overflows) == 0
    assert set(requests) <= {"file:", "data:"}


@pytest.mark.parametrize(
    ("dates", "says"),
    [("null", "has no dates"), ("timestamp '2150-01-01'", "shifts each patient")],
)
def test_a_source_without_a_calendar_has_no_months(tmp_path, dates, says):
    change = f"""
        update encounters set admitted_at = {dates}; update sepsis_episodes set onset_at = {dates};
        delete from encounters where n >= 100
    """
    with hospital(tmp_path, change) as store:
        page = surveillance_page(store)
        assert says in page and "2150" not in page and table(page, "settings")["ICU"][0] == "20"
        with pytest.raises(SepsismartError, match="need a source with real dates"):
            surveillance_page(store, since=date(2030, 1, 1))


def test_months_are_chosen_and_a_handful_of_cases_shows_nothing(tmp_path):
    with hospital(tmp_path, "delete from encounters where n between 1003 and 1099") as store:
        page = surveillance_page(store, since=date(2030, 6, 1), until=date(2030, 6, 1))
    assert "<b>&lt;11</b>" in page and "<table" not in page


def test_the_command_counts_the_admissions_of_the_mart(demo_store, tmp_path):
    options = ["--warehouse", str(demo_store.path), "--out", str(tmp_path / "page.html")]
    result = CliRunner().invoke(main, ["surveillance", *options, "--source", "mimic3"])
    assert result.exit_code == 0, result.output
    cases = demo_store.sql("""
        select count(distinct encounter_id) from sepsis_episodes
        where source = 'mimic3' and definition = 'sepsis3'
    """).item()
    assert f"Cases</span><b>{cases}</b>" in (tmp_path / "page.html").read_text()
    refused = CliRunner().invoke(main, ["surveillance", *options, "--definition", "coded"])
    assert "Try " in refused.output and "sepsis3" in refused.output

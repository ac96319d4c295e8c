"""`sepsismart table1`, against worked examples."""

import math

import openpyxl
import pytest

from sepsismart.errors import SepsismartError
from sepsismart.table_one import table_one

# The numbers 1 to 30 in three groups of ten, and one row of no group.
THIRTY = """
    select n as patient_id, n, n % 2 = 0 as is_even, (n - 1) // 10 as band,
        case when n = 30 then 'Ann Smith' when n > 15 then 'late' else 'early' end as half
    from range(1, 31) as numbers (n)
    union all select 31, null, true, null, null
"""


def by_name(frame):
    return {name: cells for name, *cells in frame.rows()}


def test_numbers_flags_and_categories_in_three_groups(demo_store):
    frame = table_one(demo_store, THIRTY, by="band")
    rows = by_name(frame)
    assert frame.columns[2:4] == ["All (n=31)", "band: 0 (n=10)"]
    assert list(rows) == ["n", "is_even", "half", "half: early", "half: late", "half: any other"]
    # The variance of 1 to 10 is 10 * 11 / 12. The groups' shares of even numbers are alike.
    assert rows["n"][:3] == [1, "15.5 ± 8.803\n15.5 [8.25, 22.8]", "5.5 ± 3.028\n5.5 [3.25, 7.75]"]
    assert rows["is_even"][2:] == [*["5 (50.00%)"] * 3, None, "1.000"]
    assert rows["half: late"][1:5] == ["14 (46.67%)", "0 (0.00%)", "5 (50.00%)", "9 (90.00%)"]
    assert rows["half"][-1] is None and "Smith" not in frame.write_csv()


def test_kruskal_wallis_of_ranks_worked_by_hand(demo_store):
    query = "select n, n % 3 as band from range(1, 16) as numbers (n)"
    # The rank sums are 35, 40 and 45. With two degrees of freedom, p is exp(-H / 2).
    statistic = 12 / (15 * 16) * (35**2 + 40**2 + 45**2) / 5 - 3 * 16
    assert table_one(demo_store, query, "band")["p"].item() == f"{math.exp(-statistic / 2):.3f}"


def test_a_cohort_of_stays_gets_the_usual_rows_as_a_workbook(demo_store, run, tmp_path):
    query = "select source, stay_id from stays where source = 'mimic3'"
    options = ["--by", "sex", "--warehouse", demo_store.path, "--out", tmp_path / "one.xlsx"]
    assert run("table1", query, *options).exit_code == 0
    header, *rows = openpyxl.load_workbook(tmp_path / "one.xlsx").active.values
    women, deaths = demo_store.sql("""
        select count(*), count_if(died_hospital)::int
        from stays join label_mortality using (source, stay_id)
        where source = 'mimic3' and sex = 'female'
    """).row(0)
    assert header[3] == f"sex: female (n={women})" and rows[0][0] == "Age (years)"
    assert rows[-1][::3] == ("Died in hospital", f"{deaths} ({deaths / women:.2%})")


@pytest.mark.parametrize(
    ("query", "by", "message"),
    [
        ("from label_sepsis", None, "counted twice.*Keep one definition"),
        ("from stays where false", None, "no rows"),
        ("from stays", "age_years", "Make bands"),
        ("from stays", "sexx", "no column sexx"),
        ("select stay_id from stays", None, "no number, flag or category"),
    ],
)
def test_a_query_that_cannot_be_described_says_why(demo_store, query, by, message):
    with pytest.raises(SepsismartError, match=message):
        table_one(demo_store, query, by)

"""A task that is wrong, or that does more than read, gets a message that names the cause."""

import re

import pytest

from sepsismart import SepsismartError
from tasks.hospital import VASOPRESSOR

STAYS = "select source, stay_id from stays"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cohorts": STAYS}, "cohorts: unknown key"),
        ({"predict": {"every": "1h", "form": "2h"}}, "predict.form: unknown key"),
        ({"format_version": 2}, "format_version: it should be 1"),
        ({"outcome": None}, "outcome: this key is required"),
        ({"predict": {"every": 30}}, "with its unit"),
        ({"predict": {"every": "0m"}}, "at least 1m"),
        ({"predict": {"every": "0.5m"}}, "whole minutes"),
        ({"predict": {"every": "1h", "at": "2h"}}, "one of every, at and when"),
        ({"predict": {"from": "3h", "every": "1h", "until": "2h"}}, "until comes before"),
        ({"outcome": {"within": "2h"}}, "either event or label"),
        ({"cohort": "selec stay_id from stays"}, 'cohort: the SQL has a syntax error at or near "'),
        ({"cohort": "select stay_id from stay"}, "Did you mean stays"),
        ({"cohort": f"{STAYS} where age > 18"}, '"age" not found'),
        ({"cohort": "select patient_id from stays"}, "must give the column stay_id or encounter"),
        ({"outcome": {"event": STAYS}}, "outcome.event: the query must give the column minute"),
        ({"outcome": {"event": "select stay_id, sex as minute from stays"}}, "must be a number"),
        ({"cohort": f"{STAYS} where age_years > 200"}, "no rows. The cohort has 0 of"),
        ({"predict": {"at": "30d"}}, "stays with no prediction time before their event"),
        ({"outcome": {"event": f"{VASOPRESSOR} and dose > 5"}}, "has no events"),
        ({"features": ["lactat_max_12h"]}, "lactate_max_12h"),
        ({"features": ["zz*"]}, "no feature of the catalog matches zz*"),
        ({"define": {"label": "1"}}, "cannot be called label"),
        ({"define": {"own": "1 + " * 700 + "1"}}, "define.own: the SQL is nested too deeply"),
        (
            {"cohort": f"from stays where {'1 + ' * 700} 1 > 0"},
            "cohort: the SQL is nested too deep",
        ),
        ({"cohort": f"from stays where {'1 + ' * 150} 1 > 0"}, "cohort: Serialization Error"),
        ({"define": {"own": "1 +"}}, "define.own: the SQL has a syntax error"),
        ({"define": {"own": "timeline__last_hour"}}, "may look ahead"),
        ({"mart": "onset"}, "remove predict and outcome"),
    ],
)
def test_the_cause_is_named(store, task, changes, message):
    with pytest.raises(SepsismartError, match=re.escape(message)):
        store.task(task(**changes))


def test_a_failed_cast_shows_no_cell(store, task):
    with pytest.raises(SepsismartError, match="cohort: Conversion Error") as refusal:
        store.task(task(cohort=f"{STAYS} where patient_id::integer > 0"))
    assert not re.search(r"'(treated|p\d+|\w+)'", str(refusal.value))


def test_comments_and_a_closing_semicolon_are_fine(store, task):
    cohort = f"-- Adults\nWITH Some_Stays AS ({task()['cohort']}) FROM some_stays; -- that is all"
    assert store.training_set(task(cohort=cohort)).equals(store.training_set(task()))


@pytest.mark.parametrize(
    "sql",
    [
        "select * from read_csv('{file}')",
        "select * from '{file}'",
        "select stay_id from stays where stay_id in (select content from read_text('{file}'))",
        'with "{file}" as (select * from \'{file}\') select * from "{file}"',
        "select stay_id from query('select stay_id from stays')",
        "select file as stay_id from glob('{file}')",
        "select json_serialize_plan('from read_csv(''{file}'')') as stay_id",
        "select current_setting('temp_directory') as stay_id",
        "select stay_id from warehouse.marts.stays",
        "select stay_id from stays; copy stays to '{file}.out'",
        "copy stays to '{file}.out'",
        "attach '{file}.out' as other",
        "set threads = 1",
        "create temporary table other as from stays",
        "with gone as (delete from stays returning *) select stay_id from gone",
        "describe stays",
    ],
)
def test_sql_can_only_read_the_warehouse(store, task, tmp_path, sql):
    file = tmp_path / "ids.csv"
    file.write_text("stay_id,minute\ntreated,300\n")
    sql = sql.format(file=file)
    for changes in (
        {"cohort": sql},
        {"predict": {"when": sql}},
        {"outcome": {"event": sql}},
        {"outcome": {"event": VASOPRESSOR, "known": sql}},
    ):
        with pytest.raises(SepsismartError, match="can only read the warehouse"):
            store.task(task(**changes))
    with pytest.raises(SepsismartError, match=r"define\.own"):
        store.task(task(define={"own": f"(select count(*) from ({sql}))"}))
    assert list(tmp_path.iterdir()) == [file]


def test_a_grid_past_the_limit_is_refused_before_any_row_is_made(store, task, monkeypatch):
    monkeypatch.setattr("sepsismart.tasks.schedule.MAX_ROWS", 17)
    monkeypatch.delattr("sepsismart.tasks.schedule.Schedule._rows_query")
    with pytest.raises(SepsismartError, match="would have 18 rows, over the limit of 17"):
        store.task(task())


def test_an_unknown_name_or_file(store, tmp_path):
    with pytest.raises(SepsismartError, match=r"no task 'pressor'.*vasopressor.*onset"):
        store.task("pressor")
    with pytest.raises(SepsismartError, match=r"Cannot read .*gone\.yml"):
        store.training_set(tmp_path / "gone.yml")

"""Files, batches and sequences of a task, and features at a user's own points."""

import json
import stat

import numpy as np
import openpyxl
import polars as pl
import pyarrow.parquet as pq
import pytest
import yaml
from click.testing import CliRunner

from sepsismart import Store
from sepsismart.cli import main
from sepsismart.ingest.points import read_points
from sepsismart.ingest.schema import Reading

ADULTS = "select source, stay_id from stays where age_years >= 18"
NAN = np.nan


@pytest.fixture
def run(hospital_warehouse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, [*words, "--warehouse", str(hospital_warehouse)])


@pytest.fixture
def in_small_parts(monkeypatch):
    monkeypatch.setattr("sepsismart.tasks.training_set.CELLS_AT_ONCE", 50_000)


def test_the_file_has_the_rows_and_says_what_they_were_made_from(
    store, task, run, tmp_path, monkeypatch
):
    written = task(cohort=ADULTS, define={"own": "2 * lactate_last"}, features=["sofa", "own"])
    (tmp_path / "pressor.yml").write_text(yaml.safe_dump(written))
    whole = store.training_set("pressor.yml")
    monkeypatch.setattr("sepsismart.tasks.training_set.CELLS_AT_ONCE", 50_000)
    result = run("task", "pressor.yml", "--out", "rows.parquet")
    assert f"{whole.height:,} rows" in result.output and "No look-ahead" in result.output
    assert pl.read_parquet("rows.parquet").equals(whole)
    assert pq.read_metadata("rows.parquet").num_row_groups > 1
    assert stat.S_IMODE((tmp_path / "rows.parquet").stat().st_mode) == 0o600

    stamp = {k.decode(): v.decode() for k, v in pq.read_schema("rows.parquet").metadata.items()}
    assert stamp["warehouse_fingerprint"] == store.fingerprint
    catalog = store.describe_features(["sofa", "own"], written["define"])
    assert json.loads(stamp["feature_hashes"]) == dict(catalog["feature", "definition_hash"].rows())
    assert store.training_set(json.loads(stamp["task"])).equals(whole)


def test_a_refusal_spares_the_old_file(task, run, tmp_path):
    (tmp_path / "rows.parquet").write_text("old")
    (tmp_path / "task.yml").write_text(yaml.safe_dump(task(cohort=f"{ADULTS} and icu_hours > 6")))
    result = run("task", "task.yml", "--out", "rows.parquet")
    assert (result.exit_code, (tmp_path / "rows.parquet").read_text()) == (1, "old")
    assert "task.yml: the cohort is chosen by the future" in result.output


def test_batches_are_the_training_set_in_order(store, task, in_small_parts):
    adults, columns = task(cohort=ADULTS), ["lactate_last", "stay_id", "minute"]
    batches = list(store.training_batches(adults, columns=columns, batch_rows=1000))
    assert {batch.height for batch in batches[:-1]} == {1000}
    assert pl.concat(batches).equals(store.training_set(adults).select(columns))


def test_a_batch_by_hand(store, task):
    cohort = "select stay_id from stays where stay_id in ('died', 'treated')"
    features = ["lactate_last", "lactate_max_30m", "at_first"]
    define = {"at_first": "case when hours_in_icu = 2 then 7 end"}
    [batch] = store.sequences(task(cohort=cohort, features=features, define=define), seed=None)
    assert batch.stays["stay_id"].to_list() == ["died", "treated"]
    assert batch.lengths.tolist() == [2, 3]
    np.testing.assert_array_equal(batch.labels, [[0, 0, NAN], [0, 1, 1]])
    np.testing.assert_array_equal(batch.minutes, [[120, 180, NAN], [120, 180, 240]])
    # The lactate was drawn at minute 100, and known at 160.
    np.testing.assert_array_equal(batch.values[1], [[NAN, NAN, 7], [4, 4, NAN], [4, NAN, NAN]])
    ages = [[NAN, NAN, 0], [80 / 60, 80 / 60, 1], [140 / 60, 140 / 60, 2]]
    np.testing.assert_allclose(batch.hours_since[1], ages, rtol=1e-4)
    assert batch.mask[0].tolist() == [[False, False, True], [False] * 3, [False] * 3]
    assert np.isnan(batch.hours_since[0, 2]).all()


def test_an_epoch_has_each_stay_once_and_whole_in_the_seeds_order(store, task, in_small_parts):
    training = store.task(task(cohort=ADULTS, features=["heart_rate_last", "lactate_last"]))
    rows = training.read().partition_by("stay_id", as_dict=True)

    def order(**options):
        batches = list(store.sequences(training, 16, **options))
        assert {len(batch.lengths) for batch in batches[:-1]} == {16}
        for batch in batches:
            for at, stay in enumerate(batch.stays["stay_id"]):
                own, steps = rows[stay,], batch.lengths[at]
                np.testing.assert_array_equal(batch.values[at, :steps], own[training.features])
                np.testing.assert_array_equal(batch.labels[at, :steps], own["label"])
                assert not batch.mask[at, steps:].any()
        return [stay for batch in batches for stay in batch.stays["stay_id"]]

    first = order(seed=1)
    assert sorted(first) == [stay for (stay,) in rows] != first
    assert first == order(seed=1) != order(seed=2)
    assert set(order(folds=[4])) == {stay for (stay,), own in rows.items() if own["fold"][0] == 4}


POINTS = [("note", "Stay ID", "Minute"), ("=first", "treated", 170), ("second", "left", 49)]


@pytest.mark.parametrize("kind", ["csv", "semicolons.csv", "xlsx", "parquet"])
def test_features_at_the_points_of_a_file(run, tmp_path, kind):
    file = tmp_path / f"points.{kind}"
    if kind == "xlsx":
        book = openpyxl.Workbook()
        for row in POINTS:
            book.active.append(row)
        book.active["A2"].data_type = "s"
        book.save(file)
    elif kind == "parquet":
        pl.DataFrame(POINTS[1:], ["note", "stay_id", "minute"], orient="row").write_parquet(file)
    else:
        mark = "," if kind == "csv" else ";"
        file.write_text("\ufeff" + "\r\n".join(mark.join(map(str, row)) for row in POINTS))
    result = run("features", file.name, "--columns", "lactate_last, age_years", "--out", "out.csv")
    assert result.exit_code == 0, result.output
    found = pl.read_csv("out.csv").select("note", "stay_id", "minute", "lactate_last", "age_years")
    assert found.rows() == [("'=first", "treated", 170, 4, 60), ("second", "left", 49, None, 60)]
    assert found["minute"].dtype.is_integer()


def test_a_terminal_sees_the_rows_counted_and_a_pipe_does_not(run, monkeypatch):
    pl.DataFrame({"stay_id": ["treated"] * 3, "minute": [1, 2, 3]}).write_csv("points.csv")
    words = ("features", "points.csv", "--columns", "lactate_last", "--out", "out.csv")
    assert run(*words).stderr == ""
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "computed 3 rows" in run(*words).stderr


def test_shuffled_points_are_computed_a_stay_at_a_time_and_keep_their_order(
    run, hospital_warehouse, monkeypatch
):
    monkeypatch.setattr("sepsismart.store.parts.CELLS_AT_ONCE", 3 * 20)
    points = pl.DataFrame({"stay_id": ["treated", "left"] * 20, "minute": range(400, 0, -10)})
    points.write_csv("points.csv")
    with Store(hospital_warehouse) as store:
        expected = store.features_at(points, ["lactate_last"])
    computed, usual = [], Store.features_at

    def noting(store, part, columns):
        computed.append(set(part["stay_id"]))
        return usual(store, part, columns)

    monkeypatch.setattr(Store, "features_at", noting)
    result = run("features", "points.csv", "--columns", "lactate_last", "--out", "out.parquet")
    assert result.exit_code == 0, result.output
    assert pl.read_parquet("out.parquet").equals(expected)
    assert computed[-2:] == [{"treated"}, {"left"}]
    run("features", "points.csv", "--columns", "lactate_last", "--out", "out.csv")
    assert pl.read_csv("out.csv", columns=points.columns).equals(points)

    points.with_columns(points["stay_id"].clone().scatter(30, "nobody")).write_csv("points.csv")
    result = run("features", "points.csv", "--columns", "lactate_last", "--out", "out.parquet")
    assert result.exit_code == 1 and "the first in row 31." in result.output


@pytest.mark.parametrize("minute", [90.5, 1e30])
def test_a_minute_that_fits_no_integer_is_read_as_it_is(tmp_path, minute):
    (file := tmp_path / "points.csv").write_text(f"stay_id,minute\na,90\nb,{minute}\n")
    assert read_points(file, Reading())["minute"].to_list() == [90, minute]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("stay_id,minute\ntreated,5\nleft,soon\n", "sofa", "row 3, column minute"),
        ("stay_id,note\ntreated,5\n", "sofa", "minute"),
        ("stay_id,minute\ntreated,5\n", "lactat_last", "lactate_last"),
    ],
)
def test_bad_points_are_named(run, tmp_path, text, columns, message):
    (tmp_path / "points.csv").write_text(text)
    result = run("features", "points.csv", "--columns", columns, "--out", "out.csv")
    assert result.exit_code == 1 and message in result.output
    assert not (tmp_path / "out.csv").exists()

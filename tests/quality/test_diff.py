from itertools import product

import polars as pl
import pytest

from sepsismart import Store
from sepsismart.quality.diff import diff
from sepsismart.quality.drift import Side, feature_changes
from sepsismart.store.marts import ranges_of


def test_a_warehouse_equals_itself_and_its_copy(demo_warehouse, edited, run):
    for other in (demo_warehouse, edited("select 1")):
        assert run("diff", demo_warehouse, other).output == "No cohort, label or feature differs.\n"


def test_each_kind_of_change_is_counted_and_traced(
    demo_warehouse, demo_store, edited, run, tmp_path
):
    septic = demo_store.table("cohort_sepsis3").filter(source="mimic3")["stay_id"].sort()
    left, moved, untold = septic[:3]
    mine = "source = 'mimic3' and stay_id"
    new = edited(f"""
        delete from marts.cohort_sepsis3 where {mine} = '{left}';
        update marts.label_sepsis set is_septic = false, onset_minute = null
            where {mine} = '{left}' and definition = 'sepsis3';
        update marts.label_sepsis set onset_minute = onset_minute + 180
            where {mine} = '{moved}' and definition = 'sepsis3';
        update marts.label_mortality set died_icu = null where {mine} = '{untold}';
        update marts.features_first_day set creatinine_max = creatinine_max * 2
            where source = 'eicu';
        alter table marts.features_static add column "<b>|@team" double;
    """)
    tables = {table.name: table.rows for table in diff(demo_warehouse, new).tables}
    assert [list(row.values()) for row in tables["cohorts"]] == [
        ["cohort_sepsis3", "mimic3", len(septic), len(septic) - 1, 0, 1]
    ]
    assert [list(row.values()) for row in tables["labels"]] == [
        ["died_icu", "mimic3", 0, 0, 1, 0, None],
        ["sepsis3", "mimic3", 0, 1, 0, 1, 3.0],
    ]
    [drifted] = tables["features"]
    before = demo_store.table("features_first_day").filter(source="eicu")["creatinine_max"]
    assert (drifted["feature"], drifted["source"]) == ("first_day.creatinine_max", "eicu")
    assert drifted["values changed"] == before.count()
    # Doubling moves the mean by itself, and the pooled variance is (1 + 4) / 2 times the old one.
    assert drifted["shift (SD)"] == round(before.mean() / (2.5**0.5 * before.std(ddof=0)), 2)

    markdown = run(
        "diff", demo_warehouse, new, "--markdown", "--stays", tmp_path / "who.csv"
    ).output
    assert "| cohort_sepsis3 | mimic3 |" in markdown and r"\<b\>\|\@team" in markdown
    assert left not in markdown and left in run("diff", demo_warehouse, new).output
    who = pl.read_csv(tmp_path / "who.csv", infer_schema=False).select("stay_id", "change")
    assert set(who.rows()) == {
        (left, "left"),
        (left, "now negative"),
        (moved, "onset moved"),
        (untold, "now unknown"),
    }


def test_an_added_definition_is_counted_and_a_redefined_feature_is_named(edited):
    # A user's own marts need not have the shape of ours. Without the widest, this is quick.
    own = """
        create table marts.cohort_sizes as select 3 as stays;
        create table marts.features_notes as select source, stay_id, sex from marts.stays;
        drop view marts.features_hourly; drop view marts.features_window;
    """
    old = edited(own)
    old = old.rename(old.with_name("old.duckdb"))
    new = edited(f"""{own}
        insert into marts.label_sepsis by name
        select source, stay_id, 'mine' as definition,
            [true, false, null][least(row_number() over (order by stay_id), 3)] as is_septic
        from marts.stays where source = 'eicu';
        update marts.features_static set age_years = age_years + 1, is_male = 1 - is_male;
        update marts.feature_catalog set definition_hash = '' where feature = 'is_male';
    """)
    tables = {table.name: table.rows for table in diff(old, new).tables}
    assert [list(row.values()) for row in tables["definitions"]] == [["mine", "eicu", 1, 1, 38]]
    assert tables["redefined"] == [{"mart": "features_static", "count": 1, "names": "is_male"}]


def test_each_side_s_views_read_their_own_facts(demo_warehouse, edited):
    new = edited("""
        update main.stored_observations set value = value + 1 where concept = 'chloride'
    """)
    [drifted] = [table for table in diff(demo_warehouse, new).tables if table.name == "features"]
    shifts = {row["feature"]: row["new mean"] - row["old mean"] for row in drifted.rows}
    assert all(".chloride_" in name for name in shifts)
    assert shifts["hourly.chloride_max"] == pytest.approx(1, abs=1e-3)


def test_changes_that_are_summed_over_ranges_of_stays_equal_those_of_the_whole_marts(
    demo_store, edited, monkeypatch
):
    monkeypatch.setattr("sepsismart.store.marts.CELLS_AT_ONCE", 1_200_000)
    path = edited("""
        update main.stored_observations set value = 2 * value
            where concept = 'creatinine' and encounter_key % 3 = 0;
        delete from main.stored_observations where concept = 'platelets' and encounter_key % 4 = 0;
        delete from main.stored_feature_timelines where stay_key % 10 = 0;
    """)
    names = ["creatinine_max_24h", "platelets_min_24h", "sofa", "heart_rate_mean_6h"]
    query = f"select source, stay_id, hour, {', '.join(names)} from features_window"
    with Store(path) as new:
        found = feature_changes(Side(demo_store), Side(new), "features_window")
        whole = [store.sql(query) for store in (demo_store, new)]
    assert len(ranges_of(demo_store.marts.sizes("features_window"), 300)) >= 2
    for source, name in product(["mimic3", "eicu"], names):
        before, after = (rows.filter(source=source) for rows in whole)
        shared = before.join(after, on=["stay_id", "hour"])
        expected = {
            "changed": shared[name].ne_missing(shared[f"{name}_right"]).sum(),
            "spread": ((before[name].var(0) + after[name].var(0)) / 2) ** 0.5,
        }
        for side, values in {"old": before[name], "new": after[name]}.items():
            expected |= {f"{side}_mean": values.mean(), f"{side}_missing": values.is_null().mean()}
        [row] = found.filter(source=source, feature=name).select(list(expected)).to_dicts()
        assert row == pytest.approx(expected, rel=1e-5), (source, name)
        assert (row["changed"] > 0) == (name != "heart_rate_mean_6h")


def test_a_changed_definition_is_computed_on_both_sides_though_the_facts_are_alike(
    demo_store, edited
):
    path = edited("update main.stored_definitions set sql = '7' where name = 'pulse_pressure'")
    with Store(path) as new:
        found = feature_changes(Side(demo_store), Side(new), "features_window")
    assert found.select("feature", "new_mean").unique().rows() == [("pulse_pressure", 7)]


def test_a_view_that_other_macros_assembled_is_read_through_its_own_sql(demo_store, edited):
    view = demo_store.marts.views["features_hourly"].replace("CREATE", "CREATE OR REPLACE", 1)
    assert view.count('THEN ("value")') > 50
    shifted = view.replace("= 'chloride')) THEN (\"value\")", "= 'chloride')) THEN (\"value\" + 1)")
    with Store(edited(shifted)) as new:
        found = feature_changes(Side(demo_store), Side(new), "features_hourly")
    moved = found.filter(pl.col("changed") > 0)
    assert set(moved["feature"]) == {f"chloride_{s}" for s in ("min", "max", "mean", "median")}
    assert (moved["new_mean"] - moved["old_mean"]).to_list() == pytest.approx(
        [1] * moved.height, 1e-3
    )


def test_warehouses_with_no_source_in_common_differ_in_their_cohorts(demo_warehouse, edited):
    other = edited("update marts.stays set source = 'other_' || source")
    assert "features" not in [table.name for table in diff(demo_warehouse, other).tables]
    assert not diff(demo_warehouse, other).is_same


def test_a_file_that_is_no_warehouse_is_named(demo_warehouse, run, tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    result = run("diff", tmp_path / "notes.txt", demo_warehouse)
    assert result.exit_code == 1 and "notes.txt is not a sepsismart warehouse" in result.output

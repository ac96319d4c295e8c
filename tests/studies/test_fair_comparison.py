"""Nothing flatters a model: not its rivals, not its test patients, and not race."""

import duckdb
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from sepsismart import SepsismartError
from sepsismart.studies import load_final

SOUTH = {"split": {"test": {"source": "south"}}}


def held_out(folder, model="final"):
    return pl.read_parquet(folder / "predictions.parquet").filter(model=model)


def altered(warehouse, sql):
    with duckdb.connect(warehouse) as connection:
        connection.execute(sql)
    return warehouse


def test_a_baseline_is_ranked_by_its_own_values_and_alarms_by_the_rule_of_final(run, stays):
    result = run({"final": {"alarm": "youden"}, "baselines": ["sofa", "age_years"]})
    north = stays.filter(source="north").with_columns(
        sofa=pl.col("lactate").round(mode="half_away_from_zero")
    )
    for name in ("sofa", "age_years"):
        known = north.drop_nulls(name)
        found = result.metrics["models"][f"baseline_{name}"]["auroc"]["value"]
        assert found == pytest.approx(roc_auc_score(known["label"], known[name]))
    taught = north.filter(pl.col("fold") != 0)
    false_rate, true_rate, cuts = roc_curve(taught["label"], taught["age_years"])
    tested = held_out(result.folder, "baseline_age_years").filter(fold=0)
    assert tested["alarm"].equals(tested["score"] >= cuts[(true_rate - false_rate).argmax()])


def test_a_column_that_falls_with_risk_is_turned_round(run, stays, warehouse_of):
    turned = stays.with_columns(youth=-pl.col("age_years")).filter(source="north")
    found = run({"baselines": "youth"}, warehouse=warehouse_of(turned)).metrics["models"]
    expected = roc_auc_score(turned["label"], turned["age_years"])
    assert found["baseline_youth"]["auroc"]["value"] == pytest.approx(expected)


def test_a_score_that_a_few_rows_have_is_not_the_best_baseline(run, stays, warehouse_of):
    lucky = """insert into marts.baselines (source, stay_id, score, value)
        select source, stay_id, 'lucky', label from marts.train_mortality_28d limit 40"""
    summary = " ".join(run(warehouse=altered(warehouse_of(stays), lucky)).summary.split())
    assert "Best bedside score: SOFA has" in summary
    assert "rows that have it, where the main model has 0." in summary


@pytest.mark.parametrize("name", ["label", "icu_los_days", "onset_minute"])
def test_an_outcome_cannot_be_a_baseline(run, name):
    with pytest.raises(SepsismartError, match=f"'{name}' cannot be a baseline"):
        run({"baselines": name})


def renamed(stays, north, south, site=None):
    source = pl.col("source").replace({"north": north, "south": south})
    return stays.with_columns(source=source, site=pl.when(source="south").then(pl.lit(site, str)))


@pytest.mark.parametrize(
    "split", [{"test": {"source": "mimic3"}}, {"by": "patient"}, {"by": "site"}]
)
@pytest.mark.parametrize(
    ("other", "site"), [("hou2020", None), ("mimic4", None), ("challenge2019", "A")]
)
def test_sources_of_one_hospital_cannot_validate_each_other(
    run, stays, warehouse_of, other, site, split
):
    warehouse = warehouse_of(renamed(stays, "mimic3", other, site))
    with pytest.raises(SepsismartError, match="share patients: both hold patients of Beth Israel"):
        run({"split": split}, warehouse=warehouse, source=["mimic3", other])


@pytest.mark.parametrize(
    ("other", "site", "disjoint"),
    [("eicu", None, []), ("challenge2019", "B", []), ("mimic4", None, ["mimic3", "mimic4"])],
)
def test_other_patients_can(run, stays, warehouse_of, other, site, disjoint):
    settings = {"split": {"test": {"source": other}, "disjoint": disjoint}}
    warehouse = warehouse_of(renamed(stays, "mimic3", other, site))
    result = run(settings, warehouse=warehouse, source="mimic3")
    assert held_out(result.folder).height == stays.filter(source="south").height


@pytest.mark.parametrize(
    ("change", "evidence"),
    [
        ({"lactate": pl.col("lactate") + 1}, "the same id"),
        ({"stay_id": pl.col("stay_id").str.reverse()}, "exactly the same values"),
    ],
)
def test_a_file_under_two_names_cannot_validate_itself(run, stays, warehouse_of, change, evidence):
    copy = stays.filter(source="north").head(60).with_columns(source=pl.lit("south"), **change)
    with pytest.raises(SepsismartError, match=f"share patients: .*{evidence}"):
        run(SOUTH, warehouse=warehouse_of(pl.concat([stays, copy])))


def test_registries_that_both_count_from_one_and_have_few_columns_are_no_copies(
    run, stays, warehouse_of
):
    coarse = stays.with_columns(stay_id=pl.int_range(pl.len()).over("source").cast(str))
    settings = SOUTH | {"features": {"only": ["age_years", "crrt"]}}
    result = run(settings, warehouse=warehouse_of(coarse))
    assert held_out(result.folder).height == stays.filter(source="south").height


@pytest.fixture
def with_race(stays, warehouse_of):
    is_black = pl.int_range(pl.len()) % 3 == 0
    return warehouse_of(
        stays.with_columns(
            race_black=is_black.cast(float),
            ethnicity_code=is_black.cast(float) + 1,
            trace_elements=pl.col("noise") ** 2,
        )
    )


def test_race_is_in_the_subgroups_and_not_in_the_model(run, stays, with_race):
    result = run({"analyses": {"subgroups": {}}}, warehouse=with_race)
    expected = ["age_years", "lactate", "inr", "crrt", "noise", "trace_elements"]
    assert load_final(result.folder).features == expected
    groups = result.metrics["subgroups"]
    black = stays.gather_every(3).filter(source="north").height
    assert groups["Race: black"]["rows"] == groups["Ethnicity_code: 2"]["rows"] == black
    assert "left out as race or ethnicity: race_black, ethnicity_code" in result.summary


@pytest.mark.parametrize("features", [{"race": True}, {"only": ["age_years", "race_black"]}])
def test_race_is_a_feature_only_when_asked_for(run, with_race, features):
    assert "race_black" in run({"features": features}, warehouse=with_race).metrics["features"]


def test_race_that_another_model_asks_for_does_not_reach_final(run, stays, with_race):
    models = {"lda": {"steps": {"features": {"only": ["age_years", "race_black"]}}}}
    final = load_final(run({"models": models}, warehouse=with_race).folder)
    rows = stays.with_columns(trace_elements=1)
    risks = [final.risk(rows.with_columns(race_black=flag)).tolist() for flag in (0, 1)]
    assert risks[0] == risks[1]


@pytest.fixture
def mistyped(stays):
    period = pl.when(stay_id="STAY00300").then(pl.lit("2205")).otherwise("period")
    return stays.with_columns(period=period, source=pl.lit("north"))


def test_one_mistyped_date_is_not_the_latest_period(run, mistyped, warehouse_of):
    result = run({"split": {"test": {"period": "latest"}}}, warehouse=warehouse_of(mistyped))
    later = mistyped.filter(pl.col("period") > "2021")
    assert held_out(result.folder)["stay_id"].to_list() == later["stay_id"].to_list()
    assert "2022, 2205 are tested together" in " ".join(result.summary.split())


def test_nor_is_it_a_fold(run, mistyped, warehouse_of):
    result = run({"split": {"by": "period"}}, warehouse=warehouse_of(mistyped))
    assert np.bincount(held_out(result.folder)["fold"]).min() > 200


@pytest.mark.parametrize(
    ("periods", "split", "message"),
    [
        ("2021 2022 2205", {"test": {"period": 2205}}, "period 2205, is too small to judge"),
        ("2021 2205", {"test": {"period": "latest"}}, "No period can be held out.*2205"),
        ("2021 2205", {"by": "period"}, "cannot be split by period"),
    ],
)
def test_a_period_too_small_to_judge_is_refused(
    run, mistyped, warehouse_of, periods, split, message
):
    warehouse = warehouse_of(mistyped.filter(pl.col("period").is_in(periods.split())))
    with pytest.raises(SepsismartError, match=message):
        run({"split": split}, warehouse=warehouse)


@pytest.mark.parametrize(
    ("known", "cause"),
    [
        (244, r"death within 28 days, for only 244 of its 800 patients \(30%\).*needs 90%"),
        (0, "north does not record death within 28 days"),
    ],
)
def test_a_registry_that_lacks_the_outcome_names_those_it_has(
    run, stays, warehouse_of, known, cause
):
    sql = f"""
        alter table marts.train_mortality_28d rename to train_mortality_hospital;
        create table marts.train_mortality_28d as from marts.train_mortality_hospital limit 0;
        create table marts.label_mortality as
            select source, stay_id, if(rowid < {known}, true, null) as died_28d
            from marts.stays;
        create table marts.mortality_points as
            select 'sepsis' as cohort, source, stay_id from marts.label_mortality;
    """
    warehouse = altered(warehouse_of(stays.with_columns(source=pl.lit("north"))), sql)
    remedy = r"does have are: death in hospital \(--set training_set=train_mortality_hospital\)"
    with pytest.raises(SepsismartError, match=f"{cause}.*{remedy}"):
        run(warehouse=warehouse, source=None)

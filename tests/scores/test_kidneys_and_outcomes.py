"""KDIGO and the outcomes on the MIMIC-IV demo, against mimic-code and the publisher's own files."""

from collections import Counter
from dataclasses import replace

import polars as pl
import pytest
from polars import col

from manual.pages import blocks
from scores.kdigo import DAY, UrineRules, creatinine_stages, urine_stage
from sepsismart.quality.course import course

THEIR_RULES = UrineRules(True, True, True, True, True)
POUNDS, THEATRE_URINE = "226531", ("226627", "226631")


@pytest.fixture(scope="module")
def stays(shared, real_store):
    reference = pl.read_csv(
        shared / "reference" / "mimic4_kdigo.csv", schema_overrides={"stay_id": str}
    )
    ours = real_store.sql("""
        from label_aki join label_outcomes using (source, encounter_id, stay_id, stay_key)
        join stays using (source, encounter_id, stay_id, stay_key)
        where source = 'mimic4'""")
    return ours.join(reference, on="stay_id", suffix="_reference").with_columns(
        col("stage_creatinine", "stage_urine").fill_null(0)
    )


@pytest.fixture(scope="module")
def series(real_store):
    """`series(stay, concept)` is its admission's values, by minutes from the stay's start."""
    facts = real_store.sql("""
        select stays.stay_id, concept, code, value,
            hospital_event_minute + hospital_admission_minute as minute
        from stays join measurements using (source, encounter_id)
        where source = 'mimic4' and concept in ('urine_output', 'weight', 'creatinine')
    """).partition_by("stay_id", "concept", as_dict=True)

    def get(stay, concept, *conditions):
        if (rows := facts.get((stay["stay_id"], concept))) is None:
            return []
        value = col("value").sum() if concept == "urine_output" else col("value").max()
        return rows.filter(True, *conditions).group_by("minute").agg(value).sort("minute").rows()

    return get


@pytest.fixture(scope="module")
def raw(real_sources):
    return lambda name: pl.read_csv(real_sources["mimic4"] / f"{name}.csv.gz", try_parse_dates=True)


def test_creatinine_differs_from_mimic_code_only_for_the_known_causes(stays, series):
    causes = Counter()
    for stay in stays.filter(
        col("stage_creatinine") != col("stage_creatinine_reference")
    ).to_dicts():
        draws = series(stay, "creatinine", col("minute") <= stay["icu_discharge_minute"])
        if stay["stage_creatinine"] < stay["stage_creatinine_reference"]:
            assert max(stage for _, stage in creatinine_stages(draws)) == stay["stage_creatinine"]
            causes["a baseline from outside the admission"] += 1
        elif stay["creatinine_minute"] < 0:
            causes["injured on admission"] += 1
        else:
            value, baseline = stay["creatinine"], stay["baseline_creatinine"]
            assert value < 1.5 * baseline == pytest.approx(value)
            causes["binary fractions"] += 1
    assert stays.height == 140 and causes.total() <= 0.05 * 140
    assert causes["a baseline from outside the admission"] <= 1


def test_the_onset_by_creatinine_is_the_first_draw_that_shows_an_injury(stays, series):
    injured = stays.filter(col("creatinine_minute") > 0).to_dicts()
    assert len(injured) > 25
    for stay in injured:
        stages = creatinine_stages(series(stay, "creatinine"))
        assert stay["creatinine_minute"] == min(m for m, stage in stages if stage and m > 0)


def test_each_difference_in_urine_from_mimic_code_follows_from_a_rule(stays, series):
    """Their rules give their stage, and ours give ours. The cause is the rule that settles it."""
    causes = Counter()
    for stay in stays.to_dicts():
        end, ours = stay["icu_discharge_minute"], stay["stage_urine"]
        facts = series(stay, "urine_output"), series(stay, "weight")
        assert urine_stage(*facts, end, UrineRules()) == ours
        if ours == stay["stage_urine_reference"]:
            continue
        inside = col("minute").is_between(-DAY, end)
        their_facts = (
            series(stay, "urine_output", inside, ~col("code").is_in(THEATRE_URINE)),
            series(stay, "weight", inside, col("code") != POUNDS),
        )
        stage = urine_stage(*their_facts, end, rules := THEIR_RULES)
        assert stage == stay["stage_urine_reference"]
        cause = "the rows that are read"
        for rule in vars(THEIR_RULES):
            rules = replace(rules, **{rule: False})
            if (stage == ours) != ((stage := urine_stage(*their_facts, end, rules)) == ours):
                cause = rule if stage == ours else "the rows that are read"
        causes[cause] += 1
    # docs/organs.md gives these counts.
    assert causes == {
        "counts_lapses": 18,
        "the rows that are read": 4,
        "counts_the_entry_at_the_start": 3,
        "is_judged_at_entries": 1,
    }


def test_the_highest_norepinephrine_equivalent_is_mimic_codes(stays):
    expected = stays["norepinephrine_equivalent_max_reference"].fill_null(0)
    assert (expected > 0).sum() > 40
    assert stays["norepinephrine_equivalent_max"].to_list() == pytest.approx(
        expected.to_list(), abs=1e-3
    )


def test_readmission_against_the_publishers_own_times(stays, raw):
    admissions = raw("hosp/admissions")
    expected = (
        admissions.join(admissions, on="subject_id", suffix="_next")
        .group_by(encounter_id=col("hadm_id").cast(str))
        .agg(
            is_back=(col("admittime_next") - col("dischtime"))
            .dt.total_minutes()
            .is_between(1, 30 * DAY)
            .any(),
            died=col("hospital_expire_flag").max() == 1,
        )
    )
    both = stays.join(expected, on="encounter_id")
    assert both.filter("died")["readmitted_30d"].is_null().all()
    told = both.drop_nulls("readmitted_30d")
    assert told.height >= (~both["died"]).sum() - 1 and told["is_back"].sum() > 10
    assert told["readmitted_30d"].equals(told["is_back"])


def test_icu_free_days_against_the_publishers_own_times(stays, raw):
    icu, horizon = raw("icu/icustays"), col("intime") + pl.duration(days=28)
    inside = pl.min_horizontal("outtime_next", horizon) - col("intime_next")
    expected = (
        icu.join(icu, on="subject_id", suffix="_next")
        .filter(col("intime_next").is_between(col("intime"), horizon))
        .join(raw("hosp/patients"), on="subject_id")
        .group_by(col("stay_id").cast(str))
        .agg(days=inside.dt.total_minutes().sum() / DAY, died=(col("dod") <= horizon).any())
    )
    both = stays.filter(setting="icu").join(expected, on="stay_id")
    free = both.select(pl.when("died").then(0).otherwise(28 - col("days"))).to_series()
    assert both["icu_free_days"].to_list() == pytest.approx(free.to_list(), abs=0.06)


def test_a_score_is_the_same_in_every_place_that_gives_it(real_store):
    """The first-day table, both hourly views and `features_at`, on and off the whole hour."""
    some = "source = 'mimic4' and stay_id < '32'"
    days = real_store.sql(f"""
        select hourly.sofa2 = first_day.sofa2 as is_same
        from (from scores_hourly where {some} and hour = 24) as hourly
        join scores_first_day as first_day using (source, stay_id)""")
    assert days.height > 15 and days["is_same"].all()
    view = real_store.sql_as_written(f"from features_scores where {some} and hour % 7 = 1")
    names = view.drop("source", "stay_id", "hour", "stay_key").columns
    points = view.select("source", "stay_id", minute=60 * col("hour"))
    odd_point = points.head(1).with_columns(col("minute") + 1)
    found = real_store.features_at(pl.concat([points, odd_point]), names).head(view.height)
    assert [name for name in names if not found[name].equals(view[name])] == []
    assert not set(names) & set(real_store.describe_features()["feature"])


@pytest.mark.parametrize(
    ("task", "onset", "mart"),
    [
        ("kidney_injury", "onset_minute", "label_aki"),
        ("dic", "dic_onset_minute", "label_coagulopathy"),
    ],
)
def test_a_bundled_task_stops_at_the_onset_and_passes_the_proof(real_store, task, onset, mart):
    features = ["aki_stage", "dic_at_least", "sic", "sofa2", "norepinephrine_equivalent"]
    rows = real_store.task(task, "mimic4", features).read()
    labels = real_store.sql(f"from {mart} where source = 'mimic4'")
    rows = rows.join(labels, on="stay_id")
    wait = rows[onset] - rows["minute"]
    assert rows["label"].sum() > 0 and (wait.drop_nulls() > 0).all()
    assert rows["label"].equals((wait <= DAY).fill_null(False).cast(rows["label"].dtype))
    assert rows["stage" if mart == "label_aki" else "has_overt_dic"].null_count() == 0


def test_explain_tells_the_kidneys_and_the_outcomes(stays, real_store):
    stay = stays.filter(col("first_creatinine_aki_minute") == col("creatinine_minute")).sort(
        "stay_id"
    )
    stay = stay.drop_nulls("stage").row(0, named=True)
    [table] = course(real_store, "mimic4", stay["stay_id"])
    because = {row["question"]: row["because"] for row in table.rows}
    assert f"stage {stay['stage_creatinine_reference']} by a creatinine" in because["KDIGO stage"]
    assert f"first at {stay['first_creatinine_aki_minute'] / 60:+.1f} h" in because["KDIGO stage"]
    assert "Days free of the ventilator" in because


def test_the_cookbooks_queries(stays, real_store):
    def answer(heading):
        query = blocks("cookbook.md", "sql", heading)[0]
        assert len(query.strip().splitlines()) <= 10
        return real_store.sql(query).filter(source="mimic4")

    septic = stays.join(real_store.table("cohort_sepsis3"), on=["source", "stay_id"], how="semi")
    stages = answer("Whether the kidneys failed")
    assert dict(stages.select("stage", "stays").rows()) == Counter(septic["stage"])
    free = answer("Days free of organ support")
    assert free["icu"].item() == pytest.approx(septic["icu_free_days"].median())
    assert answer("Readmission")["readmitted"].item() == septic["readmitted_30d"].sum()
    doses = answer("Mortality by the highest dose of vasopressors")
    assert doses["stays"].sum() == (stays["norepinephrine_equivalent_max_reference"] > 0).sum()
    assert answer("SOFA-2 beside SOFA")["stays"].item() == 140
    assert answer("Coagulopathy in sepsis")["stays"].item() == septic.height
    counts = answer("The CDC's Adult Sepsis Event beside Sepsis-3")
    assert sorted(counts["definition"]) == ["cdc_ase", "sepsis3", "sepsis3_sofa2"]
    assert counts["admissions"].to_list() == [275] * 3

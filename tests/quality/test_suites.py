"""The bundled suites on the real demos: as they are, cut small, and with one fault each."""

from contextlib import closing

import duckdb
import pytest

from sepsismart import engine
from sepsismart.warehouse import checks
from sepsismart.warehouse.checks import load_suites
from sepsismart.warehouse.checks.validation import run_suites

READ = [
    *("core.encounters", "core.stays", "core.observations", "core.intervals", "core.attributes"),
    *("clinical.stay_concepts", "marts.label_mortality", "marts.label_sepsis"),
    *("quality.row_accounting", "quality.lost_values", "seeds.concepts", "meta.feeds"),
]
OF_MIMIC = "(from real.core.observations where source = 'mimic3')"


@pytest.fixture
def findings(real_warehouse):
    """Runs suites on the real warehouse, seen through views that replace some of its tables."""

    def run(suite, views):
        suites = {path: s for path, s in load_suites().items() if suite in (None, path.stem)}
        with closing(engine.connect()) as connection:
            connection.execute(f"attach {engine.literal(real_warehouse)} as real (read_only)")
            for name in READ:
                connection.execute(f"create schema if not exists {name.split('.')[0]}")
                connection.execute(f"create view {name} as {views.get(name, f'from real.{name}')}")
            connection.execute("use memory.marts")
            return run_suites(connection, suites).findings

    return run


def changed(table, condition, **columns):
    replaced = ", ".join(f"if({condition}, {new}, {old}) as {old}" for old, new in columns.items())
    return {table: f"select * replace ({replaced}) from real.{table}"}


def test_the_real_sources_pass(real_store):
    assert real_store.table("quality.findings").is_empty()
    verdicts = real_store.table("quality.expectations")
    assert set(verdicts["suite"]) == {path.stem for path in load_suites()}
    assert verdicts["passed"].all() and verdicts["rows_checked"].min() > 0


@pytest.mark.parametrize("size", [1, 5, 25])
def test_small_cohorts_of_real_patients_pass(findings, size):
    # Every eICU patient here has labs, which the demo's copy has for only a few.
    chosen = f"""(
        select encounter_key from real.core.encounters
        where source != 'eicu'
            or encounter_key in (
                select encounter_key from real.core.observations where origin = 'lab'
            )
        qualify {size} >= rank() over (partition by source order by md5(encounter_id || {size}))
    )"""
    views = {name: f"from real.{name} where encounter_key in {chosen}" for name in READ[:5]}
    for name in READ[5:8]:
        views[name] = f"from real.{name} where stay_key in (select stay_key from core.stays)"
    assert findings(None, views) == []


@pytest.mark.parametrize(
    ("concept", "factor"),
    [("bilirubin", 17.1), ("glucose", 1 / 18), ("lactate", 9), ("weight", 2.2), ("calcium", 0.25)],
)
def test_another_unit_inside_the_plausible_range(findings, concept, factor):
    condition = f"source = 'mimic4' and concept = '{concept}'"
    [found] = findings("units", changed("core.observations", condition, value=f"value * {factor}"))
    assert (found.source, found.message.split()[0]) == ("mimic4", concept)


def test_a_unit_that_changes_for_a_fifth_of_the_patients(findings):
    condition = "source = 'mimic3' and concept = 'creatinine' and encounter_key % 5 = 0"
    views = changed("core.observations", condition, value="null", reason="'unknown unit'")
    [found] = findings("units", views)
    assert found.message.startswith("creatinine is out of range")


@pytest.mark.parametrize("origin", ["labevents", "outputevents", "microbiologyevents"])
def test_a_table_loaded_twice(findings, origin):
    twice = f"from real.core.observations union all from {OF_MIMIC} where origin = '{origin}'"
    [found] = findings("duplicates", {"core.observations": twice})
    assert found.message.startswith(f"100% of the facts in {origin} appear more than once")


@pytest.mark.parametrize(
    ("origin", "hours"),
    [
        *(("chartevents", hours) for hours in (-8, -4, 4, 24)),
        *(("labevents", hours) for hours in (-24, -8, 5, 9)),
        ("outputevents", 8),
        ("microbiologyevents", 365 * 24),
    ],
)
def test_a_shifted_clock(findings, origin, hours):
    moved = {column: f"{column} + 60 * {hours}" for column in ("event_minute", "known_minute")}
    views = changed("core.observations", f"source = 'mimic3' and origin = '{origin}'", **moved)
    found = findings("clocks", views)
    assert found and all(f.source == "mimic3" and origin in f.message for f in found)


def test_entry_times_on_another_clock(findings):
    condition = "source = 'mimic3' and origin = 'chartevents'"
    views = changed("core.observations", condition, known_minute="known_minute + 300")
    [found] = findings("clocks", views)
    assert "typically entered 5." in found.message


@pytest.mark.parametrize(
    ("concept", "silent", "says"),
    [
        ("creatinine", "true", "100% of stays have no creatinine"),
        ("platelets", "hour > 12", "platelets ends over 40 h before discharge"),
        ("map", "hour > 24", "map ends over 12 h before discharge"),
        ("culture", "rank > 0.85", "in order of admission time"),
        ("antibiotic", "rank between 0.4 and 0.6", "in order of admission time"),
    ],
)
def test_a_feed_that_stops(findings, concept, silent, says):
    remaining = f"""
        select stay_key, concept, max(known_minute) as last_known_minute
        from (
            select stay_key, source, concept, rank, known_minute - start_minute as known_minute,
                ceil((known_minute - start_minute) / 60) as hour
            from real.main.stored_facts
            join (
                select *, percent_rank() over (partition by source order by start_minute) as rank
                from real.core.stays
            ) using (encounter_key)
            where event_minute <= end_minute
        )
        where not (source = 'mimic3' and concept = '{concept}' and {silent})
        group by all
    """
    [found] = findings("feeds", {"clinical.stay_concepts": remaining})
    assert found.source == "mimic3" and says in found.message


def test_a_flipped_outcome(findings):
    views = changed("marts.label_mortality", "source = 'eicu'", died_hospital="not died_hospital")
    [found] = findings("prevalence", views)
    assert found.source == "eicu" and "die in hospital" in found.message


def test_a_table_whose_ids_match_no_encounter(findings):
    condition = "source = 'mimic4' and origin = 'outputevents'"
    views = changed("quality.row_accounting", condition, status="'rejected'", reason="'no match'")
    [found] = findings("rejections", views)
    assert found.message == "100% of the mapped rows of outputevents are rejected: no match."


def test_a_source_with_no_label_at_all_is_named_unless_it_cannot_have_one():
    draft = duckdb.connect()
    draft.execute("""
        create table label_encounter_sepsis as
        select source, 'sepsis3' as definition, is_septic, 'no cultures' as reason
        from (
            values ('lost', null), ('some', null), ('some', false),
                ('registry', null), ('own', null)
        ) as labels (source, is_septic);
        create table stays as select distinct source from label_encounter_sepsis;
        create table sofa_hourly as from stays where source != 'registry';
        create table label_sepsis as
        select 'own' as source, 'reported' as definition, true as is_septic
    """)
    [finding] = checks._unlabelled(draft)
    assert finding.startswith(
        "lost: no admission has a Sepsis-3 label. The usual reason: no cultures."
    )

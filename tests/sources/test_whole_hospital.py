"""Locations, episodes, microbiology and the bundles, worked by hand and on the open demos."""

from datetime import timedelta
from itertools import groupby

import polars as pl
import pytest

from sepsismart.quality.admission import explain_admission, is_only_an_admission
from sepsismart.report.page import Table
from sources.raw_files import DAY
from sources.whole_hospital import ADMITTED, BUNDLES, COVERAGE, REPEATS, SOURCE, WANDERERS


@pytest.fixture
def rows(misleading_store):
    """The rows of one admission, by `sepsis3` if the mart has definitions."""

    def get(mart, name, columns):
        where = "and definition = 'sepsis3'" * ("definition" in misleading_store.columns(mart))
        query = f"select {columns} from {mart} where source = ? and encounter_id = ? {where}"
        return misleading_store.sql(f"{query} order by all", [SOURCE, name]).rows()

    return get


def test_stays_follow_from_locations(rows):
    columns = "stay_id, -hospital_admission_minute, icu_hours, admitted_at"
    assert rows("stays", "theatre", columns) == [
        ("theatre-1", 120, 22, ADMITTED + timedelta(hours=2))
    ]
    assert rows("stays", "returns", "stay_id, -hospital_admission_minute") == [
        ("returns-1", 0),
        ("returns-2", 660),
    ]
    assert rows("stays", "ward", "stay_id") == []


def test_an_admission_s_outcome_needs_no_stay_and_holds_for_each(rows, misleading_store):
    columns = "setting, died_hospital, death_minute, admitted_at"
    assert rows("encounters", "ward", columns) == [("ward", True, 5 * DAY, ADMITTED)]
    deaths = misleading_store.table("label_mortality").filter(source=SOURCE, died_hospital=True)
    assert sorted(deaths.select("stay_id", "died_icu").rows()) == [
        ("returns-1", False),
        ("returns-2", True),
    ]


def test_a_unit_s_name_tells_its_setting_and_a_bad_row_is_counted(rows, misleading_store):
    settings = [setting for _, setting in rows("locations", "named_units", "start_at, setting")]
    assert settings == ["ed", "ward", "theatre", "step_down", "icu"]
    rejected = misleading_store.table("quality.row_accounting").filter(
        source=SOURCE, origin="locations", status="rejected"
    )
    assert rejected["raw_rows"].to_list() == [1, 1]


def test_each_minute_belongs_to_the_unit_that_was_entered_last(rows):
    for name, periods in WANDERERS.items():

        def setting_at(minute, periods=periods):
            return max((p for p in periods if p[0] <= minute < p[1]), default=[None])[-1]

        runs = [(setting, list(minutes)) for setting, minutes in groupby(range(300), setting_at)]
        expected = [(minutes[0], minutes[-1] + 1, setting) for setting, minutes in runs if setting]
        assert rows("locations", name, "start_minute, end_minute, setting") == expected


def test_an_open_stay_runs_to_the_time_of_the_extract(misleading_store):
    query = """
        select stay_id, max(hour) from sofa_hourly
        where source = ? and stay_id in ('quiet-1', 'busy-1', 'abandoned-1') group by all
    """
    hours = dict(misleading_store.sql(query, [SOURCE]).rows())
    assert hours == {"quiet-1": 10, "busy-1": 10, "abandoned-1": 2}


def test_an_episode_on_a_ward(rows):
    columns = "stay_id, setting, onset_setting, onset_minute, onset_at, organs, died_hospital"
    onset = 3 * DAY + 120
    assert rows("sepsis_episodes", "ward", columns) == [
        (None, "ward", "hospital", onset, ADMITTED + timedelta(minutes=onset), "renal 2", True)
    ]


def test_an_episode_counts_once_across_moves(rows, misleading_store):
    columns = "stay_id, setting, onset_setting, hospital_onset_minute, onset_minute"
    assert rows("sepsis_episodes", "moves_on", columns) == [
        ("moves_on-1", "ed", "community", 120, -240)
    ]
    labels = misleading_store.table("label_sepsis").filter(definition="sepsis3", is_septic=True)
    assert {"moves_on-1", "moves_on-2"} <= set(labels["stay_id"])


def test_an_unrecorded_place_is_no_ward(rows):
    assert rows("sepsis_episodes", "nowhere", "setting, onset_minute") == [(None, 120)]


def test_a_repeat_begins_14_days_after_the_last_onset_that_counted(rows):
    assert rows("sepsis_episodes", "repeats_too_soon", "onset_minute") == [(120,)]
    for name, days in REPEATS.items():
        kept = days[:1]
        for day in days:
            kept += [day] * (day >= kept[-1] + 14)
        expected = [(number, day * DAY + 120) for number, day in enumerate(kept, 1)]
        assert rows("sepsis_episodes", name, "episode_number, onset_minute") == expected
        assert rows("label_encounter_sepsis", name, "episodes") == [(len(kept),)]


@pytest.mark.parametrize(
    ("name", "is_septic", "reason"),
    [
        ("fails_at_24_hours", True, "suspected infection with organ failure"),
        ("fails_later", False, "suspected infection without organ failure"),
        # Its chart holds 120 mL of urine a day, which on a ward is no failing kidney.
        ("sound", False, "suspected infection without organ failure"),
        ("theatre", False, "no antibiotic"),
        ("unmeasured", None, "no organ function was measured"),
        ("child", None, "the definition is for adults"),
    ],
)
def test_each_admission_has_a_verdict_or_a_reason(rows, name, is_septic, reason):
    assert rows("label_encounter_sepsis", name, "is_septic, reason") == [(is_septic, reason)]
    assert len(rows("sepsis_episodes", name, "episode_number")) == bool(is_septic)


def test_a_specimen_has_a_row_for_each_organism(rows):
    columns = "event_minute, specimen, organism, is_screen, is_likely_contaminant, known_minute"
    assert rows("cultures", "urosepsis", columns) == [
        (60, "blood", "escherichia coli", False, False, 60 + DAY),
        (70, "urine", "escherichia coli", False, False, 70 + DAY),
        (80, "respiratory", "haemophilus influenzae", False, False, 80 + DAY),
        (80, "respiratory", "yeast", False, True, 80 + DAY),
        (85, "other", "staphylococcus aureus (mrsa)", True, None, 85 + DAY),
    ]
    assert rows("susceptibilities", "abbreviated", "antibiotic, interpretation, known_minute") == [
        ("piperacillin/tazobactam", "S", 60 + 2 * DAY)
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("urosepsis", ("urinary", "culture", "escherichia coli", True)),
        ("coded_pneumonia", ("respiratory", "diagnosis code", None, False)),
        ("skin_twice", ("bloodstream", "culture", "coagulase-negative staphylococcus", True)),
        ("skin_once", (None, None, None, False)),
        ("fungus", ("bloodstream", "culture", "candida albicans", False)),
        ("pending", (None, None, None, None)),
        ("urine_only", (None, None, None, None)),
    ],
)
def test_site_organism_and_bacteraemia(rows, name, expected):
    columns = "infection_site, site_evidence, organism, has_bacteraemia"
    assert rows("sepsis_microbiology", name, columns) == [expected]


def test_whether_the_first_antibiotics_covered_what_grew(rows):
    expected = {name: case[-1] for name, case in COVERAGE.items()}
    expected |= {"rescued": True, "rescued_too_late": False, "coded_pneumonia": None}
    assert {n: rows("sepsis_microbiology", n, "is_covered")[0][0] for n in expected} == expected


@pytest.mark.parametrize("name", BUNDLES)
def test_the_bundles_at_their_thresholds(rows, name):
    expected = BUNDLES[name][1]
    [found] = rows("sepsis_bundle", name, ", ".join(expected))
    assert dict(zip(expected, found, strict=True)) == expected


def test_an_admission_is_explained(misleading_store):
    assert is_only_an_admission(misleading_store, SOURCE, "resistant")
    assert not is_only_an_admission(misleading_store, SOURCE, "theatre-1")
    blocks = explain_admission(misleading_store, SOURCE, "resistant", "sepsis3")
    assert "Episode 1: onset at +2.0 h on a ward. Suspicion at +1.0 h" in blocks[1]
    cells = str([block.rows for block in blocks if isinstance(block, Table)])
    for text in ("ceftriaxone, +0.5 h", "no: a pathogen met no active", "resistant to ceftriaxone"):
        assert text in cells


def test_the_ward_task_predicts_outside_the_icu_and_before_the_onset(misleading_store, tmp_path):
    task = misleading_store.task("ward_sepsis", source=SOURCE, features=["creatinine_last"])
    assert not task.provenance["is_retrospective"]
    task.write(tmp_path / "ward.parquet")
    found = pl.read_parquet(tmp_path / "ward.parquet")
    ward = found.filter(encounter_id="ward")
    assert ward["minute"].to_list() == list(range(240, 3 * DAY + 120, 240))
    assert ward.filter(label=1)["minute"].to_list() == [3 * DAY - 480, 3 * DAY - 240, 3 * DAY]
    assert found.filter(encounter_id="theatre")["minute"].min() == DAY
    assert {"unmeasured", "child", "returns"}.isdisjoint(found["encounter_id"])


def test_every_septic_stay_of_the_demos_lies_in_an_episode(real_store):
    """Outside the ICU, hours end at other minutes, so an onset may move by under an hour."""
    found = real_store.sql("""
        select exists (
            from sepsis_episodes as episodes
            where (episodes.source, episodes.encounter_id) = (stays.source, stays.encounter_id)
                and episodes.definition = labels.definition
                and labels.onset_minute - hospital_admission_minute - hospital_onset_minute
                    between -59 and 14 * 1440
        ) as is_inside
        from label_sepsis as labels join stays using (source, stay_id)
        where definition in ('sepsis3', 'sepsis3_rise') and is_septic
    """)
    assert found.height > 200 and found["is_inside"].all()


def test_mimic4_s_deaths_and_cultures_agree_with_its_files(real_store, real_sources):
    def raw(name):
        return pl.read_csv(real_sources["mimic4"] / "hosp" / f"{name}.csv.gz", infer_schema=False)

    encounters = real_store.table("encounters").filter(source="mimic4")
    deaths = raw("admissions").select("hadm_id", pl.col("hospital_expire_flag") == "1")
    assert dict(encounters.select("encounter_id", "died_hospital").rows()) == dict(deaths.rows())

    grown = raw("microbiologyevents").drop_nulls("hadm_id").filter(org_name="ESCHERICHIA COLI")
    resistant = grown.filter(ab_name="CIPROFLOXACIN", interpretation="R")["micro_specimen_id"]
    tests = real_store.table("susceptibilities").filter(
        pl.col("specimen_id").is_in(grown["micro_specimen_id"].to_list()),
        organism="escherichia coli",
        antibiotic="ciprofloxacin",
        interpretation="R",
    )
    assert set(tests["specimen_id"]) == set(resistant) != set()


def test_a_delay_is_unknown_where_the_emergency_room_s_doses_are_not_recorded(real_store):
    found = real_store.sql("""
        select minutes_to_antibiotic, hospital_suspicion_minute
        from sepsis_bundle
        join sepsis_episodes using (source, encounter_id, definition, episode_number)
        where source = 'mimic4' and definition = 'sepsis3'
    """)
    suspicion = pl.col("hospital_suspicion_minute")
    assert found.filter(suspicion >= 0)["minutes_to_antibiotic"].null_count() == 0
    early = found.filter(suspicion < 0)
    assert early.height > 20
    assert early.filter(suspicion + pl.col("minutes_to_antibiotic") >= 0).is_empty()


def test_the_evidence_of_one_definition_has_its_antibiotics_and_cultures(real_store):
    missing = real_store.sql("""
        select source, stay_id, definition, kind, minute
        from (unpivot label_sepsis on antibiotic_minute as antibiotic, culture_minute as culture
            into name kind value minute)
        where definition like 'sepsis3%'
        except select source, stay_id, definition, kind, event_minute from sepsis_evidence
    """)
    assert missing.is_empty()

"""The marts `encounters`, `measurements` and `treatments`, in every format."""

import math
import shutil
from datetime import datetime

import duckdb
import pytest

from sources import treatment_cases as cases
from sources.misleading import FIRST_NOTE, NOTES, Case
from sources.queries import Source
from sources.raw_files import DAY
from sources.raw_mimic import CareVue
from sources.treatment_cases import CLASSES, Stay

TREATMENTS, MEASUREMENTS = "marts.treatments", "marts.measurements"


@pytest.fixture
def db(misleading_store, request):
    if request.param == "carevue":
        return Source(misleading_store, "mimic3", CareVue.id_offset)
    return Source(misleading_store, request.param)


def told_to(*names):
    return pytest.mark.parametrize(
        "db", names or ("eicu", "mimic3", "mimic4", "events"), indirect=True
    )


def of_encounter(db, table, encounter, columns):
    query = f"select {columns} from {table} where source = ? and encounter_id = ? order by all"
    return db.store.sql(query, [db.name, db.id(encounter)]).rows()


@told_to()
def test_a_drip_has_a_row_for_each_rate_and_none_for_a_stop_or_an_order(db):
    """8 and 16 mcg/min at 80 kg. The heparin is none of our classes."""
    columns = "start_minute, end_minute, hospital_start_minute, ingredient, class, dose, dose_unit"
    assert db.rows(TREATMENTS, Stay.TITRATED, columns) == [
        (100, 120, 160, "norepinephrine", "vasopressor", 0.1, "mcg/kg/min"),
        (120, 140, 180, "norepinephrine", "vasopressor", 0.2, "mcg/kg/min"),
    ]


@told_to("mimic3", "mimic4", "events")
def test_one_injection_starts_no_vasopressor(db):
    assert db.rows(TREATMENTS, Case.PUSH, "ingredient") == []


@told_to("carevue")
def test_hourly_amounts_are_a_drip_at_an_unknown_dose_unless_a_rate_is_charted(db):
    columns = "start_minute, ingredient, dose, dose_unit"
    assert db.rows(TREATMENTS, Case.AMOUNTS, columns) == [
        (minute, "dopamine", None, None) for minute in (60, 120, 180)
    ]
    assert db.rows(TREATMENTS, Case.AMOUNTS_AND_RATES, "dose") == [10]


@told_to("eicu")
def test_a_note_names_its_drug_and_gives_no_dose(db):
    for stay, note in enumerate(NOTES, FIRST_NOTE):
        drug = note.split("|")[1].split()[0]
        assert db.rows(TREATMENTS, stay, "ingredient, class, dose") == [(drug, CLASSES[drug], None)]


@told_to("eicu", "mimic3", "mimic4")
def test_an_order_has_its_dose_where_that_is_one_number(db):
    orders = db.rows(
        TREATMENTS, Stay.ORDERS, "row_id, dose, dose_unit, ingredient, route, is_order"
    )
    assert [order[1:] for order in orders] == [
        (*dose, "piperacillin/tazobactam", "intravenous", True) for _, dose in cases.DOSES
    ]


@told_to("eicu")
def test_a_code_or_a_flowsheet_label_names_what_the_name_does_not(db):
    assert db.rows(TREATMENTS, Stay.NAMED, "ingredient, route, dose, name") == [
        ("plasma", None, 300, "FFP"),
        ("prednisone", "enteral", None, "A local brand"),
    ]


@told_to("events")
def test_an_own_code_and_a_dose_charted_as_an_observation(db):
    assert db.rows(TREATMENTS, Stay.ORDERS, "ingredient, dose, dose_unit") == [
        ("albumin", 250, "mL"),
        ("meropenem", 1000, "mg"),
        ("norepinephrine", 0.3, "mcg/kg/min"),
    ]
    assert db.rows(MEASUREMENTS, Stay.ORDERS, "concept") == []


@told_to("events")
def test_brands_and_abbreviations_have_the_generic_name(db):
    assert dict(db.rows(TREATMENTS, Stay.NAMED, "name, ingredient")) == cases.NAMES


@told_to("events")
def test_every_seeded_name_has_an_ingredient_and_a_class(db):
    rows = db.rows(TREATMENTS, Stay.EVERY_NAME, "name, class, ingredient")
    assert {name: found for name, found, _ in rows} == {
        name: CLASSES[concept] for name, concept in cases.patterns().items()
    }
    stems = "cef oxacin cillin penem cycline vancin planin bactam fungin"
    kinds = (
        "antibiotic,abx,blood transfusion,crystalloid,fluid bolus,iv fluid,ivf,maintenance fluid"
    )
    unnamed = {name for name, _, ingredient in rows if ingredient == "unspecified"}
    assert unnamed == {*stems.split(), *kinds.split(",")}


@told_to("eicu", "mimic3", "mimic4")
def test_every_seeded_code_has_an_ingredient_and_a_class(db):
    rows = db.rows(TREATMENTS, Stay.EVERY_CODE, "start_minute, name, class, ingredient")
    assert [row[1:3] for row in rows] == [
        (code["label"], CLASSES[code["concept"]]) for code in cases.codes_of(db.name)
    ]
    # Only a label that names no substance may leave it open.
    kinds = ("crys", "colloid", "blood", "fluid", "ivf", "bolus", "any drug")
    unnamed = {name.lower() for _, name, _, ingredient in rows if ingredient == "unspecified"}
    assert [name for name in unnamed if not any(kind in name for kind in kinds)] == []


@told_to("eicu", "mimic4", "events")
def test_a_result_from_before_the_stay_has_every_clock_and_an_implausible_one_no_row(db):
    columns = "value, unit, event_minute, known_minute, hospital_event_minute, event_at"
    drawn = datetime(2150, 3, 1, 7, 15) if db.name == "mimic4" else None
    assert db.rows(MEASUREMENTS, Stay.TITRATED, columns, "concept = 'creatinine'") == [
        (2.5, "mg/dL", -45, 30, 15, drawn)
    ]


@told_to()
def test_volumes_add_up_to_the_features(db):
    """This stay has one entry that was stored several times."""
    charted = db.one(MEASUREMENTS, Case.REPEATED, "sum(value)", "concept = 'urine_output'")
    assert charted == db.one("marts.features_hourly", Case.REPEATED, "sum(urine_output_sum)")
    assert (
        charted
        < db.core("observations", Case.REPEATED, "sum(value)", "concept = 'urine_output'")[0]
    )


@told_to("mimic3", "mimic4")
def test_an_admission_with_no_stay_counts_from_the_door(db):
    columns = "stay_id, event_minute, hospital_event_minute, event_at"
    assert of_encounter(db, MEASUREMENTS, Stay.WARD, columns) == [
        (None, 90, 90, datetime(2150, 3, 1, 8, 30))
    ]
    # MIMIC-III dates an order, which puts it at midnight, seven hours before the admission.
    assert of_encounter(db, TREATMENTS, Stay.WARD, "stay_id, ingredient, route, start_minute") == [
        (None, "levofloxacin", "enteral", 150 if db.name == "mimic4" else -420)
    ]
    columns = "stay_count, round(age_years), discharge_minute, is_open, admitted_at"
    assert of_encounter(db, "marts.encounters", Stay.WARD, columns) == [
        (0, 60, 3 * DAY + 60, False, datetime(2150, 3, 1, 7))
    ]


@told_to("eicu", "mimic3", "mimic4")
def test_death_counts_from_hospital_admission(db):
    columns = "round(age_years), sex, died_hospital, death_minute, is_open"
    assert of_encounter(db, "marts.encounters", Stay.DIED, columns) == [
        (60, "female", True, DAY + 60, False)
    ]


@told_to("events")
def test_an_admission_with_no_end_is_open(db):
    assert of_encounter(db, "marts.encounters", Stay.OPEN, "discharge_minute, is_open") == [
        (None, True)
    ]


def owner(stays, minute):
    """The rule of docs/marts.md."""
    ends = {stay: math.inf if end is None else end for stay, (_, end) in stays.items()}
    by_start = sorted(stays, key=lambda stay: stays[stay][0])
    around = [stay for stay in by_start if stays[stay][0] <= minute <= ends[stay]]
    later = [stay for stay in by_start if stays[stay][0] > minute]
    return next(iter([*reversed(around), *later]), max(ends, key=ends.get, default=None))


@told_to("events")
def test_each_fact_appears_once_in_the_stay_that_owns_it(db):
    for encounter, stays, minutes in cases.wanderers():
        owners = [(minute, owner(stays, minute)) for minute in minutes]
        columns = "hospital_event_minute, stay_id::integer, event_minute"
        assert of_encounter(db, MEASUREMENTS, encounter, columns) == [
            (minute + 100, stay, minute - (stays[stay][0] if stay else -100))
            for minute, stay in owners
        ]


def test_the_views_work_under_another_file_name_and_alias(
    misleading_folder, misleading_store, tmp_path
):
    shutil.copy(misleading_folder / "warehouse.duckdb", tmp_path / "renamed.duckdb")
    with duckdb.connect() as connection:
        connection.execute(f"attach '{tmp_path}/renamed.duckdb' as theirs (read_only)")
        for mart in (MEASUREMENTS, TREATMENTS):
            [(count,)] = connection.sql(f"select count(*) from theirs.{mart}").fetchall()
            assert count == misleading_store.sql(f"select count(*) from {mart}").item() > 0


def test_real_vasopressors_start_in_the_hour_in_which_their_flag_comes_on(real_store):
    """In admissions with one stay, since a flag can carry over from the stay before."""
    hours = real_store.sql("""
        with starts as (
            select source, stay_id, greatest(1, ceil(min(known_minute) / 60)) as started
            from treatments where class = 'vasopressor' group by all
        ), flags as (
            select source, stay_id, max(hour) as last_hour,
                min(hour) filter (vasopressor_max = 1 or vasopressor_last = 1) as flagged
            from features_hourly group by all
        )
        select case when started <= last_hour then started end as started, flagged
        from flags join stays using (source, stay_id) join encounters using (source, encounter_id)
        left join starts using (source, stay_id)
        where stay_count = 1""")
    assert hours["flagged"].count() > 300
    assert hours["started"].to_list() == hours["flagged"].to_list()

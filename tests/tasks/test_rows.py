"""Which rows a task has, and their labels. hospital.py has the stays."""

import hashlib
import random

import pytest

from sepsismart import SepsismartError
from tasks.hospital import DRAWN, VASOPRESSOR, WARD

DEATH = "select source, stay_id, death_minute as minute from label_mortality"


def labels(rows, key="stay_id"):
    found = {}
    for name, minute, label in rows.select(key, "minute", "label").rows():
        found.setdefault(name, {})[minute] = label
    return found


def test_rows_stop_at_the_event_at_death_and_at_discharge(store, task):
    rows = store.training_set(task())
    assert rows.columns == [
        *("source", "stay_id", "patient_id", "site", "period", "hour", "fold", "label"),
        *("minute", "lactate_last"),
    ]
    assert labels(rows) == {
        # The infusion starts at 300, which is just within two hours of 180.
        "treated": {120: 0, 180: 1, 240: 1},
        "left": {120: 0, 180: 0, 240: 0},
        "died": {120: 0, 180: 0},
        # Charted until 420, so nobody knows what follows 300 by two hours.
        "open": {120: 0, 180: 0, 240: 0, 300: 0},
        "open_treated": {120: 0, 180: 1, 240: 1},
        "first_visit": {120: 1},
        "second_visit": {120: 0, 180: 0},
    }
    # Drawn at 100 and known at 160. The second is known only at 260.
    treated = rows.filter(stay_id="treated")
    assert treated.select("hour", "lactate_last").rows() == [(2, None), (3, 4.0), (4, 4.0)]


def test_each_step_counts_those_whom_it_leaves_out(store, task):
    # `unrecorded` is at a hospital with no infusions, and one stay's began before the ICU.
    steps = store.task(task()).attrition
    assert steps["excluded"].to_list() == [0, 0, 1, 1, 0]
    assert steps["remaining"].to_list() == [9, 9, 8, 7, 7]


def test_known_says_for_whom_silence_is_a_negative(store, task):
    known = "select source, stay_id from stays where stay_id in ('unrecorded', 'treated')"
    outcome = {"event": VASOPRESSOR, "within": "2h", "known": known}
    rows = store.training_set(task(outcome=outcome, predict={"at": "3h"}))
    assert labels(rows) == {"treated": {180: 1}, "unrecorded": {180: 0}}


def test_an_event_at_any_later_time_leaves_an_open_record_without_a_label(store, task):
    rows = store.training_set(task(outcome={"event": VASOPRESSOR}, predict={"at": ["3h", "1h"]}))
    found = labels(rows)
    assert found["treated"] == found["open_treated"] == {60: 1, 180: 1}
    assert (found["left"], found["first_visit"]) == ({60: 0, 180: 0}, {60: 1})
    assert "open" not in found


def test_steps_of_minutes_until_a_time(store, task):
    rows = store.training_set(task(predict={"from": "2.5h", "every": "15m", "until": "195m"}))
    treated = rows.filter(stay_id="treated").select("hour", "label", "lactate_last")
    assert treated.rows() == [(2.5, 0, None), (2.75, 0, 4.0), (3.0, 1, 4.0), (3.25, 1, 4.0)]


def test_death_as_an_event_and_as_a_label(store, task):
    found = labels(store.training_set(task(outcome={"event": DEATH, "within": "1h"})))
    assert found["died"] == {120: 0, 180: 1}
    assert found["open"] == {120: 0, 180: 0, 240: 0, 300: 0, 360: 0}
    label = "select source, stay_id, died_hospital as label from label_mortality"
    found = labels(store.training_set(task(outcome={"label": label}, predict={"at": "3h"})))
    assert (found["died"], found["left"]) == ({180: 1}, {180: 0})
    assert "open" not in found


def test_the_hours_until_an_event_are_a_number(store, task):
    event = "select source, stay_id, icu_discharge_minute as minute from stays"
    outcome = {"event": event, "measure": "hours_until", "within": "150m"}
    training = store.task(task(outcome=outcome))
    found = labels(training.read())
    assert found["left"] == {120: 2.5, 180: 2.0, 240: 1.0}
    assert found["open"] == {120: 2.5, 180: 2.5, 240: 2.5}
    assert training.events is None


def test_a_member_may_enter_at_a_minute_and_times_may_be_a_query(store, task):
    lactates = """
        select source, stay_id, known_minute as minute from measurements
        where concept = 'lactate' and stay_id in ('treated', 'left')
    """
    found = labels(store.training_set(task(cohort=lactates, predict={"every": "1h"})))
    assert found == {"treated": {180: 1, 240: 1}, "left": {60: 0, 120: 0, 180: 0, 240: 0}}
    found = labels(store.training_set(task(predict={"when": lactates})))
    assert found == {"treated": {160: 0, 260: 1}, "left": {50: 0}}


@pytest.mark.parametrize(
    "columns",
    [
        "encounter_id, start_minute as minute",
        "encounter_id, hospital_start_minute as minute",
        "encounter_id, stay_id, start_minute as minute",
    ],
)
def test_an_encounter_counts_from_hospital_admission_however_its_event_is_timed(
    store, task, columns
):
    event = f"select source, {columns} from treatments where class = 'vasopressor'"
    cohort = """
        select source, encounter_id from encounters
        where encounter_id in ('in_treated', 'in_ward_only', 'in_died', 'in_left')
    """
    changes = {"cohort": cohort, "predict": {"every": "3h"}}
    rows = store.training_set(task(**changes, outcome={"event": event, "within": "3h"}))
    assert labels(rows, "encounter_id") == {
        "in_treated": {180: 0, 360: 0, 540: 0, 720: 1},
        "in_ward_only": {180: 1},
        "in_died": dict.fromkeys(range(180, WARD + 200, 180), 0),
        "in_left": dict.fromkeys(range(180, WARD + 300 + 1000, 180), 0),
    }
    assert rows.filter(encounter_id="in_left", minute=720)["lactate_last"].item() == 1
    assert store.features_at(rows.drop("lactate_last"), ["lactate_last"]).equals(rows)


def test_an_encounters_event_is_put_on_each_stays_clock(store, task):
    event = VASOPRESSOR.replace("stay_id", "encounter_id")
    rows = store.training_set(task(outcome={"event": event, "within": "2h"}))
    assert rows.equals(store.training_set(task()))


def test_a_label_that_is_repeated_with_another_value_is_refused(store, task):
    label = "select source, stay_id, value as label from measurements where concept = 'lactate'"
    with pytest.raises(SepsismartError, match="one label for each of the stays"):
        store.task(task(outcome={"label": label}))


def walk(stay, start, every, until, within):
    """The rules as the manual words them, one step at a time."""
    is_open = stay.end is None
    for minute in range(start, until + 1, every):
        if any(end is not None and end <= minute for end in (stay.pressor, stay.death, stay.end)):
            return
        if is_open and minute > stay.last_charted:
            return
        if stay.pressor is not None:
            yield minute, int(within is None or stay.pressor <= minute + within)
        elif not is_open or (within is not None and minute + within <= stay.last_charted):
            yield minute, 0


@pytest.mark.parametrize("seed", range(8))
def test_random_tasks_agree_with_a_walk_through_each_stay(store, task, seed):
    draw = random.Random(seed)
    start, every = draw.choice([0, 30, 47, 120]), draw.choice([7, 15, 30, 60, 240])
    until, within = draw.choice([600, 3000, 9000]), draw.choice([None, 30, 360, 721])
    age = draw.randrange(18, 60)
    rows = store.training_set(
        task(
            cohort=f"select stay_id from stays where age_years >= {age} and stay_id ~ 'r[0-9]+'",
            predict={"from": f"{start}m", "every": f"{every}m", "until": f"{until}m"},
            outcome={"event": VASOPRESSOR, "within": within and f"{within}m"},
            features=[],
        )
    )
    assert rows.select("stay_id", "minute", "label", "fold").rows() == [
        (stay.id, *row, int(hashlib.md5(f"events:{stay.patient}".encode()).hexdigest()[:8], 16) % 5)
        for stay in DRAWN
        if stay.age >= age
        for row in walk(stay, start, every, until, within)
    ]

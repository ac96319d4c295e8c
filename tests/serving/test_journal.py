"""Late, repeated and corrected rows: which version holds, and from when it is known."""

import sqlite3
from contextlib import closing

import pytest

from sepsismart.errors import SepsismartError
from sepsismart.ward.state import Identity, State
from serving.wards import NOON, observed

DRAWN = NOON - 100


@pytest.mark.parametrize(
    ("minutes_since_look", "row", "known"),
    [
        (0, {"known_minute": DRAWN + 5}, NOON),
        (1, {}, NOON + 1),
        (180, {"known_minute": DRAWN + 5}, NOON),
        (180, {}, NOON),
        (180, {"known_minute": NOON + 70}, NOON + 70),
        # Measured while nobody looked: the concept's usual lag applies, as in a build.
        (180, {"event_minute": NOON + 10}, None),
    ],
)
def test_a_row_is_not_known_before_it_can_have_arrived(
    reader, files, clock, minutes_since_look, row, known
):
    reader.mark_scored("a")
    clock.minute += minutes_since_look
    files.add("observations", observed("a", DRAWN, "lactate", 4) | row)
    assert reader.read().rows("observations", "known_minute") == [(known,)]


def test_the_record_of_a_new_patient_keeps_its_own_times(reader, files):
    files.add("observations", observed("a", DRAWN, "lactate", 4, known_minute=DRAWN + 5))
    assert reader.read().rows("observations", "known_minute") == [(DRAWN + 5,)]


def test_a_row_from_the_future_waits_for_its_time(reader, files, clock):
    files.chart("a", NOON + 5, heart_rate=80)
    assert reader.read().values() == []
    clock.minute += 5
    assert reader.read().values() == [80]


def test_a_correction_replaces_and_a_repeat_does_not_undo_it(reader, files, clock):
    reader.mark_scored("a")
    wrong = observed("a", DRAWN, "urine_output", 500, event_id="u1")
    for row, expected in [
        (wrong, [("500", NOON + 1)]),
        (wrong | {"known_minute": NOON + 2}, [("500", NOON + 1)]),
        (wrong | {"value": 50}, [("50", NOON + 3)]),
        (wrong, [("50", NOON + 3)]),
    ]:
        clock.minute += 1
        files.add("observations", row)
        assert reader.read().rows("observations", "value", "known_minute") == expected


def test_a_correction_that_overtakes_its_original_stands(reader, files):
    for value, known in [(50, DRAWN + 9), (500, DRAWN + 1)]:
        row = observed("a", DRAWN, "urine_output", value, event_id="u1", known_minute=known)
        files.add("observations", row)
        assert reader.read().values() == [50]


def test_a_value_moved_to_the_right_patient_leaves_the_wrong_one(reader, files):
    files.add("observations", observed("a", DRAWN, "lactate", 4, event_id="7"))
    files.add("observations", observed("b", DRAWN, "lactate", 4, event_id="7"))
    assert reader.read().values() == []
    assert reader.rows("observations", "value", encounter="b") == [("4",)]


def test_an_infusion_that_ends_keeps_the_time_at_which_it_became_known(reader, files, clock):
    running = {"encounter_id": "a", "code": "crystalloid", "start_minute": DRAWN, "rate": 100}
    files.add("intervals", running | {"known_minute": DRAWN + 3})
    reader.read().mark_scored("a")
    clock.minute += 20
    files.add("intervals", running | {"end_minute": NOON + 20, "amount": 200})
    files.add("intervals", running)
    rows = reader.read().rows("intervals", "known_minute", "end_minute")
    assert rows == [(DRAWN + 3, NOON + 20)]


def test_an_attribute_that_is_stated_again_keeps_its_first_time(reader, files):
    service = {"encounter_id": "a", "name": "admission_service", "value_text": "medical"}
    files.add("attributes", service | {"known_minute": DRAWN}, service | {"known_minute": NOON})
    assert reader.read().rows("attributes", "known_minute") == [(DRAWN,), (NOON,)]


def test_a_state_is_private_and_has_one_monitor_one_model_and_one_format(tmp_path):
    folder = tmp_path / "state"
    with closing(State(folder, "x")) as state:
        with pytest.raises(SepsismartError, match="Another monitor"):
            State(folder, "x")
        first, second = (Identity(name, "", name, "definitions") for name in ("first", "second"))
        assert state.bind([first]) == [1]
        with pytest.raises(SepsismartError, match="belongs to another model"):
            state.bind([second])
        assert state.bind([second, first]) == [2, 1]
        corrected = [Identity(name, "", name, "corrected") for name in ("second", "refitted")]
        assert state.bind(corrected) == [2, 1]
    assert folder.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(folder / "monitor.sqlite")) as db:
        db.execute("pragma user_version = 99")
    with pytest.raises(SepsismartError, match="its format is 99"):
        State(folder, "x")
    with pytest.raises(SepsismartError, match="holds other files"):
        State(tmp_path, "x")

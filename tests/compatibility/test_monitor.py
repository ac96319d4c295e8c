"""The first release's monitor state, opened by today's code."""

import json
from pathlib import Path

import pytest

from sepsismart.errors import SepsismartError
from sepsismart.ward.service import Settings, open_board
from sepsismart.ward.views import NewAcknowledgement
from serving.wards import NOON, risk_is_heart_rate, stored

FACTS = "select body from facts order by body"


def history(patient):
    kept = ("alarm_id", "stay_id", "hour", "minute", "probability", "acknowledgement")
    alarms = [[alarm[name] for name in kept] for alarm in patient["alarms"]]
    predictions = [
        prediction
        | {"reasons": [(r["feature"], r["effect"]) for r in prediction["reasons"] or []]}
        | {"model": None}
        for prediction in patient["predictions"]
    ]
    return patient["bed"], patient["open_alarms"], alarms, predictions


def test_its_history_shows_and_a_refitted_model_takes_over(home, run_dir, caplog):
    expected = json.loads(Path("expected/patients.json").read_text())
    assert [len(expected[name]["open_alarms"]) for name in "ab"] == [0, 1]
    with open_board(Settings(Path("runs/onset")), lambda: NOON) as board:
        board.monitor.cycle()
        for name, patient in expected.items():
            assert history(board.patient(name).model_dump()) == history(patient)
        assert [bed.risk for bed in board.ward().beds] == [None, None]
        assert "must be fitted again" in board.status().fault
        assert "sepsismart study runs/onset/study.yml" in caplog.text
        facts = stored(board.monitor.state, FACTS)
        board.acknowledge(1, NewAcknowledgement(name="Bo"))

    with open_board(Settings(run_dir), lambda: NOON + 60) as board:
        risk_is_heart_rate(board.monitor).cycle()
        assert stored(board.monitor.state, FACTS) == facts and not board.refused_rows(9)
        patient = board.patient("a")
        assert [p.probability for p in patient.predictions] == [0.08, 0.13, 0.13]
        first, second = board.alarms(0, 9)
        assert (first.acknowledgement.note, first.later_acknowledgements[0].name) == ("Seen", "Bo")
        assert second.acknowledgement is None and patient.state == "alarm"

    old_model = Settings(Path("runs/onset"))
    with pytest.raises(SepsismartError, match="To fit it again"), open_board(old_model):
        pass

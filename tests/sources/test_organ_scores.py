"""The organ scores and outcomes at their thresholds. score_cases.py has the cases."""

import pytest

from sources import score_cases


def cases_of(mart):
    return {str(stay): case for stay, name, case, _ in score_cases.numbered() if name == mart}


@pytest.mark.parametrize("mart", [mart for mart in score_cases.CASES if mart != "in_time"])
def test_worked_cases(misleading_store, mart):
    table, _, definition = mart.partition(":")
    which = f"and definition = '{definition}'" * bool(definition)
    rows = misleading_store.sql(f"from {table} where source = 'events' {which}")
    found = rows.rows_by_key("stay_id", named=True, unique=True)
    wrong = [
        (number, expected, actual)
        for number, (stay, expected) in enumerate(cases_of(mart).items())
        if (actual := {column: found[stay][column] for column in expected})
        != pytest.approx(expected)
    ]
    assert wrong == []


def test_a_feature_waits_for_its_result_and_an_unmeasured_system_keeps_its_points(misleading_store):
    [stay] = cases_of("in_time")

    def hours(mart, condition):
        query = f"select min(hour), max(hour) from {mart} where source = 'events' and stay_id = ?"
        return misleading_store.sql(f"{query} and {condition}", [stay]).row(0)

    # A creatinine holds for 48 hours, although its baseline is soon more than 48 hours old.
    assert hours("scores_hourly", "aki_stage = 1") == (47, 95)
    assert hours("features_scores", "aki_stage = 1") == (50, 95)
    assert hours("scores_hourly", "sofa2_hemostasis = 2") == (1, 240)
    assert hours("features_scores", "sofa2_hemostasis = 2") == (3, 240)
    points = {"source": "events", "stay_id": stay, "minute": [179, 180]}
    assert misleading_store.features_at(points, ["sofa2"])["sofa2"].to_list() == [0, 2]

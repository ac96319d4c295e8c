"""Features that users define in SQL."""

import pytest

from features.patients import WARD, WORKED, at
from sepsismart import SepsismartError


def test_a_feature_of_ones_own_has_values_a_catalog_row_and_a_hash(store):
    define = {
        "excess": "double_lactate - 1  -- A comment.",
        "results": """(
            select count(*) from measurements
            where source = point.source and stay_id = point.stay_id and known_minute <= point.minute
        )""",
    }
    assert at(store, [90], "double_lactate excess results", define, stay_id=WORKED) == [(8, 7, 2)]
    listed = store.table("feature_catalog").filter(feature="double_lactate")
    assert listed.select("mart", "unit").row(0) == ("features_own", "mmol/L")

    def hash_of(sql):
        return store.describe_features(["x"], {"x": sql})["definition_hash"].item()

    assert hash_of("map_min_2h + 1") == hash_of("map_min_2h  +\n1") != hash_of("map_min_3h + 1")


@pytest.mark.parametrize(
    ("define", "message"),
    [
        ({"x": "lactate_last +"}, "SQL of x is not one expression"),
        ({"x": "1) as y, (2"}, "SQL of x is not one expression"),
        ({"x": "lactat_last"}, "feature x fails.*lactat_last"),
        ({"x": "1", "sofa": "2"}, "name sofa is taken"),
        ({"x": {"sql": "1", "colour": "red"}}, "Define x by"),
    ],
)
def test_a_faulty_feature_is_named(store, define, message):
    with pytest.raises(SepsismartError, match=message):
        at(store, [0], "x", define, stay_id=1)


@pytest.mark.parametrize(
    ("whose", "sql"),
    [
        ({"stay_id": WORKED}, "(select icu_hours from stays where stay_id = point.stay_id)"),
        ({"stay_id": WORKED}, "lead(heart_rate_last) over (partition by stay_id order by minute)"),
        (
            {"encounter_id": WARD},
            "(select count(*) from measurements where encounter_id = point.encounter_id)",
        ),
    ],
)
def test_a_feature_of_ones_own_that_looks_ahead_is_refused_by_name(store, whose, sql):
    with pytest.raises(SepsismartError, match=r"look-ahead in the features? peek"):
        at(store, [90], "twice", {"peek": sql, "twice": "2 * peek"}, **whose)

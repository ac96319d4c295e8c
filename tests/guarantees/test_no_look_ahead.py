"""With another future after hour t, and every outcome flipped, no feature up to t changes."""

import json

import duckdb
import pytest

from guarantees.futures import FUTURES
from sepsismart.warehouse import build


@pytest.fixture(scope="module")
def both(real_sources, built_once, real_warehouse):
    def make(folder):
        made = {kind: future(real_sources[kind], folder / kind) for kind, future in FUTURES.items()}
        cuts = [(kind, *cut) for kind, (_, cuts) in made.items() for cut in cuts]
        (folder / "cuts.json").write_text(json.dumps(cuts))
        build({kind: path for kind, (path, _) in made.items()}, folder / "warehouse.duckdb")

    folder = built_once("other_future", make)
    with duckdb.connect() as db:
        db.execute(f"attach '{real_warehouse}' as real (read_only)")
        db.execute(f"attach '{folder / 'warehouse.duckdb'}' as other (read_only)")
        db.execute("create table cuts (source text, stay_id text, t integer)")
        db.execute(
            "insert into cuts select c[1], c[2], c[3] from (select unnest(?::json::text[][]) as c)",
            [(folder / "cuts.json").read_text()],
        )
        yield db


def rows(db, warehouse, mart, source, condition):
    # Computing a wide view is slow, so it is done once, and only for the stays that were cut.
    stays = db.sql("select stay_id from cuts where source = ?", params=[source]).pl()["stay_id"]
    copy = f"{warehouse}_{mart}_{source}"
    db.execute(f"""
        create table if not exists {copy} as from {warehouse}.marts.{mart}
        where source = '{source}' and stay_id in {tuple(stays)}""")
    query = f"""
        select mart.* exclude (stay_key)
        from {copy} as mart join cuts using (source, stay_id)
        where source = ? and {condition}
        order by stay_id {", hour" if "hour" in condition else ""}"""
    return db.sql(query, params=[source]).pl()


@pytest.mark.parametrize("source", FUTURES)
@pytest.mark.parametrize(
    ("mart", "condition"),
    [
        ("features_hourly", "hour <= t"),
        ("features_window", "hour <= t"),
        ("features_first_day", "t >= 24"),
        ("features_static", "true"),
    ],
)
def test_the_past_is_identical(both, source, mart, condition):
    real, other = (rows(both, name, mart, source, condition) for name in ("real", "other"))
    assert real.height == other.height >= 30
    assert [column for column in real.columns if not real[column].equals(other[column])] == []


@pytest.mark.parametrize("source", FUTURES)
def test_the_future_did_change(both, source):
    real, other = (
        rows(both, name, "features_hourly", source, "hour between t + 1 and t + 3")
        for name in ("real", "other")
    )
    assert real.join(other, on=real.columns, nulls_equal=True).height < 0.8 * real.height

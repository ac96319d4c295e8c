"""What an increment makes of two extracts, before dbt has any part in it."""

import random
from itertools import count

import numpy as np
import polars as pl
import pytest

from sepsismart import engine
from sepsismart.ingest import cache, extract
from sepsismart.warehouse import reuse
from sepsismart.warehouse.increments import ColdBuildNeeded, renumbering
from sepsismart.warehouse.increments.changes import changed_patients, raw_tables
from sepsismart.warehouse.increments.samples import write_samples
from sepsismart.warehouse.project import Project
from sepsismart.warehouse.workspace import workspace

FILES = {
    "encounters.csv": "encounter_id,patient_id\nA1,A\nA2,A\nB1,B\nC1,C\n",
    "observations/1.csv": "encounter_id,code,event_minute,value\nA1,map,1,60\nB1,map,2,61\n",
    "observations/2.csv": "encounter_id,code,event_minute,value\nC1,map,3,62\nA2,map,4,63\n",
    "outcomes.csv": "stay_id,died_hospital\nB1-1,no\n",
    "codes.csv": "code,concept\nhr,heart_rate\n",
}


@pytest.fixture
def tonight(tmp_path, monkeypatch):
    """`tonight(file, old, new)` edits a file after a build, and gives what the next one finds."""
    monkeypatch.setattr(cache, "PART_BYTES", 1)
    data, project, numbers = tmp_path / "data", Project(), count()
    (data / "observations").mkdir(parents=True)
    for name, text in FILES.items():
        (data / name).write_text(text)
    with workspace(tmp_path / "warehouse.duckdb") as space:

        def read():
            done = extract({"events": data}, space.extracts, space.cache)
            return done, reuse.Recipe.of(done, {}, project, "duckdb")

        done, recipe = read()
        space.target.mkdir()
        for file in (space.warehouse, space.manifest):
            file.write_text("{}")
        space.keep_extracts()
        reuse.remember(space, recipe, done.parts)

        def edit(name, old, new, before_comparing=lambda space: None):
            (data / name).write_text(FILES.get(name, "").replace(old, new))
            before_comparing(space)
            done, recipe = read()
            if not (change := reuse.changed_rows(space, recipe, done, project)):
                return None
            tables = raw_tables(*change.manifests, change.before, change.after)
            roots = {
                root: tmp_path / f"{next(numbers)}" for root in (space.current, space.extracts)
            }
            duck = engine.connect().execute(renumbering.SHIFTS)
            patients, moved = changed_patients(duck, tables, [])
            samples = write_samples({"events": tables}, {"events": patients}, roots)
            for table in tables:
                if table.name in moved:
                    renumbering.note_shifts(duck, table, samples)
            rows = pl.read_parquet(roots[space.extracts] / "events" / "observations")
            shifts = duck.sql("select first_row, last_row, shift from shifts").fetchall()
            # Only its name tells that this stay is one of B's.
            assert ("B1-1" in patients.get("stay_id", ())) == (
                "B" in patients.get("patient_id", ())
            )
            return sorted(patients.get("patient_id", [])), rows["row_id"].to_list(), shifts

        yield edit


@pytest.mark.parametrize(
    ("edit", "patients", "rows", "shifts"),
    [
        (("observations/1.csv", "1,60", "1,59"), ["A"], [1, 4], []),
        (("observations/1.csv", "B1,", "C1,"), ["B", "C"], [2, 3], []),
        (("observations/1.csv", "B1,map,2,61\n", ""), ["B"], [], [(3, 4, -1)]),
        (("observations/1.csv", "B1,", "X9,map,1,1\nB1,"), [], [2], [(2, 4, 1)]),
        (("observations/1.csv", "B1,", ",map,1,1\nB1,"), [], [2], [(2, 4, 1)]),
        (("observations/3.csv", "", "encounter_id,code,event_minute\nC1,x,9\n"), ["C"], [3, 5], []),
        (("encounters.csv", "A2,A", "A2,B"), ["A", "B"], [1, 2, 4], []),
        (("outcomes.csv", "no", "yes"), ["B"], [2], []),
        (("encounters.csv", ",", ";"), [], [], []),
    ],
)
def test_a_changed_row_brings_all_of_its_patient_s_rows(tonight, edit, patients, rows, shifts):
    assert tonight(*edit) == (patients, rows, shifts)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (("codes.csv", "heart_rate", "map"), "events's codes changed, and names no patient"),
        (
            ("observations/1.csv", "A1,map,1,60\nB1,map,2,61", "B1,map,2,61\nA1,map,1,60"),
            "unchanged rows of events's observations are reordered",
        ),
    ],
)
def test_some_changes_may_touch_any_patient(tonight, edit, reason):
    with pytest.raises(ColdBuildNeeded, match=reason):
        tonight(*edit)


def test_a_new_table_makes_a_cold_build(tonight):
    assert tonight("stays.csv", "", "stay_id,encounter_id,start_minute\nS,A1,0\n") is None


def test_a_build_killed_between_its_extracts_and_its_warehouse_is_not_built_upon(tonight, tmp_path):
    def killed(space):
        extract({"events": tmp_path / "data"}, space.extracts, space.cache)
        space.keep_extracts()

    assert tonight("observations/1.csv", "1,60", "1,59", killed) is None


@pytest.mark.parametrize("seed", range(20))
def test_every_kept_row_gets_the_number_that_it_has_in_the_new_file(seed):
    chance = random.Random(seed)
    old = list(range(1, chance.randint(1, 30)))
    gone = [row for row in old if chance.random() < 0.3]
    new = [row for row in old if row not in gone]
    kept = len(new)
    for _ in range(chance.randint(0, 8)):
        new.insert(chance.randint(0, len(new)), None)
    come = [number for number, row in enumerate(new, 1) if row is None]
    runs = zip(
        *renumbering.shifted_runs(np.array(gone, int), np.array(come, int), kept), strict=True
    )
    moved = {row: row + shift for first, last, shift in runs for row in range(first, last + 1)}
    assert moved == {row: number for number, row in enumerate(new, 1) if row and row != number}

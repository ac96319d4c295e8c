"""Sources whose rows change at random from one night to the next."""

import random
import re
import shutil
from datetime import datetime, timedelta

import duckdb
import polars as pl

from sepsismart.ingest import manifest
from sepsismart.ingest.files import SourceFolder
from sepsismart.standards import export
from sepsismart.synthetic import simulate, write_omop

NUMBERS = re.compile(r"(?i)value|valuenum|amount|rate|.*_dose|.*result|.*_(number|value)|heartrate")

# A hospital whose stays come from its locations, and whose two latest patients are still there.
EVENTS = """
    create temp view visits as
    select *, timestamp '2030-01-01' - admitted_at as shift,
        rank() over (order by discharged_at - admitted_at desc) <= 2 as is_in
    from marts.encounters where source = 'mimic3';
    create temp view encounters as
    select encounter_id, patient_id, age_years, sex, admitted_at + shift as admit_time,
        if(is_in, null, discharged_at + shift) as discharge_time
    from visits;
    create temp view locations as
    select encounter_id, places.setting, start_at + shift as start_time,
        if(is_in and places.setting = 'icu', null, end_at + shift) as end_time
    from marts.locations as places join visits using (source, encounter_id)
    where not (is_in and location_number > 1 and places.setting != 'icu');
    create temp view observations as
    select encounter_id, concept as code, value, event_at + shift as event_time
    from marts.measurements join visits using (source, encounter_id);
    create temp view intervals as
    select encounter_id, ingredient as name, start_at + shift as start_time,
        end_at + shift as end_time, route, is_order, dose as rate, dose_unit as rate_unit
    from marts.treatments join visits using (source, encounter_id);
    create temp view microbiology as
    select encounter_id, specimen, organism_name as organism, event_at + shift as event_time
    from marts.cultures join visits using (source, encounter_id);
    create temp view outcomes as
    select encounter_id || '-1' as stay_id, died_hospital from visits where not is_in
"""


def every_kind(three_sources, folder):
    """A copy of the three sources, and their patients in each other kind that has increments."""
    given, warehouse = three_sources
    sources = {kind: folder / kind for kind in ("mimic3", "eicu", "events", "omop", "meds", "clif")}
    for kind in ("mimic3", "eicu"):
        shutil.copytree(given[kind], sources[kind])
    write_omop(simulate(30, seed=5), sources["omop"])
    for kind in ("meds", "clif"):
        export(kind, sources[kind], warehouse, "mimic3")
    sources["events"].mkdir()
    with duckdb.connect(warehouse, read_only=True) as connection:
        connection.execute(EVENTS)
        for table in re.findall(r"view (\w+)", EVENTS)[1:]:
            rows = connection.sql(f"from temp.{table} order by all").pl()
            rows.write_csv(sources["events"] / f"{table}.csv")
    return sources


class Source:
    """The files of a source's tables that name patients, as frames that can be edited and saved."""

    def __init__(self, kind, folder, seed):
        self.random = random.Random(f"{kind} {seed}")
        described = manifest.load(manifest.locate(kind, folder))
        self.ids = set(described.ids)
        self.files = {
            file: pl.read_parquet(file)
            if file.suffix == ".parquet"
            else pl.read_csv(file, infer_schema=False)
            for name, table in described.tables.items()
            if self.ids & table.columns.keys()
            for file in SourceFolder(folder).find(name, table)
        }
        self.waiting = []

    def save(self):
        for file, rows in self.files.items():
            if file.suffix == ".parquet":
                rows.write_parquet(file)
            else:
                rows.write_csv(file, compression="gzip" if file.suffix == ".gz" else "uncompressed")

    def take_out_a_patient(self):
        """`admit` brings their rows back, at the ends of the files."""
        file, place = self._any_row()
        found = {name.lower(): {self.files[file][place, name]} for name in self._ids(file)}
        for _ in self.ids:
            for file in self.files:
                for name in self._ids(file):
                    own = self.files[file].filter(self._is_of(file, found))[name]
                    found.setdefault(name.lower(), set()).update(own)
        self.waiting.append({})
        for file, rows in self.files.items():
            self.waiting[-1][file] = rows.filter(self._is_of(file, found))
            self.files[file] = rows.filter(~self._is_of(file, found))

    def admit(self):
        for file, rows in self.waiting.pop(0).items():
            self.files[file] = pl.concat([self.files[file], rows])

    def correct_a_value(self):
        file, place = self._any_row(lambda name: NUMBERS.fullmatch(name))
        name = self.random.choice(list(filter(NUMBERS.fullmatch, self.files[file].columns)))
        self._copy_cells(file, place, [name])

    def refile_a_row(self):
        """It had been charted on the wrong patient."""
        file, place = self._any_row(lambda name: NUMBERS.fullmatch(name))
        self._copy_cells(file, place, self._ids(file))

    def chart_a_later_value(self):
        """The open records of other patients then run on to it."""
        for file, rows in self.files.items():
            if file.name == "observations.csv":
                later = datetime.fromisoformat(rows["event_time"].max()) + timedelta(hours=9)
                row = rows[self.random.randrange(len(rows))]
                text = later.isoformat(timespec="microseconds")
                self.files[file] = pl.concat([rows, row.with_columns(event_time=pl.lit(text))])

    def delete_a_row(self):
        file, place = self._any_row()
        rows = self.files[file]
        self.files[file] = pl.concat([rows[:place], rows[place + 1 :]])

    def _copy_cells(self, file, place, names):
        rows = self.files[file]
        other = self.random.randrange(len(rows))
        is_it = pl.int_range(pl.len()) == place
        self.files[file] = rows.with_columns(
            pl.when(is_it).then(pl.col(name).get(other)).otherwise(name).alias(name)
            for name in names
        )

    def _any_row(self, has=bool):
        files = [f for f, rows in self.files.items() if len(rows) and any(map(has, rows.columns))]
        file = self.random.choice(files)
        return file, self.random.randrange(len(self.files[file]))

    def _ids(self, file):
        return [name for name in self.files[file].columns if name.lower() in self.ids]

    def _is_of(self, file, found):
        tests = [
            pl.col(name).cast(str).is_in([str(id) for id in found.get(name.lower(), ()) if id])
            for name in self._ids(file)
        ]
        return pl.any_horizontal(pl.lit(False), *tests).fill_null(False)

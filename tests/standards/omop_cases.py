"""Made-up rows of the CDM 5.3, as Parquet. Each visit is one worked case."""

from collections import defaultdict
from datetime import timedelta

import polars as pl

from standards.queries import DAY, START

VALUES, MOVES, DRUGS, CULTURES, DIED, OPEN = map(str, range(1, 7))
LACTATE, CREATININE, NOREPINEPHRINE, VANCOMYCIN = 3014111, 3016723, 1321341, 1707687
ADMINISTRATION, PRESCRIPTION, INTRAVENOUS = 32818, 32838, 4171047
MIDNIGHT = 14 * 60


def times(name, minute):
    time = START + timedelta(minutes=minute)
    return {f"{name}_date": time.date(), f"{name}_datetime": time}


class Tables:
    def __init__(self):
        self.rows = defaultdict(list)

    def add(self, table, **cells):
        self.rows[table].append({f"{table}_id": len(self.rows[table]) + 1} | cells)
        return len(self.rows[table])

    def fact(self, table, case, **cells):
        ids = {"person_id": int(case), "visit_occurrence_id": int(case)}
        return self.add(table, **ids | cells)

    def visit(self, case, start=-60, end=3 * DAY, kind=9201, **cells):
        span = times("visit_start", start) | times("visit_end", end)
        self.fact("visit_occurrence", case, visit_concept_id=kind, **span | cells)

    def admit(self, case, **cells):
        self.add("person", person_id=int(case), gender_concept_id=8507, year_of_birth=1951)
        self.visit(case, **cells)
        span = times("visit_detail_start", 0) | times("visit_detail_end", 2 * DAY)
        self.fact("visit_detail", case, visit_detail_concept_id=9201, care_site_id=1, **span)

    def measure(self, case, minute, value, concept=LACTATE, **cells):
        given = times("measurement", minute) | {"value_as_number": value}
        return self.fact("measurement", case, measurement_concept_id=concept, **given | cells)

    def give(self, start, end, concept, kind=ADMINISTRATION, **cells):
        given = times("drug_exposure_start", start) | times("drug_exposure_end", end)
        given |= {"drug_type_concept_id": kind, "route_concept_id": INTRAVENOUS}
        self.fact("drug_exposure", DRUGS, drug_concept_id=concept, **given | cells)

    def diagnose(self, code, source_concept=0):
        cells = {"condition_source_value": code, "condition_source_concept_id": source_concept}
        cells |= times("condition_start", 0)
        self.fact("condition_occurrence", CULTURES, condition_concept_id=132797, **cells)

    def link(self, first, second, domain=21):
        cells = {"domain_concept_id_1": domain, "fact_id_1": first}
        self.add("fact_relationship", **cells, domain_concept_id_2=21, fact_id_2=second)


def write(folder):
    cdm = Tables()
    cdm.add("care_site", care_site_name="Surgical ICU")

    cdm.admit(VALUES)
    cdm.measure(VALUES, 10, 176.8, CREATININE, unit_concept_id=8749, unit_source_value="?")
    cdm.measure(VALUES, 20, 2.0, visit_occurrence_id=None)
    cdm.measure(VALUES, 30, 3.0, 0, measurement_source_value="2524-7")
    cdm.measure(VALUES, 0, 4.0, measurement_datetime=None, measurement_time="10:40:00")
    cdm.measure(VALUES, 50, None, value_source_value="<0.5")
    cdm.measure(VALUES, MIDNIGHT, 6.0)
    cdm.measure(VALUES, MIDNIGHT, 50.0, 3024929)
    cdm.measure(VALUES, 60, 7.0, unit_concept_id=9315)
    cdm.measure(VALUES, 70, 8.0, visit_occurrence_id=999)
    cdm.measure(VALUES, 80, 8.0, 3038553)

    cdm.add("person", person_id=int(MOVES), gender_concept_id=8532, year_of_birth=1951)
    cdm.rows["person"][-1] |= {"month_of_birth": 3, "day_of_birth": 2}
    cdm.visit(MOVES, -120)
    cdm.visit(MOVES, -400, -130, 9203, visit_occurrence_id=21)
    cdm.visit(MOVES, 0, DAY, 32037, visit_occurrence_id=22)
    cdm.visit(MOVES, -9 * DAY, -9 * DAY, 9202, visit_occurrence_id=23)
    cdm.measure(MOVES, -390, 1.0, visit_occurrence_id=21)
    cdm.measure(MOVES, -9 * DAY, 2.0, visit_occurrence_id=23)

    cdm.admit(DRUGS)
    cdm.measure(DRUGS, 0, 80.0, 3025315)
    cdm.give(100, 200, NOREPINEPHRINE, quantity=0.8, dose_unit_source_value="mg")
    cdm.give(300, 400, NOREPINEPHRINE, quantity=0.2, dose_unit_source_value="mcg/kg/min")
    cdm.give(500, 600, NOREPINEPHRINE, PRESCRIPTION)
    cdm.give(10, 70, VANCOMYCIN, quantity=1000.0, dose_unit_source_value="mg")
    cdm.give(20, 20, VANCOMYCIN, 32830)
    cdm.give(30, 30, VANCOMYCIN, route_concept_id=4263689)
    cdm.give(40, 0, 2_100_000_001, drug_exposure_end_datetime=None)
    vocabulary = {"vocabulary_id": "Local", "concept_code": "M1"}
    cdm.add("concept", concept_id=2_100_000_001, concept_name="meropenem 1000 MG", **vocabulary)

    cdm.admit(CULTURES)
    grown = cdm.measure(CULTURES, 15, None, 4189544, value_source_value="Escherichia coli")
    tested = {"measurement_source_value": "Ampicillin", "value_as_concept_id": 45878594}
    cdm.link(grown, cdm.measure(CULTURES, 15, None, 0, **tested))
    cdm.link(cdm.add("specimen", specimen_concept_id=4001225), grown, domain=36)
    cdm.measure(CULTURES, 25, None, 3026008, value_as_concept_id=9189)
    for code in ["A41.9", "E78.5", "995.92", "V45.11", "91302008"]:
        cdm.diagnose(code)
    cdm.diagnose("E8788", 44830000)

    cdm.admit(DIED, discharge_to_concept_id=4216643)
    cdm.add("death", person_id=int(DIED), death_date=times("", 3 * DAY)["_date"])
    cdm.admit(OPEN, visit_type_concept_id=32220)

    folder.mkdir()
    for table, rows in cdm.rows.items():
        pl.DataFrame(rows, infer_schema_length=None).write_parquet(folder / f"{table}.parquet")
    return folder

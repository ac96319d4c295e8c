"""A cohort as the tables of the OMOP Common Data Model 5.4, without its vocabulary."""

from pathlib import Path

import polars as pl

from sepsismart.synthetic.cohort import Cohort
from sepsismart.synthetic.files import as_typed, either, stack, translate, write_tables
from sepsismart.synthetic.standard_items import UNITS, Hospital, at

_EHR, _ADMINISTRATION, _PRESCRIPTION = 32817, 32818, 32838
_EMERGENCY_AND_INPATIENT, _INPATIENT, _INTENSIVE_CARE, _EMERGENCY_ROOM = 262, 9201, 32037, 8870
_FEMALE, _MALE, _DIED, _HOME = 8532, 8507, 4216643, 581476
_INTRAVENOUS, _OPHTHALMIC, _NO_GROWTH = 4171047, 40549429, 4139623
_SITES = {"Medicine": 1, "MICU": 2}


def write_omop(cohort: Cohort, folder: str | Path) -> None:
    """Writes a cohort as the files that the `omop` source reads.

    Parameters
    ----------
    cohort : Cohort
        From `simulate`. Its `stay` becomes `visit_occurrence_id`.
    folder : str or Path
        A new folder, or one that the generator wrote.

    Examples
    --------
    >>> from sepsismart.synthetic import simulate
    >>> write_omop(simulate(5), "omop")
    """
    hospital, born = Hospital(cohort), pl.col("born").dt
    tables = {
        "person": hospital.patients.with_columns(
            gender_concept_id=either("is_female", _FEMALE, _MALE),
            year_of_birth=born.year(),
            month_of_birth=born.month(),
            day_of_birth=born.day(),
            race_concept_id=0,
            ethnicity_concept_id=0,
        ),
        "death": hospital.patients.drop_nulls("died").with_columns(**_times(death=pl.col("died"))),
        "visit_occurrence": hospital.stays.with_columns(
            **_times(visit_start=at("hospital_admit_minute"), visit_end=at("discharge_minute")),
            visit_concept_id=_EMERGENCY_AND_INPATIENT,
            visit_type_concept_id=_EHR,
            admitted_from_concept_id=_EMERGENCY_ROOM,
            discharged_to_concept_id=either("died_hospital", _DIED, _HOME),
        ),
        "visit_detail": hospital.moves.with_columns(
            **_times(visit_detail_start=pl.col("start"), visit_detail_end=pl.col("end")),
            visit_detail_concept_id=either(pl.col("unit") == "MICU", _INTENSIVE_CARE, _INPATIENT),
            visit_detail_type_concept_id=_EHR,
            care_site_id=translate("unit", _SITES),
        ),
        "measurement": _measurements(hospital),
        "drug_exposure": _drugs(hospital),
        "procedure_occurrence": hospital.sessions.with_columns(
            **_times(procedure=at("minute"), procedure_end=at("stop_minute")),
            procedure_concept_id="concept_id",
            procedure_type_concept_id=_EHR,
        ),
        "condition_occurrence": hospital.diagnoses.with_columns(
            **_times(condition_start=at("discharge_minute")),
            condition_concept_id=0,
            condition_type_concept_id=_EHR,
            condition_source_value="icd10",
        ),
    }
    ids = {"patient": "person_id", "stay": "visit_occurrence_id"}
    sites = pl.LazyFrame({"care_site_id": _SITES.values(), "care_site_name": _SITES.keys()})
    named = {name: table.rename(ids, strict=False) for name, table in tables.items()}
    write_tables("omop", named | {"care_site": sites}, Path(folder))


def _times(**times: pl.Expr) -> dict[str, pl.Expr]:
    dates = {f"{name}_date": time.dt.date() for name, time in times.items()}
    return dates | {f"{name}_datetime": time for name, time in times.items()}


def _measurements(hospital: Hospital) -> pl.LazyFrame:
    values = hospital.measurements.with_columns(
        value_as_number="value",
        value_source_value=as_typed(pl.col("value")),
        unit_concept_id=translate("unit", UNITS),
    )
    cultures = hospital.cultures.with_columns(
        value_as_concept_id=either(pl.col("organism").is_null(), _NO_GROWTH, 0),
        value_source_value="organism",
    )
    return stack(values, cultures).with_columns(
        **_times(measurement=at("minute")),
        measurement_concept_id="concept_id",
        measurement_type_concept_id=_EHR,
    )


def _drugs(hospital: Hospital) -> pl.LazyFrame:
    """The CDM has no rate, so an infusion has the whole quantity that ran."""
    ran = pl.col("rate") * (pl.col("stop_minute") - pl.col("minute"))
    is_by_weight = pl.col("unit") == "ug/kg/min"
    doses = hospital.doses.with_columns(
        drug_type_concept_id=_ADMINISTRATION,
        quantity=pl.coalesce("amount", pl.when(is_by_weight).then(ran * pl.col("weight")), ran),
        dose_unit_source_value=pl.col("unit").str.replace("/.*", ""),
    )
    orders = hospital.orders.with_columns(drug_type_concept_id=_PRESCRIPTION)
    return stack(doses, orders).with_columns(
        **_times(
            drug_exposure_start=at("minute"),
            drug_exposure_end=at(pl.coalesce("stop_minute", "minute")),
        ),
        drug_concept_id="concept_id",
        drug_source_value="name",
        route_concept_id=either(pl.col("drug") == "eye_drops", _OPHTHALMIC, _INTRAVENOUS),
    )

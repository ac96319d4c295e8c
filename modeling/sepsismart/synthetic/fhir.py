"""A cohort as a FHIR R4 bulk export: one NDJSON file for each type of resource."""

import json
from pathlib import Path

import polars as pl

from sepsismart.synthetic.cohort import Cohort
from sepsismart.synthetic.files import claim_folder, either
from sepsismart.synthetic.patients import DAY
from sepsismart.synthetic.standard_items import Hospital, at

_HL7 = "http://terminology.hl7.org/CodeSystem/"
_LOINC, _SNOMED, _UCUM = "http://loinc.org", "http://snomed.info/sct", "http://unitsofmeasure.org"
_RXNORM = "http://www.nlm.nih.gov/research/umls/rxnorm"
_INTRAVENOUS, _OPHTHALMIC = "47625008", "54485002"
_OFFSET = "-05:00"


def write_fhir(cohort: Cohort, folder: str | Path) -> None:
    """Writes a cohort as the files that the `fhir` source reads.

    Parameters
    ----------
    cohort : Cohort
        From `simulate`. Its `stay` becomes the Encounter's id.
    folder : str or Path
        A new folder, or one that the generator wrote.

    Examples
    --------
    >>> from sepsismart.synthetic import simulate
    >>> write_fhir(simulate(5), "fhir")
    """
    hospital = Hospital(cohort)
    claim_folder(Path(folder))
    for kind, lines in {
        "Patient": _patients(hospital),
        "Location": _locations(hospital),
        "Encounter": _encounters(hospital),
        "Observation": pl.concat([*_measurements(hospital), _cultures(hospital)]),
        "MedicationRequest": _orders(hospital),
        "MedicationAdministration": _doses(hospital),
        "Procedure": _procedures(hospital),
        "Condition": _conditions(hospital),
    }.items():
        whole = pl.format('{{"resourceType":"{}",{}', pl.lit(kind), pl.col("json").str.slice(1))
        lines.select(whole).sink_csv(
            Path(folder, f"{kind}.ndjson"), include_header=False, quote_style="never"
        )


def _object(**elements: pl.Expr | str) -> pl.Expr:
    """JSON text. An expression is JSON already, and one that is null is left out, as FHIR asks."""
    members = [
        pl.lit(f'"{name.rstrip("_")}":') + (json.dumps(value) if isinstance(value, str) else value)
        for name, value in elements.items()
    ]
    return ("{" + pl.concat_str(members, separator=",", ignore_nulls=True) + "}").alias("json")


def _array(*items: pl.Expr) -> pl.Expr:
    return "[" + pl.concat_str(items, separator=",", ignore_nulls=True) + "]"


def _text(value: pl.Expr | str, prefix: str = "") -> pl.Expr:
    return f'"{prefix}' + (pl.col(value) if isinstance(value, str) else value).cast(str) + '"'


def _time(time: pl.Expr) -> pl.Expr:
    return _text(time.dt.strftime(f"%Y-%m-%dT%H:%M:%S{_OFFSET}"))


def _period(start: pl.Expr, end: pl.Expr) -> pl.Expr:
    return _object(start=_time(start), end=_time(end))


def _concept(system: str, code: pl.Expr | str, **more: pl.Expr) -> pl.Expr:
    return _object(coding=_array(_object(system=system, code=code)), **more)


def _quantity(value: str) -> pl.Expr:
    given = _object(value=pl.col(value).cast(str), system=_UCUM, code=_text("unit"))
    return pl.when(pl.col(value).is_not_null()).then(given)


def _fact(prefix: str, encounter: str = "encounter", /, **elements: pl.Expr | str) -> pl.Expr:
    return _object(
        id=_text("number", prefix),
        subject=_object(reference=_text("patient", "Patient/")),
        **{encounter: _object(reference=_text("stay", "Encounter/"))},
        **elements,
    )


def _patients(hospital: Hospital) -> pl.LazyFrame:
    return hospital.patients.select(
        _object(
            id=_text("patient"),
            gender=_text(either("is_female", "female", "male")),
            birthDate=_text("born"),
            deceasedDateTime=_time(pl.col("died")),
        )
    )


def _locations(hospital: Hospital) -> pl.LazyFrame:
    role = _text(either(pl.col("unit") == "MICU", "ICU", "HU"))
    return hospital.moves.unique("unit", maintain_order=True).select(
        _object(
            id=_text("unit"), name=_text("unit"), type=_array(_concept(f"{_HL7}v3-RoleCode", role))
        )
    )


def _encounters(hospital: Hospital) -> pl.LazyFrame:
    place = _object(
        location=_object(reference=_text("unit", "Location/")),
        period=_period(pl.col("start"), pl.col("end")),
    )
    places = hospital.moves.select("stay", place).group_by("stay").agg(pl.col("json").str.join(","))
    disposition = _text(either("died_hospital", "exp", "home"))
    return hospital.stays.join(places, on="stay", maintain_order="left").select(
        _object(
            id=_text("stay"),
            status="finished",
            class_=_object(system=f"{_HL7}v3-ActCode", code="IMP"),
            priority=_concept(f"{_HL7}v3-ActPriority", "EM"),
            subject=_object(reference=_text("patient", "Patient/")),
            period=_period(at("hospital_admit_minute"), at("discharge_minute")),
            hospitalization=_object(
                admitSource=_concept(f"{_HL7}admit-source", "emd"),
                dischargeDisposition=_concept(f"{_HL7}discharge-disposition", disposition),
            ),
            location=_array(pl.col("json")),
        )
    )


def _measurements(hospital: Hospital) -> list[pl.LazyFrame]:
    """Single values, and then each blood pressure as a panel of two components."""
    result = {"code": _concept(_LOINC, _text("code")), "valueQuantity": _quantity("value")}
    times = {"effectiveDateTime": _time(at("minute")), "issued": _time(at("entered_minute"))}
    is_pressure = pl.col("concept").is_in(["sbp", "dbp"])
    panels = (
        hospital.measurements.filter(is_pressure)
        .with_columns(_object(**result))
        .group_by("stay", "patient", "intime", "minute", "entered_minute", maintain_order=True)
        .agg(pl.col("number").first(), pl.col("json").str.join(","))
    )
    panel = {"code": _concept(_LOINC, "85354-9"), "component": _array(pl.col("json"))}
    return [
        rows.select(_fact("value-", status="final", **times, **elements))
        for rows, elements in [
            (hospital.measurements.filter(~is_pressure), result),
            (panels, panel),
        ]
    ]


def _cultures(hospital: Hospital) -> pl.LazyFrame:
    return hospital.cultures.select(
        _fact(
            "culture-",
            status="final",
            code=_concept(_LOINC, _text("code")),
            effectiveDateTime=_time(at("minute")),
            issued=_time(at(pl.col("minute") + 2 * DAY)),
            valueCodeableConcept=_object(text=_text(pl.col("organism").fill_null("No growth"))),
        )
    )


def _drug() -> pl.Expr:
    return _concept(_RXNORM, _text("code"), text=_text("name"))


def _orders(hospital: Hospital) -> pl.LazyFrame:
    route = _text(either(pl.col("drug") == "eye_drops", _OPHTHALMIC, _INTRAVENOUS))
    timing = _object(repeat=_object(boundsPeriod=_period(at("minute"), at("stop_minute"))))
    return hospital.orders.select(
        _fact(
            "order-",
            status="completed",
            intent="order",
            medicationCodeableConcept=_drug(),
            authoredOn=_time(at("minute")),
            dosageInstruction=_array(_object(timing=timing, route=_concept(_SNOMED, route))),
        )
    )


def _doses(hospital: Hospital) -> pl.LazyFrame:
    runs = pl.col("rate").is_not_null()
    return hospital.doses.select(
        _fact(
            "dose-",
            "context",
            status="completed",
            medicationCodeableConcept=_drug(),
            effectiveDateTime=pl.when(~runs).then(_time(at("minute"))),
            effectivePeriod=pl.when(runs).then(_period(at("minute"), at("stop_minute"))),
            dosage=_object(
                route=_concept(_SNOMED, _INTRAVENOUS),
                dose=_quantity("amount"),
                rateQuantity=_quantity("rate"),
            ),
        )
    )


def _procedures(hospital: Hospital) -> pl.LazyFrame:
    return hospital.sessions.select(
        _fact(
            "session-",
            status="completed",
            code=_concept(_SNOMED, _text("code")),
            performedPeriod=_period(at("minute"), at("stop_minute")),
        )
    )


def _conditions(hospital: Hospital) -> pl.LazyFrame:
    code = _concept("http://hl7.org/fhir/sid/icd-10-cm", _text("icd10"))
    return hospital.diagnoses.select(_fact("diagnosis-", code=code))

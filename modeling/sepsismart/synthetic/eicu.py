"""A cohort as the files of eICU 2.0, from four hospitals, with the real files' dirt."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from sepsismart.synthetic import eicu_items as items
from sepsismart.synthetic.cohort import Cohort
from sepsismart.synthetic.files import as_typed, either, stack, translate, write_tables
from sepsismart.synthetic.patients import DAY, HOSPITALS, HOUR

HOSPITAL_WITHOUT_CULTURES = 904
# This hospital leaves the weight out of doses, drug names out of orders, and types "40%".
_UNTIDY = pl.col("hospital") == 902
_CONCEPT, _VALUE = pl.col("concept"), pl.col("value")


def write_eicu(cohort: Cohort, folder: str | Path, monitor_minutes: int = HOUR) -> None:
    """Writes a cohort as the files that the `eicu` source reads.

    Parameters
    ----------
    cohort, folder
        As for `write_mimic3`. The cohort's `stay` becomes `patientunitstayid`.
    monitor_minutes : int
        `vitalPeriodic` repeats each hour's reading this often. The real table has 5.

    Examples
    --------
    >>> from sepsismart.synthetic import simulate
    >>> write_eicu(simulate(5), "eicu", monitor_minutes=5)
    """
    stays = cohort.stays.lazy().with_columns(patientunitstayid="stay")
    keys = stays.select("stay", "patientunitstayid", "hospital", "has_arterial_line")

    def keyed(facts: pl.DataFrame) -> pl.LazyFrame:
        return facts.lazy().join(keys, on="stay", maintain_order="left")

    measured, sessions = keyed(cohort.measurements), keyed(cohort.sessions)
    ventilated = sessions.filter(pl.col("therapy") == "ventilation")
    diagnoses = keyed(cohort.diagnoses)
    tables = {
        "patient": _patient(stays),
        "hospital": pl.LazyFrame({"hospitalid": list(HOSPITALS), "region": "Midwest"}),
        "vitalPeriodic": _vital_periodic(measured, monitor_minutes),
        "vitalAperiodic": _side_by_side(measured.filter(~pl.col("has_arterial_line")), items.CUFF),
        "nurseCharting": _nurse_charting(measured),
        "respiratoryCharting": _respiratory_charting(measured, ventilated),
        "respiratoryCare": ventilated.with_columns(
            respcarestatusoffset="minute",
            airwaytype=pl.lit("Oral ETT"),
            ventstartoffset="minute",
            ventendoffset=0,
        ),
        "lab": _lab(measured),
        "intakeOutput": _intake_output(measured, keyed(cohort.boluses)),
        "infusiondrug": _infusion_drug(keyed(cohort.infusions)),
        "medication": _medication(keyed(cohort.drugs), keys),
        "microLab": keyed(cohort.cultures)
        .filter(pl.col("hospital") != HOSPITAL_WITHOUT_CULTURES)
        .with_columns(
            culturetakenoffset="minute",
            culturesite=translate("specimen", items.SPECIMENS),
            organism=translate("organism", items.ORGANISMS).fill_null("no growth"),
        ),
        "treatment": sessions.with_columns(
            treatmentoffset="minute", treatmentstring=translate("therapy", items.TREATMENTS)
        ),
        "diagnosis": diagnoses.join(stays, on="stay", maintain_order="left").with_columns(
            diagnosisoffset=pl.col("end_minute") - HOUR,
            diagnosisstring=translate("condition", items.DIAGNOSES),
            icd9code=pl.col("icd9") + ", " + pl.col("icd10"),
            diagnosispriority=pl.lit("Other"),
        ),
        "pastHistory": _past_history(diagnoses),
        "apachePatientResult": _apache_results(stays),
        "apachePredVar": stays.select("patientunitstayid", electivesurgery=0),
    }
    write_tables("eicu", tables, Path(folder))


def _field(column: str, names: Mapping[str, tuple[object, ...]], position: int) -> pl.Expr:
    return translate(column, {key: fields[position] for key, fields in names.items()})


def _clock(minute: pl.Expr) -> pl.Expr:
    of_day = (pl.col("admission_clock") + minute) % DAY
    return pl.time(of_day // HOUR, of_day % HOUR).dt.to_string("%H:%M:%S")


def _patient(stays: pl.LazyFrame) -> pl.LazyFrame:
    age = pl.col("age")
    return stays.with_columns(
        patienthealthsystemstayid=pl.col("stay") - 100_000,
        uniquepid=pl.format("0{}-{}", pl.col("hospital") % 100, "patient"),
        gender=either("is_female", "Female", "Male"),
        age=pl.when(age > 89).then(pl.lit("> 89")).otherwise(age.cast(pl.String)),
        hospitalid="hospital",
        admissionheight="height",
        admissionweight="weight",
        hospitaladmittime24=_clock(pl.col("hospital_admit_minute")),
        hospitaladmitoffset="hospital_admit_minute",
        hospitaladmitsource=pl.lit("Emergency Department"),
        hospitaldischargeyear=either(pl.col("admission_day") < 1825, 2014, 2015),
        hospitaldischargeoffset="discharge_minute",
        hospitaldischargestatus=either("died_hospital", "Expired", "Alive"),
        unittype=pl.lit("MICU"),
        unitadmittime24=_clock(pl.lit(0)),
        unitadmitsource=pl.lit("Emergency Department"),
        unitvisitnumber=1,
        unitstaytype=pl.lit("admit"),
        unitdischargeoffset="end_minute",
        unitdischargestatus=either("died_icu", "Expired", "Alive"),
    )


def _side_by_side(measured: pl.LazyFrame, columns: Mapping[str, str]) -> pl.LazyFrame:
    return (
        measured.filter(_CONCEPT.is_in(list(columns)))
        .group_by("patientunitstayid", observationoffset="minute", maintain_order=True)
        .agg(
            pl.when(_CONCEPT.eq(concept)).then(_VALUE).max().cast(pl.Int32).alias(column)
            for concept, column in columns.items()
        )
    )


def _vital_periodic(measured: pl.LazyFrame, monitor_minutes: int) -> pl.LazyFrame:
    monitored = measured.filter(pl.col("has_arterial_line") | _CONCEPT.is_in(list(items.MONITOR)))
    minute = pl.col("observationoffset")
    first = minute - (minute % HOUR - 1) // monitor_minutes * monitor_minutes
    repeats = pl.int_ranges(first, first + HOUR, monitor_minutes)
    readings = _side_by_side(monitored, items.MONITOR | items.ARTERIAL_LINE)
    return readings.with_columns(observationoffset=repeats).explode("observationoffset")


def _nurse_charting(measured: pl.LazyFrame) -> pl.LazyFrame:
    no_verbal = (_CONCEPT == "gcs_verbal") & (_VALUE == 0)
    return (
        measured.filter(_CONCEPT.is_in(list(items.NURSE_CHART)))
        .with_columns(has_tube=no_verbal.any().over("stay", "minute"))
        .filter(~no_verbal)
        .with_columns(
            nursingchartoffset="minute",
            nursingchartentryoffset="entered_minute",
            nursingchartcelltypecat=_field("concept", items.NURSE_CHART, 0),
            nursingchartcelltypevallabel=_field("concept", items.NURSE_CHART, 1),
            nursingchartcelltypevalname=_field("concept", items.NURSE_CHART, 2),
            nursingchartvalue=pl.when(pl.col("has_tube") & (_CONCEPT == "gcs"))
            .then(pl.lit("Unable to score due to medication"))
            .otherwise(as_typed(_VALUE)),
        )
    )


def _respiratory_charting(measured: pl.LazyFrame, ventilated: pl.LazyFrame) -> pl.LazyFrame:
    settings = measured.filter(_CONCEPT.is_in(list(items.VENTILATOR))).with_columns(
        respchartvaluelabel=translate("concept", items.VENTILATOR),
        respchartvalue=as_typed(_VALUE) + either(_UNTIDY & (_CONCEPT == "fio2"), "%", ""),
    )
    switches = stack(
        ventilated.with_columns(respchartvalue=pl.lit("Start")),
        ventilated.with_columns(respchartvalue=pl.lit("Off"), minute="stop_minute"),
    ).with_columns(respchartvaluelabel=pl.lit("RT Vent On/Off"), entered_minute="minute")
    return stack(settings, switches).with_columns(
        respchartoffset="minute",
        respchartentryoffset="entered_minute",
        respcharttypecat=pl.lit("respFlowSettings"),
    )


def _lab(measured: pl.LazyFrame) -> pl.LazyFrame:
    result = pl.when(_CONCEPT == "crp").then((_VALUE / 10).round(2)).otherwise(_VALUE)
    return measured.filter(_CONCEPT.is_in(list(items.LABS))).with_columns(
        labresultoffset="minute",
        labresultrevisedoffset="entered_minute",
        labname=_field("concept", items.LABS, 0),
        labmeasurenamesystem=_field("concept", items.LABS, 1),
        labmeasurenameinterface=_field("concept", items.LABS, 1),
        labresult=result,
        labresulttext=as_typed(result),
    )


def _intake_output(measured: pl.LazyFrame, boluses: pl.LazyFrame) -> pl.LazyFrame:
    urine = measured.filter(_CONCEPT == "urine_output").with_columns(
        cell=pl.lit("Output (ml)|Urine"), outputtotal=_VALUE.cum_sum().over("stay")
    )
    saline = boluses.with_columns(
        cell=pl.lit("Intake (ml)|Crystalloids (ml)|NS"), value="volume", entered_minute="minute"
    )
    return stack(urine, saline).with_columns(
        intakeoutputoffset="minute",
        intakeoutputentryoffset="entered_minute",
        cellpath=items.FLOWSHEET_ROOT + pl.col("cell"),
        celllabel=pl.col("cell").str.split("|").list.last(),
        cellvaluenumeric=_VALUE,
        cellvaluetext=as_typed(_VALUE),
    )


def _infusion_drug(infusions: pl.LazyFrame) -> pl.LazyFrame:
    per_patient = _UNTIDY & (pl.col("drug") == "norepinephrine")
    names = {
        "norepinephrine": "Norepinephrine (mcg/kg/min)",
        "vasopressin": "Vasopressin (units/min)",
    }
    rate = pl.when(per_patient).then(pl.col("rate") * pl.col("weight")).otherwise("rate")
    running = infusions.with_columns(
        drugname=pl.when(per_patient)
        .then(pl.lit("Norepinephrine (mcg/min)"))
        .otherwise(translate("drug", names)),
        drugrate=as_typed(rate.round(2)),
    )
    last = running.filter("is_last")
    stops = last.with_columns(minute=pl.col("minute") + HOUR, drugrate=pl.lit("0"))
    pump_errors = last.filter(_UNTIDY).with_columns(
        minute=pl.col("minute") + 1, drugrate=pl.lit("ERROR")
    )
    return stack(running, stops, pump_errors).with_columns(infusionoffset="minute")


def _medication(drugs: pl.LazyFrame, stays: pl.LazyFrame) -> pl.LazyFrame:
    cancelled = stays.filter(pl.col("stay") % 6 == 0).with_columns(
        drug=pl.lit("vancomycin"), minute=200, stop_minute=200, is_cancelled=True
    )
    is_nameless = _UNTIDY & (pl.col("drug") == "vancomycin")
    return stack(drugs, cancelled).with_columns(
        drugorderoffset=pl.col("minute") - 4,
        drugstartoffset="minute",
        drugstopoffset="stop_minute",
        drugivadmixture=pl.lit("No"),
        drugordercancelled=either("is_cancelled", "Yes", "No"),
        drugname=pl.when(~is_nameless).then(_field("drug", items.DRUGS, 0)),
        drughiclseqno=_field("drug", items.DRUGS, 1),
        routeadmin=either(pl.col("drug") == "eye_drops", "Both Eyes", "IV"),
        prn=pl.lit("No"),
    )


def _past_history(diagnoses: pl.LazyFrame) -> pl.LazyFrame:
    path = translate("condition", items.HISTORY)
    return diagnoses.filter(pl.col("condition").is_in(list(items.HISTORY))).with_columns(
        pasthistoryoffset=20,
        pasthistoryenteredoffset=35,
        pasthistorynotetype=pl.lit("Admission"),
        pasthistorypath=items.HISTORY_ROOT + path,
        pasthistoryvalue=path.str.split("/").list.last(),
        pasthistoryvaluetext=path.str.split("/").list.last(),
    )


def _apache_results(stays: pl.LazyFrame) -> pl.LazyFrame:
    """A rough stand-in for APACHE: two versions a stay, and -1 where it was not scored."""
    score = (15 + 5 * pl.col("peak_sofa") + 0.35 * pl.col("age")).round()
    risk = (1 / (1 + (4.8 - score / 22).exp())).round(4)
    is_scored = pl.col("stay") % 13 != 0
    return stays.join(
        pl.LazyFrame({"apacheversion": ["IV", "IVa"]}), how="cross", maintain_order="left_right"
    ).with_columns(
        apachescore=pl.when(is_scored).then(score.cast(pl.Int32)).otherwise(-1),
        predictedhospitalmortality=pl.when(is_scored).then(risk).otherwise(-1),
        actualicumortality=either("died_icu", "EXPIRED", "ALIVE"),
        actualhospitalmortality=either("died_hospital", "EXPIRED", "ALIVE"),
    )

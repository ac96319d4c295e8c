"""A cohort as the files of MIMIC-III 1.4: CareVue and MetaVision, with the real files' dirt."""

from datetime import datetime
from pathlib import Path

import polars as pl

from sepsismart.synthetic import mimic3_items as items
from sepsismart.synthetic.cohort import Cohort
from sepsismart.synthetic.files import as_typed, either, stack, translate, write_tables
from sepsismart.synthetic.patients import HOUR

_CONCEPT, _VALUE, _METAVISION = pl.col("concept"), pl.col("value"), pl.col("is_metavision")
_LEAVES_EMERGENCY = pl.col("hospital_admit_minute") + 2 * HOUR


def write_mimic3(cohort: Cohort, folder: str | Path) -> None:
    """Writes a cohort as the files that the `mimic3` source reads.

    Parameters
    ----------
    cohort : Cohort
        From `simulate`. Its `stay` becomes `icustay_id`.
    folder : str or Path
        A new folder, or one that the generator wrote.

    Examples
    --------
    >>> from sepsismart.synthetic import simulate
    >>> write_mimic3(simulate(5), "mimic3")
    """
    stays = cohort.stays.lazy().with_columns(
        subject_id="patient",
        hadm_id=pl.col("stay") - 100_000,
        icustay_id="stay",
        intime=pl.lit(datetime(2130, 1, 1))
        + pl.duration(days="admission_day", minutes="admission_clock"),
    )
    keys = stays.select(
        "stay",
        "subject_id",
        "hadm_id",
        "icustay_id",
        "intime",
        "end_minute",
        "is_metavision",
        "has_arterial_line",
    )

    def keyed(facts: pl.DataFrame) -> pl.LazyFrame:
        return facts.lazy().join(keys, on="stay", maintain_order="left")

    measured = keyed(cohort.measurements).with_columns(
        charttime=_time("minute"), storetime=_time("entered_minute")
    )
    infusions, boluses = keyed(cohort.infusions), keyed(cohort.boluses)
    sessions, drugs = keyed(cohort.sessions), keyed(cohort.drugs)
    tables = {
        "PATIENTS": _patients(stays),
        "ADMISSIONS": _admissions(stays),
        "ICUSTAYS": _icustays(stays),
        "TRANSFERS": _transfers(stays),
        "SERVICES": stays.with_columns(
            transfertime=_time("hospital_admit_minute"), curr_service=pl.lit("MED")
        ),
        "CHARTEVENTS": stack(_charted(measured), _chart_dirt(keys), _charted_sessions(sessions)),
        "LABEVENTS": _labevents(measured),
        "OUTPUTEVENTS": measured.filter(_CONCEPT == "urine_output").with_columns(
            itemid=either(_METAVISION, 226559, 40055), valueuom=either(_METAVISION, "mL", "ml")
        ),
        "INPUTEVENTS_CV": _inputevents_cv(infusions, boluses),
        "INPUTEVENTS_MV": _inputevents_mv(infusions, boluses, drugs),
        "PROCEDUREEVENTS_MV": sessions.filter(_METAVISION).with_columns(
            itemid=translate("therapy", {"ventilation": 225792, "rrt": 225802}),
            starttime=_time("minute"),
            endtime=_time("stop_minute"),
            storetime=_time("minute"),
            statusdescription=pl.lit("FinishedRunning"),
        ),
        "PRESCRIPTIONS": drugs.with_columns(
            startdate=_date("minute"),
            enddate=_date("stop_minute"),
            drug_type=pl.lit("MAIN"),
            drug=translate("drug", items.DRUG_NAMES),
            route=either(pl.col("drug") == "eye_drops", "OU", "IV"),
        ),
        "MICROBIOLOGYEVENTS": keyed(cohort.cultures).with_columns(
            chartdate=_date("minute"),
            charttime=_time("minute"),
            spec_itemid=translate("specimen", {"blood": 70012, "urine": 70079}),
            spec_type_desc=translate("specimen", {"blood": "BLOOD CULTURE", "urine": "URINE"}),
            org_name=translate("organism", items.ORGANISMS),
        ),
        "DIAGNOSES_ICD": keyed(cohort.diagnoses).with_columns(
            seq_num=pl.col("icd9").cum_count().over("stay"),
            icd9_code=pl.col("icd9").str.replace(".", "", literal=True),
        ),
        "PROCEDURES_ICD": sessions.with_columns(
            seq_num=1, icd9_code=translate("therapy", {"ventilation": "9671", "rrt": "3995"})
        ),
    }
    write_tables("mimic3", tables, Path(folder), upper_case=True)


def _time(minute: str | pl.Expr) -> pl.Expr:
    return pl.col("intime") + pl.duration(minutes=minute)


def _date(minute: str) -> pl.Expr:
    return _time(minute).dt.truncate("1d")


def _patients(stays: pl.LazyFrame) -> pl.LazyFrame:
    # The publisher hides an age over 89 by moving the birth 300 years back.
    years = pl.when(pl.col("age") > 89).then(300).otherwise("age")
    born = pl.col("intime") - pl.duration(days=(years * 365.25).cast(pl.Int64) + 30)
    return stays.group_by("subject_id", maintain_order=True).agg(
        gender=either("is_female", "F", "M").first(),
        dob=born.dt.truncate("1d").first(),
        dod=_date("death_minute").max(),
        expire_flag=pl.col("death_minute").is_not_null().any().cast(pl.Int8),
    )


def _admissions(stays: pl.LazyFrame) -> pl.LazyFrame:
    return stays.with_columns(
        admittime=_time("hospital_admit_minute"),
        dischtime=_time("discharge_minute"),
        deathtime=pl.when("died_hospital").then(_time("death_minute")),
        admission_type=pl.lit("EMERGENCY"),
        admission_location=pl.lit("EMERGENCY ROOM ADMIT"),
        discharge_location=either("died_hospital", "DEAD/EXPIRED", "HOME"),
        edregtime=_time(pl.col("hospital_admit_minute") - HOUR),
        edouttime=_time(_LEAVES_EMERGENCY),
        diagnosis=pl.lit('"FOUND DOWN", CAUSE UNKNOWN'),
        hospital_expire_flag=pl.col("died_hospital").cast(pl.Int8),
        has_chartevents_data=1,
    )


def _icustays(stays: pl.LazyFrame) -> pl.LazyFrame:
    return stays.with_columns(
        dbsource=either(_METAVISION, "metavision", "carevue"),
        first_careunit=pl.lit("MICU"),
        last_careunit=pl.lit("MICU"),
        outtime=_time("end_minute"),
        los=(pl.col("end_minute") / 1440).round(4),
    )


def _transfers(stays: pl.LazyFrame) -> pl.LazyFrame:
    """A ward, the ICU, and a ward again for those who leave it alive. Only an ICU has a name."""
    leaves_icu, leaves_hospital = pl.col("end_minute"), pl.col("discharge_minute")
    periods = [
        ("admit", None, _LEAVES_EMERGENCY, pl.lit(0)),
        ("transfer", "MICU", pl.lit(0), leaves_icu),
        ("transfer", None, leaves_icu, leaves_hospital),
    ]
    return pl.concat(
        stays.filter(start < end).select(
            "subject_id",
            "hadm_id",
            eventtype=pl.lit(event),
            curr_careunit=pl.lit(unit, pl.String),
            intime=_time(start),
            outtime=_time(end),
        )
        for event, unit, start, end in periods
    )


def _charted(measured: pl.LazyFrame) -> pl.LazyFrame:
    concept = _CONCEPT.cast(pl.String)
    by_line = pl.col("has_arterial_line") & concept.is_in(["sbp", "dbp", "map"])
    charted = measured.with_columns(
        channel=pl.when(by_line).then("arterial_" + concept).otherwise(concept)
    ).join(items.CHART.lazy(), on=["channel", "is_metavision"], maintain_order="left")
    number = (_VALUE * pl.col("scale") + pl.col("offset")).round(2)
    has_tube = (_CONCEPT == "gcs_verbal") & (_VALUE == 0)
    return charted.join(
        items.WORDS.lazy(),
        on=["channel", "is_metavision", "value"],
        how="left",
        maintain_order="left",
    ).with_columns(
        value=pl.coalesce("words", as_typed(number)),
        valuenum=pl.when(has_tube).then(1).otherwise(number),
        # CareVue leaves `error` empty on every row.
        error=pl.when(_METAVISION).then(0),
        stopped=pl.when(~_METAVISION).then(pl.lit("NotStopd")),
    )


def _chart_dirt(stays: pl.LazyFrame) -> pl.LazyFrame:
    """Rows that must change no score: an unused item, a retracted value, a late leftover."""
    rhythm = stays.with_columns(
        itemid=either(_METAVISION, 220048, 212),
        minute=30,
        value=either(_METAVISION, "SR (Sinus Rhythm) ", 'Normal Sinus, "regular"'),
    )
    retracted = stays.filter(_METAVISION & (pl.col("stay") % 5 == 0)).with_columns(
        itemid=220181, minute=95, value=pl.lit("31"), valuenum=31.0, error=1
    )
    after_discharge = stays.filter(pl.col("stay") % 11 == 0).with_columns(
        itemid=either(_METAVISION, 220045, 211),
        minute=pl.col("end_minute") + 3 * HOUR,
        value=pl.lit("77"),
        valuenum=77.0,
    )
    return stack(rhythm, retracted, after_discharge).with_columns(
        charttime=_time("minute"), storetime=_time("minute")
    )


def _charted_sessions(sessions: pl.LazyFrame) -> pl.LazyFrame:
    """CareVue has no procedure table, so a therapy shows only as its charted mode."""
    is_dialysis = pl.col("therapy") == "rrt"
    modes = (
        sessions.filter(~(_METAVISION & is_dialysis))
        .with_columns(minute=pl.int_ranges("minute", "stop_minute", 4 * HOUR))
        .explode("minute")
        .with_columns(
            itemid=pl.when(is_dialysis).then(152).otherwise(either(_METAVISION, 223849, 720)),
            value=pl.when(is_dialysis)
            .then(pl.lit("CVVHD"))
            .otherwise(either(_METAVISION, "CMV/ASSIST", "Assist Control")),
        )
    )
    extubations = sessions.filter(~is_dialysis).with_columns(
        minute="stop_minute",
        itemid=either(_METAVISION, 226732, 467),
        value=either(_METAVISION, "Nasal cannula", "Nasal Cannula"),
    )
    return stack(modes, extubations).with_columns(
        charttime=_time("minute"), storetime=_time("minute")
    )


def _labevents(measured: pl.LazyFrame) -> pl.LazyFrame:
    labs = measured.filter(_CONCEPT.is_in(list(items.LABS))).with_columns(
        itemid=translate("concept", {name: item for name, (item, _) in items.LABS.items()}),
        valueuom=translate("concept", {name: unit for name, (_, unit) in items.LABS.items()}),
    )
    in_mg_dl = (_CONCEPT == "crp") & ~_METAVISION
    number = pl.when(in_mg_dl).then((_VALUE / 10).round(2)).otherwise(_VALUE)
    labs = labs.with_columns(
        value=as_typed(number),
        valuenum=number,
        valueuom=pl.when(in_mg_dl).then(pl.lit("mg/dL")).otherwise("valueuom"),
    )
    outpatient = labs.filter((_CONCEPT == "albumin") & (pl.col("stay") % 9 == 0)).with_columns(
        hadm_id=None, charttime=pl.col("charttime") - pl.duration(days=90)
    )
    return stack(labs, outpatient)


def _inputevents_cv(infusions: pl.LazyFrame, boluses: pl.LazyFrame) -> pl.LazyFrame:
    rates = infusions.with_columns(
        itemid=translate("drug", {"norepinephrine": 30120, "vasopressin": 30051}),
        rateuom=translate("drug", {"norepinephrine": "mcgkgmin", "vasopressin": "Umin"}),
    )
    stops = rates.filter("is_last").with_columns(
        minute=pl.col("minute") + HOUR, rate=0.0, stopped=pl.lit("Stopped")
    )
    saline = boluses.with_columns(itemid=30018, amount="volume", amountuom=pl.lit("ml"))
    return (
        stack(rates, stops, saline)
        .filter(~_METAVISION)
        .with_columns(charttime=_time("minute"), storetime=_time(pl.col("minute") + 12))
    )


def _inputevents_mv(
    infusions: pl.LazyFrame, boluses: pl.LazyFrame, drugs: pl.LazyFrame
) -> pl.LazyFrame:
    is_vasopressin = pl.col("drug") == "vasopressin"
    drips = infusions.with_columns(
        itemid=either(is_vasopressin, 222315, 221906),
        rate=pl.col("rate") * either(is_vasopressin, 60, 1),
        rateuom=either(is_vasopressin, "units/hour", "mcg/kg/min"),
        patientweight="weight",
        ordercategoryname=pl.lit("01-Drips"),
        length=HOUR,
    )
    rewritten = drips.filter("is_last").with_columns(
        rate=pl.col("rate") * 10, statusdescription=pl.lit("Rewritten")
    )
    saline = boluses.with_columns(
        itemid=225158,
        amount="volume",
        amountuom=pl.lit("ml"),
        ordercategoryname=pl.lit("03-IV Fluid Bolus"),
        length=1,
    )
    last_minute = pl.min_horizontal("stop_minute", "end_minute")
    doses = (
        drugs.filter(pl.col("drug").is_in(list(items.ANTIBIOTICS)))
        .with_columns(minute=pl.int_ranges("minute", last_minute, 12 * HOUR))
        .explode("minute")
        .with_columns(
            itemid=translate("drug", items.ANTIBIOTICS),
            amount=1,
            amountuom=pl.lit("dose"),
            ordercategoryname=pl.lit("08-Antibiotics (IV)"),
            length=1,
        )
    )
    return (
        stack(drips, rewritten, saline, doses)
        .filter(_METAVISION)
        .with_columns(
            starttime=_time("minute"),
            endtime=_time(pl.col("minute") + pl.col("length")),
            storetime=_time(pl.col("minute") + 4),
            statusdescription=pl.col("statusdescription").fill_null("FinishedRunning"),
        )
    )

"""For each timed source: a copy of the real files with another future.

Each function picks one stay of every patient and an hour t, deletes or alters all that became known
after t, and returns the new folder and the cuts as (stay_id, t). What is known when comes from the
design's table, written here again and not read from the adapters.
"""

import polars as pl

from guarantees.raw_copies import RawCopy
from sepsismart.bundle import BUNDLE

SEEDS = BUNDLE / "dbt_project" / "seeds"
CUT_HOURS = [1, 6, 24, 24, 37]


def cut_mimic(raw, stay_id):
    """Chooses the cuts, and defines `late(subject_id, moment)` and `lag(itemid)`."""
    raw.execute(f"""
        create macro t(text) as text::timestamp;
        create table cuts as
            select *, date_trunc('minute', t(intime)) + to_hours(hour) as cut
            from (select *, {CUT_HOURS}[subject_id::int % 5 + 1] as hour from icustays)
            qualify row_number() over (partition by subject_id order by md5({stay_id})) = 1;
        create macro late(patient, moment) as
            moment > (select cut from cuts where cuts.subject_id = patient);
    """)
    raw.execute(
        "create table lags as select code, lag_minutes from read_csv(?, all_varchar = true) "
        "join read_csv(?) using (concept)",
        str(SEEDS / "codes" / "codes_mimic.csv"),
        str(SEEDS / "concepts.csv"),
    )
    raw.execute("""create macro lag_of(item) as
        to_minutes(coalesce((select lag_minutes from lags where code = item), 0))""")
    return raw.execute(f"select {stay_id}, hour from cuts").fetchall()


def replace_future(raw, patient, known):
    """`known` maps each table to when its rows became known, and to its column of values."""
    for table, (moment, value) in known.items():
        future = f"late({table}.{patient}, {moment})"
        if value:  # Half of the patients keep a future, with other values.
            raw.execute(f"""
                update {table} set {value} = try_cast({value} as double) * 0.9
                where {future}""")
            future += f" and {patient}::int % 2 = 0"
        raw.execute(f"delete from {table} where {future}")


def postpone_mimic_ends(raw, ends):
    """What was still running at the cut runs two days longer, and every outcome is flipped."""
    stays = [("icustays", "outtime", "t(outtime)"), ("admissions", "dischtime", "t(dischtime)")]
    for table, end, moment in ends + stays:
        total = ", amount = amount::double * 3" if table.startswith("inputevents") else ""
        raw.execute(f"""
            update {table} set {end} = (t({end}) + to_hours(48))::varchar {total}
            where late({table}.subject_id, {moment})""")
    raw.execute("""
        delete from procedures_icd;
        update admissions set deathtime = null,
            hospital_expire_flag = 1 - hospital_expire_flag::int;
        update patients set dod = null;
    """)


ENTERED = "greatest(t(charttime), t(storetime))"
INPUT_KNOWN = "greatest(t(starttime), if(rate is null, t(storetime), null))"
DRAWN = "coalesce(t(charttime), t(chartdate) + to_days(1))"
OTHER_ORGANISM = "org_name = if(org_name is null, 'ESCHERICHIA COLI', null)"
MIMIC_TABLES = ["patients", "admissions", "icustays", "diagnoses_icd", "procedures_icd"]


def mimic3(folder, out):
    known = {
        "chartevents": (ENTERED, "valuenum"),
        "outputevents": (ENTERED, "value"),
        "inputevents_cv": (ENTERED, "rate"),
        "labevents": ("t(charttime) + greatest(lag_of(itemid), to_minutes(2))", "valuenum"),
        "inputevents_mv": (INPUT_KNOWN, "rate"),
        "procedureevents_mv": ("t(starttime)", None),
        "prescriptions": ("t(startdate) + to_days(1)", None),
        "microbiologyevents": (DRAWN, None),
        "services": ("t(transfertime)", None),
    }
    raw = RawCopy(folder)
    raw.load(*MIMIC_TABLES, *known)
    cuts = cut_mimic(raw, "icustay_id")
    replace_future(raw, "subject_id", known)
    ends = [(table, "endtime", "t(endtime)") for table in ("inputevents_mv", "procedureevents_mv")]
    postpone_mimic_ends(raw, [*ends, ("prescriptions", "enddate", "t(enddate) + to_days(1)")])
    raw.execute(f"""
        update microbiologyevents set {OTHER_ORGANISM};
        update diagnoses_icd set icd9_code = if(icd9_code = '99592', '4019', '99592');
    """)
    return raw.write(out), cuts


def mimic4(folder, out):
    stored = f"if(storetime is null, t(charttime) + lag_of(itemid), {ENTERED})"
    known = {
        "chartevents": (stored, "valuenum"),
        "labevents": (stored, "valuenum"),
        "outputevents": (ENTERED, "value"),
        "inputevents": (INPUT_KNOWN, "rate"),
        "procedureevents": ("t(starttime)", None),
        "prescriptions": ("t(starttime)", None),
        "microbiologyevents": (DRAWN, None),
        "services": ("t(transfertime)", None),
    }
    raw = RawCopy(folder)
    raw.load(*MIMIC_TABLES, *known)
    cuts = cut_mimic(raw, "stay_id")
    replace_future(raw, "subject_id", known)
    ends = [(table, "endtime", "t(endtime)") for table in ("inputevents", "procedureevents")]
    postpone_mimic_ends(raw, [*ends, ("prescriptions", "stoptime", "t(stoptime)")])
    # How many rows a specimen has depends on what grew, so that is the future too.
    pending = "coalesce(late(microbiologyevents.subject_id, t(storetime)), true)"
    raw.execute(f"""
        delete from microbiologyevents where {pending} and microevent_id not in (
            select min(microevent_id) from microbiologyevents group by micro_specimen_id);
        update microbiologyevents set {OTHER_ORGANISM}, storedate = null where {pending};
        update diagnoses_icd set icd_code = if(icd_code = 'A419', 'I10', 'A419'), icd_version = 10;
    """)
    return raw.write(out), cuts


def eicu(folder, out):
    def last(*offsets):
        return f"greatest({', '.join(f'{offset}::int' for offset in offsets)})"

    known = {
        "lab": (last("labresultoffset", "labresultrevisedoffset"), "labresult"),
        "vitalaperiodic": (last("observationoffset"), "noninvasivemean"),
        "respiratorycharting": (last("respchartoffset", "respchartentryoffset"), "respchartvalue"),
        "intakeoutput": (last("intakeoutputoffset", "intakeoutputentryoffset"), "cellvaluenumeric"),
        "infusiondrug": (last("infusionoffset"), "drugrate"),
        "physicalexam": (last("physicalexamoffset"), "physicalexamtext"),
        "medication": (last("drugorderoffset", "drugstartoffset"), None),
        "microlab": (last("culturetakenoffset"), None),
        "treatment": (last("treatmentoffset"), None),
        "careplangeneral": (last("cplitemoffset"), None),
        "diagnosis": (last("diagnosisoffset"), None),
        "admissiondx": (last("admitdxenteredoffset"), None),
        "pasthistory": (last("pasthistoryoffset", "pasthistoryenteredoffset"), None),
    }
    raw = RawCopy(folder)
    raw.load("patient", "apachepatientresult", *known)
    # The other patients go, which must change nothing either.
    raw.execute("""delete from patient where uniquepid not in (
        select uniquepid from patient where patientunitstayid in (
            select patientunitstayid from lab union select patientunitstayid from microlab))""")
    for table in known:
        raw.execute(f"delete from {table} where patientunitstayid not in (select #1 from patient)")
    raw.execute(f"""
        create table cuts as
            select *, {CUT_HOURS}[patienthealthsystemstayid::int % 5 + 1] as hour from patient
            qualify 1 = row_number() over (
                partition by patienthealthsystemstayid order by md5(patientunitstayid));
        -- One moment of the encounter, on the clock of each of its stays.
        create table offsets as
            select patient.patientunitstayid as stay_id,
                60 * hour - cuts.hospitaladmitoffset::int + patient.hospitaladmitoffset::int as cut
            from patient join cuts using (patienthealthsystemstayid);
        create macro late(stay, moment) as moment > (select cut from offsets where stay_id = stay);
    """)
    replace_future(raw, "patientunitstayid", known)
    for table, end in [
        ("medication", "drugstopoffset"),
        ("patient", "unitdischargeoffset"),
        ("patient", "hospitaldischargeoffset"),
    ]:
        unrecorded = "and drugstopoffset != '0'" if table == "medication" else ""
        raw.execute(f"""update {table} set {end} = {end}::int + 2880
            where late({table}.patientunitstayid, {end}::int) {unrecorded}""")
    raw.execute("""
        update patient set hospitaldischargeyear = 2020,
            unitdischargestatus = if(unitdischargestatus = 'Alive', 'Expired', 'Alive'),
            hospitaldischargestatus = if(hospitaldischargestatus = 'Alive', 'Expired', 'Alive');
        update microlab set organism = if(organism = 'no growth', 'yeast', 'no growth');
        update intakeoutput set outputtotal = 1, intaketotal = 2, nettotal = 3;
        update apachepatientresult set apachescore = 200;
    """)
    raw.write(out)
    # The demo lacks the two largest tables, so they are added, with rows known just too late.
    offsets = raw.db.table("offsets").pl()
    offsets.select(
        nursingchartid=pl.int_range(pl.len()),
        patientunitstayid="stay_id",
        nursingchartoffset=pl.col("cut") - 30,
        nursingchartentryoffset=pl.col("cut") + 1,
        nursingchartcelltypevallabel=pl.lit("Glasgow coma score"),
        nursingchartcelltypevalname=pl.lit("GCS Total"),
        nursingchartvalue=4,
    ).write_csv(out / "nurseCharting.csv")
    monitor = "temperature sao2 heartrate respiration cvp etco2 systemicsystolic systemicdiastolic"
    offsets.select(
        vitalperiodicid=pl.int_range(pl.len()),
        patientunitstayid="stay_id",
        observationoffset=pl.col("cut") + 1,
        **dict.fromkeys([*monitor.split(), "systemicmean"], 40),
    ).write_csv(out / "vitalPeriodic.csv")
    return out, raw.execute("select patientunitstayid, hour from cuts").fetchall()


def challenge2019(folder, out):
    out.mkdir()
    cuts = []
    for number, path in enumerate(sorted(folder.rglob("*.psv"))):
        rows = pl.read_csv(path, separator="|", infer_schema=False).cast(pl.Float64)
        hour = max(CUT_HOURS[number % 5], int(rows["ICULOS"].min()))
        is_past = pl.col("ICULOS") <= hour
        values = pl.exclude("ICULOS", "SepsisLabel")
        other = rows.with_columns(
            pl.when(is_past).then(values).otherwise(values * 0.9).name.keep(),
            pl.col("ICULOS").cast(int),
            SepsisLabel=1 - pl.col("SepsisLabel").cast(int),
        )
        other = other if number % 2 else other.filter(is_past)
        other.write_csv(out / path.name, separator="|")
        cuts.append((path.stem, hour))
    return out, cuts


FUTURES = {"mimic3": mimic3, "mimic4": mimic4, "eicu": eicu, "challenge2019": challenge2019}

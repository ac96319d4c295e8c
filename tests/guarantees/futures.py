"""For each timed source: a copy of the real files with another future.

Each function picks one stay of every patient and an hour t, deletes or alters all that became known
after t, and returns the new folder and the cuts as (stay_id, t). What is known when comes from the
design's table, written here again and not read from the adapters.
"""

from guarantees.raw_copies import RawCopy
from sepsismart.bundle import BUNDLE

SEEDS = BUNDLE / "dbt_project" / "seeds"
CUT_HOURS = [1, 6, 24, 24, 37]


def mimic3(data, out):
    raw = RawCopy(data / "mimic-iii-demo")
    events = ["chartevents", "labevents", "outputevents", "inputevents_cv", "inputevents_mv"]
    others = ["procedureevents_mv", "prescriptions", "microbiologyevents", "services"]
    codes = ["diagnoses_icd", "procedures_icd"]
    raw.load("patients", "admissions", "icustays", *events, *others, *codes)
    raw.execute(f"""
        create macro t(text) as text::timestamp;
        create table cuts as
            select *, date_trunc('minute', t(intime)) + to_hours(hour) as cut
            from (select *, {CUT_HOURS}[subject_id::int % 5 + 1] as hour from icustays)
            qualify row_number() over (partition by subject_id order by md5(icustay_id)) = 1;
        create macro late(patient, moment) as
            moment > (select cut from cuts where cuts.subject_id = patient);
        create macro later(text, hours) as (t(text) + to_hours(hours))::varchar;
    """)
    raw.execute(
        "create table lags as select code, lag_minutes from read_csv(?, all_varchar = true) "
        "join read_csv(?) using (concept)",
        str(SEEDS / "codes" / "codes_mimic.csv"),
        str(SEEDS / "concepts.csv"),
    )
    entered = "greatest(t(charttime), t(storetime))"
    lag = "to_minutes(coalesce((select lag_minutes from lags where code = itemid), 2))"
    known = {
        "chartevents": (entered, "valuenum"),
        "outputevents": (entered, "value"),
        "inputevents_cv": (entered, "rate"),
        "labevents": (f"t(charttime) + {lag}", "valuenum"),
        "inputevents_mv": ("greatest(t(starttime), if(rate is null, t(storetime), null))", "rate"),
        "procedureevents_mv": ("t(starttime)", None),
        "prescriptions": ("t(startdate) + to_days(1)", None),
        "microbiologyevents": ("coalesce(t(charttime), t(chartdate) + to_days(1))", None),
        "services": ("t(transfertime)", None),
    }
    for table, (moment, value) in known.items():
        future = f"late({table}.subject_id, {moment})"
        if value:  # Half of the patients keep a future, with other values.
            raw.execute(f"update {table} set {value} = {value}::double * 0.9 where {future}")
            future += " and subject_id::int % 2 = 0"
        raw.execute(f"delete from {table} where {future}")

    for table, end, moment in [
        ("inputevents_mv", "endtime", "t(endtime)"),
        ("procedureevents_mv", "endtime", "t(endtime)"),
        ("prescriptions", "enddate", "t(enddate) + to_days(1)"),
        ("icustays", "outtime", "t(outtime)"),
        ("admissions", "dischtime", "t(dischtime)"),
    ]:
        total = ", amount = amount::double * 3" if table == "inputevents_mv" else ""
        raw.execute(f"""
            update {table} set {end} = later({end}, 48) {total}
            where late({table}.subject_id, {moment})""")

    raw.execute("""
        update microbiologyevents set org_name = if(org_name is null, 'ESCHERICHIA COLI', null);
        update diagnoses_icd set icd9_code = if(icd9_code = '99592', '4019', '99592');
        delete from procedures_icd;
        update admissions set hospital_expire_flag = 1 - hospital_expire_flag::int, deathtime = null;
        update patients set dod = null;
    """)
    cuts = raw.execute("select icustay_id, hour from cuts").fetchall()
    return raw.write(out), cuts


FUTURES = {"mimic3": mimic3}

"""Two made-up hospitals in the shape of the marts, which take a moment to make and need no dbt.

Before an onset the heart rate climbs in both. Only B records lactate, which climbs too.
"""

import duckdb
import numpy as np
import polars as pl

FEATURES = {
    "age_years": "features_static",
    "is_male": "features_static",
    "hours_in_hospital_before_icu": "features_static",
    "heart_rate_max": "features_hourly",
    "heart_rate_last": "features_hourly",
    "lactate_last": "features_hourly",
    "fio2_last": "features_hourly",
    "hours_in_icu": "features_window",
    "news2": "features_window",
}


def stay(name, hours, onset=None, suspicion=None, labelled_from=None):
    """The keys and labels of one stay. Times are in hours."""
    hour = np.arange(1, hours + 1)
    ahead = np.full(hours, np.inf) if onset is None else onset - hour
    return pl.DataFrame(
        {
            "source": "made",
            "stay_id": f"STAY{name:04}",
            "patient": name,
            "hour": hour,
            "label": (ahead <= 5 if labelled_from is None else hour >= labelled_from).astype(int),
            **{f"label_{k}h": ((ahead > 0) & (ahead <= k)).astype(int) for k in range(1, 6)},
        }
    ).with_columns(
        onset_minute=pl.lit(onset and 60 * onset, pl.Float64),
        suspicion_minute=pl.lit(suspicion and 60 * suspicion, pl.Float64),
    )


def made_up_hours(stays=400, seed=0):
    """The last 40 stays are return visits."""
    rng, parts = np.random.default_rng(seed), []
    for number in range(stays):
        patient, hours = number % (stays - 40), int(rng.integers(10, 30))
        onset = hours + 0.5 if rng.random() < 0.3 else None
        rows = stay(number, hours, onset, onset and onset - 4)
        climb = np.clip(1 - (onset - rows["hour"].to_numpy()) / 12, 0, 1) if onset else 0
        heart_rate = (80 + 25 * climb + rng.normal(0, 8) + rng.normal(0, 8, hours)).round()
        lactate = (4 + 3 * climb + rng.normal(0, 1, hours)).round(1)
        parts.append(
            rows.drop("patient").with_columns(
                patient_id=pl.lit(f"PATIENT{patient:04}"),
                site=pl.lit("AB"[patient % 2]),
                period=pl.lit(None, pl.String),
                fold=patient % 5,
                age_years=float(rng.integers(20, 90)),
                is_male=float(rng.integers(2)),
                hours_in_hospital_before_icu=rng.exponential(20),
                heart_rate_max=np.where(rng.random(hours) < 0.2, np.nan, heart_rate + 3),
                heart_rate_last=heart_rate,
                lactate_last=lactate if patient % 2 else np.full(hours, np.nan),
                fio2_last=rng.choice([21.0, 40.0, 60.0], hours),
                hours_in_icu=pl.col("hour").cast(pl.Float64),
                news2=(heart_rate // 15 + rng.integers(0, 4, hours)),
            )
        )
    return pl.concat(parts).fill_nan(None)


def write_warehouse(path, hours, revision=""):
    catalog = pl.DataFrame({"feature": list(FEATURES), "mart": list(FEATURES.values())})
    with duckdb.connect(path) as connection:
        connection.register("made", hours)
        connection.register("entries", catalog)
        connection.execute(f"""
            create schema marts; create schema meta;
            create table meta.warehouse as select 1 as format_version;
            create table meta.sources as select distinct source, true as is_synthetic from made;
            create table meta.feeds (source text, feed text, scope text);
            create table marts.train_onset as from made;
            create table marts.features_hourly as from made;
            create table marts.train_later_sepsis as
                select * exclude (label_1h, label_2h, label_3h, label_4h, label_5h)
                    replace ((onset_minute is not null)::int as label)
                from made where hour = 9;
            create table marts.stays as
                select source, stay_id, site, period, age_years, true as is_timed,
                    if(is_male = 1, 'male', 'female') as sex, max(hour)::double as icu_hours
                from made group by all;
            create table marts.cohort_attrition as
                select 'cohort_at_risk' as cohort, 'made' as source, 0 as step,
                    'All' as description, 0 as excluded, count(*) as remaining
                from marts.stays;
            create table marts.feature_catalog as
                select *, null::varchar as source, null::varchar as unit, null::varchar as concept,
                    'prediction_time' as known_at, feature = 'fio2_last' as is_treatment,
                    md5(feature || if(feature = 'news2', '{revision}', '')) as definition_hash
                from entries;
        """)
    return path

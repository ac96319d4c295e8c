"""Compares SOFA-2 and the Adult Sepsis Event with clifpy's, and names each difference's cause.

python benchmarks/against_clifpy.py WAREHOUSE SOURCE CLIFPY_PYTHON

clifpy reads our CLIF export of the source. It fails if a difference has no known cause.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

HERE = Path(__file__).parent
# What clifpy needs spelt out: a dose for each order and each drug given, and a device and an FiO2
# in every row of breathing support.
COMPLETED = {
    "medication_admin_intermittent": """
        select * replace (coalesce(med_dose, 1) as med_dose)
        from 'clif/clif_medication_admin_intermittent.parquet'
        union all by name
        select
            hospitalization_id, med_name, med_category, med_group, 1::float as med_dose,
            unnest(list_distinct(
                generate_series(order_start_dttm, order_end_dttm, interval 12 hour)
                || [order_end_dttm]
            )) as admin_dttm,
            case med_route_name
                when 'intravenous' then 'iv' when 'intramuscular' then 'im' else 'enteral'
            end as med_route_category,
            'given' as mar_action_category
        from 'clif/clif_medication_orders.parquet'""",
    "respiratory_support": """
        with filled as (
            select
                *,
                last_value(device_category ignore nulls)
                    over (rows_ range interval 8 hour preceding) as device,
                last_value(fio2_set ignore nulls)
                    over (rows_ range interval 4 hour preceding) as fio2,
                device is distinct from 'IMV' and fio2_set is null and lpm_set <= 6 as is_cannula
            from 'clif/clif_respiratory_support.parquet'
            window rows_ as (partition by hospitalization_id order by recorded_dttm)
        )
        select * exclude (device, fio2, is_cannula) replace (
            if(is_cannula, 'Nasal Cannula', device) as device_category,
            if(is_cannula, null, fio2) as fio2_set
        )
        from filled""",
}


def main(warehouse: str, source: str, python: str) -> int:
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as db:
        export = ["export", "clif", f"{folder}/clif", "--source", source, "--warehouse", warehouse]
        subprocess.run(
            [sys.executable, "-m", "sepsismart", *export], check=True, capture_output=True
        )
        db.execute("set timezone = 'UTC'")
        db.execute("set file_search_path = ?", [folder])
        db.execute("set variable source = ?", [source])
        db.execute(f"attach '{warehouse}' as ours (read_only)")
        for table, query in COMPLETED.items():
            db.sql(query).pl().write_parquet(f"{folder}/clif/clif_{table}.parquet")
        db.sql("""
            select encounter_id as hospitalization_id, admitted_at::timestamptz as start_dttm,
                start_dttm + interval 24 hour as end_dttm
            from ours.marts.stays where source = getvariable('source')
        """).write_parquet(f"{folder}/first_days.parquet")
        subprocess.run(
            [python, "-I", HERE / "run_clifpy.py", folder],
            check=True,
            cwd=folder,
            capture_output=True,
        )
        counts = db.sql((HERE / "against_clifpy.sql").read_text(encoding="utf-8")).fetchall()
    for what, cause, count in counts:
        print(f"{what:16} {count:4}  {cause or 'NO KNOWN CAUSE'}")
    return any(cause is None for _, cause, _ in counts)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""Reading a warehouse of format 1, which stored every hour's features and could compute no more."""

from collections.abc import Callable, Mapping

import polars as pl

from sepsismart.engine import identifier
from sepsismart.store.points import AT_ANY_TIME

MARTS = ("features_static", "features_hourly", "features_window")
# A mart that format 1 lacked or had with fewer columns, a table, and a query that needs that table.
STAND_INS = [
    (
        "mortality_points",
        "clinical.mortality_points",
        """(
            select stays.source, stays.stay_id, points.*
            from clinical.mortality_points as points join marts.stays using (stay_key)
        )""",
    ),
    (
        "baselines",
        "core.attributes",
        """(
            select *, (
                select max(attributes.known_minute - stays.start_minute)
                from core.attributes join core.stays using (encounter_key)
                where stays.stay_key = baselines.stay_key
                    and coalesce(attributes.stay_key, stays.stay_key) = stays.stay_key
                    and attributes.name = 'baseline:' || baselines.score
            ) as known_minute
            from marts.baselines
        )""",
    ),
    ("baselines", "marts.baselines", "(select *, null as known_minute from marts.baselines)"),
]


def look_up(sql: Callable[..., pl.DataFrame], marts: Mapping[str, str]) -> pl.DataFrame:
    """The features that `marts` maps to their tables. `sql` must see the keys as `given_points`."""
    columns = [
        f"{mart}.{identifier(name)}"
        if mart != "features_static" or name in AT_ANY_TIME
        else f"if(features_hourly.hour is null, null, {mart}.{identifier(name)}) as {name}"
        for name, mart in marts.items()
    ]
    joins = [
        f"left join marts.{mart} using (source, stay_id{', hour' * (mart != 'features_static')})"
        for mart in MARTS
        if mart == "features_hourly" or mart in marts.values()
    ]
    return sql(f"""
        select {", ".join(columns)}
        from (select *, minute // 60 as hour from given_points) {" ".join(joins)}
        order by position
    """)

"""Features from a warehouse of format 1, which stored every hour's and no facts to compute more."""

from collections.abc import Callable, Mapping

import polars as pl

from sepsismart.engine import identifier
from sepsismart.store.points import AT_ANY_TIME

MARTS = ("features_static", "features_hourly", "features_window")


def look_up(sql: Callable[..., pl.DataFrame], marts: Mapping[str, str]) -> pl.DataFrame:
    """The features that `marts` maps to their tables. `sql` must see the keys as `given_points`."""
    columns = [
        f"{mart}.{identifier(name)}"
        if mart != "features_static" or name in AT_ANY_TIME
        else f"if(features_hourly.hour is null, null, {mart}.{identifier(name)}) as {name}"
        for name, mart in marts.items()
    ]
    return sql(f"""
        select {", ".join(columns)}
        from (select *, minute // 60 as hour from given_points)
        left join marts.features_static using (source, stay_id)
        left join marts.features_hourly using (source, stay_id, hour)
        left join marts.features_window using (source, stay_id, hour)
        order by position
    """)

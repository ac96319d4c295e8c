"""Reading features from the marts, in the same way for a warehouse and for the ward."""

from collections.abc import Mapping

from sepsismart.engine import identifier

_HOURLY_MARTS = ("features_hourly", "features_window")


def features_query(points: str, marts: Mapping[str, str]) -> str:
    """`points` is a query of source, stay_id, hour and stay_key, whose stay keys lie between the
    parameters $first and $last. `marts` gives each feature's mart."""
    columns = "".join(f", {mart}.{identifier(name)}" for name, mart in marts.items())
    joins = "".join(
        f"""
        left join (select * from marts.{mart} where stay_key between $first and $last) as {mart}
            on points.stay_key = {mart}.stay_key
            {f"and points.hour = {mart}.hour" if mart in _HOURLY_MARTS else ""}"""
        for mart in sorted(set(marts.values()))
    )
    return f"""
        select points.source, points.stay_id, points.hour{columns}
        from (select * from ({points}) where stay_key between $first and $last) as points {joins}
        order by points.stay_key, points.hour
    """


EVERY_HOUR = "select source, stay_id, hour, stay_key from marts.features_hourly"

"""The features that were known at a user's own points in time."""

from collections.abc import Callable, Mapping

import polars as pl

from sepsismart.engine import identifier
from sepsismart.errors import SepsismartError

MARTS = ("features_static", "features_hourly", "features_window")
KEYS = ("source", "stay_id", "hour")


def keys_of(points: pl.DataFrame) -> pl.DataFrame:
    """Each point's `position`, and the key of the last hourly row that was complete by then."""
    if missing := [key for key in KEYS if key not in points.columns]:
        raise SepsismartError(f"The points need the column {' and '.join(missing)}.")
    if points.height and not points.schema["hour"].is_numeric():
        raise SepsismartError("The points' hour must be a number: hours from ICU admission.")
    stay_id = pl.col("stay_id")
    return points.select(
        pl.col("source").cast(pl.String),
        (stay_id.cast(pl.Int64) if points["stay_id"].dtype.is_float() else stay_id).cast(str),
        pl.col("hour").cast(pl.Float64).floor().cast(pl.Int64, strict=False),
    ).with_row_index("position")


def look_up(
    sql: Callable[..., pl.DataFrame], keys: pl.DataFrame, marts: Mapping[str, str]
) -> pl.DataFrame:
    """The features that `marts` maps to their tables. `sql` must see `keys` as `points`."""
    strangers = sql("from points anti join marts.stays using (source, stay_id)")
    if strangers.height:
        raise SepsismartError(
            f"{strangers.height} of the points name a source and stay that the warehouse does "
            f"not have, the first in row {strangers['position'].sort()[0] + 1}."
        )
    # The ranges let DuckDB skip the rest of the table unread.
    ranges = [end for key in (keys["stay_id"], keys["hour"]) for end in (key.min(), key.max())]
    found = keys.select("position")
    for mart in dict.fromkeys(marts.values()):
        columns = [f"mart.{identifier(name)}" for name, its in marts.items() if its == mart]
        rows = f"marts.{mart}"
        if mart == "features_static":
            # Static features go by the hourly row, so that hour -3 learns nothing either.
            hours = "(select source, stay_id, hour from marts.features_hourly)"
            rows = f"(from {hours} join {rows} using (source, stay_id))"
        query = f"""
            select points.position, {", ".join(columns)}
            from {rows} as mart join points using (source, stay_id, hour)
            where mart.stay_id between ? and ? and mart.hour between ? and ?
        """
        found = found.join(sql(query, ranges), on="position", how="left", maintain_order="left")
    return found.select(list(marts))

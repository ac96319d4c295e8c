"""The worked cases count minutes from one ICU admission."""

from datetime import datetime

START, DAY = datetime(2021, 3, 1, 10), 1440


def facts(store, source, encounter, table, columns, where="true"):
    """Rows of a core table. `icu` is the minute of the encounter's first ICU admission."""
    rows = store.sql(
        f"""
        select {columns} from core.{table}
        join (select encounter_key, encounter_id, min(start_minute) as icu from core.stays
            where source = ? and encounter_id = ? group by all) using (encounter_key)
        where {where} order by all
        """,
        [source, encounter],
    ).rows()
    return [row[0] if len(row) == 1 else row for row in rows]


def accounting(store, source, origin):
    query = "select reason, raw_rows from quality.row_accounting where source = ? and origin = ?"
    return dict(store.sql(query, [source, origin]).rows())


def mart_rows(store, table, encounter, columns, where="true", *, source):
    """An encounter's rows of a mart, which may be keyed by its stays."""
    is_by_stay = table.startswith(("features", "label"))
    key = "regexp_replace(stay_id, '-[0-9]+$', '')" if is_by_stay else "encounter_id"
    query = f"select {columns} from marts.{table} where source = ? and {key} = ? and {where}"
    return store.sql(f"{query} order by all", [source, encounter]).rows()

"""CLIF 2.1: a Parquet file for each table that the files `clif_*.sql` define."""

from pathlib import Path

import duckdb
import polars as pl
import yaml

from sepsismart.bundle import BUNDLE
from sepsismart.standards.queries import HERE, run_script, write_parquet

_CODES = BUNDLE / "dbt_project" / "seeds" / "codes" / "clif_codes.csv"
_REQUIRED = ("clif_patient", "clif_hospitalization", "clif_adt")


def write(connection: duckdb.DuckDBPyConnection, folder: Path) -> dict[str, int]:
    connection.register("codes", pl.read_csv(_CODES, infer_schema=False))
    connection.register("categories", _categories())
    for script in sorted(HERE.glob("clif*.sql")):
        run_script(connection, script.name)
    tables = connection.sql("""
        select view_name from duckdb_views()
        where temporary and regexp_matches(view_name, '^(clif|sepsismart)_') order by 1
    """).fetchall()
    written = {}
    for (table,) in tables:
        file = folder / f"{table}.parquet"
        rows = write_parquet(connection, f"from {table} order by all", file)
        # CLIF leaves out a table that a site lacks, and its validator refuses an empty one.
        if rows or table in _REQUIRED:
            written[file.name] = rows
        else:
            file.unlink()
    return written


def _categories() -> pl.DataFrame:
    """One row per field and category. A pattern is by default the category's own words."""
    fields = yaml.safe_load((HERE / "clif_categories.yml").read_text("utf-8"))
    rows = [
        (field, group, category, pattern or category.replace("_", "."))
        for field, groups in fields.items()
        for group, members in groups.items()
        for member in members
        for category, pattern in (member.items() if isinstance(member, dict) else [(member, None)])
    ]
    columns = ["field", "category_group", "category", "pattern"]
    return pl.DataFrame(rows, columns, orient="row").with_row_index("priority")

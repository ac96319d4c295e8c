"""Building a warehouse aside, and publishing it whole."""

from sepsismart.warehouse.building import Build, build, extract_for_dbt

__all__ = ["Build", "build", "extract_for_dbt"]

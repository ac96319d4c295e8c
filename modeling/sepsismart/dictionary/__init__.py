"""The data dictionary: what dbt knows of each model, joined to the warehouse's own columns."""

from sepsismart.dictionary.manifest import parse_project
from sepsismart.dictionary.page import dictionary_page
from sepsismart.dictionary.tables import describe_tables

__all__ = ["describe_tables", "dictionary_page", "parse_project"]

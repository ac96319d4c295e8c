"""Raw files to the typed Parquet that dbt reads."""

from sepsismart.extract.root import Extraction, Sources, extract

__all__ = ["Extraction", "Sources", "extract"]

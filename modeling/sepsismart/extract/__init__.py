"""Raw files to the typed Parquet that dbt reads."""

from sepsismart.extract.root import Extraction, Sources, adapters_of, as_pairs, extract

__all__ = ["Extraction", "Sources", "adapters_of", "as_pairs", "extract"]

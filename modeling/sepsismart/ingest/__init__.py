"""Any input becomes typed rows: one reader, one set of rules and one kind of manifest."""

from sepsismart.ingest.extraction import Extraction, Sources, adapters_of, as_pairs, extract

__all__ = ["Extraction", "Sources", "adapters_of", "as_pairs", "extract"]

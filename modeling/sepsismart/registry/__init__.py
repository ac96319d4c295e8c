"""Reads a registry, one row a patient, as its manifest describes it."""

from sepsismart.registry.tables import SCHEMAS, Registry, read

__all__ = ["SCHEMAS", "Registry", "read"]

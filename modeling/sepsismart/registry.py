"""Reads a registry, one row a patient, without building a warehouse."""

from sepsismart.ingest.registry import Registry, read

__all__ = ["Registry", "read"]

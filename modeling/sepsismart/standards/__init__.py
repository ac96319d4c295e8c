"""Writing a warehouse's facts in a format that other tools read: MEDS or CLIF."""

from sepsismart.standards.exporting import export

__all__ = ["export"]

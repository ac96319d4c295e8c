"""Studies: a spec and a warehouse go in; a report, held-out predictions and a model come out."""

from sepsismart.studies.audit import audit_study
from sepsismart.studies.hourly.adapt import adapt_model
from sepsismart.studies.runner import StudyRun, run_study
from sepsismart.studies.saved import load_final

__all__ = ["StudyRun", "adapt_model", "audit_study", "load_final", "run_study"]

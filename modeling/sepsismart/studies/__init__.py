"""Studies: a spec and a warehouse go in; a report, held-out predictions and a model come out."""

from sepsismart.estimators.saved import load_final
from sepsismart.studies.adapt import adapt_model
from sepsismart.studies.audit import audit_study
from sepsismart.studies.runner import StudyRun, run_study

__all__ = ["StudyRun", "adapt_model", "audit_study", "load_final", "run_study"]

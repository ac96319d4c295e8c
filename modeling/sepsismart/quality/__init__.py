"""Whether a warehouse can be trusted: suites, the check page, leakage, diffs and explanations."""

from sepsismart.quality.checking import check_build, check_store
from sepsismart.quality.results import Finding, Results
from sepsismart.quality.suites import load_suites
from sepsismart.quality.validation import loading_validator

__all__ = ["Finding", "Results", "check_build", "check_store", "load_suites", "loading_validator"]

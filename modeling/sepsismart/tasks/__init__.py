"""Tasks: a cohort, prediction times and an outcome, in a few lines, give a training set."""

from sepsismart.tasks.sequences import Batch
from sepsismart.tasks.training_set import TrainingSet

__all__ = ["Batch", "TrainingSet"]

"""Using a study's saved model on a warehouse."""

from sepsismart.scoring.batch import Scored, score
from sepsismart.scoring.budget import set_budget

__all__ = ["Scored", "score", "set_budget"]

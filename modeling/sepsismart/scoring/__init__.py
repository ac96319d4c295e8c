"""Using a study's saved model on a warehouse."""

from sepsismart.scoring.batch import Scored, score

__all__ = ["Scored", "score"]

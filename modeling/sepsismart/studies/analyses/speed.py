"""How fast each model scores."""

import time
from typing import Any

import numpy as np
from pydantic import Field

from sepsismart.report.page import Block, Table
from sepsismart.studies.analyses import wording
from sepsismart.studies.results import Analysis, Findings, Results
from sepsismart.studies.training import Training


class Speed(Analysis):
    title = "Inference speed"
    rows: int = Field(default=5000, ge=1)

    def in_fold(self, training: Training, position: int) -> Any:
        if position:
            return None
        sample, speeds = training.test.take(np.arange(len(training.test))[: self.rows]), {}
        for name in training.recipes:
            predictor = training.predictor(name)
            predictor.risk(sample.X[:1], sample.rows[:1])  # Loads what is loaded only once.
            started = time.process_time()
            predictor.risk(sample.X, sample.rows)
            speeds[name] = 1e6 * (time.process_time() - started) / len(sample)
        return speeds

    def report(self, results: Results, found: Findings) -> list[Block]:
        results.metrics["microseconds_per_row"] = speeds = found.folds[0]
        rows = [
            {"Model": wording.model_name(results.spec, name), "CPU microseconds a row": speed}
            for name, speed in speeds.items()
        ]
        caption = f"Scoring up to {self.rows:,} held-out rows at once, from features already built"
        return [Table("speed", caption, rows)]

"""One source-free cohort: who the patients are, what was measured, and what was given."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from sepsismart.synthetic import measurements, treatments
from sepsismart.synthetic.course import follow_course
from sepsismart.synthetic.patients import admit, diagnose


@dataclass(frozen=True)
class Cohort:
    """Frames keyed by `stay`. Times are minutes from ICU admission, units those of concepts.csv."""

    stays: pl.DataFrame
    measurements: pl.DataFrame
    infusions: pl.DataFrame
    boluses: pl.DataFrame
    sessions: pl.DataFrame
    drugs: pl.DataFrame
    cultures: pl.DataFrame
    diagnoses: pl.DataFrame

    @property
    def truth(self) -> pl.DataFrame:
        """What was planted in each stay, under the id that both writers give it.

        `organ_failure_hour` is the hour in which SOFA first stands 2 above the patient's own
        baseline. A septic stay has both that and a `suspicion_minute`.
        """
        return self.stays.select(
            pl.col("stay").cast(pl.String).alias("stay_id"),
            "story",
            "hospital",
            "is_metavision",
            "is_septic",
            "baseline_sofa",
            "organ_failure_hour",
            "suspicion_minute",
            "died_icu",
            "died_hospital",
            "death_minute",
            "death_risk",
        )


def simulate(stays: int, seed: int = 0) -> Cohort:
    """Makes up ICU stays whose sepsis, SOFA and outcome are known.

    Parameters
    ----------
    stays : int
        How many.
    seed : int
        The same seed and number give the same cohort.

    Returns
    -------
    Cohort
        What `write_mimic3` and `write_eicu` take. Its `truth` has the answers.

    Examples
    --------
    >>> simulate(20, seed=1).truth.height
    20
    """
    rng = np.random.default_rng(seed)
    admitted = admit(stays, rng)
    hours = follow_course(admitted)
    return Cohort(
        stays=admitted,
        measurements=measurements.chart(admitted, hours, rng),
        infusions=treatments.infusions(hours),
        boluses=treatments.boluses(hours),
        sessions=treatments.sessions(hours),
        drugs=treatments.drugs(admitted),
        cultures=treatments.cultures(admitted, rng),
        diagnoses=diagnose(admitted, rng),
    )

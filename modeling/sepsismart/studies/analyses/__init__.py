"""The analyses that a spec can list. `overview`, `performance` and `tripod` are in every report."""

from sepsismart.studies.analyses.augment import Balancing, Correlations, StayLengths, Sweep
from sepsismart.studies.analyses.calibration import Calibration, DecisionCurves
from sepsismart.studies.analyses.describe import Missingness, TableOne
from sepsismart.studies.analyses.nomogram import Nomogram
from sepsismart.studies.analyses.points import Points
from sepsismart.studies.analyses.ranking import Rankings, TopK
from sepsismart.studies.analyses.robustness import Control, Transport, UnknownOutcomes
from sepsismart.studies.analyses.selection import Selection
from sepsismart.studies.analyses.shap_values import Shap
from sepsismart.studies.analyses.speed import Speed
from sepsismart.studies.analyses.subgroups import Comparisons, Subgroups
from sepsismart.studies.analyses.transfer import Transfer
from sepsismart.studies.analyses.ward import WardReport
from sepsismart.studies.results import Analysis

ANALYSES: dict[str, type[Analysis]] = {
    "table_one": TableOne,
    "missingness": Missingness,
    "rankings": Rankings,
    "top_k": TopK,
    "selection": Selection,
    "comparisons": Comparisons,
    "calibration": Calibration,
    "decision_curves": DecisionCurves,
    "shap": Shap,
    "nomogram": Nomogram,
    "points": Points,
    "subgroups": Subgroups,
    "transport": Transport,
    "unknown_outcomes": UnknownOutcomes,
    "control": Control,
    "ward": WardReport,
    "speed": Speed,
    "transfer": Transfer,
    "stay_lengths": StayLengths,
    "correlations": Correlations,
    "balancing": Balancing,
    "sweep": Sweep,
}

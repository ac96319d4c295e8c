"""Each paper's protocol, taken one change at a time to ours. A spec's `audit` names one."""

from collections.abc import Callable

from sepsismart.studies.audits.augment import synthetic_first
from sepsismart.studies.audits.ladder import Ladder
from sepsismart.studies.audits.mortality import points, stacking, subsets
from sepsismart.studies.audits.onset import near_onset, small_target
from sepsismart.studies.study import Study

AUDITS: dict[str, Callable[[Study], Ladder]] = {
    "stacking": stacking,
    "subsets": subsets,
    "points": points,
    "near_onset": near_onset,
    "small_target": small_target,
    "synthetic_first": synthetic_first,
}

"""Each paper's protocol, taken one change at a time to ours. A spec's `audit` names one."""

from collections.abc import Callable

from sepsismart.studies.audits.ladder import Bench, Ladder
from sepsismart.studies.audits.mortality import points, stacking, subsets

AUDITS: dict[str, Callable[[Bench], Ladder]] = {
    "stacking": stacking,
    "subsets": subsets,
    "points": points,
}

"""Leave out columns and rows that hold too little. No label is looked at."""

import hashlib
from dataclasses import replace

import numpy as np

from sepsismart.errors import SepsismartError
from sepsismart.studies.cohort import NEVER_RECORDED, Cohort, named_features
from sepsismart.studies.overlap import find_copies
from sepsismart.studies.spec import Spec, unknown
from sepsismart.studies.splits import development_rows, matching_rows


def screen(cohort: Cohort, spec: Spec) -> Cohort:
    if not len(cohort):
        raise SepsismartError("No row meets the spec's cohort.where. Widen it.")
    development = development_rows(cohort, spec.split)
    tested = matching_rows(cohort, spec.split.test) if spec.split.test else slice(None)
    named = set(named_features(spec))
    for name in sorted(named - set(cohort.features)):
        if name not in cohort.catalog:
            raise unknown("feature", name, cohort.catalog)
        raise SepsismartError(
            f"The spec names the feature '{name}', but its features leave it out."
        )
    limit = spec.cohort.max_column_missing
    left_out = dict(cohort.left_out)
    seen: set[bytes] = set()
    kept = []
    for name, column in zip(cohort.features, cohort.X.T, strict=True):
        values = column[development]
        known = values[~np.isnan(values)]
        digest = hashlib.sha256(values.data).digest()
        if name in named and (not len(known) or np.isnan(column[tested]).all()):
            side = "test" if len(known) else "training"
            raise SepsismartError(
                f"The feature '{name}' is missing in every {side} row of "
                f"{', '.join(spec.sources)}. Remove it from the spec, or use another source."
            )
        if name in named:
            reason = None
        elif not len(known):
            reason = NEVER_RECORDED
        elif np.isnan(column[tested]).all():
            reason = "never recorded in the test rows"
        elif 1 - len(known) / len(values) > limit:
            reason = f"over {limit:.0%} missing"
        elif known.min() == known.max() and len(known) == len(values):
            reason = "constant"
        else:
            reason = "copies of another" if digest in seen else None
        if reason:
            left_out[name] = reason
        else:
            kept.append(name)
            seen.add(digest)
    if not kept:
        raise SepsismartError(
            f"No usable feature is left for {', '.join(spec.sources)}: each is missing, constant "
            "or excluded. Check the spec's features and cohort.max_column_missing."
        )
    cohort = replace(cohort.keeping(kept), left_out=left_out, copies=find_copies(cohort))
    if (limit := spec.cohort.max_row_missing) < 1:
        is_filled = np.isnan(cohort.X).mean(axis=1) <= limit
        cohort = cohort.requiring(is_filled, f"At most {limit:.0%} of the features missing")
    return cohort

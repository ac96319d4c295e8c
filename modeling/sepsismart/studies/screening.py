"""Leave out columns and rows that hold too little. No label is looked at."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sepsismart.errors import SepsismartError
from sepsismart.estimators.matrix import Matrix, in_parts
from sepsismart.studies.cohort import NEVER_RECORDED, Cohort, named_features
from sepsismart.studies.overlap import find_copies
from sepsismart.studies.spec import Spec, unknown
from sepsismart.studies.splits import development_rows, matching_rows


def screen(cohort: Cohort, spec: Spec) -> Cohort:
    if not len(cohort):
        raise SepsismartError("No row meets the spec's cohort.where. Widen it.")
    development = development_rows(cohort, spec.split)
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
    is_tested = np.ones(len(cohort.features), dtype=bool)
    if spec.split.test:
        parts = in_parts(cohort.values, np.flatnonzero(matching_rows(cohort, spec.split.test)))
        is_tested = ~np.all([np.isnan(part).all(axis=0) for part in parts], axis=0)
    columns = _summaries(cohort.values, development)
    for name, in_test, (known, varies, digest) in zip(
        cohort.features, is_tested, columns, strict=True
    ):
        if name in named and not (known and in_test):
            side = "test" if known else "training"
            raise SepsismartError(
                f"The feature '{name}' is missing in every {side} row of "
                f"{', '.join(spec.sources)}. Remove it from the spec, or use another source."
            )
        if name in named:
            reason = None
        elif not known:
            reason = NEVER_RECORDED
        elif not in_test:
            reason = "never recorded in the test rows"
        elif 1 - known / len(development) > limit:
            reason = f"over {limit:.0%} missing"
        elif not varies and known == len(development):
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
        is_filled = np.concatenate(
            [np.isnan(p).mean(axis=1) <= limit for p in in_parts(cohort.values)]
        )
        cohort = cohort.requiring(is_filled, f"At most {limit:.0%} of the features missing")
    return cohort


def _summaries(X: Matrix, rows: np.ndarray) -> Iterator[tuple[int, bool, bytes]]:
    """For each column: how many of these rows have a value, whether they differ, and a digest."""
    known, ends = np.zeros(X.shape[1], dtype=int), []
    digests = [hashlib.sha256() for _ in known]
    for part in in_parts(X, rows):
        columns = np.ascontiguousarray(part.T)
        known += (~np.isnan(columns)).sum(axis=1)
        ends += [np.fmin.reduce(part), np.fmax.reduce(part)]
        for digest, column in zip(digests, columns, strict=True):
            digest.update(column.data)
    varies = np.fmin.reduce(ends) < np.fmax.reduce(ends)
    return zip(known, varies, (digest.digest() for digest in digests), strict=True)

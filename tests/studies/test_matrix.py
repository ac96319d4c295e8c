"""Features on disk read back as the array that they were written from."""

from unittest import mock

import numpy as np
import pytest

from sepsismart.errors import SepsismartError
from sepsismart.estimators import matrix
from sepsismart.estimators.matrix import Spool, in_parts, rows_at


@pytest.mark.parametrize("seed", range(5))
def test_any_choice_of_rows_and_columns_is_that_of_the_array(seed, monkeypatch):
    monkeypatch.setattr(matrix, "ROWS_AT_ONCE", 7)
    random, names, spool, blocks = np.random.default_rng(seed), np.array([*"abcde"]), Spool(), []
    for rows in (0, 30, 1, 0, 900, 12):
        block = random.normal(size=(rows, 5)).astype(np.float32)
        block[:, (is_absent := random.random(5) < 0.4)] = np.nan
        spool.add(names[~is_absent], block[:, ~is_absent])
        blocks.append(block)
    expected, X = np.vstack(blocks), spool.matrix(names)
    np.testing.assert_array_equal(X, expected)
    np.testing.assert_array_equal(X[::9], expected[::9])

    rows, columns = random.integers(len(X), size=60), [4, 0, 2]
    X, expected = rows_at(X, rows)[:, columns], expected[rows][:, columns]
    assert X.shape == expected.shape
    for index in (np.arange(0), random.permutation(60)[:20]):
        np.testing.assert_array_equal(X[index], expected[index])
        np.testing.assert_array_equal(np.vstack([*in_parts(X, index)]), expected[index])


def test_a_full_disk_is_named():
    with mock.patch("tempfile.TemporaryFile") as file:
        file().write.side_effect = OSError("No space left on device")
        with pytest.raises(SepsismartError, match=r"No space.*set TMPDIR"):
            Spool().add(["a"], np.zeros((1, 1)))

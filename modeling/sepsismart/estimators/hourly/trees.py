"""LightGBM's own results for many rows at once, several times sooner than it gives them.

LightGBM takes one row at a time down each tree, and the processor guesses half of the turns wrong.
Here each split is one comparison of a whole column.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

# With fewer rows or more threads than these, LightGBM is the quicker.
_FEWEST_ROWS, _MOST_THREADS = 3000, 4
# A row's turns in a tree are kept as 16 bits, and its leaf as 8.
_MOST_TURNS, _MOST_LEAVES = 16, 256
# LightGBM takes whatever lies no further from 0 than this for 0.
_ZERO = np.float32(1e-35)


class Tree:
    """One tree of `Booster.dump_model`. Its methods take float32 features, a column in each row."""

    def __init__(self, root: dict[str, Any]) -> None:
        self.splits: list[tuple[int, np.float32, bool]] = []
        self.values: list[float] = []
        self._root = self._read(root)

    def _read(self, node: dict[str, Any]) -> Any:
        """A leaf's number, or a split's number and its two sides."""
        if "leaf_value" in node:
            self.values.append(node["leaf_value"])
            return np.uint8(len(self.values) - 1)
        exact = min(node["threshold"], float(np.finfo(np.float32).max))
        limit = np.float32(exact)
        if float(limit) > exact or limit == -_ZERO:
            limit = np.nextafter(limit, np.float32("-inf"))
        # Where training saw no missing value, LightGBM takes one for 0.
        missing_goes_left = node["default_left"] if node["missing_type"] == "NaN" else exact >= 0
        self.splits.append((node["split_feature"], limit, missing_goes_left))
        return len(self.splits) - 1, self._read(node["left_child"]), self._read(node["right_child"])

    def turns(self, columns: np.ndarray) -> list[np.ndarray]:
        """For each split, 1 in the rows that would go left there."""
        return [
            (~(columns[at] > limit) if missing_goes_left else columns[at] <= limit).view(np.uint8)
            for at, limit, missing_goes_left in self.splits
        ]

    def score(self, columns: np.ndarray) -> np.ndarray:
        return np.take(self.values, _leaves(self._root, self.turns(columns)))


def _leaves(node: Any, turns: list[np.ndarray]) -> Any:
    if not isinstance(node, tuple):
        return node
    left, right = _leaves(node[1], turns), _leaves(node[2], turns)
    # np.where would have to guess too.
    return right - turns[node[0]] * (right - left)


class Forest:
    """The mean of boosters in LightGBM's text format, in log odds."""

    def __init__(self, texts: Sequence[str]) -> None:
        from lightgbm import Booster

        self.boosters: list[Any] = [Booster(model_str=text) for text in texts]
        self._leaves = max(
            int(line.removeprefix("num_leaves="))
            for text in texts
            for line in text.splitlines()
            if line.startswith("num_leaves=")
        )

    @cached_property
    def _trees(self) -> list[list[Tree]]:
        dumps = (booster.dump_model()["tree_info"] for booster in self.boosters)
        return [[Tree(tree["tree_structure"]) for tree in dump] for dump in dumps]

    def score(self, X: np.ndarray, threads: int) -> np.ndarray:
        if not _suits_columns(X, threads) or self._leaves > _MOST_LEAVES:
            return self._by_lightgbm(X, threads, raw_score=True)
        columns, scores = np.ascontiguousarray(X.T), np.zeros((len(self.boosters), len(X)))
        for score, trees in zip(scores, self._trees, strict=True):
            for tree in trees:
                score += tree.score(columns)
        return scores.mean(axis=0)

    def contributions(self, X: np.ndarray, threads: int) -> np.ndarray:
        """SHAP values: a column for each input, and a last one for the rest."""
        if not _suits_columns(X, threads) or self._leaves > _MOST_TURNS + 1:
            return self._by_lightgbm(X, threads, pred_contrib=True)
        X = np.ascontiguousarray(X)
        columns, values = np.ascontiguousarray(X.T), np.zeros((X.shape[1] + 1, len(X)))
        for booster, trees in zip(self.boosters, self._trees, strict=True):
            for number, tree in enumerate(trees):
                # Rows that turn alike at every split have the same values, so one stands for all.
                pattern = np.zeros(len(X), dtype=np.uint16)
                for turn in tree.turns(columns):
                    pattern += pattern + turn
                _, firsts, kind = np.unique(pattern, return_index=True, return_inverse=True)
                only = {"start_iteration": number, "num_iteration": 1, "num_threads": threads}
                shares = booster.predict(X[firsts], pred_contrib=True, **only)
                for at in {-1, *(at for at, *_ in tree.splits)}:
                    values[at] += shares[:, at].take(kind)
        return values.T / len(self.boosters)

    def _by_lightgbm(self, X: np.ndarray, threads: int, **output: bool) -> np.ndarray:
        results = (booster.predict(X, num_threads=threads, **output) for booster in self.boosters)
        return np.asarray(sum(results)) / len(self.boosters)


def _suits_columns(X: np.ndarray, threads: int) -> bool:
    return X.dtype == np.float32 and len(X) >= _FEWEST_ROWS and threads <= _MOST_THREADS

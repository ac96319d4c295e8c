"""Decides how much of each count a shared page may show. A group is a mask over the admissions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

ROUNDING = 5
_ZERO, _MOST_SEARCHED, _INFEASIBLE = 1e-8, 120, 2

Mask = np.ndarray
Group = tuple[list[str], Mask]


@dataclass(frozen=True)
class Count:
    """All that a reader can know of a count: it lies from `low` to `high`."""

    low: int
    high: int
    is_hidden: bool = False

    @property
    def value(self) -> float:
        return (self.low + self.high) / 2

    def __add__(self, other: "Count") -> "Count":
        is_hidden = self.is_hidden or other.is_hidden
        return Count(self.low + other.low, self.high + other.high, is_hidden)

    def __sub__(self, other: "Count") -> "Count":
        is_hidden = self.is_hidden or other.is_hidden
        return Count(max(self.low - other.high, 0), self.high - other.low, is_hidden)

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.low:,}"
        if not self.is_hidden:
            return f"~{self.value:,.0f}"
        return f"<{self.high + 1:,}" if self.low == 0 else f"{self.low:,}\N{EN DASH}{self.high:,}"


class Disclosure:
    """Remembers every exact count of a page, since tables that are each safe can leak together."""

    def __init__(self, least: int) -> None:
        self.least = least
        self._exact: list[sparse.csr_array] = []

    def is_small(self, group: Mask) -> bool:
        return 0 < group.sum() < self.least

    def counts(self, groups: Sequence[Mask]) -> list[Count]:
        """Exact, if no small count follows from them and from those given before. Else rounded.

        Then a zero is hidden with the small ones, or a hidden count would be known to be over 0.
        """
        sizes = [int(group.sum()) for group in groups]
        tried = [*self._exact, sparse.csr_array(np.array(groups), dtype=float)]
        if not _leaks(sparse.vstack(tried, "csr"), self.least):
            self._exact = tried
            return [Count(size, size) for size in sizes]
        nearest, slack = (ROUNDING * round(size / ROUNDING) for size in sizes), ROUNDING // 2
        least = max(self.least, slack + 1)  # Nothing is rounded to zero.
        return [
            Count(near - slack, near + slack)
            if size >= least
            else Count(0, least - 1, is_hidden=True)
            for size, near in zip(sizes, nearest, strict=True)
        ]

    def count(self, group: Mask) -> Count:
        return self.counts([group])[0]

    def fits(self, *outcomes: Mask) -> Callable[[Mask], bool]:
        """The test of a row: it is large enough, and none of its cells is small."""
        return lambda row: (
            row.sum() >= self.least and not any(self.is_small(row & cell) for cell in outcomes)
        )


def _leaks(shown: sparse.csr_array, least: int) -> bool:
    """Whether sums and differences of the rows' sizes may give that of any small group.

    They give a group's size just if its mask is a linear combination of the rows.
    """
    if least <= 1:
        return False
    # Admissions that are in the same rows cannot be told apart, so each kind is looked at once.
    keys = shown.T @ np.random.default_rng(0).random(shown.shape[0])
    _, firsts, sizes = np.unique(keys, return_index=True, return_counts=True)
    values, vectors = np.linalg.eigh((shown @ shown.T).toarray())
    spans = values > _ZERO * max(values[-1], 1) / 1000
    basis = shown[:, firsts].T @ (vectors[:, spans] / np.sqrt(values[spans]))
    # Each member of such a group of n has a leverage of 1/n or more. That rules out most of them,
    # and with them every combination that does not vanish on them.
    while basis.size and (is_out := (basis**2).sum(axis=1) < 1 / (least - 1) - _ZERO).any():
        values, vectors = np.linalg.eigh((basis[is_out].T * sizes[is_out]) @ basis[is_out])
        basis, sizes = basis[~is_out] @ vectors[:, values < _ZERO], sizes[~is_out]
    return bool(basis.size) and (len(sizes) > _MOST_SEARCHED or _may_span(basis, sizes, least))


def _may_span(basis: np.ndarray, sizes: np.ndarray, least: int) -> bool:
    """Searches for the group. Only a proof that there is none counts as no."""
    kinds, free = basis.shape
    is_chosen = np.r_[np.ones(kinds), np.zeros(free)]
    found = optimize.milp(
        np.zeros(kinds + free),
        integrality=is_chosen,
        bounds=optimize.Bounds(np.where(is_chosen, 0, -least), np.where(is_chosen, 1, least)),
        constraints=[
            optimize.LinearConstraint(np.c_[-np.eye(kinds), basis], -1e-6, 1e-6),
            optimize.LinearConstraint(np.r_[sizes, np.zeros(free)], 1, least - 1),
        ],
        options={"node_limit": 200},
    )
    return found.status != _INFEASIBLE


def pooled(groups: Sequence[Group], fits: Callable[[Mask], bool]) -> list[Group]:
    """Largest first. Those that do not fit become one, with as many others as make that fit.

    A pool hides its parts better than a blank cell would, which the total would give away.
    """
    ranked = sorted((g for g in groups if g[1].any()), key=lambda g: (-int(g[1].sum()), g[0]))
    kept = [group for group in ranked if fits(group[1])]
    if not (pool := [group for group in ranked if not fits(group[1])]):
        return kept
    while kept and not fits(_joined(pool)[1]):
        pool.append(kept.pop())
    return [*kept, _joined(sorted(pool, key=lambda g: g[0]))] if fits(_joined(pool)[1]) else []


def in_runs(groups: Sequence[Group], fits: Callable[[Mask], bool]) -> list[Group]:
    """In order. One that does not fit joins the next, and the last join those before them."""
    runs: list[Group] = []
    for group in groups:
        runs.append(_joined([runs.pop(), group]) if runs and not fits(runs[-1][1]) else group)
    while len(runs) > 1 and not fits(runs[-1][1]):
        runs[-2:] = [_joined(runs[-2:])]
    return [run for run in runs if fits(run[1])]


def _joined(groups: Sequence[Group]) -> Group:
    return [name for names, _ in groups for name in names], np.any([g for _, g in groups], axis=0)

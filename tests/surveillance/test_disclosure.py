"""What a shared page may show, and its statistics against published examples."""

import numpy as np
import pytest

from sepsismart.surveillance import rates
from sepsismart.surveillance.disclosure import Count, Disclosure, in_runs, pooled

PEOPLE = np.arange(200)


def between(first, last):
    return (first <= PEOPLE) & (last > PEOPLE)


def exact(count):
    return Count(count, count)


@pytest.mark.parametrize(
    ("spans", "shown"),
    [
        ([(0, 43), (0, 21), (0, 0)], ["43", "21", "0"]),
        ([(0, 10), (0, 11)], ["<11", "11"]),
        # 43 less 41, and then 63 less 21 less 39.
        ([(0, 43), (0, 41)], ["43", "~40"]),
        ([(0, 21), (21, 60), (0, 63)], ["21", "39", "~65"]),
        ([(0, 63), (0, 21), (21, 62)], ["63", "21", "~40"]),
        # Two groups that differ little, but of which neither holds the other, give nothing away.
        ([(0, 43), (2, 46)], ["43", "44"]),
    ],
)
def test_a_count_is_rounded_if_subtraction_would_give_a_small_one(spans, shown):
    disclosure = Disclosure(11)
    assert [str(disclosure.count(between(*span))) for span in spans] == shown


def test_no_small_run_of_people_follows_from_the_exact_counts():
    draw = np.random.default_rng(3)
    for _ in range(20):
        disclosure, ends = Disclosure(11), draw.choice(200, 14, replace=False)
        spans = [sorted(draw.choice(ends, 2, replace=False)) for _ in range(15)]
        # The counts of runs are differences of a running total, so those that chain are known.
        chains = {end: {end} for end in ends}
        for first, last in spans:
            count = disclosure.count(between(first, last))
            assert count.low <= last - first <= count.high
            if count.low == count.high:
                chains |= dict.fromkeys(both := chains[first] | chains[last], both)
        assert all(np.diff(sorted(chain)).min(initial=11) >= 11 for chain in chains.values())


@pytest.mark.parametrize("join", [pooled, in_runs])
def test_joined_groups_keep_everyone_and_have_no_small_cell(join):
    draw = np.random.default_rng(4)
    for _ in range(100):
        places = draw.choice(9, 200, p=draw.dirichlet(np.full(9, 0.5)))
        died = draw.random(200) < 0.3
        groups = [([str(place)], places == place) for place in range(9)]
        masks = np.array([mask for _, mask in join(groups, Disclosure(11).fits(died, ~died))])
        assert (masks.sum(axis=0) == 1).all()
        assert not {*(masks & died).sum(axis=1), *(masks & ~died).sum(axis=1)} & {*range(1, 11)}


def test_intervals_are_the_published_ones():
    # Newcombe 1998 gives Wilson's interval of 81 in 263. Tables of Poisson limits give 12.22-30.89.
    assert rates.Share(exact(81), exact(182)).estimate[1:] == pytest.approx((0.2553, 0.3662), 1e-3)
    assert rates.ratio(exact(20), 10) == pytest.approx((2, 1.222, 3.089), 1e-3)
    # Le Gall's equation gives even odds between 51 and 52 points.
    assert list(rates.sapsii_risks(np.array([51, 52])) > 0.5) == [False, True]


def test_a_control_chart_has_three_sigma_limits_and_finds_runs():
    met = [66, *[48] * 8, 50]
    chart = rates.control_chart([rates.Share(exact(n), exact(100 - n)) for n in met])
    assert (chart.centre, chart.low[0], chart.high[0]) == pytest.approx((0.5, 0.35, 0.65))
    assert chart.signals == ["above the limits", *["in a run below the mean"] * 8, ""]

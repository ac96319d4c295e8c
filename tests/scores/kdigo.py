"""KDIGO in plain Python, with a switch for each rule in which mimic-code differs from us."""

from dataclasses import dataclass

HOUR, DAY = 60, 1440
Series = list[tuple[int, float]]


@dataclass(frozen=True)
class UrineRules:
    """The defaults are ours."""

    counts_the_entry_at_the_start: bool = False
    needs_a_six_hour_flow: bool = False
    counts_lapses: bool = False
    is_judged_at_entries: bool = False
    takes_a_later_weight: bool = False


def urine_stage(entries: Series, weights: Series, end: int, rules: UrineRules) -> int:
    periods = list(_periods(entries, rules))
    moments = [m for m, _ in entries if 0 <= m <= end]
    moments = moments if rules.is_judged_at_entries else range(HOUR, end + HOUR, HOUR)
    worst = 0
    for now in moments:
        known = [
            w for m, w in weights if m <= now or (rules.takes_a_later_weight and m == weights[0][0])
        ]
        six, twelve, day = (_flow(periods, now, hours, known, rules) for hours in (6, 12, 24))
        if rules.needs_a_six_hour_flow and (six is None or now < 6 * HOUR):
            continue
        met = [_below(six, 0.5), _below(twelve, 0.5), _below(day, 0.3) or twelve == 0]
        worst = max([worst, *(stage for stage, is_met in enumerate(met, 1) if is_met)])
    return worst


def creatinine_stages(draws: Series) -> Series:
    stages = []
    for now, value in draws:
        two_days, week = (min(v for m, v in draws if now - d * DAY <= m <= now) for d in (2, 7))
        ratio = round(value / week, 3)
        is_injury = round(value - two_days, 2) >= 0.3 or ratio >= 1.5
        met = [is_injury, ratio >= 2, ratio >= 3 or (is_injury and value >= 4)]
        stages.append((now, max([0, *(stage for stage, is_met in enumerate(met, 1) if is_met)])))
    return stages


def _periods(entries, rules):
    """Each entry's minute, its volume, and the hours in which that gathered."""
    for (before, _), (minute, volume) in zip([(None, 0), *entries], entries, strict=False):
        if not rules.counts_lapses and minute > 0:
            before = max(before or 0, 0)
        hours = 1 if before is None else (minute - before) / HOUR
        yield minute, volume, hours if hours <= 14 or rules.counts_lapses else 1


def _flow(periods, now, hours, weights, rules):
    def last(hours):
        start = now - hours * HOUR - rules.counts_the_entry_at_the_start
        return [(volume, gap) for minute, volume, gap in periods if start < minute <= now]

    if not (inside := last(hours)):
        return None
    volume, covered = map(sum, zip(*inside, strict=True))
    if not rules.counts_lapses:
        *others, _ = sorted(gap for _, gap in last(24))
        if max(gap for _, gap in inside) > max(4, 2 * sum(others) / max(len(others), 1)):
            return None
    if round(covered, 2) < hours or (rules.needs_a_six_hour_flow and hours == 6 and covered >= 12):
        return None
    if volume < 0 and not rules.counts_lapses:
        return None
    return 0 if volume == 0 else round(volume / weights[-1] / covered, 4) if weights else None


def _below(flow, limit):
    return flow is not None and flow < limit

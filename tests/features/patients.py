"""The patients whose features these tests read, and a short way to read them."""

import random

import polars as pl

RANDOM_STAYS = range(1, 13)
WORKED, SECOND, WARD, NEWS = 100, 101, 102, 103
# Every band of the Royal College of Physicians' chart (2017, SpO2 scale 1), at both of its ends.
NEWS2 = {
    "resp_rate": {8: 3, 9: 1, 11: 1, 12: 0, 20: 0, 21: 2, 24: 2, 25: 3},
    "spo2": {91: 3, 92: 2, 93: 2, 94: 1, 95: 1, 96: 0},
    "sbp": {90: 3, 91: 2, 100: 2, 101: 1, 110: 1, 111: 0, 219: 0, 220: 3},
    "heart_rate": {40: 3, 41: 1, 50: 1, 51: 0, 90: 0, 91: 1, 110: 1, 111: 2, 130: 2, 131: 3},
    "temperature": {35: 3, 35.1: 1, 36: 1, 36.1: 0, 38: 0, 38.1: 1, 39: 1, 39.1: 2},
    "gcs": {14: 3, 15: 0},
    "oxygen_flow": {2: 2, 0: 0},
}
NORMAL = {"resp_rate": 16, "spo2": 98, "sbp": 120, "heart_rate": 70, "temperature": 37}
NEWS2_CASES = [(c, value, points) for c, band in NEWS2.items() for value, points in band.items()]


def random_facts():
    """(stay, concept, event minute, known minute, value). One in four is entered hours late."""
    draw, facts = random.Random(17), []
    for stay in RANDOM_STAYS:
        for concept, count, highest in [("heart_rate", 60, 180), ("lactate", 8, 20)]:
            for event in draw.sample(range(-900, 4000), count):
                known = event + draw.choice([0, 0, 0, draw.randrange(600)])
                facts.append((stay, concept, event, known, draw.randrange(100, 10 * highest) / 10))
    return facts


def at(store, minutes, columns, define=None, **whose):
    points = pl.DataFrame({"minute": minutes}).with_columns(**whose)
    rows = store.features_at(points, columns.split(), define).select(columns.split()).rows()
    rows = [tuple(v if v is None else round(v, 4) for v in row) for row in rows]
    return [row if len(row) > 1 else row[0] for row in rows]

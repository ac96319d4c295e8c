"""Plays a made-up ward to an HL7 listener, in real time."""

import heapq
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, cycle

import numpy as np
from hl7.client import MLLPClient

from sepsismart.errors import SepsismartError
from sepsismart.ingest.hl7v2.address import Endpoint
from sepsismart.synthetic.cohort import simulate
from sepsismart.synthetic.hl7_messages import Patient

_CONTINUOUS = ("heart_rate", "resp_rate", "spo2", "sbp", "dbp", "map")
_TURNOVER_MINUTES = 37
_PATIENCE_SECONDS = 120


def ward_messages(beds: int, seed: int, now: float, every: float) -> Iterator[tuple[float, str]]:
    """Without end, each with its time in minutes. Those before `now` are the patients' past."""
    cohort = simulate(max(8 * beds, 50), seed)
    rng, stays = np.random.default_rng(seed), cycle(cohort.stays.iter_rows(named=True))
    waiting: list[tuple[float, int, str]] = []
    order, free = count(), dict[int, int]()

    def admit(bed: int) -> None:
        stay = next(stays)
        hours_in = min(rng.uniform(2, 30), stay["end_minute"] / 60 - 1)
        patient = Patient(cohort, stay, free.get(bed, int(now - 60 * hours_in)), bed)
        free[bed] = patient.end + _TURNOVER_MINUTES
        for message in patient.messages():
            heapq.heappush(waiting, (message.minute, next(order), message.text))
        monitors.append(_Monitor(patient, rng))

    monitors: list[_Monitor] = []
    for minute in count(now, every / 60):
        for bed in range(1, beds + 1):
            # The next patient reaches the emergency room up to 12 hours before the bed is free.
            while free.get(bed, 0) < minute + 720:
                admit(bed)
        while waiting and waiting[0][0] <= minute:
            due, _, text = heapq.heappop(waiting)
            yield due, text
        monitors[:] = [monitor for monitor in monitors if monitor.patient.end > minute]
        for monitor in monitors:
            if values := monitor.read(minute):
                yield minute, monitor.patient.readings(minute, values).text


class _Monitor:
    """Wavers around what was last charted. One reading in 500 is an artefact."""

    def __init__(self, patient: Patient, rng: np.random.Generator) -> None:
        self.patient, self._rng = patient, rng
        self._charted = patient.vital_signs().select("minute", "concept", "value").rows()[::-1]
        self._latest: dict[str, float] = {}

    def read(self, minute: float) -> dict[str, float]:
        while self._charted and self._charted[-1][0] <= minute:
            _, concept, value = self._charted.pop()
            self._latest[concept] = value
        values: dict[str, float] = {
            name: round(value + self._rng.normal(0, 0.4 if name == "spo2" else 1.5))
            for name, value in self._latest.items()
            if name in _CONTINUOUS
        }
        if "heart_rate" in values and self._rng.random() < 0.002:
            values["heart_rate"] *= 2
        return values | ({"spo2": min(100, values["spo2"])} if "spo2" in values else {})


class Sender:
    """Sends each message until it is acknowledged, as an interface engine does."""

    def __init__(self, endpoint: Endpoint, patience: float = _PATIENCE_SECONDS) -> None:
        self._endpoint, self._patience = endpoint, patience
        self._client: MLLPClient | None = None

    def send(self, text: str) -> bool:
        """Returns whether the listener took it."""
        began = time.monotonic()
        while time.monotonic() - began < self._patience:
            with suppress(OSError):
                self._client = self._client or MLLPClient(self._endpoint.host, self._endpoint.port)
                if answer := self._client.send_message(text):
                    return b"\rMSA|AA|" in answer or b"\rMSA|CA|" in answer
            self.close()
            time.sleep(0.2)
        raise SepsismartError(
            f"Nothing answers at {self._endpoint}. Start `sepsismart serve` with that --feed."
        )

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None


def play_ward(
    address: str, beds: int, seed: int, minutes: float | None, say: Callable[[str], None]
) -> None:
    """Until interrupted, or for `minutes`. Each bed's monitor reports every 5 seconds."""
    endpoint = Endpoint.parse(address)
    if endpoint.is_tls or not endpoint.is_loopback:
        raise SepsismartError(
            "Made-up patients are played only to mllp:// on this machine, such as "
            "mllp://127.0.0.1:2575, so that none can reach a hospital's systems."
        )
    sender, now, taken = Sender(endpoint), time.time() / 60, []
    say(f"Playing {beds} made-up ICU beds to {endpoint}. Press Ctrl+C to stop.")
    try:
        for minute, text in ward_messages(beds, seed, now, every=5):
            if minutes is not None and minute > now + minutes:
                break
            time.sleep(max(0, 60 * minute - time.time()))
            taken.append(sender.send(text))
    except KeyboardInterrupt:
        pass
    finally:
        sender.close()
    say(f"Sent {len(taken):,} messages, of which {taken.count(False):,} were refused.")

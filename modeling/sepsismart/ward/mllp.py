"""A feed of HL7 v2 messages over MLLP. Each is in the ledger on disk before it is acknowledged."""

import asyncio
import ipaddress
import logging
import re
import sqlite3
import ssl
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from hl7.mllp import HL7StreamReader, HL7StreamWriter, start_hl7_server
from hl7.mllp.streams import CARRIAGE_RETURN, END_BLOCK, START_BLOCK

from sepsismart.errors import SepsismartError
from sepsismart.ingest.feed import Clock, Cursor, Look, Position, Row
from sepsismart.ingest.feed_rows import TABLES, check_times, feed_options
from sepsismart.ingest.hl7v2 import message as messages
from sepsismart.ingest.hl7v2.address import Endpoint
from sepsismart.ingest.hl7v2.ledger import Ledger
from sepsismart.ingest.hl7v2.mapping import Mapper
from sepsismart.ingest.hl7v2.message import Message, NotStored, Refusal
from sepsismart.ingest.hl7v2.results import Fact

log = logging.getLogger("sepsismart.ward")

IDENTITY = "HL7"
_REFUSED = "message"
_ROWS_A_LOOK = 5000
# A message that was sent this long ago is part of a backlog, which is over after such a pause.
_BACKLOG_MINUTES = 2
_PAUSE_SECONDS = 0.5
_RECONNECT_SECONDS = 20
_END = END_BLOCK + CARRIAGE_RETURN


class MllpFeed:
    """Any number of listeners, which share one record of who is where."""

    interval = 0.2

    def __init__(
        self,
        state: Path,
        clock: Clock,
        time_zone: str | None = None,
        care_units: Mapping[str, str] | None = None,
        keep_days: int | None = None,
    ) -> None:
        self._clock, self._keep_days, self._pruned = clock, keep_days, 0
        self._zone = ZoneInfo(zone) if (zone := feed_options(time_zone).time_zone) else None
        self._ledger = Ledger(state / "hl7.sqlite")
        self._mapper, self._lock = Mapper(self._ledger, care_units or {}), threading.Lock()
        self._readings: deque[dict[str, Any]] = deque(maxlen=20_000)
        self._has_heard, self._has_looked = threading.Event(), False
        self._backlog_second = self._backlog_heard = 0.0

    def close(self) -> None:
        self._ledger.db.close()

    def receive(self, data: bytes, sender: str, fault: str | None = None) -> bytes:
        """Returns the acknowledgement. `fault` is one that its frame has."""
        text, refusal = messages.decoded(data), Refusal(fault) if fault else None
        try:
            with self._lock, self._ledger.db:
                if refusal := refusal or self._take(text):
                    self._keep_aside(text, sender, refusal)
        except sqlite3.Error as error:
            log.warning("A message could not be stored: %s.", error.sqlite_errorname)
            refusal = NotStored("it could not be stored; send it again")
        return messages.acknowledgement(text, refusal)

    def _take(self, text: str) -> Refusal | None:
        try:
            readings = self._mapper.take(message := Message(text, self._zone, self._clock()))
        except Refusal as refusal:
            return refusal
        except (ValueError, LookupError, TypeError, AssertionError) as error:
            return Refusal(f"it cannot be parsed ({type(error).__name__})")
        self._readings += (fact.values | {"encounter_id": e} for e, fact in readings)
        if (sent := message.second(message.header, 7) or 0) < 60 * (
            self._clock() - _BACKLOG_MINUTES
        ):
            self._backlog_second, self._backlog_heard = sent, time.monotonic()
        self._has_heard.set()
        return None

    def _keep_aside(self, text: str, sender: str, refusal: Refusal) -> None:
        kept = messages.kept_aside(text)
        place = f"Message {messages.control_id(text) or 'with no id'} from {sender}"
        values = {"place": place, "fault": str(refusal), "text": kept}
        self._ledger.add("", Fact(_REFUSED, f"{place}: {refusal}", self._clock(), values))

    def _await_backlog(self, position: Position) -> None:
        """A prediction is final, so no past hour may be scored from half of its messages."""
        was_away = position.minute and self._clock() - position.minute > _BACKLOG_MINUTES
        if was_away and not self._has_looked:
            self._has_heard.wait(_RECONNECT_SECONDS)
        self._has_looked = True
        while time.monotonic() - self._backlog_heard < _PAUSE_SECONDS:
            reached = self._backlog_second
            time.sleep(_PAUSE_SECONDS)
            # A sender whose clock is merely slow never gains on ours.
            if self._backlog_second - reached <= 4 * _PAUSE_SECONDS:
                return

    def look(self, position: Position) -> Look:
        self._await_backlog(position)
        look = Look(max(self._clock(), position.minute or 0), is_mirror=True)
        # Rows stay in their batch until the journal's cursor shows that it has them.
        taken = position.cursors.get(IDENTITY, Cursor(0)).value
        with self._lock, self._ledger.db:
            rows = self._ledger.next_batch(taken + 1, look.minute, _ROWS_A_LOOK)
            look.readings = [self._readings.popleft() for _ in range(len(self._readings))]
            if self._keep_days is not None and look.minute >= self._pruned + 1440:
                self._ledger.prune(look.minute - 1440 * self._keep_days)
                self._pruned = look.minute
        if rows:
            look.cursors[IDENTITY], look.is_partial = Cursor(taken + 1), len(rows) >= _ROWS_A_LOOK
        wanted = (row for row in rows if row[0] in (*TABLES, _REFUSED))
        look.rows.append([_row(table, values, look.minute) for table, values in wanted])
        return look


def _row(table: str, values: dict[str, Any], now: int) -> Row:
    if table == _REFUSED:
        return Row(table, values["place"], None, values, values["fault"])
    return Row(table, IDENTITY, None, values, check_times(values, now))


class Listeners:
    """Serves `endpoints` on a thread of its own. Beyond loopback, each needs TLS or `senders`."""

    def __init__(
        self,
        endpoints: Sequence[Endpoint],
        senders: Sequence[str] = (),
        certificate: Path | None = None,
        sender_authority: Path | None = None,
    ) -> None:
        self.endpoints = list(endpoints)
        try:
            self._senders = [ipaddress.ip_network(sender, strict=False) for sender in senders]
        except ValueError as error:
            raise SepsismartError(f"--allow-sender: {error}, such as 10.1.2.0/24.") from None
        for endpoint in endpoints:
            if not (endpoint.is_loopback or endpoint.is_tls or senders):
                raise SepsismartError(
                    f"At {endpoint}, any machine could send false results. List the senders with "
                    "--allow-sender, or use TLS: write mllps:// and give a --certificate."
                )
        is_tls = any(endpoint.is_tls for endpoint in endpoints)
        if sender_authority and not is_tls:
            raise SepsismartError("--sender-authority belongs to an mllps:// feed.")
        self._tls = _tls(certificate, sender_authority) if is_tls else None
        self._servers: list[asyncio.Server] = []
        self._strangers: set[str] = set()

    def start(self, feed: MllpFeed) -> None:
        """An endpoint with port 0 gets a free one."""
        self._feed, self._loop = feed, asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        for at, endpoint in enumerate(self.endpoints):
            tls = self._tls if endpoint.is_tls else None
            opening = start_hl7_server(
                self._serve, endpoint.host, endpoint.port, limit=messages.LARGEST_MESSAGE, ssl=tls
            )
            try:
                server = asyncio.run_coroutine_threadsafe(opening, self._loop).result()
            except OSError as error:
                raise SepsismartError(f"Cannot listen at {endpoint}: {error.strerror}.") from None
            self._servers.append(server)
            self.endpoints[at] = endpoint._replace(port=server.sockets[0].getsockname()[1])

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _stop(self) -> None:
        for server in self._servers:
            server.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _serve(self, reader: HL7StreamReader, writer: HL7StreamWriter) -> None:
        sender = writer.get_extra_info("peername")[0]
        with closing(writer), suppress(asyncio.IncompleteReadError, OSError):
            while self._admits(sender):
                data, fault = await _frame(reader)
                writer.writeblock(self._feed.receive(data, sender, fault))
                await writer.drain()
                # One sender's backlog must not hold up the others.
                await asyncio.sleep(0)

    def _admits(self, sender: str) -> bool:
        if not self._senders or any(ipaddress.ip_address(sender) in net for net in self._senders):
            return True
        if sender not in self._strangers:
            self._strangers.add(sender)
            log.warning("Turned away %s, which no --allow-sender names.", sender)
        return False


async def _frame(reader: HL7StreamReader) -> tuple[bytes, str | None]:
    """The library's `readblock` would lose the header of a message that is too large, which its
    refusal must name, and take the rest of it for further messages."""
    head = b""
    while True:
        try:
            block = await reader.readuntil(_END)
            break
        except asyncio.LimitOverrunError as overrun:
            passed = await reader.readexactly(overrun.consumed)
            head = head or passed[:2000]
    # Any web page can make a browser post a frame to loopback, behind the lines of HTTP.
    if re.match(rb"[A-Z]+ /", head or block):
        raise ConnectionRefusedError
    _, start, data = (head or block.removesuffix(_END)).rpartition(START_BLOCK)
    if head:
        return data, messages.TOO_LARGE
    return data, None if start else "its frame does not begin with MLLP's start byte"


def _tls(certificate: Path | None, sender_authority: Path | None) -> ssl.SSLContext:
    if certificate is None:
        raise SepsismartError("An mllps:// feed needs a --certificate.")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate)
        if sender_authority:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(sender_authority)
    except OSError as error:
        files = " or ".join(map(str, filter(None, (certificate, sender_authority))))
        raise SepsismartError(f"{files} is not the PEM file that TLS needs.") from error
    return context

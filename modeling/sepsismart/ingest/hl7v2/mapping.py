"""Takes one message into the ledger, whole or not at all."""

import hashlib
from collections.abc import Mapping

from sepsismart.ingest.hl7v2 import drugs, results
from sepsismart.ingest.hl7v2.ledger import Ledger
from sepsismart.ingest.hl7v2.message import Message, Refusal, Unsupported
from sepsismart.ingest.hl7v2.results import Fact
from sepsismart.ingest.hl7v2.visits import Visits

_READERS = {
    "ORU": results.results,
    "OUL": results.results,
    "RAS": drugs.administrations,
    "RDE": drugs.orders,
}


class Mapper:
    def __init__(self, ledger: Ledger, settings: Mapping[str, str]) -> None:
        self._ledger, self._visits = ledger, Visits(ledger, settings)

    def take(self, message: Message) -> list[tuple[str, Fact]]:
        """Returns the device readings in it, each with its encounter. The caller commits."""
        db, sent = self._ledger.db, message.check_header()
        if message.kind != "ADT" and message.kind not in _READERS:
            raise Unsupported(f"its type in MSH-9 is none of ADT, {', '.join(_READERS)}")
        # Senders reuse control ids, and give a message a new time when they send it again.
        content = [*map(message.header, (3, 4, 10)), message.event, message.text.partition("\r")[2]]
        digest = hashlib.blake2b(repr(content).encode(), digest_size=16).digest()
        if db.execute("select 1 from received where digest = ?", [digest]).fetchone():
            return []
        if not db.in_transaction:
            db.execute("begin")
        db.execute("savepoint message")
        try:
            facts = self._apply(message, sent)
        except BaseException:
            db.execute("rollback to message")
            raise
        finally:
            db.execute("release message")
        readings = [(encounter, fact) for encounter, fact in facts if fact.second is not None]
        # A reading is stored under its second, so it cannot count twice and needs no receipt.
        if not readings or len(readings) < len(facts):
            db.execute("insert into received values (?, ?)", [digest, sent])
        return readings

    def _apply(self, message: Message, sent: int) -> list[tuple[str, Fact]]:
        if message.kind == "ADT":
            self._visits.apply(message, sent)
            return []
        if message.kind in ("ORU", "OUL") and not (message.every("OBR") or message.every("OBX")):
            raise Refusal("it has no OBR or OBX segment")
        facts = []
        for patient in message.groups("PID"):
            own = list(_READERS[message.kind](patient, sent))
            minutes = {fact.minute for fact in own}
            encounters = {minute: self._visits.encounter_of(patient, minute) for minute in minutes}
            facts += [(encounters[fact.minute], fact) for fact in own]
        for encounter_id, fact in facts:
            self._ledger.add(encounter_id, fact)
        return facts

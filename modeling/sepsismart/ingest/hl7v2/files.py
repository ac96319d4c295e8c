"""The build source `hl7`: files of messages become the tables of an `events` source."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, tzinfo
from itertools import islice
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl
from isal import igzip

from sepsismart.errors import SepsismartError
from sepsismart.ingest.cache import digest
from sepsismart.ingest.files import GZIP_ERRORS, SYNTHETIC_MARK, damaged_gzip, sha256
from sepsismart.ingest.hl7v2.ledger import FACT_TABLES, Ledger
from sepsismart.ingest.hl7v2.mapping import Mapper
from sepsismart.ingest.hl7v2.message import (
    LARGEST_MESSAGE,
    TOO_LARGE,
    Message,
    Refusal,
    cut_down,
    decoded,
)
from sepsismart.ingest.schema import Table, TablesManifest
from sepsismart.ingest.settings import macro_source

_MESSAGES = re.compile(r"[^.].*\.(hl7|hl7v2|er7|msg|txt|dat)(\.gz)?", re.IGNORECASE)
_NOTES = re.compile(r"(readme|licen[cs]e|origin|synthetic|sha256sums|codes)\.", re.IGNORECASE)
_BESIDE = re.compile(rf"codes\.|{SYNTHETIC_MARK}", re.IGNORECASE)
_FRAMING = "\x0b\x1c\xef\xbb\xbf \t\n"
_ROWS_A_PART = 200_000


def message_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    files = [f for f in path.rglob("*") if _MESSAGES.fullmatch(f.name) and not _NOTES.match(f.name)]
    if not files:
        fault = "has no .hl7, .er7, .msg, .txt or .dat file" if path.exists() else "does not exist"
        raise SepsismartError(f"{path} {fault}. Give the file of HL7 messages, or their folder.")
    return sorted(files)


def tables_of(path: Path, manifest: TablesManifest, cache: Path) -> tuple[Path, list[str]]:
    """The folder of tables, and a notice for each cause for which messages were refused."""
    beside = [f for f in (path.iterdir() if path.is_dir() else ()) if _BESIDE.match(f.name)]
    files = [(str(file), sha256(file)) for file in [*message_files(path), *sorted(beside)]]
    code = [sha256(file) for file in sorted(Path(__file__).parent.glob("*.*"))]
    versions = cache / "hl7" / digest(manifest.source)[:12]
    folder = versions / digest([files, code, macro_source(), manifest.model_dump()])[:24]
    notices = folder / ".notices.json"
    if not notices.is_file():
        shutil.rmtree(versions, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            said = _write_tables(path, manifest, folder)
        finally:
            (folder / "ledger").unlink(missing_ok=True)
        for file in beside:
            shutil.copy(file, folder)
        notices.write_text(json.dumps(said))
    return folder, json.loads(notices.read_text())


def _write_tables(path: Path, manifest: TablesManifest, out: Path) -> list[str]:
    reading = _Reading(Ledger(out / "ledger"), manifest)
    with closing(reading.ledger.db):
        for file in message_files(path):
            reading.queue(file)
        reading.take_all()
        if not next(reading.ledger.rows("table_name = 'encounters'"), None):
            advice = "Add the ADT messages, which say who was in the hospital and when."
            raise SepsismartError(
                " ".join([f"{path} admits no patient.", advice, *reading.notices()])
            )
        for name, table in manifest.tables.items():
            _write(reading.ledger, name, table, out / name)
    return reading.notices()


class _Reading:
    def __init__(self, ledger: Ledger, manifest: TablesManifest) -> None:
        self.ledger, self._mapper = ledger, Mapper(ledger, manifest.care_units)
        self._zone: tzinfo | None = ZoneInfo(manifest.time_zone) if manifest.time_zone else None
        self._refused, self._first = Counter[str](), dict[str, str]()
        self._clocks: dict[bool, str] = {}
        ledger.db.execute("pragma synchronous = off")
        ledger.db.execute("create temp table queue (second, is_not_adt, place, has_offset, text)")

    def queue(self, file: Path) -> None:
        sent = 0
        for line, data in _messages(file):
            place = f"{file}, line {line}"
            try:
                if len(data) > LARGEST_MESSAGE:
                    raise Refusal(TOO_LARGE)
                head, *rest = re.split(r"\r", decoded(data), maxsplit=1)
                header = Message(head, self._zone or UTC, sent)
                sent = header.check_header()
            except Refusal as refusal:
                self._refuse(refusal, place)
                continue
            self._clocks.setdefault(header.has_offset, place)
            order = [header.second(header.header, 7), header.kind != "ADT"]
            values = [*order, place, header.has_offset, cut_down("\r".join([head, *rest]))]
            self.ledger.db.execute("insert into queue values (?, ?, ?, ?, ?)", values)

    def take_all(self) -> None:
        """In the order in which they were sent, whichever files hold them."""
        if len(self._clocks) > 1 and self._zone is None:
            raise SepsismartError(
                f"{self._clocks[True]} has a UTC offset and {self._clocks[False]} has none, so "
                "their order is unknown. Give a `time_zone` in a manifest."
            )
        db = self.ledger.db
        for (at,) in db.execute(
            "select rowid from queue order by second, is_not_adt, rowid"
        ).fetchall():
            query = "select second, place, has_offset, text from queue where rowid = ?"
            second, place, has_offset, text = db.execute(query, [at]).fetchone()
            try:
                zone = self._zone or (None if has_offset else UTC)
                self._mapper.take(Message(text, zone, second // 60))
            except Refusal as refusal:
                self._refuse(refusal, place)

    def _refuse(self, refusal: Refusal, place: str) -> None:
        self._refused[str(refusal)] += 1
        self._first.setdefault(str(refusal), place)

    def notices(self) -> list[str]:
        return [
            f"{count:,} message(s) refused, the first in {self._first[cause]}: {cause}."
            for cause, count in self._refused.most_common()
        ]


def _messages(file: Path) -> Iterator[tuple[int, bytes]]:
    """Each message with its first line. MLLP framing and batch headers are passed over."""
    first, size, lines = 1, 0, list[str]()
    # Latin-1 keeps every byte as it is, for the message's own character set to read.
    opening = igzip.open if file.suffix.lower() == ".gz" else open
    try:
        with opening(file, "rt", encoding="latin-1") as text:
            for number, raw in enumerate(text, 1):
                line = raw.lstrip(_FRAMING).rstrip("\x1c\n")
                if line.startswith("MSH") and lines:
                    yield first, "\r".join(lines).encode("latin-1")
                    size, lines = 0, []
                if (
                    line
                    and line[:3] not in ("FHS", "BHS", "BTS", "FTS")
                    and size <= LARGEST_MESSAGE
                ):
                    first, size = first if lines else number, size + len(line)
                    lines.append(line)
    except GZIP_ERRORS as error:
        raise damaged_gzip(file, error) from error
    if lines:
        yield first, "\r".join(lines).encode("latin-1")


def _write(ledger: Ledger, name: str, table: Table, folder: Path) -> None:
    kinds = {"text": pl.String, "integer": pl.Int64, "number": pl.Float64, "boolean": pl.Boolean}
    schema = {c: kinds[column.type] for c, column in table.written.items() if not column.made_from}
    times = [
        pl.from_epoch(60 * pl.col(column.fills)).dt.replace_time_zone("UTC").alias(time)
        for time, column in table.columns.items()
        if column.fills
    ]
    minutes = [column.fills for column in table.columns.values() if column.fills]
    # A cancelled admission or transfer never was, and a cancelled result is counted as rejected.
    is_fact = name in FACT_TABLES
    rows: Iterator[dict[str, Any]] = (
        row for _, row in ledger.rows("table_name = ?", name) if is_fact or "rejection" not in row
    )
    if name == "microbiology":
        rows = _without_bare_draws(list(rows))
    number = 0
    while (part := list(islice(rows, _ROWS_A_PART))) or not (number or table.optional):
        folder.mkdir(exist_ok=True)
        frame = pl.DataFrame(part, schema).with_columns(times).drop(minutes)
        frame.write_parquet(folder / f"{number:05}.parquet")
        number += 1


def _without_bare_draws(cultures: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A culture's row for its draw gives way to those of its result, which tell of the draw too."""

    def specimen(row: dict[str, Any]) -> tuple:
        return tuple(map(row.get, ("encounter_id", "specimen_id", "specimen", "event_minute")))

    resulted = {specimen(row) for row in cultures if "organism" in row and "rejection" not in row}
    return (row for row in cultures if "organism" in row or specimen(row) not in resulted)

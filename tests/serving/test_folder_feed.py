"""Files as they really arrive: in pieces, malformed, rewritten, and in people's own spellings."""

import gzip
import os
import random
from datetime import UTC, datetime

import polars as pl
import pytest

from ingest.workbooks import workbook
from sepsismart.ingest import bookmark, folder
from sepsismart.ingest.feed import FeedAway
from serving.wards import NOON, observed, stored

HEADER = "encounter_id,event_minute,code,value\n"


def line(value, minute=NOON):
    return f"a,{minute},heart_rate,{value}\n"


def test_a_half_written_line_waits_and_is_then_read_whole(reader, files):
    file = files.folder / "observations.csv"
    file.write_text(HEADER + line(80) + line(125)[:-2])
    assert reader.read().values() == [80]
    assert "line 3 has no line ending" in reader.read().look.notices[0]
    file.write_text(HEADER + line(80) + line(125))
    assert reader.read().values() == [80, 125]
    assert reader.read().look.notices == []


def test_a_file_cut_anywhere_gives_each_row_once(reader, files, monkeypatch):
    monkeypatch.setattr(folder, "LOOK_BYTES", 200)
    text = (HEADER + "".join(map(line, range(100, 130)))).replace("\n", "\r\n").encode()
    for cut in [0, 20, *sorted(random.Random(0).sample(range(len(text)), 5)), len(text)]:
        (files.folder / "observations.csv").write_bytes(text[:cut])
        whole_lines = max(0, text[:cut].count(b"\r") - 1)
        assert reader.read().values() == list(range(100, 100 + whole_lines))
    assert stored(reader.state, "select * from refused_rows") == []


def test_a_half_written_parquet_file_waits(reader, files):
    moment = datetime.fromtimestamp(60 * NOON, UTC)
    file = files.folder / "observations.parquet"
    pl.DataFrame([observed("a", moment, "heart_rate", 91.0)]).write_parquet(file)
    whole = file.read_bytes()
    file.write_bytes(whole[:-30])
    assert reader.read().values() == []
    assert reader.read().look.notices[0].startswith("observations.parquet is not a whole Parquet")
    file.write_bytes(whole)
    assert reader.read().rows("observations", "event_minute", "value") == [(NOON, "91.0")]


def test_malformed_rows_are_kept_aside_and_cost_no_other_row(reader, files):
    bad = {
        b"a,soon,heart_rate,70\n": "event_minute is not a date or a time",
        b"a,120,heart_rate,70\n": "event_minute is not a time within 20 years",
        b"a,2025-12-31 12:00,heart_rate,70\n": "event_minute is not a time",
        f"a,{NOON},,70\n".encode(): "code is empty",
        f"a,{NOON},heart_rate\n".encode(): "it has 3 cells where the header has 4",
        f"a,{NOON},heart_rate,7,5\n".encode(): "it has 5 cells",
        f'a,{NOON},heart_rate,"70\n'.encode(): "a quoted value is not closed",
        line("7" * 2000).encode(): "value is over 1000 characters",
        line("\xe9").encode("latin-1"): "this is not UTF-8 text",
    }
    mixed = [text + line(100 + n).encode() for n, text in enumerate(bad)]
    (files.folder / "observations.csv").write_bytes(HEADER.encode() + b"".join(mixed))
    assert reader.read().values() == list(range(100, 100 + len(bad)))
    refused = stored(reader.state, "select line, fault from refused_rows order by line")
    assert [number for number, _ in refused] == list(range(2, 2 + 2 * len(bad), 2))
    for (_, fault), expected in zip(refused, bad.values(), strict=True):
        assert fault.startswith(expected)


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeffEncounter ID;Event Minute;Code;Value\r\na;{NOON};lactate;2,5\r\n;;;\r\n",
        f"Ward 3\n\nvalue\tcode\tevent_minute\tencounter_id\n2.5\tlactate\t{NOON}.0\t a \n\n",
        HEADER + "a,2025-12-31T13:00+01:00,lactate,2.5\n",
        HEADER.replace("minute", "time") + "a,31.12.2025 07:00-05,lactate,2.5\n",
        HEADER + '"a","2025-12-31 12:00:59.5Z","lactate","2.5"\n',
    ],
)
def test_other_spellings_give_the_same_row(reader, files, text):
    (files.folder / "Observations").mkdir()
    (files.folder / "Observations" / "monday.CSV").write_bytes(text.encode())
    rows = reader.read().rows("observations", "event_minute", "code", "value")
    assert rows == [(NOON, "lactate", "2.5")]


def test_a_time_zone_places_local_times_and_names_those_that_come_twice(reader, files, clock):
    reader.feed = folder.FolderFeed(files.folder, clock, "Europe/Berlin")
    rows = line(80, "2025-12-31 13:00") + line(90, "2025-10-26 02:30")
    (files.folder / "observations.csv").write_text(HEADER.replace("minute", "time") + rows)
    assert reader.read().rows("observations", "event_minute", "value") == [(NOON, "80")]
    [(number, fault)] = stored(reader.state, "select line, fault from refused_rows")
    assert number == 3
    assert fault.startswith("event_time is a time that Europe/Berlin repeats")


def test_a_workbook_and_a_gzip_are_read_once_whole(reader, files):
    rows = [HEADER.strip().split(","), ["a", NOON, "lactate", 4.125]]
    (files.folder / "observations.xlsx").write_bytes(workbook({"Sheet1": rows}))
    (files.folder / "observations.csv.gz").write_bytes(gzip.compress((HEADER + line(80)).encode()))
    assert reader.read().read().values() == [4.125, 80]


def test_files_that_are_not_read_are_named(reader, files):
    (files.folder / "vitals.csv").write_text(HEADER + line(80))
    (files.folder / "observations.csv").write_text("encounter_id,code,value\na,map,70\n")
    (files.folder / "observations.csv.tmp").write_text(HEADER + line(80))
    first, second = sorted(reader.read().read().look.notices)
    assert first.startswith("observations.csv has no column event_minute")
    assert second.startswith("vitals.csv is not read")
    assert reader.values() == []


def test_a_rewritten_file_says_what_holds_now(reader, files):
    for bed in ("1", "22", "1"):
        text = f"stay_id,encounter_id,start_minute,bed\na,a,{NOON - 120},{bed}\n"
        (files.folder / "stays.csv").write_text(text)
        assert reader.read().rows("stays", "bed") == [(bed,)]


def numbered(values, known=NOON):
    rows = (f"o{n:03},a,{NOON - 9},{known},heart_rate,{value}\n" for n, value in enumerate(values))
    return "event_id,encounter_id,event_minute,known_minute,code,value\n" + "".join(rows)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_an_edit_is_seen_anywhere_though_size_and_mtime_stay(reader, files, monkeypatch, suffix):
    monkeypatch.setattr(folder, "LOOK_BYTES", 700)
    file, values = files.folder / f"observations.{suffix}", list(range(100, 160))
    chance = random.Random(0)
    for at in [0, 0, 59, *chance.sample(range(60), 3)]:
        values[at] = chance.randrange(200, 300)
        if suffix == "csv":
            file.write_text(numbered(values))
        else:
            pl.read_csv(numbered(values).encode()).write_parquet(file, compression="uncompressed")
        os.utime(file, (0, 0))
        assert reader.read().values() == sorted(values)


def test_a_late_part_of_a_rewritten_file_holds_as_its_first_does(reader, files, monkeypatch):
    monkeypatch.setattr(folder, "LOOK_BYTES", 700)
    (files.folder / "observations.csv").write_text(numbered([100] * 60))
    reader.read()
    (files.folder / "observations.csv").write_text(numbered([120] * 60, known=NOON - 5))
    assert reader.read().values() == [120] * 60


def test_an_edit_within_one_tick_of_the_file_systems_clock_is_seen(reader, files, monkeypatch):
    file = files.folder / "observations.csv"
    file.write_text(numbered([100]))
    unchanging = reader.feed._files()
    monkeypatch.setattr(reader.feed, "_files", lambda: unchanging)
    reader.read()
    file.write_text(numbered([120]))
    monkeypatch.setattr(bookmark, "SETTLING_SECONDS", 0)
    assert reader.read().values() == [120]


def test_an_appended_file_is_read_from_where_it_ended(reader, files):
    file = files.folder / "observations.csv"
    file.write_text(HEADER + line(80))
    reader.read()
    with file.open("a") as end:
        end.write(line(90))
    assert reader.read().values() == [80, 90] and not reader.look.reread


def test_moving_or_removing_a_file_neither_doubles_nor_loses_its_rows(reader, files):
    file = files.add("observations", observed("a", NOON, "urine_output", 50))
    reader.read()
    moved = file.rename(file.with_name("observations-old.csv"))
    assert reader.read().values() == [50]
    moved.unlink()
    assert reader.read().values() == [50]


def test_a_folder_that_is_gone_is_a_feed_that_is_away(reader, files):
    files.folder.rename(files.folder.with_name("elsewhere"))
    with pytest.raises(FeedAway, match="is gone"):
        reader.read()

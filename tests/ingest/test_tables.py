"""Database exports, as people save them, and as they get damaged."""

import csv
import gzip
import hashlib
import io
import random
from datetime import datetime

import polars as pl
import pytest

from sepsismart import SepsismartError
from sepsismart.ingest import delimited
from sepsismart.ingest.delimited import MAX_LINE_BYTES

COLUMNS = {"hadm_id": "text", "charttime": "timestamp", "value": "number", "note": "text"}
CLEAN = 'hadm_id,charttime,value,note\n7,2130-01-02 03:04:00,1.5,"a, ""b"""\n,2130-12-31,,\n'
ROWS = [
    ("7", datetime(2130, 1, 2, 3, 4), 1.5, 'a, "b"'),
    (None, datetime(2130, 12, 31), None, None),
]
QUOTED = '"a, ""b"""'


def parquet(**columns):
    buffer = io.BytesIO()
    pl.DataFrame(columns).write_parquet(buffer)
    return buffer.getvalue()


def in_parts():
    header, *lines = CLEAN.splitlines(keepends=True)
    return {f"labs/part-{i}.csv": header + line for i, line in enumerate(lines)}


SAVED = {
    "clean": {"labs.csv": CLEAN},
    "gzip": {"labs.csv.gz": gzip.compress(CLEAN.encode())},
    "gzip in blocks": {
        "labs.csv.gz": b"".join(map(gzip.compress, CLEAN.encode().splitlines(True)))
    },
    "unpacked beside its gzip": {"labs.csv": CLEAN, "labs.csv.gz": gzip.compress(CLEAN.encode())},
    "upper case": {"LABS.CSV": "HADM_ID,CHARTTIME,VALUE,NOTE" + CLEAN[CLEAN.index("\n") :]},
    "spaced headers": {"labs.csv": '"Hadm Id", charttime ,value,note' + CLEAN[CLEAN.index("\n") :]},
    "bom and crlf": {"labs.csv": "\ufeff" + CLEAN.replace("\n", "\r\n")},
    "mixed line endings": {"labs.csv": CLEAN.replace("\n", "\r\n", 1)},
    "a line of blanks": {"labs.csv": CLEAN.replace("\n", "\n  \n")},
    "old mac line endings": {"labs.csv": CLEAN.replace("\n", "\r")},
    "a separator ends each row": {"labs.csv": CLEAN.replace("\n", ",\n").replace("e,\n", "e\n")},
    "spaces around quotes": {"labs.csv": CLEAN.replace(QUOTED, f" {QUOTED} ")},
    "no last newline": {"labs.csv": CLEAN.rstrip()},
    "title and empty rows": {"labs.csv": f"Labs, by ward\n\n{CLEAN},,,\n\n"},
    "title that names a column": {"labs.csv": f"Note,exported on Monday\n{CLEAN}"},
    "reordered, with extras": {
        "labs.csv": f"x,note,value,charttime,hadm_id\n1,{QUOTED},1.5,2130-01-02T03:04,7\n"
        "2,,,2130/12/31,\n"
    },
    "semicolons": {
        "labs.csv": f"hadm_id;charttime;value;note\n7;02.01.2130 03:04;1,5;{QUOTED}\n"
        ";31.12.2130;;\n"
    },
    "tabs, from postgres": {
        "labs.tsv": f"hadm_id\tcharttime\tvalue\tnote\n7\t02-JAN-2130 03:04:00\t1.5\t{QUOTED}\n"
        "\\N\t2130-12-31\t\\N\t\\N\n"
    },
    "pandas and R": {
        "labs.csv": f",hadm_id,charttime,value,note\n0,7.0,2130-01-02 03:04,1.5,{QUOTED}\n"
        "1,NA,2130-12-31,NaN,\n"
    },
    "padded": {
        "labs.csv": CLEAN.replace("7,", " 7 , ").replace("1.5", " 1.5 ").replace(",\n", ", \n")
    },
    "parquet": {
        "labs.parquet": parquet(
            NOTE=['a, "b"', None],
            hadm_id=[7.0, None],
            charttime=[ROWS[0][1], ROWS[1][1]],
            value=[1.5, float("nan")],
        )
    },
    "folder of parts": in_parts() | {"labs/_SUCCESS": ""},
}


@pytest.mark.parametrize("files", SAVED.values(), ids=SAVED)
def test_each_way_of_saving_gives_the_same_rows(read, files):
    assert read(files, COLUMNS).rows() == ROWS


def flip_checksum(packed):
    return packed[:-8] + bytes([packed[-8] ^ 1]) + packed[-7:]


def long_gzip():
    numbers = random.Random(1)
    rows = "".join(f"{numbers.random()},2130-01-01,1,x\n" for _ in range(20_000))
    return gzip.compress((CLEAN + rows).encode(), 1)


LONG_GZIP = long_gzip()
DAMAGED = {
    "missing": ({"other.csv": CLEAN}, "no labs.csv"),
    "empty": ({"labs.csv": ""}, "labs.csv is empty"),
    "no header": ({"labs.csv": "1,2,3,4\n"}, "labs.csv has no header"),
    "missing column": ({"labs.csv": "hadm_id,value,note\n"}, "labs.csv has no column charttime"),
    "repeated column": (
        {"labs.csv": "hadm_id,charttime,value,note,VALUE\n7,,1,,2\n"},
        "row 2: two columns have the header value",
    ),
    "gzip cut early": ({"labs.csv.gz": LONG_GZIP[:30]}, "labs.csv.gz ends in the middle"),
    "gzip cut late": ({"labs.csv.gz": LONG_GZIP[:-5000]}, "labs.csv.gz ends in the middle"),
    "gzip without its end": ({"labs.csv.gz": LONG_GZIP[:-4]}, "labs.csv.gz ends in the middle"),
    "gzip with a wrong crc": ({"labs.csv.gz": flip_checksum(LONG_GZIP)}, "labs.csv.gz has damaged"),
    "not gzip": ({"labs.csv.gz": CLEAN}, "labs.csv.gz has damaged"),
    "csv cut": ({"labs.csv": CLEAN + "8,2130-"}, "row 4: it has 2 cells where the header has 4"),
    "cut in quotes": ({"labs.csv": CLEAN + '8,,1,"abc'}, "row 4: a quoted value is not closed"),
    "a quote that would swallow a row": (
        {"labs.csv": CLEAN + '8,,1,"abc\n9,,2,"def"\n'},
        "row 4: a quoted value is not closed",
    ),
    "latin-1": (
        {"labs.csv": (CLEAN + "8,,1,x\n" * 9999 + "8,,1,µ\n").encode("latin-1")},
        "not UTF-8",
    ),
    "too many fields": ({"labs.csv": CLEAN + "8,,1,5,x\n"}, "row 4: it has 5 cells"),
    "parquet cut": ({"labs.parquet": parquet(a=[1])[:-9]}, "not a whole Parquet file"),
    "utf-16": ({"labs.csv": CLEAN.encode("utf-16")}, "not UTF-8"),
    "two versions": (
        {"labs.csv": CLEAN, "labs.csv.gz": LONG_GZIP},
        "the same table, and may differ",
    ),
    "not a number": ({"labs.csv": CLEAN + "8,,high,\n"}, "row 4, column value: the text is not"),
    "infinite": ({"labs.csv": CLEAN + "8,,inf,\n"}, "column value: 'inf'"),
    "thousands or decimals": (
        {"labs.csv": CLEAN.replace("1.5", '"1,234"')},
        "'1,234' could be 1.234 or 1234",
    ),
    "day or month first": ({"labs.csv": CLEAN + "8,01/02/30,,\n"}, "charttime.*date_order"),
    "two-digit year": ({"labs.csv": CLEAN + "8,01.02.30,,\n"}, "charttime.*date_order"),
    "long header": ({"labs.csv": "x" * MAX_LINE_BYTES + CLEAN}, "row 1: .* limit of 2 MB"),
    "long line": ({"labs.csv": CLEAN + f"8,,1,{'x' * MAX_LINE_BYTES}\n"}, "limit of 2 MB"),
    "wrong checksum": (
        {"labs.csv": CLEAN, "SHA256SUMS.txt": f"{'0' * 64} LABS.csv\n"},
        "labs.csv does not match its checksum",
    ),
}


@pytest.mark.parametrize(("files", "message"), DAMAGED.values(), ids=DAMAGED)
def test_a_damaged_file_is_refused_with_its_name_and_the_cause(read, files, message):
    with pytest.raises(SepsismartError, match=message):
        read(files, COLUMNS)


def test_an_error_does_not_quote_the_patient_s_row(read):
    with pytest.raises(SepsismartError) as error:
        read({"labs.csv": CLEAN + "998877,2130-01-01\n"}, COLUMNS)
    assert "998877" not in str(error.value)


@pytest.mark.parametrize("text", ["Smith", "call Ann", "555-123-4567", "MRN 998877"])
def test_an_error_does_not_quote_free_text(read, text):
    with pytest.raises(SepsismartError, match=r"row 4, column value") as error:
        read({"labs.csv": CLEAN + f"8,,{text},\n"}, COLUMNS)
    assert text not in str(error.value)


def test_a_checksum_applies_only_to_the_file_that_it_names(read):
    sums = f"{hashlib.sha256(CLEAN.encode()).hexdigest()} *hosp/labs.csv\n"
    plain = {"hosp/labs.csv": CLEAN, "SHA256SUMS.txt": sums}
    packed = {"hosp/labs.csv.gz": gzip.compress(CLEAN.encode()), "SHA256SUMS.txt": sums}
    assert read(plain, COLUMNS, folder="hosp").rows() == ROWS
    assert read(packed, COLUMNS, folder="hosp").rows() == ROWS
    with pytest.raises(SepsismartError, match="checksum"):
        read(plain | {"hosp/labs.csv": CLEAN.replace("1.5", "1.6")}, COLUMNS, folder="hosp")


def test_an_id_that_was_saved_as_a_number_keeps_its_digits(read):
    text = "itemid;x\n51,250;a\n51.250;a\n51 250;a\n51250,0;a\n05.125;a\n"
    ids = read({"labs.csv": text}, {"itemid": "text", "x": "text"})["itemid"]
    assert ids.to_list() == ["51250"] * 4 + ["05.125"]


def test_a_row_of_units_is_no_data(read):
    text = "hadm_id,charttime,value,note\n,UTC,mmol/L,\n" + CLEAN.partition("\n")[2]
    assert read({"labs.csv": text}, COLUMNS).rows() == ROWS


def test_integers_and_booleans_are_never_rounded_or_guessed(read):
    columns = {"n": "integer", "flag": "boolean"}
    rows = read({"labs.csv": "n,flag\n1,Yes\n2.0,n\n-3,TRUE\n9007199254740993,0.0\n"}, columns)
    assert rows.rows() == [(1, True), (2, False), (-3, True), (9007199254740993, False)]
    with pytest.raises(SepsismartError, match=r"'1\.5' is not a whole number"):
        read({"labs.csv": "n,flag\n1.5,1\n"}, columns)
    with pytest.raises(SepsismartError, match="the text is not a whole number"):
        read({"labs.csv": "n,flag\n0x1F,1\n"}, columns)
    with pytest.raises(SepsismartError, match="'2' is not true or false"):
        read({"labs.csv": "n,flag\n1,2\n"}, columns)


def test_a_manifest_names_files_headers_encodings_and_time_formats(read):
    text = "Wann,Einheit\n01/02/2030 03:04,µmol/L\n02/02/2030,\n"
    columns = {
        "at": {"type": "timestamp", "header": "Wann"},
        "unit": {"type": "text", "header": "Einheit"},
        "absent": {"type": "number", "optional": True},
    }
    for encoding in ("latin-1", "utf-16"):
        top = {"encoding": encoding, "timestamp_format": "%d/%m/%Y %H:%M"}
        rows = read({"Labor.txt": text.encode(encoding)}, columns, top, file="labor")
        assert rows.rows() == [
            (datetime(2030, 2, 1, 3, 4), "µmol/L", None),
            (datetime(2030, 2, 2), None, None),
        ]


def test_a_mistyped_optional_column_is_not_ignored(read):
    columns = {"code": "text", "known_minute": {"type": "integer", "optional": True}}
    with pytest.raises(SepsismartError, match="known_minutes, but none named known_minute"):
        read({"labs.csv": "code,known_minutes\nx,1\n"}, columns)


MANY = {
    "record": {"type": "text", "from": "file_stem"},
    "site": {"type": "text", "from": "file_folder"},
    "row_id": {"type": "integer", "from": "row_number"},
    "hr": "number",
    "age": "number",
}


def test_many_files_become_one_table_with_their_names(read):
    files = {
        "A/p1.psv": "HR|Age\n80|70\nNaN|70\n",
        "B/P2.PSV": "age|hr\r\n55|91",
        "A/._p1.psv": "\0",
    }
    assert read(files, MANY, pattern="**/*.psv").rows() == [
        ("p1", "A", 1, 80, 70),
        ("p1", "A", 2, None, 70),
        ("P2", "B", 3, 91, 55),
    ]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"A/p2.psv": "HR|Age\n1|2\nfast|2\n"}, r"p2\.psv, row 3, column hr: the text"),
        ({"A/p2.psv": "HR|Age\n1|2\n1"}, r"p2\.psv, row 3: it has 1 cell where"),
        ({"A/p2.psv": "HR\n1\n"}, r"p2\.psv has no column age"),
        ({"copy/A/p1.psv": "HR|Age\n80|70\n"}, "are the same record"),
    ],
)
def test_a_fault_among_many_files_names_its_file(read, second, message):
    with pytest.raises(SepsismartError, match=message):
        read({"A/p1.psv": "HR|Age\n80|70\n"} | second, MANY, pattern="**/p*.psv")


def test_a_fault_in_a_later_block_has_its_row(read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 100)
    text = CLEAN + '8,,1,"two\nlines"\n' * 50
    with pytest.raises(SepsismartError, match="row 54: it has 2 cells"):
        read({"labs.csv": text + "8,\n"}, COLUMNS)
    with pytest.raises(SepsismartError, match="row 54, column value"):
        read({"labs.csv": text + "8,,high,\n"}, COLUMNS)


def test_a_quote_inside_a_bare_value_is_text(read):
    rows = read({"labs.csv": 'a,b\n5" tall,"x\ny"\n6",z\n'}, {"a": "text", "b": "text"}).rows()
    assert rows == [('5" tall', "x\ny"), ('6"', "z")]


@pytest.mark.parametrize("block_bytes", [997, delimited.BLOCK_BYTES])
@pytest.mark.parametrize("separator", ",;\t|")
def test_whatever_python_s_csv_writer_writes_is_read_back(
    read, separator, block_bytes, monkeypatch
):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", block_bytes)
    draw = random.Random(ord(separator))
    pieces = ["a", "é", '"', ",", ";", "|", "\t", "\n", "\\", "'", "{{ x }}", "=", " "]
    rows = [
        (f"x{''.join(draw.choices(pieces, k=draw.randrange(8)))}x", draw.uniform(-1e9, 1e9))
        for _ in range(500)
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("note", "value"), *rows])
    assert read({"labs.csv": text.getvalue()}, {"note": "text", "value": "number"}).rows() == rows

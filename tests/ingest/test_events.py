"""Files in the shape of the input contract, as people save them, and their timestamps."""

import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from ingest.workbooks import workbook
from manual.pages import blocks
from sepsismart import SepsismartError
from sepsismart.ingest import extract

OBSERVED = "encounter_id,code,event_time\n"
GIVEN = "encounter_id;name;start_minute;rate;amount\n"


def minute(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp() // 60


def minutes(events, *times, **keys):
    rows, _ = events("observations", OBSERVED + "".join(f'V,x,"{t}"\n' for t in times), **keys)
    return rows["event_minute"].to_list()


@pytest.mark.parametrize(
    "text",
    [
        *("2030-11-03 01:40-04", "2030-11-03T05:40:59.9Z", "2030-11-03 11:10:00+05:30"),
        *("2030-11-03 02:10 -0330", "03.11.2030 06:40+01", "Nov 3, 2030 12:40 AM -05:00"),
        *("03NOV2030:05:40:00 UTC", "20301103064000+0100"),
    ],
)
def test_an_offset_is_honoured_whatever_the_zone(events, text):
    assert minutes(events, text, time_zone="Asia/Seoul") == [minute(2030, 11, 3, 5, 40)]


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Berlin", "Australia/Lord_Howe"])
def test_a_zone_places_local_times_as_zoneinfo_does(events, zone):
    draw = random.Random(0)
    times = [
        datetime(2020, 1, 1, 4) + timedelta(draw.randrange(7000), draw.randrange(64_800))
        for _ in range(300)
    ]
    expected = [time.replace(tzinfo=ZoneInfo(zone)).timestamp() // 60 for time in times]
    assert minutes(events, *times, time_zone=zone) == expected


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [("2030-11-03 01:30", (11, 3, 5), (11, 3, 6)), ("2030-03-10 02:30", (3, 10, 7), (3, 10, 6))],
)
def test_a_time_that_comes_twice_or_never_is_named_or_settled(events, text, before, after):
    zone = {"time_zone": "America/New_York"}
    with pytest.raises(SepsismartError, match=f"row 2, column event_time: '{text}' .*New_York"):
        minutes(events, text, **zone)
    assert minutes(events, text, clock_change="before", **zone) == [minute(2030, *before, 30)]
    assert minutes(events, text, clock_change="after", **zone) == [minute(2030, *after, 30)]


@pytest.mark.parametrize(
    ("stay", "message"),
    [
        ("start_time\nS,V,2030-01-01 08:00", "times without one.*Give a `time_zone`"),
        ("start_minute\nS,V,600", "minutes from an origin.*Write every time in the same way"),
    ],
)
def test_two_clocks_in_one_source_are_refused(events, stay, message):
    with pytest.raises(SepsismartError, match=message):
        minutes(events, "2030-01-01 09:00Z", others={"stays": f"stay_id,encounter_id,{stay}\n"})


def test_a_date_alone_is_never_known_early(events):
    text = "encounter_id,code,event_time,known_time\n"
    text += "V,x,2030-01-02,2030-01-03\nV,x,2030-01-02 00:00,\n"
    rows, _ = events("observations", text)
    assert rows.select("event_minute", "precision_minutes", "known_minute").rows() == [
        (minute(2030, 1, 2), 1440, minute(2030, 1, 4)),
        (minute(2030, 1, 2), None, None),
    ]


def test_minutes_that_no_clock_could_mean_are_named(events):
    with pytest.raises(SepsismartError, match=r"row 2, column event_minute: .* too far"):
        events("observations", "encounter_id,code,event_minute\nV,x,1893456000000\n")


def test_a_spreadsheet_s_day_numbers_keep_their_time(events):
    rows, _ = events("observations", OBSERVED + "V,x,47485.5\nV,x,47486\n")
    assert rows.select("event_minute", "precision_minutes").rows() == [
        (minute(2030, 1, 2, 12), None),
        (minute(2030, 1, 3), None),
    ]


def test_an_end_in_9999_has_not_come(events):
    text = "stay_id,encounter_id,start_time,end_time\nS,V,2030-01-31 23:30-05,9999-12-31 00:00\n"
    rows, _ = events("stays", text)
    assert rows.select("admitted_at", "end_minute").row(0) == (datetime(2030, 1, 31, 23, 30), None)


def test_a_manifest_names_a_time_s_header_and_a_wrong_zone(events):
    named = {"observations": {"columns": {"event_time": {"header": "Drawn"}}}}
    rows, _ = events(
        "observations", "encounter_id,code,Drawn\nV,x,2030-01-02 03:04\n", tables=named
    )
    assert rows["event_minute"].item() == minute(2030, 1, 2, 3, 4)
    with pytest.raises(SepsismartError, match="'Berlin' is no time zone"):
        minutes(events, time_zone="Berlin")


def test_a_point_among_decimal_commas_marks_thousands(events):
    rows, _ = events("intervals", GIVEN + "V;saline;0;2,5;1.200\n")
    assert rows.select("rate", "amount").row(0) == (2.5, 1200)
    with pytest.raises(SepsismartError, match=r"column amount: '1\.200' could be 1\.200 or 1200"):
        events("intervals", GIVEN + "V;saline;0;;1.200\n")
    assert events("intervals", GIVEN + "V;saline;0;;1.200\n", decimal=",")[0]["amount"][0] == 1200


@pytest.mark.parametrize("separator", "\t;|,")
def test_decimal_commas_are_read_under_any_separator(events, separator):
    cells = ["2,5", "<0,5", "1.200", "2,5 mmol/L", "see note, 2,5"]
    lines = (
        ["encounter_id", "code", "event_minute", "value"],
        *(["V", "x", "0", f'"{c}"'] for c in cells),
    )
    rows, _ = events("observations", "".join(separator.join(line) + "\n" for line in lines))
    assert rows["value"].to_list() == ["2.5", "<0.5", "1200", "2.5 mmol/L", "see note, 2,5"]


def test_a_unit_in_a_number_s_cell_is_kept_or_refused(events):
    rows, _ = events("intervals", GIVEN + "V;saline;0;100 mL/h;0,5 L\n")
    assert rows.select("rate", "rate_unit", "amount", "amount_unit").row(0) == (
        100,
        "mL/h",
        0.5,
        "L",
    )
    stays = "stay_id,encounter_id,start_minute,age_years\nS,V,0,{}\nT,V,0,>89\n"
    assert events("stays", stays.format("71 years"))[0]["age_years"].to_list() == [71, 90]
    with pytest.raises(SepsismartError, match="is not a number in years"):
        events("stays", stays.format("18 months"))


def test_one_site_has_one_spelling(events):
    text = "encounter_id,patient_id,site\n"
    text += "1,1,ST. MARY\n2,2,St Mary\n3,3,St  Mary \n4,4,St Mary\n5,5,\n"
    assert events("encounters", text)[0]["site"].to_list() == ["St Mary"] * 4 + [None]


@pytest.mark.parametrize(
    "foot", ["Total,,,2", "TOTAL:,2", ",Total,,2", "(1 row)", "Key\n1,yes\n2,no"]
)
def test_a_foot_is_left_out_and_named(events, foot):
    rows, notices = events(
        "observations", f"encounter_id,code,event_minute,value\nV,x,0,2\n{foot}\n"
    )
    assert rows["encounter_id"].to_list() == ["V"]
    assert "observations.csv, row 3" in notices[0]


def test_one_workbook_can_hold_every_table(tmp_path):
    sheets = {
        "Encounters": [["encounter_id", "patient_id"], [1001, 7]],
        "Stays": [["stay_id", "encounter_id", "start_time"], [1, 1001, datetime(2030, 1, 2)]],
        "Observations": [
            ["Results"],
            ["Encounter ID", "Code", "Event time", "Value"],
            [1001, "ph", datetime(2030, 1, 2, 3, 4), 7.125],
            [1001, "lactate", "02.01.2030 03:04", "2,5"],
        ],
    }
    (tmp_path / "ward.xlsx").write_bytes(workbook(sheets))
    extract({"events": tmp_path / "ward.xlsx"}, tmp_path / "root")
    rows = pl.read_parquet(tmp_path / "root" / "events" / "observations")
    assert rows.select("encounter_id", "event_minute", "value").rows() == [
        ("1001", minute(2030, 1, 2, 3, 4), value) for value in ("7.125", "2.5")
    ]


def test_the_manual_s_example_loads_as_it_says(events):
    rows, _ = events("observations", blocks("files.md", "")[0])
    assert rows.select("event_minute", "value").rows() == [
        (minute(2030, 3, 25, 14, 5), "2.5"),
        (minute(2030, 3, 25, 15), "1200"),
    ]


def test_files_that_fit_no_table_are_recorded(tmp_path):
    names = ["Cultures.xls", "README.txt", "old/stays.csv", "~$open.xlsx", "stays_2019.csv"]
    files = dict.fromkeys(names, "") | {
        "encounters.csv": "encounter_id,patient_id\n",
        "observations/2020.csv": "encounter_id,code,event_minute\n",
        "observations/2021.zip": "",
    }
    for name, text in files.items():
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / name).write_text(text)
    unread = extract({"events": tmp_path / "data"}, tmp_path / "root").unread
    expected = ["Cultures.xls", "observations/2021.zip", "old/", "stays_2019.csv"]
    assert unread == [("events", name) for name in expected]

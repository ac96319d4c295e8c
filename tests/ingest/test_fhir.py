"""Reading FHIR files as they are really saved. What the resources mean is tested in standards/."""

import gzip
import json
import random
from datetime import UTC, datetime, timedelta, timezone

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sepsismart.errors import SepsismartError
from sepsismart.ingest import extract, fhir
from standards.fhir_cases import admitted, measured

RESOURCES = [*admitted("a"), *(measured("a", n, n / 2, id=f"o{n}") for n in range(40))]
LINES = "".join(f"{json.dumps(resource)}\n" for resource in RESOURCES)


def bundle(resources):
    return {"resourceType": "Bundle", "entry": [{"resource": one} for one in resources]}


@pytest.fixture
def read(tmp_path_factory):
    def get(files, manifest=""):
        folder, root = tmp_path_factory.mktemp("files"), tmp_path_factory.mktemp("root")
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        (folder / "own.yml").write_text(f"format_version: 1\nadapter: fhir\n{manifest}")
        done = extract({folder / "own.yml": folder}, root)
        return pl.read_parquet(root / "fhir" / "resources").sort("resource_type", "row_id"), done

    return get


@pytest.mark.parametrize(
    "files",
    [
        {"export/ALL.NDJSON.GZ": gzip.compress(LINES.encode()), "export/._ALL.NDJSON": b"\0\5"},
        {"windows.ndjson": "\ufeff" + LINES.replace("\n", "\r\n\r\n").rstrip()},
        {"lines.json": LINES},
        {"bundle.json": json.dumps(bundle(RESOURCES), indent=2)},
        {"bundles.jsonl": json.dumps(bundle([bundle(RESOURCES[:9]), bundle(RESOURCES[9:])]))},
    ],
    ids=lambda files: next(iter(files)),
)
def test_every_layout_gives_the_same_rows(read, files):
    assert_frame_equal(read(files)[0], read({"all.ndjson": LINES})[0])


def test_blocks_lose_and_repeat_nothing(read, monkeypatch):
    monkeypatch.setattr(fhir, "BLOCK_BYTES", 4000)
    rows, done = read({"all.ndjson": LINES, "manifest.json": '{"transactionTime": "2021"}'})
    values = rows.filter(resource_type="Observation").select("row_id", "value")
    assert values.rows() == [(n + 1, n / 2) for n in range(40)]
    assert {table: count for _, table, _, count, _ in done.tables} == {
        "Encounter": 1,
        "Observation": 40,
        "Patient": 1,
    }
    assert done.notices[0].endswith("manifest.json: left out 1 JSON value with no resourceType.")
    assert "Nightingale" not in rows.write_csv()


def test_any_instant_is_read_as_python_reads_it(read):
    chance, start = random.Random(1), datetime(1960, 1, 1, tzinfo=UTC)
    times = [
        (start + timedelta(seconds=chance.uniform(0, 7e9))).astimezone(
            timezone(timedelta(minutes=15 * chance.randint(-48, 56)))
        )
        for _ in range(300)
    ]
    texts = [time.isoformat(timespec=chance.choice(["seconds", "auto"])) for time in times]
    given = [measured("a", 0, 1, effectiveDateTime=t.replace("+00:00", "Z")) for t in texts]
    rows, _ = read({"all.json": json.dumps(bundle([*admitted("a"), *given]))})
    found = rows.filter(resource_type="Observation")
    minutes = found["start_minute"] - found["start_offset"]
    assert minutes.to_list() == [time.timestamp() // 60 for time in times]


def test_a_manifests_zone_places_dates_and_times_with_no_offset(read):
    texts = ["2021-01-05", "2021-07-05T10:00:00", "2021-07-05T10:00:00-04:00"]
    texts += ["2021-07-05T10:00:00.5-0330", "2021-07-05T10:00+09"]
    given = [*admitted("a"), *(measured("a", 0, 1, effectiveDateTime=text) for text in texts)]
    rows, _ = read({"all.json": json.dumps(bundle(given))}, "time_zone: Europe/Berlin")
    offsets = rows.filter(resource_type="Observation")["start_offset"]
    assert offsets.to_list() == [60, 120, -240, -210, 540]


def test_an_element_of_the_wrong_shape_costs_no_other_resource(read):
    odd = [{"code": "x"}, {"valueQuantity": [1]}, {"component": {}}, {"effectiveDateTime": 7}]
    given = [*RESOURCES, *(measured("a", 0, 1) | change for change in odd)]
    rows, _ = read({"all.json": json.dumps(bundle(given))})
    assert rows.filter(resource_type="Observation").height == 44


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.ndjson": LINES[:-30]}, r"a\.ndjson, line 42, is not JSON\.\nIt may be cut short"),
        ({"a.json": json.dumps(bundle(RESOURCES))[:-9]}, r"a\.json is not JSON"),
        ({"a.ndjson": "Nightingale\n" * 99}, "line 10, is not JSON.\n... and there are more"),
        ({"a.ndjson.gz": gzip.compress(LINES.encode())[:-20]}, r"a\.ndjson\.gz ends in the middle"),
        ({"a.ndjson.gz": gzip.compress(LINES.encode())[:-8] + bytes(8)}, "damaged compressed"),
        ({"a.ndjson": LINES.encode("utf-16")}, r"a\.ndjson is not UTF-8"),
        ({"a.ndjson": LINES.split("\n", 2)[2]}, "hold no Encounter"),
        ({"a.xml": "<Bundle/>"}, r"There is no \.ndjson or \.json file"),
    ],
)
def test_damage_is_named_and_not_quoted(read, files, message):
    with pytest.raises(SepsismartError, match=message) as caught:
        read(files)
    assert "Nightingale" not in str(caught.value)


@pytest.mark.parametrize("name", ["a.json", "a.ndjson"])
def test_a_value_past_the_limit_is_refused(read, monkeypatch, name):
    monkeypatch.setattr(fhir, "BLOCK_BYTES", 500)
    monkeypatch.setattr(fhir, "MAX_FILE_BYTES", 2000)
    with pytest.raises(SepsismartError, match="which is the limit"):
        read({name: json.dumps(bundle(RESOURCES))})

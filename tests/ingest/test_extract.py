"""Manifests, the extract root and its cache."""

import gzip
import hashlib
import os
import time

import polars as pl
import pytest

from sepsismart import SepsismartError, strict_yaml
from sepsismart.ingest import cache, extract, manifest
from sepsismart.ingest.convert import Converter
from sepsismart.ingest.files import SourceFolder, sha256

WARD = """\
format_version: 1
source: ward
adapter: ward
feeds:
  cultures: {tables: [cultures]}
  medications: {tables: [drugs], by_site: true}
  diagnoses: {}
tables:
  drugs: {columns: {dose: number}}
  cultures: {optional: true, columns: {at: timestamp}}
"""


@pytest.fixture
def ward(tmp_path, only_own_manifests):
    (tmp_path / "ward.yml").write_text(WARD)
    (tmp_path / "drugs.csv").write_text("dose\n1\n2\n")
    return {tmp_path / "ward.yml": tmp_path}


def table(root, name):
    return pl.read_parquet(root / name / "*.parquet")


def test_a_missing_optional_table_is_empty_and_its_feed_is_not_recorded(ward, tmp_path):
    root = tmp_path / "root"
    extract(ward, root)
    assert table(root, "ward/cultures").schema == {"at": pl.Datetime("us")}
    assert table(root, "meta/tables").drop("fingerprint").rows() == [
        ("ward", "drugs", True, 2),
        ("ward", "cultures", False, 0),
    ]
    assert table(root, "meta/feeds").rows() == [
        ("ward", "medications", "by_site"),
        ("ward", "diagnoses", "all"),
    ]
    assert table(root, "meta/sources").rows() == [("ward", "ward", False, None)]


def test_a_marked_folder_is_synthetic(ward, tmp_path):
    (tmp_path / "SYNTHETIC.txt").touch()
    assert extract(ward, tmp_path / "root").sources == [("ward", "ward", True, None)]


def test_the_cache_follows_the_bytes_and_the_manifest_but_not_the_clock(
    ward, tmp_path, monkeypatch
):
    conversions, convert = [], Converter.convert
    monkeypatch.setattr(
        Converter, "convert", lambda *a, **k: conversions.append(1) or convert(*a, **k)
    )
    drugs, folder, roots = tmp_path / "drugs.csv", tmp_path / "cache", iter("abcdef")

    def doses():
        extract(ward, root := tmp_path / next(roots), folder)
        return table(root, "ward/drugs")["dose"].to_list(), len(conversions)

    assert doses() == ([1, 2], 1)
    os.utime(drugs, (0, 0))
    assert doses() == ([1, 2], 1)
    drugs.write_text("dose\n1\n3\n")
    os.utime(drugs, (0, 0))
    assert doses() == ([1, 3], 2)
    (tmp_path / "ward.yml").write_text(WARD.replace("dose: number", "dose: text"))
    assert doses() == (["1", "3"], 3)
    [kept] = folder.rglob("*.parquet")
    kept.write_bytes(b"damaged")
    assert doses() == (["1", "3"], 4)


def test_a_large_file_is_read_again_only_once_it_has_changed(tmp_path, monkeypatch):
    file, reads = tmp_path / "large.csv", []
    monkeypatch.setattr(cache, "sha256", lambda file: reads.append(1) or sha256(file))

    def write(letter):
        # The system's clock for files ticks every few milliseconds.
        time.sleep(0.02)
        file.write_bytes(letter * cache.REMEMBERED_BYTES)
        os.utime(file, (0, 0))
        return hashlib.sha256(file.read_bytes()).hexdigest()

    def twice():
        return {cache.file_digest(tmp_path / "cache", file) for _ in range(2)}, len(reads)

    first = write(b"a")
    assert twice() == ({first}, 2)
    monkeypatch.setattr(cache, "SETTLED_SECONDS", -1)
    assert twice() == ({first}, 3)
    second = write(b"b")
    assert twice() == ({second}, 4)
    [note] = (tmp_path / "cache" / "digests").iterdir()
    note.write_bytes(note.read_bytes()[:-9])
    assert twice() == ({second}, 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WARD.replace("optional", "optinal"), r"tables\.cultures\.optinal: unknown key"),
        (WARD.replace("number", "float"), r"columns\.dose\.type"),
        (WARD.replace("version: 1", "version: 2"), "format_version"),
        (WARD.replace("[drugs]", "[drug]"), "there is no table drug"),
        (WARD.replace("adapter: ward", "adapter: ../x"), "adapter"),
        (WARD + "source: again\n", "line 11: the key 'source' is repeated"),
        (WARD + "a: &a [1]\nb: *a\n", "aliases"),
        (WARD + "description: " + "[" * 5000, "nested too deeply"),
        (WARD + "#" * strict_yaml.MAX_BYTES, "limit of 256 kB"),
        ("- a list", "key: value"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_faulty_manifest_is_refused(tmp_path, text, message):
    (tmp_path / "ward.yml").write_text(text)
    with pytest.raises(SepsismartError, match=f"ward.yml.*{message}"):
        manifest.load(tmp_path / "ward.yml")


def test_a_manifest_for_a_bundled_adapter_states_only_its_differences(tmp_path):
    path = tmp_path / "own.yml"
    start = "format_version: 1\nadapter: mimic3\n"
    path.write_text(start + "tables: {patients: {file: people, columns: {dob: {header: Born}}}}")
    own, bundled = manifest.load(path), manifest.load(manifest.locate("mimic3"))
    assert own.tables["patients"].file == ["people"]
    assert own.tables["patients"].headers == bundled.tables["patients"].headers | {"dob": "Born"}
    assert own.tables["labevents"] == bundled.tables["labevents"]
    for fault, message in {
        "tables: {people: {}}": "has no 'people'",
        "tables: {patients: {columns: {dob: text}}}": "must keep type timestamp",
        "source: mine": "the source of the mimic3 adapter is mimic3",
    }.items():
        path.write_text(start + fault)
        with pytest.raises(SepsismartError, match=message):
            manifest.load(path)


def test_mistaken_sources_are_named(ward, tmp_path):
    [(kind, folder)] = ward.items()
    for number, (sources, message) in enumerate(
        [
            ([("mimic5", folder)], "'mimic5' is neither a kind of source"),
            ([(kind, folder / "nowhere")], "nowhere does not exist"),
            ([(kind, folder / "drugs.csv")], "is a file; give the folder"),
            ([(kind, folder), (kind, folder)], "given twice"),
        ]
    ):
        with pytest.raises(SepsismartError, match=message):
            extract(sources, tmp_path / str(number))


def test_the_real_demo_keeps_every_row_and_other_adapters_get_empty_tables(shared, tmp_path):
    folder = shared / "data" / "mimic-iii-demo"
    extraction = extract({"mimic3": folder}, tmp_path)
    for _, name, _, rows, _ in extraction.tables:
        # No field of these tables holds a line break.
        lines = gzip.decompress((folder / f"{name.upper()}.csv.gz").read_bytes()).splitlines()
        assert rows == len(lines) - 1 == table(tmp_path, f"mimic3/{name}").height
    assert table(tmp_path, "eicu/patient").is_empty()
    assert table(tmp_path, "events/stays").schema["start_minute"] == pl.Int64


@pytest.mark.parametrize(
    ("folder", "file", "is_named"),
    [
        ("mimic-iv-demo", "hosp/labevents.csv.gz", True),
        ("eicu-demo", "infusiondrug.csv.gz", True),
        ("mimic-iii-demo", "PATIENTS.csv.gz", False),
    ],
)
def test_the_publishers_checksum_lists_are_understood(shared, folder, file, is_named):
    source = SourceFolder(shared / "data" / folder)
    path = source.path / file
    assert (source.published_digest(path) == source.digest(path)) == is_named

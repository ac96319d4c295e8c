"""`sepsismart download`, against a server of our own on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from click.testing import CliRunner

from sepsismart import SepsismartError
from sepsismart.cli import main
from sepsismart.download import DATA_SETS, download
from sepsismart.ingest.files import SourceFolder

DEMO = "/mimic-iv-demo/2.2/"
CHALLENGE = "challenge-2019/1.0.0/"
LARGE = bytes(range(256)) * 2000
FILES = {"LICENSE.txt": b"terms", "icu/chartevents.csv.gz": LARGE}


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        path = unquote(url.path)
        server.requests.append((path, self.headers["Range"]))
        body = self.bucket_page(parse_qs(url.query)) if path == "/" else server.files.get(path)
        if body is None:
            return self.send_error(404)
        start = int(((server.has_ranges and self.headers["Range"]) or "bytes=0-")[6:-1])
        self.send_response(416 if start >= len(body) else 206 if start else 200)
        self.send_header("Content-Length", str(len(body[start:])))
        self.end_headers()
        self.wfile.write(body[start:][: server.hangs_up_after])

    def bucket_page(self, query):
        """ListObjectsV2, with one key a page."""
        keys = sorted(key for key in self.server.files if key[1:].startswith(query["prefix"][0]))
        at = int(query.get("continuation-token", ["0"])[0])
        digest = hashlib.md5(self.server.files[keys[at]]).hexdigest()
        more = f"<NextContinuationToken>{at + 1}</NextContinuationToken>" * (at + 1 < len(keys))
        return (
            '<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/"><Contents>'
            f"<Key>{keys[at][1:]}</Key><ETag>&quot;{digest}&quot;</ETag></Contents>{more}"
            "</ListBucketResult>"
        ).encode()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        sums = "".join(f"{hashlib.sha256(b).hexdigest()} {name}\n" for name, b in FILES.items())
        server.files = {DEMO + name: body for name, body in FILES.items()}
        server.files[DEMO + "SHA256SUMS.txt"] = sums.encode()
        server.requests, server.has_ranges, server.hangs_up_after = [], True, None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_it_shows_the_licence_and_fetches_each_file_once(server, tmp_path):
    arguments = ["download", "mimic4-demo", str(tmp_path), "--mirror", server.url]
    output = CliRunner().invoke(main, arguments, catch_exceptions=False).output
    assert "Open Database License" in output
    assert f"--source mimic4={tmp_path}" in output
    assert contents(tmp_path) == FILES | {"SHA256SUMS.txt": server.files[DEMO + "SHA256SUMS.txt"]}
    server.requests.clear()
    download("mimic4-demo", tmp_path, server.url)
    assert server.requests == [(DEMO + "SHA256SUMS.txt", None)]


def test_the_command_offers_every_data_set():
    assert list(main.commands["download"].params[0].type.choices) == list(DATA_SETS)


@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_broken_download_cannot_be_built_and_resumes(server, tmp_path, has_ranges):
    server.hangs_up_after, server.has_ranges = 2**17, has_ranges
    with pytest.raises(SepsismartError, match="again to resume"):
        download("mimic4-demo", tmp_path, server.url)
    with pytest.raises(SepsismartError, match="did not finish"):
        SourceFolder(tmp_path)
    kept = (tmp_path / "icu/chartevents.csv.gz.part").stat().st_size
    assert kept == 2**17 * (3 if has_ranges else 1)
    server.hangs_up_after = None
    download("mimic4-demo", tmp_path, server.url)
    assert (DEMO + "icu/chartevents.csv.gz", f"bytes={kept}-") in server.requests
    assert set(contents(tmp_path)) == {*FILES, "SHA256SUMS.txt"}
    assert (tmp_path / "icu/chartevents.csv.gz").read_bytes() == LARGE


@pytest.mark.parametrize("partial", [b"wrong start", LARGE, LARGE + b"!"], ids=len)
def test_a_wrong_or_complete_partial_file_is_put_right(server, tmp_path, partial):
    (tmp_path / "icu").mkdir()
    (tmp_path / "icu/chartevents.csv.gz.part").write_bytes(partial)
    download("mimic4-demo", tmp_path, server.url)
    assert (tmp_path / "icu/chartevents.csv.gz").read_bytes() == LARGE


def test_a_file_that_misses_its_checksum_is_not_kept(server, tmp_path):
    server.files[DEMO + "LICENSE.txt"] = b"other terms"
    with pytest.raises(SepsismartError, match=r"LICENSE\.txt does not match"):
        download("mimic4-demo", tmp_path, server.url)
    assert not list(tmp_path.glob("LICENSE*"))


def test_the_user_s_own_file_is_never_overwritten(server, tmp_path):
    (tmp_path / "LICENSE.txt").write_bytes(b"mine")
    with pytest.raises(SepsismartError, match="left as it is"):
        download("mimic4-demo", tmp_path, server.url)
    assert contents(tmp_path) == {"LICENSE.txt": b"mine"}


def test_a_listed_path_outside_the_folder_is_refused(server, tmp_path):
    server.files[DEMO + "SHA256SUMS.txt"] = f"{'0' * 64} ../outside.txt\n".encode()
    with pytest.raises(SepsismartError, match="outside the folder"):
        download("mimic4-demo", tmp_path / "data", server.url)
    assert not contents(tmp_path)


def test_a_data_set_that_is_not_there_is_reported(server, tmp_path):
    with pytest.raises(SepsismartError, match="404"):
        download("eicu-demo", tmp_path, server.url)


def test_the_challenge_comes_from_the_pages_of_the_bucket(server, tmp_path):
    records = {f"training/training_set{site}/p{site}.psv": site.encode() for site in "AB"}
    listed = records | {"diagram.svg": b"unused"}
    server.files |= {f"/{CHALLENGE}{name}": body for name, body in listed.items()}
    download("challenge2019", tmp_path, server.url)
    assert contents(tmp_path) == records

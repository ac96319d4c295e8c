"""The four open data sets, from PhysioNet: verified, and resumed where they stopped."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote
from xml.etree import ElementTree

import requests
from requests.adapters import HTTPAdapter, Retry
from rich.console import Console
from rich.progress import DownloadColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from sepsismart.errors import SepsismartError
from sepsismart.ingest.files import CHECKSUMS, UNFINISHED_MARK, parse_checksums
from sepsismart.writing import private_folder

PHYSIONET = "https://physionet.org/files"
PHYSIONET_BUCKET = "https://physionet-open.s3.amazonaws.com"
LICENCE = "LICENSE.txt"

_ODBL = "Open Data Commons Open Database License 1.0"
_CONNECTIONS = 8
_TIMEOUT_SECONDS = 60
_ATTEMPTS = 3


@dataclass(frozen=True)
class DataSet:
    kind: str
    path: str
    credit: str
    licence: str
    # The Challenge's checksum list omits the records. The bucket lists each one, with its MD5.
    is_in_bucket: bool = False


DATA_SETS = {
    "mimic3-demo": DataSet(
        "mimic3",
        "mimiciii-demo/1.4",
        "MIMIC-III Demo 1.4, by Johnson, Pollard and Mark (doi:10.13026/C2HM2Q)",
        _ODBL,
    ),
    "mimic4-demo": DataSet(
        "mimic4",
        "mimic-iv-demo/2.2",
        "MIMIC-IV Demo 2.2, by Johnson et al. (doi:10.13026/dp1f-ex47)",
        _ODBL,
    ),
    "eicu-demo": DataSet(
        "eicu",
        "eicu-crd-demo/2.0.1",
        "eICU Demo 2.0.1, by Johnson, Pollard, Badawi and Raffa (doi:10.13026/4mxk-na84)",
        _ODBL,
    ),
    "challenge2019": DataSet(
        "challenge2019",
        "challenge-2019/1.0.0",
        "PhysioNet Challenge 2019, by Reyna et al. (doi:10.13026/v64v-d857)",
        "open access, with attribution",
        is_in_bucket=True,
    ),
}


@dataclass(frozen=True)
class _File:
    name: str
    algorithm: str
    digest: str

    def is_at(self, path: Path) -> bool:
        with path.open("rb") as stream:
            hasher = hashlib.new(self.algorithm, usedforsecurity=False)
            return hashlib.file_digest(stream, lambda: hasher).hexdigest() == self.digest


def download(
    name: str, folder: Path, mirror: str | None = None, console: Console | None = None
) -> DataSet:
    """Fills `folder` with the data set. Files that are already there and right are kept."""
    if name not in DATA_SETS:
        raise SepsismartError(f"There is no data set '{name}'. There are: {', '.join(DATA_SETS)}.")
    data_set, console = DATA_SETS[name], console or Console(stderr=True)
    server = (mirror or (PHYSIONET_BUCKET if data_set.is_in_bucket else PHYSIONET)).rstrip("/")
    terms = f"{data_set.credit}\nLicence: {data_set.licence}. Its terms are in {LICENCE}."
    console.out(terms, highlight=False)
    columns = TextColumn("{task.description}"), DownloadColumn(), TimeElapsedColumn()
    with requests.Session() as session, Progress(*columns, console=console) as progress:
        retry = Retry(_ATTEMPTS, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))
        session.mount(server, HTTPAdapter(max_retries=retry, pool_maxsize=_CONNECTIONS))
        # Offsets must count the file's own bytes, not those of a compressed transfer.
        session.headers["Accept-Encoding"] = "identity"
        task = progress.add_task("listing", total=None)
        try:
            _Download(session, server, data_set, folder, progress, task).run()
        except requests.RequestException as error:
            cause = error if isinstance(error, requests.HTTPError) else "the connection failed"
            raise SepsismartError(
                f"Cannot download from {server}: {cause}. Run the command again to resume."
            ) from error
        except OSError as error:
            raise SepsismartError(f"Cannot write into {folder}: {error.strerror}.") from error
    return data_set


@dataclass(frozen=True)
class _Download:
    session: requests.Session
    server: str
    data_set: DataSet
    folder: Path
    progress: Progress
    task: TaskID

    def run(self) -> None:
        files = list(self._list_bucket() if self.data_set.is_in_bucket else self._list_checksums())
        if not files:
            raise SepsismartError(f"{self.server} lists no files for {self.data_set.path}.")
        missing = [file for file in files if not self._is_there(file)]
        private_folder(self.folder)
        # Half of the Challenge's files would otherwise build, and look like a whole data set.
        mark = self.folder / UNFINISHED_MARK
        mark.write_text("Run `sepsismart download` again to finish this folder.\n")
        pool = ThreadPoolExecutor(_CONNECTIONS)
        try:
            for done, _ in enumerate(pool.map(self._fetch, missing), len(files) - len(missing) + 1):
                self.progress.update(self.task, description=f"{done:,} of {len(files):,} files")
        finally:
            pool.shutdown(cancel_futures=True)
        self.progress.update(self.task, description=f"{len(files):,} files verified")
        mark.unlink()

    def _url(self, name: str) -> str:
        return f"{self.server}/{self.data_set.path}/{quote(name)}"

    def _read(self, url: str, **query: str) -> bytes:
        response = self.session.get(url, params=query, timeout=_TIMEOUT_SECONDS)
        response.raise_for_status()
        return response.content

    def _list_checksums(self) -> Iterator[_File]:
        listing = self._read(self._url(CHECKSUMS))
        digests = parse_checksums(listing.decode(errors="replace"))
        for name, digest in digests.items():
            # The eICU demo carries a second copy of itself, as an SQLite file.
            if not name.startswith("sqlite/"):
                yield _File(name, "sha256", digest)
        if digests:
            yield _File(CHECKSUMS, "sha256", hashlib.sha256(listing).hexdigest())

    def _list_bucket(self) -> Iterator[_File]:
        prefix = f"{self.data_set.path}/"
        query = {"list-type": "2", "prefix": prefix}
        while True:
            try:
                page = ElementTree.fromstring(self._read(f"{self.server}/", **query))
            except ElementTree.ParseError as error:
                raise SepsismartError(f"{self.server} does not answer as a bucket.") from error
            for entry in page.iterfind("{*}Contents"):
                name = entry.findtext("{*}Key", "").removeprefix(prefix)
                if name == LICENCE or (name.startswith("training/") and name.endswith(".psv")):
                    yield _File(name, "md5", entry.findtext("{*}ETag", "").strip('"'))
            if not (token := page.findtext("{*}NextContinuationToken")):
                return
            query["continuation-token"] = token

    def _is_there(self, file: _File) -> bool:
        name = PurePosixPath(file.name)
        if name.is_absolute() or ".." in name.parts or set(file.name) & set("\\:"):
            raise SepsismartError(
                f"{self.server} lists {file.name}, which lies outside the folder."
            )
        target = self.folder / name
        if target.exists() and not file.is_at(target):
            raise SepsismartError(
                f"{target} is not the publisher's file, and is left as it is. "
                "Move or delete it, or choose another folder."
            )
        return target.exists()

    def _fetch(self, file: _File) -> None:
        target = self.folder / file.name
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f"{target.name}.part")
        for attempt in range(1, _ATTEMPTS + 1):
            partial.touch(mode=0o600)
            try:
                self._append(file, partial)
            except requests.exceptions.ChunkedEncodingError:
                if attempt == _ATTEMPTS:
                    raise
                continue
            if file.is_at(partial):
                partial.replace(target)
                return
            partial.unlink()
        raise SepsismartError(
            f"{self._url(file.name)} does not match its published checksum, and was not kept."
        )

    def _append(self, file: _File, partial: Path) -> None:
        offset = partial.stat().st_size
        headers = {"Range": f"bytes={offset}-"} if offset else {}
        with self.session.get(
            self._url(file.name), headers=headers, stream=True, timeout=_TIMEOUT_SECONDS
        ) as response:
            if offset and response.status_code == requests.codes.range_not_satisfiable:
                return
            response.raise_for_status()
            is_resumed = response.status_code == requests.codes.partial_content
            with partial.open("ab" if is_resumed else "wb") as out:
                for block in response.iter_content(1 << 16):
                    out.write(block)
                    self.progress.advance(self.task, len(block))

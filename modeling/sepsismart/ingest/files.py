"""Finding a table's files, and making sure that they are whole."""

import glob
import hashlib
import re
import struct
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import cast

from isal import igzip, isal_zlib

from sepsismart.errors import SepsismartError
from sepsismart.ingest.schema import Table, TablesManifest
from sepsismart.ingest.sheets import workbook_sheets
from sepsismart.ingest.words import word_key

CHECKSUMS = "SHA256SUMS.txt"
SYNTHETIC_MARK = "SYNTHETIC.txt"
UNFINISHED_MARK = "UNFINISHED_DOWNLOAD.txt"
# isal's type stub takes its error class for an instance.
GZIP_ERRORS = (EOFError, igzip.BadGzipFile, cast(type[Exception], isal_zlib.error))

WORKBOOKS = (".xlsx", ".xlsm")
_NO_DATA = re.compile(
    r"[._~].*|(readme|licen[cs]e|changelog|sha256sums|synthetic|origin)\b.*|.*\.(ya?ml|md|html?)",
    re.IGNORECASE,
)
_DATA_FILE = re.compile(r"(.+)\.((csv|tsv|psv|txt)(\.gz)?|parquet|xls[xm])", re.IGNORECASE)


def stem(file: Path) -> str | None:
    """The name of a data file without its extensions; None for any other file."""
    match = _DATA_FILE.fullmatch(file.name)
    # Excel keeps a ~$ file beside a workbook that is open.
    return match[1] if match and not file.name.startswith((".", "_", "~$")) else None


def sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def checksum(file: Path, length: int) -> int:
    """The CRC-32 of a file's first bytes. Unlike a digest, it can be continued after a restart."""
    value = 0
    with file.open("rb") as data:
        while block := data.read(min(1 << 22, length - data.tell())):
            value = isal_zlib.crc32(block, value)
    return value


def parse_checksums(text: str) -> dict[str, str]:
    """Each file that the output of `sha256sum` names, with its digest."""
    lines = re.findall(r"^([0-9a-fA-F]{64}) [ *]?(?:\./)?(.+?)\r?$", text, re.MULTILINE)
    return {name: digest.lower() for digest, name in lines}


def verify_gzip(file: Path) -> None:
    if file.suffix.lower() != ".gz":
        return
    try:
        with igzip.open(file) as stream:
            while stream.read(1 << 22):
                pass
    except GZIP_ERRORS as error:
        raise damaged_gzip(file, error) from error


def damaged_gzip(file: Path, error: Exception) -> SepsismartError:
    is_cut = isinstance(error, EOFError)
    fault = "ends in the middle of its compressed data" if is_cut else "has damaged compressed data"
    return SepsismartError(f"{file} {fault}. Download it again.")


def one_file(path: Path) -> Path:
    """The file itself, or the one data file in a folder."""
    if not path.exists():
        raise SepsismartError(f"{path} does not exist. Give the file, or its folder.")
    files = [f for f in data_files(path) if f.suffix.lower() != ".txt"] if path.is_dir() else [path]
    if len(files) != 1:
        raise SepsismartError(
            f"{path} should hold one CSV, xlsx or Parquet file, but holds "
            f"{', '.join(file.name for file in files[:5]) or 'none'}. Give the file's own path."
        )
    return files[0]


def data_files(folder: Path) -> list[Path]:
    return sorted(filter(stem, folder.iterdir()))


class SourceFolder:
    """A folder with a file for each table, or a workbook with a sheet for each."""

    def __init__(self, path: Path) -> None:
        self.sheets: dict[str, Path] = {}
        if path.is_file() and path.suffix.lower() in WORKBOOKS:
            self._titles = [sheet.name for sheet in workbook_sheets(path)]
            self.sheets = {word_key(title): path for title in self._titles}
            path = path.parent
        if not path.is_dir():
            fault = "is a file; give the folder that holds the tables" if path.exists() else None
            raise SepsismartError(f"{path} {fault or 'does not exist'}.")
        # The Challenge's records lie one and two folders below the download's.
        for folder in (path, *path.absolute().parents[:2]):
            if (folder / UNFINISHED_MARK).exists():
                raise SepsismartError(
                    f"The download into {folder} did not finish. Run `sepsismart download` again."
                )
        self.path = path

    def find(self, name: str, table: Table) -> list[Path]:
        """The table's file, or its many files. An optional table that is missing has none."""
        names = table.file or [name]
        if self.sheets:
            found = [self.sheets[key] for key in map(word_key, names) if key in self.sheets][:1]
            wanted = f"sheet {names[0]} in the workbook"
        elif table.pattern:
            found, wanted = self._matching(table.pattern, table), table.pattern
        else:
            found = self._named({name.lower() for name in names}, table.folder)
            wanted = f"{names[0]}.csv, .csv.gz, .xlsx or .parquet"
        if not found and not table.optional:
            where = f" or its folder {table.folder}" if table.folder else ""
            raise SepsismartError(
                f"There is no {wanted}, in any letter case, in {self.path}{where}. "
                f"The table {name} is required."
            )
        return found

    def unread(self, manifest: TablesManifest, found: dict[str, list[Path]]) -> list[str]:
        """The sheets, files and whole folders that are part of none of the tables `found`."""
        if self.sheets:
            read = {word_key(n) for name, t in manifest.tables.items() for n in t.file or [name]}
            return [f"sheet {title}" for title in self._titles if word_key(title) not in read]
        files = {file for own in found.values() for file in own}
        folders = {
            self.path,
            *(p for parent in {f.parent for f in files} for p in (parent, *parent.parents)),
        }
        return sorted(
            entry.relative_to(self.path).as_posix() + "/" * entry.is_dir()
            for folder in folders
            if folder.is_relative_to(self.path)
            for entry in folder.iterdir()
            if entry not in files and entry not in folders and not _NO_DATA.fullmatch(entry.name)
            if not (entry.suffix == ".gz" and entry.with_suffix("") in files)
        )

    def everything(self) -> list[Path]:
        return [self.path / name for name in self._glob("**")]

    @property
    def _glob(self) -> Callable[[str], list[str]]:
        # Unlike Path.glob, this follows links to folders and leaves out hidden files.
        return partial(glob.glob, root_dir=self.path, recursive=True)

    def _matching(self, pattern: str, table: Table) -> list[Path]:
        """The files that the pattern names, or else those that differ only in their format."""
        find = self._glob
        others = _any_case(re.sub(r"\.\w+$", ".*", pattern))
        names = find(_any_case(pattern)) or [name for name in find(others) if stem(Path(name))]
        found, seen = sorted(self.path / name for name in names), dict[tuple, Path]()
        origins = {column.made_from for column in table.columns.values()}
        for file in found if "file_stem" in origins else ():
            record = (file.parent.name * ("file_folder" in origins), stem(file) or file.stem)
            if seen.setdefault(record, file) != file:
                raise SepsismartError(f"{seen[record]} and {file} are the same record. Keep one.")
        return found

    def _named(self, names: set[str], subfolder: str | None) -> list[Path]:
        entries = list(self.path.iterdir())
        for entry in list(entries):
            if subfolder and entry.name.lower() == subfolder.lower() and entry.is_dir():
                entries += entry.iterdir()
        matches = sorted(
            entry
            for entry in entries
            if entry.name.lower() in names or (stem(entry) or "").lower() in names
        )
        # Unpacking a download leaves X.csv beside X.csv.gz.
        is_pair = len(matches) == 2 and f"{matches[0]}.gz" == str(matches[1])
        if is_pair and _is_unpacked_copy(*matches):
            return matches[:1]
        if len(matches) > 1:
            raise SepsismartError(
                f"{matches[0]} and {matches[1]} are the same table, and may differ. Keep one."
            )
        if matches and matches[0].is_dir():
            return data_files(matches[0])
        return matches

    def digest(self, file: Path, find: Callable[[Path], str] = sha256) -> str:
        """The file's SHA-256, which must be the publisher's where a checksum list names it."""
        digest, published = find(file), self.published_digest(file)
        if published not in (None, digest) and not _has_gained_a_newline(file, published):
            raise SepsismartError(
                f"{file} does not match its checksum in {CHECKSUMS}. Download it again, or, "
                f"if you changed it on purpose, delete its line from {CHECKSUMS}."
            )
        return digest

    def published_digest(self, file: Path) -> str | None:
        return self._checksums.get(file.relative_to(self.path).as_posix().lower())

    @cached_property
    def _checksums(self) -> dict[str, str]:
        listing = self.path / CHECKSUMS
        text = listing.read_text("utf-8-sig", errors="replace") if listing.is_file() else ""
        return {name.lower(): digest for name, digest in parse_checksums(text).items()}


def _has_gained_a_newline(file: Path, digest: str | None) -> bool:
    """Editors and git hooks end a JSON file with one, which changes nothing that it says."""
    is_json = file.suffix.lower() == ".json"
    return is_json and hashlib.sha256(file.read_bytes().rstrip()).hexdigest() == digest


def _is_unpacked_copy(plain: Path, packed: Path) -> bool:
    """A gzip ends with the CRC and the size of what it holds, so it need not be unpacked."""
    size = plain.stat().st_size
    with packed.open("rb") as stream:
        stream.seek(max(0, packed.stat().st_size - 8))
        return stream.read() == struct.pack("<II", checksum(plain, size), size % 2**32)


def _any_case(pattern: str) -> str:
    return re.sub(
        r"\[.*?\]|([a-zA-Z])",
        lambda match: f"[{match[1].lower()}{match[1].upper()}]" if match[1] else match[0],
        pattern,
    )

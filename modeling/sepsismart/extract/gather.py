"""Many small files, one for each patient, joined into one file that DuckDB reads quickly.

DuckDB spends some 3 ms and much memory on every file it opens, and there may be tens of thousands.
"""

import csv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from sepsismart.errors import SepsismartError
from sepsismart.extract.files import stem
from sepsismart.extract.header import Header, open_text, read_header
from sepsismart.extract.manifest import Table

# What each gathered row starts with: its file's number, stem and folder, and its line in that file.
FILE_NUMBER, FILE_STEM, FILE_FOLDER, LINE = range(4)


class Malformed(SepsismartError):
    """A file does not split into rows and fields."""


def gather(
    files: Sequence[Path],
    table: Table,
    encoding: str,
    into: Path,
    report: Callable[[float], None],
) -> Header:
    columns = list(table.headers)
    seen: dict[str, Path] = {}
    has_folders = any(column.made_from == "file_folder" for column in table.columns.values())
    with open_text(files[0], encoding) as text:
        # The separator is kept, since it tells what the decimal mark is.
        separator = read_header(text, files[0], table).separator
    with into.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, delimiter=separator, lineterminator="\r\n")
        writer.writerow(["file", "stem", "folder", "line", *columns])
        for number, file in enumerate(files):
            name, folder = stem(file) or file.stem, file.absolute().parent.name
            key = f"{folder}/{name}" if has_folders else name
            if seen.setdefault(key, file) != file:
                raise SepsismartError(f"{seen[key]} and {file} are the same record. Keep one.")
            with open_text(file, encoding) as text:
                header = read_header(text, file, table)
                # A column that this file lacks is read from an empty field at the row's end.
                positions = [header.positions.get(column, -1) for column in columns]
                for line, row in _rows(text, file, header):
                    row.append("")
                    writer.writerow([number, name, folder, line, *map(row.__getitem__, positions)])
            report(number / len(files))
    places = {column: place for place, column in enumerate(columns, LINE + 1)}
    return Header(0, separator, LINE + 1 + len(columns), places)


def _rows(text: TextIO, file: Path, header: Header) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(text, delimiter=header.separator, strict=True)
    line = header.lines_above + 2
    try:
        for row in reader:
            if any(map(str.strip, row)):
                if len(row) != header.width:
                    raise uneven_row(file, line, len(row), header.width)
                yield line, row
            line = header.lines_above + 2 + reader.line_num
    except csv.Error as error:
        raise unclosed_quote(file, line) from error


def unclosed_quote(file: Path, line: object) -> Malformed:
    return Malformed(
        f"{file}, line {line}: a quoted value is not closed. Either the file was cut short, "
        'or a quote inside the value is not doubled ("").'
    )


def uneven_row(file: Path, line: object, found: int, width: int) -> Malformed:
    if found < width:
        return Malformed(
            f"{file}, line {line}: {found} fields where the header has {width}. "
            "If that is the last line, the file was cut short: copy or download it again."
        )
    return Malformed(
        f"{file}, line {line}: more fields than the header's {width}. "
        "A value that holds the separator must be in double quotes."
    )

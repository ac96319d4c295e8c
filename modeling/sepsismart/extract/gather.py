"""Many small files, one for each patient, joined into one file that converts in large blocks."""

import csv
from collections.abc import Sequence
from pathlib import Path

from sepsismart.errors import SepsismartError
from sepsismart.extract.delimited import Delimited, Report
from sepsismart.extract.files import stem
from sepsismart.extract.header import Header, open_text, read_header
from sepsismart.extract.manifest import Table

# What each gathered row starts with: its file's number, stem and folder, and its line in that file.
PLACE = FILE_NUMBER, FILE_STEM, FILE_FOLDER, LINE = (0, 1, 2, 3)


def gather(
    files: Sequence[Path],
    table: Table,
    encoding: str,
    into: Path,
    report: Report,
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
                first = header.lines_above + 2
                for line, row in Delimited(file, header, encoding).rows(text.read(), first):
                    row.append("")
                    writer.writerow([number, name, folder, line, *map(row.__getitem__, positions)])
            report(number / len(files))
    places = {column: place for place, column in enumerate(columns, LINE + 1)}
    return Header(0, separator, LINE + 1 + len(columns), places)

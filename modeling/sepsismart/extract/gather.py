"""Many small files, one for each patient, joined into one file that DuckDB reads quickly.

DuckDB spends some 3 ms and much memory on every file it opens, and there may be tens of thousands.
"""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path

from sepsismart.errors import SepsismartError
from sepsismart.extract.files import stem
from sepsismart.extract.header import Header, open_text, read_header
from sepsismart.extract.manifest import Table

# What each gathered row starts with: its file's number, stem and folder, and its line in that file.
FILE_NUMBER, FILE_STEM, FILE_FOLDER, LINE = range(4)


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
    with into.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, lineterminator="\n")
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
                reader = csv.reader(text, delimiter=header.separator, strict=True)
                for row in reader:
                    line = header.lines_above + 1 + reader.line_num
                    if not any(row):
                        continue
                    if len(row) != header.width:
                        raise uneven_row(file, line, len(row), header.width)
                    row.append("")
                    writer.writerow([number, name, folder, line, *map(row.__getitem__, positions)])
            report(number / len(files))
    first = LINE + 1
    return Header(0, ",", first + len(columns), {c: first + i for i, c in enumerate(columns)})


def uneven_row(file: Path, line: object, found: int | None, width: int) -> SepsismartError:
    if found is not None and found < width:
        return SepsismartError(
            f"{file}, line {line}: {found} fields where the header has {width}. "
            "If that is the last line, the file was cut short: copy or download it again."
        )
    return SepsismartError(
        f"{file}, line {line}: more fields than the header's {width}. "
        "A value that holds the separator must be in double quotes."
    )

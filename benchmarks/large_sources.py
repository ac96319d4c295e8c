"""Makes input of full size by repeating patients under new ids. It says nothing about accuracy.

python benchmarks/large_sources.py mimic3 DEMO_DIR OUT --copies 450 [--copies-a-file 5]
    [--scattered]
python benchmarks/large_sources.py night DEMO_DIR OUT --copies 450
python benchmarks/large_sources.py eicu OUT --copies 106
"""

import argparse
import math
import shutil
import tempfile
from pathlib import Path

import polars as pl
from isal import igzip

from sepsismart.synthetic import simulate, write_eicu

ID_COLUMNS = {"subject_id", "hadm_id", "icustay_id", "patientunitstayid"}
ID_COLUMNS |= {"patienthealthsystemstayid", "stay_id", "specimen_id", "pharmacy_id"}
ID_STEP = 10_000_000
# Multiplying by one of these, modulo a prime above every id, gives each id another, far away.
SCATTER, PRIME = {"hadm_id": 1_103_515_245, "icustay_id": 1_664_525_017}, 4_999_999_937
MOST_ROWS = 1_000_000
YEAR_MINUTES = 365 * 1440
CHARTED_ALL_YEAR = {"vitalperiodic", "vitalaperiodic", "nursecharting", "lab", "intakeoutput"}


def repeat(
    rows: pl.DataFrame,
    target: Path,
    turns: range,
    extra: pl.DataFrame | None = None,
    is_scattered: bool = False,
) -> int:
    """Appends the copies. With `extra`, any stretch of the file holds rows of every copy."""
    copies, is_new = turns.stop, not target.exists()
    ids = [name for name in rows.columns if name.lower() in ID_COLUMNS]
    has_row_id = rows.columns[0] not in ids
    if extra is not None:
        rows = rows.sample(fraction=1, shuffle=True, seed=0)
    rows = rows.with_columns(pl.col(ids).cast(pl.Int64))
    place, first_id, written = pl.int_range(pl.len()), turns.start * MOST_ROWS + 1, 0
    with igzip.open(target, "ab", compresslevel=2) as out:
        for turn in turns:
            copy = pl.lit(turn) if extra is None else (place + turn) % copies
            part = rows.with_columns(pl.col(ids) + copy.cast(pl.Int64) * ID_STEP)
            for name in SCATTER.keys() & ids if is_scattered else ():
                part = part.with_columns(pl.col(name) * SCATTER[name] % PRIME)
            if "uniquepid" in rows.columns:
                part = part.with_columns(uniquepid=pl.format("{}-{}", "uniquepid", copy))
            if extra is not None:
                part = pl.concat([part, extra.gather_every(copies, turn).cast(part.schema)])
            if has_row_id:
                part = part.with_columns((place + first_id + written).alias(rows.columns[0]))
            out.write(part.write_csv(include_header=is_new and turn == turns.start).encode())
            written += part.height
    return written


def year_long_stay(name: str, rows: pl.DataFrame, stay: dict[str, str]) -> pl.DataFrame:
    """One more stay, whose charts repeat those of `stay` for a year."""
    own = rows.filter(pl.col("patientunitstayid") == stay["patientunitstayid"])
    own = own.with_columns(patientunitstayid=pl.lit("1"))
    if name == "patient":
        end, one = pl.lit(str(YEAR_MINUTES)), pl.lit("1")
        own = own.with_columns(unitdischargeoffset=end, hospitaldischargeoffset=end)
        return own.with_columns(patienthealthsystemstayid=one, uniquepid=one)
    if name not in CHARTED_ALL_YEAR:
        return own
    offsets = pl.col("^.*offset$").cast(pl.Int64)
    shifts = range(0, YEAR_MINUTES, int(stay["unitdischargeoffset"]))
    return pl.concat(own.with_columns((offsets + shift).cast(pl.String)) for shift in shifts)


def enlarge(
    source: Path,
    target: Path,
    copies: int,
    is_skewed: bool,
    a_file: int = 0,
    is_scattered: bool = False,
) -> None:
    target.mkdir(parents=True)
    if is_skewed:
        stays = pl.read_csv(source / "patient.csv", infer_schema=False)
        longest = stays.sort(pl.col("unitdischargeoffset").cast(pl.Int64)).row(-1, named=True)
    for file in sorted(source.glob("*.csv*")):
        name, rows = file.name.split(".")[0], pl.read_csv(file, infer_schema=False)
        if not ID_COLUMNS.intersection(map(str.lower, rows.columns)):
            shutil.copyfile(file, target / file.name)
            continue
        extra = year_long_stay(name.lower(), rows, longest) if is_skewed else None
        if not a_file:
            written = repeat(rows, target / f"{name}.csv.gz", range(copies), extra, is_scattered)
        else:
            (target / name).mkdir()
            written = sum(
                repeat(
                    rows,
                    target / name / f"{first:05}.csv.gz",
                    range(copies)[first:][:a_file],
                    None,
                    is_scattered,
                )
                for first in range(0, copies, a_file)
            )
        print(f"{name:<24} {written:>12,} rows")


def add_a_night(demo: Path, target: Path, copies: int) -> None:
    """New patients, and corrected results of the latest ones: each 0.5% of the encounters."""
    patients = pl.read_csv(demo / "PATIENTS.csv.gz", infer_schema=False)["subject_id"]
    share = copies / 200
    # Each night's patients need ids of their own.
    first = copies + len(list(target.glob("night-*"))) * math.ceil(share)
    (target / f"night-{first}").touch()
    for file in sorted(demo.glob("*.csv*")):
        name, rows = file.name.split(".")[0], pl.read_csv(file, infer_schema=False)
        if "subject_id" not in rows.columns or rows.is_empty():
            continue
        some = patients.head(round(len(patients) * share / math.ceil(share)))
        rows = rows.filter(pl.col("subject_id").is_in(some.implode()))
        is_split = (target / name).is_dir()
        out = target / name / f"{first:05}.csv.gz" if is_split else target / f"{name}.csv.gz"
        if name == "LABEVENTS":
            old = [f for f in sorted(out.parent.iterdir()) if f.name < f"{copies:05}"]
            correct(old[-1] if is_split else out, round(len(patients) * share))
        repeat(rows, out, range(first, first + math.ceil(share)))


def correct(file: Path, patients: int) -> None:
    """Changes the first result of so many of the file's patients."""
    rows = pl.read_csv(file, infer_schema=False)
    chosen = rows["subject_id"].unique(maintain_order=True).tail(patients).implode()
    is_first = pl.col("subject_id").is_in(chosen) & pl.col("subject_id").is_first_distinct()
    value = pl.col("valuenum").cast(pl.Float64).fill_null(0) + 1
    rows = rows.with_columns(valuenum=pl.when(is_first).then(value.cast(str)).otherwise("valuenum"))
    with igzip.open(file, "wb", compresslevel=2) as out:
        out.write(rows.write_csv().encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    kinds = parser.add_subparsers(dest="kind", required=True)
    mimic3, night, eicu = map(kinds.add_parser, ("mimic3", "night", "eicu"))
    for kind in (mimic3, night):
        kind.add_argument("demo", type=Path)
    mimic3.add_argument("--copies-a-file", type=int, default=0, help="makes each table a folder")
    mimic3.add_argument(
        "--scattered",
        action="store_true",
        help="puts ids in no order, as the real database has them",
    )
    for kind, copies in ((mimic3, 45), (night, 45), (eicu, 106)):
        kind.add_argument("out", type=Path)
        kind.add_argument("--copies", type=int, default=copies)
    arguments = parser.parse_args()
    if arguments.kind == "mimic3":
        enlarge(
            arguments.demo,
            arguments.out,
            arguments.copies,
            False,
            arguments.copies_a_file,
            arguments.scattered,
        )
        return
    if arguments.kind == "night":
        add_a_night(arguments.demo, arguments.out, arguments.copies)
        return
    with tempfile.TemporaryDirectory() as folder:
        base = Path(folder, "eicu")
        write_eicu(simulate(2000, seed=0), base, monitor_minutes=4)
        enlarge(base, arguments.out, arguments.copies, is_skewed=True)
        shutil.copyfile(base / "SYNTHETIC.txt", arguments.out / "SYNTHETIC.txt")


if __name__ == "__main__":
    main()

"""Makes input of full size by repeating patients under new ids. It says nothing about accuracy.

python benchmarks/large_sources.py mimic3 DEMO_DIR OUT --copies 450
python benchmarks/large_sources.py eicu OUT --copies 106
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import polars as pl
from isal import igzip

from sepsismart.synthetic import simulate, write_eicu

ID_COLUMNS = {"subject_id", "hadm_id", "icustay_id", "patientunitstayid"}
ID_COLUMNS |= {"patienthealthsystemstayid", "stay_id", "specimen_id", "pharmacy_id"}
ID_STEP = 10_000_000
YEAR_MINUTES = 365 * 1440
CHARTED_ALL_YEAR = {"vitalperiodic", "vitalaperiodic", "nursecharting", "lab", "intakeoutput"}


def repeat(rows: pl.DataFrame, target: Path, copies: int, extra: pl.DataFrame | None) -> int:
    """With `extra`, the rows are in no order: any stretch of the file holds every copy."""
    ids = [name for name in rows.columns if name.lower() in ID_COLUMNS]
    has_row_id = rows.columns[0] not in ids
    if extra is not None:
        rows = rows.sample(fraction=1, shuffle=True, seed=0)
    rows = rows.with_columns(pl.col(ids).cast(pl.Int64))
    place, written = pl.int_range(pl.len()), 0
    with igzip.open(target, "wb", compresslevel=2) as out:
        for turn in range(copies):
            copy = pl.lit(turn) if extra is None else (place + turn) % copies
            part = rows.with_columns(pl.col(ids) + copy.cast(pl.Int64) * ID_STEP)
            if "uniquepid" in rows.columns:
                part = part.with_columns(uniquepid=pl.format("{}-{}", "uniquepid", copy))
            if extra is not None:
                part = pl.concat([part, extra.gather_every(copies, turn).cast(part.schema)])
            if has_row_id:
                part = part.with_columns((place + written + 1).alias(rows.columns[0]))
            out.write(part.write_csv(include_header=turn == 0).encode())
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


def enlarge(source: Path, target: Path, copies: int, is_skewed: bool) -> None:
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
        print(f"{name:<24} {repeat(rows, target / f'{name}.csv.gz', copies, extra):>12,} rows")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    kinds = parser.add_subparsers(dest="kind", required=True)
    mimic3, eicu = kinds.add_parser("mimic3"), kinds.add_parser("eicu")
    mimic3.add_argument("demo", type=Path)
    for kind, copies in ((mimic3, 45), (eicu, 106)):
        kind.add_argument("out", type=Path)
        kind.add_argument("--copies", type=int, default=copies)
    arguments = parser.parse_args()
    if arguments.kind == "mimic3":
        enlarge(arguments.demo, arguments.out, arguments.copies, is_skewed=False)
        return
    with tempfile.TemporaryDirectory() as folder:
        base = Path(folder, "eicu")
        write_eicu(simulate(2000, seed=0), base, monitor_minutes=4)
        enlarge(base, arguments.out, arguments.copies, is_skewed=True)
        shutil.copyfile(base / "SYNTHETIC.txt", arguments.out / "SYNTHETIC.txt")


if __name__ == "__main__":
    main()

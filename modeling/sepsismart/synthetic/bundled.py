"""The small extract that plain `dbt build` reads.

After a change to a manifest or the generator, remake it: `python -m sepsismart.synthetic.bundled`.
"""

import shutil
import tempfile
from pathlib import Path

import pyarrow.parquet as pq

from sepsismart.bundle import BUNDLE
from sepsismart.ingest import extract
from sepsismart.synthetic.sources import write_sources

ROOT = BUNDLE / "extracts" / "demo"
STAYS, REGISTRY_PATIENTS, SEED = 40, 120, 2


def make_extract(root: Path) -> None:
    with tempfile.TemporaryDirectory() as raw:
        extract(write_sources(Path(raw), STAYS, REGISTRY_PATIENTS, SEED), root)
        shutil.copy(Path(raw, "mimic3", "truth.csv"), root)
    # Extraction compresses for speed. What ships in every wheel is compressed for size.
    for path in root.rglob("*.parquet"):
        table = pq.ParquetFile(path).read()
        pq.write_table(table, path, compression="zstd", compression_level=19, store_schema=False)


if __name__ == "__main__":
    shutil.rmtree(ROOT, ignore_errors=True)
    make_extract(ROOT)

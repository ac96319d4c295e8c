"""Times each SQL query of the cookbook on a warehouse that is already built.

python benchmarks/cookbook.py warehouse.duckdb
"""

import re
import sys
from pathlib import Path

from features import timed
from sepsismart import Store

COOKBOOK = Path(__file__).resolve().parents[1] / "docs" / "cookbook.md"


def main(warehouse: str) -> None:
    with Store(warehouse, "2GB") as store:
        for section in COOKBOOK.read_text("utf-8").split("\n## ")[1:]:
            for query in re.findall(r"(?s)```sql\n(.*?)```", section):
                timed(section.partition("\n")[0][:48], lambda q=query: store.sql(q))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The real demos' most frequent unmapped items, each against its reason in unmapped.yml."""

from fnmatch import fnmatchcase
from pathlib import Path

import pytest
import yaml

REASONS = yaml.safe_load(Path(__file__).with_name("unmapped.yml").read_text())
ITEMS_PER_TABLE = 15
# These tables hold drugs' names, which drug_names.csv sorts, and no items of a dictionary.
FREQUENT = f"""
    select origin, code from quality.unmapped_codes
    where source = ? and reason = 'no concept has this code'
        and origin not in ('prescriptions', 'medication', 'infusiondrug')
    qualify row_number() over (partition by origin order by raw_rows desc, code)
        <= {ITEMS_PER_TABLE}
"""


def is_explained(source, table, code):
    items = [item for items in REASONS[source].get(table, {}).values() for item in items]
    return any(fnmatchcase(code, item) or item.startswith(f"{code} ") for item in items)


@pytest.mark.parametrize("source", REASONS)
def test_a_frequent_item_is_mapped_or_explained(real_store, source):
    frequent = real_store.sql(FREQUENT, [source]).rows()
    assert len(frequent) >= 4 * ITEMS_PER_TABLE
    assert [row for row in frequent if not is_explained(source, *row)] == []

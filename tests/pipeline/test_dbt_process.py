"""What dbt's process does differently from plain dbt must change no SQL."""

import pytest
from dbt.compilation import inject_ctes_into_sql
from dbt.contracts.graph.nodes import InjectedCTE

from sepsismart.warehouse.dbt_process import at_first_word


@pytest.mark.parametrize(
    "sql",
    [
        "select * from a",
        "\n\n-- A remark with select in it.\n-- And another.\nWITH b as (select 1) select * from b",
        "-- with\n  select 1 from (with c as (select 2) select * from c)",
        "with recursive b as (select 1) select * from b",
        "/* with */ with b as (select 1) select * from b",
        "(select 1) union all (select 2)",
    ],
)
def test_ephemeral_models_are_added_as_dbt_adds_them(sql):
    ctes = [InjectedCTE(id=name, sql=f" {name} as (select 1)") for name in "az"]
    assert at_first_word(inject_ctes_into_sql, sql, ctes) == inject_ctes_into_sql(sql, ctes)

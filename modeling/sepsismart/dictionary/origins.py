"""Where a column's values come from: its SQL, its concepts, and each source's raw items."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from sepsismart.dictionary import column_sql
from sepsismart.dictionary.model import Table
from sepsismart.store import Store

# A drug's name is whatever someone typed, so only a code of the map is shown.
_ITEMS = """
    with facts as (
        select source, concept, origin, code, count(*) as facts
        from core.observations where concept is not null group by all
        union all
        select source, concept, origin, code, count(*)
        from core.intervals where concept is not null group by all
    ),
    labels as ({labels})
    select concept, source, origin, known.code, any_value(labels.label), sum(facts)::bigint as facts
    from facts
    left join (select distinct source, code from core.code_map) as known using (source, code)
    left join labels using (source, code)
    group by concept, source, origin, known.code order by concept, source, facts desc, 3, 4
"""


def raw_items(store: Store) -> dict[str, list[tuple[str, str, int]]]:
    """For each concept: the source, the raw table with its item, and how many rows it gave."""
    if not {"core.observations", "core.intervals", "core.code_map"} <= set(store.tables):
        return {}
    labelled = [
        f"select source::text as source, code::text as code, label::text as label from {seed}"
        for seed in store.tables
        if seed.startswith("seeds.codes_") and "label" in store.columns(seed)
    ]
    seeds = " union all ".join([*labelled, "select '' as source, '' as code, '' as label"])
    labels = f"""
        select source, code, min(label) as label
        from (select unnest(string_split(source, ' ')) as source, code, label from ({seeds}))
        group by all
    """
    items = defaultdict(list)
    for concept, source, origin, code, label, facts in store.sql(
        _ITEMS.format(labels=labels)
    ).rows():
        item = f"{origin or ''} {code or 'by name'}".strip() + (f" ({label})" if label else "")
        items[concept].append((source, item, facts))
    return items


def made_from(store: Store) -> dict[str, list[str]]:
    """The concepts that a derived concept or a score can depend on."""
    if "clinical.definition_digests" not in store.tables:
        return {}
    if "concepts" not in store.columns("clinical.definition_digests"):
        return {}
    rows = store.sql("select subject, concepts from clinical.definition_digests").rows()
    return {subject: concepts.split() for subject, concepts in rows if subject != "every_concept"}


def add_compiled_sql(tables: list[Table], store: Store) -> None:
    """Gives each model the SQL that the build ran, and each mart's column its part of that."""
    if "meta.compiled_sql" in store.tables:
        compiled = dict(store.sql("select model, sql from meta.compiled_sql").rows())
        for table in tables:
            if table.package == "sepsismart":
                table.compiled = column_sql.without_gaps(compiled.get(table.name) or table.compiled)
    defined = cache(lambda table: column_sql.expressions(table.compiled))
    names = cache(lambda table: {column.name for column in table.columns})

    def steps(table: Table, name: str) -> Iterator[str]:
        own = defined(table).get(name, [])
        if all(column_sql.reads_own_name(expression, name) for expression in own):
            # Between two tables that have the name, only a guess could choose.
            holders = [parent for parent in _kept_parents(table) if name in names(parent)]
            if len(holders) == 1:
                yield from steps(holders[0], name)
        if own:
            yield "\n".join([f"-- in {table.name}", *dict.fromkeys(own)])

    for table in (table for table in tables if table.layer == "marts" and table.compiled):
        for column in (column for column in table.columns if not column.sql):
            column.sql = "\n".join(steps(table, column.name))


def _kept_parents(table: Table) -> set[Table]:
    """A step that is not kept is part of the compiled SQL of what reads it."""
    return {
        kept
        for parent in table.parents
        for kept in ({parent} if parent.relation else _kept_parents(parent))
    }

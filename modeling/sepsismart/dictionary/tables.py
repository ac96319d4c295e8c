"""Each model and seed, with its columns' meanings and units, and the tables that it reads."""

import re
from collections import defaultdict
from typing import Any

from sepsismart.dictionary import origins
from sepsismart.dictionary.model import Column, Table
from sepsismart.store import Store
from sepsismart.store.marts import HOURLY_MARTS

# These compute the same features as the hourly marts, and do not read them.
_HOURLY_SETS = ("train_onset", "train_later_sepsis")
_OF_AN_HOUR = ("features_static", *HOURLY_MARTS)
_ON_REQUEST = "features_on_request"
_COMPUTED_ON_READING = (*HOURLY_MARTS, *_HOURLY_SETS, _ON_REQUEST)


def describe_tables(manifest: dict[str, Any], store: Store | None) -> list[Table]:
    """Without a warehouse, a table has only the columns that its YAML lists."""
    nodes = {
        key: node
        for key, node in manifest["nodes"].items()
        if node["resource_type"] in ("model", "seed")
    }
    tables = {key: _table(node) for key, node in nodes.items()}
    for key, table in tables.items():
        parents = dict.fromkeys(nodes[key]["depends_on"].get("nodes", []))
        table.parents = [tables[parent] for parent in parents if parent in tables]
        for parent in table.parents:
            parent.children.append(table)
    found = list(tables.values())
    if store is not None:
        known = {table.relation for table in found}
        strangers = [name for name in store.tables if name.startswith("marts.")]
        found += [Table(n[6:], "marts", relation=n) for n in strangers if n not in known]
        _add_built_columns(found, store)
        found += _on_request(store)
        _add_definitions(found, store)
        origins.add_compiled_sql(found, store)
        _add_concepts(found, store)
    return sorted(found, key=lambda table: table.name)


def _table(node: dict[str, Any]) -> Table:
    config, folders = node["config"], node["fqn"][1:-1]
    # What views read is stored in `main`, whatever its layer.
    schema = None if config["schema"] == "main" else config["schema"]
    is_kept = config["materialized"] != "ephemeral"
    return Table(
        name=node["name"],
        layer=schema or (folders[0] if folders else node["schema"]),
        folder=folders[1] if len(folders) > 1 else "",
        description=node["description"].strip() or _opening_comment(node["raw_code"]),
        relation=f"{node['schema']}.{node['alias']}" if is_kept else None,
        file=node["original_file_path"],
        package=node["package_name"],
        sql=node["raw_code"].strip(),
        compiled=node.get("compiled_code") or "",
        columns=[
            Column(name, column["data_type"] or "", column["description"].strip(), _unit(column))
            for name, column in node["columns"].items()
        ],
    )


def _unit(column: dict[str, Any]) -> str:
    return str((column["meta"] | column["config"].get("meta", {})).get("unit", ""))


def _opening_comment(sql: str) -> str:
    without_jinja = re.sub(r"(?m)^\{[{%#].*[}%#]\}$", "", sql).lstrip()
    comment = re.match(r"(--.*\n)*", without_jinja)
    return " ".join(re.sub(r"(?m)^--", "", comment[0] if comment else "").split())


def _add_built_columns(tables: list[Table], store: Store) -> None:
    query = """
        select schema_name || '.' || table_name, estimated_size,
            list([column_name, lower(data_type)] order by column_index)
        from duckdb_columns()
        left join duckdb_tables() using (database_name, schema_name, table_name)
        where database_name = 'warehouse' group by all
    """
    built = {relation: rest for relation, *rest in store.sql(query).rows()}
    catalog = defaultdict(list)
    if "marts.feature_catalog" in store.tables:
        for entry in store.sql("from marts.feature_catalog order by source nulls first").to_dicts():
            catalog[entry["mart"], entry["feature"]].append(entry)
    for table in tables:
        if table.relation not in built:
            table.relation = None
            continue
        table.rows, types = built[table.relation]
        if table.rows is None and table.file and table.relation == f"marts.{table.name}":
            table.rows = store.marts.count(table.name)
        declared = {column.name: column for column in table.columns}
        # A training set copies its features from the marts that it reads.
        homes = [table, *table.ancestors()] if table.name.startswith("train_") else [table]
        marts = [home.name for home in homes if home.layer == "marts"]
        if table.name in _HOURLY_SETS:
            marts = [table.name, *_OF_AN_HOUR]
        table.columns = []
        for name, kind in types:
            if name in declared:
                own = declared[name]
                table.columns.append(Column(name, kind, own.meaning, own.unit))
            else:
                entries = [e for mart in marts for e in catalog.get((mart, name), [])]
                table.columns += _features(name, kind, entries, table) or [Column(name, kind)]


def _on_request(store: Store) -> list[Table]:
    """What no mart has a column for is listed too, or a search would not find it."""
    if "marts.feature_catalog" not in store.tables:
        return []
    entries = store.sql("from feature_catalog where mart = ? order by feature", [_ON_REQUEST])
    about = (
        "No table: these features are computed when `features_at` or a task names them. A concept "
        "takes any statistic and window, and `measurements` or `treatments` has its rows."
    )
    table = Table(_ON_REQUEST, "marts", "features", about)
    for entry in entries.to_dicts():
        table.columns += _features(entry["feature"], "double", [entry], table)
    return [table] if table.columns else []


def _add_definitions(tables: list[Table], store: Store) -> None:
    """Each feature's SQL, after that of the working values which it is made from."""
    if "main.stored_definitions" not in store.tables:
        return
    homes = [t for t in tables if t.layer == "marts" and t.name in _COMPUTED_ON_READING]
    on_request = [c.name for t in homes if t.name == _ON_REQUEST for c in t.columns]
    definitions = store.definitions
    plan = definitions.plan(list(dict.fromkeys([*definitions.catalog_names, *on_request])))
    for column in (column for table in homes for column in table.columns if column.name in plan):
        steps = [column.name]
        for step in steps:
            steps += [n for n in dict.fromkeys(plan[step]["needs"]) if "__" in n and n not in steps]
        steps.sort(key=lambda step: plan[step]["at"])
        column.sql = "\n".join(f"{plan[step]['sql']} as {step};" for step in steps)
        needed = [column.name]
        for step in needed:
            needed += [n for n in dict.fromkeys(plan[step]["needs"]) if n not in needed]
        found = (plan[step].get("concept") for step in needed)
        column.concepts = column.concepts or list(dict.fromkeys(filter(None, found)))


def _add_concepts(tables: list[Table], store: Store) -> None:
    """After a column's own concepts come the inputs of those, or of the score with its name."""
    made_from = origins.made_from(store)
    for column in (c for table in tables if table.layer == "marts" for c in table.columns):
        inputs = [c for name in column.concepts or [column.name] for c in made_from.get(name, [])]
        column.concepts = list(dict.fromkeys([*column.concepts, *inputs]))


def _features(name: str, kind: str, entries: list[dict[str, Any]], table: Table) -> list[Column]:
    """One column for each source that gives the name a meaning of its own."""
    by_source: dict[str | None, Column] = {}
    for entry in entries:
        is_later = entry["known_at"] != "prediction_time"
        if is_later and entry["mart"] != table.name:
            continue
        meaning, unit = entry["description"] or "", entry["unit"] or ""
        column = Column(name, kind, meaning, unit, entry["source"], entry["is_treatment"], is_later)
        column.concepts = [entry["concept"]] if entry["concept"] else []
        by_source.setdefault(entry["source"], column)
    return sorted(by_source.values(), key=lambda column: column.source or "")

"""What an increment does with each model. dbt's graph and the tables' columns tell most of it.

A model's `meta.increment` tells the rest:

- `sum`: counts, to which each patient adds their own.
- `names`: what each name in use means, whoever uses it.
- `whole`: built again from the merged warehouse.
- `judgement`: the same, and since patients' rows follow from it, it must come out as it was.
- `confirmed`: merged like any patient's rows, and then a judgement.

`meta.uncompared` lists columns that depend on the other patients, and that no fact follows from.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sepsismart.engine import identifier
from sepsismart.warehouse.graph import reach

# The columns that tie a table's rows to an encounter, in the order of preference.
OWNERS = [
    ("encounter_key",),
    ("stay_key",),
    ("timeline_key",),
    ("source", "encounter_id"),
    ("source", "stay_id"),
]


@dataclass(frozen=True)
class Table:
    model: str
    name: str
    columns: list[str]
    meta: dict[str, Any]

    @property
    def owner(self) -> tuple[str, ...]:
        return next((owner for owner in OWNERS if set(owner) <= set(self.columns)), ())

    @property
    def compared(self) -> list[str]:
        """The columns that tell whether rows are the same."""
        return [column for column in self.columns if column not in self.meta.get("uncompared", ())]


class Roles:
    """`columns` has those of each table and view in the published warehouse."""

    def __init__(self, manifest: Any, columns: Mapping[tuple[str, str], list[str]]) -> None:
        nodes = manifest["nodes"].items()
        self._nodes = {key: n for key, n in nodes if n["resource_type"] in ("model", "seed")}
        self._parents, self._children = manifest["parent_map"], manifest["child_map"]
        self._sources, self._columns = manifest["sources"], columns
        self._tables = {
            key: Table(
                node["name"],
                f"{identifier(node['schema'])}.{identifier(node['alias'])}",
                columns.get((node["schema"], node["alias"]), []),
                node["config"]["meta"],
            )
            for key, node in self._nodes.items()
            if node["config"]["materialized"] not in ("view", "ephemeral")
        }

    def having(self, *roles: str) -> list[Table]:
        return [self._tables[key] for key in self._keys(*roles)]

    def to_build_after(self) -> list[str]:
        """The models that the changed patients' new rows go through."""
        return self._to_build(self._keys("rows", "confirmed", "sum", "names"))

    def to_build_before(self) -> list[str]:
        """Their old rows need go only as far as the counts, and the rows of no known encounter."""
        core = [key for key in self._keys("rows") if self._nodes[key]["fqn"][1] == "core"]
        return self._to_build([*self._keys("sum"), *core])

    def to_build_last(self, *more: str) -> list[str]:
        """What is built from the merged warehouse, with the views that publishing dropped."""
        views = [
            key
            for key, node in self._nodes.items()
            if node["config"]["materialized"] == "view"
            and ((node["schema"], node["alias"]) not in self._columns or not self._is_ours(key))
        ]
        keys = [*self._keys("whole", "judgement", "confirmed", *more), *views]
        return sorted(self._nodes[key]["name"] for key in keys)

    def _to_build(self, targets: Iterable[str]) -> list[str]:
        copied = set(self._keys("fixed", "judgement"))
        keys = reach(targets, self._parents, lambda key: key not in copied) & self._nodes.keys()
        built = [k for k in keys if self._nodes[k]["config"]["materialized"] != "ephemeral"]
        return sorted(self._nodes[key]["name"] for key in built)

    def _keys(self, *roles: str) -> list[str]:
        return [key for key, role in self._roles.items() if role in roles]

    def _is_ours(self, key: str) -> bool:
        return bool(self._nodes[key]["package_name"] == "sepsismart")

    @cached_property
    def _roles(self) -> dict[str, str]:
        # A user's own model may read an extract without declaring it.
        own = [
            k
            for k, n in self._nodes.items()
            if not self._is_ours(k) and n["resource_type"] == "model"
        ]
        of_data = reach([*self._sources, *own], self._children)
        shared = {
            key
            for key, node in self._nodes.items()
            if self._is_ours(key) and node["fqn"][1] not in ("staging", "adapters")
        }
        roles = {}
        for key, table in self._tables.items():
            usual = (
                "fixed"
                if key not in of_data
                else "rows"
                if key in shared and table.owner
                else "whole"
            )
            roles[key] = table.meta.get("increment", usual)
        read = reach([key for key, role in roles.items() if role == "rows"], self._parents)
        return roles | {
            key: "judgement"
            for key, role in roles.items()
            if role == "whole" and key in read & shared
        }

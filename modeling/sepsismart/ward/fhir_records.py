"""The resources of the patients who are followed, kept flat and in memory, and the adapter's rows.

No resource's own text is kept, and so no name or address.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import polars as pl
import pyarrow as pa

from sepsismart.ingest import fhir, manifest
from sepsismart.ingest.convert import arrow_schema
from sepsismart.ingest.feed_rows import contract
from sepsismart.ingest.schema import TablesManifest
from sepsismart.ward.features import LiveTables
from sepsismart.ward.fhir_client import Resource

TABLES = [name for name in contract() if name != "codes"]
MODELS = [f"{fhir.ADAPTER}__{table}" for table in TABLES]
EVERYONE = ""

_DRUGS = pl.col("resource_type").str.starts_with("Medication")
_IS_ENCOUNTER, _IS_WHOLE = pl.col("resource_type") == "Encounter", pl.col("part") == 1
# The type that a column refers to, in the rows where it does.
_REFERENCES = [
    ("Patient", "patient", _IS_ENCOUNTER),
    ("Encounter", "encounter", ~_IS_ENCOUNTER),
    ("Encounter", "parent", _IS_ENCOUNTER),
    ("Organization", "target", _IS_ENCOUNTER & _IS_WHOLE),
    ("Location", "target", _IS_ENCOUNTER & ~_IS_WHOLE),
    ("Location", "parent", pl.col("resource_type") == "Location"),
    ("Medication", "target", _DRUGS),
    ("MedicationRequest", "parent", pl.col("resource_type") == "MedicationAdministration"),
    ("Specimen", "target", pl.col("resource_type").is_in(["Observation", "DiagnosticReport"])),
]
_BEDS = """
    select locations.*, arg_max(beds.bed, beds.start_minute) as bed
    from adapters.fhir__locations as locations
    left join (
        select encounter_id, bed, coalesce(places.start_minute, visits.start_minute) as start_minute
        from adapters.fhir_places as places join adapters.fhir_visits as visits using (visit_id)
        where places.rejection is null
    ) as beds
        on locations.encounter_id = beds.encounter_id
        and beds.start_minute >= locations.start_minute
        and (beds.start_minute < locations.end_minute) is not false
    group by all
"""


class Key(NamedTuple):
    kind: str
    id: str


def key_of(resource: Resource) -> Key:
    return Key(resource["resourceType"], resource["id"])


def owner_of(resource: Resource) -> str:
    """Its patient's id. A unit or a drug is EVERYONE's."""
    if resource["resourceType"] == "Patient":
        return resource["id"]
    reference = resource.get("subject", {}).get("reference", EVERYONE)
    return reference.split("/_history/")[0].rpartition("/")[2]


class Records:
    """`changed` has the patients whose resources have changed since it was last cleared."""

    def __init__(self, time_zone: str | None) -> None:
        bundled = manifest.load(manifest.locate(fhir.ADAPTER))
        assert isinstance(bundled, TablesManifest)
        self._flattener = fhir.Flattener(bundled.model_copy(update={"time_zone": time_zone}))
        self._rows = pl.DataFrame(arrow_schema(bundled, fhir.TABLE).empty_table()).with_columns(
            key=pl.lit(""), owner=pl.lit("")
        )
        self._held: dict[Key, tuple[str, int]] = {}
        self._counts = Counter[str]()
        self.changed: set[str] = set()

    def close(self) -> None:
        self._flattener.close()

    def __contains__(self, key: Key) -> bool:
        return key in self._held

    def keys_of(self, owners: Collection[str]) -> set[Key]:
        return {key for key, (owner, _) in self._held.items() if owner in owners}

    def put(self, resources: Iterable[Resource]) -> None:
        texts, held = dict[Key, str](), dict[Key, tuple[str, int]]()
        for resource in resources:
            key, text = key_of(resource), json.dumps(resource)
            if self._held.get(key) != (state := (owner_of(resource), hash(text))):
                texts[key], held[key] = text, state
        if not texts:
            return
        owners = pl.DataFrame(
            {"key": list(map("/".join, held)), "owner": [owner for owner, _ in held.values()]}
        )
        tables = self._flattener.flatten(pa.array(list(texts.values()))).tables
        self.remove(held)
        for kind, table in tables.items():
            rows = pl.DataFrame(table).with_columns(pl.col("row_id") + self._counts[kind])
            self._counts[kind] = rows.select(pl.max("row_id")).item()
            self._rows = self._rows.vstack(rows.hstack(owners[rows["place"]]).drop("place"))
        self._held |= held
        self.changed |= set(owners["owner"])

    def remove(self, keys: Iterable[Key]) -> None:
        if gone := [key for key in keys if key in self._held]:
            self.changed |= {self._held.pop(key)[0] for key in gone}
            self._rows = self._rows.filter(~pl.col("key").is_in(list(map("/".join, gone))))

    def missing(self) -> Iterator[Key]:
        """What the changed resources refer to by an id, and is not here."""
        rows = self._rows.filter(pl.col("owner").is_in(self.changed))
        for kind, column, where in _REFERENCES:
            ids = rows.filter(where, pl.col(column).str.contains("^[A-Za-z0-9.-]{1,64}$"))[column]
            yield from (key for id in ids.unique() if (key := Key(kind, id)) not in self._held)

    def contract_rows(
        self, adapter: LiveTables, patients: Collection[str]
    ) -> dict[str, pl.DataFrame]:
        """The contract's tables for these patients. `event_id` names each row's resource."""
        self._rows = self._rows.rechunk() if self._rows.n_chunks() > 100 else self._rows
        rows = self._rows.filter(pl.col("owner").is_in([EVERYONE, *patients]))
        ids = rows.filter(_IS_WHOLE).select("row_id", "id", origin="resource_type")
        tables = {}
        with adapter.loaded({fhir.TABLE: rows}, adapter=fhir.ADAPTER):
            for table, model in zip(TABLES, MODELS, strict=True):
                found = adapter.sql(_BEDS if table == "locations" else f"from adapters.{model}")
                found = found.join(ids, on=["origin", "row_id"], how="left")
                # An Encounter's attributes are all its second part.
                told = ["origin", "id", "part", *["name"] * (table == "attributes")]
                found = found.with_columns(event_id=pl.concat_str(told, separator="/"))
                tables[table] = found.select(c for c in contract()[table].headers if c in found)
        return tables

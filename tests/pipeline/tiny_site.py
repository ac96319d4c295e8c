"""A hospital with one table and a tiny dbt project, for which dbt can be stood in."""

import shutil
from contextlib import nullcontext
from types import SimpleNamespace

import duckdb

from sepsismart import Store
from sepsismart.bundle import BUNDLE
from sepsismart.engine import file_literal
from sepsismart.warehouse import build

# Legitimate on POSIX, and meaningful to SQL, Jinja, a glob, a shell and hive partitioning.
AWKWARD = 'O\'Brien "ICU" {{ 1 }} {% if %} [a]* $HOME; site=x 중환자'

PROJECT = {
    "dbt_project.yml": "{name: tiny, profile: sepsismart, models: {+materialized: table}}",
    "macros/schemas.sql": "{% macro generate_schema_name(name, node) %}{{ name }}{% endmacro %}",
    "models/warehouse.sql": "{{ config(schema='meta') }} select 1 as format_version",
    "models/ward__stays.sql": "{{ config(schema='adapters', materialized='view') }}"
    "select 'ward' as source, stay_id from '{{ var('extracts') }}/ward/stays/*.parquet'",
    "models/stays.sql": "{{ config(schema='marts') }}"
    "select *, {{ var('extra_column', 1) }} as extra from {{ ref('ward__stays') }}",
    "tests/one_row_a_stay.sql": "select stay_id from {{ ref('stays') }} "
    "group by stay_id having count(*) > 1",
    "ward.yml": "{format_version: 1, source: ward, adapter: ward, "
    "tables: {stays: {columns: {stay_id: text}}}}",
}


class Site:
    def __init__(self, folder):
        self.folder, self.project, self.data = folder, folder / "project", folder / f"{AWKWARD}?"
        self.warehouse = folder / AWKWARD / "marts.duckdb"
        self.data.mkdir(parents=True, exist_ok=True)
        for name, text in PROJECT.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text)
        shutil.copy(BUNDLE / "profiles.yml", self.project)
        self.sources = {self.project / "ward.yml": self.data}

    def export(self, *stays):
        (self.data / "stays.csv").write_text("\n".join(["stay_id", *stays]))

    def build(self, *stays, **options):
        self.export(*stays)
        # With a selector, the quality suites are left out; they need the real marts.
        options = {"project": self.project, "select": "+stays"} | options
        return build(self.sources, self.warehouse, **options)

    def stays(self):
        with Store(self.warehouse) as store:
            return sorted(store.table("stays")["stay_id"])


def stand_in_for_dbt(space, *arguments, **options):
    def build(*arguments, **variables):
        with duckdb.connect(space.draft) as connection:
            stays = file_literal(space.extracts / "ward" / "stays" / "0.parquet")
            connection.execute(f"""
                create schema meta; create table meta.warehouse as select 1 as format_version;
                create schema marts; create table marts.stays as
                select 'ward' as source, stay_id from read_parquet({stays})
            """)

    return nullcontext(SimpleNamespace(build=build, manifest={"nodes": {}}))

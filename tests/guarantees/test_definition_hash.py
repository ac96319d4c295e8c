"""A feature's hash changes with all that defines it, and with nothing else."""

import json
import shutil
import subprocess
import sys

import duckdb
import pytest
import yaml

from sepsismart.bundle import BUNDLE

CATALOG = "select * from marts.feature_catalog"


class Consumer:
    """A user's project around a copy of ours, and a copy of the demo warehouse."""

    def __init__(self, folder, warehouse):
        self.folder, self.package = folder, folder / "dbt_packages" / "sepsismart"
        template = BUNDLE / "modeling" / "sepsismart" / "warehouse" / "template"
        for part in ("seeds", "macros"):
            shutil.copytree(template / part, folder / part)
        shutil.copytree(BUNDLE / "dbt_project", self.package / "dbt_project")
        shutil.copy(BUNDLE / "dbt_project.yml", self.package)
        shutil.copytree(BUNDLE / "extracts" / "demo", folder / "extracts" / "demo")
        shutil.copy(warehouse, folder)
        settings = yaml.safe_load((template / "dbt_project.yml").read_text())
        del settings["models"], settings["vars"]["adapters"], settings["vars"]["extracts"]
        (folder / "dbt_project.yml").write_text(yaml.safe_dump(settings))

    def edit(self, name, change):
        own = self.folder / "seeds" / name
        [file] = [own] if own.exists() else self.package.rglob(name)
        before = file.read_text(encoding="utf-8")
        assert change(before) != before, name
        file.write_text(change(before), encoding="utf-8")

    def add(self, name, **row):
        def with_row(text):
            return text + ",".join(str(row.get(c, "")) for c in text.split()[0].split(",")) + "\n"

        self.edit(name, with_row)

    def catalog(self, **variables):
        """Builds the catalog alone, which reads no patient's row."""
        command = [sys.executable, "-m", "dbt.cli.main", "build", "--profiles-dir", BUNDLE]
        command += ["--vars", json.dumps(variables), "--indirect-selection", "empty", "--select"]
        command += ["resource_type:seed", "all_concepts", "concept_features", "definition_digests"]
        command += ["registry_catalog", "feature_catalog", "--full-refresh"]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout[-3000:]
        with duckdb.connect(self.folder / "warehouse.duckdb", read_only=True) as connection:
            return connection.sql(CATALOG).pl()


@pytest.fixture
def consumer(tmp_path, demo_warehouse):
    return Consumer(tmp_path, demo_warehouse)


def changed(before, after):
    """The concepts, and the features without one, whose hash differs."""
    both = before.join(after, ["feature", "mart", "source"], nulls_equal=True)
    assert both.height == before.height
    differing = both.filter(both["definition_hash"] != both["definition_hash_right"])
    return {row["concept"] or row["feature"] for row in differing.to_dicts()}


def hashes_of(catalog, feature):
    return json.loads(catalog.filter(feature=feature, mart="features_hourly")["source_hashes"][0])


def reverse_rows(text):
    header, *rows = text.splitlines()
    return "\n".join([header, *reversed(rows), ""])


def test_what_defines_no_feature_changes_no_shared_hash(consumer, demo_store):
    with duckdb.connect(consumer.folder / "warehouse.duckdb") as connection:
        for table in ("core.stays", "meta.sources"):
            connection.execute(f"update {table} set source = 'hospital' where source = 'eicu'")
    consumer.edit("core_observations.sql", lambda sql: "-- it's new\n" + sql.replace("    ", "\t"))
    consumer.edit("values.sql", lambda sql: sql.replace("ceil(", "{# x #} ceil ( /* y */\n"))
    consumer.edit("label_sepsis.sql", lambda sql: sql + "\nlimit 1")
    consumer.edit("mimic3__observations.sql", lambda sql: sql + "\nlimit 1")
    consumer.edit("concepts.csv", lambda text: text.replace("Heart rate", "Pulse"))
    consumer.edit("units.csv", reverse_rows)
    esmolol = {"concept": "esmolol", "family": "own", "kind": "state", "unit": "units/h"}
    consumer.add("our_concepts.csv", **esmolol, low=0, high=9.5, carry_hours=2, window_level=0)
    consumer.add("our_units.csv", concept="esmolol", unit="units/min", factor=60, shift=0)
    consumer.add("our_drug_names.csv", pattern="%esmolol%", concept="esmolol", priority=1)
    consumer.add("our_sepsis_codes.csv", definition="mine", code_system="icd10", prefix="A41")
    consumer.add("codes_hospital.csv", source="mimic3", code="ESM", concept="esmolol")
    # Nor does a later release's concept on request, be it a drug or a laboratory test.
    late = {"low": 0, "high": 9, "carry_hours": 2, "window_level": -1, "family": "vitals"}
    consumer.add("concepts.csv", concept="nitrate", kind="state", feed="infusions", **late)
    consumer.add("concepts.csv", concept="zinc", kind="measurement", lag_minutes=81, **late)
    consumer.add("drug_names.csv", pattern="%nitroglycerin%", concept="nitrate", priority=21)
    consumer.add("codes_mimic.csv", source="mimic3", code="30121", concept="nitrate")
    consumer.add("standard_codes.csv", code="LOINC/5763-8", concept="zinc")
    before = demo_store.sql(CATALOG)
    after = consumer.catalog(
        adapters=["mimic3", "eicu", "registry"], intubated_gcs="normal", adult_age=16, shard_hours=9
    )
    assert changed(before, after) == set() and "esmolol_max" in after["feature"]

    # The hospital has eICU's adapter, and a code of its own for heart rate but not for sodium.
    old, new = hashes_of(before, "sodium_max"), hashes_of(after, "sodium_max")
    assert new["mimic3"] != old["mimic3"] and new["hospital"] == old["eicu"]
    old, new = hashes_of(before, "heart_rate_max"), hashes_of(after, "heart_rate_max")
    assert new["hospital"] != old["eicu"]


def test_a_seed_a_var_or_a_model_changes_only_the_features_that_it_defines(consumer, demo_store):
    consumer.add("our_units.csv", concept="lactate", unit="g/l", factor=11.1, shift=0)
    consumer.add("codes_eicu.csv", source="eicu", code="lab:Na+", concept="sodium")
    consumer.add("codes_hospital.csv", source="mimic3", code="50971", concept="magnesium")
    consumer.add("repairs.csv", concept="glucose", low=1, high=2, factor=18, shift=0)
    consumer.add("text_values.csv", concept="troponin_t", term="negative", value=0)
    consumer.add("our_drug_names.csv", pattern="%made-up%", concept="steroid", priority=3)
    consumer.edit("concepts.csv", lambda text: text.replace("mmHg,-5,50", "mmHg,-5,40"))
    consumer.edit("temperature_facts.sql", lambda sql: sql.replace("0.1", "0.2"))
    found = changed(demo_store.sql(CATALOG), consumer.catalog(intubated_gcs="omit"))
    edited = {"lactate", "sodium", "magnesium", "glucose", "troponin_t", "steroid", "cvp"}
    # 50971 was potassium's, and a steroid shows that the feed of antibiotics is there.
    assert found >= edited | {"potassium", "antibiotic", "temperature", "gcs"}
    assert found >= {"sofa_cns", "qsofa", "sirs", "labs_count_6h", "vitals_count_6h"}
    spared = {"heart_rate", "creatinine", "platelets", "pf_ratio", "norepinephrine", "urine_output"}
    assert found & (spared | {"age_years", "shock_index", "hours_in_icu"}) == set()


def test_a_feature_changes_with_what_it_is_made_from(consumer, demo_store):
    for concept in ("fio2", "bun", "blood_products", "norepinephrine", "propofol"):
        consumer.add("our_units.csv", concept=concept, unit="made-up", factor=2, shift=0)
    consumer.edit("kidney.sql", lambda sql: sql.replace("aki__ratio >= 2", "aki__ratio >= 2.5"))
    found = changed(demo_store.sql(CATALOG), consumer.catalog())
    assert found >= {"pf_ratio", "sf_ratio", "sofa", "bun_creatinine_ratio"}
    assert found >= {"news2", "fluid_in", "net_balance", "vasopressor", "sedation"}
    assert "aki_stage_creatinine" in found
    assert found & {"heart_rate", "creatinine", "urine_output", "antibiotic", "gcs"} == set()


def test_a_macro_counts_though_only_another_macro_calls_it(consumer, demo_store):
    consumer.edit(
        "engines.sql", lambda sql: sql.replace("as decimal(12, 4))", "as decimal(13, 4))")
    )
    found = changed(demo_store.sql(CATALOG), consumer.catalog())
    assert "heart_rate" in found and "age_years" not in found

import json

import pytest

from sepsismart import Store
from sepsismart.warehouse import build
from sources import (
    cases,
    code_cases,
    concept_cases,
    doubtful,
    misleading,
    score_cases,
    standard_cases,
    treatment_cases,
)
from sources.queries import Source
from sources.raw_mimic import CareVue
from sources.whole_hospital import hospital


@pytest.fixture(scope="session")
def made_up(built_once):
    def make(folder):
        sources = {
            "eicu": code_cases.eicu(cases.eicu()).write(folder / "eicu"),
            "mimic3": code_cases.mimic3(cases.mimic3()).write(folder / "mimic3"),
            "mimic4": code_cases.mimic4(cases.mimic4()).write(folder / "mimic4"),
            "challenge2019": cases.write_challenge(folder / "challenge2019"),
        }
        build(sources, folder / "warehouse.duckdb")

    with Store(built_once("source_cases", make) / "warehouse.duckdb") as store:
        yield store


@pytest.fixture(scope="session")
def misleading_folder(built_once):
    def make(folder):
        databases = {
            "eicu": doubtful.eicu(treatment_cases.eicu(misleading.eicu())),
            "mimic3": doubtful.mimic(treatment_cases.mimic(misleading.mimic3())),
            "mimic4": doubtful.mimic4(treatment_cases.mimic(misleading.mimic4())),
            "events": doubtful.events(treatment_cases.events(misleading.events())),
        }
        concept_cases.events(standard_cases.events(databases["events"]))
        score_cases.events(databases["events"])
        concept_cases.eicu(databases["eicu"])
        sources = {kind: database.write(folder / kind) for kind, database in databases.items()}
        sources |= hospital().write(folder / "general")
        findings = build(sources, folder / "warehouse.duckdb").findings
        (folder / "findings.json").write_text(json.dumps(findings))

    return built_once("misleading", make)


@pytest.fixture(scope="session")
def misleading_store(misleading_folder):
    with Store(misleading_folder / "warehouse.duckdb") as store:
        yield store


@pytest.fixture(params=["eicu", "mimic4", "metavision", "carevue"])
def each(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def metavision(made_up):
    return Source(made_up, "mimic3")


@pytest.fixture
def carevue(made_up):
    return Source(made_up, "mimic3", CareVue.id_offset)


@pytest.fixture
def eicu(made_up):
    return Source(made_up, "eicu")


@pytest.fixture
def mimic4(made_up):
    return Source(made_up, "mimic4")


@pytest.fixture
def challenge(made_up):
    return Source(made_up, "challenge2019")

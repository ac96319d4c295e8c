"""What `sepsismart init` gives a team: its CI and its seeds."""

import json
import shutil
from types import SimpleNamespace

import polars as pl
import pytest
import yaml
from click.testing import CliRunner

from manual.pages import REPOSITORY, commands
from sepsismart import Store, bundle
from sepsismart.bundle import BUNDLE
from sepsismart.cli import main
from sepsismart.warehouse import build, scaffold

GIT = {"url": "https://example.org/s.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}


@pytest.fixture
def project(tmp_path):
    scaffold.init(tmp_path / "project")
    return tmp_path / "project"


def install_from(origin, monkeypatch):
    installed = SimpleNamespace(version="1.2", read_text=lambda _: origin and json.dumps(origin))
    monkeypatch.setattr(bundle, "distribution", lambda _: installed)


@pytest.mark.parametrize(
    ("origin", "arguments"),
    [
        (GIT, "'sepsismart[ward] @ git+https://example.org/s.git@abc'"),
        ({"url": "file:///s", "dir_info": {}}, "'sepsismart[ward] @ file:///s'"),
        ({"url": "file:///s", "dir_info": {"editable": True}}, "--editable '.[ward]'"),
        (None, "'sepsismart[ward]==1.2'"),
    ],
)
def test_a_missing_extra_comes_from_where_the_release_came(monkeypatch, origin, arguments):
    install_from(origin, monkeypatch)
    assert bundle.how_to_install("ward").endswith(f": pip install {arguments}")


@pytest.mark.parametrize(
    ("origin", "requirement", "needs_editing"),
    [
        (GIT, "sepsismart @ git+https://example.org/s.git@abc", False),
        ({"url": "file:///wheels/s.whl"}, "sepsismart @ file:///wheels/s.whl", True),
        (None, "sepsismart==1.2", False),
    ],
)
def test_ci_installs_the_release_that_made_the_project(
    tmp_path, monkeypatch, origin, requirement, needs_editing
):
    install_from(origin, monkeypatch)
    scaffold.init(tmp_path)
    *comments, line = (tmp_path / "requirements.txt").read_text().splitlines()
    assert (line, bool(comments)) == (requirement, needs_editing)
    [package] = yaml.safe_load((tmp_path / "packages.yml").read_text())["packages"]
    if origin == GIT:
        assert package == {"git": GIT["url"], "revision": "abc"}
    else:
        assert package == {"local": "vendor/sepsismart"}
        assert (tmp_path / package["local"] / "dbt_project.yml").is_file()


def test_deps_gives_a_clone_the_package_and_leaves_other_folders_alone(project, tmp_path):
    shutil.rmtree(project / "dbt_packages")
    assert CliRunner().invoke(main, ["deps", str(project)]).exit_code == 0
    assert (project / "dbt_packages/sepsismart/dbt_project/seeds/concepts.csv").is_file()
    assert "has no dbt_project.yml" in CliRunner().invoke(main, ["deps", str(tmp_path)]).output
    assert not (tmp_path / "dbt_packages").exists()


def test_each_own_seed_has_the_columns_of_the_one_that_it_adds_to(project):
    seeds = yaml.safe_load((project / "dbt_project.yml").read_text())["vars"]["own_seeds"]
    assert len(seeds) == 6
    for ours, own in seeds.items():
        bundled = (BUNDLE / "dbt_project" / "seeds" / f"{ours}.csv").read_text(encoding="utf-8")
        assert (project / "seeds" / f"{own}.csv").read_text() == bundled.splitlines(True)[0]


def test_the_workflows_only_read_and_their_commands_parse(project):
    for path in (project / ".github/workflows/dbt.yml", REPOSITORY / ".github/workflows/ci.yml"):
        workflow = yaml.safe_load(path.read_text())
        assert workflow["permissions"] == {"contents": "read"}
        steps = [step for job in workflow["jobs"].values() for step in job["steps"]]
        script = "\n".join(step.get("run", "") for step in steps)
        script = script.replace("$SOURCE", workflow.get("env", {}).get("SOURCE", ""))
        assert "dbt build" in script.splitlines()
        parsed = [main.commands[name].make_context(name, rest) for name, *rest in commands(script)]
        assert {"check", "diff"} <= {context.info_name for context in parsed}


def test_own_seeds_apply_to_a_bundled_source(project, shared, tmp_path):
    demo = shared / "data" / "mimic-iii-demo"
    for seed, row in {
        "codes_hospital": "mimic3,40286,urine_output,ml,",
        "our_concepts": "insulin,treatments,event,flag,0,1,0,24,,true,false,0,0,Insulin",
        "our_drug_names": "%insulin%,insulin,1\n%flucon%,antibiotic,1\n%acyclovir%,antibiotic,1",
        "our_ingredients": "insulin,%,Insulin,hormone,9\nantibiotic,%flucon%,fluconazole,azole,1",
        "our_units": "sodium,mmol/l,2,0,",
        "our_sepsis_definitions": "ours,angus,,,,,,,,,,,,,none,Angus under another name",
    }.items():
        with (project / "seeds" / f"{seed}.csv").open("a") as rows:
            print(row, file=rows)
    warehouse = tmp_path / "warehouse.duckdb"
    models = "+treatments +coded_sepsis observations_by_name"
    build({"mimic3": demo}, warehouse, project=project, select=models)
    with Store(warehouse) as store:
        drugs = store.sql("""
            select distinct lower(name), ingredient, class from marts.treatments
            where lower(name) in ('acyclovir', 'fluconazole', 'insulin') order by all""")
        mapped = store.sql("select concept from core.observations where code = '40286'")
        unit = store.sql(
            "select factor from seeds.units where (concept, unit) = ('sodium', 'mmol/l')"
        )
        septic = dict(
            store.sql(
                "select definition, list(stay_key order by stay_key) from clinical.coded_sepsis"
                " where is_septic group by all"
            ).rows()
        )
    charted = pl.read_csv(demo / "OUTPUTEVENTS.csv.gz", infer_schema=False).filter(itemid="40286")
    assert mapped["concept"].to_list() == ["urine_output"] * charted.height != []
    assert unit.rows() == [(2,)]
    assert drugs.rows() == [
        ("acyclovir", "unspecified", "antibiotic"),
        ("fluconazole", "fluconazole", "azole"),
        ("insulin", "insulin", "hormone"),
    ]
    assert septic["ours"] == septic["angus"]

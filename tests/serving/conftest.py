"""One tiny model and one compilation of the feature models, shared by every test here."""

import json
import shutil
import subprocess
from contextlib import ExitStack
from unittest import mock

import pytest
from rich.console import Console

from sepsismart.ingest.folder import FolderFeed
from sepsismart.studies import run_study
from sepsismart.ward.service import Settings, open_board
from sepsismart.warehouse.compiling import compile_features
from sepsismart.warehouse.project import Project
from serving.wards import NOON, Clock, Files, Reader

TINY = {
    "split": {"folds": 2, "inner_folds": 2},
    "analyses": {},
    "baselines": [],
    "bootstrap": 20,
}


@pytest.fixture(scope="session")
def train(built_once, demo_warehouse):
    def run(name, source, warehouse=demo_warehouse, **spec):
        def make(folder):
            study = {"name": name, **TINY, **spec}
            # The demo has too few cases for a useful model, and these tests need none.
            with mock.patch("sepsismart.studies.splits._require_both_classes"):
                run_study(study, out=folder, warehouse=warehouse, source=source, jobs=1)

        return built_once(f"serving-{name}", make)

    return run


@pytest.fixture(scope="session")
def run_dir(train):
    final = {"learner": "lightgbm", "params": {"n_estimators": 20}, "calibrate": False}
    final |= {"steps": {"impute": "none", "scale": "none"}, "alarm": 0.05}
    return train("onset", "mimic3", training_set="train_onset", final=final)


@pytest.fixture(scope="session")
def compiled(built_once):
    def make(folder):
        compile_features(folder / "compiled", Project(), {}, Console(quiet=True))

    return built_once("serving-compiled", make) / "compiled"


@pytest.fixture
def anywhere(run_dir, tmp_path):
    """The same trees as a task's model for whole admissions, which saves fitting a second one."""
    saved = shutil.copytree(run_dir, tmp_path / "kidney") / "final" / "model.json"
    task = {
        "description": "kidney injury within 12 hours",
        "cohort": "select source, encounter_id from encounters",
        "predict": {"every": "1h"},
        "outcome": {"label": "select source, encounter_id, true as label from encounters"},
    }
    changes = {"task": task, "key": "encounter_id"}
    saved.write_text(json.dumps(json.loads(saved.read_text()) | changes))
    return saved.parents[1]


@pytest.fixture
def state(tmp_path, compiled):
    """A state folder in which dbt has run already."""
    shutil.copytree(compiled, tmp_path / "state" / "compiled")
    (tmp_path / "state" / "monitor.sqlite").touch()
    return tmp_path / "state"


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    file = tmp_path_factory.mktemp("tls") / "ward.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=ward"
    more = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", file, "-out", file.with_suffix("")]
    subprocess.run([*command.split(), *more], check=True, capture_output=True)
    file.write_text(file.read_text() + file.with_suffix("").read_text())
    return file


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path / "feed")


@pytest.fixture
def start(run_dir, state, clock, files):
    """Opens the monitor, after closing any earlier one as a restart would."""
    with ExitStack() as stack:

        def restart(**settings):
            stack.close()
            settings = {"run_dir": run_dir, "feed": str(files.folder), "state": state, **settings}
            return stack.enter_context(open_board(Settings(**settings), clock))

        yield restart


@pytest.fixture
def reader(tmp_path, files, clock):
    """A folder feed in which the patient `a` was admitted two hours ago."""
    files.admit("a", NOON - 120)
    reader = Reader(FolderFeed(files.folder, clock), tmp_path / "journal")
    yield reader.read()
    reader.state.close()

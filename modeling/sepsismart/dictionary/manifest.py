"""dbt's manifest. Many a `ref` lies in a macro or a loop, so only dbt can tell the lineage."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from sepsismart.errors import SepsismartError
from sepsismart.store import Store
from sepsismart.warehouse.dbt import clean_environment
from sepsismart.warehouse.project import Project

# The collector would walk dbt's millions of objects again and again, and find little.
_START_DBT = "import gc; gc.disable(); from dbt.cli.main import cli; cli()"


def parse_project(project: Project, store: Store | None) -> dict[str, Any]:
    """Parsed with the vars and adapters that built `store`, if there is one."""
    variables = {}
    if store is not None and "meta.build" in store.tables:
        adapters = sorted(set(store.table("meta.sources")["adapter"]))
        project.check_adapters(adapters)
        variables = store.variables | {"adapters": adapters}
    project.check_variables({})  # Says so if the folder is no dbt project.
    project.install_package()
    with tempfile.TemporaryDirectory(prefix="sepsismart-") as folder:
        command = [
            *(sys.executable, "-P", "-c", _START_DBT, "parse", "--quiet", "--no-use-colors"),
            *("--project-dir", str(project.path), "--profiles-dir", str(project.path)),
            *("--target-path", folder, "--log-path", folder, "--vars", json.dumps(variables)),
            "--no-send-anonymous-usage-stats",
        ]
        run = subprocess.run(command, cwd=folder, env=clean_environment(), capture_output=True)
        if run.returncode:
            cause = " ".join((run.stdout or run.stderr).decode(errors="replace").split())
            raise SepsismartError(f"dbt cannot read {project.path}: {cause[-600:]}")
        return json.loads(Path(folder, "manifest.json").read_bytes())

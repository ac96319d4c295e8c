"""Manifests and extract caches that the first release wrote."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl

from sepsismart.ingest import manifest

EXTRACT = ["extract", "--source", "hospital.yml=example_data"]


def test_its_manifest_and_its_cache_give_the_same_extracts(
    first_release, run, tmp_path, monkeypatch
):
    template = first_release / "modeling" / "sepsismart" / "warehouse" / "template"
    monkeypatch.chdir(shutil.copytree(template, tmp_path / "project"))
    environment = os.environ | {"PYTHONPATH": str(first_release / "modeling")}
    subprocess.run([sys.executable, "-m", "sepsismart", *EXTRACT], env=environment, check=True)

    def tables():
        folders = sorted(Path("warehouse.extracts", "current", "hospital").iterdir())
        return [pl.read_parquet(folder).rows() for folder in folders]

    before = tables()
    assert "unchanged" not in run(*EXTRACT)
    assert tables() == before
    assert run(*EXTRACT).count("unchanged") == len(before) == 4


def test_its_bundled_manifests_are_still_valid(first_release):
    for path in (first_release / "extracts").glob("*.yml"):
        assert manifest.load(path).source == path.stem

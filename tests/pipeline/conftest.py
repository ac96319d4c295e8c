import polars as pl
import pytest
import yaml

from sepsismart.extract import extract, manifest


@pytest.fixture
def only_own_manifests(monkeypatch, tmp_path):
    """Saves writing every bundled adapter's empty tables, which most of these tests never read."""
    monkeypatch.setattr(manifest, "MANIFESTS", tmp_path / "no-manifests")


@pytest.fixture
def read(tmp_path, only_own_manifests):
    """`read(files, columns, ...)` extracts the table `labs` from a folder with those files."""
    calls = iter(range(10**6))

    def extract_labs(files, columns, top=None, **table):
        base = tmp_path / str(next(calls))
        for name, content in files.items():
            path = base / "data" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        own = {"format_version": 1, "source": "ward", "adapter": "ward", **(top or {})}
        own["tables"] = {"labs": {"columns": columns, **table}}
        (base / "ward.yml").write_text(yaml.safe_dump(own, sort_keys=False))
        extract({base / "ward.yml": base / "data"}, base / "root")
        return pl.read_parquet(base / "root" / "ward" / "labs" / "*.parquet")

    return extract_labs

import polars as pl
import pytest
import yaml

from sepsismart.ingest import extract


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


@pytest.fixture
def events(tmp_path):
    """`events(table, text, **manifest_keys)` is that table as extracted, and the notices."""
    calls = iter(range(10**6))

    def extract_events(table, content, name=None, others=None, **keys):
        folder = tmp_path / str(next(calls))
        folder.mkdir()
        files = {
            "encounters": "encounter_id,patient_id\n",
            "stays": "stay_id,encounter_id,start_minute\n",
            "observations": "encounter_id,code,event_minute\n",
        } | (others or {})
        for other in files.keys() - {table}:
            (folder / f"{other}.csv").write_text(files[other])
        data = content.encode() if isinstance(content, str) else content
        (folder / (name or f"{table}.csv")).write_bytes(data)
        own = folder / "own.yml"
        own.write_text(yaml.safe_dump({"format_version": 1, "adapter": "events", **keys}))
        notices = extract({own: folder}, folder / "root").notices
        return pl.read_parquet(folder / "root" / "events" / table), notices

    return extract_events

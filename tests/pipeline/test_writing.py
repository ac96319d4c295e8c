"""Who can read what we write, and what a killed process leaves behind."""

import os
import stat
import subprocess
import sys
import time

import psutil
import pytest

from sepsismart.studies.folder import working_in
from sepsismart.writing import replacing, scratch_folder, write_bytes


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_new_file_is_its_owner_s_alone_unless_it_is_shareable(tmp_path):
    with replacing(tmp_path / "rows.csv") as draft:
        draft.write_text("rows")
        assert mode(draft.parent) == 0o700
    write_bytes(tmp_path / "page.html", b"page", shareable=True)
    assert {p.name: mode(p) for p in tmp_path.iterdir()} == {"rows.csv": 0o600, "page.html": 0o644}


@pytest.mark.parametrize("shareable", [False, True])
@pytest.mark.parametrize("rights", [0o664, 0o640, 0o600])
def test_a_replaced_file_keeps_its_rights_its_group_and_a_link_to_it(tmp_path, rights, shareable):
    file, link = tmp_path / "rows.csv", tmp_path / "link.csv"
    file.write_text("old")
    link.symlink_to(file)
    group = 4242 if os.getuid() == 0 else max(os.getgroups())
    os.chown(file, -1, group)
    file.chmod(rights)
    os.utime(file, (0, 0))
    write_bytes(link, b"new", shareable=shareable)
    assert (file.read_text(), mode(file), file.stat().st_gid) == ("new", rights, group)
    assert link.is_symlink()
    assert file.stat().st_mtime > 0


def test_a_study_s_folder_is_owner_only_until_its_owner_opens_it(tmp_path):
    def run():
        with working_in(out, "study", "key", ["model", "rows.parquet"], overwrite=True) as work:
            assert mode(work.parent) == 0o700
            (work / "products" / "model").mkdir()
            (work / "products" / "model" / "neighbours").touch()
            (work / "products" / "rows.parquet").touch()
        return {path.name: mode(path) for path in [out, *out.rglob("*")]}

    out = tmp_path / "run"
    private = {"run": 0o700, "model": 0o700, "neighbours": 0o600, "rows.parquet": 0o600}
    assert run() == private
    out.chmod(0o750)
    (out / "rows.parquet").chmod(0o640)
    assert run() == private | {"run": 0o750, "rows.parquet": 0o640}


def test_the_next_run_removes_a_killed_run_s_folder_and_spares_a_living_one_s(tmp_path):
    code = """if True:
        import pathlib, sys
        from sepsismart.writing import replacing
        with replacing(pathlib.Path(sys.argv[1], "rows.csv")) as draft:
            draft.write_text("half of the rows")
            print(flush=True)
            input()
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], **pipes) as writer:
        writer.stdout.readline()
        with scratch_folder(tmp_path):
            assert len(list(tmp_path.rglob("rows.csv"))) == 1
        writer.kill()
    write_bytes(tmp_path / "other.csv", b"")
    assert [path.name for path in tmp_path.iterdir()] == ["other.csv"]


def test_busy_workers_end_when_their_parent_is_killed():
    code = """if True:
        import joblib, time
        from sepsismart.processes import worker_processes
        def work():
            print(flush=True)
            time.sleep(600)
        with worker_processes(threads=1):
            joblib.Parallel(2, batch_size=1)(joblib.delayed(work)() for _ in range(2))
    """
    with psutil.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline(), parent.stdout.readline()
        children = parent.children(recursive=True)
        parent.kill()
        assert len(children) >= 2
        deadline = time.monotonic() + 60
        # Every child holds the pipe, so it closes only when the last has ended.
        os.set_blocking(parent.stdout.fileno(), False)
        while parent.stdout.read() is None:
            assert time.monotonic() < deadline
            time.sleep(0.05)

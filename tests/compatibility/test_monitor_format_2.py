"""A monitor's state in format 2, written by the journal of the last commit that had that format."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

from sepsismart.ward.service import Settings, open_board
from serving.wards import NOON, risk_is_heart_rate, stored

COMMIT = "8d75d97"
WRITE = f"""
from pathlib import Path
from sepsismart.ingest.folder import FolderFeed
from sepsismart.ward import journal, state, stay

old = state.State(Path("state"), "../feed")
assert state.FORMAT_VERSION == 2
old.bind("its model", "its definitions")
with old.transaction() as db:
    journal.take(db, FolderFeed(Path("feed"), lambda: {NOON}).look(journal.position(db)))
    scored = stay.Stay(db, db.execute("select * from stays").fetchone(), {NOON})
    measures = dict(values=dict(), sofa=None, sofa_parts=dict())
    scored.new = [stay.Prediction(1, 0.5, True, True, False, measures)]
    scored.save(db)
    db.execute("insert into acknowledgements values (1, 'Ana', 'Seen', {NOON}, '')")
"""


def test_its_rows_and_alarms_remain_and_scoring_goes_on(
    run_dir, state, files, tmp_path, unavailable
):
    command = ["git", "-C", Path(__file__).parents[2], "archive", COMMIT, "modeling", "extracts"]
    if (archive := subprocess.run([*command, "dbt_project.yml"], capture_output=True)).returncode:
        unavailable(f"needs commit {COMMIT} in the history: git fetch --unshallow")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as unpacked:
        unpacked.extractall(tmp_path / "then", filter="data")
    files.admit("a", NOON - 70, bed="4")
    files.chart("a", NOON - 20, heart_rate=130)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "then" / "modeling")}
    subprocess.run([sys.executable, "-c", WRITE], cwd=tmp_path, env=environment, check=True)

    with open_board(Settings(run_dir, str(files.folder), state=state), lambda: NOON + 60) as board:
        risk_is_heart_rate(board.monitor).cycle()
        assert [p.probability for p in board.patient("a").predictions] == [0.5, 0.13]
        [alarm] = board.handover(12)
        assert (alarm.bed, alarm.acknowledgement.name) == ("4", "Ana")
        assert stored(board.monitor.state, "select count(*) from facts") == [(3,)]
        assert stored(board.monitor.state, "pragma foreign_key_check") == []

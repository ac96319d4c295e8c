"""The whole way of the data, on made-up patients."""

import shlex
from collections.abc import Callable
from pathlib import Path

from sepsismart import synthetic
from sepsismart.errors import SepsismartError
from sepsismart.ingest.files import SYNTHETIC_MARK
from sepsismart.store import Store
from sepsismart.warehouse import build


def run_demo(folder: Path, stays: int, say: Callable[[str], None]) -> None:
    raw, warehouse, study = folder / "raw", folder / "warehouse.duckdb", folder / "study"
    _refuse_real_work(raw, warehouse, study)

    say("1/3 Writing synthetic MIMIC-III, eICU and KSA-style files")
    cohort = synthetic.simulate(stays, seed=0)
    synthetic.write_mimic3(cohort, raw / "mimic3")
    synthetic.write_eicu(synthetic.simulate(stays // 10, seed=1), raw / "eicu")
    registry = synthetic.write_ksa(synthetic.simulate_ksa(stays, seed=0), raw / "ksa")

    say("2/3 Building the marts")
    built = build({"mimic3": raw / "mimic3", "eicu": raw / "eicu", "ksa": registry}, warehouse)
    for finding in built.findings:
        say(finding)

    say("3/3 Running the study mortality-stack, in its quick form")
    from sepsismart.studies import run_study

    run = run_study(
        "mortality-stack",
        out=study,
        warehouse=warehouse,
        source="mimic3",
        quick=True,
        overwrite=True,
    )
    option = f"--warehouse {shlex.quote(str(warehouse))}"
    example = cohort.truth.filter(story="sepsis_in_icu", is_metavision=True)["stay_id"][0]
    say(f"""
{run.summary}

Open {run.report}, and then try:
  sepsismart sql "select source, count(*) from cohort_sepsis3 group by 1" {option}
  sepsismart explain mimic3 {example} {option}
  sepsismart check {option}""")


def _refuse_real_work(raw: Path, warehouse: Path, study: Path) -> None:
    """The demo replaces its own earlier output, and nothing else."""
    is_ours = (raw / "mimic3" / SYNTHETIC_MARK).exists()
    if is_ours and warehouse.exists():
        with Store(warehouse) as store:
            is_ours = store.table("meta.sources")["is_synthetic"].all()
    for path in (warehouse, study):
        if path.exists() and not is_ours:
            raise SepsismartError(f"{path} is not the demo's own. Choose another --dir.")

"""Gives a saved model the threshold that keeps a hospital's own alarms within a budget."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.estimators.alarms import BUDGET
from sepsismart.estimators.budget import QUIET_HOURS, Watch, verdict
from sepsismart.estimators.saved import FOLDER
from sepsismart.report.page import Block, Facts, Note, Section, Table, percent, render_page
from sepsismart.scoring.batch import score
from sepsismart.scoring.model import Model
from sepsismart.store import Store
from sepsismart.studies.analyses.overview import SUBTITLE, SYNTHETIC
from sepsismart.studies.burden import FIRST_HOURS
from sepsismart.studies.folder import FORMAT_VERSION, read_json, working_in, write_json
from sepsismart.studies.runner import PRODUCTS, StudyRun
from sepsismart.studies.sites import require_sites
from sepsismart.studies.statistics.metrics import Estimate

# Half of the patients must be able to spend this many alarms, or their rate is mostly chance.
_FEWEST_ALARMS = 10


def set_budget(
    run_dir: str | Path,
    per_100_days: float,
    *,
    out: str | Path,
    warehouse: str | Path = "warehouse.duckdb",
    sources: Sequence[str] = (),
    sites: Sequence[str] = (),
    overwrite: bool = False,
) -> StudyRun:
    """Copy an hourly model, with a threshold that keeps your alarms within a budget.

    It reads your patients' risks and none of their outcomes. To show whether such a threshold
    holds, each half of the patients first sets one for the other half.

    Parameters
    ----------
    run_dir
        The folder of an early-warning study.
    per_100_days
        The most alarms for each 100 patient-days.
    out, overwrite
        The folder for the copy and its report, and whether to replace other results in it.
    warehouse, sources, sites
        Your patients. By default, all that the model fits.

    Returns
    -------
    StudyRun
        A folder that `score` and the ward monitor take like any study's.

    Examples
    --------
    >>> run = set_budget("runs/early", 50, out="runs/quiet")
    >>> run.metrics["alarms_per_100_days"] <= 50
    True
    """
    model, out = Model(run_dir), Path(out).expanduser()
    if not 0 < per_100_days < np.inf:
        raise SepsismartError(f"A budget is a number above 0, of alarms {BUDGET}.")
    if not model.is_hourly:
        raise SepsismartError(f"The model in {run_dir} is not hourly, so it has no alarm rate.")
    if out.resolve() == model.folder.resolve():
        raise SepsismartError(f"--out is {run_dir}, the model itself. Give another folder.")
    with Store(warehouse) as store:
        stays = store.sql("select source, stay_id, patient_id, site from marts.stays")
        is_synthetic, fingerprint = store.is_synthetic, store.fingerprint
    require_sites(stays, sites)
    key = joblib.hash([model.fingerprint, fingerprint, per_100_days, [*sources], [*sites]])

    with working_in(out, "budget", key, PRODUCTS, overwrite) as work:
        scored = score(
            run_dir, warehouse, out=work / "scores.parquet", sources=sources, sites=sites
        )
        rows = pl.read_parquet(scored.file).join(stays, on=["source", "stay_id"])
        scored.file.unlink()
        found = _measure(rows.sort("source", "stay_id", "hour"), per_100_days)
        facts, products = _facts(found), work / "products"
        notes = [f"Left out: {why}" for why in scored.left_out.values()] + [
            SYNTHETIC
        ] * is_synthetic
        shutil.copytree(model.folder / FOLDER, products / FOLDER)
        for name in ("study.yml", "task.yml"):
            if (model.folder / name).exists():
                shutil.copy(model.folder / name, products)
        changes = {"threshold": found["threshold"], "alarm_rule": f"{per_100_days:f} {BUDGET}"}
        saved = products / FOLDER / "model.json"
        saved.write_text(json.dumps(json.loads(saved.read_bytes()) | changes, indent=1))
        blocks: list[Block] = [Facts(facts), *(Note(text, "warning") for text in notes)]
        page = render_page(
            "An alarm budget", SUBTITLE, [Section("Summary", [*blocks, _table(found)])]
        )
        (products / "report.html").write_text(page, encoding="utf-8")
        stamp = {"format_version": FORMAT_VERSION, "run_key": key}
        write_json(products / "metrics.json", stamp | found, indent=1)
    summary = "\n".join([*notes, *(f"{label}: {text}" for label, text in facts.items())])
    return StudyRun(out, out / "report.html", summary, read_json(out / "metrics.json"))


def _measure(rows: pl.DataFrame, budget: float) -> dict[str, Any]:
    needed = 2 * _FEWEST_ALARMS * 100 / budget
    watch = Watch(rows) if rows.height else None
    if watch is None or watch.days.sum() < needed:
        raise SepsismartError(
            f"A budget of {budget:g} {BUDGET} needs {needed:,.0f} patient-days to set, and these "
            f"patients have {watch.days.sum() if watch else 0:,.0f}. Use more, or a larger budget."
        )
    risk, alarm = rows["probability"].to_numpy(), np.zeros(rows.height, dtype=bool)
    patient = pl.struct("source", pl.coalesce("patient_id", "stay_id")).rank("dense")
    patients = rows.select(patient).to_series().to_numpy()
    for half in (patients % 2 == 0, patients % 2 == 1):
        alarm[~half] = risk[~half] >= Watch(rows.filter(half)).threshold(risk[half], budget)
    threshold, calls = watch.threshold(risk, budget), watch.calls(alarm)
    is_first = watch.hour <= FIRST_HOURS
    tested = {"all": _rate(watch, calls, np.ones_like(is_first))}
    tested |= {"first": _rate(watch, calls, is_first), "later": _rate(watch, calls, ~is_first)}
    return {
        "budget": budget,
        "patients": int(patients.max()),
        "patient_days": watch.days.sum(),
        "threshold": threshold,
        "alarms_per_100_days": watch.rate(watch.calls(risk >= threshold))[0],
        "alarms_per_100_days_before": watch.rate(watch.calls(rows["alarm"].to_numpy()))[0],
        "in_the_other_half": tested,
        "verdict": verdict(budget, tested["all"].value, tested["all"].low),
    }


def _rate(watch: Watch, calls: np.ndarray, hours: np.ndarray) -> Estimate:
    if not hours.any():
        return Estimate(np.nan)
    rate, error = watch.rate(calls, hours)
    return Estimate(rate, max(0, rate - 1.96 * error), rate + 1.96 * error)


def _facts(found: dict[str, Any]) -> dict[str, str]:
    return {
        "Budget": f"At most {found['budget']:g} alarms {BUDGET}, counted at most once in "
        f"{QUIET_HOURS} hours of a stay.",
        "Set from": f"The risks of {found['patients']:,} patients, over "
        f"{found['patient_days']:,.0f} patient-days. No outcome was read, so this does not show "
        "how many cases the alarms catch.",
        "Threshold": f"A risk of {percent(found['threshold'], 2)}, which gives these patients "
        f"{found['alarms_per_100_days']:.1f} alarms {BUDGET}. The model's earlier threshold gave "
        f"{found['alarms_per_100_days_before']:.1f}.",
        "Test": f"With thresholds from the other half of the patients, the rate was "
        f"{found['in_the_other_half']['all']:.1f}. Verdict: {found['verdict']}.",
    }


def _table(found: dict[str, Any]) -> Table:
    titles = {"all": "All", "first": f"First {FIRST_HOURS} hours", "later": "Later hours"}
    rows = [
        {"Hours of the stay": titles[part], f"Alarms {BUDGET}": f"{rate:.1f}"}
        for part, rate in found["in_the_other_half"].items()
    ]
    return Table("budget", "The test, with 95% intervals", rows)

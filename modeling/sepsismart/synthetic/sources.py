"""The three synthetic sources together, ready for `extract` or `build`."""

from pathlib import Path

from sepsismart.synthetic.cohort import simulate
from sepsismart.synthetic.eicu import write_eicu
from sepsismart.synthetic.ksa import simulate_ksa, write_ksa
from sepsismart.synthetic.mimic3 import write_mimic3


def write_sources(folder: Path, stays: int, registry_patients: int, seed: int) -> dict[str, Path]:
    """Write one cohort as both MIMIC-III and eICU, a registry, and `truth.csv`."""
    cohort = simulate(stays, seed)
    write_mimic3(cohort, folder / "mimic3")
    write_eicu(cohort, folder / "eicu")
    cohort.truth.write_csv(folder / "mimic3" / "truth.csv")
    cohort.truth.write_csv(folder / "eicu" / "truth.csv")
    registry = write_ksa(simulate_ksa(registry_patients, seed), folder / "ksa")
    return {"mimic3": folder / "mimic3", "eicu": folder / "eicu", "ksa": registry}

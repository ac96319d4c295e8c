"""Made-up patients with known answers, written in the publishers' raw formats.

`simulate` knows no source. Each writer turns its cohort into one source's files, so the same
patients can go through two adapters. Nothing learned from these data is clinical evidence.
"""

from sepsismart.synthetic.cohort import Cohort, simulate
from sepsismart.synthetic.eicu import HOSPITAL_WITHOUT_CULTURES, write_eicu
from sepsismart.synthetic.fhir import write_fhir
from sepsismart.synthetic.hl7_messages import write_hl7
from sepsismart.synthetic.ksa import PLANTED_EFFECTS, simulate_ksa, write_ksa
from sepsismart.synthetic.mimic3 import write_mimic3
from sepsismart.synthetic.omop import write_omop
from sepsismart.synthetic.sources import write_sources

__all__ = [
    "HOSPITAL_WITHOUT_CULTURES",
    "PLANTED_EFFECTS",
    "Cohort",
    "simulate",
    "simulate_ksa",
    "write_eicu",
    "write_fhir",
    "write_hl7",
    "write_ksa",
    "write_mimic3",
    "write_omop",
    "write_sources",
]

"""A made-up KSA-style registry, and ways to save it."""

import csv
import io

import yaml

from sepsismart.bundle import BUNDLE

KSA = BUNDLE / "extracts" / "ksa.yml"

PATIENT = {
    "patient_id": "K1",
    "hospital": "North",
    "sepsis_date": "2021-03-25",
    "onset_setting": "community",
    "age": "71",
    "sex": "male",
    "cfs": "4",
    "malignancy": "1",
    "charlson": "5",
    "infection_site": "respiratory",
    "sofa": "8",
    "saps3": "66",
    "icu_admission": "1",
    "ventilator": "1",
    "crrt": "0",
    "steroids": "0",
    "temperature_c": "38.5",
    "heart_rate": "112",
    "resp_rate": "24",
    "sbp": "88",
    "albumin_g_dl": "2.8",
    "inr": "1.3",
    "crp_mg_dl": "0.5",
    "lactate_mmol_l": "4.125",
    "covid19": "0",
    "discharge_day": "12",
    "died": "0",
    "antibiotic_days": "10",
    "life_sustaining_treatment": "0",
}


def patients(**second):
    """Three patients, of whom the second, in row 3 of the file, takes the given cells."""
    return [
        PATIENT,
        PATIENT | {"patient_id": "K2", "sepsis_date": "2021-04-03"} | second,
        PATIENT | {"patient_id": "K3", "sex": "female", "saps3": ""},
    ]


def as_text(rows, separator=","):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), delimiter=separator, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def save(path, rows):
    path.write_text(as_text(rows), encoding="utf-8")
    return path


def manifest(folder, source="ksa", **keys):
    """A user's manifest that extends the bundled one."""
    path = folder / f"{source}.yml"
    head = {"format_version": 1, "source": source, "adapter": "registry", "extends": "ksa"}
    path.write_text(yaml.safe_dump(head | keys), encoding="utf-8")
    return path

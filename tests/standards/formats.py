"""One synthetic cohort in every format, and the open samples of FHIR and OMOP."""

import gzip
import json
import re
import shutil
import uuid
import zipfile
from collections import defaultdict

from sepsismart.synthetic import simulate, write_fhir, write_mimic3, write_omop
from standards import fhir_cases, omop_cases

COHORT = simulate(12, seed=22)


def _manifest(folder, source, adapter):
    path = folder / f"{source}.yml"
    path.write_text(f"format_version: 1\nadapter: {adapter}\nsource: {source}\n")
    return path


def as_bundles(bulk, folder):
    """A transaction for each patient: no ids, `urn:uuid` references, and no times of issue."""

    def urn(reference):
        return f"urn:uuid:{uuid.uuid5(uuid.NAMESPACE_URL, reference)}"

    entries = defaultdict(list)
    for file in sorted(bulk.glob("*.ndjson")):
        for line in file.read_text().splitlines():
            resource = json.loads(re.sub(r'(?<="reference":")[^"]+', lambda m: urn(m[0]), line))
            url = urn(f"{resource['resourceType']}/{resource['id']}")
            resource.pop("issued", None)
            if file.stem != "Encounter":
                del resource["id"]
            owner = resource.get("subject", {}).get("reference", url)
            entries[file.stem if file.stem == "Location" else owner[9:]].append(
                {"fullUrl": url, "resource": resource}
            )
    folder.mkdir()
    units = entries.pop("Location")
    for name, own in entries.items():
        bundle = {"resourceType": "Bundle", "type": "transaction", "entry": units + own}
        text = json.dumps(bundle, indent=1).encode()
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(text, 1))
    return folder


def made_up(folder):
    write_mimic3(COHORT, folder / "mimic3")
    write_fhir(COHORT, folder / "fhir")
    write_omop(COHORT, folder / "omop")
    return {kind: folder / kind for kind in ("mimic3", "fhir", "omop")} | {
        _manifest(folder, "bundles", "fhir"): as_bundles(folder / "fhir", folder / "bundles"),
        _manifest(folder, "fhir_cases", "fhir"): fhir_cases.write(folder / "fhir_cases"),
        _manifest(folder, "omop_cases", "omop"): omop_cases.write(folder / "omop_cases"),
    }


def samples(data, folder):
    omop = shutil.copytree(data / "mimic-iv-demo-omop" / "1_omop_data_csv", folder / "omop_demo")
    omop.chmod(0o700)
    sample = data / "mimic-iv-demo-omop" / "measurement_sample.csv.gz"
    shutil.copy(sample, omop / "measurement.csv.gz")
    with zipfile.ZipFile(data / "omop-synthea27nj" / "Synthea27Nj_5.4.zip") as archive:
        archive.extractall(folder / "synthea")
    return {
        _manifest(folder, "fhir_demo", "fhir"): data / "mimic-iv-demo-fhir",
        _manifest(folder, "omop_demo", "omop"): omop,
        _manifest(folder, "synthea", "omop"): folder / "synthea",
    }

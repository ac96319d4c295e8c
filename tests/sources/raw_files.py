"""Made-up rows in the publishers' real formats.

The databases share their methods, so one case can be told to each. Minutes count from the
stay's ICU admission.
"""

import csv
import gzip
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

import yaml

HEADERS = yaml.safe_load(files("sepsismart.synthetic").joinpath("headers.yml").read_text())
for source, tables in yaml.safe_load(Path(__file__).with_name("headers.yml").read_text()).items():
    HEADERS[source] = HEADERS.get(source, {}) | tables
DAY = 1440


class Database:
    def __init__(self):
        self.rows = defaultdict(list)

    def add(self, table, **cells):
        row_id = HEADERS[self.source][table].split(",")[0]
        self.rows[table].append({row_id: len(self.rows[table]) + 1} | cells)

    def write(self, folder):
        for table, header in HEADERS[self.source].items():
            path = folder / f"{table}.csv.gz"
            path.parent.mkdir(parents=True, exist_ok=True)
            with gzip.open(path, "wt", newline="") as file:
                file.write(f"{header.upper() if table.isupper() else header}\r\n")
                csv.DictWriter(file, header.split(",")).writerows(self.rows[table])
        return folder


PSV_HEADER = (
    "HR|O2Sat|Temp|SBP|MAP|DBP|Resp|EtCO2|BaseExcess|HCO3|FiO2|pH|PaCO2|SaO2|AST|BUN|Alkalinephos|"
    "Calcium|Chloride|Creatinine|Bilirubin_direct|Glucose|Lactate|Magnesium|Phosphate|Potassium|"
    "Bilirubin_total|TroponinI|Hct|Hgb|PTT|WBC|Fibrinogen|Platelets|Age|Gender|Unit1|Unit2|"
    "HospAdmTime|ICULOS|SepsisLabel"
)


def write_record(path, hours, positive_from=None, cells=None, **constants):
    """One Challenge file. `cells` maps an hour to its measurements."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, PSV_HEADER.split("|"), restval="NaN", delimiter="|")
        writer.writeheader()
        for hour in hours:
            label = int(positive_from is not None and hour >= positive_from)
            row = {"Age": 60, "Gender": 0, "HospAdmTime": -1, "ICULOS": hour, "SepsisLabel": label}
            writer.writerow(row | constants | (cells or {}).get(hour, {}))

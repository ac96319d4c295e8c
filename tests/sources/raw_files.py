"""Made-up rows in the real formats of eICU, MIMIC-IV and the Challenge.

The two databases share their methods, so one case can be told to both. Minutes count from the
stay's ICU admission.
"""

import csv
import gzip
from collections import defaultdict
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path

import yaml

HEADERS = yaml.safe_load(Path(__file__).with_name("headers.yml").read_text())
HEADERS["eicu"] |= yaml.safe_load(
    files("sepsismart.synthetic").joinpath("headers.yml").read_text()
)["eicu"]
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
                writer = csv.DictWriter(file, header.split(","))
                writer.writeheader()
                writer.writerows(self.rows[table])
        return folder


NURSE_LABELS = {
    "heart_rate": ("Heart Rate", "Heart Rate"),
    "map": ("Non-Invasive BP", "Non-Invasive BP Mean"),
    "celsius": ("Temperature", "Temperature (C)"),
    "fahrenheit": ("Temperature", "Temperature (F)"),
    "eye": ("Glasgow coma score", "Eyes"),
    "motor": ("Glasgow coma score", "Motor"),
    "verbal": ("Best Verbal Response", "Value"),
    "gcs": ("Glasgow coma score", "GCS Total"),
    "oxygen_flow": ("O2 L/%", "O2 L/%"),
}
RESPIRATORY_LABELS = {"fio2": "FiO2", "peep": "PEEP", "device": "O2 Device"}
LAB_NAMES = {"pao2": "paO2", "platelets": "platelets x 1000", "crp": "CRP"}
FLOWSHEET = "flowsheet|Flowsheet Cell Labels|I&O|"


class Eicu(Database):
    source = "eicu"
    tube = "Trached or intubated"
    sterile = "no growth"

    def stay(self, stay, *, end=2 * DAY, admit=-60, discharge=3 * DAY, after=None, **facts):
        self.add(
            "patient",
            patientunitstayid=stay,
            patienthealthsystemstayid=after or stay,
            uniquepid=after or stay,
            hospitalid=facts.get("hospital", 1),
            gender="Female",
            age="> 89" if facts.get("very_old") else 60,
            admissionweight=80,
            admissionheight=facts.get("height"),
            hospitaladmitoffset=admit,
            hospitaldischargeoffset=discharge,
            hospitaldischargeyear=2015,
            hospitaldischargestatus="Expired" if facts.get("died") else "Alive",
            unitdischargeoffset=end,
            unitdischargestatus=facts.get("unit_status", "Alive"),
            unitadmitsource="Emergency Department",
        )

    def of(self, stay, table, **cells):
        self.add(table, patientunitstayid=stay, **cells)

    def chart(self, stay, minute, item, value, entered=None):
        entered = minute if entered is None else entered
        if item in RESPIRATORY_LABELS:
            cells = {"offset": minute, "entryoffset": entered, "value": value}
            cells["valuelabel"] = RESPIRATORY_LABELS[item]
            self.of(stay, "respiratoryCharting", **{f"respchart{k}": v for k, v in cells.items()})
        else:
            cells = {"offset": minute, "entryoffset": entered, "value": value}
            cells["celltypevallabel"], cells["celltypevalname"] = NURSE_LABELS[item]
            self.of(stay, "nurseCharting", **{f"nursingchart{k}": v for k, v in cells.items()})

    def lab(self, stay, minute, item, value, entered=None, unit=None, **cells):
        row = {
            "labresultoffset": minute,
            "labresultrevisedoffset": minute if entered is None else entered,
            "labname": LAB_NAMES.get(item, item),
            "labresult": None if isinstance(value, str) else value,
            "labresulttext": value,
            "labmeasurenameinterface": unit,
        }
        self.of(stay, "lab", **row | cells)

    def flowsheet(self, stay, minute, cell, volume, entered=None, **totals):
        self.of(
            stay,
            "intakeOutput",
            intakeoutputoffset=minute,
            intakeoutputentryoffset=minute if entered is None else entered,
            cellpath=FLOWSHEET + cell,
            celllabel=cell.split("|")[-1],
            cellvaluenumeric=volume,
            **totals,
        )

    def urine(self, stay, minute, volume, entered=None):
        self.flowsheet(stay, minute, "Output (ml)|Urine", volume, entered)

    def infusion(self, stay, minute, drug, rate, unit):
        name = f"{drug.capitalize()} ({unit})"
        self.of(stay, "infusiondrug", infusionoffset=minute, drugname=name, drugrate=rate)

    def order(self, stay, minute, drug, route="IV", **cells):
        row = {
            "drugorderoffset": minute,
            "drugstartoffset": minute,
            "drugstopoffset": minute + 600,
            "drugordercancelled": "No",
            "drugname": drug,
            "routeadmin": route,
        }
        self.of(stay, "medication", **row | cells)

    def culture(self, stay, minute, organism=None):
        self.of(
            stay,
            "microLab",
            culturetakenoffset=minute,
            culturesite="Blood, Venipuncture",
            organism=organism or self.sterile,
        )


CHART_ITEMS = {
    "heart_rate": (220045, "bpm"),
    "map": (220181, "mmHg"),
    "celsius": (223762, "?C"),
    "fahrenheit": (223761, "?F"),
    "eye": (220739, None),
    "motor": (223901, None),
    "verbal": (223900, None),
    "oxygen_flow": (223834, "L/min"),
    "fio2": (223835, "torr"),
    "peep": (220339, "cmH2O"),
    "device": (226732, None),
    "height": (226707, "Inch"),
}
LAB_ITEMS = {"pao2": 50821, "platelets": 51265, "crp": 50889, "creatinine": 50912, "kind": 52033}
INPUT_ITEMS = {"norepinephrine": 221906, "vasopressin": 222315}


def time(minute):
    return None if minute is None else datetime(2150, 3, 1, 8) + timedelta(minutes=minute)


class Mimic4(Database):
    source = "mimic4"
    tube = "No Response-ETT"
    sterile = "CANCELLED"

    def stay(self, stay, *, end=2 * DAY, admit=-60, discharge=3 * DAY, after=None, **facts):
        # A later stay of an encounter is on its first stay's clock, which admit=-60 began.
        start = -60 - admit if after else 0
        ids = {"subject_id": after or stay, "hadm_id": after or stay}
        self.add("icu/icustays", **ids, stay_id=stay, intime=time(start), outtime=time(start + end))
        if after:
            return
        self.add(
            "hosp/patients",
            subject_id=stay,
            gender="F",
            anchor_age=91 if facts.get("very_old") else 58,
            anchor_year=2148,
            anchor_year_group="2020 - 2022",
            dod=facts.get("dod"),
        )
        self.add(
            "hosp/admissions",
            **ids,
            admittime=time(admit),
            dischtime=time(discharge),
            admission_type="EW EMER.",
            admission_location="EMERGENCY ROOM",
            hospital_expire_flag=int(facts.get("died", False)),
        )
        if "height" in facts:
            self.chart(stay, 0, "height", facts["height"])

    def of(self, stay, table, **cells):
        self.add(table, **{"subject_id": stay, "hadm_id": stay} | cells)

    def measure(self, stay, table, minute, entered, value, **cells):
        row = {"charttime": time(minute), "value": value}
        row["storetime"] = time(minute if entered is None else entered)
        if table != "icu/outputevents":
            row["valuenum"] = None if isinstance(value, str) else value
        self.of(stay, table, **row | cells)

    def chart(self, stay, minute, item, value, entered=None):
        itemid, unit = CHART_ITEMS[item]
        cells = {"itemid": itemid, "valueuom": unit} | (
            {"valuenum": 1} if value == self.tube else {}
        )
        self.measure(stay, "icu/chartevents", minute, entered, value, **cells)

    def lab(self, stay, minute, item, value, entered=None, unit=None, kind="ART.", **cells):
        cells |= {"itemid": LAB_ITEMS[item], "valueuom": unit, "specimen_id": stay * 10**4 + minute}
        self.measure(stay, "hosp/labevents", minute, entered, value, **cells)
        if item == "pao2" and kind:
            self.lab(stay, minute, "kind", kind, entered)

    def urine(self, stay, minute, volume, entered=None):
        self.measure(stay, "icu/outputevents", minute, entered, volume, itemid=226559)

    def infusion(self, stay, minute, drug, rate, unit):
        self.of(
            stay,
            "icu/inputevents",
            itemid=INPUT_ITEMS[drug],
            starttime=time(minute),
            endtime=time(minute + 20),
            storetime=time(minute + 200),
            rate=rate,
            rateuom=unit,
            patientweight=80,
        )

    def order(self, stay, minute, drug, route="IV"):
        times = {"starttime": time(minute), "stoptime": time(minute + 600)}
        self.of(stay, "hosp/prescriptions", drug=drug, drug_type="MAIN", route=route, **times)

    def culture(self, stay, minute, organism=None, **cells):
        row = {
            "chartdate": time(minute).date(),
            "charttime": time(minute),
            "storetime": time(minute + DAY),
            "spec_type_desc": "BLOOD CULTURE",
            "org_name": organism,
        }
        self.of(stay, "hosp/microbiologyevents", **row | cells)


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

from datetime import datetime, timedelta

from sources.raw_files import DAY, HEADERS, Database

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
    "weight": (226512, "kg"),
}
LAB_ITEMS = {"pao2": 50821, "platelets": 51265, "crp": 50889, "creatinine": 50912, "kind": 52033}
INPUT_ITEMS = {"norepinephrine": 221906, "vasopressin": 222315}


def time(minute):
    return None if minute is None else datetime(2150, 3, 1, 8) + timedelta(minutes=minute)


class Mimic4(Database):
    source = "mimic4"
    tube = "No Response-ETT"
    items = CHART_ITEMS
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
        itemid, unit = self.items[item]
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


class MetaVision(Mimic4):
    """MIMIC-III from 2008, under the full release's upper-case headers."""

    source = "mimic3"
    id_offset = 0

    def add(self, table, **cells):
        table = table.split("/")[-1].upper()
        table += "_MV" if table == "INPUTEVENTS" else ""
        cells["icustay_id"] = cells.pop("stay_id", None)
        for key in ("subject_id", "hadm_id", "icustay_id"):
            cells[key] = cells.get(key) and cells[key] + self.id_offset
        if table == "PATIENTS":
            cells["dob"] = datetime(1850 if cells["anchor_age"] > 89 else 2090, 3, 1, 8)
        if table == "PRESCRIPTIONS":
            cells |= {"startdate": cells["starttime"].date(), "enddate": cells["stoptime"].date()}
        header = HEADERS[self.source][table].split(",")
        super().add(table, **{name: cell for name, cell in cells.items() if name in header})

    def lab(self, stay, minute, item, value, entered=None, unit=None, kind=None, **cells):
        cells |= {"itemid": 50800 if item == "kind" else LAB_ITEMS[item], "valueuom": unit}
        self.measure(stay, "labevents", minute, None, value, **cells)
        if kind:
            self.lab(stay, minute, "kind", kind)


CAREVUE_ITEMS = {
    "heart_rate": (211, "BPM"),
    "map": (456, "mmHg"),
    "celsius": (676, "Deg. C"),
    "fahrenheit": (678, "Deg. F"),
    "eye": (184, "points"),
    "motor": (454, "points"),
    "verbal": (723, "points"),
    "oxygen_flow": (470, "L/min"),
    "fio2": (190, "torr"),
    "peep": (506, "cmH20"),
    "device": (467, None),
    "height": (920, None),
    "weight": (762, "kg"),
}


class CareVue(MetaVision):
    """MIMIC-III until 2008: no error flag, rates charted at one moment, and no dosing weight."""

    tube = "1.0 ET/Trach"
    items = CAREVUE_ITEMS
    id_offset = 1000

    def urine(self, stay, minute, volume, entered=None):
        self.measure(stay, "icu/outputevents", minute, entered, volume, itemid=40055)

    def infusion(self, stay, minute, drug, rate, unit):
        self.chart(stay, 0, "weight", 80)
        itemid, unit = {"norepinephrine": (30047, "mcgmin"), "vasopressin": (30051, "Uhr")}[drug]
        times = {"charttime": time(minute), "storetime": time(minute)}
        self.of(stay, "inputevents_cv", itemid=itemid, rate=rate, rateuom=unit, **times)

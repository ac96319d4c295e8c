"""A made-up cohort as the HL7 v2 messages that a hospital's systems would send about it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from sepsismart.synthetic.cohort import Cohort
from sepsismart.synthetic.files import claim_folder

# What the monitor and the ventilator send, in the codes and units of ISO/IEEE 11073.
DEVICES = {
    "heart_rate": ("147842^MDC_ECG_HEART_RATE", "264864^MDC_DIM_BEAT_PER_MIN"),
    "resp_rate": ("151562^MDC_RESP_RATE", "264928^MDC_DIM_RESP_PER_MIN"),
    "spo2": ("150456^MDC_PULS_OXIM_SAT_O2", "262688^MDC_DIM_PERCENT"),
    "sbp": ("150037^MDC_PRESS_BLD_ART_ABP_SYS", "266016^MDC_DIM_MMHG"),
    "dbp": ("150038^MDC_PRESS_BLD_ART_ABP_DIA", "266016^MDC_DIM_MMHG"),
    "map": ("150039^MDC_PRESS_BLD_ART_ABP_MEAN", "266016^MDC_DIM_MMHG"),
    "temperature": ("150364^MDC_TEMP_BODY", "268192^MDC_DIM_DEGC"),
    "fio2": ("152196^MDC_CONC_AWAY_O2_INSP", "262688^MDC_DIM_PERCENT"),
    "peep": ("151976^MDC_VENT_PRESS_AWAY_END_EXP_POS", "266048^MDC_DIM_CM_H2O"),
}
# The other tests go by a local code, which here is the concept's name.
_LOINC = {
    "lactate": ("2524-7", "mmol/L"),
    "creatinine": ("2160-0", "mg/dL"),
    "bilirubin": ("1975-2", "mg/dL"),
    "platelets": ("777-3", "10*3/uL"),
    "wbc": ("6690-2", "10*3/uL"),
    "pao2": ("2703-7", "mm[Hg]"),
}
_RATE_UNITS = {"norepinephrine": "ug/kg/min", "vasopressin": "U/min"}
_ORGANISMS = {"e_coli": "Escherichia coli", "s_aureus": "Staphylococcus aureus", None: "No growth"}
_FIRST_MINUTE = 27_000_000


class Sent(NamedTuple):
    minute: int
    sender: str
    text: str


def segment(name: str, **fields: object) -> str:
    """`segment("PV1", f2="I")` has I as its second field."""
    given = {int(key[1:]): value for key, value in fields.items()}
    return "|".join([name, *(str(given.get(n, "")) for n in range(1, max(given) + 1))])


def stamp(minute: float) -> str:
    return f"{datetime.fromtimestamp(round(60 * minute), UTC):%Y%m%d%H%M%S%z}"


class Patient:
    """One stay of the cohort, which enters the ICU's `bed` at the minute `start`."""

    def __init__(self, cohort: Cohort, stay: dict[str, Any], start: int, bed: int) -> None:
        self._cohort, self._stay, self.start, self._bed = cohort, stay, start, bed
        self.end, self._count = start + stay["end_minute"], 0
        self._name = f"{stay['stay']}-{start}"
        admitted = datetime.fromtimestamp(60 * (start + stay["hospital_admit_minute"]), UTC)
        self._person = segment(
            "PID",
            f3=f"{stay['patient']}^^^SYNTHETIC^MR",
            f5="Madeup^Patient",
            f7=f"{admitted.year - stay['age']}0101",
            f8="F" if stay["is_female"] else "M",
            f11="1 Example Street^^Nowhere",
        )

    def messages(self) -> list[Sent]:
        return sorted([*self._moves(), *self._results(), *self._drugs()], key=lambda m: m.minute)

    def readings(self, minute: float, values: dict[str, float]) -> Sent:
        """An IHE PCD-01 message."""
        results = [
            segment("OBX", f1=n, f2="NM", f3=f"{DEVICES[name][0]}^MDC", f4=f"1.1.1.{n}")
            + f"|{value:g}|{DEVICES[name][1]}^MDC|||||R"
            for n, (name, value) in enumerate(values.items(), 1)
        ]
        request = segment("OBR", f1=1, f4="182777000^monitoring of patient^SCT", f7=stamp(minute))
        return self._message("devices", "ORU^R01^ORU_R01", minute, [request, *results])

    def vital_signs(self) -> pl.DataFrame:
        return self._own(self._cohort.measurements).filter(pl.col("concept").is_in(list(DEVICES)))

    def _own(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.filter(stay=self._stay["stay"]).with_columns(pl.col("^.*minute$") + self.start)

    def _message(
        self, sender: str, kind: str, minute: float, body: list[str], **visit: str
    ) -> Sent:
        self._count += 1
        header = f"MSH|^~\\&|{sender}|SYNTHETIC|||{stamp(minute)}||{kind}|{self._count}|P|2.6"
        event = [segment("EVN", f2=stamp(minute))] * (sender == "adt")
        place = {"f2": "I", "f3": f"ICU^^{self._bed}", "f19": self._name} | visit
        lines = [header, *event, self._person, segment("PV1", **place), *body]
        return Sent(int(minute), sender, "\r".join(lines) + "\r")

    def _moves(self) -> Iterator[Sent]:
        stay, number = self._stay, self._stay["stay"] % 1000
        arrived, left = (self.start + stay[f"{n}_minute"] for n in ("hospital_admit", "discharge"))
        yield self._message("adt", "ADT^A04", arrived, [], f2="E", f3=f"ED^^{number}")
        yield self._message("adt", "ADT^A01", self.start, [], f4="E")
        if left > self.end:
            yield self._message("adt", "ADT^A02", self.end, [], f3=f"Ward 4^^{number}")
        codes = self._cohort.diagnoses.filter(stay=stay["stay"])["icd10"]
        coded = [segment("DG1", f1=n, f3=f"{code}^^I10") for n, code in enumerate(codes, 1)]
        disposition = "20" if stay["died_hospital"] else "01"
        yield self._message("adt", "ADT^A03", left, coded, f36=disposition, f45=stamp(left))

    def _results(self) -> Iterator[Sent]:
        readings = self.vital_signs().select("minute", "concept", "value")
        for minute, values in readings.rows_by_key("minute").items():
            yield self.readings(minute, dict(values))
        charted = self._own(self._cohort.measurements).remove(
            pl.col("concept").is_in(list(DEVICES))
        )
        times = ["minute", "entered_minute"]
        panels = charted.select(*times, "concept", "value").rows_by_key(times)
        for (minute, entered), values in panels.items():
            body = [segment("OBR", f1=1, f3=f"{minute}-{entered}", f4="panel", f7=stamp(minute))]
            for n, (concept, value) in enumerate(values, 1):
                code, unit = _LOINC.get(concept, (concept, ""))
                coded = f"{code}^{concept}^{'LN' if unit else 'L'}"
                body.append(
                    segment("OBX", f1=n, f2="NM", f3=coded, f5=f"{value:g}", f6=unit, f11="F")
                )
            yield self._message("laboratory", "ORU^R01^ORU_R01", max(minute, entered), body)
        for culture in self._own(self._cohort.cultures).iter_rows(named=True):
            minute, title = culture["minute"], f"culture^{culture['specimen']} culture^L"
            request = segment("OBR", f1=1, f3=f"c{minute}", f4=title, f7=stamp(minute))
            grown = segment("OBX", f1=1, f2="ST", f3=title, f5=_ORGANISMS[culture["organism"]])
            yield self._message("laboratory", "ORU^R01^ORU_R01", minute, [request])
            yield self._message("laboratory", "ORU^R01^ORU_R01", minute + 2880, [request, grown])

    def _drugs(self) -> Iterator[Sent]:
        def given(drug: str, start: int, end: int, dose: float, unit: str) -> Sent:
            fields = {"f3": stamp(start), "f4": stamp(end), "f5": f"{drug}^{drug}^L"}
            body = [f"ORC|RE|{drug}", segment("RXA", **fields, f6=dose, f7=unit), "RXR|IV"]
            return self._message("pharmacy", "RAS^O17^RAS_O17", start, body)

        for _, minute, _, drug, rate, _ in self._own(self._cohort.infusions).rows():
            yield given(drug, minute, minute + 60, rate, _RATE_UNITS[drug])
        for _, minute, volume in self._own(self._cohort.boluses).rows():
            yield given("crystalloid", minute, minute, volume, "mL")
        for _, drug, minute, stop in self._own(self._cohort.drugs).rows():
            name, route = ("Erythromycin", "OP") if drug == "eye_drops" else (drug, "IV")
            timing = segment("TQ1", f7=stamp(minute), f8=stamp(stop))
            body = [f"ORC|NW|{drug}", f"RXE||{drug}^{name}^L", timing, f"RXR|{route}"]
            yield self._message("pharmacy", "RDE^O11^RDE_O11", minute, body)


def write_hl7(cohort: Cohort, folder: str | Path) -> None:
    """One file for each sending system, with the stays in the order of their admission."""
    claim_folder(folder := Path(folder))
    sent = []
    for bed, stay in enumerate(cohort.stays.iter_rows(named=True), 1):
        start = _FIRST_MINUTE + 1440 * stay["admission_day"] + stay["admission_clock"]
        sent += Patient(cohort, stay, start, bed).messages()
    sent.sort(key=lambda message: message.minute)
    for sender in {message.sender for message in sent}:
        texts = (message.text for message in sent if message.sender == sender)
        (folder / f"{sender}.hl7").write_bytes("\n".join(texts).encode())

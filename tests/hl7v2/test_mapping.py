"""What each kind of message makes of the input contract's rows."""

import gzip
import random
from datetime import UTC, datetime

import polars as pl
import pytest

from hl7v2.messages import BORN, NAME, STREET, adt, message, reading, result
from sepsismart.errors import SepsismartError
from sepsismart.ingest import extract
from sepsismart.ingest.feed import Position
from sepsismart.synthetic.hl7_messages import segment, stamp
from sepsismart.ward.mllp import MllpFeed
from serving.wards import NOON


class Receiver:
    def __init__(self, folder, **options):
        self.feed = MllpFeed(folder, lambda: NOON, **options)
        self.feed._ledger.db.execute("pragma synchronous = off")

    def answer(self, text):
        data = text if isinstance(text, bytes) else text.encode()
        return self.feed.receive(data, "127.0.0.1").decode().split("\r")[1].split("|")[1:]

    def send(self, *texts):
        assert [self.answer(text)[::2] for text in texts] == [["AA"]] * len(texts)
        return self

    def rows(self, table, *columns):
        """Those that hold, with minutes from noon."""
        found = [row for _, row in self.feed._ledger.rows("table_name = ?", table)]
        cells = (
            tuple(row[c] - NOON if c in row and "minute" in c else row.get(c) for c in columns)
            for row in found
            if "rejection" not in row
        )
        return sorted(cells, key=str)

    def places(self):
        return self.rows("locations", "start_minute", "end_minute", "setting", "bed")


@pytest.fixture
def ward(tmp_path):
    receiver = Receiver(tmp_path)
    yield receiver
    receiver.feed.close()


def test_a_patient_is_registered_admitted_moved_and_discharged(ward):
    ward.send(
        adt("A04", 0, "A&E^^2", f2="E"),
        adt("A01", 10, "MICU^1^A"),
        adt("A08", 15, "MICU^1^A"),
        adt("A02", 20, "4 North^^9"),
        adt("A03", 35, "4 North^^9", "DG1|1||A41.9^Sepsis^I10", f36="20", f45=stamp(NOON + 30)),
    )
    assert ward.places() == [(0, 10, "ed", "2"), (10, 20, "icu", "1-A"), (20, 30, "ward", "9")]
    columns = "patient_id", "admit_minute", "discharge_minute", "age_years", "sex"
    assert ward.rows("encounters", *columns) == [("p1", 0, 30, 71, "female")]
    assert ward.rows("outcomes", "died_hospital", "death_minute") == [(True, 30)]
    assert ward.rows("attributes", "name", "value_text") == [("icd10", "A41.9")]


def test_each_cancellation_undoes_its_event(ward):
    ward.send(adt("A04", 0, "ED^^2", f2="E"), adt("A01", 10), adt("A02", 20, "Ward^^9"))
    ward.send(adt("A03", 30), adt("A13", 31, "Ward^^9"))
    assert ward.places()[-1] == (20, None, "ward", "9")
    assert ward.send(adt("A12", 32)).places() == [(0, 10, "ed", "2"), (10, None, "icu", "4")]
    assert ward.send(adt("A11", 33)).places() == [(0, None, "ed", "2")]
    assert ward.send(adt("A11", 34, f2="E")).places() == ward.rows("encounters") == []
    assert ward.send(adt("A01", 40)).places() == [(40, None, "icu", "4")]


def test_a_unit_whose_name_tells_nothing_takes_the_setting_that_is_given(tmp_path):
    ward = Receiver(tmp_path, care_units={"7w": "icu"})
    assert ward.send(adt("A01", 0, "7W^^1")).places() == [(0, None, "icu", "1")]


def test_a_swap_moves_both_patients(ward):
    ward.send(adt("A01", 0, "ICU^^1"), adt("A01", 0, "ICU^^2", patient="p2", visit="v2"))
    ward.send(adt("A17", 5, "ICU^^2", "PID|||p2", segment("PV1", f2="I", f3="ICU^^1", f19="v2")))
    present = ward.rows("locations", "end_minute", "encounter_id", "bed")[2:]
    assert present == [(None, "v1", "2"), (None, "v2", "1")]


def test_merges_bring_a_record_together_and_the_old_ids_still_lead_to_it(ward):
    ward.send(
        adt("A04", 0, "ED^^2", patient="unknown", visit="t1"),
        result(5, 4, patient="unknown", visit="t1"),
        adt("A01", 10),
        adt("A40", 20, "", "MRG|unknown"),
        adt("A42", 21, "", "MRG|unknown||||t1"),
        result(30, 5, "C", patient="unknown", visit="t1"),
    )
    assert ward.rows("encounters", "encounter_id", "patient_id", "admit_minute") == [
        ("v1", "p1", 0)
    ]
    assert ward.places() == [(0, 10, "ed", "2"), (10, None, "icu", "4")]
    assert ward.rows("observations", "encounter_id", "value") == [("v1", "5")]


def test_a_result_finds_its_encounter_by_visit_patient_or_bed(ward):
    ward.send(result(-5, 1, drawn=-10, visit=""), adt("A01", 0))
    ward.send(
        result(2, 2, order="o2", visit=""), reading(3, 80, patient="", visit="", f3="MICU^^4")
    )
    assert ward.rows("observations", "encounter_id", "value") == [
        ("v1", v) for v in ("1", "2", "80")
    ]
    assert (
        "not a bed with one" in ward.answer(reading(3, 80, patient="", visit="", f3="MICU^^5"))[2]
    )
    assert "another patient" in ward.answer(result(4, 9, patient="p2"))[2]


def test_a_result_is_confirmed_corrected_and_deleted(ward):
    first = result(20, 2.1, "P")
    for text, expected in [
        (first, [("LOINC/2524-7", "2.1", 0, 20)]),
        (result(30, 2.1, "F"), [("LOINC/2524-7", "2.1", 0, 20)]),
        (result(40, 4.1, "C", drawn=5), [("LOINC/2524-7", "4.1", 5, 40)]),
        (first, [("LOINC/2524-7", "4.1", 5, 40)]),
        (first.replace(stamp(NOON + 20), stamp(NOON + 45)), [("LOINC/2524-7", "4.1", 5, 40)]),
        (result(50, "", "D", drawn=5), []),
    ]:
        rows = ward.send(text).rows("observations", "code", "value", "event_minute", "known_minute")
        assert rows == expected


def test_an_oul_dates_each_result_by_its_own_specimen_and_a_culture_keeps_its_organism(ward):
    def specimen(minute):
        return segment("SPM", f4="BLD", f17=stamp(NOON + minute))

    lactate = f"OBX||SN|L1^^L^2524-7^^LN||<^0.5|mmol/L|||||F|||{stamp(NOON + 25)}"
    culture = ["OBR|||c1|600-7^Blood culture^LN", "OBX||CWE|600-7^Culture^LN||1^E. coli"]
    ward.send(message("OUL^R22", 30, specimen(1), "OBR|||o1", lactate, specimen(2), *culture))
    assert ward.rows("observations", "code", "value", "event_minute") == [
        ("LOINC/2524-7", "<0.5", 1)
    ]
    grown = ward.rows("microbiology", "specimen", "organism", "event_minute")
    assert grown == [("Blood culture", "E. coli", 2), ("Blood culture", None, 2)]


def test_five_minutes_of_readings_become_their_median_in_whatever_order_they_come(ward):
    values = [80, 81, 250, 79, 82, 0, 83]
    texts = [reading(n / 2, value) for n, value in enumerate(values)] * 2
    random.Random(1).shuffle(texts)
    ward.send(*texts, reading(4, 20, flag="INV"), reading(5, 120))
    columns = "value", "event_minute", "known_minute", "unit", "is_unverified"
    assert ward.rows("observations", *columns) == [
        ("120", 5, 9, "MDC/264864", True),
        ("81", 3, 4, "MDC/264864", True),
    ]


def test_drugs_are_given_ordered_stopped_and_deleted(ward):
    def given(minute, drug, dose, unit, **more):
        fields = segment("RXA", f3=stamp(NOON + minute), f5=drug, f6=dose, f7=unit, **more)
        return message("RAS^O17", minute + 1, "ORC|RE|1", fields, "RXR|IV")

    ward.send(
        given(0, "11124^Vancomycin^RXNORM", 1, "g"),
        given(10, "N^Norepinephrine", 8, "ug", f12="M1", f4=stamp(NOON + 70)),
        given(20, "C^Cefepime", 2, "g", f20="RE"),
        given(30, "D^Dopamine", 5, "ug/kg/min"),
        given(30, "D^Dopamine", 5, "ug/kg/min", f21="D"),
        message("RDE^O11", 40, "ORC|NW|7", "RXE||M^Meropenem|1||g", "RXR|IV"),
        message("RDE^O11", 50, "ORC|DC|7"),
        message("RDE^O11", 40, "ORC|NW|8", "RXE||L^Linezolid"),
        message("RDE^O11", 41, "ORC|CA|8"),
    )
    columns = "code", "start_minute", "end_minute", "amount", "rate", "rate_unit", "is_order"
    assert ward.rows("intervals", *columns) == [
        ("M", 40, 50, 1, None, None, True),
        ("N", 10, 70, None, 8, "ug/min", None),
        ("RxNorm/11124", 0, 0, 1, None, None, None),
    ]


def test_a_mixture_is_its_additives_and_its_order_stops_them_all(ward):
    saline, heparin = "RXC|B|S^Saline", "RXC|A|H^Heparin"
    bag = "RXE||X1^Custom bag|250||mL", "RXR|IV", saline, "RXC|A|V^Vancomycin"
    drip = segment("RXA", f3=stamp(NOON), f5="X2^Drip", f6=8, f7="ug/min")
    ward.send(
        message("RAS^O17", 1, "ORC|RE|1", "RXE||X2", saline, "RXC|A|N^Norepinephrine", drip),
        message("RDE^O11", 10, "ORC|NW|7", *bag, "RXC|A|C^Cefepime", heparin),
        message("RDE^O11", 20, "ORC|XO|7", *bag, "RXC|A|C^Cefepime"),
        message("RDE^O11", 30, "ORC|DC|7"),
    )
    assert ward.rows("intervals", "name", "end_minute", "amount", "rate") == [
        ("Cefepime in Saline", 30, None, None),
        ("Heparin in Saline", 20, None, None),
        ("Norepinephrine in Saline", 0, None, 8),
        ("Vancomycin in Saline", 30, 250, None),
    ]


def test_a_susceptibility_belongs_to_its_isolate_or_else_is_kept_as_a_result(ward):
    culture = segment("OBR", f3="c1", f4="600-7^Blood culture^LN", f7=stamp(NOON))
    grown = ["OBX||CWE|600-7^Culture^LN|1|1^E. coli", "OBX||CWE|600-7^Culture^LN|2|2^S. aureus"]
    panel = segment("OBR", f3="s1", f4="29576-6^Susceptibility panel", f26="600-7^1", f29="^c1")
    ampicillin = "OBX||SN|28-1^Ampicillin [Susceptibility] by MIC^LN||>=^32|||R"
    oxacillin = "OBX||NM|OX^Oxacillin|2.1|0.5|||S"
    ward.send(message("ORU^R01", 50, culture, *grown, oxacillin, panel, ampicillin))
    ward.send(message("ORU^R01", 60, panel, ampicillin))
    columns = "antibiotic", "organism", "interpretation", "specimen_id", "event_minute"
    assert ward.rows("microbiology", *columns)[:2] == [
        ("Ampicillin", "E. coli", "R", "c1", 0),
        ("Oxacillin", "S. aureus", "S", "c1", 0),
    ]
    assert ward.rows("observations", "code", "value") == [("LOINC/28-1", ">=32")]


def test_a_weight_in_an_admission_counts_once_and_a_faulty_one_costs_no_admission(ward):
    results = "OBX||NM|29463-7^Weight^LN||70|kg", "OBX||NM|8302-2^Height^LN||tall"
    ward.send(adt("A01", 0, "MICU^^4", *results), adt("A08", 90, "MICU^^4", *results))
    columns = "code", "value", "event_minute", "known_minute"
    assert ward.rows("observations", *columns) == [("LOINC/29463-7", "70", 0, 0)]
    [(_, faulty)] = ward.feed._ledger.rows("json_extract(body, '$.rejection') is not null")
    assert "OBX-5 is not a number" in faulty["rejection"] and len(ward.places()) == 1


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        (f"{NAME} of {STREET} Lane", "AE", "does not begin with an MSH"),
        (result(1, "high"), "AE", "OBX-5 is not a number"),
        (result(1, 2).replace(stamp(NOON), "20251399"), "AE", "OBR-7 is not a time"),
        (result(1, 2).replace("+0000", ""), "AE", "has no --time-zone"),
        (result(1, 2).replace("\r", "|"), "AE", "no OBR or OBX"),
        (result(1, 2) + "\r" + result(2, 3), "AE", "second MSH"),
        (result(1, 2) + f"\rOBX||TX|1||{NAME} is well\rOBX||NM|2||x", "AE", "OBX-5"),
        (adt("A01", 1, patient=""), "AE", "PID-3"),
        (message("SIU^S12", 1), "AR", "none of ADT"),
    ],
    ids=range(9),
)
def test_a_bad_message_is_refused_whole_and_kept_without_its_names(
    ward, tmp_path, text, code, cause
):
    answer = ward.answer(text)
    assert answer[0] == code and cause in answer[2]
    assert len(ward.rows("message")) == 1 and ward.rows("observations") == []
    ward.send(adt("A01", 0), result(1, 2))
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert [word for word in (NAME, STREET, BORN) if word.encode() in stored] == []


def test_no_damage_to_a_message_goes_unanswered(ward):
    chance, texts = random.Random(0), [adt("A01", 0), result(1, 2), reading(1, 80)]
    for _ in range(400):
        damaged = bytearray(chance.choice(texts).encode())
        for _ in range(3):
            at = chance.randrange(len(damaged))
            damaged[at : at + chance.randrange(3)] = [chance.choice(b"|^~\\&\r0.-\xff")]
        assert ward.answer(bytes(damaged))[0] in ("AA", "AE", "AR")


def test_a_repeated_hour_is_the_one_nearer_to_now(tmp_path):
    second_time = int(datetime(2025, 10, 26, 1, 30, tzinfo=UTC).timestamp()) // 60
    ward = Receiver(tmp_path, time_zone="Europe/Berlin")
    ward.feed._clock = lambda: second_time
    ward.send(adt("A01", 0).replace(stamp(NOON), "202510260230"))
    assert ward.rows("encounters", "admit_minute") == [(second_time - NOON,)]


def test_keep_days_deletes_only_the_results_of_those_who_left(tmp_path):
    ward, other = Receiver(tmp_path, keep_days=7), {"patient": "p2", "visit": "v2"}
    ward.send(
        adt("A01", 0), result(0, 1), adt("A03", 1), adt("A01", 0, **other), result(0, 2, **other)
    )
    for days, values in [(6, [("1",), ("2",)]), (8, [("2",)])]:
        ward.feed._clock = lambda days=days: NOON + 1440 * days
        ward.feed.look(Position(None, [], {}))
        assert ward.rows("observations", "value") == values


def test_every_sample_is_read_or_is_of_a_type_that_we_do_not_take(shared, tmp_path):
    refused = {}
    for file in (files := sorted((shared / "data" / "hl7v2").glob("*/*.hl7*"))):
        (tmp_path / file.name).mkdir()
        ward = Receiver(tmp_path / file.name, time_zone="UTC")
        code, _, *cause = ward.answer(file.read_bytes())
        if code not in ("AA", "CA"):
            refused[file.stem] = cause
        if file.stem == "valid-pcd01-request":
            values = ward.rows("observations", "code", "value")
            assert values == [("MDC/150021", "120"), ("MDC/150022", "80"), ("MDC/150023", "100")]
        ward.feed.close()
    unread = ["RDS-O13-01", "RDS-O13-02", "valid-pcd01-response", "valid-pcd01-response2"]
    cause = ["its type in MSH-9 is none of ADT, ORU, OUL, RAS, RDE"]
    assert len(files) > 70 and refused == dict.fromkeys(unread, cause)


def test_files_are_read_in_the_order_of_sending_however_they_are_saved(tmp_path):
    (folder := tmp_path / "messages").mkdir()
    framed = "".join(f"\x0b{text}\r\x1c\r" for text in (result(40, 4, "C"), result(41, "x")))
    (folder / "a.hl7.gz").write_bytes(gzip.compress(framed.encode()))
    batch = ["FHS|^~\\&", result(20, 2, visit=""), "", adt("A01", 0), "FTS|1"]
    drawn = segment("OBR", f3="c1", f4="Urine culture", f7=stamp(NOON))
    batch += [
        message("ORU^R01", 1, drawn),
        message("ORU^R01", 9, drawn, "OBX||ST|Culture||E. coli"),
    ]
    (folder / "b.TXT").write_text("\r".join(batch).replace("\r", "\r\n"), "utf-8-sig")
    for turn in "12":
        done = extract({"hl7": folder}, tmp_path / turn, tmp_path / "cache")
        [notice] = done.notices
        assert "1 message(s) refused" in notice and "a.hl7.gz, line 7: OBX-5" in notice
        rows = pl.read_parquet(tmp_path / turn / "events" / "observations")
        columns = "source", "encounter_id", "value", "event_minute", "known_minute"
        assert rows.select(columns).rows() == [("hl7", "v1", "4", NOON, NOON + 40)]
        cultures = pl.read_parquet(tmp_path / turn / "events" / "microbiology")
        assert cultures.select("specimen", "organism").rows() == [("Urine culture", "E. coli")]

    (folder / "c.hl7").write_text(result(1, 2).replace("+0000", ""))
    with pytest.raises(SepsismartError, match=r"c\.hl7, line 1 has none.*time_zone"):
        extract({"hl7": folder}, tmp_path / "3")
    with pytest.raises(SepsismartError, match="admits no patient"):
        extract({"hl7": folder / "c.hl7"}, tmp_path / "4")

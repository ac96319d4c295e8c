"""Made-up FHIR resources. Each Encounter is one worked case, and its id says which."""

import json
from datetime import datetime, timedelta, timezone

from standards.queries import DAY, START

LOINC, SNOMED = "http://loinc.org", "http://snomed.info/sct"
RXNORM, UCUM = "http://www.nlm.nih.gov/research/umls/rxnorm", "http://unitsofmeasure.org"
LOCAL = "https://hospital.example/codes"
LACTATE, HEART_RATE = "2524-7", "8867-4"


def at(minute: int, hours_ahead: float = 9) -> str:
    """A minute from the ICU admission, which is at 10:00 in Seoul."""
    time = START.replace(tzinfo=timezone(timedelta(hours=9))) + timedelta(minutes=minute)
    return datetime.isoformat(time.astimezone(timezone(timedelta(hours=hours_ahead))))


def period(start, end=None):
    return {"start": at(start)} | ({} if end is None else {"end": at(end)})


def ref(reference):
    return {"reference": reference}


def coded(code, system=LOINC, **more):
    return {"coding": [{"system": system, "code": code}]} | more


def quantity(value, unit):
    return {"value": value, "system": UCUM, "code": unit}


def patient(name, **more):
    given = {"gender": "female", "birthDate": "1960-03-02", "name": [{"family": "Nightingale"}]}
    return {"resourceType": "Patient", "id": name} | given | more


def lying(unit, start, end=None, **more):
    return {"location": ref(f"Location/{unit}"), "period": period(start, end)} | more


def encounter(name, start=0, end=3 * DAY, kind="IMP", who=None, **more):
    return {
        "resourceType": "Encounter",
        "id": name,
        "status": "in-progress" if end is None else "finished",
        "class": {"code": kind},
        "subject": ref(f"Patient/{who or name}"),
        "period": period(start, end),
    } | more


def admitted(name, **more):
    return [patient(name), encounter(name, **{"location": [lying("icu", 0, 2 * DAY)]} | more)]


def fact(kind, case, **more):
    link = "context" if kind == "MedicationAdministration" else "encounter"
    given = {"subject": ref(f"Patient/{case}"), link: ref(f"Encounter/{case}")}
    whole = {"resourceType": kind, "status": "final" if kind == "Observation" else "completed"}
    return {name: value for name, value in (whole | given | more).items() if value is not None}


def measured(case, minute, value, code=LACTATE, unit="mmol/L", **more):
    given = {"code": coded(code), "effectiveDateTime": at(minute)}
    if value is not None:
        given["valueQuantity"] = quantity(value, unit)
    return fact("Observation", case, **given | more)


def dose(case, minute, drug, **more):
    given = {"effectiveDateTime": at(minute), "dosage": {"route": coded("47625008", SNOMED)}}
    key = "medicationReference" if "reference" in drug else "medicationCodeableConcept"
    return fact("MedicationAdministration", case, **given | {key: drug} | more)


def order(case, minute, name, **more):
    given = {"intent": "order", "status": "active", "authoredOn": at(minute)}
    drug = {"medicationCodeableConcept": {"text": name}}
    return fact("MedicationRequest", case, **given | drug | more)


def location(name, /, **more):
    return {"resourceType": "Location", "id": name} | more


def values():
    vital = [coded("vital-signs", LOCAL)]
    pressures = [
        {"code": coded(code), "valueQuantity": quantity(value, "mm[Hg]")}
        for code, value in [("8480-6", 88), ("8462-4", 41)]
    ]
    eye = [{"code": coded("9267-6"), "valueCodeableConcept": coded("LA6555-2")}]
    codings = [{"system": LOCAL, "code": "8"}, *coded("8716-3")["coding"]]
    return [
        *admitted("issued"),
        measured("issued", 30, 4.1, issued=at(130, hours_ahead=-3.5)),
        measured("issued", 300, 1.1, effectiveDateTime=at(300, 0).replace("+00:00", ".250Z")),
        *admitted("withdrawn"),
        measured("withdrawn", 10, 9.0, status="entered-in-error"),
        measured("withdrawn", 20, 8.0, status="cancelled"),
        measured("withdrawn", 30, 2.0, id="v", meta={"lastUpdated": at(90, -5)}),
        measured("withdrawn", 30, 7.0, id="v", meta={"lastUpdated": at(60)}),
        measured("withdrawn", 40, 6.0, id="gone"),
        *admitted("parts"),
        measured("parts", 10, None, "85354-9", component=pressures),
        measured("parts", 20, 13, "9269-2", "{score}", component=eye),
        measured("parts", 30, 93, "2708-6", "%", category=vital),
        measured("parts", 40, 91, "2708-6", "%"),
        measured("parts", 50, 98.6, "8310-5", "[degF]"),
        measured("parts", 60, 111, unit="/min")
        | {"code": {"coding": [*codings, *coded(HEART_RATE)["coding"]]}},
        measured("parts", 0, 400, "9187-6", "mL", effectiveDateTime=None)
        | {"effectivePeriod": period(0, 480)},
        *admitted("faults"),
        measured("faults", 10, 3.0, unit="[gal_us]"),
        measured("faults", 20, 3.0, encounter=ref("Encounter/nowhere")),
        measured("faults", 30, 3.0, issued="yesterday"),
        measured("faults", 40, None, dataAbsentReason=coded("error")),
        measured("faults", 0, 2.5, effectiveDateTime="2021-03-02"),
        *admitted("links", identifier=[{"system": LOCAL, "value": "V 7"}]),
        *(
            measured("links", 10 * number, number, encounter=link)
            for number, link in enumerate(
                [
                    ref("https://hospital.example/fhir/Encounter/links/_history/2"),
                    ref(f"Encounter?identifier={LOCAL}|V%207"),
                    {"identifier": {"system": LOCAL, "value": "V 7"}},
                    None,
                ],
                1,
            )
        ),
        measured("links", -10 * DAY, 9.0, encounter=None),
        {"resourceType": "Specimen", "id": "tube", "collection": {"collectedDateTime": at(50)}},
        measured("links", 0, 5, effectiveDateTime=None, specimen=ref("Specimen/tube")),
        fact(
            "DiagnosticReport",
            "links",
            code=coded("24323-8"),
            effectiveDateTime=at(60),
            issued=at(200),
            result=[ref("#a")],
            contained=[
                {"resourceType": "Observation", "id": "a", "code": coded(LACTATE)}
                | {"valueQuantity": quantity(6, "mmol/L")}
            ],
        ),
    ]


def places():
    died = {"dischargeDisposition": coded("exp")}
    return [
        location("icu", name="3 West", type=[coded("ICU")]),
        location("bed", name="Bed 4", physicalType=coded("bd"), partOf=ref("Location/icu")),
        location("ward", name="5 East", physicalType=coded("wa")),
        location("site", name="Critical Access Hospital", physicalType=coded("si")),
        patient("moves"),
        encounter("moves-ed", -400, -130, "EMER", "moves", location=[lying("site", -400)]),
        encounter(
            "moves",
            -120,
            location=[
                lying("ward", -120),
                lying("bed", 0, DAY),
                lying("icu", 0, DAY),
                lying("ward", DAY),
                lying("icu", 2 * DAY, status="planned"),
            ],
        ),
        encounter("clinic", -9 * DAY, -9 * DAY + 20, "AMB", "moves"),
        encounter("mistake", who="moves", status="entered-in-error"),
        measured("moves", -390, 1.0, encounter=ref("Encounter/moves-ed")),
        measured("moves", -9 * DAY, 2.0, encounter=ref("Encounter/clinic")),
        measured("moves", 10, 3.0, encounter=ref("Encounter/mistake")),
        patient("nested", deceasedDateTime="2021-03-04"),
        encounter("nested", -60, hospitalization=died),
        encounter("nested-icu", 0, 3 * DAY, who="nested", partOf=ref("Encounter/nested"))
        | {"serviceType": {"text": "Intensive care"}},
        measured("nested", 5, 4.0, encounter=ref("Encounter/nested-icu")),
        patient("undated", deceasedBoolean=True),
        admitted("undated")[1],
        patient("vague", deceasedDateTime="2021"),
        admitted("vague")[1],
        admitted("orphan")[1],
    ]


def drugs():
    saline = {"itemCodeableConcept": coded("9863", RXNORM, text="Sodium chloride 0.9%")}
    bag = {"resourceType": "Medication", "id": "m"}
    mixed = bag | {"ingredient": [saline, {"itemReference": ref("Medication/pressor")}]}
    ratio = {"numerator": quantity(480, "ug"), "denominator": quantity(1, "h")}
    oral = {"route": coded("26643006", SNOMED), "timing": {"event": [at(700)]}}
    return [
        bag | {"id": "pressor", "code": coded("7512", RXNORM)},
        *admitted("drugs"),
        measured("drugs", 0, 80, "29463-7", "kg"),
        dose("drugs", 10, ref("#m"), contained=[bag | {"code": coded("11124", RXNORM)}]),
        dose("drugs", 20, ref("#m"), contained=[bag | {"code": {"text": "Meropenem 1 g"}}]),
        dose("drugs", 30, coded("11124", RXNORM), status="not-done"),
        dose("drugs", 40, coded("11124", RXNORM), status="entered-in-error"),
        dose("drugs", 0, ref("#m"), contained=[mixed], effectiveDateTime=None)
        | {"effectivePeriod": period(100, 200), "dosage": {"rateRatio": ratio}},
        order("drugs", 650, "Levofloxacin", id="rx", dosageInstruction=[oral]),
        dose("drugs", 710, coded("F17", LOCAL), dosage=None, request=ref("MedicationRequest/rx")),
        order("drugs", 50, "Cefepime", intent="proposal"),
        order("drugs", 50, "Cefepime", dosageInstruction=[{"asNeededBoolean": True}]),
        order("drugs", 50, "Cefepime", category=[coded("discharge")]),
        *admitted("unnamed"),
        measured("unnamed", 10, None, "600-7", valueString="No growth"),
        measured("unnamed", 20, 40, "777-3", "10*3/uL"),
        dose("unnamed", 30, ref("Medication/nowhere")),
    ]


def cultures():
    def result(name, code, **more):
        return fact("Observation", "cultures", id=name, code=code, **more)

    drawn = {"effectiveDateTime": at(15), "specimen": ref("Specimen/cup")}
    diagnosis = {"coding": [{"system": SNOMED, "code": "91302008"}]}
    diagnosis["coding"] += coded("A41.9", "http://hl7.org/fhir/sid/icd-10-cm")["coding"]
    return [
        *admitted("cultures", diagnosis=[{"condition": ref("Condition/sepsis")}]),
        {"resourceType": "Specimen", "id": "cup", "type": {"text": "Urine"}},
        result("c", {"text": "Urine culture"}, hasMember=[ref("Observation/o")], **drawn),
        result("o", {"text": "Organism"}, issued=at(1500), valueString="Escherichia coli"),
        result("s", {"text": "Ampicillin [Susceptibility]"}, derivedFrom=[ref("Observation/o")])
        | {"valueQuantity": quantity(32, "ug/mL"), "interpretation": [coded("R")]},
        measured("cultures", 25, None, "600-7", status="registered"),
        measured("cultures", 35, None, "600-7", status="entered-in-error", valueString="E. coli"),
        measured("cultures", 45, None, "600-7", id="b", valueString="S. aureus", issued=at(3000)),
        measured("cultures", 45, None, "600-7", resourceType="DiagnosticReport")
        | {"result": [ref("Observation/b")]},
        {"resourceType": "Condition", "id": "sepsis", "code": diagnosis},
        fact("Condition", "cultures", code=coded("I10", "http://hl7.org/fhir/sid/icd-10"))
        | {"verificationStatus": coded("refuted")},
        {"resourceType": "Immunization", "id": "shot"},
    ]


def write(folder):
    (folder / "deleted").mkdir(parents=True)
    resources = [*values(), *places(), *drugs(), *cultures()]
    (folder / "all.ndjson").write_text("".join(f"{json.dumps(r)}\n" for r in resources))
    deletion = {"request": {"method": "DELETE", "url": "Observation/gone"}}
    bundle = {"resourceType": "Bundle", "type": "transaction", "entry": [deletion]}
    (folder / "deleted" / "1.ndjson").write_text(json.dumps(bundle))
    return folder

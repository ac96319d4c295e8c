"""Sedation, organ support and limits of treatment: the concepts that are asked for by name."""

from enum import IntEnum


class Stay(IntEnum):
    SEDATED = 9110
    SUPPORTED = 9111
    SCORED = 9112


def events(db):
    db.stay(Stay.SEDATED)
    # It shows that this hospital records its infusions.
    db.give(Stay.SEDATED, 1, "Norepinephrine", 30, rate=0.1, rate_unit="mcg/kg/min")
    db.give(Stay.SEDATED, 70, "Diprivan 1%", 400, rate=96, rate_unit="mg/h", weight_kg=80)
    db.give(Stay.SEDATED, 70, "Fentanyl in sodium chloride", 200, rate=50, rate_unit="ug/h")
    db.give(Stay.SEDATED, 600, "Midazolam", 600, amount=2, amount_unit="mg", route="IV push")
    db.give(Stay.SEDATED, 700, "Fentanyl / bupivacaine epidural", 800, rate=5, rate_unit="mL/h")
    db.give(Stay.SEDATED, 900, "Heparin flush", 960, rate=3, rate_unit="mL/h")
    db.order(Stay.SEDATED, 100, "Haloperidol")
    db.give(Stay.SEDATED, 1000, "Seroquel", 1000, amount=25, amount_unit="mg", route="PO")
    for minute, score in [(80, -4), (300, -2), (500, 1), (520, 7)]:
        db.chart(Stay.SEDATED, minute, "rass", score)

    db.stay(Stay.SUPPORTED)
    for minute, device in [(30, "Nasal cannula"), (90, "Optiflow"), (150, "BiPAP"), (210, "ETT")]:
        db.chart(Stay.SUPPORTED, minute, "device", device)
    db.chart(Stay.SUPPORTED, 1000, "device", 1)
    db.chart(Stay.SUPPORTED, 1100, "MDC/151784", 24)
    db.chart(Stay.SUPPORTED, 1200, "MIMIC-IV/224696", 26)
    for minute, status in [(10, "Full code"), (1000, "DNR"), (2000, "Comfort measures only")]:
        db.chart(Stay.SUPPORTED, minute, "code_status", status)

    db.stay(Stay.SCORED)
    signs = {"sbp": 80, "heart_rate": 111, "resp_rate": 15, "temperature": 38.5, "gcs": 10}
    for concept, value in (signs | {"weight": 81, "height": 180}).items():
        db.chart(Stay.SCORED, 30, concept, value)
    for concept, value in {
        "sbp": 101,
        "heart_rate": 100,
        "resp_rate": 14,
        "temperature": 38.4,
        "avpu": "U",
    }.items():
        db.chart(Stay.SCORED, 90, concept, value)
    return db


def eicu(db):
    db.stay(Stay.SEDATED)
    for minute, scale in [(60, "RASS"), (120, "SAS"), (180, "Ramsay")]:
        for name, value in [("Sedation Scale", scale), ("Sedation Score", 2)]:
            cells = {"offset": minute, "entryoffset": minute, "value": value}
            cells |= {"celltypevallabel": "Sedation Scale/Score/Goal", "celltypevalname": name}
            db.of(
                Stay.SEDATED, "nurseCharting", **{f"nursingchart{k}": v for k, v in cells.items()}
            )
    return db

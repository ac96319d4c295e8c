"""A hospital that writes standard codes and units, and maps nothing."""

from enum import IntEnum


class Stay(IntEnum):
    RESULTS = 9100
    DRUGS = 9101


# code, value, unit -> concept, and the value in its unit by the usual conversion factors
RESULTS = [
    ("LOINC/8867-4", 88, "{beats}/min", "heart_rate", 88),
    ("8867-4", 89, "/MIN", "heart_rate", 89),
    ("loinc:8480-6", 120, "mm[Hg]", "sbp", 120),
    ("OMOP/3004249", 121, "MM[HG]", "sbp", 121),
    ("8310-5", 38.5, "Cel", "temperature", 38.5),
    ("8310-5", 104, "[degF]", "temperature", 40),
    ("MDC/150344", 98.6, "MDC/266560", "temperature", 37),
    ("147842", 90, "MDC/264864", "heart_rate", 90),
    ("777-3", 150, "10*3/uL", "platelets", 150),
    ("6690-2", 12000, "{cells}/uL", "wbc", 12),
    ("6690-2", 11, "10*3/mm3", "wbc", 11),
    ("6301-6", 1.4, "{INR}", "inr", 1.4),
    ("9269-2", 14, "{score}", "gcs", 14),
    ("2744-1", 7.3, "[pH]", "ph", 7.3),
    ("2744-1", 7.31, "1", "ph", 7.31),
    ("2703-7", 10, "KPAL", "pao2", 75),
    ("1742-6", 40, "[IU]/L", "alt", 40),
    ("2823-3", 4.5, "meq/L", "potassium", 4.5),
    # With no unit, the code tells moles from mass.
    ("14682-9", 26.52, None, "creatinine", 0.3),
    ("14749-6", 10, None, "glucose", 180.2),
    ("17863-2", 4.8, None, "ionized_calcium", 1.198),
    # Nitrogen is 28 of urea's 60 g/mol, and a D-dimer unit is two fibrinogen-equivalent ones.
    ("3091-6", 60, "mg/dL", "bun", 28),
    ("48066-5", 500, "ng/mL", "d_dimer", 1000),
    ("48065-7", 0.5, "mg{FEU}/L", "d_dimer", 500),
    ("d_dimer", 500, "ng/mL{DDU}", "d_dimer", None),
    ("2160-0", 1, "mm[Hg]", "creatinine", None),
    # Blood of no stated kind may be venous, which would look like failing lungs.
    ("11556-8", 40, "mm[Hg]", "other_po2", 40),
    ("MIMIC-IV/223761", 100.4, None, "temperature", 38),
]

RUNNING = {"rate": 0.1, "rate_unit": "ug/(kg.min)"}
DOSE = {"amount": 1, "amount_unit": "g", "route": "IV"}
BAG = {"amount": 500, "amount_unit": "mL", "route": "IV"}

# code, name, cells -> the ingredient in `treatments`, if any
DRUGS = [
    ("RxNorm/11124", None, DOSE, "vancomycin"),
    ("11124", None, DOSE, "vancomycin"),
    ("OMOP/1707687", "House brand 7", DOSE, "vancomycin"),
    # Two products, each an injection of a given strength.
    ("RxNorm/1945218", None, DOSE, "meropenem/vaborbactam"),
    ("OMOP/40221358", None, DOSE, "vancomycin"),
    (None, "Amp-sulb", DOSE, "ampicillin/sulbactam"),
    ("ATC/J01DH02", None, DOSE, "meropenem"),
    ("j01cr05", None, DOSE, "piperacillin/tazobactam"),
    ("J01FA03", None, DOSE, "unspecified"),
    ("RxNorm/7512", None, RUNNING, "norepinephrine"),
    ("C01CA03", None, RUNNING, "norepinephrine"),
    ("B05BB01", "Lactated Ringers", BAG, "lactated ringers"),
    ("B05BB01", None, BAG, "unspecified"),
    ("B05BB01", "Sodium chloride flush", BAG, None),
    ("RxNorm/4053", "Erythromycin ophthalmic ointment", {}, None),
    ("RxNorm/3992", "Lidocaine with epinephrine", RUNNING, None),
    # A hospital's own number, and pantoprazole.
    ("7512", "Furosemide", RUNNING, None),
    ("A02BC02", None, DOSE, None),
]


def events(db):
    db.stay(Stay.RESULTS)
    for minute, (code, value, unit, *_) in enumerate(RESULTS):
        db.of(Stay.RESULTS, "observations", event_minute=minute, code=code, value=value, unit=unit)
    db.stay(Stay.DRUGS)
    for hour, (code, name, cells, _) in enumerate(DRUGS):
        db.give(Stay.DRUGS, 60 * hour, name, 60 * hour + 30, code=code, **cells)
    return db

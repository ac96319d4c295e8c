"""Worked cases of the organ scores and outcomes, which join the build of misleading.py.

A case is one stay: what is expected of it, and its facts. Expected values are read off the
published tables. The hospital admission is an hour before the stay.
"""

from sources.raw_files import DAY
from sources.score_facts import (
    H,
    at,
    creatinines,
    doses,
    ends,
    late,
    noted,
    on_day,
    returns,
    runs,
    urine,
)

FIRST_STAY = 20_000


def bands(column, concept, points, *others):
    return [({column: earned}, [at(90, **{concept: v}), *others]) for v, earned in points.items()]


VENTILATED = at(30, peep=5, fio2=100)
ON_A_MASK = at(30, fio2=50)
ESRD = noted("icd10", "N18.6")

AKI = [
    (
        {"stage": stage, "onset_minute": later if stage else None},
        [ends(), creatinines((10, a), (later, b))],
    )
    for a, b, later, stage in [
        (1.0, 1.29, DAY, 0),
        (0.9, 1.2, DAY, 1),
        (1.0, 1.3, 2 * DAY + 10, 1),
        (1.0, 1.3, 2 * DAY + 11, 0),
        (1.0, 1.49, 5 * DAY, 0),
        (1.0, 1.5, 7 * DAY + 10, 1),
        (1.0, 1.5, 7 * DAY + 11, 0),
        (1.0, 1.99, DAY, 1),
        (1.0, 2.0, DAY, 2),
        (1.0, 2.99, DAY, 2),
        (1.0, 3.0, DAY, 3),
        (3.6, 3.9, DAY, 1),
        (3.7, 4.0, DAY, 3),
        (4.5, 4.6, DAY, 0),
        (2.0, 1.0, 20, 0),
    ]
] + [
    ({"stage": 2, "onset_minute": -30}, [creatinines((-DAY, 1.0), (-30, 2.0))]),
    ({"stage": None, "stage_creatinine": None}, [at(10, creatinine=5)]),
    ({"stage": None, "stage_creatinine": 2}, [ESRD, creatinines((10, 1.0), (DAY, 2.0))]),
    ({"stage": 3, "onset_minute": 100, "reason": "by dialysis"}, [runs(100, 340, "rrt")]),
    ({"stage_urine": 0}, [urine((30, 50))]),
    ({"stage_urine": 0}, [urine((6, 99), (5, 45), (6, 99))]),
    ({"stage_urine": 1, "onset_minute": 12 * H}, [urine((6, 99), (6, 49), (12, 99))]),
    ({"stage_urine": 1}, [urine((6, 99), (11, 49), (12, 99))]),
    ({"stage_urine": 2}, [urine((6, 99), (12, 49), (12, 99))]),
    ({"stage_urine": 2}, [urine((30, 30))]),
    ({"stage_urine": 2}, [urine((6, 99), (23, 29), (6, 99))]),
    ({"stage_urine": 3}, [urine((6, 99), (24, 29))]),
    ({"stage_urine": 2}, [urine((12, 99), (11, 0), (12, 99))]),
    ({"stage_urine": 3}, [urine((12, 99), (12, 0), (12, 99))]),
    # Totals by shift count, a lapse in the charting does not, and only anuria needs no weight.
    ({"stage_urine": 2}, [urine((32, 40), every=8)]),
    ({"stage_urine": 0}, [urine((12, 80), (11, None), (12, 80))]),
    ({"stage_urine": None}, [urine((30, 10), weight=None)]),
    ({"stage_urine": 3}, [urine((13, 0), weight=None)]),
]

FIRST_DAY = [
    *bands("sofa2_brain", "gcs", {15: 0, 14: 1, 13: 1, 12: 2, 9: 2, 8: 3, 6: 3, 5: 4}),
    *bands("sofa2_brain", "gcs_motor", {6: 0, 5: 1, 4: 2, 3: 3, 2: 4}, at(90, eye=3, verbal="T")),
    ({"sofa2_brain": 2}, [at(70, gcs=12), runs(80, 2 * DAY, "sedation"), at(200, gcs=3)]),
    ({"sofa2_brain": 0}, [runs(10, 2 * DAY, "sedation"), at(200, gcs=3)]),
    ({"sofa2_brain": 3}, [runs(10, 100, "sedation"), at(200, gcs=3), at(900, gcs=8)]),
    ({"sofa2_brain": 1}, [at(90, gcs=15), runs(100, 100, "delirium_drug")]),
    *bands(
        "sofa2_respiration",
        "pao2",
        {301: 0, 300: 1, 226: 1, 225: 2, 151: 2, 150: 3, 76: 3, 75: 4},
        VENTILATED,
    ),
    *bands("sofa2_respiration", "pao2", {37: 2}, ON_A_MASK),
    *bands("sofa2_respiration", "pao2", {37: 4}, ON_A_MASK, runs(20, 500, "high_flow")),
    *bands("sofa2_respiration", "spo2", {98: None, 97: 4}, VENTILATED),
    *[
        ({"sofa2_respiration": points}, [at(30, peep=5, fio2=fio2), at(90, spo2=spo2)])
        for spo2, fio2, points in [
            (91, 30, 0),
            (90, 30, 1),
            (88, 35, 1),
            (90, 36, 2),
            (91, 45, 2),
            (90, 45, 3),
            (97, 80, 3),
            (96, 80, 4),
        ]
    ],
    # Four litres are 36%. A gas outranks the saturation, and a dip within the hour is ignored.
    ({"sofa2_respiration": 2}, [at(90, oxygen_flow=4, spo2=90)]),
    ({"sofa2_respiration": 0}, [VENTILATED, at(90, spo2=90), at(200, pao2=400)]),
    ({"sofa2_respiration": 0}, [at(30, fio2=30), at(70, spo2=70), at(80, spo2=96)]),
    ({"sofa2_respiration": 4, "sofa2_cardiovascular": None}, [runs(100, 900, "ecmo")]),
    *bands("sofa2_cardiovascular", "map", {70: 0, 69: 1}),
    *[
        ({"sofa2_cardiovascular": points}, [runs(100, 500, *drug) for drug in drugs.items()])
        for drugs, points in [
            ({"norepinephrine": 0.2}, 2),
            ({"norepinephrine": 0.21}, 3),
            ({"norepinephrine": 0.4}, 3),
            ({"epinephrine": 0.41}, 4),
            ({"norepinephrine": 0.1, "epinephrine": 0.1}, 2),
            ({"norepinephrine": 0.3, "epinephrine": 0.11}, 4),
            ({"norepinephrine": 0.2, "vasopressin": 0.04}, 3),
            ({"norepinephrine": 0.21, "dobutamine": 5}, 4),
            ({"norepinephrine": None}, 2),
            ({"phenylephrine": 3}, 2),
            ({"other_inotrope": None}, 2),
            ({"dopamine": 20}, 2),
            ({"dopamine": 21}, 3),
            ({"dopamine": 40}, 3),
            ({"dopamine": 41}, 4),
            ({"mechanical_support": None}, 4),
        ]
    ],
    ({"sofa2_cardiovascular": 0}, [at(90, map=80), runs(130, 189, "norepinephrine", 0.5)]),
    ({"sofa2_cardiovascular": 4}, [at(90, map=80), runs(130, 190, "norepinephrine", 0.5)]),
    (
        {"sofa2_cardiovascular": 2},
        [runs(10, 200, "phenylephrine", 1), runs(200, 500, "norepinephrine", 0.1)],
    ),
    *bands(
        "sofa2_liver", "bilirubin", {1.2: 0, 1.3: 1, 3: 1, 3.1: 2, 6: 2, 6.1: 3, 12: 3, 12.1: 4}
    ),
    *bands(
        "sofa2_hemostasis",
        "platelets",
        {151: 0, 150: 1, 101: 1, 100: 2, 81: 2, 80: 3, 51: 3, 50: 4},
    ),
    *bands("sofa2_kidney", "creatinine", {1.2: 0, 1.3: 1, 2: 1, 2.1: 2, 3.5: 2, 3.6: 3}),
    *bands("sofa2_kidney", "potassium", {5.9: 1, 6: 4}, at(90, creatinine=1.3)),
    *bands("sofa2_kidney", "potassium", {7: 0}, at(90, creatinine=1.2)),
    *bands("sofa2_kidney", "bicarbonate", {13: 1, 12: 4}, at(90, creatinine=1.3, ph=7.2)),
    ({"sofa2_kidney": 2}, [urine((12, 49), (12, 99))]),
    ({"sofa2_kidney": 4}, [runs(100, 340, "rrt")]),
    ({"sofa2": 5, "sofa2_brain": None}, [at(-300, bilirubin=4), at(90, platelets=90, map=60)]),
    *bands("sic", "platelets", {150: 0, 149: 1, 100: 1, 99: 2}, at(90, inr=1.2)),
    *bands("sic", "inr", {1.21: 1, 1.4: 1, 1.41: 2}, at(90, platelets=150)),
    *bands("sic", "creatinine", {1.2: 1, 2: 2, 5: 2}, at(90, platelets=150, inr=1)),
    ({"sic": 0}, [at(90, platelets=150, inr=1, gcs=3)]),
    ({"sic": None, "dic": None, "dic_at_least": 2}, [at(90, platelets=10)]),
    *bands("dic_at_least", "platelets", {100: 0, 99: 1, 50: 1, 49: 2}),
    *bands("dic_at_least", "d_dimer", {1500: 0, 1501: 2, 3500: 2, 3501: 3}),
    *bands("dic_at_least", "pt", {15.4: 0, 15.5: 1, 18.4: 1, 18.5: 2}),
    *bands("dic_at_least", "inr", {1.2: 0, 1.3: 1, 1.5: 2}),
    *bands("dic_at_least", "fibrinogen", {100: 0, 99: 1}),
    ({"dic": 8}, [at(90, platelets=40, d_dimer=9000, pt=20, fibrinogen=80)]),
]

COAGULOPATHY = [
    (
        {"has_sic": True, "sic_onset_minute": 5 * H},
        [at(90, platelets=90, inr=1.3), at(290, map=60)],
    ),
    ({"has_sic": False, "sic": 3}, [at(90, platelets=90, inr=1.3)]),
    (
        {"has_overt_dic": True, "dic_onset_minute": 500},
        [at(90, platelets=40), at(500, d_dimer=4000)],
    ),
    (
        {"has_overt_dic": False, "dic": 4},
        [at(90, platelets=90, d_dimer=4000, pt=12, fibrinogen=300)],
    ),
    ({"has_overt_dic": False, "dic": None}, [at(90, platelets=200, pt=12, inr=1)]),
    ({"has_overt_dic": None, "dic_at_least": 2}, [at(90, platelets=40, pt=12, inr=1)]),
    ({"has_overt_dic": None, "has_sic": None}, [at(90, map=80)]),
]

NOREPINEPHRINE = runs(0, 2 * DAY, "norepinephrine", 0.1)
OUTCOMES = [
    (
        {"ventilator_free_days": 25, "vasopressor_free_days": 28, "icu_free_days": 18},
        [ends(), runs(0, 3 * DAY, "ventilation")],
    ),
    (
        {"ventilator_free_days": 22},
        [ends(), runs(0, DAY, "ventilation"), runs(5 * DAY, 6 * DAY, "ventilation")],
    ),
    ({"ventilator_free_days": 0, "icu_free_days": 0}, [ends(40), runs(0, 35 * DAY, "ventilation")]),
    (
        {"ventilator_free_days": None, "ventilator_days": 10},
        [ends(), runs(0, 10 * DAY, "ventilation")],
    ),
    ({"ventilator_free_days": 28}, [ends(), at(60, device="bipap", peep=5), at(200, peep=5)]),
    ({"vasopressor_free_days": 0, "icu_free_days": 0}, [ends(death=28), NOREPINEPHRINE]),
    ({"vasopressor_free_days": 26}, [ends(death=29), NOREPINEPHRINE]),
    (
        {"vasopressor_free_days": None, "free_days_reason": "not followed to day 28"},
        [ends(followed=10)],
    ),
    ({"dialysis_free_days": 24}, [ends(), runs(DAY, 5 * DAY, "rrt")]),
    ({"dialysis_free_days": None}, [ends(), runs(9 * DAY, 9 * DAY + 240, "rrt")]),
    ({"dialysis_free_days": None, "icu_free_days": 18}, [ends(), ESRD]),
    (
        {"icu_free_days": 23, "returned_to_icu": True, "hours_to_icu_return": 48},
        [ends(2, discharge=9), returns(4, 7)],
    ),
    ({"icu_free_days": 21, "returned_to_icu": False}, [ends(2, discharge=9), returns(2, 7)]),
    ({"norepinephrine_equivalent_max": 0, "readmitted_30d": None}, [ends()]),
    ({"norepinephrine_equivalent_max": None}, [runs(10, 500, "norepinephrine")]),
    (
        {"norepinephrine_equivalent_max": 0.1 + 0.05 + 2 / 10 + 5 / 100 + 0.04 * 2.5},
        [
            NOREPINEPHRINE,
            runs(9, 99, "epinephrine", 0.05),
            runs(9, 99, "phenylephrine", 2),
            runs(9, 99, "dopamine", 5),
            runs(70, 80, "vasopressin", 0.04),
            runs(9, 99, "dobutamine", 5),
        ],
    ),
]

CULTURED = [ends(20), on_day(1, blood_culture=1, platelets=200)]
TREATED = doses("Cefepime", 1, 2, 3, 4)
INFECTED = [*CULTURED, TREATED]
LATER = [ends(20), on_day(6, blood_culture=1), doses("Cefepime", 6, 7, 8, 9)]
FAILING = on_day(2, platelets=99)
SEPTIC, NOT_SEPTIC = {"is_septic": True}, {"is_septic": False}
ASE = [
    (
        SEPTIC
        | {"onset_minute": 10 * H, "onset_setting": "community", "confirmed_minute": 20 * DAY},
        [*INFECTED, FAILING],
    ),
    (
        {"reason": "presumed infection without organ dysfunction"},
        [*INFECTED, on_day(2, platelets=100)],
    ),
    (SEPTIC, [*INFECTED, on_day(3, platelets=99)]),
    (NOT_SEPTIC, [*INFECTED, on_day(4, platelets=99)]),
    # A woman's eGFR is halved by a creatinine 1.78 times as high. The baseline may come later.
    (SEPTIC, [*INFECTED, on_day(2, creatinine=1.8), on_day(15, creatinine=1)]),
    (NOT_SEPTIC, [*INFECTED, on_day(2, creatinine=1.77), on_day(15, creatinine=1)]),
    (SEPTIC, [*INFECTED, on_day(1, creatinine=0.3), on_day(2, creatinine=0.6)]),
    (NOT_SEPTIC, [*INFECTED, ESRD, on_day(1, creatinine=2), on_day(2, creatinine=6)]),
    (SEPTIC, [*INFECTED, on_day(1, bilirubin=1), on_day(2, bilirubin=2)]),
    (NOT_SEPTIC, [*INFECTED, on_day(1, bilirubin=0.5), on_day(2, bilirubin=1.9)]),
    (NOT_SEPTIC, [*INFECTED, on_day(1, bilirubin=1.1), on_day(2, bilirubin=2.1)]),
    (SEPTIC | {"onset_minute": 100}, [*INFECTED, runs(100, 300, "norepinephrine", 0.1)]),
    (SEPTIC, [*INFECTED, runs(100, 300, "ventilation")]),
    (NOT_SEPTIC, [*INFECTED, at(100, device="bipap", peep=5)]),
    (NOT_SEPTIC, [*INFECTED, runs(100, 300, "dobutamine", 5)]),
    # An infection that begins in hospital has its own window's baseline, and needs a new support.
    (
        SEPTIC | {"onset_setting": "hospital"},
        [*LATER, on_day(4, platelets=180), on_day(8, platelets=90)],
    ),
    (
        NOT_SEPTIC,
        [*LATER, on_day(3, platelets=300), on_day(4, platelets=179), on_day(8, platelets=90)],
    ),
    (NOT_SEPTIC, [*LATER, on_day(4, platelets=99), on_day(8, platelets=20)]),
    (
        NOT_SEPTIC,
        [
            *LATER,
            on_day(6, platelets=200),
            runs(0, 7 * DAY, "norepinephrine", 0.1),
            runs(0, 7 * DAY, "ventilation"),
        ],
    ),
    ({"is_septic": None, "reason": "no organ function was measured"}, LATER),
    *[
        ({"is_septic": is_septic}, [*CULTURED, FAILING, *given])
        for is_septic, given in [
            (False, [doses("Cefepime", 1, 2, 3)]),
            (True, [doses("Levofloxacin", 1, 3, 5)]),
            (False, [doses("Levofloxacin", 1, 4, 5)]),
            (True, [doses("Cefepime", 3, 4, 5, 6)]),
            (False, [doses("Cefepime", 4, 5, 6, 7)]),
            (True, [doses("Cefepime", 1, 2), doses("Levofloxacin", 3, 4, route="PO")]),
            (False, [doses("Cefepime", 1, 2), doses("Meropenem", 4, 5)]),
            (True, [doses("Cefazolin", 1), doses("Meropenem", 3, 4, 5, 6)]),
            (False, [doses("Levofloxacin", 1, 2, 3, 4, route="PO")]),
            (None, [doses("Levofloxacin", 1, 2, 3, 4, route=None)]),
            (True, [doses("Cefepime", 1, 2), on_day(3, comfort_care=1)]),
        ]
    ],
    (
        NOT_SEPTIC,
        [
            *LATER[:2],
            doses("Cefepime", *range(2, 12)),
            on_day(5, platelets=200),
            on_day(6, platelets=50),
        ],
    ),
    *[
        ({"is_septic": is_septic}, [*ending, *CULTURED[1:], FAILING, doses("Cefepime", 1, 2)])
        for is_septic, ending in [
            (True, [ends(2.5, death=2.5)]),
            (False, [ends(3.5, death=3.5)]),
            (False, [ends(2.5)]),
            (True, [ends(2.5), noted("discharged_to", "hospice")]),
        ]
    ],
    (
        {"reason": "no blood culture"},
        [ends(), on_day(1, culture=1, platelets=200), TREATED, FAILING],
    ),
]

# A bilirubin of 2.5 earns 2 points in SOFA and 1 in SOFA-2, and dialysis none and 4.
SEPSIS3_SOFA2 = [
    (NOT_SEPTIC, [*INFECTED, at(700, bilirubin=2.5)]),
    (SEPTIC | {"onset_minute": 12 * H, "sofa": 4}, [*INFECTED, runs(700, 900, "rrt")]),
    (SEPTIC | {"onset_minute": 5 * DAY + 20 * H}, [*LATER, at(5 * DAY + 20 * H, platelets=100)]),
]

# The same facts, as they happened and as they became known.
IN_TIME = [
    (
        {},
        [
            ends(),
            at(10, creatinine=1),
            late(47 * H, 50 * H, creatinine=1.3),
            late(H, 3 * H, platelets=90),
        ],
    ),
]

CASES = {
    "label_aki": AKI,
    "scores_first_day": FIRST_DAY,
    "label_coagulopathy": COAGULOPATHY,
    "label_outcomes": OUTCOMES,
    "label_sepsis:cdc_ase": ASE,
    "label_sepsis:sepsis3_sofa2": SEPSIS3_SOFA2,
    "in_time": IN_TIME,
}


def numbered():
    """Each case as (stay, mart, expected, facts)."""
    cases = [(mart, *case) for mart, cases in CASES.items() for case in cases]
    return [(stay, *case) for stay, case in enumerate(cases, FIRST_STAY)]


def events(db):
    for stay, _, _, facts in numbered():
        db.stay(stay)
        for fact in facts:
            fact(db, stay)
    return db

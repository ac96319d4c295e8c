"""Worked cases in CLIF 2.1, with its own columns alone. Minutes count from the ICU admission."""

from datetime import UTC, timedelta

import polars as pl

from standards.queries import DAY, START

VALUES, DRIPS, BREATHING, CULTURES, MOVES, DIED, OPEN, ORPHAN, FORMULARY = map(str, range(1, 10))
# Categories of CLIF's medication tables whose names no other source's tests meet.
UNUSUAL_DRUGS = [
    *("anakinra", "baclofen", "dornase_alfa", "fludrocortisone", "isavuconazonium", "maribavir"),
    *(
        "nitric_oxide",
        "sulfisoxazole",
        "telithromycin",
        "tisagenlecleucel",
        "ceftolozane_tazobactam",
    ),
]


def at(minute):
    return None if minute is None else (START + timedelta(minutes=minute)).replace(tzinfo=UTC)


def _tables():
    plain = [VALUES, DRIPS, BREATHING, CULTURES, DIED, ORPHAN, FORMULARY]
    ends = {DIED: (DAY, "Expired"), OPEN: (None, "Still Admitted"), MOVES: (9 * DAY, "Hospice")}
    return {
        "patient": (
            "patient_id sex_category birth_date death_dttm",
            [
                (f"p{case}", "Female", START.date().replace(year=1950, day=2), death)
                for case, death in [
                    *((case, None) for case in (VALUES, DRIPS, BREATHING, CULTURES, OPEN)),
                    *((FORMULARY, None), (DIED, at(DAY - 30)), (MOVES, at(20 * DAY - 600))),
                ]
            ],
        ),
        "hospitalization": (
            "patient_id hospitalization_id admission_dttm discharge_dttm age_at_admission "
            "discharge_category",
            [
                (f"p{case}", case, at(-120), at(end), None if case == VALUES else 70, category)
                for case in [*plain, MOVES, OPEN, VALUES]
                for end, category in [ends.get(case, (5 * DAY, "Home"))]
            ],
        ),
        "adt": (
            "hospitalization_id hospital_id in_dttm out_dttm location_category",
            [(case, "north", at(0), at(DAY if case == DIED else 4 * DAY), "icu") for case in plain]
            + [(OPEN, "north", at(0), None, "icu"), ("gone", "north", at(0), at(60), "icu")]
            + [
                (MOVES, "south", at(start), at(end), category)
                for start, end, category in [
                    *((-120, 0, "ed"), (0, 600, "ICU"), (600, 660, "radiology")),
                    *((660, 900, "procedural"), (900, DAY, "icu"), (DAY, 2 * DAY, "stepdown")),
                    *((2 * DAY, 3 * DAY, "icu"), (3 * DAY, 9 * DAY, "rehab")),
                ]
            ],
        ),
        "vitals": (
            "hospitalization_id recorded_dttm vital_category vital_value",
            [
                (VALUES, at(5), "temp_c", 38.5),
                (VALUES, at(5), "Respiratory_Rate", 24),
                (VALUES, at(5), "pulse_pressure", 40),
                (DRIPS, at(-10), "weight_kg", 80),
                (OPEN, at(300), "heart_rate", 90),
                ("gone", at(5), "map", 60),
            ],
        ),
        "labs": (
            "hospitalization_id lab_collect_dttm lab_result_dttm lab_category lab_value "
            "lab_value_numeric reference_unit lab_specimen_category",
            [
                (VALUES, at(10), at(70), "troponin_t", "120", 120, None, None),
                (VALUES, at(20), at(25), "calcium_ionized", "4.8", 4.8, "mg/dL", None),
                (VALUES, at(30), at(90), "platelet_count", "<5", None, "10^3/µL", None),
                (VALUES, at(40), at(45), "ph_venous", "7.3", 7.3, "(no units)", None),
                (VALUES, at(50), at(90), "creatinine", "90", 90, "mg/dL", "urine"),
                (VALUES, at(60), at(90), "lactate", "2", 2, "furlongs", None),
            ],
        ),
        "patient_assessments": (
            "hospitalization_id recorded_dttm assessment_category numerical_value",
            [(VALUES, at(70), "gcs_total", 9), (VALUES, at(70), "RASS", 0)],
        ),
        "respiratory_support": (
            "hospitalization_id recorded_dttm device_category mode_category fio2_set peep_set",
            [
                (BREATHING, at(10), "IMV", "SIMV", 0.6, 8),
                (BREATHING, at(70), None, "Pressure Control", None, None),
                (BREATHING, at(130), "High Flow NC", None, 0.4, 5),
                (BREATHING, at(190), "NIPPV", None, None, None),
                (BREATHING, at(250), "Room Air", None, None, None),
                (BREATHING, at(310), None, None, None, None),
            ],
        ),
        "crrt_therapy": ("hospitalization_id recorded_dttm", [(BREATHING, at(30))]),
        "ecmo_mcs": (
            "hospitalization_id recorded_dttm mcs_group ecmo_configuration_category",
            [(BREATHING, at(30), "ECMO", "vv"), (BREATHING, at(90), "ECMO", "va")],
        ),
        "medication_admin_continuous": (
            "hospitalization_id med_order_id admin_dttm med_category med_group med_dose "
            "med_dose_unit mar_action_category",
            [
                (case, order, at(minute), drug, group, dose, unit, action)
                for case, drug, group, unit, entries in [
                    (DRIPS, "norepinephrine", "vasoactives", "mcg/min", _NOREPINEPHRINE),
                    (DRIPS, "dobutamine", "vasoactives", "mcg/kg/min", [("d", 0, 5, "start")]),
                    (DRIPS, "propofol", "sedation", "mcg/kg/min", _PROPOFOL),
                    (DRIPS, "sodium_chloride", "fluids_electrolytes", "mL/hr", _SALINE),
                    (OPEN, "dopamine", "vasoactives", "mcg/kg/min", [("o", 3000, 4, "start")]),
                ]
                for order, minute, dose, action in entries
            ],
        ),
        "medication_admin_intermittent": (
            "hospitalization_id admin_dttm med_name med_category med_route_category med_dose "
            "med_dose_unit mar_action_category",
            [
                (CULTURES, at(30), "VANC 1 G", "vancomycin", "iv", 1, "g", "not_given"),
                (CULTURES, at(90), "ZOSYN", "piperacillin_tazobactam", "iv", 4.5, "g", "given"),
                (CULTURES, at(95), "Teicoplanin 400", None, "im", 400, "mg", "given"),
                (CULTURES, at(100), "NEO 100", "phenylephrine", "iv", 100, "mcg", "bolus"),
                *((FORMULARY, at(0), "?", drug, "iv", 1, "mg", "given") for drug in UNUSUAL_DRUGS),
            ],
        ),
        "microbiology_culture": (
            "hospitalization_id organism_id collect_dttm result_dttm fluid_name fluid_category "
            "method_category organism_category",
            [
                (CULTURES, "1", at(60), at(2000), "BC L ARM", "blood_buffy", "culture", _COLI),
                (CULTURES, None, at(61), at(3000), "UR", "genito_urinary_tract", *_NO_GROWTH),
                (CULTURES, None, at(5), at(900), "MRSA screen", "sinuses", *_NO_GROWTH),
                (CULTURES, None, at(6), at(60), "Sputum", "respiratory_tract", "gram_stain", None),
            ],
        ),
        "microbiology_susceptibility": (
            "organism_id antimicrobial_category susceptibility_category",
            [
                ("1", "piperacillin_tazobactam", "susceptible"),
                ("1", "ampicillin", "non_susceptible"),
                ("77", "ampicillin", "susceptible"),
            ],
        ),
        "hospital_diagnosis": (
            "hospitalization_id diagnosis_code diagnosis_code_format diagnosis_primary",
            [(CULTURES, "A41.51", "ICD10CM", 1), (DIED, "995.92", "ICD9CM", 0)],
        ),
        "intake_output": (
            "hospitalization_id intake_dttm fluid_name amount in_out_flag",
            [(VALUES, at(80), "Foley", 120, 0), (VALUES, at(80), "Water", 200, 1)],
        ),
    }


# The second order takes over before the first is stopped, and its bag is changed at minute 200.
_NOREPINEPHRINE = [
    *(("a", 0, 8, "start"), ("a", 60, 16, "dose_change"), ("b", 100, 4, "start")),
    *(("a", 110, 16, "stop"), ("b", 200, 4, "start"), ("b", 200, 0, "stop"), ("b", 300, 0, "stop")),
]
_PROPOFOL = [("p", 0, 30, "start"), ("p", 90, 0, "dose_change")]
_SALINE = [
    ("s", 0, 100, "start"),
    ("t", 30, 50, "start"),
    ("s", 60, 0, "stop"),
    ("t", 90, 0, "stop"),
]
_COLI, _NO_GROWTH = "escherichia_coli", ("culture", "no_growth")


def write(folder):
    """Sites keep their tables as Parquet or as CSV, so these are some of each."""
    folder.mkdir()
    for number, (name, (columns, rows)) in enumerate(_tables().items()):
        frame = pl.DataFrame(rows, columns.split(), orient="row", infer_schema_length=None)
        if number % 2:
            frame.write_csv(folder / f"clif_{name}.csv", datetime_format="%F %T%:z")
        else:
            frame.write_parquet(folder / f"clif_{name}.parquet")
    (folder / "sepsismart.yml").write_text(
        "format_version: 1\nadapter: clif\nsource: clif_cases\ntime_zone: America/Chicago\n"
    )
    return folder

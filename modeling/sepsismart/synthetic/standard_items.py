"""The standard codes of what the generator makes, and the rows that FHIR and OMOP share."""

from datetime import datetime

import polars as pl

from sepsismart.synthetic.cohort import Cohort
from sepsismart.synthetic.files import stack
from sepsismart.synthetic.patients import HOUR

# Each unit's OMOP id, by its UCUM code.
UNITS = {
    "/min": 8541,
    "Cel": 586323,
    "[pH]": 8482,
    "mm[Hg]": 8876,
    "mmol/L": 8753,
    "mg/dL": 8840,
    "mg/L": 8751,
    "g/dL": 8713,
    "10*3/uL": 8848,
    "%": 8554,
    "{INR}": 8523,
    "s": 8555,
    "U/L": 8645,
    "mL": 8587,
    "kg": 9529,
    "cm": 8582,
    "{score}": 44777566,
    "cm[H2O]": 44777590,
}
TESTS = pl.DataFrame(
    [
        ("heart_rate", "8867-4", 3027018, "/min"),
        ("resp_rate", "9279-1", 3024171, "/min"),
        ("temperature", "8310-5", 3020891, "Cel"),
        ("map", "8478-0", 3027598, "mm[Hg]"),
        ("sbp", "8480-6", 3004249, "mm[Hg]"),
        ("dbp", "8462-4", 3012888, "mm[Hg]"),
        ("spo2", "59408-5", 40762499, "%"),
        ("urine_output", "9187-6", 3014315, "mL"),
        ("weight", "29463-7", 3025315, "kg"),
        ("height", "8302-2", 3036277, "cm"),
        ("gcs", "9269-2", 3007194, "{score}"),
        ("gcs_eye", "9267-6", 3016335, "{score}"),
        ("gcs_verbal", "9270-0", 3009094, "{score}"),
        ("gcs_motor", "9268-4", 3008223, "{score}"),
        ("fio2", "3150-0", 3020716, "%"),
        ("peep", "20077-4", 3022875, "cm[H2O]"),
        ("tidal_volume", "20112-9", 3012410, "mL"),
        ("ph", "2744-1", 3019977, "[pH]"),
        ("pao2", "2703-7", 3027801, "mm[Hg]"),
        ("paco2", "2019-8", 3027946, "mm[Hg]"),
        ("lactate", "2524-7", 3014111, "mmol/L"),
        ("sodium", "2951-2", 3019550, "mmol/L"),
        ("potassium", "2823-3", 3023103, "mmol/L"),
        ("chloride", "2075-0", 3014576, "mmol/L"),
        ("bicarbonate", "1963-8", 3016293, "mmol/L"),
        ("anion_gap", "33037-3", 3045716, "mmol/L"),
        ("glucose", "2345-7", 3004501, "mg/dL"),
        ("bun", "3094-0", 3013682, "mg/dL"),
        ("calcium", "17861-6", 3006906, "mg/dL"),
        ("magnesium", "19123-9", 3001420, "mg/dL"),
        ("creatinine", "2160-0", 3016723, "mg/dL"),
        ("bilirubin", "1975-2", 3024128, "mg/dL"),
        ("albumin", "1751-7", 3024561, "g/dL"),
        ("alt", "1742-6", 3006923, "U/L"),
        ("ast", "1920-8", 3013721, "U/L"),
        ("crp", "1988-5", 3020460, "mg/L"),
        ("wbc", "6690-2", 3000905, "10*3/uL"),
        ("platelets", "777-3", 3024929, "10*3/uL"),
        ("hemoglobin", "718-7", 3000963, "g/dL"),
        ("hematocrit", "4544-3", 3023314, "%"),
        ("rdw", "788-0", 3019897, "%"),
        ("inr", "6301-6", 3022217, "{INR}"),
        ("ptt", "14979-9", 3013466, "s"),
    ],
    ["concept", "code", "concept_id", "unit"],
    orient="row",
)
# A drug with no name can be told only by its code.
DRUGS = pl.DataFrame(
    [
        ("vancomycin", "11124", 1707687, None),
        ("piperacillin", "8339", 1746114, None),
        ("cefazolin", "2180", 1771162, None),
        ("hydrocortisone", "5492", 975125, None),
        ("norepinephrine", "7512", 1321341, None),
        ("vasopressin", "11149", 1507835, None),
        ("pantoprazole", "40790", 948078, "Pantoprazole"),
        ("eye_drops", "4053", 1746940, "Erythromycin"),
        ("saline", "9863", 967823, "Sodium Chloride 0.9%"),
    ],
    ["drug", "code", "concept_id", "name"],
    orient="row",
)
THERAPIES = pl.DataFrame(
    {
        "therapy": ["ventilation", "rrt"],
        "code": ["40617009", "714749008"],
        "concept_id": [4230167, 37018292],
    }
)
CULTURES = pl.DataFrame(
    {"specimen": ["blood", "urine"], "code": ["600-7", "630-4"], "concept_id": [3023368, 3026008]}
)
ORGANISMS = {"e_coli": "Escherichia coli", "s_aureus": "Staphylococcus aureus"}
_ANTIBIOTICS = ["vancomycin", "piperacillin", "cefazolin"]


def at(minute: str | pl.Expr) -> pl.Expr:
    """The local time at a minute of the stay."""
    return pl.col("intime") + pl.duration(minutes=minute)


class Hospital:
    """A cohort's rows with their standard codes, each beside its stay's `patient` and `intime`."""

    def __init__(self, cohort: Cohort) -> None:
        self._cohort = cohort
        self.stays = cohort.stays.lazy().with_columns(
            intime=pl.lit(datetime(2012, 1, 1))
            + pl.duration(days="admission_day", minutes="admission_clock")
        )
        measured = cohort.measurements.with_columns(pl.col("concept").cast(pl.String))
        self.measurements = self._coded(measured.lazy(), TESTS)
        self.sessions = self._coded(cohort.sessions.lazy(), THERAPIES)
        self.orders = self._coded(cohort.drugs.lazy(), DRUGS)
        self.diagnoses = self._keyed(cohort.diagnoses.lazy())
        self.cultures = self._coded(cohort.cultures.lazy(), CULTURES).with_columns(
            pl.col("organism").replace_strict(ORGANISMS, default=None)
        )

    def _keyed(self, facts: pl.LazyFrame) -> pl.LazyFrame:
        keys = self.stays.select("stay", "patient", "intime", "end_minute", "discharge_minute")
        return facts.join(keys, on="stay", maintain_order="left").with_row_index("number", 1)

    def _coded(self, facts: pl.LazyFrame, codes: pl.DataFrame) -> pl.LazyFrame:
        return self._keyed(facts.join(codes.lazy(), on=codes.columns[0], maintain_order="left"))

    @property
    def patients(self) -> pl.LazyFrame:
        born = pl.col("intime") - pl.duration(days=(pl.col("age") * 365.25).cast(pl.Int64) + 30)
        return self.stays.group_by("patient", maintain_order=True).agg(
            is_female=pl.col("is_female").first(),
            born=born.dt.date().first(),
            died=at("death_minute").max(),
        )

    @property
    def moves(self) -> pl.LazyFrame:
        """A ward, the ICU, and a ward again for those who leave it alive."""
        periods = [
            ("Medicine", pl.col("hospital_admit_minute"), pl.lit(0)),
            ("MICU", pl.lit(0), pl.col("end_minute")),
            ("Medicine", pl.col("end_minute"), pl.col("discharge_minute")),
        ]
        return pl.concat(
            self.stays.filter(start < end).select(
                "stay", "patient", unit=pl.lit(unit), start=at(start), end=at(end)
            )
            for unit, start, end in periods
        )

    @property
    def doses(self) -> pl.LazyFrame:
        """Infusions with a `rate`, and saline and antibiotics with an `amount`."""
        is_vasopressin = pl.col("drug") == "vasopressin"
        infusions = self._cohort.infusions.lazy().with_columns(
            stop_minute=pl.col("minute") + HOUR,
            unit=pl.when(is_vasopressin).then(pl.lit("U/min")).otherwise(pl.lit("ug/kg/min")),
        )
        saline = self._cohort.boluses.lazy().with_columns(
            drug=pl.lit("saline"), amount="volume", unit=pl.lit("mL")
        )
        last_minute = pl.min_horizontal("stop_minute", "end_minute")
        antibiotics = (
            self.orders.filter(pl.col("drug").is_in(_ANTIBIOTICS), pl.col("minute") < last_minute)
            .select("stay", "drug", minute=pl.int_ranges("minute", last_minute, 12 * HOUR))
            .explode("minute")
            .with_columns(amount=1000, unit=pl.lit("mg"))
        )
        return self._coded(stack(infusions, saline, antibiotics), DRUGS)

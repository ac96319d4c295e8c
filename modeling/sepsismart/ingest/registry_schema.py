"""What a manifest may say of a registry: a table with one row a patient."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sepsismart.ingest import words
from sepsismart.ingest.schema import Manifest, Strict, Texts, as_texts

MAX_COLUMNS = 1000

Kind = Literal["number", "flag", "category", "id", "text", "date"]

BASELINE_ROLES: dict[str, Kind] = {
    "stay_id": "id",
    "patient_id": "id",
    "site": "text",
    "date": "date",
    "age": "number",
    "sex": "category",
    "sepsis": "flag",
}
OUTCOME_ROLES: dict[str, Kind] = {
    "died": "flag",
    "follow_up_day": "number",
    "died_hospital": "flag",
    "discharge_day": "number",
    "died_icu": "flag",
    "died_28d": "flag",
    "died_30d": "flag",
    "antibiotic_days": "number",
    "life_sustaining_treatment": "flag",
}
ROLES = BASELINE_ROLES | OUTCOME_ROLES
# Columns that the marts and training sets have already.
RESERVED = {
    *("source", "stay_key", "stay_id", "patient_id", "site", "period"),
    *("hour", "fold", "label", "age_years", "is_male"),
}


def _as_levels(value: Any) -> Any:
    if isinstance(value, list):
        return {level: [] for level in as_texts(value)}
    if isinstance(value, dict):
        return {as_texts(level)[0]: spellings for level, spellings in value.items()}
    return value


# These become SQL column names, so they hold nothing that SQL or Jinja could act on.
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=60)]
Level = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_]*$", max_length=40)]


class Variable(Strict):
    header: str | None = None
    role: str | None = None
    type: Literal["number", "flag", "category"] | None = None
    known: Literal["baseline", "later"] | None = None
    score: Name | None = None
    score_is_survival: bool = False
    concept: str | None = None
    statistic: Literal["min", "max", "mean", "sum"] | None = None
    unit: str | None = None
    unit_header: str | None = None
    range: tuple[float, float] | None = None
    levels: Annotated[dict[Level, Texts], BeforeValidator(_as_levels)] = {}
    unlisted: Level | None = None
    missing: Texts = []
    is_treatment: bool = False
    description: str | None = None

    @property
    def kind(self) -> Kind:
        if self.role:
            return ROLES[self.role]
        return self.type or ("category" if self.levels else "number")

    def level_by_spelling(self) -> dict[str, str]:
        usual = words.FLAG if self.kind == "flag" else words.SEX if self.role == "sex" else {}
        # Declared codes replace the usual ones: where 1 is no and 2 is yes, 0 must not read as no.
        levels = {level: list[str]() for level in usual} | self.levels if self.levels else usual
        found: dict[str, str] = {}
        for level, spellings in levels.items():
            for spelling in (level, *spellings):
                if found.setdefault(words.word_key(spelling), level) != level:
                    raise ValueError(f"{spelling!r} stands for two levels")
        return found

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.role and self.role not in ROLES:
            raise ValueError(f"the role must be one of {', '.join(ROLES)}")
        if self.role and self.type and self.type != self.kind:
            raise ValueError(f"the role {self.role} makes it a {self.kind}, not a {self.type}")
        if self.role in OUTCOME_ROLES and (self.known == "baseline" or self.score):
            raise ValueError(f"{self.role} is part of the outcome, so is not known at baseline")
        if self.known and self.kind in ("id", "text", "date"):
            raise ValueError(f"a {self.role} cannot be a feature; remove `known`")
        if self.score and (self.kind != "number" or self.known == "later"):
            raise ValueError("a score is a number that is known at baseline")
        if self.range and self.range[0] > self.range[1]:
            raise ValueError("the range is [lowest, highest]")
        if self.kind == "flag" and not set(self.levels) <= {"yes", "no"}:
            raise ValueError("a flag's levels are yes and no")
        if self.role == "sex" and not set(self.levels) <= {"female", "male"}:
            raise ValueError("the levels of sex are female and male")
        if self.kind == "category" and self.role != "sex" and not self.levels:
            raise ValueError("a category needs its `levels`")
        if self.levels and self.kind not in ("flag", "category"):
            raise ValueError(f"a {self.kind} has no levels")
        if self.unlisted and self.unlisted not in self.levels:
            raise ValueError("`unlisted` must name one of the levels")
        self.level_by_spelling()
        return self


class Step(Strict):
    description: str
    column: str
    min: float | None = None
    max: float | None = None
    is_: Texts = Field([], alias="is")
    is_not: Texts = []

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        is_range = self.min is not None or self.max is not None
        if is_range + bool(self.is_) + bool(self.is_not) != 1:
            raise ValueError("a step has `min` and/or `max`, or `is`, or `is_not`")
        return self


class TimeZero(Strict):
    description: str
    day: int = 0


class EarlyDischarge(Strict):
    survived_after_antibiotic_days: int = Field(ge=0)


class RegistryManifest(Manifest):
    source: Name
    adapter: Literal["registry"]
    time_zero: TimeZero
    all_septic: bool = False
    period: Literal["year", "month"] = "year"
    early_discharge: EarlyDischarge | None = None
    eligibility: list[Step] = []
    columns: dict[Name, Variable] = Field(min_length=1, max_length=MAX_COLUMNS)

    def features(self) -> list[tuple[str, str, str | None]]:
        """Each feature's name, its column, and the level that it indicates, if any."""
        found: list[tuple[str, str, str | None]] = []
        for name, column in self.columns.items():
            if column.known and column.kind == "category":
                found += [(f"{name}_{level}", name, level) for level in column.levels]
            elif column.known:
                found.append((name, name, None))
        return found

    @model_validator(mode="after")
    def _has_its_roles(self) -> Self:
        roles = [column.role for column in self.columns.values() if column.role]
        if repeated := {role for role in roles if roles.count(role) > 1}:
            raise ValueError(f"two columns have the role {min(repeated)}")
        needed = ["died"] if "follow_up_day" in roles else []
        needed += ["follow_up_day"] if "died" in roles else []
        needed += ["died_hospital"] if "discharge_day" in roles else []
        if self.early_discharge:
            needed += ["discharge_day", "antibiotic_days", "life_sustaining_treatment"]
        if absent := [role for role in needed if role not in roles]:
            raise ValueError(f"one column needs `role: {absent[0]}`")
        return self

    @model_validator(mode="after")
    def _steps_fit_their_columns(self) -> Self:
        for step in self.eligibility:
            where = f"eligibility step {step.description!r}"
            column = self.columns.get(step.column)
            if column is None:
                raise ValueError(f"{where} reads {step.column!r}, which is not among the columns")
            named = step.is_ + step.is_not
            if column.kind not in (("flag", "category") if named else ("number",)):
                raise ValueError(f"{where} has a rule that does not fit a {column.kind}")
            levels = dict.fromkeys(column.level_by_spelling().values())
            if not set(named) <= set(levels):
                raise ValueError(f"{where} may name only {', '.join(levels)}")
        return self

    @model_validator(mode="after")
    def _columns_have_a_use(self) -> Self:
        tested = {step.column for step in self.eligibility}
        for name, column in self.columns.items():
            if not (column.role or column.known or column.score or name in tested):
                raise ValueError(
                    f"column {name} needs `known: baseline` or `known: later`; or leave it out"
                )
            if not column.role:
                _resolve_concept(name, column)
        taken = set(RESERVED)
        for feature, name, _ in self.features():
            if feature in taken:
                raise ValueError(f"the feature name {feature} is taken; rename column {name}")
            taken.add(feature)
        scores = [column.score for column in self.columns.values() if column.score]
        if len(scores) != len(set(scores)):
            raise ValueError("two columns name the same score")
        return self


def _resolve_concept(name: str, column: Variable) -> None:
    """A column named as one of our features must mean the same, so it is converted and bounded."""
    stem, _, suffix = name.rpartition("_")
    if name in words.concept_units():
        column.concept = name
    elif stem in words.concept_units() and suffix in ("min", "max", "mean", "sum"):
        column.concept, column.statistic = stem, suffix  # type: ignore[assignment]
    if column.concept is None:
        if column.unit_header:
            raise ValueError(f"column {name} is no concept, so its units cannot be converted")
        return
    if column.concept not in words.concept_units():
        raise ValueError(f"column {name}: {column.concept!r} is not a measured concept")
    units = ", ".join(words.concept_units()[column.concept])
    if column.kind != "number":
        raise ValueError(f"column {name} is the concept {column.concept}, a number; rename it")
    if column.range:
        raise ValueError(f"column {name} has the bounds of {column.concept}; remove its `range`")
    if column.unit is None and column.unit_header is None:
        raise ValueError(f"column {name} needs the `unit` that the file uses: {units}")
    if column.unit and not words.known_unit(column.concept, column.unit):
        raise ValueError(f"column {name} has the unknown unit {column.unit!r}; use one of {units}")

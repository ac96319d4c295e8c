"""A task is data. This is its schema, and how a name, a file or a mapping becomes one."""

import re
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    model_validator,
)

from sepsismart import strict_yaml
from sepsismart.errors import SepsismartError

BUNDLED = Path(__file__).parent / "bundled"
MAX_DAYS = 3650
_MINUTES = {"m": 1, "min": 1, "h": 60, "d": 1440}
# Discharge codes choose the first two cohorts. The third holds only those who will reach hour 6.
_RETROSPECTIVE_MARTS = (
    "train_mortality_coded_hospital",
    "train_mortality_coded_icu",
    "train_onset",
)

TaskSource = str | Path | Mapping[str, Any]


def _minutes(value: Any) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(m|min|h|d)|0", str(value).strip().lower())
    if not match:
        raise ValueError("write a time of 0 or more with its unit, as in 30m, 2h or 7d")
    minutes = Fraction(match[1] or 0) * _MINUTES.get(match[2], 0)
    if minutes.denominator != 1 or minutes > MAX_DAYS * 1440:
        raise ValueError(f"a time must be whole minutes, and at most {MAX_DAYS}d")
    return int(minutes)


def spelled(minutes: int) -> str:
    return f"{minutes}m" if minutes % 60 else f"{minutes // 60}h"


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Minutes = Annotated[int, BeforeValidator(_minutes), PlainSerializer(spelled)]
Sql = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Predict(_Strict):
    """A grid, some fixed times, or the times that a query gives."""

    start: Minutes | None = Field(None, alias="from")
    every: Minutes | None = None
    until: Minutes | None = None
    at: Annotated[list[Minutes], BeforeValidator(_as_list), Field(min_length=1)] | None = None
    when: Sql | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if [self.every, self.at, self.when].count(None) != 2:
            raise ValueError("give one of every, at and when, as in {from: 2h, every: 30m}")
        if self.every is None and (self.start, self.until) != (None, None):
            raise ValueError("from and until go with every")
        if self.every == 0:
            raise ValueError("every must be at least 1m")
        if self.until is not None and self.until < self.spans[0][0]:
            raise ValueError("until comes before the first prediction")
        return self

    @property
    def spans(self) -> list[tuple[int, int | None]]:
        """The first and the last minute of each run of predictions."""
        if self.every is None:
            return [(minute, minute) for minute in sorted(set(self.at or []))]
        return [(self.every if self.start is None else self.start, self.until)]

    @property
    def is_on_the_hour(self) -> bool:
        minutes = [self.every or 0, *(first for first, _ in self.spans)]
        return self.when is None and not any(minute % 60 for minute in minutes)


class Outcome(_Strict):
    """An `event` that follows the row, or a `label` for all of a stay's rows."""

    event: Sql | None = None
    within: Minutes | None = None
    measure: Literal["happens", "hours_until"] = "happens"
    label: Sql | None = None
    known: Sql | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if (self.event is None) == (self.label is None):
            raise ValueError("give either event or label")
        if self.label and self.model_fields_set & {"within", "measure"}:
            raise ValueError("within and measure go with event")
        if self.within == 0:
            raise ValueError("within must be at least 1m")
        return self


class OwnFeature(_Strict):
    sql: Sql
    unit: str | None = None
    description: str | None = None


class Task(_Strict):
    format_version: Literal[1] = 1
    name: str = "unnamed"
    description: str = ""
    cohort: Sql | None = None
    retrospective: bool = False
    mart: Name | None = None
    predict: Predict | None = None
    outcome: Outcome | None = None
    features: Annotated[list[str], BeforeValidator(_as_list)] | None = None
    define: dict[
        Name,
        Annotated[OwnFeature, BeforeValidator(lambda v: v if isinstance(v, dict) else {"sql": v})],
    ] = {}

    @model_validator(mode="after")
    def _says_what_is_predicted(self) -> Self:
        if self.mart and (self.predict or self.outcome):
            raise ValueError("mart gives the times and the labels, so remove predict and outcome")
        lacking = [key for key in ("cohort", "predict", "outcome") if getattr(self, key) is None]
        if lacking and not self.mart:
            raise ValueError(f"{lacking[0]}: this key is required")
        if self.mart:
            self.mart = f"train_{self.mart.removeprefix('train_')}"
        return self

    @property
    def is_whole_mart(self) -> bool:
        """Such a task has the mart's own features too."""
        return bool(self.mart) and not (self.cohort or self.define) and self.features is None

    @property
    def is_retrospective(self) -> bool:
        return self.retrospective or self.mart in _RETROSPECTIVE_MARTS

    @property
    def outcome_in_words(self) -> str:
        return self.description or f"the outcome of the task {self.name}"

    @property
    def definitions(self) -> dict[str, dict[str, str]]:
        """The task's own features, as `Store.features_at` takes them."""
        return {name: own.model_dump(exclude_none=True) for name, own in self.define.items()}

    def as_written(self) -> dict[str, Any]:
        return {"format_version": 1} | self.model_dump(by_alias=True, exclude_defaults=True)


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.yml"))


def names_a_mart(task: TaskSource) -> bool:
    """Whether this is no file, mapping or bundled task, and so can only be a `train_*` mart."""
    is_name = isinstance(task, str) and re.fullmatch(r"\w*", task, re.ASCII)
    return bool(is_name) and task not in bundled_names()


def load(task: TaskSource, tables: list[str]) -> Task:
    """Each `train_*` mart among the warehouse's `tables` is a task by its name."""
    marts = [name.removeprefix("marts.") for name in tables if name.startswith("marts.train_")]
    if isinstance(task, Mapping):
        return strict_yaml.validate(Task, task, Path("The task"))
    if names_a_mart(task):
        if (mart := f"train_{str(task).removeprefix('train_')}") not in marts:
            names = [*bundled_names(), *(mart.removeprefix("train_") for mart in marts)]
            raise SepsismartError(
                f"There is no task '{task}'. Give a .yml file, or one of: {', '.join(names)}."
            )
        return Task(name=mart.removeprefix("train_"), mart=mart)
    path = BUNDLED / f"{task}.yml" if task in bundled_names() else Path(task).expanduser()
    return strict_yaml.validate(Task, {"name": path.stem} | strict_yaml.load(path), path)

"""A study is data. This is its schema, and how a YAML file becomes one."""

import difflib
from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from sepsismart import strict_yaml
from sepsismart.errors import SepsismartError

SPECS = Path(__file__).parent / "specs"


def _as_texts(value: Any) -> Any:
    values = value if isinstance(value, list | tuple) else [value]
    return [str(item) if type(item) is int else item for item in values]


Texts = Annotated[list[str], BeforeValidator(_as_texts)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][\w-]{0,63}$")]
Share = Annotated[float, Field(ge=0, le=1)]
RowChoice = dict[Literal["source", "site", "period"], Texts]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Key(Strict):
    """Equal values hash alike, so that models with the same steps can share them."""

    def __hash__(self) -> int:
        return hash(self.model_dump_json())


class Range(Strict):
    min: float | None = None
    max: float | None = None

    def contains(self, values: np.ndarray) -> np.ndarray:
        """Both ends count, in the single precision of the marts. A missing value is outside."""
        low = np.float32(-np.inf if self.min is None else self.min)
        high = np.float32(np.inf if self.max is None else self.max)
        return (values.astype(np.float32) >= low) & (values.astype(np.float32) <= high)


class CohortRules(Strict):
    sites: Texts = []
    where: dict[str, Range] = {}
    max_column_missing: Share = 1
    max_row_missing: Share = 1
    # A study stops on a feature that does better than this by itself.
    max_feature_auroc: float = Field(default=0.97, gt=0.5, le=1)


class Features(_Key):
    """Names, or patterns with `*`. Without `only`: every feature known at the prediction time."""

    only: Texts | None = None
    exclude: Texts = []
    treatments: bool = True
    # Unset, a study leaves race and ethnicity out, and a model takes whatever its study has.
    race: bool | None = None


class SplitRule(Strict):
    """Cross-validation `by` a grouping or, given `test`, one external validation."""

    by: Literal["patient", "site", "period"] = "patient"
    folds: int = Field(default=5, ge=2, le=100)
    test: RowChoice | None = None
    train: RowChoice = {}
    inner_folds: int = Field(default=3, ge=2, le=20)
    # Published sources whose overlap was removed, as it is from MIMIC-III's CareVue subset.
    disjoint: Texts = []


class Consensus(Strict):
    top: int = Field(default=25, ge=1)
    rule: Literal["intersection", "mean_rank"] = "intersection"
    max_rows: int | None = Field(default=None, ge=100)


class Backward(Strict):
    enter: Share = 0.1
    stay: Share = 0.05
    max_vif: float = Field(default=5, gt=1)


class Select(Strict):
    # How many of the features that correlate most with the label are kept.
    correlation: int | None = Field(default=None, ge=1)
    consensus: Consensus | None = None
    backward: Backward | None = None


class Steps(_Key):
    features: Features = Features()
    impute: str = "median"
    select: Select = Select()
    scale: str = "standard"
    resample: Texts = ["none"]


class Model(Strict):
    """One `learner`, or `base` models under a `meta` learner or their `mean`."""

    learner: str | None = None
    params: dict[str, Any] = {}
    grid: dict[str, list[Any]] = {}
    steps: Steps = Steps()
    base: list["str | Model"] = []
    meta: Texts = ["mean"]
    alarm: str | Share = "base_rate"
    max_rows: int | None = Field(default=None, ge=20)
    folds: int | None = Field(default=None, ge=1)
    points_table: str | None = None


class Final(Model):
    calibrate: bool = True
    alarm: str | Share = "youden"


class Spec(Strict):
    name: Name
    title: str = ""
    reference: str = ""
    training_set: Texts = Field(min_length=1)
    task: dict[str, Any] | None = None
    sources: Texts = []
    population: str = ""
    prediction_time: str = ""
    cohort: CohortRules = CohortRules()
    features: Features = Features()
    split: SplitRule = SplitRule()
    steps: Steps = Steps()
    models: dict[Name, Model | None] = {}
    paper: str | None = None
    final: Final
    baselines: Texts | None = None
    analyses: dict[str, dict[str, Any] | None] = {
        name: {} for name in ("table_one", "calibration", "decision_curves", "subgroups", "control")
    }
    audit: str | None = None
    bootstrap: int = Field(default=500, ge=20, le=10_000)
    seed: int = Field(default=0, ge=0, lt=2**31)
    # `folds` runs a fold on each core; `threads` holds one fold in memory at a time.
    parallel: Literal["folds", "threads"] = "folds"


class SpecFile:
    """A spec before its `by_source` and `quick` blocks and the caller's settings are applied."""

    def __init__(self, study: str | Path | Mapping[str, Any], task: Any = None) -> None:
        self.task = task
        self.path = Path("the spec") if isinstance(study, Mapping) else spec_path(study)
        # Where the files that the spec names are looked for.
        self.folder = Path() if self.path.parent == SPECS else self.path.parent
        self.data = (
            deepcopy(dict(study)) if isinstance(study, Mapping) else strict_yaml.load(self.path)
        )
        # A study folder's study.yml is a spec too, so that its model can be fitted again.
        self.data.pop("provenance", None)
        self.by_source = self._block(self.data, "by_source")
        self._quick = self._block(self.data, "quick")
        self.by_source = {str(s): self._block(self.by_source, s) for s in list(self.by_source)}
        # A task's file or name is read once there is a warehouse to look it up in.
        self.own_task = self.data.pop("task", None)
        if task or self.own_task:
            self.data.setdefault("training_set", "task")
        for source in self.by_source:
            self.resolve([source])
        self.resolve(quick=True)

    def resolve(
        self,
        sources: Iterable[str] = (),
        *,
        quick: bool = False,
        settings: Mapping[str, Any] | None = None,
    ) -> Spec:
        data, sources = self.data, list(sources)
        for source in sources:
            data = _merged(data, self.by_source.get(source, {}))
        data = _merged(_merged(data, self._quick if quick else {}), settings or {})
        if sources:
            data["sources"] = sources
        return strict_yaml.validate(Spec, data, self.path)

    def _block(self, data: dict[str, Any], key: str) -> dict[str, Any]:
        block = data.pop(key, None) or {}
        if not isinstance(block, Mapping):
            raise SepsismartError(f"{self.path}: '{key}' must hold keys and values.")
        return dict(block)


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key, `null` removes a key, and anything else replaces it."""
    result = dict(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, Mapping) and isinstance(result.get(key), Mapping):
            result[key] = _merged(result[key], value)
        else:
            result[key] = value
    return result


def bundled_names() -> list[str]:
    return sorted(path.stem for path in SPECS.glob("*.yml"))


def spec_path(study: str | Path) -> Path:
    if str(study) in bundled_names():
        return SPECS / f"{study}.yml"
    if Path(study).is_file():
        return Path(study)
    raise unknown("study or spec file", str(study), bundled_names())


def unknown(kind: str, name: str, choices: Iterable[str], where: str = "") -> SepsismartError:
    choices = sorted(choices)
    close = difflib.get_close_matches(name.lower(), choices, n=3)
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    listed = f" The choices are: {', '.join(choices)}." if 0 < len(choices) <= 40 else ""
    return SepsismartError(f"{where}{': ' * bool(where)}There is no {kind} '{name}'.{hint}{listed}")

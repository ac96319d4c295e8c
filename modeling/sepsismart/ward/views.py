"""What the API answers. Every `minute` counts from 1970 in UTC, except in a replay."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

NOTICE = "For research only. This is no medical device, and must not guide a patient's care."


class Value(BaseModel):
    value: float | None
    minute: int = Field(description="When it was measured")


class Measures(BaseModel):
    values: dict[str, Value] = Field(description="The latest known value of each concept")
    sofa: int | None = Field(description="Null while no part of it is measured")
    sofa_parts: dict[str, int | None]


class Reason(BaseModel):
    feature: str
    label: str = Field(description="A few words for the bedside. A flag's say whether it is so")
    description: str
    value: float | None = Field(description="Null if it was not measured")
    unit: str | None
    effect: float = Field(description="Its SHAP value; above 0 raises the risk")
    scale: str


class Prediction(BaseModel):
    model: str
    hour: int
    minute: int = Field(description="The end of that hour, or an interim prediction's minute in it")
    made_minute: int = Field(description="Later than `minute` + 1 if the monitor was catching up")
    probability: float
    alarm: bool
    is_stale: bool = Field(description="It rests on no recent vital sign")
    measures: Measures
    reasons: list[Reason] | None


class NewAcknowledgement(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)
    name: str = Field(min_length=1, max_length=100)
    note: str = Field("", max_length=1000)


class Acknowledgement(BaseModel):
    name: str
    note: str
    minute: int
    at_utc: str


class Alarm(BaseModel):
    """A run of consecutive hours at alarm, with the prediction that opened it."""

    alarm_id: int
    stay_id: str
    model: str
    bed: str | None = Field(description="Where the patient was when it was raised")
    care_unit: str | None
    has_left: bool
    hour: int
    minute: int
    probability: float
    reasons: list[Reason] | None
    acknowledgement: Acknowledgement | None = Field(description="The first, which closed the alarm")
    later_acknowledgements: list[Acknowledgement]


class Risk(BaseModel):
    model: str
    state: Literal["alarm", "stale", "waiting", "below_threshold", "not_covered", "left"]
    explanation: str | None = Field(description="Why there is no current risk")
    risk: float | None = Field(description="Null unless it is current and rests on recent data")
    hour: int | None = Field(description="The last whole hour that was scored")
    minute: int | None = Field(description="The risk rests on what was known by then")


class Bed(Risk):
    """Its own state and risk are those of the model whose state is the most urgent."""

    stay_id: str
    encounter_id: str
    bed: str | None
    shares_bed: bool = Field(False, description="Another open stay is in the same bed")
    care_unit: str | None
    setting: str | None
    age_years: float | None
    sex: str | None
    start_minute: int
    risks: list[Risk]
    open_alarms: list[int] = Field(description="The ids of alarms that are not acknowledged")
    latest: Measures | None = Field(description="As of now, and not of the last whole hour")


class Unused(BaseModel):
    """Well-formed rows that no feature uses, such as those with an unknown code or unit."""

    code: str | None
    reason: str
    rows: int


class Patient(Bed):
    unused: list[Unused]
    predictions: list[Prediction] = Field(description="One for each whole hour")
    interim: list[Prediction] = Field(description="Those made since the last whole hour")
    alarms: list[Alarm]


class RefusedRow(BaseModel):
    minute: int
    table_name: str
    place: str
    line: int | None
    fault: str


class Stray(BaseModel):
    """Rows of an encounter that the feed has not admitted. They count once it does."""

    encounter_id: str
    rows: int


class Drift(BaseModel):
    """The feature was missing, or below or above `cut`, in these shares of the hours."""

    feature: str
    label: str
    unit: str | None
    mark: Literal["missing", "below", "above"]
    cut: float | None
    share: float = Field(description="In the last 24 hours")
    trained_share: float


class Model(BaseModel):
    name: str = Field(description="That of its study's folder")
    outcome: str | None = Field(description="What a task's model predicts; else sepsis")
    threshold: float
    alarm_rule: str
    drift: list[Drift] | None = Field(description="The worst 20. Null if the model cannot tell")
    drifted_features: int


class Status(BaseModel):
    """`outcome`, `threshold` and `alarm_rule` are those of the first model."""

    notice: str = NOTICE
    is_current: bool = Field(description="False if the feed or the scoring has fallen silent")
    fault: str | None
    feed_notices: list[str]
    refused_rows: int = Field(description="How many rows the last 24 hours refused")
    unknown_encounters: int = Field(description="How many had rows in the last 24 hours")
    strays: list[Stray] = Field(description="The latest 20 of those")
    models: list[Model]
    minute: int
    replay_first_minute: int | None
    replay_is_finished: bool
    is_synthetic: bool = Field(description="The model or the replay rests on made-up patients")
    outcome: str | None = Field(None, description="What a task's model predicts; else sepsis")
    threshold: float
    alarm_rule: str
    stale_minutes: int


class Ward(BaseModel):
    status: Status
    beds: list[Bed]
    open_alarms_of_those_who_left: int

"""A saved model, with the check that a source's features are those that it was trained on."""

import hashlib
import json
import shlex
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic import BaseModel

from sepsismart import strict_yaml
from sepsismart.errors import SepsismartError
from sepsismart.estimators.explain import explain
from sepsismart.estimators.fitted import Predictor
from sepsismart.estimators.saved import FOLDER, load_final
from sepsismart.tasks.spec import Task

OF_TASK = "task"


class Redefined(SepsismartError):
    """A feature no longer means what it meant when the model was trained."""


class _Provenance(BaseModel):
    is_synthetic: bool
    variables: dict[str, Any]
    feeds: list[str]
    # A study that did not record it is taken to have learned from a nurse's hourly chart.
    vital_sign_minutes: int = 60
    settings: list[str] | None = None


class _Study(BaseModel):
    sources: list[str]
    provenance: _Provenance


class Model:
    def __init__(self, run_dir: str | Path) -> None:
        self.folder = Path(run_dir).expanduser()
        self.predictor: Predictor = load_final(self.folder)

    @cached_property
    def study(self) -> _Study:
        spec = self.folder / "study.yml"
        return strict_yaml.validate(_Study, strict_yaml.load(spec), spec)

    @cached_property
    def task(self) -> Task | None:
        written = self.predictor.task
        return strict_yaml.validate(Task, written, self.folder / FOLDER) if written else None

    @property
    def is_hourly(self) -> bool:
        """Whether it can be applied at each hour of a patient's time in a bed."""
        if not self.task:
            return self.predictor.training_set == "train_onset"
        predict, looks_back = self.task.predict, self.predictor.needs_rows
        every = predict.every if predict else None
        # A learner that looks back over its earlier rows needs them as far apart as it knew them.
        fits = every == 60 or (every and every < 60 and not looks_back)
        if self.predictor.key == "encounter_id":
            # Wards are charted every few hours, and their tasks choose their times by a query.
            fits = predict is not None and not predict.at and not looks_back
        return self.task.mart == "train_onset" or bool(fits)

    def catalog_of_task(self, describe: Callable[..., pl.DataFrame]) -> pl.DataFrame:
        """The rows that the model's features add to a catalog. `describe` is as a store's."""
        found = describe(self.predictor.features, self.task.definitions if self.task else None)
        return found.with_columns(mart=pl.lit(OF_TASK))

    @property
    def predicts_death(self) -> bool:
        return self.predictor.training_set.startswith("train_mortality")

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for file in sorted(filter(Path.is_file, (self.folder / FOLDER).iterdir())):
            digest.update(hashlib.sha256(file.read_bytes()).digest())
        return digest.hexdigest()

    def locate_features(self, catalog: pl.DataFrame, source: str, is_timed: bool) -> dict[str, str]:
        """Each feature's mart for this source. Refuses if one is missing or differs."""
        marts = ["features_static"]
        if not is_timed:
            marts += ["features_registry"]
        elif self.predicts_death:
            marts += ["features_first_day"]
        else:
            marts += ["features_hourly", "features_window", OF_TASK]
        usable = catalog.filter(pl.col("source").is_null() | (pl.col("source") == source))
        entries = {
            entry["feature"]: entry
            for mart in marts
            for entry in usable.filter(mart=mart).iter_rows(named=True)
        }
        self.require_same_meaning(entries, source)
        return {name: entries[name]["mart"] for name in self.predictor.features}

    def require_same_meaning(self, entries: dict[str, dict[str, Any]], source: str) -> None:
        """`entries` has each feature's row of the catalog."""
        features, hashes = self.predictor.features, self.predictor.definition_hashes
        if missing := [name for name in features if name not in entries]:
            raise SepsismartError(
                f"The source {source} lacks {_listed(missing)}, which the model needs."
            )
        if changed := [n for n in features if entries[n]["definition_hash"] != hashes.get(n)]:
            raise Redefined(
                f"The source {source} defines {_listed(changed)} otherwise than the model's "
                "training data did: the release, the SQL, a seed or a var differs."
            )
        if changed := [n for n in features if self._is_read_otherwise(entries[n], source)]:
            raise Redefined(
                f"The source {source} reads {_listed(changed)} otherwise than when the model was "
                "trained on it: its adapter or its codes differ. If it is another hospital's data, "
                "give it a source name of its own."
            )

    def _is_read_otherwise(self, entry: dict[str, Any], source: str) -> bool:
        then = self.predictor.source_hashes.get(entry["feature"], {}).get(source)
        now = json.loads(entry.get("source_hashes") or "{}").get(source)
        return None not in (then, now) and then != now

    def how_to_refit(self, warehouse: Path, sources: Sequence[str] = ()) -> str:
        """`sources` are those that the warehouse offers, if they are known."""
        folder = self.folder if self.folder.name not in ("", "..") else self.folder.resolve()
        command = ["sepsismart", "study", folder / "study.yml", "--warehouse", warehouse]
        if sources and not set(self.study.sources) <= set(sources):
            command += ["--source", sources[0]]
        return (
            "The model still scores the warehouse that it was trained on. To fit it again, run\n"
            f"  {shlex.join(map(str, [*command, '--out', f'{folder}-refit']))}"
        )

    def reasons(self, rows: pl.DataFrame, count: int) -> pl.DataFrame:
        """Each row's strongest features as `reason_N`, `reason_N_value` and `reason_N_shap`."""
        X, names = self.predictor.matrix(rows), np.array(self.predictor.features)
        explanation, each = explain(self.predictor, X), np.arange(len(X))
        strongest = np.argsort(-np.abs(explanation.values), axis=1, kind="stable")[:, :count]
        columns = []
        for rank, at in enumerate(strongest.T, 1):
            effect = pl.Series(explanation.values[each, at], dtype=pl.Float32)
            parts = {"": names[at], "_value": X[each, at], "_shap": effect}
            for suffix, part in parts.items():
                # A feature that moves nothing is no reason.
                values = pl.when(effect != 0).then(pl.Series(part, nan_to_null=True))
                columns.append(values.alias(f"reason_{rank}{suffix}"))
        return pl.select(columns, shap_scale=pl.lit(explanation.scale))


def _listed(features: list[str]) -> str:
    more = f" and {len(features) - 5} more" if len(features) > 5 else ""
    return f"the feature{'s' * (len(features) > 1)} {', '.join(features[:5])}{more}"

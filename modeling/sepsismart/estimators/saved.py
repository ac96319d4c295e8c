"""The saved `final` model: no pickle, no patient rows, and no code run when it is loaded."""

import io
import json
import shlex
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import yaml

from sepsismart.errors import SepsismartError
from sepsismart.estimators.binary import both_classes
from sepsismart.estimators.fitted import (
    SKIPPED,
    Ensemble,
    Fitted,
    Predictor,
    Take,
    inputs_of,
    preparation,
    with_learners,
)
from sepsismart.imports import import_without

FORMAT_VERSION = 2
FOLDER = "final"
_PROBE_ROWS = 32
_MOVED = (
    b'"__module__": "sepsismart.studies.hourly.',
    b'"__module__": "sepsismart.estimators.hourly.',
)

# Beyond scikit-learn's estimators, which skops trusts already. All are plain data.
TRUSTED_TYPES = [
    "numpy.dtype",
    "sepsismart.estimators.regularised_discriminant.RegularisedDiscriminant",
    "sepsismart.estimators.sullivan_points.SullivanPoints",
    "sepsismart.estimators.hourly.adapted.AdaptedBoosting",
    "sepsismart.estimators.hourly.boosting.UtilityBoosting",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.impute._iterative._ImputerTriplet",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
]
_KEEP_ROWS = ("sklearn.neighbors.", "sklearn.svm._classes.SVC", "sklearn.svm._classes.NuSVC",
              "sklearn.gaussian_process.", "sklearn.semi_supervised.", "sklearn.impute._knn.",
              "sklearn.kernel_approximation.Nystroem", "sklearn.decomposition._kernel_pca.",
              "imblearn.")  # fmt: skip


@dataclass(frozen=True)
class Format:
    """For estimators whose qualified class name starts with `prefix`."""

    prefix: str
    save: Callable[[Any, Path], Any]
    load: Callable[[Path], Any]


class LightGBMModel:
    """A bare booster, answering as a classifier does."""

    def __init__(self, path: Path) -> None:
        from lightgbm import Booster

        self.booster_ = Booster(model_str=path.read_text(encoding="utf-8"))

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return both_classes(np.asarray(self.booster_.predict(X)))


def _save_lightgbm(model: Any, path: Path) -> None:
    path.write_text(model.booster_.model_to_string(), encoding="utf-8", newline="\n")


def _load_xgboost(path: Path) -> Any:
    from xgboost import XGBClassifier

    model = XGBClassifier()
    model.load_model(bytearray(path.read_bytes()))
    return model


def _load_catboost(path: Path) -> Any:
    from catboost import CatBoostClassifier

    return CatBoostClassifier().load_model(str(path))


@cache
def _skops() -> Any:
    """Its import walks all of scikit-learn, which would load PyTorch: 170 MB that nothing uses."""
    return import_without("skops.io", "sklearn.externals.array_api_compat.torch")


def _save_skops(model: Any, path: Path) -> None:
    for part in _parts(model):
        # A forest keeps a weight for each training row, which it does not need to predict.
        if getattr(part, "_sample_weight", None) is not None:
            part._sample_weight = None
    _skops().dump(model, path, compression=ZIP_DEFLATED, compresslevel=1)
    # Fitting can bring in types that the unfitted estimator did not show.
    _refuse_unsafe(model, type(model).__name__, _skops().get_untrusted_types(file=path))


def _load_skops(path: Path) -> Any:
    model = _skops().loads(_with_classes_moved(path), trusted=TRUSTED_TYPES)
    for tree in (part for part in _parts(model) if _type_name(part) == "sklearn.tree._tree.Tree"):
        # scikit-learn follows these positions without checking them.
        nodes = np.flatnonzero(tree.children_left != -1)
        children = np.array([tree.children_left[nodes], tree.children_right[nodes]])
        features = tree.feature[nodes]
        is_inside = (children > nodes).all() and (children < tree.node_count).all()
        if not is_inside or (features < 0).any() or (features >= tree.n_features).any():
            raise ValueError("a tree is damaged")
    return model


def _with_classes_moved(path: Path) -> bytes:
    """The file, naming each class by where it is now. Format 1 had some in another package."""
    moved = io.BytesIO()
    with ZipFile(path) as old, ZipFile(moved, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, content.replace(*_MOVED) if name == "schema.json" else content)
    return moved.getvalue()


# By file suffix. The first whose prefix matches is used.
FORMATS: dict[str, Format] = {
    "ubj": Format("xgboost.", lambda model, path: model.save_model(path), _load_xgboost),
    "lgb": Format("lightgbm.", _save_lightgbm, LightGBMModel),
    "cbm": Format("catboost.", lambda model, path: model.save_model(str(path)), _load_catboost),
    "skops": Format("", _save_skops, _load_skops),
}


def _type_name(value: Any) -> str:
    name = f"{type(value).__module__}.{type(value).__qualname__}"
    return "lightgbm.Booster" if isinstance(value, LightGBMModel) else name


def _suffix(estimator: Any) -> str:
    return next(s for s, kind in FORMATS.items() if _type_name(estimator).startswith(kind.prefix))


def _parts(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel().tolist()
    if hasattr(value, "__dict__") and not callable(value):
        value = list(vars(value).values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _parts(item)


def require_savable(estimator: Any, name: str) -> None:
    """Called before anything is fitted, so that no long run ends in a refusal."""
    if _suffix(estimator) == "skops":
        found = _skops().get_untrusted_types(data=_skops().dumps(estimator))
        _refuse_unsafe(estimator, name, found)


def _refuse_unsafe(estimator: Any, name: str, untrusted: list[str]) -> None:
    if any(_type_name(part).startswith(_KEEP_ROWS) for part in _parts(estimator)):
        raise SepsismartError(
            f"final cannot use '{name}': it keeps patients' rows inside the fitted model, and a "
            "saved model must hold none. List it under models, to compare with it."
        )
    if foreign := sorted(set(untrusted) - set(TRUSTED_TYPES)):
        raise SepsismartError(
            f"final cannot use '{name}': loading it again would run code ({', '.join(foreign)}). "
            "List it under models, to compare with it."
        )


def save_final(predictor: Predictor, run_dir: Path) -> None:
    folder = run_dir / FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    written: list[Any] = []

    def write(estimator: Any) -> str | None:
        """Members of an ensemble may share an imputer or a scaler, which is then written once."""
        if isinstance(estimator, str):
            return None
        number = next((i for i, other in enumerate(written) if other is estimator), len(written))
        suffix = _suffix(estimator)
        if number == len(written):
            written.append(estimator)
            FORMATS[suffix].save(estimator, folder / f"{number}.{suffix}")
        return f"{number}.{suffix}"

    def describe(model: Fitted) -> dict[str, Any]:
        if isinstance(model, Ensemble):
            members = [describe(member) for member in model.members]
            return {"members": members, "meta": model.meta and describe(model.meta)}
        columns = model["columns"].positions
        return {
            "columns": columns,
            "imputer": write(model["impute"]),
            # Positions alone, since a selector may hold whole forests.
            "selected": [columns.index(position) for position in inputs_of(model)],
            "scaler": write(model["scale"]),
            "learners": [write(learner) for learner in model["learn"].members],
        }

    document = {
        "format_version": FORMAT_VERSION,
        **{field.name: getattr(predictor, field.name) for field in fields(predictor)},
        "model": describe(predictor.model),
        "probe_risks": _probe_risks(predictor).tolist(),
    }
    (folder / "model.json").write_text(json.dumps(document, indent=1), encoding="utf-8")


def load_final(run_dir: str | Path) -> Predictor:
    """Load a study's saved model, or refuse if it no longer gives the risks that it gave.

    Parameters
    ----------
    run_dir
        The folder of a finished study.

    Returns
    -------
    Predictor
        Its `risk` gives probabilities, and its `alarms` applies the study's threshold.

    Examples
    --------
    >>> import polars as pl
    >>> final = load_final("runs/first")
    >>> patients = pl.DataFrame({"age_years": [30, 85], "lactate": [1.0, 9.0]})
    >>> final.alarms(final.risk(patients))
    array([False,  True])
    """
    run_dir = Path(run_dir)
    folder = run_dir / FOLDER
    if not (folder / "model.json").is_file():
        raise SepsismartError(
            f"{run_dir} holds no saved model ({FOLDER}/model.json). "
            "Give the --out folder of a finished `sepsismart study`."
        )
    try:
        # The probe, not a library's version number, tells whether the model still holds.
        with warnings.catch_warnings(action="ignore"):
            return _load(folder)
    except Exception as error:  # Five libraries parse these files, each with its own errors.
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
        spec, out = shlex.quote(str(run_dir / "study.yml")), shlex.quote(f"{run_dir}-refit")
        raise SepsismartError(
            f"The model in {run_dir} cannot be loaded faithfully: {cause}. "
            f"Fit it again from its spec: sepsismart study {spec} --out {out}"
        ) from error


def _load(folder: Path) -> Predictor:
    document = json.loads((folder / "model.json").read_text(encoding="utf-8"))
    if (version := document.pop("format_version", None)) not in (1, FORMAT_VERSION):
        raise ValueError(f"its format is {version}, and this version reads up to {FORMAT_VERSION}")
    if version == 1 and document["training_set"] == "train_later_sepsis":
        # The earliest models of format 1 did not record their hour, which was then 6 by default.
        document.setdefault("hour", 6)
    files = {path.name: path for path in folder.iterdir()}

    @cache
    def read(name: str | None) -> Any:
        if name is None:
            return SKIPPED
        if name not in files:
            raise ValueError(f"{FOLDER}/{name} is missing")
        return FORMATS[files[name].suffix[1:]].load(files[name])

    def build(node: dict[str, Any]) -> Fitted:
        if "members" in node:
            return Ensemble([*map(build, node["members"])], node["meta"] and build(node["meta"]))
        selector = Take(node["selected"] or list(range(len(node["columns"]))))
        steps = preparation(node["columns"], read(node["imputer"]), selector, read(node["scaler"]))
        return with_learners(steps, [*map(read, node["learners"])])

    if "trained_on" not in document:
        document["trained_on"] = _sources_in_spec(folder.parent / "study.yml")
    expected = document.pop("probe_risks")
    predictor = Predictor(**{**document, "model": build(document["model"])})
    if not np.allclose(_probe_risks(predictor), expected, rtol=0, atol=1e-5):
        raise ValueError("it gives other risks than when it was saved")
    return predictor


def _sources_in_spec(path: Path) -> list[dict[str, Any]]:
    """A model that does not say whom it learned from has its study's spec to say so."""
    if not path.is_file():
        return []
    spec = yaml.safe_load(path.read_text(encoding="utf-8"))
    train, test = spec["split"]["train"], spec["split"]["test"] or {}
    held_out = test["source"] if list(test) == ["source"] else []
    return [
        {"source": source, "site": site, "is_synthetic": spec["provenance"]["is_synthetic"]}
        for source in train.get("source", spec["sources"])
        for site in train.get("site", spec["cohort"]["sites"]) or [None]
        if source not in held_out
    ]


def _probe_risks(predictor: Predictor) -> np.ndarray:
    """Risks of made-up rows around the medians. No random generator: its stream may change."""
    typical = np.array(predictor.typical, dtype=float)
    cells = np.arange(_PROBE_ROWS * len(typical)).reshape(_PROBE_ROWS, -1)
    noise = (cells * cells * 7919 + cells * 104_729) % 1009 / 1009
    X = np.where(noise < 0.05, np.nan, typical * (0.7 + 0.6 * noise) + (noise > 0.8))
    return predictor.risk(X.astype(np.float32))

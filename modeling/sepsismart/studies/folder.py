"""A study's folder: work in progress that can be resumed, and results that replace it."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
from pydantic_core import to_json

from sepsismart.errors import SepsismartError
from sepsismart.writing import private_folder, take_rights

FORMAT_VERSION = 1


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    """Whole or not at all, so that a kill leaves no half of a result. NaN becomes null."""
    temporary = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    text = to_json(value, indent=indent, inf_nan_mode="null", fallback=lambda array: array.tolist())
    temporary.write_bytes(text)
    temporary.replace(path)


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


@contextmanager
def working_in(
    out: Path, kind: str, key: str, products: list[str], overwrite: bool
) -> Iterator[Path]:
    """Yield a folder for checkpoints, which is kept if the block fails.

    `key` stands for everything that the results depend on. The block leaves `products` in the
    subfolder `products`. The last of them is a JSON file with the key, and is moved last.
    """
    unfinished = out / f".unfinished-{kind}"
    try:
        if not overwrite and not (unfinished / key[:16] / "publishing").exists():
            _refuse_to_replace(out, key, products)
        private_folder(out)
        private_folder(unfinished)
        with filelock.FileLock(unfinished / "lock", timeout=0):
            # A worker that an earlier study started may have another working directory.
            work = unfinished.absolute() / key[:16]
            shutil.rmtree(work / "products", ignore_errors=True)
            (work / "products").mkdir(parents=True)
            yield work
            for product in (work / "products").iterdir():
                take_rights(product, out / product.name)
            (work / "publishing").touch()
            for name in reversed(products):
                _remove(out / name)
            for name in products:
                if (work / "products" / name).exists():
                    (work / "products" / name).replace(out / name)
        shutil.rmtree(unfinished, ignore_errors=True)
    except filelock.Timeout:
        raise SepsismartError(f"Another run is writing to {out}. Give another --out.") from None
    except OSError as error:
        raise SepsismartError(
            f"Cannot write to {out}: {error.strerror or error}. "
            "Once that is put right, the same command resumes."
        ) from error


def _refuse_to_replace(out: Path, key: str, products: list[str]) -> None:
    present = [name for name in products if (out / name).exists()]
    try:
        is_same_run = read_json(out / products[-1])["run_key"] == key
    except (OSError, ValueError, KeyError, TypeError):
        is_same_run = False
    if present and not is_same_run:
        raise SepsismartError(
            f"{out} already holds {', '.join(present)}, from another spec, other data or other "
            "library versions. Give another --out, or --overwrite to replace them."
        )


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)

"""Save and load fitted models."""

import os
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rpcore.data.dataset import DataError
from rpcore.storage.archive import DAMAGE, pack, unpack, write_atomically
from rpcore.storage.estimator_records import estimator_from, estimator_record


def model_bytes(model: Any) -> bytes:
    return pack({"written_by": version("rpcore"), "model": estimator_record(model)})


def model_from_bytes(data: bytes) -> Any:
    document = unpack(data)
    try:
        return estimator_from(document["model"])
    except DAMAGE as error:
        raise DataError("The model file is damaged: its parts do not fit together.") from error


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model as arrays and JSON. A failed write leaves an older file as it was."""
    write_atomically(path, model_bytes(model))


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a model file. No code in the file is run."""
    return model_from_bytes(Path(path).read_bytes())

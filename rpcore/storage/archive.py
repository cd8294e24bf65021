"""The model file's container: a zip of `model.json` and the `.npy` arrays that it names."""

import io
import json
import os
import uuid
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from rpcore.data.dataset import DataError

FORMAT = "rpcore-model"
VERSION = 1
MOST_UNPACKED_BYTES = 4_000_000_000
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    IndexError,
    TypeError,
    ValueError,
    AttributeError,
    RuntimeError,
)


def pack(document: dict[str, Any]) -> bytes:
    """Arrays may stand anywhere in the document."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def set_aside(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            if not isinstance(value, np.ndarray):
                raise ValueError(f"A model file cannot hold a {type(value).__name__}.")
            name = f"{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, value, allow_pickle=False)
            return {"array": name}

        text = json.dumps({"format": FORMAT, "version": VERSION} | document, default=set_aside)
        archive.writestr("model.json", text)
    return buffer.getvalue()


def unpack(data: bytes) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.filelist) > MOST_UNPACKED_BYTES:
                raise DataError("The file is too large to be an rpcore model: over 4 GB unpacked.")
            text = archive.read("model.json")
            _check_heading(json.loads(text))

            def fetch(entry: dict[str, Any]) -> Any:
                if entry.keys() != {"array"}:
                    return entry
                return np.load(io.BytesIO(archive.read(entry["array"])), allow_pickle=False)

            return json.loads(text, object_hook=fetch)
    except DataError:
        raise
    except DAMAGE as error:
        raise DataError(
            "The file is not an rpcore model, or it was cut short or damaged. Save the model again."
        ) from error


def _check_heading(document: dict[str, Any]) -> None:
    if document["format"] != FORMAT:
        raise ValueError("another format")
    if document["version"] > VERSION:
        raise DataError(
            f"The model file has format version {document['version']}, and this rpcore reads up to "
            f"version {VERSION}. Upgrade rpcore."
        )


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """The path holds the old file or the whole new one, never a part."""
    target = Path(path)
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(f"Cannot write {target}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)

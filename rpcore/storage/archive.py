"""The container of model and project files: a zip of one JSON file and the arrays that it names."""

import io
import json
import os
import stat
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.storage.record_fields import Record, count

FileKind = Literal["model", "project"]

VERSIONS: dict[FileKind, int] = {"model": 3, "project": 2}
MOST_UNPACKED_BYTES = 4_000_000_000
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    RuntimeError,
)


def pack(kind: FileKind, document: Record) -> bytes:
    """Arrays may stand anywhere in the document. One that stands there twice is stored once."""
    buffer = io.BytesIO()
    names: dict[int, str] = {}
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def set_aside(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            if not isinstance(value, np.ndarray):
                raise ValueError(f"A {kind} file cannot hold a {type(value).__name__}.")
            if id(value) not in names:
                names[id(value)] = f"{len(names)}.npy"
                with archive.open(names[id(value)], "w", force_zip64=True) as member:
                    np.save(member, value, allow_pickle=False)
            return {"array": names[id(value)]}

        heading = {"format": f"rpcore-{kind}", "version": VERSIONS[kind]}
        text = json.dumps(heading | {"written_by": version("rpcore")} | document, default=set_aside)
        archive.writestr(f"{kind}.json", text)
    return buffer.getvalue()


def kind_of(data: bytes) -> FileKind | None:
    """Whether these bytes are a model file, a project file, or neither."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return next((kind for kind in VERSIONS if f"{kind}.json" in archive.namelist()), None)
    except zipfile.BadZipFile:
        return None


@contextmanager
def reading(kind: FileKind) -> Iterator[None]:
    """Whatever is wrong inside a file, the user gets one line."""
    try:
        yield
    except DataError:
        raise
    except _DAMAGE as error:
        part = f"it lacks the field {error}" if isinstance(error, KeyError) else str(error)
        raise DataError(f"The {kind} file is damaged ({part.rstrip('.')}).") from error


def unpack(kind: FileKind, data: bytes) -> Record:
    if (found := kind_of(data)) != kind:
        raise DataError(
            f"This is an rpcore {found} file, not a {kind} file."
            if found
            else f"The file is not an rpcore {kind}, or it was cut short. Save the {kind} again."
        )
    with reading(kind), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.filelist) > MOST_UNPACKED_BYTES:
            raise DataError(f"The file is too large to be an rpcore {kind}: over 4 GB unpacked.")
        text = archive.read(f"{kind}.json")
        heading = json.loads(text)
        if heading["format"] != f"rpcore-{kind}":
            raise DataError(f"The file is not an rpcore {kind}.")
        if count(heading, "version") > VERSIONS[kind]:
            raise DataError(
                f"The {kind} file has format version {heading['version']}, and this rpcore reads "
                f"up to version {VERSIONS[kind]}. Upgrade rpcore."
            )

        def fetch(entry: Record) -> Any:
            if entry.keys() != {"array"} or not str(entry["array"]).endswith(".npy"):
                return entry
            return np.load(io.BytesIO(archive.read(entry["array"])), allow_pickle=False)

        return json.loads(text, object_hook=fetch)


@contextmanager
def _draft_of(path: str | os.PathLike[str]) -> Iterator[tuple[Any, Path, Path]]:
    """An open file beside the target, with its mode from the start: it may hold patients' data."""
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if target.is_dir() or not target.parent.is_dir():
            raise OSError(0, "name a file in a folder that exists")
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
        if mode is not None and not (mode & stat.S_IWUSR and os.access(target, os.W_OK)):
            raise OSError(0, "it is read-only")
        with draft.open("xb") as file:
            if mode is not None:
                draft.chmod(mode)
            yield file, draft, target
    except OSError as error:
        raise OSError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if draft.exists():
            draft.unlink()


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise now what `write_atomically` would raise after the work."""
    with _draft_of(path):
        pass


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """The path holds the old file or the whole new one, never a part."""
    with _draft_of(path) as (file, draft, target):
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
        file.close()
        draft.replace(target)

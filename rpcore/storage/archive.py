"""The container of model and project files: a zip of one JSON file and the arrays that it names."""

import io
import json
import os
import stat
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import ValidationError

from rpcore.data.dataset import DataError

FileKind = Literal["model", "project"]

VERSIONS: dict[FileKind, int] = {"model": 3, "project": 2}
MOST_UNPACKED_BYTES = 4_000_000_000
# What a small file may hold, and what each of its bytes adds. Real files stay far below these.
_BYTES, _ITEMS, _CONTAINERS = (200e6, 250), (2e6, 2), (2e5, 0.05)


def pack(kind: FileKind, document: dict[str, Any]) -> bytes:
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
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        return None


@contextmanager
def reading(kind: FileKind) -> Iterator[None]:
    """Whatever is wrong inside a file, the user gets one line."""
    try:
        yield
    except DataError:
        raise
    except Exception as error:  # zipfile, JSON and NumPy each have several kinds
        part = f"it lacks the field {error}" if isinstance(error, KeyError) else str(error)
        if isinstance(error, ValidationError):
            first = error.errors(include_input=False)[0]
            part = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise DataError(f"The {kind} file is damaged ({part.rstrip('.')}).") from error


def unpack(kind: FileKind, data: bytes) -> dict[str, Any]:
    if (found := kind_of(data)) != kind:
        raise DataError(
            f"This is an rpcore {found} file, not a {kind} file."
            if found
            else f"The file is not an rpcore {kind}, or it was cut short. Save the {kind} again."
        )
    with reading(kind), zipfile.ZipFile(io.BytesIO(data)) as archive:

        def check(amount: float, allowance: tuple[float, float]) -> None:
            if amount > min(allowance[0] + allowance[1] * len(data), MOST_UNPACKED_BYTES):
                raise ValueError("it would unpack to more than such a file can hold")

        check(sum(member.file_size for member in archive.filelist), _BYTES)
        text = archive.read(f"{kind}.json")
        check(text.count(b","), _ITEMS)
        check(text.count(b"[") + text.count(b"{"), _CONTAINERS)
        heading = json.loads(text)
        if heading["format"] != f"rpcore-{kind}":
            raise DataError(f"The file is not an rpcore {kind}.")
        if heading["version"] > VERSIONS[kind]:
            raise DataError(
                f"The {kind} file has format version {heading['version']}, and this rpcore reads "
                f"up to version {VERSIONS[kind]}. Upgrade rpcore."
            )

        load = cache(lambda name: np.load(io.BytesIO(archive.read(name)), allow_pickle=False))
        sizes = [0]

        def fetch(entry: dict[str, Any]) -> Any:
            if entry.keys() != {"array"} or not str(entry["array"]).endswith(".npy"):
                return entry
            sizes[0] += archive.getinfo(entry["array"]).file_size  # each use may become a copy
            check(sizes[0], _BYTES)
            return load(entry["array"])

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

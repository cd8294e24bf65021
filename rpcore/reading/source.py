"""A path or an upload as bytes or as text, and the limits on its size."""

import gzip
import io
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import IO, TypeAlias, cast

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from rpcore.data.dataset import DataError, Dataset

CHUNK = 2**20  # bytes
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MARGIN = 1.001  # room for the titles and names around a table that is just within a limit


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    data: bytes = field(repr=False)


@dataclass
class Limits:
    """How much the reader accepts. `bytes` holds for a file both as saved and unpacked."""

    bytes: int = 1_000_000_000
    rows: int = 1_000_000
    columns: int = 1_000_000
    cells: int = 50_000_000


LIMITS = Limits()
File: TypeAlias = str | Path | Upload
Source: TypeAlias = File | pd.DataFrame


def check_size(**counts: float) -> None:
    """Refuse a count that is beyond the limit of the same name."""
    for unit, count in counts.items():
        if count > (limit := getattr(LIMITS, unit)):
            raise DataError(f"The table is over the limit of {limit:,} {unit}. Save a part of it.")


def check_shape(rows: int, columns: int, margin: float = _MARGIN) -> None:
    """Refuse too large a table."""
    check_size(rows=rows / margin, columns=columns / margin, cells=rows * columns)


def name_of(source: Source) -> str:
    """What to call a file, a DataFrame or an AnnData in messages."""
    if isinstance(source, pd.DataFrame) or hasattr(source, "var_names"):
        return "data"
    if not isinstance(source, str | PathLike | Upload):
        raise DataError(f"Give a file's path or a DataFrame, not a {type(source).__name__}.")
    return (source if isinstance(source, Upload) else Path(source)).name.removesuffix(".gz")


def recorded(arguments: Mapping[str, object]) -> dict[str, object] | None:
    """The arguments that were given, with files by name, or None if one is a table in memory."""
    if any(isinstance(value, Dataset) or hasattr(value, "shape") for value in arguments.values()):
        return None
    named = {k: v.name if isinstance(v, Upload) else v for k, v in arguments.items()}
    return {k: str(v) if isinstance(v, PathLike) else v for k, v in named.items() if v is not None}


@contextmanager
def open_binary(file: File) -> Iterator[IO[bytes]]:
    """Open the file's bytes, unpacked if it is gzipped."""
    try:
        with io.BytesIO(file.data) if isinstance(file, Upload) else open(file, "rb") as stream:
            is_packed = stream.read(2) == b"\x1f\x8b"
            check_size(bytes=stream.seek(0, io.SEEK_END))
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if is_packed else stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError("The packed file is damaged or cut short. Copy it again.") from error
    except OSError as error:
        raise DataError(f"Cannot open {file}: {error.strerror}. Check the name.") from error


def read_bytes(file: File, most: int | None = None) -> bytes:
    """The file's content, or as much of its start as shows the format."""
    with open_binary(file) as stream:
        data = stream.read(most or LIMITS.bytes + 1)
    check_size(bytes=len(data))
    return data


def read_text(file: File) -> str:
    """The file's text, with line feeds for its line ends and without padding NULs.

    Lines and separators are counted first, to refuse a text before it fills the memory.
    """
    separator = lines = cells = 0
    with open_binary(file) as stream:
        while chunk := stream.read(CHUNK):
            separator = separator or max(b",;|\t ", key=chunk.count)
            between = np.frombuffer(chunk, np.uint8) == separator
            cells += int(np.count_nonzero(between[1:] > between[:-1]))  # a run of them counts once
            lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
            check_size(bytes=stream.tell(), rows=lines / _MARGIN, cells=cells)
    # A table is not prose, so no sample is rated for mess: that would read Δko as Î”ko.
    match = from_bytes(read_bytes(file), steps=1, chunk_size=0, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise DataError("The file is not a table in a known form. Save it as xlsx or CSV UTF-8.")
    return io.IncrementalNewlineDecoder(None, True).decode(str(match).replace("\0", ""), True)

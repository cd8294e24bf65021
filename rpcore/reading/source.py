"""A path or an upload as bytes or as text."""

import gzip
import io
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import IO, TypeAlias, cast

import charset_normalizer
import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError, Dataset, Question
from rpcore.parallel import check_cancelled
from rpcore.reading.limits import check_bytes, check_count, check_shape

CHUNK = 2**20


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    data: bytes = field(repr=False)


File: TypeAlias = str | Path | Upload
Source: TypeAlias = File | pd.DataFrame


def name_of(source: Source) -> str:
    if isinstance(source, pd.DataFrame) or hasattr(source, "var_names"):  # an AnnData
        return "data"
    if not isinstance(source, str | PathLike | Upload):
        raise DataError(f"Give a file's path or a DataFrame, not a {type(source).__name__}.")
    return (source if isinstance(source, Upload) else Path(source)).name.removesuffix(".gz")


def recorded(arguments: Mapping[str, object]) -> dict[str, object] | None:
    """The arguments that were given, with files by name. None if one is a table in memory."""
    if any(isinstance(value, Dataset) or hasattr(value, "shape") for value in arguments.values()):
        return None
    named = {k: v.name if isinstance(v, Upload) else v for k, v in arguments.items()}
    return {k: str(v) if isinstance(v, PathLike) else v for k, v in named.items() if v is not None}


@contextmanager
def errors_naming(source: Source) -> Iterator[None]:
    """Say which of several files a message is about."""
    name = name_of(source)
    try:
        yield
    except Question as error:  # an answer would be taken for one about the table
        raise DataError(f"In {name}: {error.text} Make that plain in the file.") from error
    except DataError as error:
        raise DataError(f"In {name}: {error}") from error


@contextmanager
def open_binary(file: File) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if it is gzipped."""
    try:
        with io.BytesIO(file.data) if isinstance(file, Upload) else open(file, "rb") as stream:
            packed = stream.read(2) == b"\x1f\x8b"
            check_bytes(stream.seek(0, io.SEEK_END))
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if packed else stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError("The packed file is damaged or cut short. Copy it again.") from error
    except OSError as error:
        raise DataError(f"Cannot open {file}: {error.strerror}. Check the name.") from error


def read_start(file: File) -> bytes:
    with open_binary(file) as stream:
        return stream.read(200)


def read_text(file: File) -> str:
    """The text in lines that each end in a line feed, without padding NULs."""
    with open_binary(file) as stream:
        _check_size(stream)
        stream.seek(0)
        # A table is not prose, so no sample is rated for mess: that would read Δko as Î”ko.
        match = charset_normalizer.from_bytes(
            stream.read(), steps=1, chunk_size=0, cp_isolation=["utf_8", "utf_16", "cp1252"]
        ).best()
    if match is None:
        raise DataError("The file is not a table in a known form. Save it as xlsx or CSV UTF-8.")
    text, match = str(match), None  # frees the bytes
    text = io.IncrementalNewlineDecoder(None, True).decode(text.replace("\0", ""), True)
    return text if text.endswith("\n") else text + "\n"


def _check_size(stream: IO[bytes]) -> None:
    """Refuse a text beyond the limits before it fills the memory."""
    separator = lines = cells = 0
    while chunk := stream.read(CHUNK):
        check_cancelled()
        check_bytes(stream.tell())
        separator = separator or max(b",;|\t ", key=chunk.count)
        codes = np.frombuffer(chunk, np.uint8)
        between = codes == separator
        lines += int(np.count_nonzero(codes == ord("\n")))
        cells += int(np.count_nonzero(between[1:] > between[:-1]))  # a run of spaces counts once
        check_shape(lines, 1)
        check_count(cells, "cells")

"""A path or an upload as a stream of bytes or of text, so that no large file is held whole."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import IO, Any, TextIO, TypeAlias

import charset_normalizer
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.reading.limits import LIMITS, check_bytes, check_shape

CHUNK = 2**20
_SURVEYED = 4  # chunks with other signs than ASCII are enough to tell the encoding
_LONGEST_LINE = 2**26  # a million columns of over sixty signs each


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    data: bytes = field(repr=False)


Source: TypeAlias = str | Path | Upload | pd.DataFrame


def name_of(source: Source) -> str:
    if isinstance(source, pd.DataFrame):
        return "data"
    if not isinstance(source, str | PathLike | Upload):
        raise DataError(f"Give a file's path or a DataFrame, not a {type(source).__name__}.")
    return (source if isinstance(source, Upload) else Path(source)).name.removesuffix(".gz")


class File:
    """A file that can be read from its start again and again, unpacked if it is gzipped."""

    def __init__(self, source: str | Path | Upload) -> None:
        self.source = source

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        source = self.source
        try:
            with io.BytesIO(source.data) if isinstance(source, Upload) else open(source, "rb") as f:
                check_bytes(f.seek(0, io.SEEK_END))
                f.seek(0)
                packed = f.read(2) == b"\x1f\x8b"
                f.seek(0)
                stream: Any = gzip.open(f) if packed else f  # noqa: SIM115
                yield stream
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise DataError("The packed file is damaged or cut short. Copy it again.") from error
        except OSError as error:
            raise DataError(f"Cannot open {source}: {error.strerror}. Check the name.") from error

    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(200)

    def chunks(self) -> Iterator[bytes]:
        size = 0
        with self.open() as stream:
            while chunk := stream.read(CHUNK):
                check_bytes(size := size + len(chunk))
                yield chunk

    def read(self) -> bytes:
        with self.open() as stream:
            data = stream.read(LIMITS.bytes + 1)
        check_bytes(len(data))
        return data

    @cached_property
    def survey(self) -> tuple[int, bytes]:
        """The number of line ends, and some parts that are not ASCII, which show the encoding."""
        line_ends = 0
        parts: list[bytes] = []
        for i, chunk in enumerate(self.chunks()):
            line_ends += chunk.count(b"\n") or chunk.count(b"\r")
            check_shape(line_ends, 1)
            # The last part must not end within a letter.
            if i == 0 or ((len(parts) < _SURVEYED or parts[-1][-1] > 127) and not chunk.isascii()):
                parts.append(chunk)
        return line_ends, b"".join(parts)

    @cached_property
    def encoding(self) -> str:
        # A table is not prose: ranked by the library's measure of mess, UTF-8 loses to cp1252.
        matches = charset_normalizer.from_bytes(
            self.survey[1], cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=float("inf")
        )
        match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
        if match is None:
            raise DataError(
                "The file is not a table in a known form. Save it as xlsx or CSV UTF-8."
            )
        return match.encoding.replace("utf_8", "utf_8_sig")

    @contextmanager
    def open_text(self) -> Iterator[TextIO]:
        with self.open() as stream, io.TextIOWrapper(stream, self.encoding, "replace") as text:
            yield text

    def text(self, size: int = -1) -> str:
        """The whole text, or the lines that hold its first `size` signs."""
        with self.open_text() as stream:
            return read_lines(stream, size, 1)


def read_lines(stream: TextIO, size: int, lines: int) -> str:
    """`size` signs and then up to a number of line ends, without padding NULs."""
    parts = [stream.read(size), *(stream.readline(_LONGEST_LINE) for _ in range(lines))]
    if _LONGEST_LINE in map(len, parts[1:]):
        raise DataError(
            f"A line is longer than the limit of {_LONGEST_LINE // 10**6} MB. Save a copy with "
            "fewer columns."
        )
    whole = "".join(parts)
    text = whole.replace("\0", "") if "\0" in whole else whole
    return text if text.endswith("\n") or not whole else text + "\n"

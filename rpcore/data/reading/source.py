"""From a path or an upload to bytes, and from bytes to text."""

import gzip
import io
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import charset_normalizer

from rpcore.data.dataset import DataError
from rpcore.data.reading.limits import check_bytes


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    data: bytes = field(repr=False)


Source = str | Path | Upload


def fetch(source: Source) -> Upload:
    """The file's name and its unpacked bytes."""
    if not isinstance(source, Upload):
        path = Path(source)
        try:
            check_bytes(path.stat().st_size)
            source = Upload(path.name, path.read_bytes())
        except OSError as error:
            raise DataError(f"Cannot open {path}: {error.strerror}. Check the name.") from error
    check_bytes(len(source.data))
    if source.data.startswith(b"\x1f\x8b"):
        return Upload(source.name.removesuffix(".gz"), _gunzip(source.data))
    return source


def _gunzip(data: bytes) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as stream:
            while piece := stream.read(1 << 24):
                check_bytes(unpacked.tell() + len(piece))
                unpacked.write(piece)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError("The packed file is damaged or cut short. Copy it again.") from error
    return unpacked.getvalue()


def decode(data: bytes) -> str:
    """The text, with one kind of line end and without padding NULs."""
    # A table is not prose, so the library's measure of mess neither rejects nor ranks encodings.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=float("inf")
    )
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise DataError("The file is not a table in a known form. Save it as xlsx or CSV UTF-8.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")

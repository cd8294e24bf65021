"""From a path or an upload to bytes, and from bytes to text."""

import gzip
import io
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import charset_normalizer

from rpcore.data.dataset import DataError
from rpcore.data.reading.limits import LIMITS, check_bytes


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
    if not source.data.startswith(b"\x1f\x8b"):
        return source
    try:
        with gzip.open(io.BytesIO(source.data)) as stream:
            data = stream.read(LIMITS.bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError("The packed file is damaged or cut short. Copy it again.") from error
    check_bytes(len(data))
    return Upload(source.name.removesuffix(".gz"), data)


def decode(data: bytes) -> str:
    """The text, with one kind of line end and without padding NULs."""
    # A table is not prose: ranked by the library's measure of mess, UTF-8 loses to cp1252.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=float("inf")
    )
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise DataError("The file is not a table in a known form. Save it as xlsx or CSV UTF-8.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")

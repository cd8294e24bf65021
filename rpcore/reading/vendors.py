"""The programs that are known by their headings. `vendors.toml` has a line for each."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rpcore.reading.grid import Grid

_HEADER_LINES = 5
_HEADER_CELLS = 200  # a program's own columns come first


class Vendor(NamedTuple):
    title: str | None = None
    marks: Sequence[str] = ()
    names: Sequence[str] = ()
    own: str = "$."
    zero_gaps: bool = False
    turned: bool = True


_KNOWN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
VENDORS = [Vendor(**entry) for entry in _KNOWN["vendors"]]
PREFIXES: dict[str, list[str]] = _KNOWN["prefixes"]


def matching(pattern: str, header: Sequence[str]) -> list[int]:
    """The headings that fit, also where R has turned their spaces into dots."""
    fits = re.compile(pattern.replace(" ", "[ .]"), re.I).fullmatch
    return [j for j, name in enumerate(header) if fits(name)]


def recognise(grid: Grid) -> tuple[Vendor, int | None]:
    """The program, and the line of its header. For other files, a Vendor without a title."""
    top = grid.rows(slice(_HEADER_LINES + 1)).columns(slice(_HEADER_CELLS))
    for i in range(len(top) - 1):
        header = top.row(i)
        for vendor in VENDORS:
            if all(matching(mark, header) for mark in vendor.marks):
                return vendor, int(top.lines[i])
    return Vendor(), None

"""Names and counts as a sentence holds them, and the lists of words in `words.toml`."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

WORD_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def listed(words: Iterable[object], last_link: str = "and") -> str:
    """a, b and c."""
    *others, last = [*map(str, words)] or [""]
    return f"{', '.join(others)} {last_link} {last}" if others else last


def quoted(names: Iterable[object]) -> str:
    """'a', 'b' and 'c'."""
    return listed(f"'{name}'" for name in names)


def counted(count: int, noun: str) -> str:
    """1 sample, or 2,000 samples."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(names: Iterable[str], most: int = 5) -> str:
    """The first few names in quotation marks, and how many more there are."""
    names = list(names)
    shown = ", ".join(f'"{n[:60]}…"' if len(n) > 60 else f'"{n}"' for n in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"

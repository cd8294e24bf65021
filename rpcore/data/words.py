"""Names and counts, as a sentence holds them."""

from collections.abc import Iterable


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

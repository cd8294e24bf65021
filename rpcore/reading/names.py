"""Comparing, telling apart and quoting names."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from rpcore.data.dataset import DataError

_EXTENSIONS = re.compile(
    r"(?i)(\.(sorted|[bs]am|cel|fastq|fq|gz|raw|d|dia|wiff|mzx?ml|cdf|fcs|txt|csv))+$"
)


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def tidy_all(cells: list[str]) -> list[str]:
    joined = "".join(cells)
    is_tidy = joined.isascii() and joined.isprintable() and " " not in joined
    return cells if is_tidy else [tidy(cell) for cell in cells]


def fold(text: str) -> str:
    """The form in which spellings of one name are equal."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def fold_all(names: list[str]) -> list[str]:
    """`fold` for a million tidy names."""
    return fold("\0".join(names)).split("\0") if names else []


def heading(name: str) -> str:
    """Folded, and without the .0 that pandas adds to a whole number and a spreadsheet drops."""
    name = fold(name)
    return re.sub(r"^(\d+)\.0+$", r"\1", name) if name.endswith("0") and "." in name else name


def without_extension(name: str) -> str:
    """Instruments and pipelines name a sample by its file."""
    return _EXTENSIONS.sub("", name)


def without_folder(name: str) -> str:
    return re.sub(r".*[/\\]", "", name)


def short_names(files: list[str]) -> list[str]:
    """Samples' file names without folders and extensions, as far as they stay distinct."""
    for shorten in (without_folder, without_extension):
        shorter = list(map(shorten, files))
        files = shorter if len(set(shorter)) == len(set(files)) else files
    return files


def classes_in_names(names: list[str]) -> list[str] | None:
    """ctrl and ko, from ctrl_1 and ko_rep2, if a few such stems name most of the samples.

    A name whose stem is its own, such as "total", gets no class.
    """
    stems, counts = [], Counter[str]()
    for name in names:
        stems.append(re.sub(r"(?i)([\W_]+rep)?[\W_]*\d+$", "", name))
        counts[stems[-1]] += 1
        if not stems[-1] or len(counts) > min(10, len(names) / 3):
            return None
    stems = [stem if counts[stem] > 1 else "" for stem in stems]
    return stems if len(set(stems) - {""}) > 1 else None


def positions(names: Iterable[Hashable], among: Sequence[Hashable]) -> np.ndarray:
    """For each name, its first position among the others, or -1. An empty name is nowhere."""
    first = dict(zip(among[::-1], range(len(among))[::-1], strict=True))
    return np.array([first.get(name, -1) if name else -1 for name in names], dtype=int)


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Number the repeats: a, a (2), a (3)."""
    names = list(names)
    used = set(taken)
    reserved = used.union(names)
    if len(reserved) == len(used) + len(names):
        return names
    copies: Counter[str] = Counter()
    result = []
    for name in names:
        new = name
        while new in (used if new == name else reserved):
            copies[name] += 1
            new = f"{name} ({copies[name] + 1})"
        used.add(new)
        result.append(new)
    return result


def alike(name: str, options: Sequence[str]) -> list[str]:
    """The option of that name, or else those that differ from it in case or spaces."""
    if name in options:
        return [name]
    wanted, folded = fold(name), fold_all(tidy_all(list(options)))
    return [option for option, form in zip(options, folded, strict=True) if form == wanted]


def find(name: str, options: Sequence[str], what: str) -> str:
    """The option that the user means by `name`."""
    found = alike(name := str(name), options)
    if len(found) == 1:
        return found[0]
    close = found or difflib.get_close_matches(name, options) or options
    raise DataError(f'There is no {what} "{name}". Choose another, such as {listing(close)}.')


def listing(names: Iterable[str], most: int = 5) -> str:
    names = list(names)
    shown = ", ".join(f'"{n[:60]}…"' if len(n) > 60 else f'"{n}"' for n in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"

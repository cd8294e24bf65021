"""Names: what they say of their columns, and how they are compared and told apart.

`vocabulary.toml` lists the words for each kind of column or cell, and `vendors.toml` the headings
of particular programs.
"""

import difflib
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rpcore.data.dataset import DataError
from rpcore.data.words import listing

VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
VENDORS = tomllib.loads(Path(__file__).with_name("vendors.toml").read_text("utf-8"))
WORDS: dict[str, list[str]] = VOCABULARY["headings"] | VOCABULARY["spellings"]

PATTERNS: dict[str, str] = {}
for _kind, _words in WORDS.items():
    PATTERNS[_kind] = Template(f"(?:{'|'.join(_words)})").substitute(PATTERNS)


def words_of(name: str) -> str:
    """The words of `MouseID` or `mouse_id`, in lower case and with one space between them."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name))).lower()


def is_spelled(text: str, *kinds: str) -> bool:
    """Whether the text, just as it is, fits any of these kinds."""
    return any(re.fullmatch(PATTERNS[kind], text) for kind in kinds)


def suggests(name: str, *kinds: str) -> bool:
    """Whether the words of a heading fit any of these kinds."""
    return is_spelled(words_of(name), *kinds)


def matches(words: pa.Array, pattern: str) -> np.ndarray:
    """Which of many words fit a pattern from start to end."""
    return np.asarray(pc.match_substring_regex(words, f"^(?:{pattern})$"))


class Headings:
    """Up to a million names, which `where` searches as `suggests` would, but all at once."""

    def __init__(self, names: list[str]) -> None:
        self.index = pd.Index(np.fromiter(names, object, len(names)), dtype=object, copy=False)
        self.text = pa.array(names, pa.large_string())
        # Most variables' names end in a serial number, and few other names do.
        is_numbered = matches(self.text, r".*\d\d") & ~matches(self.text, PATTERNS["dated"])
        self._at = np.flatnonzero(~is_numbered)
        self._words = pa.array(map(words_of, self.index[self._at].tolist()), pa.large_string())

    def where(self, *kinds: str) -> np.ndarray:
        """The positions of the names that suggest any of these kinds."""
        return self._at[matches(self._words, "|".join(PATTERNS[kind] for kind in kinds))]


def tidy(cells: list[str]) -> list[str]:
    """The cells without stray spaces, and with one encoding for each accent."""
    joined = "".join(cells)
    if joined.isascii() and joined.isprintable() and " " not in joined:
        return cells
    return [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in cells]


def fold(name: str) -> str:
    """The form in which spellings of a name that differ only in case or spaces are equal."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def fold_all(names: Sequence[str]) -> list[str]:
    """`fold` for as many as a million tidy names."""
    return fold("\0".join(names)).split("\0") if names else []


def fold_heading(name: str) -> str:
    """`fold`, without the .0 that pandas adds to a whole number and a spreadsheet drops."""
    return re.sub(r"^(\d+)\.0+$", r"\1", fold(name))


def without_ending(name: str) -> str:
    """A sample's name without the endings of the file that an instrument names it by."""
    return re.sub(rf"(?i)(\.{PATTERNS['extension']})+$", "", name)


def without_folder(name: str) -> str:
    return re.sub(r".*[/\\]", "", name)


def short_names(files: list[str]) -> list[str]:
    """Samples' file names without folders and extensions, as far as they stay distinct."""
    for shorten in without_folder, without_ending:
        shorter = list(map(shorten, files))
        files = shorter if len(set(shorter)) == len(set(files)) else files
    return files


def classes_in_names(names: Sequence[str]) -> list[str] | None:
    """The classes ctrl and ko, from ctrl_1 and ko_rep2, if a few such stems name the samples.

    A name whose stem is its own, such as "total", gets no class.
    """
    stems = [re.sub(r"(?i)([\W_]+rep)?[\W_]*\d+$", "", name) for name in names]
    counts = Counter(stems)
    if "" in counts or len(counts) > min(10, len(names) / 3):
        return None
    stems = [stem if counts[stem] > 1 else "" for stem in stems]
    return stems if len(set(stems) - {""}) > 1 else None


def positions(names: Iterable[str], among: Sequence[str]) -> np.ndarray:
    """For each name, its first position among the others, or -1. An empty name is nowhere."""
    first = dict(zip(among[::-1], range(len(among))[::-1], strict=True)) | {"": -1}
    return np.array([first.get(name, -1) for name in names], dtype=int)


def distinct(names: list[str]) -> list[str]:
    """The names with their repeats numbered: a, a (2), a (3)."""
    taken, result, uses = set(names), list(names), Counter[str]()
    for i in np.flatnonzero(pd.Index(names, dtype=object).duplicated()):
        while result[i] in taken:
            uses[names[i]] += 1
            result[i] = f"{names[i]} ({uses[names[i]] + 1})"
    return result


def alike(name: str | None, options: Sequence[str]) -> list[str]:
    """The option of that name, or else those that differ from it in case or spaces."""
    names = [each for each in options if each == name]
    return names or [each for each in options if name and fold(each) == fold(name)]


def find(name: object, options: Sequence[str], what: str) -> str:
    """The option that the user means by `name`. `what` says what kind of thing it is."""
    if len(found := alike(str(name), options)) == 1:
        return found[0]
    close = found or difflib.get_close_matches(str(name), options) or options
    advice = f"Choose another, such as {listing(close)}" if len(close) else "Leave that choice open"
    raise DataError(f'There is no {what} "{name}". {advice}.')

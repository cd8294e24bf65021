"""What a name says of its column. `vocabulary.toml` lists the words for each kind of column."""

import re
import tomllib
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def read_words(path: Path) -> dict:
    """The content of one of the reader's word lists."""
    return tomllib.loads(path.read_text(encoding="utf-8"))


_FILE = read_words(Path(__file__).with_suffix(".toml"))
WORDS: dict[str, list[str]] = _FILE["headings"] | _FILE["spellings"]
NUMBERS: dict = _FILE["numbers"]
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
        is_numbered = matches(self.text, r".*\d\d")
        is_dated = matches(self.text, "(?i)(batch|age|bmi|weight|height).*")
        self._at = np.flatnonzero(~is_numbered | is_dated)
        words = pc.replace_substring_regex(self.text.take(self._at), "([a-z])([A-Z])", r"\1 \2")
        words = pc.replace_substring_regex(words, r"[^\pL\pN]+", " ")
        self._words = pc.utf8_lower(pc.utf8_trim_whitespace(words))

    def where(self, *kinds: str) -> np.ndarray:
        """The positions of the names that suggest any of these kinds."""
        return self._at[matches(self._words, "|".join(PATTERNS[kind] for kind in kinds))]

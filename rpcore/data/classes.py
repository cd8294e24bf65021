"""What the names of the classes say: which one matters, and in what order to show them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from rpcore.data.dataset import DataError, Question
from rpcore.data.words import WORD_LISTS

_NOT = r"\b(?:non ?|(?:not?|never|without) )"
_STEM = 5  # letters that "diabetic" shares with "diabetes"


def _words(name: object) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", str(name).casefold()))


def _has(word: str, words: str) -> bool:
    return re.search(rf"\b({word})\b", words) is not None


def _negates(words: str, other: str) -> bool:
    """As "non-smoker" does "smoker", and "ER negative" does "ER positive"."""
    denied = [word for pattern in WORD_LISTS["denials"] for word in re.findall(pattern, words)]
    stems = {word[:_STEM] for word in other.split()}
    opposites = (_has(a, words) and _has(b, other) for a, b in WORD_LISTS["opposites"])
    return any(word[:_STEM] in stems for word in denied) or any(opposites)


def _control_likeness(name: object, other: object) -> tuple[bool, ...]:
    """Sorts the class that is named more like a control after the other."""
    words, controls = _words(name), WORD_LISTS["controls"]
    affirmed = re.sub(rf"{_NOT}({'|'.join(controls)})\b", "", words)
    plainest, plain, weak = (_has(word, affirmed) for word in controls)
    is_bare = _loosely(name) in ("0", "-1") or re.fullmatch(WORD_LISTS["bare_negation"], words)
    # A "non-survivor" negates a control, and so is the case.
    is_negation = affirmed == words and bool(is_bare or _negates(words, _words(other)))
    return plainest, plain, is_negation, weak


def _loosely(name: object) -> str:
    """Whatever the case, and 1.0 as 1."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", str(name).strip().casefold())


def position_of(name: object, classes: np.ndarray) -> int:
    """Where a class stands in `classes`. It may be given as text, as on a command line."""
    for spell in str, _loosely, lambda each: each:  # the last takes 1 for True
        if spell(name) in (known := list(map(spell, classes.tolist()))):
            return known.index(spell(name))
    raise DataError(f"There is no class '{name}'. Choose from {', '.join(map(str, classes))}.")


def positive_class(classes: np.ndarray, y: np.ndarray, wanted: object = None) -> int | None:
    """The position of the class to detect: `wanted`, the one not named like a control, the rarer.

    Of more than two classes, none is positive unless it is `wanted`.
    """
    if wanted is not None:
        return position_of(wanted, classes)
    if len(classes) > 2:
        return None
    sizes = np.bincount(y, minlength=2)
    return min((1, 0), key=lambda r: (_control_likeness(classes[r], classes[1 - r]), sizes[r]))


def doubt_about_positive(classes: np.ndarray, y: np.ndarray) -> Question | None:
    """Of two classes of like size, neither may be named like a control."""
    if len(classes) != 2 or np.bincount(y).min() < len(y) / 4:
        return None
    if _control_likeness(*classes) != _control_likeness(*classes[::-1]):
        return None
    text = f"Neither '{classes[0]}' nor '{classes[1]}' is plainly the control. Which class is to "
    text += "be detected? The sensitivity and the effects' signs follow it."
    return Question(text, {str(name): {"positive": str(name)} for name in classes})


def natural_order(names: Sequence[Any] | np.ndarray) -> np.ndarray:
    """The positions that sort names as people do: 2 before 10, and day 2 before day 10."""

    def key(position: int) -> list[tuple[float, str]]:
        parts = re.findall(r"((?:^-)?\d+(?:\.\d+)?)|(\D+)", str(names[position]))
        return [(float(number or "inf"), text) for number, text in parts]

    return np.array(sorted(range(len(names)), key=key))

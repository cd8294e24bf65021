"""What the names of the classes say: which one matters, and in what order to show them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from rpcore.data.dataset import DataError

_CONTROL_WORDS = re.compile(
    r"\b(controls?|ctrls?|ctl|ctr|con|healthy|well|hc|hv|nc|normal|wt|wild ?type"
    r"|unaffected|uninfected|unexposed|untreated"
    r"|untrt|unstimulated|naive"
    r"|vehicle|dmso|placebo|mock|sham|baseline|before|pre|benign|negative|neg|reference|ref"
    r"|non[a-z]*|not?|without|absent|false)\b"
)
_CONTROL_CODES = "0", "0.0", "-1", "-1.0"


def is_named_like_a_control(name: object) -> bool:
    words = " ".join(re.findall(r"[^\W\d_]+", str(name).casefold()))
    return str(name) in _CONTROL_CODES or bool(_CONTROL_WORDS.search(words))


def _loosely(name: object) -> str:
    """Whatever the case, and 1.0 as 1."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", str(name).strip().casefold())


def position_of(name: object, classes: np.ndarray) -> int:
    """Where a class stands in `classes`. It may be given as text, as on a command line."""
    for spell in str, _loosely:
        for position, each in enumerate(classes):
            if spell(each) == spell(name):
                return position
    if name in classes.tolist():  # 1 for True
        return classes.tolist().index(name)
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
    return min((1, 0), key=lambda r: (is_named_like_a_control(classes[r]), sizes[r]))


def natural_order(names: Sequence[Any] | np.ndarray) -> np.ndarray:
    """The positions that sort names as people do: 2 before 10, and day 2 before day 10."""

    def key(position: int) -> list[tuple[float, str]]:
        parts = re.findall(r"((?:^-)?\d+(?:\.\d+)?)|(\D+)", str(names[position]))
        return [(float(number or "inf"), text) for number, text in parts]

    return np.array(sorted(range(len(names)), key=key))

"""The lessons on the paper, its theorems and its discussion.

`lessons.toml` lists them, with their words. Each has a module that computes it, which defines
`CONTROLS`, `EXERCISE`, `run` and `solve`: see `Lesson`.
"""

import tomllib
from importlib import import_module
from pathlib import Path

from rpcore.lessons.lesson import Lesson


def _lesson(module: str, **words: str) -> Lesson:
    code = import_module(f"{__name__}.{module}")
    return Lesson(code.CONTROLS, code.run, code.EXERCISE, code.solve, **words)


_ENTRIES = tomllib.loads(Path(__file__).with_name("lessons.toml").read_text("utf-8"))["lesson"]
LESSONS = {number: _lesson(**entry) for number, entry in enumerate(_ENTRIES, 1)}

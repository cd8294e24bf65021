"""What several commands share: the reader's options, checks of the outputs, progress bars."""

import argparse
import json
import math
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from rpcore.data.roles import ROLES
from rpcore.evaluation.result import Evaluation
from rpcore.parallel import Progress
from rpcore.reading.layout import CLS_ORDERS, ORIENTATIONS
from rpcore.storage.archive import check_writable, write_atomically

_LAYOUT: dict[str, dict[str, Any]] = {
    "sheet": {"help": "the sheet of a workbook"},
    "separator": {"help": "the character between cells"},
    "decimal": {"choices": ".,", "help": "the decimal mark"},
    "header_row": {"type": int, "metavar": "LINE", "help": "from 1; 0 for no header"},
    "samples_in": {"choices": ORIENTATIONS, "help": "long: a row for each sample and variable"},
    "block": {"help": "which of several blocks of columns, such as 'LFQ intensity'"},
    "names_from": {"metavar": "COLUMN", "help": "the column that names the samples"},
}
_LABELS: dict[str, dict[str, Any]] = {
    "label": {"metavar": "COLUMN", "help": "the classes"},
    "labels_from": {"metavar": "FILE", "help": "a sample sheet or CLS file"},
    "cls_order": {"choices": CLS_ORDERS, "help": "how a CLS file's codes name its classes"},
    "group": {
        "action": "append",
        "metavar": "COLUMN",
        "help": "the subjects; twice for two columns",
    },
}


class Pairs(argparse.Action):
    """Collects NAME=VALUE in a dict, each time that the option is given."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option: str | None = None) -> None:
        name, sign, value = values.rpartition("=")
        try:
            if not sign:
                raise ValueError
            value = self.const(value) if self.const else value
        except ValueError:
            parser.error(f"{option} takes {self.metavar}")
        setattr(namespace, self.dest, (getattr(namespace, self.dest) or {}) | {name: value})


ROLE_OPTIONS: dict[str, dict[str, Any]] = {
    "role": {"action": Pairs, "dest": "roles", "metavar": "COLUMN=ROLE", "help": ", ".join(ROLES)},
    "gap": {
        "action": Pairs,
        "dest": "gaps",
        "const": lambda codes: [float(code) for code in codes.split(",") if code],
        "metavar": "COLUMN=CODES",
        "help": "the numbers that mean a gap, such as age=99,999; age= for none",
    },
}


def add_options(group: Any, options: dict[str, dict[str, Any]]) -> None:
    """Each keyword becomes an option, which is None unless it is given."""
    for name, settings in options.items():
        group.add_argument(f"--{name.replace('_', '-')}", default=None, **settings)


def add_reading_options(parser: argparse.ArgumentParser, with_labels: bool) -> None:
    if with_labels:
        labels = parser.add_argument_group("the classes and the subjects")
        add_options(labels, _LABELS)
        if parser.prog.endswith("analyse"):
            add_options(labels, ROLE_OPTIONS)
        alone = "every row is its own subject, and independent of the others"
        labels.add_argument(
            "--no-group", dest="group", action="store_false", default=None, help=alone
        )
    add_options(parser.add_argument_group("the file's layout (detected unless given)"), _LAYOUT)


def given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    return given(args, [*_LAYOUT, *_LABELS, "roles", "gaps"])


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """For the moment in which a file is half written."""
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def write_outputs(makers: dict[str, Callable[[], bytes]]) -> list[str]:
    """Write every file that can be written, and return the complaints about the others.

    All are made before the first is written, so that Ctrl-C overwrites none.
    """
    contents, complaints = {}, []
    for path, make in makers.items():
        try:
            contents[path] = make()
        except ValueError as error:
            complaints.append(f"{path} was not written. {error}")
    with _uninterrupted():
        for path, data in contents.items():
            try:
                write_atomically(path, data)
            except OSError as error:
                complaints.append(str(error))
    return complaints


def check_outputs(outputs: list[str | None], inputs: list[str | None]) -> None:
    """Before the work starts, so that none is wasted and no file is lost."""
    taken = {Path(path).resolve() for path in inputs if path}
    for output in filter(None, outputs):
        path = Path(output).resolve()
        if path in taken:
            raise ValueError(
                f"{output} is named twice, and would be overwritten. Use another name."
            )
        with _uninterrupted():
            check_writable(output)
        taken.add(path)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """Drawn on standard error, when that is a terminal."""
    with tqdm(desc=description, disable=None, leave=False) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report


def measures_document(result: Evaluation) -> dict[str, Any]:
    """What `analyse` and `validate` both print."""
    return {
        "classes": result.classes.tolist(),
        "positive": result.positive,
        **result.summary,
        "interval": result.interval,
        "intervals": result.intervals,
        "p_value": result.p_value,
        "has_skill": result.has_skill,
        "working_point": result.working_point.rule,
        "verdict": result.verdict,
        "measured_on": result.holdout.description,
    }


def _plain(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_json(document: Any) -> None:
    print(json.dumps(_plain(document), indent=2))

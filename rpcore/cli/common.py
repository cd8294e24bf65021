"""What several commands share: the reader's options, checks of the outputs, progress bars."""

import argparse
import json
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import to_json
from tqdm import tqdm

from rpcore.data.roles import ROLES
from rpcore.evaluation.result import Evaluation
from rpcore.parallel import Progress
from rpcore.reading.page import CLS_ORDERS, ORIENTATIONS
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
    "group": {"action": "append", "metavar": "COLUMN", "help": "the subjects; may be given twice"},
}


class Pairs(argparse.Action):
    """Collects NAME=VALUE in a dict, each time that the option is given. `const` reads a value."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option: str | None = None) -> None:
        try:
            name, value = values.rsplit("=", 1)
            pair = {name: (self.const or str)(value)}
        except ValueError:
            parser.error(f"{option} takes {self.metavar}")
        setattr(namespace, self.dest, (getattr(namespace, self.dest) or {}) | pair)


def _codes(text: str) -> list[float]:
    return [float(code) for code in text.split(",") if code]


def add_options(group: Any, options: dict[str, dict[str, Any]]) -> None:
    """Each keyword becomes an option, which is None unless it is given."""
    for name, settings in options.items():
        group.add_argument(f"--{name.replace('_', '-')}", default=None, **settings)


def add_reading_options(parser: argparse.ArgumentParser, with_labels: bool) -> None:
    if with_labels:
        labels = parser.add_argument_group("the classes and the subjects")
        add_options(labels, _LABELS)
        if parser.prog.endswith("analyse"):
            role = {"dest": "roles", "metavar": "COLUMN=ROLE", "help": ", ".join(ROLES)}
            gap = {"dest": "gaps", "metavar": "COLUMN=CODES", "help": "codes for a gap: age=99,999"}
            pairs: dict[str, Any] = {"action": Pairs}
            add_options(labels, {"role": pairs | role, "gap": pairs | gap | {"const": _codes}})
        labels.add_argument("--no-group", action="store_true", help="every row is independent")
    add_options(parser.add_argument_group("the file's layout (detected unless given)"), _LAYOUT)


def given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `read_table` that the command line gives."""
    alone = {"group": False} if getattr(args, "no_group", False) else {}
    return alone | given(args, [*_LAYOUT, *_LABELS, "roles", "gaps"])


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
            raise ValueError(f"{output} is named twice, and would be overwritten. Rename one.")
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
    about = {"classes": result.classes.tolist(), "positive": result.positive, **result.summary}
    names = "interval", "intervals", "p_value", "has_skill", "verdict"
    how = {"working_point": result.working_point.rule, "measured_on": result.holdout.description}
    return about | {name: getattr(result, name) for name in names} | how


def print_json(document: Any) -> None:
    """Print a document that may hold NumPy's numbers. JSON has no NaN, so that becomes null."""
    text = to_json(document, inf_nan_mode="null", fallback=lambda value: value.tolist())
    print(json.dumps(json.loads(text), indent=2))

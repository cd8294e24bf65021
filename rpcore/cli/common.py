"""What several commands share: the options of the reader, and progress bars."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from rpcore.parallel import Progress

LAYOUT = "sheet", "separator", "decimal", "header_row", "samples_in"


def add_layout_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the file's layout (detected unless given)")
    group.add_argument("--sheet", help="the sheet of a workbook")
    group.add_argument("--separator", help="the character between cells")
    group.add_argument("--decimal", choices=".,", help="the decimal mark")
    group.add_argument("--header-row", type=int, metavar="LINE", help="from 1; 0 for no header")
    group.add_argument("--samples-in", choices=["rows", "columns"])


def layout_of(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in LAYOUT}


def check_outputs(outputs: list[str | None], inputs: list[str | None]) -> None:
    """Before the work starts, so that none is wasted and no file is lost."""
    taken = {Path(path).resolve() for path in inputs if path}
    for output in filter(None, outputs):
        path = Path(output).resolve()
        if path in taken:
            raise ValueError(
                f"{output} is named twice, and would be overwritten. Use another name."
            )
        if path.is_dir() or not path.parent.is_dir():
            raise ValueError(f"Cannot write {output}: name a file in a folder that exists.")
        taken.add(path)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """Drawn on standard error, when that is a terminal."""
    with tqdm(desc=description, disable=None, leave=False) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report

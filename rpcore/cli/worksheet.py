"""`rpcore worksheet`: the lessons and their exercises as one page to print."""

import argparse

from rpcore.analysis import Choices
from rpcore.lessons.worksheet import LOCAL_LINK, worksheet_html
from rpcore.storage.archive import write_atomically


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", default="worksheet.html", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="of the answer key; default: 0")
    parser.add_argument("--link", default=LOCAL_LINK, help="the dashboard's; default: %(default)s")


def run(args: argparse.Namespace) -> None:
    seed = Choices(random_state=args.seed).random_state  # a wrong one is refused here
    write_atomically(args.output, worksheet_html(seed, args.link).encode())
    print(f"Wrote {args.output}. Print it from a browser; the answer key begins on a new page.")

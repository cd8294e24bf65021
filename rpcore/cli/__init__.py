"""The `rpcore` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

COMMANDS = {
    "dashboard": "Open the dashboard in a browser.",
    "analyse": "Measure how well a table's classes can be told apart, and by which variables.",
    "predict": "Classify the samples of a new table with a saved model.",
    "validate": "Score a saved model on a second, labelled cohort.",
    "worksheet": "Write the lessons and their exercises as a worksheet, with an answer key.",
    "study": "Run Weihs and Kassner's study of classifiers in high dimensions.",
}
INTERRUPTED = 130
YOUNG_OBJECTS = 20_000


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    import argparse  # not above, where Ctrl-C would give a traceback
    from importlib import import_module
    from importlib.metadata import version

    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser("rpcore", description="Random-projection ensembles.")
    parser.add_argument("--version", action="version", version=version("rpcore"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary)
        if arguments[:1] == [name]:  # the others' imports would only slow the start
            module = import_module(f"rpcore.cli.{name}")
            module.configure(subparser)
            subparser.set_defaults(run=module.run)
    args = parser.parse_args(arguments)
    try:
        args.run(args)
    except (ValueError, OSError, MemoryError) as error:
        print("rpcore: " + " ".join(str(error).split()), file=sys.stderr)
        return 1
    return 0


def _stop(*_: object) -> None:
    """An exception could be swallowed by an import, or wait for threads that are still busy."""
    os.write(2, b"rpcore: stopped.\n")
    os._exit(INTERRUPTED)


def console() -> None:
    """`main`, as a process of its own."""
    signal.signal(signal.SIGINT, _stop)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a legacy code page may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.argv[1:2] != ["dashboard"]:
        # Looking for cycles among the libraries' objects costs most of a second, at start and exit.
        gc.set_threshold(YOUNG_OBJECTS)
        atexit.register(gc.freeze)
    sys.exit(main())

"""The `rpcore` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

COMMANDS = {
    "dashboard": "Open the dashboard in a browser.",
    "analyse": "Evaluate a classifier on a table, and rank its variables.",
    "predict": "Classify the samples of a new table with a saved model.",
    "study": "Run Weihs and Kassner's study of classifiers in high dimensions.",
}


def main(argv: Sequence[str] | None = None) -> int:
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
    except KeyboardInterrupt:
        print("rpcore: stopped.", file=sys.stderr)
        return 130
    return 0

"""`rpcore predict`: classify a new table with a saved model."""

import argparse
import sys

from rpcore.cli.common import add_layout_options, check_outputs, layout_of
from rpcore.evaluation.prediction import predict_file
from rpcore.export.tables import csv_bytes, csv_text, xlsx_bytes
from rpcore.storage.archive import write_atomically
from rpcore.storage.model_file import load_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print JSON in place of CSV")
    parser.add_argument("--output", metavar="FILE", help="write a .csv or .xlsx file")
    add_layout_options(parser)


def run(args: argparse.Namespace) -> None:
    check_outputs([args.output], [args.model, args.file])
    table = predict_file(load_model(args.model), args.file, **layout_of(args))
    for note in table.attrs["notes"]:
        print(note, file=sys.stderr)
    if args.output:
        is_workbook = args.output.lower().endswith(".xlsx")
        write_atomically(
            args.output, xlsx_bytes({"predictions": table}) if is_workbook else csv_bytes(table)
        )
    if args.json:
        print(table.reset_index().to_json(orient="records", indent=2))
    elif not args.output:
        print(csv_text(table), end="")

"""`rpcore predict`: classify a new table with a saved model."""

import argparse
import sys
from functools import partial

from rpcore.cli.common import (
    add_reading_options,
    check_outputs,
    print_json,
    reading_options,
    write_outputs,
)
from rpcore.export.spreadsheets import csv_bytes, csv_text, xlsx_bytes
from rpcore.prediction.model import as_fitted_model
from rpcore.prediction.new_samples import predict_samples, prediction_answer
from rpcore.storage.model_file import load_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print JSON in place of CSV")
    parser.add_argument("--output", metavar="FILE", help="write a .csv or .xlsx file")
    add_reading_options(parser, with_labels=False)


def run(args: argparse.Namespace) -> None:
    check_outputs([args.output], [args.model, args.file])
    model = as_fitted_model(load_model(args.model))
    table = predict_samples(model, args.file, **reading_options(args))
    is_workbook = str(args.output).lower().endswith(".xlsx")
    make = partial(xlsx_bytes, {"predictions": table}) if is_workbook else partial(csv_bytes, table)
    for complaint in write_outputs({args.output: make} if args.output else {}):
        raise OSError(complaint)
    print(model.opening, *table.attrs["notes"], prediction_answer(table), sep="\n", file=sys.stderr)
    if args.json:
        print_json(table.reset_index().to_dict("records"))
    elif not args.output:
        print(csv_text(table), end="")

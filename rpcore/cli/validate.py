"""`rpcore validate`: score a saved model on a second, labelled cohort."""

import argparse

from rpcore.cli.common import (
    Pairs,
    add_reading_options,
    measures_document,
    print_json,
    reading_options,
)
from rpcore.cli.printing import table_text
from rpcore.evaluation.verdict import measures_note
from rpcore.export.columns import EVERYTHING
from rpcore.prediction.model import as_fitted_model
from rpcore.prediction.validation import validate_model
from rpcore.storage.model_file import load_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--rename",
        action=Pairs,
        dest="renames",
        metavar="THEIRS=OURS",
        help="a class that the cohort spells otherwise; THEIRS= sets it aside",
    )
    add_reading_options(parser, with_labels=True)


def run(args: argparse.Namespace) -> None:
    model = as_fitted_model(load_model(args.model))
    result = validate_model(
        model, args.file, n_jobs=-1, renames=args.renames, **reading_options(args)
    )
    if args.json:
        print_json(
            {
                "n": len(result.truth),
                "p": model.n_features_in_,
                "subjects": len(set(result.subjects.tolist())),
                **measures_document(result),
                "carries_over": result.carries_over,
                "cross_validated": {name: values[0] for name, values in result.expected.items()},
                "outside_training_range": result.n_outside,
                "variables": result.replication.reset_index().to_dict("records"),
                "notes": result.notes,
            }
        )
        return
    print(model.opening, *(f"- {note}" for note in result.notes), "", result.answer, sep="\n")
    print(result.table.rename_axis(None).to_string(), measures_note(result), sep="\n")
    if result.replication_answer:
        print("", result.replication_answer, table_text(result.replication, EVERYTHING), sep="\n")

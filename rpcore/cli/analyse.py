"""`rpcore analyse`: from a table to a verdict, a list of variables, a report and a model."""

import argparse
from collections.abc import Callable
from typing import Any

from rpcore.analysis import Analysis
from rpcore.analysis.choices import Model
from rpcore.analysis.next_study import baseline_of
from rpcore.cli.common import (
    add_options,
    add_reading_options,
    check_outputs,
    given,
    print_json,
    progress_bar,
    reading_options,
    write_outputs,
)
from rpcore.cli.printing import findings_document, findings_text
from rpcore.cluster import use_scheduler
from rpcore.data.reading import read_table
from rpcore.ensemble.recipe import BASE_NAMES, PROJECTION_NAMES, Recipe
from rpcore.export.findings import Findings
from rpcore.export.report import report_html
from rpcore.export.script import script
from rpcore.export.spreadsheets import csv_archive, xlsx_bytes
from rpcore.preparation.normalising import NORMALISE
from rpcore.preparation.scaling import PREPROCESSING
from rpcore.storage.model_file import model_bytes
from rpcore.variables.ranking import ERROR_RATES

Options = dict[str, dict[str, Any]]


def _cost(text: str) -> tuple[str, float]:
    name, _, cost = text.rpartition("=")
    return name, float(cost)


COLUMNS: Options = {
    "classes": {"nargs": "+", "metavar": "CLASS", "help": "compare only these"},
    "leave_out": {"nargs": "+", "metavar": "COLUMN"},
    "leave_out_samples": {"nargs": "+", "metavar": "SAMPLE"},
    "keep": {"nargs": "+", "metavar": "COLUMN", "help": "use what would be left out"},
    "variables_from": {"metavar": "FILE", "help": "a table that describes the variables"},
    "text_as_indicators": {"action": "store_true"},
    "gap_labels_as_class": {"action": "store_true", "help": "read a label such as NA as a class"},
}
CHOICES: Options = {
    "positive": {"metavar": "CLASS", "help": "the class to detect"},
    "adjust_for": {
        "nargs": "+",
        "metavar": "COLUMN",
        "help": "besides batches; 'none' drops those",
    },
    "normalise": {"choices": NORMALISE},
    "balance": {"action": argparse.BooleanOptionalAction, "help": "default: with a rare class"},
    "costs": {"nargs": "+", "type": _cost, "metavar": "CLASS=COST", "help": "of missing a sample"},
    "sensitivity": {"type": float, "metavar": "SHARE", "help": "of the positive class, to find"},
    "threshold": {"type": float, "metavar": "SHARE", "help": "of the votes, for that class"},
    "error_rate": {"choices": ERROR_RATES, "help": "of the list (default: discovery)"},
    "level": {"type": float, "help": "of that rate (default: 0.05)"},
    "contrast": {"nargs": "+", "metavar": "CLASS", "help": "against the rest, or against another"},
    "panel_size": {"type": int, "metavar": "N", "help": "default: as few as do well"},
    "panel_include": {"nargs": "+", "metavar": "VARIABLE", "help": "force these into the panel"},
    "baseline": {"nargs": "+", "metavar": "COLUMN", "help": "test what the variables add to these"},
    "interval_width": {"type": float, "metavar": "SHARE", "help": "of a validation (default: 0.2)"},
}
RECIPE: Options = {
    "base": {"choices": [*BASE_NAMES, "auto"]},
    "projection": {"choices": PROJECTION_NAMES},
    "d": {"type": int, "help": "the projected dimension"},
    "b1": {"type": int, "help": "the ensemble size"},
    "b2": {"type": int, "help": "candidates per block"},
    "preprocessing": {"choices": PREPROCESSING},
}
OUTPUTS: Options = {
    "project": {"metavar": "FILE", "help": "the data, choices and results, for `rpcore dashboard`"},
    "save": {"metavar": "FILE", "help": "the model, for `rpcore predict` and `rpcore validate`"},
    "save_panel": {"metavar": "FILE", "help": "a model that needs only the panel's variables"},
    "report": {"metavar": "FILE", "help": "an HTML report"},
    "tables": {"metavar": "FILE", "help": "an .xlsx workbook, or a .zip of CSV files"},
    "script": {"metavar": "FILE", "help": "a Python script that gives these numbers"},
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    add_reading_options(parser, with_labels=True)
    add_options(parser.add_argument_group("what to use of the file"), COLUMNS)
    add_options(parser.add_argument_group("the analysis"), CHOICES)
    add_options(parser.add_argument_group("one ensemble, in place of Auto"), RECIPE)
    work = parser.add_argument_group("the work")
    work.add_argument("--seed", type=int, default=0)
    work.add_argument(
        "--shuffles", type=int, default=0, metavar="N", help="also evaluate shuffled labels"
    )
    work.add_argument("--by-batch", action="store_true", help="also hold out whole batches")
    work.add_argument(
        "--variable-groups", metavar="NAME", help="also test groups: an annotation or a GMT file"
    )
    work.add_argument(
        "--learning-curve",
        action="store_true",
        help="also train on fewer samples, and size a validation",
    )
    work.add_argument("--no-ranking", action="store_true", help="skip the lists and the panel")
    work.add_argument("--jobs", type=int, default=-1, help="threads (default: all cores)")
    work.add_argument("--scheduler", metavar="ADDRESS", help="send the work, and the data, to Dask")
    outputs = parser.add_argument_group("what to write")
    outputs.add_argument("--json", action="store_true", help="print the result as JSON")
    add_options(outputs, OUTPUTS)


def _model(args: argparse.Namespace) -> Model:
    names = {"b1": "n_estimators", "b2": "n_candidates"}
    settings = {names.get(name, name): value for name, value in given(args, RECIPE).items()}
    if args.base == "auto" and len(settings) > 1:
        raise ValueError("Auto chooses its own settings. Leave the others out, or name a base.")
    return Recipe(**settings) if settings and args.base != "auto" else "auto"


def _check(args: argparse.Namespace) -> None:
    if args.seed not in range(2**31) or args.shuffles < 0:
        raise ValueError("--seed and --shuffles must be whole numbers from 0 to 2147483647.")
    if args.tables and not args.tables.lower().endswith((".xlsx", ".zip")):
        raise ValueError("--tables takes a name that ends in .xlsx, or in .zip for CSV files.")
    if (args.save_panel or args.variable_groups) and args.no_ranking:
        raise ValueError(
            "--save-panel and --variable-groups need the list, which --no-ranking skips."
        )
    inputs = [args.file, args.labels_from, args.variables_from, args.variable_groups]
    check_outputs([getattr(args, name) for name in OUTPUTS], inputs)


def _analysis(args: argparse.Namespace) -> Analysis:
    model, choices = _model(args), given(args, CHOICES)
    if args.costs:
        choices["costs"] = dict(args.costs)
    if args.contrast and len(args.contrast) == 1:
        choices["contrast"] = args.contrast[0]
    data = read_table(args.file, **reading_options(args), **given(args, COLUMNS))
    n_jobs = -1 if args.scheduler else args.jobs
    return Analysis(data, model, **choices, n_jobs=n_jobs, random_state=args.seed)


def _work(analysis: Analysis, args: argparse.Namespace) -> None:
    groups = args.variable_groups
    steps: list[tuple[object, str, Callable[..., object], dict[str, Any]]] = [
        (groups, "Testing groups", analysis.importance, {"groups": groups}),
        (
            baseline_of(analysis.steps, analysis.choices),
            "Adding to the baseline",
            analysis.added_value,
            {},
        ),
        (args.by_batch, "Holding out batches", analysis.evaluate, {"by_batch": True}),
        (True, "Cross-validating", analysis.evaluate, {}),
        (args.shuffles, "Shuffling labels", analysis.evaluate, {"n_shuffles": args.shuffles}),
        (not args.no_ranking, "Testing variables", analysis.variables, {}),
        (not args.no_ranking, "Testing what adds", analysis.importance, {}),
        (not args.no_ranking, "Choosing a panel", analysis.panel, {}),
        (
            args.learning_curve or args.interval_width,
            "Learning from fewer",
            analysis.learning_curve,
            {},
        ),
        (True, "Fitting all rows", analysis.fitted_model, {"with_list": False}),
    ]
    for is_wanted, description, step, keywords in steps:
        if is_wanted:
            with progress_bar(description) as progress:
                step(progress=progress, **keywords)


def _write(findings: Findings, args: argparse.Namespace) -> list[str]:
    analysis, with_list = findings.analysis, not args.no_ranking
    render = xlsx_bytes if str(args.tables).lower().endswith(".xlsx") else csv_archive
    makers: dict[str, Callable[[], bytes]] = {
        "project": analysis.to_bytes,
        "save": lambda: model_bytes(analysis.fitted_model(with_list=with_list)),
        "save_panel": lambda: model_bytes(analysis.panel_model()),
        "report": lambda: report_html(analysis, with_list).encode(),
        "tables": lambda: render(findings.tables),
        "script": lambda: script(findings).encode(),
    }
    return write_outputs({path: makers[name] for name, path in given(args, OUTPUTS).items()})


def run(args: argparse.Namespace) -> None:
    _check(args)
    analysis = _analysis(args)
    with use_scheduler(args.scheduler):
        _work(analysis, args)
    findings = Findings.of(analysis, not args.no_ranking)
    complaints = _write(findings, args)  # before printing, which can fail
    if args.json:
        print_json(findings_document(findings))
    else:
        print(findings_text(findings))
    if complaints:
        raise OSError(" ".join(complaints))

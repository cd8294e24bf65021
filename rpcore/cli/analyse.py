"""`rpcore analyse`: from a table to a verdict, a list of variables, a report and a model."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any

from rpcore.analysis import Analysis, outputs
from rpcore.analysis.choices import Choices, Model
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
from rpcore.preparation.scaling import PREPROCESSING

Options = dict[str, dict[str, Any]]


COLUMNS: Options = {
    "classes": {"nargs": "+", "metavar": "CLASS", "help": "compare only these"},
    "leave_out": {"nargs": "+", "metavar": "COLUMN"},
    "leave_out_samples": {"nargs": "+", "metavar": "SAMPLE"},
    "keep": {"nargs": "+", "metavar": "COLUMN", "help": "use what would be left out"},
    "variables_from": {"metavar": "FILE", "help": "a table that describes the variables"},
    "text_as_indicators": {"action": "store_true"},
    "gap_labels_as_class": {"action": "store_true", "help": "read a label such as NA as a class"},
}
CHOICES: Options = {each.name: dict(each.metadata) for each in fields(Choices) if each.metadata}
RECIPE: Options = {
    "base": {"choices": [*BASE_NAMES, "auto"]},
    "projection": {"choices": PROJECTION_NAMES},
    "d": {"type": int, "help": "the projected dimension"},
    "b1": {"type": int, "help": "the ensemble size"},
    "b2": {"type": int, "help": "candidates per block"},
    "preprocessing": {"choices": PREPROCESSING},
}
WORK: Options = {
    "seed": {"type": int},
    "shuffles": {"type": int, "metavar": "N", "help": "also evaluate shuffled labels"},
    "by_batch": {"action": "store_true", "help": "also hold out whole batches"},
    "variable_groups": {"metavar": "NAME", "help": "also test groups: an annotation or a GMT file"},
    "learning_curve": {"action": "store_true", "help": "also train on fewer samples"},
    "no_ranking": {"action": "store_true", "help": "skip the lists and the panel"},
    "jobs": {"type": int, "help": "threads (default: all cores)"},
    "scheduler": {"metavar": "ADDRESS", "help": "send the work, and the data, to Dask"},
}
OUTPUTS = {
    "report": outputs.REPORT,
    "project": outputs.PROJECT,
    "save": outputs.MODEL,
    "save_panel": outputs.PANEL,
    "tables": outputs.WORKBOOK._replace(purpose="An .xlsx workbook, or a .zip of CSV files."),
    "script": outputs.SCRIPT,
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    add_reading_options(parser, with_labels=True)
    add_options(parser.add_argument_group("what to use of the file"), COLUMNS)
    add_options(parser.add_argument_group("the analysis"), CHOICES)
    add_options(parser.add_argument_group("one ensemble, in place of Auto"), RECIPE)
    add_options(parser.add_argument_group("the work"), WORK)
    parser.set_defaults(seed=0, shuffles=0, jobs=-1)
    files = {name: {"metavar": "FILE", "help": each.purpose} for name, each in OUTPUTS.items()}
    as_json: Options = {"json": {"action": "store_true", "help": "print the result as JSON"}}
    add_options(parser.add_argument_group("what to write"), as_json | files)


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
    data = read_table(args.file, **reading_options(args), **given(args, COLUMNS))
    n_jobs = -1 if args.scheduler else args.jobs
    return Analysis(data, model, **choices, n_jobs=n_jobs, random_state=args.seed)


def _work(analysis: Analysis, args: argparse.Namespace) -> None:
    """Compute what was asked for. What can be refused comes first, so that no time is lost."""

    def run(description: str, step: Callable[..., object], **keywords: Any) -> None:
        with progress_bar(description) as progress:
            step(progress=progress, **keywords)

    if args.variable_groups:
        run("Testing groups", analysis.importance, groups=args.variable_groups)
    if args.baseline:
        run("Adding to the baseline", analysis.added_value)
    if args.by_batch:
        run("Holding out batches", analysis.evaluate, by_batch=True)
    run("Cross-validating", analysis.evaluate, n_shuffles=args.shuffles)
    if not args.no_ranking:
        run("Testing variables", analysis.variables)
        run("Testing what adds", analysis.importance)
        run("Choosing a panel", analysis.panel)
    if args.learning_curve or args.interval_width:
        run("Learning from fewer", analysis.learning_curve)


def _write(analysis: Analysis, args: argparse.Namespace) -> list[str]:
    is_archive = str(args.tables).lower().endswith(".zip")
    kinds = OUTPUTS | ({"tables": outputs.ARCHIVE} if is_archive else {})
    paths, with_list = given(args, OUTPUTS), not args.no_ranking
    return write_outputs({paths[n]: partial(kinds[n].make, analysis, with_list) for n in paths})


def run(args: argparse.Namespace) -> None:
    _check(args)
    analysis = _analysis(args)
    with use_scheduler(args.scheduler):
        _work(analysis, args)
    findings = analysis.findings(not args.no_ranking)
    complaints = _write(analysis, args)  # before printing, which can fail
    if args.json:
        print_json(findings_document(findings))
    else:
        print(findings_text(findings))
    if complaints:
        raise OSError(" ".join(complaints))

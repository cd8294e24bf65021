"""`rpcore analyse`: from a table to a verdict, a ranking, a report and a model file."""

import argparse
import json
from dataclasses import asdict
from typing import Any

from rpcore.cli.common import add_layout_options, check_outputs, layout_of, progress_bar
from rpcore.cluster import use_scheduler
from rpcore.data.origin import Origin
from rpcore.ensemble.recipe import BASE_NAMES, PROJECTION_NAMES, Recipe
from rpcore.evaluation.cross_validation import hold_election
from rpcore.evaluation.findings import Findings, fit_final_model, measures, measures_note
from rpcore.evaluation.problem import Problem
from rpcore.evaluation.result import with_shuffle_test
from rpcore.evaluation.settings import Settings
from rpcore.export.report import report_html
from rpcore.export.script import script
from rpcore.export.tables import csv_archive, xlsx_bytes
from rpcore.inspection.importances import fit_twins
from rpcore.preparation.scaling import PREPROCESSING
from rpcore.storage.archive import write_atomically
from rpcore.storage.model_file import save_model
from rpcore.variables.explanation import examine_variables
from rpcore.variables.panel import kept_curve

ROLES = "label", "labels_from", "group", "classes", "leave_out", "keep"
FLAGS = "text_as_indicators", "gap_labels_as_class"
SHOWN = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    roles = parser.add_argument_group("what the columns are")
    roles.add_argument("--label", metavar="COLUMN", help="the classes to predict")
    roles.add_argument("--labels-from", metavar="FILE", help="a sample sheet or CLS file")
    roles.add_argument("--group", metavar="COLUMN", help="the subjects (detected unless given)")
    roles.add_argument(
        "--no-group",
        dest="group",
        action="store_false",
        default=None,
        help="every row is its own subject",
    )
    roles.add_argument("--classes", nargs="+", metavar="CLASS", help="compare only these")
    roles.add_argument("--leave-out", nargs="+", metavar="COLUMN")
    roles.add_argument("--keep", nargs="+", metavar="COLUMN", help="use what would be left out")
    roles.add_argument("--text-as-indicators", action="store_true", default=None)
    roles.add_argument(
        "--gap-labels-as-class",
        action="store_true",
        default=None,
        help="read a label such as NA as a class",
    )
    add_layout_options(parser)
    method = parser.add_argument_group("the method (Auto, unless one of the first six is given)")
    method.add_argument("--base", choices=[*BASE_NAMES, "auto"])
    method.add_argument("--projection", choices=PROJECTION_NAMES)
    method.add_argument("--d", type=int, help="the projected dimension")
    method.add_argument(
        "--b1", type=int, dest="n_estimators", metavar="B1", help="the ensemble size"
    )
    method.add_argument(
        "--b2", type=int, dest="n_candidates", metavar="B2", help="candidates per block"
    )
    method.add_argument("--preprocessing", choices=PREPROCESSING)
    method.add_argument("--seed", type=int, default=0)
    method.add_argument(
        "--shuffles",
        type=int,
        default=0,
        metavar="N",
        help="repeat the evaluation with shuffled labels",
    )
    method.add_argument("--no-ranking", action="store_true", help="skip the test of the variables")
    method.add_argument("--jobs", type=int, default=-1, help="threads (default: all cores)")
    method.add_argument(
        "--scheduler", metavar="ADDRESS", help="send the work, and the data, to Dask"
    )
    outputs = parser.add_argument_group("what to write")
    outputs.add_argument("--json", action="store_true", help="print the result as JSON")
    outputs.add_argument("--report", metavar="FILE", help="an HTML report")
    outputs.add_argument("--save", metavar="FILE", help="the model, for `rpcore predict`")
    outputs.add_argument(
        "--tables", metavar="FILE", help="an .xlsx workbook, or a .zip of CSV files"
    )
    outputs.add_argument(
        "--script", metavar="FILE", help="a Python script that gives these numbers"
    )


def _settings(args: argparse.Namespace) -> Settings:
    given = {name: value for name in asdict(Recipe()) if (value := getattr(args, name)) is not None}
    if args.seed not in range(2**31) or args.shuffles < 0:
        raise ValueError("--seed and --shuffles must be whole numbers from 0 to 2147483647.")
    if given.get("base") == "auto" and len(given) > 1:
        raise ValueError("Auto chooses its own settings. Leave the others out, or name a base.")
    return Settings(Recipe(**given) if given and args.base != "auto" else None, args.seed)


def _analyse(problem: Problem, settings: Settings, args: argparse.Namespace) -> Findings:
    dataset, seed, jobs = problem.dataset, settings.seed, -1 if args.scheduler else args.jobs
    with progress_bar("Cross-validating") as progress:
        outcome = hold_election(settings, problem.holdout, jobs, progress).outcome(
            settings.n_estimators
        )
    evaluation, tested, kept = outcome.evaluation, None, None
    if args.shuffles:
        with progress_bar("Shuffling labels") as progress:
            evaluation = with_shuffle_test(
                evaluation, settings.estimator(), args.shuffles, jobs, progress
            )
    if not args.no_ranking:
        with progress_bar("Testing variables") as progress:
            tested = examine_variables(dataset.X, dataset.y, dataset.groups, jobs, seed, progress)
        with progress_bar("Keeping fewer variables") as progress:
            kept = kept_curve(outcome.recipes, problem.holdout, seed, jobs, progress)
    with progress_bar("Fitting all rows") as progress:
        model = fit_final_model(problem, settings, args.jobs)
        twins = fit_twins(settings.recipe or model.leader_, seed, problem.data, args.jobs, progress)
    return Findings(problem, settings, evaluation, model, twins.importances(), tested, kept)


def _as_json(findings: Findings) -> dict[str, Any]:
    evaluation, problem, tested = findings.evaluation, findings.problem, findings.tested
    n, p = problem.dataset.X.shape
    document = {
        "n": n,
        "p": p,
        "classes": evaluation.classes.tolist(),
        "class_counts": problem.class_counts.to_dict(),
        "subjects": int(problem.data.subjects.max()) + 1,
        **evaluation.summary,
        "interval": evaluation.interval,
        "shuffled_p_value": evaluation.shuffled_p_value,
        "verdict": evaluation.verdict,
        "measured_on": evaluation.holdout.description,
        "method": findings.settings.describe(),
        "seed": findings.settings.seed,
        "notes": problem.dataset.notes,
    }
    if tested and findings.kept:
        ranking = tested.ranking
        document |= {
            "selected": ranking.index[ranking["selected"]].tolist(),
            "ranking": ranking.head(max(SHOWN, ranking["selected"].sum()))
            .reset_index()
            .to_dict("records"),
            "pairs": tested.pairs.to_dict("records"),
            "near_copies": tested.copies.to_dict("records"),
            "variables_kept": findings.kept.table.reset_index().to_dict("records"),
        }
    return document


def _as_text(findings: Findings) -> str:
    evaluation, dataset, tested = findings.evaluation, findings.problem.dataset, findings.tested
    counts = ", ".join(f"{name} ({count})" for name, count in findings.problem.class_counts.items())
    lines = [
        f"{dataset.name}: {len(dataset.y):,} samples, {dataset.X.shape[1]:,} variables. "
        f"{dataset.label}: {counts}.",
        *(f"- {note}" for note in dataset.notes),
        "",
        evaluation.verdict,
        *(f"  {name:<26}{value:>7}" for name, value in measures(evaluation).items()),
        measures_note(evaluation),
        *filter(None, [evaluation.shuffle_verdict]),
        f"{findings.settings.describe()}."
        if findings.settings.recipe
        else findings.model.describe(),
    ]
    if tested and findings.kept:
        lines += ["", tested.answer, tested.ranking.head(SHOWN).round(3).to_string(), ""]
        for title, pairs in ("Work together", tested.pairs), ("Near copies", tested.copies):
            lines += [f"{title}: {a} and {b}" for a, b, _ in pairs.head(5).to_numpy()]
        lines.append(findings.kept.answer)
    return "\n".join(lines)


def run(args: argparse.Namespace) -> None:
    settings = _settings(args)
    check_outputs([args.report, args.save, args.tables, args.script], [args.file, args.labels_from])
    if args.tables and not args.tables.lower().endswith((".xlsx", ".zip")):
        raise ValueError("--tables takes a name that ends in .xlsx, or in .zip for CSV files.")
    roles = {name: getattr(args, name) for name in (*ROLES, *FLAGS)}
    origin = Origin.of("read_table", path=args.file, **roles, **layout_of(args))
    with use_scheduler(args.scheduler):
        findings = _analyse(Problem.pose(origin, settings.seed), settings, args)
    print(json.dumps(_as_json(findings), indent=2) if args.json else _as_text(findings))
    if args.save:
        save_model(findings.model, args.save)
    if args.report:
        write_atomically(args.report, report_html(findings).encode())
    if args.tables:
        render = xlsx_bytes if args.tables.lower().endswith(".xlsx") else csv_archive
        write_atomically(args.tables, render(findings.tables))
    if args.script:
        write_atomically(args.script, script(findings).encode())

"""An evaluation in words."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rpcore.data.words import counted, listed, quoted
from rpcore.evaluation.uncertainty import TAIL, Interval

if TYPE_CHECKING:
    from rpcore.evaluation.result import Evaluation

MEASURE_TITLES = {
    "error": "Held-out error",
    "majority_error": "Always the largest class",
    "balanced_error": "Balanced error",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
}
# A study that gets so far, and still cannot rule out luck, is too small to say no.
PROMISING_AUC, PROMISING_P = 0.75, 0.05
LEAST_BALANCED_GAIN = 0.1  # as a share of the error of guessing
TIE = 1e-9


def _classes(result: Evaluation) -> str:
    return "the classes" + (f" of '{result.label}'" if result.label else "")


def headline(result: Evaluation) -> str:
    """Say whether the classes can be told apart or, if not, what stands in the way."""
    covariates, classes = result.holdout.covariates, _classes(result)
    known = quoted(covariates.names) if covariates else ""
    beyond = f", beyond what {known} can explain" if covariates else ""
    cause = "the batch" if covariates.batch_names else "the covariates"
    if len(covariates.explained_classes(result.holdout.data.y)) == len(result.classes):
        return (
            f"Cannot be told from {cause}: {classes} coincide with {known}, so these data cannot "
            "show which of them any difference is due to."
        )
    if result.has_skill:
        # The test vouches for a balanced gain, unless the threshold throws nearly all of it away.
        is_large = result.balanced_error < (1 - LEAST_BALANCED_GAIN) * result.guessing_error
        is_clear = result.judged_interval[1] < result.guessing_error - TIE
        if is_clear or (result.is_judged_balanced and is_large):
            return f"Better than guessing: {classes} can be told apart{beyond}."
        return (
            f"Some signal: {classes} can be told apart{beyond}, but the model does not clearly "
            "make fewer mistakes than guessing."
        )
    if result.follows_size_factors and result.skill_of(result.shares, adjusted=False) <= TAIL:
        also = f" and {known}" * bool(known)
        return (
            f"Cannot be told from depth or dilution: {classes} differ in the samples' total "
            f"signal, and the variables show nothing clear beyond that{also}."
        )
    if covariates and result.skill_of(result.shares, adjusted=False) <= TAIL:
        return (
            f"Cannot be told from {cause}: the variables show nothing clear about {classes} beyond "
            f"what {known} can explain."
        )
    perfect = np.eye(len(result.classes))[result.truth] + result.shares * 1e-3
    if (
        result.p_value <= PROMISING_P
        or result.auc >= PROMISING_AUC
        or result.skill_of(perfect) > TAIL
    ):
        return (
            f"Too few samples to tell whether {classes} can be told apart; it may be no better "
            "than guessing."
        )
    return f"No better than guessing: the classifier cannot tell {classes} apart{beyond}."


def warning_in(verdict: str) -> str | None:
    """Return a verdict's first sentence, unless it finds skill. A saved model has only text."""
    is_bad = verdict.startswith(("No better", "Too few", "Cannot be told"))
    return re.split(r"(?<=\.) (?=The error|With each|Of new)", verdict)[0] if is_bad else None


def interval_in_words(interval: Interval) -> str:
    return f"(95% interval {interval[0]:.1%} to {interval[1]:.1%})"


def error_in_words(result: Evaluation) -> str:
    """Give the error that the result is judged by, as a clause."""
    span = interval_in_words(result.judged_interval)
    return f"the {result.judged_name} is {result.judged_error:.1%} {span}"


def _how_well(result: Evaluation) -> str:
    """Give the error that the result is judged by, beside that of guessing."""
    if not result.is_judged_balanced or np.isnan(result.auc):
        return (
            f"The error on new samples is {result.error:.1%} {interval_in_words(result.interval)}, "
            f"against {result.majority_error:.1%} for always predicting the largest class."
        )
    balanced = (
        f"With each class counted equally, {error_in_words(result)}, against "
        f"{result.guessing_error:.1%} for guessing. The plain error is {result.error:.1%}."
    )
    if result.positive is None:
        return balanced
    return (
        f"Of new samples, the model detects {result.sensitivity:.1%} of '{result.positive}', and "
        f"rules out {result.specificity:.1%} of the rest (AUC {result.auc:.2f}). {balanced}"
    )


def details(result: Evaluation) -> str:
    """Say how well the classes are told apart, and what the figure allows for."""
    sentences = [_how_well(result), result.working_point.describe(result.classes)]
    covariates = result.holdout.covariates
    sentences.append(result.holdout.dependence)
    if result.row_wise_error is not None:
        sentences.append(
            f"With rows shuffled into the folds, the {result.judged_name} would seem to be "
            f"{result.row_wise_error:.1%}."
        )
    if result.baseline:
        sentences.append(
            f"From {quoted(covariates.names)} alone, the {result.judged_name} is "
            f"{result.baseline.judged_error:.1%}."
        )
    explained = covariates.explained_classes(result.holdout.data.y)
    if 0 < len(explained) < len(result.classes):
        sentences.append(
            f"What sets {quoted(result.classes[explained])} apart cannot be told from "
            f"{quoted(covariates.names)}."
        )
    if result.pair_accuracy:
        share, count = result.pair_accuracy
        sentences.append(
            f"A subject's two rows are told apart in {share:.0%} of {count:,} pairs, against 50% "
            "for guessing."
        )
    return " ".join(filter(None, sentences))


def shuffle_verdict(result: Evaluation) -> str | None:
    """Set the error beside those under shuffled labels, if there are any."""
    errors, p_value = result.shuffled_errors, result.shuffled_p_value
    if errors is None or p_value is None:
        return None
    within = " within batches" * bool(result.holdout.covariates.batch_names)
    meaning = "unlikely to be luck" if p_value <= 0.05 else "what luck can give"
    if p_value > 0.05 and p_value == 1 / (1 + len(errors)):
        meaning = "lower than in all of them, but they are too few to rule out luck"
    return (
        f"With labels shuffled{within}, the {result.judged_name} averages {errors.mean():.1%} over "
        f"{counted(len(errors), 'shuffle')}. The real {result.judged_error:.1%} is {meaning} "
        f"(p = {p_value:.3f})."
    )


def methods_sentence(result: Evaluation) -> str:
    """Say how the errors, their intervals and the test of skill were computed."""
    holdout, errors = result.holdout, result.shuffled_errors
    given = [f"'{name}'" for name in holdout.covariates.names]
    given += ["the samples' size factors"] * result.follows_size_factors
    has_folds = not holdout.is_fresh
    sentences = [
        f"Errors were measured on {holdout.description}.",
        "A subject's samples, and identical samples, were never parted." * holdout.data.has_repeats,
        "Each model and its preparation were fitted without the samples that it was tested on.",
        result.working_point.describe(result.classes),
        "Each fold took it from the votes in the other folds."
        * (has_folds and result.working_point.rule not in ("error", "threshold")),
        "Intervals are at 95% and count each subject once, for rates (Clopper and Pearson, 1934) "
        "and for the AUC (Newcombe, 2006).",
        "For the overlap of the folds, the AUC's variance was multiplied by a factor that falls "
        "from 2 at an AUC of 0.5 to 1 at an AUC of 1." * has_folds,
        "Its interval was cut at 0.5, which the following test rules out."
        * (result.intervals["auc"][0] == 0.5),
        "The classes count as told apart if the ranks of the held-out votes go with them"
        + f", given {listed(given)}" * bool(given)
        + f", at a one-sided significance level of {TAIL} (here p = {result.p_value:.2g})"
        + ", with the variance doubled for the overlap of the folds" * has_folds
        + ".",
    ]
    if errors is not None:
        shuffles = counted(len(errors), "shuffle")
        sentences.append(f"One round of the evaluation was repeated on {shuffles} of the labels.")
    return " ".join(filter(None, sentences))


def measure_title(measure: str, positive: object) -> str:
    """Give a measure its title. A sensitivity always says which class it is for."""
    is_for_a_class = measure == "sensitivity" and positive is not None
    return MEASURE_TITLES[measure] + f" for '{positive}'" * is_for_a_class


def shown(measure: str, value: float) -> str:
    return "–" if pd.isna(value) else format(value, ".2f" if measure == "auc" else ".1%")


def measures_table(result: Evaluation) -> pd.DataFrame:
    """Write the measures as they are shown everywhere: "value" and "95% interval"."""
    rows = {}
    for name, value in result.summary.items():
        ends = [shown(name, end) for end in result.intervals.get(name, ()) if not np.isnan(end)]
        rows[measure_title(name, result.positive)] = shown(name, value), " to ".join(ends)
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["value", "95% interval"])
    return table.rename_axis("measure")


def measures_note(result: Evaluation) -> str:
    about = f"are for detecting '{result.positive}'"
    if result.positive is None:
        about = "are means over the classes, each against the rest"
    return f"Measured on {result.holdout.description}. Sensitivity, specificity and AUC {about}."

"""The methods of one analysis, in paragraphs that a paper can take, with their references."""

import tomllib
from importlib.metadata import version
from pathlib import Path

import numpy as np

from rpcore.analysis.choices import Model
from rpcore.auto.classifier import FEWEST_IN_A_CLASS, FEWEST_SUBJECTS
from rpcore.data.words import counted, quoted
from rpcore.ensemble.recipe import BASE_NAMES, PROJECTION_NAMES, Recipe
from rpcore.evaluation.fitting import fills_gaps, last_step, steps_of
from rpcore.export.findings import Findings
from rpcore.preparation.encoding import is_nominal, numbers_of
from rpcore.preparation.normalising import describe_kind
from rpcore.preparation.scaling import PREPROCESSING
from rpcore.variables.ranking import ranking_methods
from rpcore.variables.sentences import chosen_contrast

LIBRARIES = "rpcore", "numpy", "scipy", "scikit-learn", "pandas", "numba"
_BASES = BASE_NAMES | {
    "tree": "a classification tree of depth three",
    "random": "LDA, QDA or kNN, drawn for each projection,",
    "best": "the best of LDA, QDA and kNN for each projection",
}

REFERENCES = tomllib.loads(Path(__file__).with_name("references.toml").read_text("utf-8"))


def _fills_medians(model: Model) -> bool:
    """A classifier of the user's own may have its own way with gaps."""
    return isinstance(model, str | Recipe) or not fills_gaps(model)


def _preparation(findings: Findings) -> list[str]:
    analysis, plan = findings.analysis, findings.analysis.plan
    (n, p), covariates = plan.data.X.shape, plan.folds.covariates
    counts = ", ".join(f"'{name}' {count:,}" for name, count in analysis.class_counts.items())
    sentences = [
        f"The data were {n:,} samples of {p:,} variables, with '{analysis.data.label}' as "
        f"the class ({counts})."
    ]
    if plan.measurement != "none":
        first = steps_of(analysis.steps.estimator())[0][1]
        sentences.append(getattr(first, "normaliser_", first).methods(numbers_of(plan.data).X))
    elif np.isnan(plan.data.X).any() and _fills_medians(analysis.choices.model):
        sentences.append("For classification, a gap was filled with the variable's median.")
    if roles := analysis.data.roles:
        coded = [name for name, column in roles.columns.items() if column.gaps]
        sentences.append(
            f"Codes for a missing value were read as gaps in {quoted(coded)}." * bool(coded)
        )
    if is_nominal(plan.data).any():
        sentences.append("Unordered categories were one-hot encoded, with rare levels pooled.")
    sentences.append(analysis.data.dependence)
    if covariates:
        sentences.append(
            f"For classification, the effects of {quoted(covariates.names)} were estimated beside "
            "those of the class, shrunk (Efron and Morris, 1972), and removed from each sample to "
            "the extent that its own values showed them."
        )
    return sentences


def _is_fallback(findings: Findings) -> bool:
    """Whether the classifier is Auto, and had too few subjects to tune anything."""
    steps = findings.analysis.steps
    return isinstance(steps.model, str) and last_step(steps.estimator()).is_fallback_


def _classifier(findings: Findings) -> str:
    model = findings.analysis.choices.model
    opening = "Samples were classified by"
    if isinstance(model, Recipe):
        d = findings.analysis.plan.as_fitted(model).d
        return (
            f"{opening} a random-projection ensemble (Cannings and Samworth, 2017): in each of "
            f"{model.n_estimators} blocks, the best of {model.n_candidates} projections (type: "
            f"{PROJECTION_NAMES[model.projection]}) to {counted(d, 'dimension')} was kept, with "
            f"{_BASES[model.base]} as the base classifier, and the winners voted (scaling: "
            f"{PREPROCESSING[model.preprocessing].lower()})."
        )
    if not isinstance(model, str):
        return f"{opening} {findings.analysis.method}."
    if _is_fallback(findings):
        return (
            f"{opening} rpcore's Auto. With too few subjects to choose (under {FEWEST_SUBJECTS}, "
            f"or no two classes of {FEWEST_IN_A_CLASS}), it gave equal weight to "
            "one random-projection ensemble with LDA (Cannings and Samworth, 2017) and to two "
            "ridge regressions."
        )
    return (
        f"{opening} rpcore's Auto, a stack of random-projection ensembles (Cannings and Samworth, "
        "2017), ridge and kernel ridge regressions and, from 100 rows on, gradient-boosted trees "
        "(Friedman, 2001), weighted by logistic regression on their votes in other folds, or alike "
        "where no weights did clearly better than luck. "
        + last_step(findings.analysis.steps.estimator()).describe_weights()
    )


def _evaluation(findings: Findings) -> list[str]:
    result = findings.evaluation
    covariates, errors = result.holdout.covariates, result.shuffled_errors
    beyond = f", given {quoted(covariates.names)}" if covariates else ""
    rule = result.working_point.rule
    is_fixed = rule == "threshold" or (rule == "error" and _is_fallback(findings))
    learned = "All preparation was" if is_fixed else "All preparation, and the threshold, were"
    sentences = [
        _classifier(findings),
        result.working_point.describe(result.classes),
        f"Errors were measured on {result.holdout.description}.",
        "A subject's samples were never parted." * (findings.analysis.data.groups is not None),
        f"{learned} learned without the held-out samples.",
        "Intervals are at 95% and count each subject once, for rates (Clopper and Pearson, 1934) "
        "and for the AUC (Newcombe, 2006).",
        "For the overlap of the folds, the AUC's variance was multiplied by a factor that falls "
        "from 2 at an AUC of 0.5 to 1 at an AUC of 1." * (not result.holdout.is_fresh),
        "Its interval was cut at 0.5, which the following test rules out."
        * (result.intervals["auc"][0] == 0.5),
        f"The classes count as told apart if the ranks of the held-out votes go with them{beyond}, "
        f"at a one-sided level of 0.025 (here p = {result.p_value:.2g})"
        + ", with the variance doubled for the overlap of the folds" * (not result.holdout.is_fresh)
        + ".",
    ]
    if errors is not None:
        shuffles = counted(len(errors), "shuffle")
        sentences.append(f"One round of the evaluation was repeated on {shuffles} of the labels.")
    return sentences


def _contrast(findings: Findings) -> str:
    contrast = findings.ranking is not None and chosen_contrast(findings.ranking)
    return f"The list sets {contrast}." if contrast else ""


def _importance(findings: Findings) -> list[str]:
    if findings.importance is None or findings.importance.attrs["obstacle"]:
        return []
    return [
        "Whether a variable adds to the others was tested by the projected covariance measure "
        "(Lundborg et al., 2024), cross-fitted. In each training fold, the leading variables were "
        "those that the classifier relied on most and those of a forward selection; highly "
        "correlated ones formed a group. Each was redrawn in the held-out samples, given the other "
        "leaders and any covariates.",
        "The rise in log loss was tested over subjects by a one-sided t test corrected for "
        "skewness (Hall, 1992). The false discovery rate (Benjamini and Hochberg, 1995) was "
        f"controlled at {100 * findings.importance.attrs['level']:.3g}% over all variables and "
        "groups, with half of the weight on those whose means differ between the classes "
        "(Genovese et al., 2006).",
    ]


def methods(findings: Findings) -> tuple[list[str], list[str]]:
    """The paragraphs, and the references that they cite."""
    analysis, ranking = findings.analysis, findings.ranking
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    listing = "" if ranking is None else ranking_methods(ranking)
    described = describe_kind(analysis.plan.measurement)
    cohorts = [
        f"The model was fitted to all samples and, unchanged, scored on {each.holdout.description} "
        f"from {each.cohort}."
        for each in analysis.validations
    ]
    parts = [
        _preparation(findings),
        _evaluation(findings),
        [_contrast(findings), listing.replace(described, "").strip(), *findings.next_study.methods],
        _importance(findings),
        [*cohorts, f"The seed was {analysis.choices.random_state}. Software: {versions}."],
    ]
    paragraphs = [" ".join(filter(None, part)) for part in parts if any(part)]
    text = " ".join(paragraphs)
    cited = [f"{work}. {place}." for work, place in sorted(REFERENCES.items()) if work in text]
    return paragraphs, cited

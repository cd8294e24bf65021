"""What the list means, in words: its answer, its method, and the near copies in it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.categories import as_codes, categories_of
from rpcore.data.kinds import column_means
from rpcore.data.words import counted, listed
from rpcore.preparation.normalising import SIZE_FACTORS_DIFFER_P, Normaliser
from rpcore.variables.linear_model import FEWEST_FOR_TREND, SHUFFLES, sum_of_squares
from rpcore.variables.measurements import REST
from rpcore.variables.ranks import centred_ranks

NEAR_COPY = 0.9
LONGEST_NAME = 32  # letters of a full name, in a sentence
CLEAR_LEVEL_P, CLEAR_LEVEL_RATIO = 0.01, 1.1
BATCH_CELLS = 4_000_000
OTHER_TESTS = {"rank": "its ranks", "spread": "its spread", "detection": "any missing values"}
ADJUSTMENTS = {"discovery": "Benjamini and Hochberg, 1995", "family": "Holm, 1979"}


def _bracketed(variable: object, full_names: Mapping[Any, object] | pd.Series) -> str:
    full = full_names.get(variable)
    if not isinstance(full, str) or full in str(variable):
        return ""
    return f" ({full if len(full) <= LONGEST_NAME else full[: LONGEST_NAME - 1] + '…'})"


def with_full_name(variable: object, full_names: Mapping[Any, object] | pd.Series) -> str:
    """A variable's name, with its full name if that says more."""
    return str(variable) + _bracketed(variable, full_names)


def in_a_sentence(variable: object, full_names: Mapping[Any, object] | pd.Series) -> str:
    """A long name loses its middle: a protein group is known by its start, a taxon by its end."""
    name, end = str(variable), LONGEST_NAME * 2 // 3
    short = name if len(name) <= 2 * LONGEST_NAME else f"{name[:end]}…{name[-end:]}"
    return short + _bracketed(variable, full_names)


def _error_rate(table: pd.DataFrame) -> str:
    rate = "false discovery" if table.attrs["error_rate"] == "discovery" else "family-wise error"
    return f"a {rate} rate of {100 * table.attrs['level']:.3g}%"


def chosen_contrast(table: pd.DataFrame) -> str | None:
    """The two sides that the list compares, where the data have more than two classes."""
    if not table.attrs["contrast"]:
        return None
    first, second = table.attrs["contrast"]
    if second == REST:
        return f"'{first}' against {REST}"
    return f"'{first}' against '{second}'" if table.attrs.get("n_classes", 2) > 2 else None


def ranking_answer(table: pd.DataFrame) -> str:
    """What a table from `rank_variables` shows, in a sentence or two."""
    finding, n_compared = _finding(table), len(table.attrs["classes"])
    if contrast := chosen_contrast(table):
        return f"For {contrast}, {finding[0].lower()}{finding[1:]}"
    if n_compared > 2:
        return f"Over all {n_compared} classes, {finding[0].lower()}{finding[1:]}"
    return finding


def _finding(table: pd.DataFrame) -> str:
    facts, passed = table.attrs, table.index[table["selected"]]
    adjusted = listed(facts["covariates"] or ["the subjects"])
    if facts["is_confounded"]:
        return f"No variable can pass: the classes cannot be told apart from {adjusted}."
    if not facts["n_tested"]:
        if facts["n_left_out"] == len(table):
            return "No variable can be tested: each is constant, or hardly ever detected."
        return f"No variable can be tested: too few samples are left after allowing for {adjusted}."
    total = counted(facts["n_tested"], "tested variable" if facts["n_left_out"] else "variable")
    if len(passed):
        leaders = listed([in_a_sentence(name, table.get("full_name", {})) for name in passed[:3]])
        verb, link = (
            "differs" if len(passed) == 1 else "differ",
            ", led by" if passed[3:].size else ":",
        )
        answer = f"{len(passed):,} of {total} {verb} at {_error_rate(table)}{link} {leaders}."
    else:
        answer = f"No variable passes at {_error_rate(table)}, of {total}."
        answer = answer if facts["is_complete"] else "So far, n" + answer[1:]
        answer += " Do not read their order as a finding."
    if facts["is_partly_confounded"]:
        answer += f" Some classes cannot be told apart from {adjusted}, and are not compared."
    if not facts["is_complete"] and "interaction" in facts["tests"]:
        answer += " Interactions are still being tested."
    return answer


def why_no_pairs(table: pd.DataFrame) -> str:
    """For a finished table that names no pairs."""
    if "interaction" in table.attrs["tests"]:
        return "No two of the listed variables clearly say more together than apart."
    return "Pairs were not tested: that takes more subjects or variables than there are here."


def level_finding(table: pd.DataFrame) -> str | None:
    """A sentence on the classes' overall level, if it clearly differs."""
    found = table.attrs["level_difference"]
    if not found or found["p_value"] > CLEAR_LEVEL_P or found["ratio"] < CLEAR_LEVEL_RATIO:
        return None
    what = "depth of the counts" if table.attrs["kind"] == "counts" else "level of the values"
    p = "p < 0.001" if found["p_value"] < 0.001 else f"p = {found['p_value']:.3f}"
    return (
        f"The overall {what} is {found['ratio']:.1f} times as high in {found['higher_in']} as in "
        f"{found['lower_in']} ({p}). It is removed before the variables are tested."
    )


def _preparation_methods(table: pd.DataFrame) -> list[str]:
    facts, sentences = table.attrs, []
    if contrast := chosen_contrast(table):
        sentences.append(f"The list sets {contrast}.")
    if facts["is_log2"]:
        sentences.append(
            "The list of variables was made on the log2 scale, without the size factors. Median "
            "ratios were corrected wherever the commonest difference between the classes was "
            "clearly not zero."
        )
    if (found := facts["level_difference"]) and found["p_value"] < SIZE_FACTORS_DIFFER_P:
        step = "thinned at random" if facts["kind"] == "counts" else "censored"
        sentences.append(
            f"As the classes differed in their size factors, the stronger were first {step} to "
            "match the weakest."
        )
    if facts["n_left_out"]:
        sentences.append(
            f"Without regard to the classes, {facts['n_left_out']:,} of {len(table):,} variables "
            "were left out as constant or hardly ever detected."
        )
    if facts["has_repeats"]:
        sentences.append(
            "A subject's samples of one class were averaged (only the first few, if one class had "
            "twice as many to a subject as another)."
        )
    return sentences


def _testing_methods(table: pd.DataFrame) -> list[str]:
    facts, tests = table.attrs, table.attrs["tests"]
    terms = ["class", *["subject"] * facts["is_paired"], *facts["covariates"]]
    sentences = [f"Each variable's mean was tested in a linear model of {listed(terms)}."]
    if facts["shares_variances"]:
        has_trend = facts["is_log2"] and facts["n_tested"] >= FEWEST_FOR_TREND
        trend = ", towards a trend in the variables' means" if has_trend else ""
        sentences.append(f"Variances were moderated by empirical Bayes{trend} (Smyth, 2004).")
    if count := facts["hidden_factors"]:
        sentences.append(
            f"The test was repeated with {counted(count, 'surrogate variable')}, the principal "
            "components of the variables that did not seem to differ (compare Leek and Storey, "
            "2007), and effects come from that model."
        )
    if others := [words for name, words in OTHER_TESTS.items() if name in tests]:
        sentences.append(f"Each variable was also tested for a difference in {listed(others)}.")
    sentences.append(
        "These F statistics were deflated if a smaller class was clearly the noisier, and a "
        f"p-value was raised wherever up to {SHUFFLES} permutations of the labels, pooled over the "
        "variables, gave a larger one."
    )
    if "category" in tests:
        sentences.append(
            "A category was tested as a whole, by the generalised Cochran–Mantel–Haenszel test "
            "(Landis et al., 1978)."
        )
    if "category" in tests and not facts["is_log2"]:
        sentences.append(
            "Any ordered category, or column of a few whole numbers, was tested both as a number "
            "and as a category."
        )
    if "interaction" in tests:
        sentences.append(
            "Interactions were tested as differences between the classes in a variable's "
            "regression on up to three others, chosen singly or from selected random projections "
            "(Cannings and Samworth, 2017), against permutations that repeated the search."
        )
    if len(tests) > 1:
        sentences.append(
            "A variable's p-values were combined by their weighted harmonic mean (Wilson, 2019)."
        )
    source = ADJUSTMENTS[facts["error_rate"]]
    return [*sentences, f"Variables were selected at {_error_rate(table)} ({source})."]


def methods_sentence(table: pd.DataFrame) -> str:
    """Say how a table from `rank_variables` was made, for the methods of a paper.

    It follows the sentence of `Normaliser`, which says what the size factors are.
    """
    testing = _testing_methods(table) if table.attrs["tests"] else [ranking_answer(table)]
    return " ".join([*_preparation_methods(table), *testing])


ranking_methods = methods_sentence


def near_copies(X: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The variables that pass and go so closely with a better one that it could stand for them.

    Args:
        X: the values that `table` was computed from.
        table: from `rank_variables`.

    Returns:
        A row for each such variable, "second", in the list's order: the better variable that is
        closest to it, "first", and their "rank correlation", which is at least 0.9 in size.
    """
    X, names = pd.DataFrame(X), table.index[table["selected"]]
    categories = categories_of(X)
    unranked = [name for name, c in categories.items() if not c.ordered and len(c.categories) > 2]
    names, values = names[~names.isin(unranked)], as_codes(X, categories).to_numpy(float)
    if (kind := table.attrs["kind"]) != "none":
        normaliser = Normaliser(kind, X.columns.get_indexer(list(categories)).tolist())
        values = np.asarray(normaliser.fit_transform(values))
    values = values[:, X.columns.get_indexer(names)]
    Z = centred_ranks(np.nan_to_num(values - column_means(values)))
    Z /= np.sqrt(sum_of_squares(Z) + 1e-12)
    closest, correlations = np.zeros(len(names), int), np.zeros(len(names))
    step = BATCH_CELLS // max(len(names), 1) + 1
    for start in range(0, len(names), step):
        part = slice(start, start + step)
        with_better = np.tril(Z[:, part].T @ Z[:, : part.stop], start - 1)
        closest[part] = np.abs(with_better).argmax(axis=1)
        correlations[part] = with_better[np.arange(len(with_better)), closest[part]]
    copies = pd.DataFrame(
        {"first": names[closest], "second": names, "rank correlation": correlations.clip(-1, 1)}
    )
    return copies[np.abs(correlations) >= NEAR_COPY].reset_index(drop=True)

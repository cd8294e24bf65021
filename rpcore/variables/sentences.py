"""The list of variables in words: its answer, its methods, and the near copies in it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.categories import as_codes, categories_of
from rpcore.data.kinds import column_means
from rpcore.data.words import counted, listed
from rpcore.preparation.normalising import SIZE_FACTORS_DIFFER_P, Normaliser
from rpcore.variables.linear_model import FEWEST_FOR_TREND, PERMUTATIONS, sum_of_squares
from rpcore.variables.measurements import REST
from rpcore.variables.ranks import centred_ranks

NEAR_COPY_CORRELATION = 0.9
LONGEST_FULL_NAME = 32  # letters
NOTABLE_P, NOTABLE_RATIO = 0.01, 1.1  # of a difference in the classes' size factors
COMPARED_AT_ONCE = 200  # variables
OTHER_TESTS = {"rank": "its ranks", "spread": "its spread", "detection": "any missing values"}


def shortened(name: str, longest: int = 64, kept: int = 21) -> str:
    """Cut out a long name's middle: a protein group is known by its start, a taxon by its end."""
    return name if len(name) <= longest else f"{name[:kept]}…{name[-kept:]}"


def in_a_sentence(variable: object, full_names: Mapping[Any, object] | pd.Series) -> str:
    """Give a variable's name, followed by its full name if that says more."""
    name, full = shortened(str(variable)), full_names.get(variable)
    if not isinstance(full, str) or full in str(variable):
        return name
    shown = full if len(full) <= LONGEST_FULL_NAME else f"{full[: LONGEST_FULL_NAME - 1]}…"
    return f"{name} ({shown})"


def error_rate_in_words(table: pd.DataFrame) -> str:
    rate = "family-wise error" if table.attrs.get("error_rate") == "family" else "false discovery"
    return f"a {rate} rate of {100 * table.attrs['level']:.3g}%"


def _contrast(table: pd.DataFrame) -> str | None:
    """Name the two sides that the list compares, where the data have more than two classes."""
    first, second = table.attrs["contrast"] or (None, None)
    if first is None or (second != REST and table.attrs.get("n_classes", 2) == 2):
        return None
    return f"'{first}' against " + (REST if second == REST else f"'{second}'")


def ranking_answer(table: pd.DataFrame) -> str:
    """Say in a sentence or two what a table from `rank_variables` shows."""
    contrast, n_compared = _contrast(table), len(table.attrs["classes"])
    if not contrast and n_compared == 2:
        return _finding(table, " between the classes")
    finding = _finding(table, "")
    opening = f"For {contrast}" if contrast else f"Over all {n_compared} classes"
    return f"{opening}, {finding[0].lower()}{finding[1:]}"


def _finding(table: pd.DataFrame, between: str) -> str:
    """Say how many variables pass, or why none can."""
    facts, passed = table.attrs, table.index[table["selected"]]
    adjusted, rate = listed(facts["covariates"] or ["the subjects"]), error_rate_in_words(table)
    if facts["is_confounded"]:
        return f"No variable can pass: the classes cannot be told apart from {adjusted}."
    if facts["n_left_out"] == len(table):
        return "No variable can be tested: each is constant, or hardly ever detected."
    if not facts["n_tested"]:
        return f"No variable can be tested: too few samples are left after allowing for {adjusted}."
    total = counted(facts["n_tested"], "tested variable" if facts["n_left_out"] else "variable")
    if len(passed):
        leaders = listed(in_a_sentence(name, table.get("full_name", {})) for name in passed[:3])
        verb = "differs" if len(passed) == 1 else "differ"
        leaders = f": {leaders}" if len(passed) <= 3 else f", led by {leaders}"
        answer = f"{len(passed):,} of {total} {verb}{between} at {rate}{leaders}."
    else:
        opening = "No variable" if facts["is_complete"] else "So far, no variable"
        answer = f"{opening} passes at {rate}, out of {total}. Their order may be mere chance."
    if facts["is_partly_confounded"]:
        answer += f" Some classes cannot be told apart from {adjusted}, and are not compared."
    if not facts["is_complete"] and "interaction" in facts["tests"]:
        answer += " Combinations of variables are still being tested."
    return answer


def why_no_pairs(table: pd.DataFrame) -> str:
    """Explain why a finished table names no pairs of variables that work together."""
    if "interaction" in table.attrs["tests"]:
        return "No two of the listed variables clearly say more together than apart."
    return "Pairs were not tested: that takes more subjects or variables than there are here."


def size_factor_finding(table: pd.DataFrame) -> str | None:
    """Report a clear difference between the classes' size factors, if there is one."""
    found = table.attrs["level_difference"]
    if not found or found["p_value"] > NOTABLE_P or found["ratio"] < NOTABLE_RATIO:
        return None
    cause = "overall depth" if table.attrs["kind"] == "counts" else "dilution"
    p = "p < 0.001" if found["p_value"] < 0.001 else f"p = {found['p_value']:.3f}"
    ratio = f"{found['ratio']:.1f} times as high in {found['higher_in']} as in {found['lower_in']}"
    return f"All values are about {ratio} ({p}). This is treated as {cause}, and removed."


def _preparation_steps(table: pd.DataFrame) -> Iterator[str]:
    """Yield a sentence for each thing that was done to the values before the tests."""
    facts = table.attrs
    if contrast := _contrast(table):
        yield f"The list sets {contrast}."
    if facts["is_log2"]:
        yield "The list of variables was made on the log2 scale, after removing the size factors."
        yield "Any median ratios were first recentred, if the modal fold change was clearly not 1."
    if facts.get("zeros_are_missing"):  # an older project does not record it
        yield "For the list, zeros were treated as missing, since all other values lay far above 0."
    if (found := facts["level_difference"]) and found["p_value"] < SIZE_FACTORS_DIFFER_P:
        step = "thinned at random" if facts["kind"] == "counts" else "censored"
        yield f"As the classes' size factors differed, the stronger were first {step} to match."
    if count := facts["n_left_out"]:
        yield f"Variables that were constant or hardly ever detected ({count:,}) were not tested."
    if facts["has_repeats"]:
        yield "A subject's samples of one class were averaged."
        yield "If one class had twice as many repeats as another, a random part of them was used."


def _testing_steps(table: pd.DataFrame) -> Iterator[str]:
    """Yield a sentence for each test and adjustment that was made."""
    facts, tests = table.attrs, table.attrs["tests"]
    terms = ["class", *["subject"] * facts["is_paired"], *facts["covariates"]]
    yield f"Each numeric variable's mean was tested in a linear model of {listed(terms)}."
    if facts["shares_variances"]:
        has_trend = facts["is_log2"] and facts["n_tested"] >= FEWEST_FOR_TREND
        trend = ", towards a trend in the variables' means" if has_trend else ""
        yield f"Variances were moderated by empirical Bayes{trend} (Smyth, 2004)."
    if count := facts["hidden_factors"]:
        surrogates = f"{counted(count, 'surrogate variable')} (compare Leek and Storey, 2007)"
        yield f"The test was repeated with {surrogates}, and effects come from that model."
    if others := [words for name, words in OTHER_TESTS.items() if name in tests]:
        yield f"Each was also tested for a difference in {listed(others)}."
    yield "The F statistics were deflated if a smaller class was clearly the noisier."
    yield f"They were also referred to up to {PERMUTATIONS} permutations, pooled over variables."
    yield "Of the parametric and the permutation p-value, the larger was used."
    if "category" in tests:
        test = "the generalised Cochran–Mantel–Haenszel test (Landis et al., 1978)"
        numbers = "" if facts["is_log2"] else ", or column of a few whole numbers,"
        yield f"Any category{numbers} was tested by {test}."
    if "category" in tests and not facts["is_log2"]:
        yield "If its values had an order, it was also tested as a number."
    if "interaction" in tests:
        yield (
            "Interactions were tested as differences between the classes in a variable's "
            "regression on up to three others, chosen singly or from selected random projections "
            "(Cannings and Samworth, 2017), against permutations that repeated the search."
        )
    if len(tests) > 1:
        yield "A variable's p-values were combined by their weighted harmonic mean (Wilson, 2019)."
    source = "Holm, 1979" if facts["error_rate"] == "family" else "Benjamini and Hochberg, 1995"
    yield f"Variables were selected at {error_rate_in_words(table)} ({source})."


def methods_sentence(table: pd.DataFrame) -> str:
    """Say how a table from `rank_variables` was made, for the methods of a paper.

    It follows the sentences of `Normaliser`, which say what the size factors are.
    """
    testing = _testing_steps(table) if table.attrs["tests"] else [ranking_answer(table)]
    return " ".join([*_preparation_steps(table), *testing])


def near_copies(X: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Find the variables that pass and go so closely with a better one that it could replace them.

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
    normaliser = Normaliser(table.attrs["kind"], X.columns.get_indexer(list(categories)).tolist())
    values = np.asarray(normaliser.fit_transform(values))[:, X.columns.get_indexer(names)]
    Z = centred_ranks(np.nan_to_num(values - column_means(values)))
    Z /= np.sqrt(sum_of_squares(Z) + 1e-12)
    closest = np.zeros(len(names), int)
    for start in range(0, len(names), COMPARED_AT_ONCE):
        end = start + COMPARED_AT_ONCE
        closest[start:end] = np.abs(np.tril(Z[:, start:end].T @ Z[:, :end], start - 1)).argmax(1)
    correlations = np.einsum("ij,ij->j", Z[:, closest], Z).clip(-1, 1).astype(float)
    copies = pd.DataFrame({"first": names[closest], "second": names})
    copies["rank correlation"] = correlations
    return copies[1:][np.abs(correlations[1:]) >= NEAR_COPY_CORRELATION].reset_index(drop=True)

"""Test each variable on its own, for a difference in its mean, spread, detection or categories."""

from dataclasses import replace

import numpy as np

from rpcore.variables.combining import TestResults
from rpcore.variables.design import ExperimentalDesign
from rpcore.variables.linear_model import FTest, Prior, fill_missing, sum_of_squares
from rpcore.variables.measurements import Measurements
from rpcore.variables.ranks import centred_ranks
from rpcore.variables.surrogate_variables import surrogate_variables

FEWEST_FOR_RANKS = 16  # units; in fewer, ranks cannot reach a p-value that survives many tests
PRIOR_VARIABLES = 20  # imaginary ones, which steady the weights of the units in a narrow table
FEWEST_OF_ONE_INSTRUMENT = 50  # variables, for those of an unknown kind to be moderated


def _adjusted(values: np.ndarray, design: ExperimentalDesign) -> np.ndarray:
    """Remove the covariates, and scale to unit length. A missing value falls in the middle."""
    filled = fill_missing(values, design.adjusted)
    adjusted = design.adjusted(filled)
    adjusted /= np.sqrt(sum_of_squares(adjusted) + 1e-16 * sum_of_squares(filled)) + 1e-300
    adjusted += 1e-3  # so that single precision makes ties of what differs by rounding alone
    return adjusted.astype(np.float32)


def _rank_test(ranks: np.ndarray, design: ExperimentalDesign) -> FTest:
    """Test the mean rank. A unit whose values are all extreme weighs less, like a noisy array."""
    squares = np.einsum("ij,ij->i", ranks, ranks) + PRIOR_VARIABLES / 3
    return FTest(ranks * (squares.mean() / squares)[:, None], design)


def _spread_tests(ranks: np.ndarray, design: ExperimentalDesign) -> list[FTest]:
    """Apply Mood's test of squared ranks, as it is and given the unit's spread in all the rest."""
    design = design.adjusted_for(1 / design.repeats)  # a mean of more rows varies less
    own = design.adjusted(ranks**2)
    others = own.sum(axis=1, keepdims=True) - own
    others *= np.einsum("ij,ij->j", others, own) / np.maximum(sum_of_squares(others), 1e-12)
    return [FTest(ranks**2, design), FTest(own - others, design)]


class SingleTests:
    """The fitted tests of each variable on its own. Surrogate variables are estimated unless given.

    Attributes:
        tests: by the keys of `WEIGHTS`. Where there are several, the largest p-value counts.
        incomplete: the columns that lack some values, which the test of detection is about.
        adjusted, ranks: the values without the covariates, but with the subjects' effects.
        categories: the −log p of each column that is tested as a category.
        unpermuted: the `results` without a seed.
    """

    def __init__(self, measurements: Measurements, surrogates: np.ndarray | None = None) -> None:
        design, floored, is_log2 = measurements.design, measurements.floored, measurements.is_log2
        is_wide = len(measurements.tested) >= FEWEST_OF_ONE_INSTRUMENT
        prior: Prior = "trend" if is_log2 else "constant" if is_wide else None
        plain = FTest(measurements.values, design, prior)
        self.measurements, self.tests = measurements, {"mean": [plain]}
        self.surrogates = surrogate_variables(plain) if surrogates is None else surrogates
        if self.surrogates.size:
            given = FTest(measurements.values, design.adjusted_for(self.surrogates), prior)
            given.inflation = max(given.inflation, plain.inflation)
            self.tests["mean given factors"] = [given]
        self.adjusted = _adjusted(floored, replace(design, is_paired=False))
        self.ranks = ranks = centred_ranks(self.adjusted)
        if len(ranks) >= FEWEST_FOR_RANKS:
            within = centred_ranks(_adjusted(floored, design)) if design.blocks.any() else ranks
            self.tests["rank"] = [_rank_test(within, design)]
            self.tests["spread"] = _spread_tests(ranks, design)
        lacks_some = measurements.is_censored if is_log2 else measurements.detected.min(axis=0) < 1
        self.incomplete = np.flatnonzero(lacks_some)
        if lacks_some.any():  # a non-detect is a low amount; for other data, test what is missing
            response = (floored if is_log2 else measurements.detected)[:, lacks_some].astype(float)
            self.tests["detection"] = [FTest(response, design, prior if is_log2 else None)]
        self.categories = {j: each.neg_log_p(design) for j, each in measurements.factors.items()}
        self.unpermuted = self.results()

    def results(self, seed: int | None = None) -> TestResults:
        """Return every test's −log p. With a seed, the F tests are checked by permutation."""
        nominal = [j for j, factor in self.measurements.factors.items() if factor.is_nominal]
        results = {name: np.full(self.ranks.shape[1], np.nan) for name in self.tests}
        for name, tests in self.tests.items():
            each = [t.neg_log_p if seed is None else t.permutation_neg_log_p(seed) for t in tests]
            results[name][self.incomplete if name == "detection" else ...] = np.min(each, axis=0)
            results[name][nominal] = np.nan
        if self.categories:
            results["category"] = np.full(self.ranks.shape[1], np.nan)
            results["category"][list(self.categories)] = list(self.categories.values())
        return results

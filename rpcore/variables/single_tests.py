"""The tests of each variable on its own: for its level, spread, detection and categories."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rpcore.variables.design import Design
from rpcore.variables.hidden_factors import hidden_factors
from rpcore.variables.linear_model import FTest, fill_gaps, sum_of_squares
from rpcore.variables.measurements import Measurements
from rpcore.variables.ranks import centred_ranks

# Each test's share of the error rate, before the shares of those that apply are scaled to sum to 1.
# Most findings are differences of level, and the tests of level mostly agree.
WEIGHTS = {
    "mean": 0.35,
    "mean given factors": 0.4,
    "rank": 0.1,
    "detection": 0.12,
    "spread": 0.03,
    "category": 0.3,
    "interaction": 0.06,
}
FEWEST_FOR_RANKS = 16  # units; in fewer, ranks cannot reach a p-value that survives many tests
TYPICAL_VARIABLES = 20  # imaginary ones, which steady the weights of the units in a narrow table
FEWEST_ALIKE = 50  # variables, to take a table of unknown kind for one instrument's

Evidence = dict[str, np.ndarray]
"""Each test's −log p for each variable, and NaN where it does not apply."""


def combined(evidence: Evidence, only: tuple[str, ...] = tuple(WEIGHTS)) -> np.ndarray:
    """−log of the weighted harmonic mean of the p-values (Wilson, 2019), or `only` some terms."""
    weights = {name: WEIGHTS[name] * ~np.isnan(found) for name, found in evidence.items()}
    if "mean given factors" not in weights:
        weights["mean"] = weights["mean"] * (1 + WEIGHTS["mean given factors"] / WEIGHTS["mean"])
    terms = {name: np.nan_to_num(evidence[name]) for name in only if name in evidence}
    largest = np.max([np.zeros(len(weights["mean"])), *terms.values()], axis=0)
    total = sum(weights[name] * np.exp(found - largest) for name, found in terms.items())
    return largest + np.log(total / sum(weights.values()) + 1e-300)


def level_test(measurements: Measurements, values: np.ndarray, design: Design) -> FTest:
    is_log = measurements.kind != "none"
    return FTest.fit(values, design, is_log or values.shape[1] >= FEWEST_ALIKE, trend=is_log)


def _adjusted(values: np.ndarray, design: Design) -> np.ndarray:
    """Without the covariates, and in single precision on a common scale. A gap is at the middle."""
    completed = fill_gaps(values, design.residuals)
    residuals = design.residuals(completed)
    residuals /= np.sqrt(sum_of_squares(residuals) + 1e-16 * sum_of_squares(completed)) + 1e-300
    residuals += 1e-3  # so that single precision makes ties of what differs by rounding alone
    return residuals.astype(np.float32)


def _rank_test(ranks: np.ndarray, design: Design) -> FTest:
    """A unit whose values are all far out says less about any one of them."""
    squares = np.einsum("ij,ij->i", ranks, ranks) + TYPICAL_VARIABLES / 3
    return FTest.fit(ranks * (squares.mean() / squares)[:, None], design)


def _spread_tests(ranks: np.ndarray, design: Design) -> list[FTest]:
    """Of how far out a value lies, and of the same beyond what the row's other values foretell."""
    design = design.adjusted_for(1 / design.repeats)  # a mean of more rows varies less
    sizes = design.residuals(ranks**2)
    others = sizes.sum(axis=1, keepdims=True) - sizes
    others *= np.einsum("ij,ij->j", others, sizes) / np.maximum(sum_of_squares(others), 1e-12)
    return [FTest.fit(ranks**2, design), FTest.fit(sizes - others, design)]


@dataclass(frozen=True, eq=False)
class SingleTests:
    tests: dict[str, list[FTest]]  # where there are several, all must agree
    gappy: np.ndarray  # the columns of the test of detection
    factors: np.ndarray
    adjusted: np.ndarray  # for the covariates, but not for pairs
    ranks: np.ndarray  # of those
    categories: dict[int, float]  # the evidence of each column that is tested as a category
    nominal: list[int]  # the columns that are tested only so

    @classmethod
    def fit(cls, measurements: Measurements, factors: np.ndarray | None = None) -> Self:
        design, values, floored = measurements.design, measurements.values, measurements.floored()
        tests = {"mean": [level_test(measurements, values, design)]}
        factors = hidden_factors(tests["mean"][0]) if factors is None else factors
        if factors.size:
            given = level_test(measurements, values, design.adjusted_for(factors))
            inflation = max(given.inflation, tests["mean"][0].inflation)
            tests["mean given factors"] = [replace(given, inflation=inflation)]
        adjusted = _adjusted(floored, replace(design, is_paired=False))
        ranks = centred_ranks(adjusted)
        if len(ranks) >= FEWEST_FOR_RANKS:
            within = centred_ranks(_adjusted(floored, design)) if design.blocks.any() else ranks
            tests["rank"] = [_rank_test(within, design)]
            tests["spread"] = _spread_tests(ranks, design)
        if measurements.kind == "none":
            gappy = np.flatnonzero(measurements.is_detected.min(axis=0) < 1)
            detection = FTest.fit(measurements.is_detected[:, gappy].astype(float), design)
        else:
            gappy = np.flatnonzero(measurements.is_censored)
            detection = level_test(measurements, floored[:, gappy], design)
        if len(gappy):
            tests["detection"] = [detection]
        categories = {j: each.evidence(design) for j, each in measurements.categories.items()}
        nominal = [j for j, each in measurements.categories.items() if each.is_nominal]
        return cls(tests, gappy, factors, adjusted, ranks, categories, nominal)

    def evidence(self, seed: int | None = None) -> Evidence:
        """With a seed, the p-values are checked against shuffled labels."""
        found = {}
        for name, tests in self.tests.items():
            each = [
                t.evidence if seed is None else t.checked_evidence(np.random.default_rng([seed, 1]))
                for t in tests
            ]
            found[name] = np.full(self.ranks.shape[1], np.nan)
            found[name][self.gappy if name == "detection" else ...] = np.min(each, axis=0)
            found[name][self.nominal] = np.nan
        if self.categories:
            found["category"] = np.full(self.ranks.shape[1], np.nan)
            found["category"][list(self.categories)] = list(self.categories.values())
        return found

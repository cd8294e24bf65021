"""Repeated training samples from one cell, and their summary as tidy rows."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import config_context

from rpcore.study.classifiers import CLASSIFIERS, LinearRule
from rpcore.study.design import KEPT, Cell
from rpcore.study.selection import NO_SELECTOR, SELECTORS

TEST_ROWS = 2000  # one sample serves all repeats, so `error_sd` leaves out its sampling error

Row = dict[str, Any]


class Trial:
    """Runs a cell. Its random numbers depend on the cell alone, not on what else is run."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.model = cell.model
        self.width = cell.model.p + cell.model.n_noise
        self.selections = [(NO_SELECTOR, self.width)]
        self.selections += [(name, kept) for name in cell.selectors for kept in KEPT]
        self.smaller_class = min(cell.model.class_sizes(cell.n))

    def _rng(self, stream: int) -> np.random.Generator:
        """Seed from the cell's settings, whose order is thus part of a saved study's format."""
        case, *numbers = asdict(self.model).values()
        setting = repr([case, *map(float, numbers), int(self.cell.n)])
        key = int.from_bytes(hashlib.sha256(setting.encode()).digest()[:8])
        return np.random.default_rng([self.cell.seed, key, stream])

    @cached_property
    def _test_sample(self) -> tuple[np.ndarray, np.ndarray]:
        return self.model.sample(TEST_ROWS, self._rng(0), np.float32)

    def _error(
        self, name: str, X: np.ndarray, y: np.ndarray, columns: np.ndarray | slice, seed: int
    ) -> float:
        """Fit a classifier to these columns. A linear rule's error is exact."""
        classifier = CLASSIFIERS[name]
        if self.smaller_class < classifier.min_class_size:
            return np.nan
        rule = classifier.fit(X[:, columns], y, seed)
        if isinstance(rule, LinearRule):
            weights = np.zeros(self.width)
            weights[columns] = rule.weights
            return self.model.linear_error(weights, rule.intercept)
        rows, truth = self._test_sample
        return float(np.mean(rule(rows[:, columns]) != (truth == 2)))

    def run(self, repeat: int) -> np.ndarray:
        """Run one repeat, and return a row for each selection.

        It holds the influential variables kept, then each classifier's error. What is not
        applicable is NaN.
        """
        rng = self._rng(repeat + 1)
        X, y = self.model.sample(self.cell.n, rng)
        seed = int(rng.integers(2**31))
        # The influential variables come first, so ties must not be broken by position.
        shuffle = rng.permutation(self.width)
        rankings = {
            name: shuffle[np.argsort(-SELECTORS[name].score(X, y, seed)[shuffle], kind="stable")]
            for name in self.cell.selectors
            if self.smaller_class >= SELECTORS[name].min_class_size
        }
        outcome = np.full((len(self.selections), 1 + len(self.cell.classifiers)), np.nan)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for row, (selector, kept) in zip(outcome, self.selections, strict=True):
                if selector == NO_SELECTOR or selector in rankings:
                    columns = rankings[selector][:kept] if selector in rankings else slice(None)
                    row[0] = np.sum(np.arange(self.width)[columns] < self.model.p)
                    row[1:] = [self._error(c, X, y, columns, seed) for c in self.cell.classifiers]
        return outcome

    def summarise(self, outcomes: Sequence[np.ndarray]) -> list[Row]:
        """Give each selection and classifier a row, with means and deviations over the repeats."""
        values = np.stack(outcomes)
        # Measured from the first repeat, a constant has its exact mean and no deviation at all.
        offsets = values - values[0]
        mean = values[0] + offsets.mean(axis=0)
        sd = offsets.std(axis=0, ddof=1) if len(values) > 1 else np.full_like(mean, np.nan)
        setting = asdict(self.model) | {
            "blocks": self.cell.blocks,
            "n": self.cell.n,
            "bayes_error": self.model.bayes_risk,
            "repeats": len(values),
        }
        return [
            setting
            | {"selector": selector, "kept": kept, "found": mean[i, 0], "found_sd": sd[i, 0]}
            | {"classifier": name, "error": mean[i, j], "error_sd": sd[i, j]}
            for i, (selector, kept) in enumerate(self.selections)
            for j, name in enumerate(self.cell.classifiers, start=1)
        ]


def run_cell(cell: Cell, repeats: int) -> list[Row]:
    trial = Trial(cell)
    return trial.summarise([trial.run(repeat) for repeat in range(repeats)])

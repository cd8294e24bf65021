"""All the tests of a table, run with or without shuffles, and on resamples."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from rpcore.data.resampling import subsample
from rpcore.variables.interactions import RESAMPLED_SHARE, Found, Interactions
from rpcore.variables.measurements import Measurements
from rpcore.variables.single_tests import Evidence, SingleTests, combined

MOST_RESAMPLED = 20_000  # units


@dataclass(frozen=True, eq=False)
class Scoring:
    measurements: Measurements
    single: SingleTests
    alone: Evidence  # not checked against shuffles
    interactions: Interactions | None
    seed: int

    @classmethod
    def of(cls, measurements: Measurements, seed: int) -> Self:
        single = SingleTests.fit(measurements)
        alone, rng = single.evidence(), np.random.default_rng([seed, 0])
        interactions = Interactions.of(single.adjusted, measurements.design, combined(alone), rng)
        return cls(measurements, single, alone, interactions, seed)

    def checked_alone(self) -> Evidence:
        """Checked against shuffles. Interactions' share of the error rate is already set aside."""
        evidence = self.single.evidence(self.seed)
        if self.interactions:
            evidence["interaction"] = np.zeros(self.measurements.values.shape[1])
        return evidence

    def search(self, shuffle: int = 0) -> Found:
        """The search for interactions: under the real labels, or in a numbered shuffle."""
        assert self.interactions is not None
        rng = np.random.default_rng([self.seed, 2, shuffle])
        return (self.interactions.shuffled(rng) if shuffle else self.interactions).search(rng)

    def scores(self) -> np.ndarray:
        together = {"interaction": self.search().evidence} if self.interactions else {}
        return combined(self.alone | together)

    def resampled_places(
        self, columns: np.ndarray, contexts: list[np.ndarray], resample: int
    ) -> np.ndarray:
        """The place of each of the sorted `columns`, which hold the contexts, in a subsample."""
        design, rng = self.measurements.design, np.random.default_rng([self.seed, 3, resample])
        share = min(RESAMPLED_SHARE, MOST_RESAMPLED / len(design.y))
        units = subsample(design.y, design.subjects, share, rng)
        part = self.measurements.take(units, columns)
        evidence = SingleTests.fit(part, self.single.factors[units]).evidence()
        if self.interactions and contexts:
            narrow = self.interactions.narrowed(columns)
            kept = np.isin(narrow.design.subjects, design.subjects[units])
            each = [narrow.given(np.searchsorted(columns, c), kept) for c in contexts]
            evidence["interaction"] = np.max(each, axis=0)
        scores = combined(evidence)
        return np.where(scores > 0, stats.rankdata(-scores, "min"), np.inf)

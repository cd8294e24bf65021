"""Two Gaussian classes with equicorrelated blocks (Weihs and Kassner, 2018, section 4)."""

from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from rpcore.data.dataset import Dataset, require_valid
from rpcore.data.simulation import require_count, simulated_dataset

CASES = {
    "A": "Every block adds signal, so the Bayes risk falls as p grows",
    "B1": "One block holds all the signal; the Bayes risk is the same for every p",
    "B2": "All blocks share a fixed signal; the Bayes risk is the same for every p",
}


def bayes_error(distance: float, prior: float) -> float:
    """Return the lowest error for two Gaussians at this Mahalanobis distance (equation 2)."""
    boundary = distance / 2 + np.log(prior / (1 - prior)) / distance
    return float(prior * ndtr(-boundary) + (1 - prior) * ndtr(boundary - distance))


@dataclass(frozen=True)
class BlockModel:
    """The two populations. Class 1 has mean zero and probability `prior`; class 2 has mean `shift`.

    The `p` variables form blocks with unit variances and one `correlation`. They are followed by
    `n_noise` independent standard normal variables.
    """

    case: str
    p: int
    block_size: int
    correlation: float
    prior: float
    block_error: float
    n_noise: int = 0

    def __post_init__(self) -> None:
        require_valid(self.case in CASES, "The case", f"one of {', '.join(CASES)}", self.case)
        require_count("p", self.p, 1)
        require_count("The block size", self.block_size, 1)
        require_count("The number of noise variables", self.n_noise, 0)
        if self.p % self.block_size:
            raise ValueError(f"The block size ({self.block_size}) must divide p ({self.p}).")
        correlation, prior, error = self.correlation, self.prior, self.block_error
        require_valid(0 <= correlation < 1, "The correlation", "from 0 to below 1", correlation)
        require_valid(0 < prior <= 0.5, "The prior", "above 0 and at most 0.5", prior)
        limits = f"above 0 and below the prior ({prior}), which guessing attains"
        require_valid(0 < error < prior, "The block error", limits, error)

    @cached_property
    def distance(self) -> float:
        """The Mahalanobis distance between the classes. Its square adds over independent blocks.

        The paper gives Case A's Bayes error as f^(p/b), which is too low.
        """
        one = brentq(lambda d: bayes_error(d, self.prior) - self.block_error, 1e-300, 100)
        return float(one * np.sqrt(self.p // self.block_size) if self.case == "A" else one)

    @property
    def bayes_risk(self) -> float:
        return bayes_error(self.distance, self.prior) if self.case == "A" else self.block_error

    @cached_property
    def shift(self) -> np.ndarray:
        """Class 2's mean, along the last eigenvector that section 4.2 lists: (0, ..., 0, 1, -1)."""
        blocks = np.zeros((self.p // self.block_size, self.block_size))
        shifted = blocks[-1:] if self.case == "B1" else blocks
        if self.block_size == 1:
            shifted[:], eigenvalue = 1, 1.0
        else:
            shifted[:, -2:], eigenvalue = (1, -1), 1 - self.correlation
        blocks *= self.distance * np.sqrt(eigenvalue) / np.linalg.norm(blocks)
        return np.concatenate([blocks.ravel(), np.zeros(self.n_noise)])

    def class_sizes(self, n: int) -> tuple[int, int]:
        """Fix the sizes, as the paper does: the nearest to the prior that leave no class empty."""
        require_count("n", n, 2)
        first = min(max(round(n * self.prior), 1), n // 2)
        return first, n - first

    def sample(
        self, n: int, rng: np.random.Generator, dtype: type = np.float64
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw X of shape (n, p + n_noise) and y in {1, 2}, with class 1 first."""
        first, second = self.class_sizes(n)
        X: np.ndarray = rng.standard_normal((n, self.p + self.n_noise), dtype)
        if self.block_size > 1:
            shared: np.ndarray = rng.standard_normal((n, self.p // self.block_size), dtype)
            X[:, : self.p] *= (1 - self.correlation) ** 0.5
            X[:, : self.p] += np.repeat(shared * self.correlation**0.5, self.block_size, axis=1)
        X[first:] += self.shift.astype(dtype)
        return X, np.repeat([1, 2], [first, second])

    def linear_error(self, weights: np.ndarray, intercept: float) -> float:
        """Return the exact error of predicting class 2 where `x @ weights + intercept >= 0`."""
        blocks = weights[: self.p].reshape(-1, self.block_size)
        between = np.sum(blocks.sum(axis=1) ** 2) - np.sum(blocks**2)
        spread = np.sqrt(weights @ weights + self.correlation * between)
        if spread == 0:
            return self.prior if intercept >= 0 else 1 - self.prior
        missed_first = ndtr(intercept / spread)
        missed_second = ndtr(-(intercept + weights @ self.shift) / spread)
        return float(self.prior * missed_first + (1 - self.prior) * missed_second)


def make_weihs_kassner(
    case: str,
    n: int,
    p: int,
    block_size: int,
    correlation: float,
    prior: float,
    block_error: float,
    random_state: int | np.random.Generator | None = None,
    *,
    n_noise: int = 0,
) -> Dataset:
    """Simulate `n` rows of Weihs and Kassner's Case "A", "B1" or "B2".

    Args:
        p: the number of variables in blocks; `n_noise` independent ones are added after them.
        block_size: b, a divisor of `p`. With 1, all variables are independent.
        correlation: κ, between any two variables of a block.
        prior: π1, the share of class 1, at most 0.5.
        block_error: the Bayes error of one block (Case A) or of all variables (B1 and B2).
    """
    model = BlockModel(case, p, block_size, correlation, prior, block_error, n_noise)
    keywords = asdict(model) | {"n": n, "random_state": random_state}
    rng = np.random.default_rng(random_state)
    X, y = model.sample(n, rng)
    order = rng.permutation(n)
    facts = f"Weihs and Kassner, Case {case}", model.bayes_risk, np.flatnonzero(model.shift)
    return simulated_dataset(X[order], y[order], *facts, "make_weihs_kassner", keywords)

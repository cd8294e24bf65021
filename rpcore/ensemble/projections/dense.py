"""Gaussian and Haar projections, and Gaussian ones after whitening.

With more variables than rows, candidates are drawn in the span of the training rows. A Gaussian
projection's part outside that span is independent of the rest and touches no training row, so
only the winners need one, and they keep just its seed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.linalg

from rpcore.compiling import kernel
from rpcore.ensemble.kernels.lanes import LANES, load, splat, sqrt, store
from rpcore.ensemble.kernels.multiply import multiply
from rpcore.ensemble.kernels.normals import normals
from rpcore.ensemble.projections.sampler import Sampler, Space, batch_sizes
from rpcore.ensemble.rows import Arrays, Rows

SPAN_RATIO = 1.25  # with fewer variables to a row, finding the span costs more than it saves


def _stacked(weights: np.ndarray) -> np.ndarray:
    return weights.transpose(2, 1, 0).reshape(-1, len(weights))


class WholeSpace(Space):
    """Winners are plain matrices."""

    def prepare(self, X: np.ndarray) -> Arrays:
        return {"inside": X}

    def apply(self, winners: Arrays, prepared: Arrays) -> np.ndarray:
        return multiply(prepared["inside"], winners["weights"])

    def matrix(self, winners: Arrays) -> np.ndarray:
        return _stacked(winners["weights"]).astype(np.float64)


@dataclass(frozen=True, eq=False)
class RowSpan(Space):
    """A winner is `basis × weights`, plus seeded normals outside the span, times `mixing`."""

    basis: np.ndarray  # (p, r), orthonormal

    @cached_property
    def single_precision_basis(self) -> np.ndarray:
        return self.basis.astype(np.float32)

    def prepare(self, X: np.ndarray) -> Arrays:
        inside = X @ self.basis
        outside = (X - inside @ self.basis.T).clip(-1e30, 1e30)
        return {"inside": inside, "outside": outside.astype(np.float32)}  # it only scales noise

    def noise(self, seed: np.ndarray | int, d: int) -> np.ndarray:
        return normals(np.array([seed]), len(self.basis), d)[0]

    def apply(self, winners: Arrays, prepared: Arrays) -> np.ndarray:
        Z = multiply(prepared["inside"], winners["weights"])
        if "outside" in prepared:
            noise = multiply(prepared["outside"], self.noise(winners["seed"], Z.shape[1]))
            Z += np.einsum("nal,abl->nbl", noise, winners["mixing"])
        return Z

    def matrix(self, winners: Arrays) -> np.ndarray:
        mixing = winners["mixing"].transpose(2, 1, 0)
        noise = self.noise(winners["seed"], mixing.shape[1]).transpose(2, 1, 0)
        outside = (mixing @ noise).reshape(-1, len(self.basis))
        return outside + (_stacked(winners["weights"]) - outside @ self.basis) @ self.basis.T


class Gaussian(Sampler):
    """Independent N(0, 1/p) entries."""

    title = "Gaussian"

    def __init__(self, X: np.ndarray, rows: Rows, d: int) -> None:
        super().__init__(X, rows, d)
        self.space = WholeSpace()
        if self.p > SPAN_RATIO * len(X) + d:
            basis, triangle = scipy.linalg.qr(X.T, mode="economic", check_finite=False)
            self.space, self.coordinates = RowSpan(basis), np.ascontiguousarray(triangle.T)
        self.training = {"inside": self.coordinates}
        self.candidate_size = d * self.coordinates.shape[1]

    def draw(self, rng: np.random.Generator, n_candidates: int, batch: int) -> Iterator[np.ndarray]:
        for size in batch_sizes(n_candidates, batch):
            yield self._from_seeds(rng.integers(2**63, size=size))

    def _from_seeds(self, seeds: np.ndarray) -> np.ndarray:
        return normals(seeds, self.coordinates.shape[1], self.d, self.p**-0.5)

    def project(self, candidates: np.ndarray, arranged: np.ndarray) -> np.ndarray:
        return multiply(arranged, candidates)

    def keep(self, winners: np.ndarray, seed: int) -> Arrays:
        kept = {"weights": winners[: self.coordinates.shape[1]]}
        if isinstance(self.space, RowSpan):
            kept |= {"seed": np.array(seed), "mixing": self._mixing(winners, seed, self.space)}
        return kept

    def _mixing(self, winners: np.ndarray, seed: int, span: RowSpan) -> np.ndarray:
        return np.repeat(np.eye(self.d)[:, :, None], LANES, axis=2) * self.p**-0.5


@kernel
def _orthonormalise(candidates: np.ndarray) -> None:
    """Apply modified Gram–Schmidt in place."""
    n_groups, length, d, _ = candidates.shape
    for g in range(n_groups):
        for a in range(d):
            for b in range(a + 1):
                product = splat(0, candidates)
                for j in range(length):
                    product += load(candidates, (g, j, a)) * load(candidates, (g, j, b))
                # Remove column b from column a or, in the last step, shrink a to unit length.
                own = 1 / sqrt(product) if b == a else splat(1, candidates)
                other = splat(0, candidates) if b == a else product
                for j in range(length):
                    rest = own * load(candidates, (g, j, a)) - other * load(candidates, (g, j, b))
                    store(candidates, (g, j, a), rest)


class Haar(Gaussian):
    """Uniform among the projections with orthonormal rows: Gram–Schmidt on Gaussian ones.

    In the row span, the part outside matters through its Gram matrix alone. That is Wishart, and
    its triangular factor (Bartlett's) stands in for the part as d more coordinates.
    """

    title = "Haar"

    def _from_seeds(self, seeds: np.ndarray) -> np.ndarray:
        r, d = self.coordinates.shape[1], self.d
        in_span = isinstance(self.space, RowSpan)
        candidates = normals(seeds, r + d * in_span, d)
        if in_span:
            steps = np.arange(d)
            df = (self.p - r - steps)[:, None]
            squares = np.random.default_rng(seeds[0]).chisquare(df, (len(seeds), d, LANES))
            candidates[:, r:] *= np.triu(np.ones((d, d), np.float32))[:, :, None]
            candidates[:, r + steps, steps] = np.sqrt(squares)
        _orthonormalise(candidates)
        return candidates

    def _mixing(self, winners: np.ndarray, seed: int, span: RowSpan) -> np.ndarray:
        """Give the seeded normals the Gram matrix that the candidate was drawn with."""
        noise = span.noise(seed, self.d).reshape(self.p, -1)
        inside = span.single_precision_basis.T @ noise
        products = (noise.T @ noise).astype(np.float64) - inside.T @ inside
        gram = np.einsum("albl->lab", products.reshape(self.d, LANES, self.d, LANES))
        wanted = winners[-self.d :].transpose(2, 0, 1)
        return np.linalg.solve(np.linalg.cholesky(gram, upper=True), wanted).transpose(1, 2, 0)


def _ridge(variances: np.ndarray, n: int, p: int) -> float:
    """Choose a ridge from the eigenvalues, by the OAS shrinkage of Chen et al. (2010)."""
    mean = variances.sum() / p
    if mean == 0:
        return 1.0
    squares = ((variances / mean) ** 2).sum() / p**2
    shrinkage = min((squares + 1) / ((n + 1) * max(squares - 1 / p, 1e-12)), 0.999)
    return float(mean * shrinkage / (1 - shrinkage))


def whitener(Z: np.ndarray, rows: Rows, p: int) -> np.ndarray:
    """Find the symmetric matrix that makes the classes round. Z is a span within p dimensions.

    The within-class covariance is first shrunk towards a multiple of the identity, the more so the
    fewer rows there are. Directions without spread keep their length, and the rest shrink.
    """
    means = np.add.reduceat(Z, rows.starts[:-1]) / rows.sizes[:, None]
    residuals = Z - means[rows.y]
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    ridge = _ridge(variances.clip(0), len(Z), p)
    # Turning back undoes the eigenvectors' signs and order, which differ between processors.
    return axes * np.sqrt(ridge / (variances.clip(0) + ridge)) @ axes.T


class Whitened(Gaussian):
    """Gaussian, after the classes have been made round: directions of small spread get a chance."""

    title = "Whitened"

    def __init__(self, X: np.ndarray, rows: Rows, d: int) -> None:
        super().__init__(X, rows, d)
        self.whitener = whitener(self.coordinates, rows, self.p)
        self.coordinates = self.coordinates @ self.whitener
        loadings = self.whitener
        if isinstance(self.space, RowSpan):
            loadings = self.space.basis @ loadings
        # This is the share of its squared length that an unselected draw gives to each variable.
        self.sampling_bias = {"expected": (loadings**2).sum(axis=1) / (loadings**2).sum()}

    def keep(self, winners: np.ndarray, seed: int) -> Arrays:
        weights = np.tensordot(self.whitener, winners, 1).astype(np.float32)
        return super().keep(winners, seed) | {"weights": weights}

"""The four simulated models of Cannings and Samworth's section 6.1."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import fft, stats
from scipy.special import expit, gammaln, logit

from rpcore.data.dataset import Call, Dataset, require_valid

BAYES_SAMPLE_CELLS = 4_000_000
MOST_ROTATED_VARIABLES = 2000


@dataclass(frozen=True)
class SimulatedModel:
    """Two populations whose densities are known."""

    title: str
    draw: Callable[[np.random.Generator, int, int, int], np.ndarray]
    """Rows of one class, given (rng, class, n, p), before any rotation."""
    log_density: Callable[[np.ndarray, int], np.ndarray]
    """Up to a term that the classes share. Reads the leading columns that `draw` gave."""
    n_informative: int | None = None
    """How many leading columns the Bayes rule reads, if not all."""


def require_count(name: str, value: int, least: int) -> None:
    is_count = isinstance(value, Integral) and value >= least
    require_valid(is_count, name, f"a whole number of at least {least}", value)


def simulated_dataset(
    X: np.ndarray, y: Any, name: str, risk: float, relevant: Any, function: str, keywords: dict
) -> Dataset:
    """Name the rows and variables, and record the call that can draw more of them.

    `relevant` indexes the variables that carry the signal, and `risk` is the Bayes risk.
    """
    names = pd.Index(f"X{j + 1}" for j in range(X.shape[1]))
    table = pd.DataFrame(X, pd.RangeIndex(1, len(y) + 1), names, copy=False)
    data = Dataset(table, y, name=name, bayes_risk=risk, relevant=tuple(names[relevant]))
    return data.made_by(Call.if_repeatable(function, keywords))


def _equicorrelated(size: int, variance: float) -> np.ndarray:
    return np.full((size, size), 0.5) + (variance - 0.5) * np.eye(size)


def _equicorrelated_normals(
    rng: np.random.Generator, n: int, p: int, variance: float
) -> np.ndarray:
    shared = np.sqrt(0.5) * rng.standard_normal((n, 1))
    return shared + np.sqrt(variance - 0.5) * rng.standard_normal((n, p))


def _draw_cross(rng: np.random.Generator, r: int, n: int, p: int) -> np.ndarray:
    X = rng.standard_normal((n, p))
    X[:, :2] += rng.choice([-1, 1], (n, 1)) * np.array([2, 2 if r else -2])
    return X


def _cross_density(X: np.ndarray, r: int) -> np.ndarray:
    along = 2 * (X[:, 0] + (X[:, 1] if r else -X[:, 1]))
    return np.logaddexp(along, -along)


def _draw_normal(rng: np.random.Generator, r: int, n: int, p: int) -> np.ndarray:
    signal = _equicorrelated_normals(rng, n, min(p, 3), 2 - r) + 3 * (1 - r)
    return np.hstack([signal, _equicorrelated_normals(rng, n, max(p - 3, 0), 1)])


def _normal_density(X: np.ndarray, r: int) -> np.ndarray:
    size = X.shape[1]
    return stats.multivariate_normal([3 * (1 - r)] * size, _equicorrelated(size, 2 - r)).logpdf(X)


def _spread_mean(p: int) -> np.ndarray:
    return (np.arange(p) < p // 2) / np.sqrt(p)


def _draw_laplace(rng: np.random.Generator, r: int, n: int, p: int) -> np.ndarray:
    return rng.laplace(size=(n, p)) if r else rng.standard_normal((n, p)) + _spread_mean(p)


def _laplace_density(X: np.ndarray, r: int) -> np.ndarray:
    each = stats.laplace.logpdf(X) if r else stats.norm.logpdf(X - _spread_mean(X.shape[1]))
    return each.sum(axis=1)


def _draw_t(rng: np.random.Generator, r: int, n: int, p: int) -> np.ndarray:
    X, df, s = rng.standard_normal((n, p)), 2 - r, min(p, 10)
    if r == 0:
        X[:, :s] = _equicorrelated_normals(rng, n, s, 1)
    X /= np.sqrt(rng.chisquare(df, (n, 1)) / df)
    X[:, :s] += 1 - r
    return X


def _t_density(X: np.ndarray, r: int) -> np.ndarray:
    p, df, s = X.shape[1], 2 - r, min(X.shape[1], 10)
    shape = np.eye(s) if r else _equicorrelated(s, 1)
    signal = X[:, :s] - (1 - r)
    distance = (signal @ np.linalg.inv(shape) * signal).sum(axis=1) + (X[:, s:] ** 2).sum(axis=1)
    constant = gammaln((df + p) / 2) - gammaln(df / 2) - p / 2 * np.log(df)
    constant -= np.linalg.slogdet(shape)[1] / 2
    return constant - (df + p) / 2 * np.log1p(distance / df)


MODELS = {
    1: SimulatedModel("Model 1: a cross in two variables", _draw_cross, _cross_density, 2),
    2: SimulatedModel("Model 2: a rotated normal signal", _draw_normal, _normal_density, 3),
    3: SimulatedModel("Model 3: normal against Laplace", _draw_laplace, _laplace_density),
    4: SimulatedModel("Model 4: heavy tails", _draw_t, _t_density),
}


@lru_cache(maxsize=64)
def bayes_risk(model: int, p: int, prior: float) -> float:
    """Estimate the mean of the smaller posterior probability, from the true densities."""
    spec = MODELS[model]
    columns = min(spec.n_informative or p, p)
    n = int(np.clip(BAYES_SAMPLE_CELLS // columns // 2, 100, 200_000))
    rng, risk = np.random.default_rng(0), 0.0
    for r, share in enumerate([1 - prior, prior]):
        X = spec.draw(rng, r, n, columns)
        log_odds = spec.log_density(X, 1) - spec.log_density(X, 0) + logit(prior)
        risk += share * expit(-np.abs(log_odds)).mean()
    return float(risk)


@lru_cache(maxsize=1)
def _rotation(p: int) -> np.ndarray:
    return stats.ortho_group.rvs(p, random_state=p)


def _rotate(X: np.ndarray) -> np.ndarray:
    """Apply a fixed rotation. Haar's needs p³ steps, so a huge p gets a cosine transform."""
    p = X.shape[1]
    if p <= MOST_ROTATED_VARIABLES:
        return X @ _rotation(p).T
    return fft.dct(X * np.random.default_rng(p).choice([-1, 1], p), norm="ortho")


def simulate(
    model: int,
    n: int,
    p: int = 100,
    prior: float = 0.5,
    random_state: Any = None,
    *,
    noise_scale: float = 1.0,
    first_scale: float = 1.0,
    shuffle_labels: bool = False,
) -> Dataset:
    """Draw n rows of p variables from one of the paper's four models.

    Args:
        model: 1, a cross in two variables; 2, a rotated normal signal; 3, normal against Laplace;
            4, heavy tails.
        prior: the probability of class 1.
        noise_scale: the standard deviation of model 1's noise; the paper has ¼ at p = 1000.
        first_scale: multiplies the first variable, as a change of its units would.
        shuffle_labels: deal the classes at random, so that there is nothing to learn.

    Returns:
        A Dataset, with its `bayes_risk` and its `relevant` variables.
    """
    options = {"noise_scale": noise_scale, "first_scale": first_scale}
    keywords = {"model": model, "n": n, "p": p, "prior": prior, "random_state": random_state}
    keywords |= {name: value for name, value in options.items() if value != 1}
    keywords |= {"shuffle_labels": True} if shuffle_labels else {}
    require_valid(model in MODELS, "model", "1, 2, 3 or 4", model)
    require_count("n", n, 1)
    require_count("p", p, 2)
    require_valid(0 < prior < 1, "prior", "between 0 and 1", prior)
    rng = np.random.default_rng(random_state)
    y = (rng.random(n) < prior).astype(np.int64)
    X = np.empty((n, p))
    for r in 0, 1:
        X[y == r] = MODELS[model].draw(rng, r, int(np.sum(y == r)), p)
    if model == 1:
        X[:, 2:] *= noise_scale
    if model == 2:
        X = _rotate(X)
    X[:, 0] *= first_scale
    name, risk = MODELS[model].title, bayes_risk(model, int(p), float(prior))
    n_relevant = {1: 2, 4: 10}.get(model, p)
    if shuffle_labels:
        y, risk, n_relevant = rng.permutation(y), min(prior, 1 - prior), 0
        name += ", with shuffled labels"
    return simulated_dataset(X, y, name, risk, slice(n_relevant), "simulate", keywords)

"""One picture of all the winners: the plane on which they agree (Zhou and Cannings, 2024).

The plane of the training rows parts them even in noise. So each row is drawn only in the plane of
a split that held it out, and the splits' planes are turned to match (orthogonal Procrustes).

Averaging the winners' projectors gives each direction an eigenvalue: the share of it that a winner
keeps. The plane is judged by nearest neighbours, and selection gets the credit only if the plane
clearly beats both the first two principal components and the plane of B2 = 1.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.sparse
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier

from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.projections.dense import RowSpan, whitener
from rpcore.ensemble.projections.sparse import Columns
from rpcore.ensemble.recipe import Recipe
from rpcore.ensemble.rows import Rows
from rpcore.ensemble.voters import Voters
from rpcore.evaluation.assessment import judge
from rpcore.evaluation.comparison import paired_difference
from rpcore.evaluation.cross_validation import FoldVotes, plurality
from rpcore.evaluation.fitting import as_last_step_sees, fit_rows, last_step
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.working_point import WorkingPoint
from rpcore.inspection.planes import MOST_TRAINING_ROWS, without_far_rows
from rpcore.parallel import Progress, run_tasks
from rpcore.preparation.encoding import classifier_columns
from rpcore.variables.surrogate_variables import leading_eigenvectors

N_EIGENVALUES = 10
MOST_DIRECTIONS = 100
N_ARROWS = 6
FEWEST_NEIGHBOURS = 7
CLEARLY_BELOW = 0.9  # of the error of guessing; a smaller gain cannot be seen in the picture
MOST_DRAWN = 600
GUIDED = "whitened", "adaptive"  # projections whose very draws use the labels


def selective(recipe: Recipe, p: int) -> Recipe:
    """Return a like ensemble that selects. Auto's may hardly do so, and agree on nothing."""
    d, n_candidates = min(recipe.d, 5, max(p // 2, 2)), max(recipe.n_candidates, 100)
    return replace(recipe, d=d, n_candidates=n_candidates, n_estimators=200)


def _principal_plane(X: np.ndarray) -> np.ndarray:
    """Return the first two principal components (p, 2)."""
    Z = without_far_rows(X)
    return leading_eigenvectors(Z - Z.mean(axis=0), 2)[1]


def _pooled_plane(voters: Voters, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Average sparse winners' projectors with the correlations of the training rows X.

    Such winners seldom pick the same variables, but they pick ones that correlate. For axes without
    correlation, this changes nothing.
    """
    rows = scipy.sparse.vstack(list(voters.matrices()), format="csr")
    used = np.unique(rows.indices)
    Z = (rows[:, used] @ X[:: -(-len(X) // MOST_TRAINING_ROWS), used].T).T
    spreads = (Z - Z[0]).std(axis=0)
    scales = 1 / np.where(spreads > 0, spreads, np.inf)
    Z = (Z - Z.mean(axis=0)) * scales / np.sqrt(len(Z) * len(voters))
    values, vectors = leading_eigenvectors(Z, N_EIGENVALUES)
    return values, rows.T @ (vectors[:, :2] * scales[:, None])


def consensus_plane(
    ensemble: RPEnsembleClassifier, X: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the leading eigenvalues of the winners' mean projector, and their plane (p, 2).

    Args:
        X, y: the training rows, and their classes as positions.
    """
    voters = ensemble.voters_
    if isinstance(voters.space, Columns):
        return _pooled_plane(voters, X)
    # With more variables than rows, nothing was selected outside the rows' span.
    weights = np.concatenate([winners["weights"] for winners in voters.winners], axis=2)
    weights = weights.transpose(2, 0, 1)[: len(voters)].astype(np.float64)
    basis = voters.space.basis if isinstance(voters.space, RowSpan) else None
    inside, whitening = X if basis is None else X @ basis, None
    if ensemble.projection == "whitened":
        # Only where the draws favour no direction is agreement the work of selection.
        order = np.argsort(y, kind="stable")
        whitening = whitener(inside[order], Rows(y[order], order), X.shape[1])
        weights = np.linalg.inv(whitening) @ weights
    projectors = np.hstack(list(np.linalg.qr(weights)[0])).T / np.sqrt(len(voters))
    values, vectors = leading_eigenvectors(projectors, MOST_DIRECTIONS)
    # The second eigenvector is often barely above the rest, and so mostly luck. All directions
    # count, by how far they exceed an unselected projection's share, and the rows' spread decides.
    excess = (values - voters.d / weights.shape[1]).clip(1e-9)
    vectors = vectors[:, : len(values)] * np.sqrt(excess)
    vectors = vectors if whitening is None else whitening @ vectors
    plane = vectors @ _principal_plane(inside @ vectors)
    return values[:N_EIGENVALUES], plane if basis is None else basis @ plane


class _SplitPlane(NamedTuple):
    """The plane that one split's training rows give, and the rows' places in it."""

    eigenvalues: np.ndarray
    loadings: pd.DataFrame  # per standard deviation, by variable and the classifier's column
    training: pd.DataFrame  # coordinates, by row number
    held_out: np.ndarray


def _split_plane(
    ensemble: BaseEstimator, holdout: Holdout, number: int, is_principal: bool = False
) -> _SplitPlane:
    """Fit one split, and find its winners' plane or that of its principal components."""
    (train, test), data = holdout.splits[number], holdout.data
    model, step = fit_rows(ensemble, holdout, train), -(-len(train) // MOST_TRAINING_ROWS)
    X, new = (np.asarray(as_last_step_sees(model, data.table(rows))) for rows in (train, test))
    if is_principal:
        values, directions = np.zeros(0), _principal_plane(X[::step])
    else:
        values, directions = consensus_plane(last_step(model), X, data.y[train])
    flat, train = X[::step] @ directions, train[::step]
    centre = np.median(flat, axis=0)
    # Each axis gets the same typical reach, which a few far rows must not set.
    reach = np.quantile(np.abs(flat - centre), 0.75, axis=0)
    reach = np.where(reach > 0, reach, np.abs(flat - centre).max(axis=0).clip(1e-300))
    loadings = directions * last_step(model).spreads_[:, None]
    loadings /= np.linalg.norm(loadings, axis=0).clip(1e-300)
    columns = classifier_columns(model, data)
    named = pd.DataFrame(loadings, [columns.to_numpy(), columns.index])
    training = pd.DataFrame((flat - centre) / reach, train)
    return _SplitPlane(values, named, training, (new @ directions - centre) / reach)


def _arrows(loadings: pd.DataFrame, variables: pd.Index) -> pd.DataFrame:
    """Take the leading variables' loadings. A category's are those of its most telling level."""
    squares = (loadings**2).sum(axis=1).sort_values(ascending=False, kind="stable")
    totals = squares[squares > 0].groupby(level=0).sum().nlargest(N_ARROWS)
    arrows = loadings.loc[[(j, squares.loc[j].index[0]) for j in totals.index]]
    table = arrows.set_axis(["x", "y"], axis=1).assign(column=arrows.index.get_level_values(1))
    return table.set_axis(variables[totals.index].rename("variable"))


def _neighbours_vote(plane: _SplitPlane, holdout: Holdout) -> FoldVotes:
    """Classify the held-out rows by their nearest training rows in the plane."""
    y, k = holdout.data.y[plane.training.index], len(holdout.data.classes)
    count = int(np.clip(np.bincount(y).min(), 1, max(FEWEST_NEIGHBOURS, np.sqrt(len(y)) / 2)))
    voter = KNeighborsClassifier(count).fit(plane.training.to_numpy(), y)
    shares, training = np.zeros((len(plane.held_out), k)), np.zeros((len(y), k))
    shares[:, voter.classes_] = voter.predict_proba(plane.held_out)
    training[:, voter.classes_] = voter.predict_proba(plane.training.to_numpy())
    return FoldVotes(shares.argmax(axis=1), shares, plurality(k), training, y)


@dataclass(frozen=True, eq=False)
class ConsensusMap:
    """The held-out samples in the winners' plane. `Analysis.views.consensus` returns it.

    Attributes:
        points: sample, x, y and class (a position in `evaluation.classes`), for up to 600 samples.
        leaders: the x and y loadings of the leading variables, and the "column" that they are of.
        eigenvalues: of the mean projector, of the "winners" and "without selection".
        judged: how nearest neighbours do in the plane of the "winners", in that "without
            selection", and in that of the first two "principal components".
        n_columns: how many the ensemble sees.
    """

    points: pd.DataFrame
    leaders: pd.DataFrame
    eigenvalues: pd.DataFrame
    judged: dict[str, Evaluation]
    recipe: Recipe
    n_columns: int

    def at(self, point: WorkingPoint) -> Self:
        """Judge the planes at a working point."""
        judged = {name: judge(e.holdout, e.folds, point) for name, e in self.judged.items()}
        return replace(self, judged=judged)

    @property
    def evaluation(self) -> Evaluation:
        return self.judged["winners"]

    @property
    def arrows(self) -> pd.DataFrame:
        """The `leaders`, but none of a plane that shows nothing."""
        return self.leaders if self.is_separated else self.leaders.iloc[:0]

    @property
    def table(self) -> pd.DataFrame:
        """The points and the arrows' tips."""
        points = self.points.assign(**{"class": self.evaluation.classes[self.points["class"]]})
        parts = {"sample": points.set_index("sample")}
        parts |= {"variable": self.arrows} if self.is_separated else {}
        return pd.concat(parts, names=["kind", "name"])

    @property
    def is_separated(self) -> bool:
        result = self.evaluation
        return result.has_skill and result.judged_error < CLEARLY_BELOW * result.guessing_error

    def _beats(self, other: Evaluation) -> bool:
        difference, margin = paired_difference(self.evaluation, other)
        return difference < -margin

    @property
    def _cause(self) -> str:
        """The clause that says whether selection made the picture."""
        recipe, (ours, unselected, principal) = self.recipe, self.judged.values()
        rival = min(principal, unselected, key=lambda each: each.judged_error)
        source = "the rows' own spread"
        if recipe.projection in GUIDED and rival is unselected and self._beats(principal):
            source = f"the way that {recipe.projection} projections are drawn"
        if recipe.d >= self.n_columns:
            return f"through {source}: all the dimensions are kept"
        if recipe.n_candidates == 1:
            return f"through {source}: nothing was selected"
        if not self._beats(rival):
            return f"but {source} is enough for that"
        if rival.judged_error < (ours.judged_error + ours.guessing_error) / 2:
            return f"mostly through {source}; selection sharpens it"
        return "mostly through selection"

    @property
    def answer(self) -> str:
        """Whether the picture shows the classes, and what made it."""
        ours, unselected, principal = self.judged.values()
        outcome = "does not clearly separate new samples, so no variable is named"
        if self.is_separated:
            outcome = f"separates new samples, {self._cause}"
        is_selected = self.recipe.n_candidates > 1 and self.recipe.d < self.n_columns
        without = f"{unselected.judged_error:.0%} without selection, " if is_selected else ""
        return (
            f"This plane {outcome}. Nearest neighbours in it have {ours.judged_error:.0%} "
            f"{ours.judged_name}, against {without}{principal.judged_error:.0%} in the first "
            f"two principal components and {ours.guessing_error:.0%} for guessing."
        )


def consensus_map(
    build: Callable[[Recipe], BaseEstimator],
    recipe: Recipe,
    holdout: Holdout,
    progress: Progress | None = None,
) -> ConsensusMap:
    """Fit a round of splits. They take turns, since each copies a table that may be huge."""
    holdout, unselected = holdout.first_rounds(), replace(recipe, n_candidates=1)
    kinds = {
        "winners": (recipe, False),
        "without selection": (unselected, False),
        "principal components": (replace(unselected, n_estimators=1), True),
    }

    def fit(number: int) -> list[_SplitPlane]:
        return [_split_plane(build(each), holdout, number, how) for each, how in kinds.values()]

    found = run_tasks(fit, range(len(holdout.splits)), 1, progress, local=True)
    by_kind = dict(zip(kinds, zip(*found, strict=True), strict=True))
    planes = by_kind["winners"]
    flat, loadings = [], []
    for plane in planes:
        shared = plane.training.align(planes[0].training, join="inner", axis=0)
        turn = scipy.linalg.orthogonal_procrustes(*shared)[0] if len(shared[0]) > 2 else np.eye(2)
        flat.append(plane.held_out @ turn)
        loadings.append(plane.loadings @ turn / len(planes))
    data, rows = holdout.data, holdout.held_out
    x, y = np.vstack(flat).T
    points = pd.DataFrame({"sample": data.samples[rows], "x": x, "y": y, "class": data.y[rows]})
    eigenvalues = {
        name: pd.DataFrame([plane.eigenvalues for plane in by_kind[name]]).mean(skipna=False)
        for name in ("winners", "without selection")
    }
    judged = {
        name: Evaluation(holdout, [_neighbours_vote(plane, holdout) for plane in each])
        for name, each in by_kind.items()
    }
    return ConsensusMap(
        points.sample(min(len(points), MOST_DRAWN), random_state=0).sort_index(),
        _arrows(pd.concat(loadings).groupby(level=[0, 1], sort=False).sum(), data.variables),
        pd.DataFrame(eigenvalues).dropna().rename(lambda k: k + 1).rename_axis("direction"),
        judged,
        recipe,
        max(len(plane.loadings) for plane in planes),
    )

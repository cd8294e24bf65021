"""The members that Auto combines: finite ensembles of random projections, and their limits."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rpcore.auto.emphasis import EMPHASES, TrainingSet
from rpcore.auto.limits import FittedLimit, Limit, fit_limit
from rpcore.auto.views import View
from rpcore.ensemble.bases import BASES
from rpcore.ensemble.bases.knn import KNN
from rpcore.ensemble.importance import importances
from rpcore.ensemble.projections import PROJECTIONS
from rpcore.ensemble.projections.dense import RowSpan
from rpcore.ensemble.projections.sparse import Adaptive
from rpcore.ensemble.recipe import Recipe
from rpcore.ensemble.voters import CHUNK_CELLS, Voters, fit_voters
from rpcore.parallel import check_cancelled, run_tasks

CHUNK_ROWS = 1000  # a kernel holds a number for each of these and each training row
NEIGHBOUR_SEARCH_ROWS = 400  # enough to tell a few candidates apart; winners use all rows
TRIAL_VOTERS = 48  # B1 in the folds that judge the members
FINAL_VOTERS = 64, 640  # B1 of a final member without weight, and with all of it


@dataclass(frozen=True)
class Design:
    """A member's settings, and which variables it favours (a key of `EMPHASES`)."""

    settings: Recipe | Limit
    emphasis: str = "equal"

    def describe(self) -> str:
        favoured = f", {EMPHASES[self.emphasis]}" * (self.emphasis != "equal")
        return self.settings.describe() + favoured

    def sized_for(self, n: int, p: int, n_classes: int, weight: float | None = None) -> "Design":
        """With B1 for a trial or, given its share of the weight, for the final model."""
        if isinstance(self.settings, Limit):
            return self
        # Projections onto nearly all dimensions are all alike, and few rows fit few dimensions.
        affordable = n // (3 * n_classes if self.settings.base == "qda" else 4)
        d = min(self.settings.d, max(int(0.75 * p), min(p, 2)), max(2, affordable))
        size = TRIAL_VOTERS if weight is None else np.interp(weight, (0, 1), FINAL_VOTERS)
        return replace(self, settings=replace(self.settings, d=d, n_estimators=int(size)))


FALLBACK = Recipe("lda", "gaussian", 2, 10, "robust")
N_FALLBACK_MEMBERS = 3
DESIGNS = (
    # A straight boundary, with signal spread thinly. The first three also serve tiny studies.
    Design(Limit("ridge", "robust")),
    Design(FALLBACK),
    Design(Limit("ridge", "none")),
    Design(Limit("linear", "none")),
    Design(Limit("linear", "robust")),
    Design(Limit("linear", "ranks")),
    # A straight boundary, with signal in a few variables.
    Design(Limit("ridge", "robust"), "sparse"),
    Design(Limit("ridge", "ranks"), "strongest"),
    # A smooth boundary of any shape.
    Design(Limit("gaussian", "none")),
    Design(Limit("gaussian", "robust")),
    Design(Limit("gaussian", "robust"), "shared"),
    Design(Limit("laplace", "ranks")),
    Design(Limit("laplace", "ranks"), "shift"),
    Design(Limit("laplace", "ranks"), "evidence"),
    # Signal hidden under strong correlations.
    Design(Limit("laplace", "robust", is_whitened=True)),
    Design(Recipe("knn", "whitened", 15, 4, "robust")),
    # Signal along a few directions of large spread, in the data's own units or in standard ones.
    Design(Recipe("lda", "gaussian", 5, 30, "none")),
    Design(Recipe("qda", "gaussian", 5, 30, "none")),
    Design(Recipe("qda", "gaussian", 5, 30, "robust")),
    Design(Recipe("qda", "gaussian", 10, 4, "robust")),
    # Signal in a few variables together.
    Design(Recipe("qda", "adaptive", 2, 30, "robust"), "screened"),
    Design(Recipe("qda", "adaptive", 5, 30, "robust"), "screened"),
    Design(Recipe("knn", "adaptive", 10, 10, "robust"), "screened"),
)


@dataclass(frozen=True, eq=False)
class Member:
    """A fitted design. Members that see rows alike share one `View`."""

    design: Design
    view: View
    classifier: Voters | FittedLimit

    def importances(self, n_variables: int) -> np.ndarray:
        """How much it relies on each variable. They sum to 1."""
        view, classifier = self.view, self.classifier
        # The last coordinate of a rotated view is the same for all training rows.
        basis = None if view.basis is None else np.pad(view.basis, ((0, 0), (0, 1)))
        if isinstance(classifier, Voters):
            if basis is not None:
                classifier = replace(classifier, space=RowSpan(basis), sampling_bias={})
            own = importances(classifier, view.spreads, "default")
        else:
            gradients = classifier.gradients() if basis is None else basis @ classifier.gradients()
            own = np.linalg.norm(gradients, axis=1) * view.spreads
        scores = np.zeros(n_variables)
        scores[view.columns] = own if own.any() else 1
        return scores / scores.sum()


def _fit_classifier(
    settings: Recipe | Limit, Z: np.ndarray, training: TrainingSet, seed: int, n_jobs: int | None
) -> Voters | FittedLimit:
    check_cancelled()
    if isinstance(settings, Limit):
        return fit_limit(settings, Z, training.rows, seed)
    projection = PROJECTIONS[settings.projection]
    if settings.projection == "adaptive":
        projection = partial(Adaptive, evidence=training.evidence)
    sizes = min(settings.d, Z.shape[1]), settings.n_estimators, [settings.n_candidates]
    base = KNN(NEIGHBOUR_SEARCH_ROWS) if settings.base == "knn" else BASES[settings.base]
    return fit_voters(Z, training.rows, base, projection, *sizes, seed, n_jobs)[0].voters


def fit_members(
    designs: list[Design], training: TrainingSet, seed: int, n_jobs: int | None = None
) -> list[Member]:
    """One view at a time, so that a large table is not held in all of them at once."""
    keys = [(design.settings.preprocessing, design.emphasis) for design in designs]
    members = {}
    for key in dict.fromkeys(keys):
        view, Z = training.view(*key)
        for i, design in enumerate(designs):
            if keys[i] == key:
                classifier = _fit_classifier(design.settings, Z, training, seed + i, n_jobs)
                members[i] = Member(design, view, classifier)
    return [members[i] for i in range(len(designs))]


def votes_of(
    members: list[Member], X: np.ndarray, n_classes: int, n_jobs: int | None = None
) -> np.ndarray:
    """The members' vote shares (members, rows, classes)."""

    def vote(rows: np.ndarray) -> list[np.ndarray]:
        seen = {view: view.transform(rows) for view in {member.view for member in members}}
        return [member.classifier.vote_shares(seen[member.view], n_classes) for member in members]

    size = max(1, min(CHUNK_ROWS, CHUNK_CELLS // X.shape[1]))
    chunks = np.split(X, range(size, len(X), size))
    return np.concatenate(run_tasks(vote, chunks, n_jobs, local=True), axis=1)

"""The members that Auto combines: projection ensembles, ridge regressions and boosted trees."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rpcore.auto.boosting import BoostedTrees, Boosting, fit_boosted_trees
from rpcore.auto.emphasis import EMPHASES, MOST_WEIGHTED, TrainingSet
from rpcore.auto.ridge import LINEAR_KINDS, MOST_KEPT_ROWS, FittedRidge, Ridge, fit_ridge
from rpcore.auto.views import View
from rpcore.ensemble.bases import BASES
from rpcore.ensemble.bases.knn import KNN
from rpcore.ensemble.importance import importances
from rpcore.ensemble.kernels.lanes import LANES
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
MOST_NEIGHBOUR_VOTERS = 30_000  # ÷ rows: each measures a new row against every training row
ENSEMBLES = "random-projection ensembles"
ANY, NOT_VERY_LONG, SHORT = range(2**62), range(20_001), range(1001)


@dataclass(frozen=True)
class Design:
    """A member's settings, the variables that it favours (see `EMPHASES`), and when it is tried."""

    settings: Recipe | Ridge | Boosting
    emphasis: str = "equal"
    n_rows: range = ANY

    @property
    def family(self) -> str:
        if isinstance(self.settings, Ridge):
            return "kernel " * (self.settings.kind not in LINEAR_KINDS) + "ridge regression"
        return ENSEMBLES if isinstance(self.settings, Recipe) else "boosted trees"

    def describe(self) -> str:
        opening = "Random-projection ensemble with " * isinstance(self.settings, Recipe)
        favoured = f", {EMPHASES[self.emphasis]}" * (self.emphasis != "equal")
        return opening + self.settings.describe() + favoured

    def sized_for(self, n: int, p: int, n_classes: int, weight: float | None = None) -> "Design":
        """With B1 for a trial or, given its share of the weight, for the final model."""
        is_linear = isinstance(self.settings, Ridge) and self.settings.kind in LINEAR_KINDS
        if isinstance(self.settings, Boosting) or is_linear:
            return self
        # A member that keeps its training rows cannot keep all of a table that is long and wide.
        is_large = n not in SHORT and p > MOST_WEIGHTED and self.emphasis == "equal"
        design = replace(self, emphasis="screened") if is_large else self
        if isinstance(self.settings, Ridge):
            return design
        # Projections onto nearly all dimensions are all alike, and few rows fit few dimensions.
        affordable = n // (3 * n_classes if self.settings.base == "qda" else 4)
        d = min(self.settings.d, max(int(0.75 * p), min(p, 2)), max(2, affordable))
        size = TRIAL_VOTERS if weight is None else np.interp(weight, (0, 1), FINAL_VOTERS)
        if self.settings.base == "knn":
            size = min(size, LANES * math.ceil(MOST_NEIGHBOUR_VOTERS / n / LANES))
        return replace(design, settings=replace(self.settings, d=d, n_estimators=int(size)))


FALLBACK = Recipe("lda", "gaussian", 2, 10, "robust")
N_FALLBACK_MEMBERS = 3
DESIGNS = (
    # A straight boundary, with signal spread thinly. The first three also serve tiny studies.
    Design(Ridge("ridge", "robust")),
    Design(FALLBACK),
    Design(Ridge("ridge", "none"), n_rows=SHORT),
    Design(Ridge("linear", "none"), n_rows=SHORT),
    Design(Ridge("linear", "robust"), n_rows=SHORT),
    Design(Ridge("linear", "ranks")),
    # A straight boundary, with signal in a few variables.
    Design(Ridge("ridge", "robust"), "sparse"),
    Design(Ridge("ridge", "ranks"), "strongest", SHORT),
    # A smooth boundary of any shape.
    Design(Ridge("gaussian", "none")),
    Design(Ridge("gaussian", "robust"), n_rows=SHORT),
    Design(Ridge("gaussian", "robust"), "shared"),
    Design(Ridge("laplace", "ranks"), n_rows=SHORT),
    Design(Ridge("laplace", "ranks"), "shift", SHORT),
    Design(Ridge("laplace", "ranks"), "evidence"),
    # Signal hidden under strong correlations.
    Design(Ridge("laplace", "robust", is_whitened=True)),
    Design(Recipe("knn", "whitened", 15, 4, "robust"), n_rows=NOT_VERY_LONG),
    # Signal along a few directions of large spread, in the data's own units or in standard ones.
    Design(Recipe("lda", "gaussian", 5, 30, "none"), n_rows=SHORT),
    Design(Recipe("qda", "gaussian", 5, 30, "none"), n_rows=SHORT),
    Design(Recipe("qda", "gaussian", 5, 30, "robust"), n_rows=SHORT),
    Design(Recipe("qda", "gaussian", 10, 4, "robust")),
    # Signal in a few variables together.
    Design(Recipe("qda", "adaptive", 2, 30, "robust"), "screened", SHORT),
    Design(Recipe("qda", "adaptive", 5, 30, "robust"), "screened"),
    Design(Recipe("knn", "adaptive", 10, 10, "robust"), "screened", NOT_VERY_LONG),
    # Steps and gates.
    Design(Boosting(), n_rows=range(100, ANY.stop)),
)
"""Project files hold the members' votes in this order, so a new one goes last."""


def designs_for(n_rows: int) -> list[Design]:
    """Those that pay for their time in a table of this length."""
    return [design for design in DESIGNS if n_rows in design.n_rows]


@dataclass(frozen=True, eq=False)
class Member:
    """A fitted design. Members that see rows alike share one `View`. Trees need none."""

    design: Design
    view: View | None
    classifier: Voters | FittedRidge | BoostedTrees

    def importances(self, n_variables: int) -> np.ndarray:
        """How much it relies on each variable. They sum to 1."""
        view, classifier = self.view, self.classifier
        if isinstance(classifier, BoostedTrees):
            gains = classifier.gains if classifier.gains.any() else np.ones(n_variables)
            return gains / gains.sum()
        assert view is not None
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
    settings: Recipe | Ridge, Z: np.ndarray, training: TrainingSet, seed: int, n_jobs: int | None
) -> Voters | FittedRidge:
    check_cancelled()
    if isinstance(settings, Ridge):
        return fit_ridge(settings, Z, training.rows, seed)
    projection = PROJECTIONS[settings.projection]
    if settings.projection == "adaptive":
        projection = partial(Adaptive, evidence=training.evidence)
    sizes = min(settings.d, Z.shape[1]), settings.n_estimators, [settings.n_candidates]
    base, rows = BASES[settings.base], training.rows
    if settings.base == "knn":
        kept = rows.subsample(min(len(rows), MOST_KEPT_ROWS), np.random.default_rng(seed))
        base, Z, rows = KNN(NEIGHBOUR_SEARCH_ROWS), Z[kept], rows.take(kept)
    # Where a subject's rows share its class, projections that recognise subjects would win.
    by_subject = rows.has_replicates and rows.cells.max() < len(np.unique(rows.subjects))
    return fit_voters(Z, rows, base, projection, *sizes, seed, n_jobs, by_subject)[0].voters


def fit_members(
    designs: list[Design], training: TrainingSet, seed: int, n_jobs: int | None = None
) -> list[Member]:
    """One view at a time, so that a large table is not held in all of them at once."""
    members, by_view = {}, defaultdict(list)
    for i, design in enumerate(designs):
        if isinstance(design.settings, Boosting):
            table = training.all_X, training.all_rows, training.screened, training.evidence
            members[i] = Member(design, None, fit_boosted_trees(*table, seed + i))
        else:
            by_view[design.settings.preprocessing, design.emphasis].append((i, design.settings))
    for key, sharing in by_view.items():
        view, Z = training.view(*key)
        for i, settings in sharing:
            classifier = _fit_classifier(settings, Z, training, seed + i, n_jobs)
            members[i] = Member(designs[i], view, classifier)
    return [members[i] for i in range(len(designs))]


def votes_of(
    members: list[Member], X: np.ndarray, n_classes: int, n_jobs: int | None = None
) -> np.ndarray:
    """The members' vote shares (members, rows, classes)."""

    def vote(rows: np.ndarray) -> list[np.ndarray]:
        views = {member.view for member in members}
        seen = {view: view.transform(rows) if view else rows for view in views}
        return [member.classifier.vote_shares(seen[member.view], n_classes) for member in members]

    size = max(1, min(CHUNK_ROWS, CHUNK_CELLS // X.shape[1]))
    chunks = np.split(X, range(size, len(X), size))
    return np.concatenate(run_tasks(vote, chunks, n_jobs, local=True), axis=1)

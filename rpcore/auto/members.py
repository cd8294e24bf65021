"""The members that Auto combines: projection ensembles, ridge regressions and boosted trees."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Self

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
from rpcore.ensemble.voters import Voters, fit_voters, in_chunks
from rpcore.parallel import check_cancelled, run_tasks

MOST_KERNEL_ROWS = 1000  # a kernel holds a number for each of these and each training row
TRIAL_VOTERS = 48  # B1 in the folds that judge the members
FINAL_VOTERS = 64, 640  # B1 of a final member without weight, and with all of it
MOST_NEIGHBOUR_VOTERS = 30_000  # ÷ rows: each measures a new row against every training row
ENSEMBLES, KERNEL_RIDGE = "random-projection ensembles", "kernel ridge regression"
ANY, NOT_VERY_LONG, SHORT = range(2**62), range(20_001), range(1001)


class QuickKNN(KNN):
    """A few candidates can be told apart on few rows. The winners still use all of them."""

    search_rows = 400


@dataclass(frozen=True)
class MemberSpec:
    """A member's settings, the variables that it favours, and the lengths of table that try it."""

    settings: Recipe | Ridge | Boosting
    emphasis: str = "equal"
    n_rows: range = ANY

    @property
    def family(self) -> str:
        if isinstance(self.settings, Ridge):
            return "ridge regression" if self.settings.kind in LINEAR_KINDS else KERNEL_RIDGE
        return ENSEMBLES if isinstance(self.settings, Recipe) else "boosted trees"

    def describe(self) -> str:
        opening = "Random-projection ensemble with " * isinstance(self.settings, Recipe)
        favoured = f", {EMPHASES[self.emphasis]}" * (self.emphasis != "equal")
        return opening + self.settings.describe() + favoured

    def sized_for(self, n: int, p: int, n_classes: int, weight: float | None = None) -> Self:
        """Fit it to the table's shape, with B1 for a trial or for this share of the weight."""
        # A member that keeps its training rows cannot keep all of a table that is long and wide.
        keeps_rows = self.family in (ENSEMBLES, KERNEL_RIDGE)
        if keeps_rows and n not in SHORT and p > MOST_WEIGHTED and self.emphasis == "equal":
            return replace(self, emphasis="screened").sized_for(n, p, n_classes, weight)
        if not isinstance(self.settings, Recipe):
            return self
        # Projections onto nearly all dimensions are all alike, and few rows fit few dimensions.
        affordable = n // (3 * n_classes if self.settings.base == "qda" else 4)
        d = min(self.settings.d, max(int(0.75 * p), min(p, 2)), max(2, affordable))
        size = TRIAL_VOTERS if weight is None else np.interp(weight, (0, 1), FINAL_VOTERS)
        if self.settings.base == "knn":
            size = min(size, LANES * np.ceil(MOST_NEIGHBOUR_VOTERS / n / LANES))
        return replace(self, settings=replace(self.settings, d=d, n_estimators=int(size)))


MEMBER_SPECS = (
    # A straight boundary, with signal spread thinly. The first three also serve tiny studies.
    MemberSpec(Ridge("ridge", "robust")),
    MemberSpec(Recipe("lda", "gaussian", 2, 10, "robust")),
    MemberSpec(Ridge("ridge", "none"), n_rows=SHORT),
    MemberSpec(Ridge("linear", "none"), n_rows=SHORT),
    MemberSpec(Ridge("linear", "robust"), n_rows=SHORT),
    MemberSpec(Ridge("linear", "ranks")),
    # A straight boundary, with signal in a few variables.
    MemberSpec(Ridge("ridge", "robust"), "sparse"),
    MemberSpec(Ridge("ridge", "ranks"), "strongest", SHORT),
    # A smooth boundary of any shape.
    MemberSpec(Ridge("gaussian", "none")),
    MemberSpec(Ridge("gaussian", "robust"), n_rows=SHORT),
    MemberSpec(Ridge("gaussian", "robust"), "shared"),
    MemberSpec(Ridge("laplace", "ranks"), n_rows=SHORT),
    MemberSpec(Ridge("laplace", "ranks"), "shift", SHORT),
    MemberSpec(Ridge("laplace", "ranks"), "evidence"),
    # Signal hidden under strong correlations.
    MemberSpec(Ridge("laplace", "robust", is_whitened=True)),
    MemberSpec(Recipe("knn", "whitened", 15, 4, "robust"), n_rows=NOT_VERY_LONG),
    # Signal along a few directions of large spread, in the data's own units or in standard ones.
    MemberSpec(Recipe("lda", "gaussian", 5, 30, "none"), n_rows=SHORT),
    MemberSpec(Recipe("qda", "gaussian", 5, 30, "none"), n_rows=SHORT),
    MemberSpec(Recipe("qda", "gaussian", 5, 30, "robust"), n_rows=SHORT),
    MemberSpec(Recipe("qda", "gaussian", 10, 4, "robust")),
    # Signal in a few variables together.
    MemberSpec(Recipe("qda", "adaptive", 2, 30, "robust"), "screened", SHORT),
    MemberSpec(Recipe("qda", "adaptive", 5, 30, "robust"), "screened"),
    MemberSpec(Recipe("knn", "adaptive", 10, 10, "robust"), "screened", NOT_VERY_LONG),
    # Steps and gates.
    MemberSpec(Boosting(), n_rows=range(100, ANY.stop)),
)
"""Project files hold the members' votes in this order, so a new one goes last."""


def specs_for(n_rows: int) -> list[MemberSpec]:
    """List the members that are worth their time in a table of this length."""
    return [spec for spec in MEMBER_SPECS if n_rows in spec.n_rows]


@dataclass(frozen=True, eq=False)
class Member:
    """A fitted member. Members that see rows alike share one `View`. Trees need none."""

    spec: MemberSpec
    view: View | None
    classifier: Voters | FittedRidge | BoostedTrees

    def importances(self, n_variables: int) -> np.ndarray:
        """Say how much it relies on each variable, in shares that sum to 1."""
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


def _fit_ensemble(
    recipe: Recipe, Z: np.ndarray, training: TrainingSet, seed: int, n_jobs: int | None
) -> Voters:
    """Fit a projection ensemble to the training rows as a view shows them."""
    base, rows = BASES[recipe.base], training.rows
    if recipe.base == "knn":
        kept = rows.subsample(MOST_KEPT_ROWS, np.random.default_rng(seed))
        base, Z, rows = QuickKNN(), Z[kept], rows.take(kept)
    adaptive = partial(Adaptive, evidence=training.evidence)
    projection = adaptive if recipe.projection == "adaptive" else PROJECTIONS[recipe.projection]
    sizes = min(recipe.d, Z.shape[1]), recipe.n_estimators, [recipe.n_candidates]
    # Where a subject's rows share its class, projections that recognise subjects would win.
    by_subject = rows.has_replicates and rows.cells.max() < len(np.unique(rows.subjects))
    return fit_voters(Z, rows, base, projection, sizes, seed, n_jobs, by_subject)[0].voters


def fit_members(
    specs: list[MemberSpec], training: TrainingSet, seed: int, n_jobs: int | None = None
) -> list[Member]:
    """Fit the members a view at a time, so that a large table is not held in all of them."""
    view_of = lru_cache(1)(training.view)

    def fit(number: int, spec: MemberSpec) -> Member:
        check_cancelled()
        if isinstance(settings := spec.settings, Boosting):
            return Member(spec, None, fit_boosted_trees(training, seed + number))
        view, Z = view_of(settings.preprocessing, spec.emphasis)
        if isinstance(settings, Ridge):
            return Member(spec, view, fit_ridge(settings, Z, training.rows, seed + number))
        return Member(spec, view, _fit_ensemble(settings, Z, training, seed + number, n_jobs))

    views = [(getattr(spec.settings, "preprocessing", ""), spec.emphasis) for spec in specs]
    fitted = {m: fit(m, specs[m]) for m in sorted(range(len(specs)), key=views.__getitem__)}
    return [fitted[m] for m in range(len(specs))]


def votes_of(
    members: list[Member], X: np.ndarray, n_classes: int, n_jobs: int | None = None
) -> np.ndarray:
    """Ask the members for their vote shares (members, rows, classes)."""

    def vote(rows: np.ndarray) -> list[np.ndarray]:
        views = {member.view for member in members}
        seen = {view: view.transform(rows) if view else rows for view in views}
        return [member.classifier.vote_shares(seen[member.view], n_classes) for member in members]

    return np.hstack(run_tasks(vote, in_chunks(X, MOST_KERNEL_ROWS), n_jobs, local=True))

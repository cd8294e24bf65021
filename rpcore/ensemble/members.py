"""The ensembles that Auto combines."""

from dataclasses import replace

from rpcore.ensemble.recipe import Recipe

MEMBERS = (
    # Signal along directions of large spread, in the data's own units or in standard ones.
    Recipe("lda", "gaussian", 5, 30, "none", 320),
    Recipe("qda", "gaussian", 5, 30, "none", 320),
    Recipe("knn", "gaussian", 5, 15, "none", 320),
    Recipe("qda", "gaussian", 5, 30, "robust", 320),
    # Signal spread thinly, where selecting hard would only fit noise.
    Recipe("lda", "gaussian", 20, 4, "none", 320),
    Recipe("lda", "gaussian", 20, 4, "ranks", 320),
    Recipe("qda", "gaussian", 5, 3, "none", 640),
    Recipe("qda", "gaussian", 10, 4, "robust", 640),
    Recipe("qda", "axis", 10, 3, "robust", 640),
    # Signal hidden under strong correlations.
    Recipe("lda", "whitened", 30, 2, "ranks", 320),
    Recipe("knn", "whitened", 15, 4, "robust", 320),
    Recipe("knn", "whitened", 15, 4, "ranks", 320),
    # Signal in a few variables.
    Recipe("knn", "axis", 5, 15, "robust", 320),
    Recipe("qda", "adaptive", 2, 30, "robust", 320),
    Recipe("qda", "adaptive", 5, 30, "robust", 320),
    Recipe("knn", "adaptive", 10, 10, "robust", 320),
)
FALLBACK = Recipe("lda", "gaussian", 2, 10, "robust", 500)
TRIAL_SHRINKAGE = 5  # a member is this many times smaller in the folds that judge it


def sized_for(recipe: Recipe, n: int, p: int) -> Recipe:
    """Projections onto nearly all dimensions are all alike, and few rows fit few dimensions."""
    return replace(recipe, d=min(recipe.d, max(int(0.75 * p), min(p, 2)), max(2, n // 3)))


def trial_of(recipe: Recipe) -> Recipe:
    return replace(recipe, n_estimators=recipe.n_estimators // TRIAL_SHRINKAGE)

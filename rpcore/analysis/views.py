"""What an analysis's ensemble sees. For Auto, that is its leading member."""

from dataclasses import dataclass, replace
from functools import partial

from rpcore.analysis.steps import Early, Steps
from rpcore.ensemble.auto import AutoRPClassifier
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.fitting import last_step
from rpcore.inspection.ensemble_size import N_ENSEMBLES, SizeCurves, size_curves
from rpcore.inspection.gallery import Gallery, fit_gallery
from rpcore.inspection.importances import NullImportances, fit_null_importances
from rpcore.inspection.threshold_curves import ThresholdCurves, threshold_curves
from rpcore.parallel import Progress


@dataclass(frozen=True)
class EnsembleViews:
    """`Analysis.views`. Like the analysis's own results, each is computed once."""

    steps: Steps

    def recipe(self, progress: Progress | None = None) -> Recipe:
        """The ensemble that is shown."""
        if isinstance(self.steps.model, Recipe):
            return self.steps.model
        model = last_step(self.steps.estimator(progress))
        if not isinstance(model, AutoRPClassifier):
            raise ValueError("These views are of Auto or of a Recipe.")
        return model.leader_

    def gallery(self, n_blocks: int, base: str | None = None) -> Gallery:
        """Fig. 1, for at least the first `n_blocks` blocks, with another base if one is given."""
        steps, recipe = self.steps, self.recipe()
        recipe = replace(
            recipe, base=base or recipe.base, n_estimators=-(-n_blocks // LANES) * LANES
        )
        build = partial(steps.plan.pipeline, n_jobs=steps.n_jobs)
        key = "gallery", steps.plan.digest, recipe
        return steps.results.once(key, lambda: fit_gallery(build, recipe, steps.plan.holdout))

    def size_curves(
        self, progress: Progress | None = None, early: Early[SizeCurves] = None
    ) -> SizeCurves:
        """Fig. 2."""
        steps, recipe = self.steps, self.recipe()

        def compute() -> SizeCurves:
            ensembles = [steps.plan.pipeline(recipe, draw=draw) for draw in range(N_ENSEMBLES)]
            for curves in size_curves(ensembles, steps.plan.holdout.first_rounds(), steps.n_jobs):
                if progress:
                    progress(len(curves.errors), N_ENSEMBLES)
                if early:
                    early(curves)
            return curves

        return steps.once("size curves", compute)

    def threshold_curves(self, focus: int | None = None) -> ThresholdCurves:
        """Fig. 3, for the class at this position: by default, the positive one."""
        focus = self.steps.point.positive if focus is None else focus
        return threshold_curves(self.steps.evaluation(), focus or 0)

    def importances(self, progress: Progress | None = None) -> NullImportances:
        """What the selected projections lean on."""
        steps, recipe = self.steps, self.recipe()
        build = partial(steps.plan.pipeline, recipe)
        return steps.once(
            "importances",
            lambda: fit_null_importances(build, steps.plan.folds, steps.n_jobs, progress),
        )

"""What an analysis's ensemble sees. For Auto, that is its heaviest finite ensemble."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rpcore.analysis.steps import Early, Steps
from rpcore.auto.classifier import AutoRPClassifier
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.fitting import fit_rows, fresh_copy, last_step, prepare_rows
from rpcore.evaluation.working_point import WorkingPoint
from rpcore.importance.selection import RANKING_SHUFFLES, Ranking, Selection
from rpcore.inspection.consensus import ConsensusMap, consensus_map, selective
from rpcore.inspection.distances import Distortion, distortion
from rpcore.inspection.ensemble_size import SizeCurves, SizeMap, n_ensembles, size_curves, size_map
from rpcore.inspection.gallery import Gallery, fit_gallery
from rpcore.inspection.threshold_curves import ThresholdCurves, threshold_curves
from rpcore.parallel import Progress, run_tasks


@dataclass(frozen=True)
class EnsembleViews:
    """`Analysis.views`. Like the analysis's own results, each is computed once.

    Example:
        >>> views = Analysis(load_example("wine"), Recipe(d=2)).views
        >>> rpcore.figures.consensus_figure(views.consensus()).show()
    """

    steps: Steps

    def recipe(self, progress: Progress | None = None) -> Recipe:
        """Return the settings of the ensemble that is shown."""
        if isinstance(self.steps.model, Recipe):
            return self.steps.model
        model = last_step(self.steps.estimator(progress))
        if not isinstance(model, AutoRPClassifier):
            raise ValueError("These views are of Auto or of a Recipe.")
        return model.leader_

    def gallery(self, blocks: range = range(3), base: str | None = None) -> Gallery:
        """Compute the paper's Fig. 1 for these blocks, with any other base classifier."""
        steps, recipe = self.steps, self.recipe()
        recipe = replace(recipe, base=base or recipe.base)
        blocks = range(blocks.start, min(blocks.stop, recipe.n_estimators))
        if not blocks:
            raise ValueError(f"The ensemble has only {recipe.n_estimators} blocks.")
        build = partial(steps.plan.pipeline, n_jobs=steps.n_jobs)
        is_balanced = steps.point.is_balanced
        compute = partial(fit_gallery, build, recipe, steps.plan.holdout, blocks, is_balanced)
        return steps.once("gallery", compute, blocks, recipe.base, is_balanced)

    def consensus(self, progress: Progress | None = None) -> ConsensusMap:
        """Place the held-out samples in the plane on which the winners agree."""
        steps, recipe = self.steps, self.recipe(progress)
        build = partial(steps.plan.pipeline, n_jobs=steps.n_jobs)
        if not isinstance(steps.model, Recipe):
            recipe = selective(recipe, steps.plan.n_columns)
        compute = partial(consensus_map, build, recipe, steps.plan.holdout, progress)
        point = steps.point_for_others if steps.point.is_balanced else WorkingPoint()
        return steps.once("consensus", compute).at(point)

    def distortion(self) -> Distortion:
        """Measure what a Gaussian projection does to the distances among the prepared samples."""
        plan, recipe = self.steps.plan, self.recipe()

        def compute() -> Distortion:
            model = fresh_copy(plan.pipeline(recipe), plan.folds)
            X = prepare_rows(model, plan.folds, plan.data.rows)
            return distortion(np.asarray(X), recipe.d, plan.seed)

        return self.steps.once("distortion", compute)

    def size_curves(
        self, progress: Progress | None = None, early: Early[SizeCurves] = None
    ) -> SizeCurves:
        """Compute the paper's Fig. 2: the held-out error against B1."""
        steps, recipe = self.steps, self.recipe(progress)

        def compute() -> SizeCurves:
            count = n_ensembles(headline := steps.evaluation())
            ensembles = [steps.plan.pipeline(recipe, draw=draw) for draw in range(count)]
            for curves in size_curves(ensembles, headline, steps.n_jobs):
                if progress:
                    progress(len(curves.errors), count)
                if early and len(curves.errors) < count:
                    early(curves)
            return curves

        return steps.once("size curves", compute, steps.point)

    def size_map(self, progress: Progress | None = None) -> SizeMap:
        """Map the error, and how many predictions change with the seed, over B1 and B2."""
        steps, recipe = self.steps, self.recipe(progress)
        like, build = steps.evaluation(), steps.plan.pipeline
        compute = partial(size_map, build, recipe, like, steps.n_jobs, progress)
        return steps.once("size map", compute, steps.point)

    def threshold_curves(
        self,
        focus: int | None = None,
        progress: Progress | None = None,
        early: Early[ThresholdCurves] = None,
    ) -> ThresholdCurves:
        """Compute the paper's Fig. 3 for the class at this position, or else the positive one."""
        focus = self.steps.point.positive if focus is None else focus
        curves = partial(threshold_curves, focus=focus or 0)
        so_far = None if early is None else lambda result: early(curves(result))
        result = self.steps.evaluation(progress=progress, early=so_far)
        is_fixed = self.steps.point.rule == "threshold"
        return curves(result, votes=self.steps.votes().folds if is_fixed else None)

    def importances(self, progress: Progress | None = None) -> Selection:
        """Fit the ensemble to all rows, to see what its selected projections lean on."""
        steps, plan, recipe = self.steps, self.steps.plan, self.recipe(progress)
        if recipe == steps.model:
            return Selection(steps.estimator(), plan.data)
        fit = partial(fit_rows, plan.pipeline(recipe, steps.n_jobs), plan.folds, plan.data.rows)
        return Selection(steps.once("selection", fit, recipe), plan.data)

    def ranking(
        self,
        measure: str = "default",
        progress: Progress | None = None,
        early: Early[Ranking] = None,
    ) -> Ranking:
        """Rank the variables, against rankings with the labels shuffled within their batches."""
        steps, plan, recipe = self.steps, self.steps.plan, self.recipe(progress)

        def leader(shuffle: int) -> float:
            holdout = plan.folds.shuffled(shuffle)
            model = fit_rows(plan.pipeline(recipe), holdout, plan.data.rows)
            return Selection(model, holdout.data).importances(measure).values.iloc[0]

        def compute() -> Ranking:
            ranking = self.importances().importances(measure)
            if early:
                early(ranking)
            shuffles = range(0 if ranking.keeps_all else RANKING_SHUFFLES)
            leaders = run_tasks(leader, shuffles, steps.n_jobs, progress, local=True)
            return replace(ranking, shuffled=np.array(leaders))

        return steps.once("selection ranking", compute, recipe, measure)

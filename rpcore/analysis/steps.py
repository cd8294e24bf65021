"""Each slow step of an analysis, with the key of all that its result depends on."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.analysis.choices import Choices
from rpcore.analysis.plan import Plan, is_larger, model_key, peer_scaling
from rpcore.analysis.results import Results
from rpcore.auto.classifier import AutoRPClassifier
from rpcore.data.classes import position_of
from rpcore.data.dataset import Dataset
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.assessment import judge, shuffled_errors, vote, with_baseline
from rpcore.evaluation.comparison import AUTO, CURRENT, Comparison, always_the_largest_class
from rpcore.evaluation.cross_validation import FoldVotes, refit
from rpcore.evaluation.fitting import last_step
from rpcore.evaluation.peers import BASELINE
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.working_point import WorkingPoint
from rpcore.importance.black_box import reliance
from rpcore.importance.result import (
    NO_SKILL,
    TOO_SMALL,
    Importance,
    is_too_small,
    measure_importance,
    untested,
)
from rpcore.importance.shapley import Explainer
from rpcore.inspection.samples import SampleCheck, check_samples
from rpcore.panel.selection import Panel, check_request, choose_panel
from rpcore.parallel import Progress, serial_blas
from rpcore.preparation.encoding import as_frame
from rpcore.variables.ranking import rank_variables

Result = TypeVar("Result")
Early: TypeAlias = Callable[[Result], object] | None


class Key(NamedTuple):
    kind: str
    arguments: tuple[Hashable, ...]
    plan: str
    model: Hashable
    choices: Hashable


class Finished(NamedTuple):
    """One result of an analysis: its kind, and what it was asked for with."""

    kind: str
    arguments: tuple[Hashable, ...]
    result: Any


class Steps:
    """The slow steps of one analysis. Each is computed on demand, and kept in `results`."""

    def __init__(
        self, data: Dataset, choices: Choices, plan: Plan, n_jobs: int | None, results: Results
    ) -> None:
        self.data, self.plan, self.n_jobs, self.results = data, plan, n_jobs, results
        self.choices, self.model = choices, choices.model
        self.point, self._model_key = choices.working_point(plan.data), model_key(choices.model)
        self.contrast = self._resolved_contrast(choices.contrast)

    def _resolved_contrast(self, contrast: object) -> Hashable:
        """Spell the contrast's classes as the data do, so that equal ones share a key."""
        classes = self.plan.data.classes
        if contrast is None:
            return classes.tolist()[self.point.positive or 0] if len(classes) == 2 else None
        if isinstance(contrast, list | tuple):
            return tuple(classes.tolist()[position_of(name, classes)] for name in contrast)
        return classes.tolist()[position_of(contrast, classes)]

    @cached_property
    def _known_of_samples(self) -> str:
        """A digest of what is known of the samples, which the plan's leaves out."""
        return joblib.hash((self.data.samples, self.data.quality_controls, self.data.subject))

    @property
    def detected(self) -> dict[str, Any]:
        """What "auto" and None came to mean, as choices that say so outright."""
        classes, position = self.plan.data.classes.tolist(), self.point.positive
        return {
            "normalise": self.plan.measurement,
            "adjust_for": ["none", *self.plan.folds.covariates.names],
            "positive": None if position is None else classes[position],
            "balance": self.point.rule == "balanced",
        }

    @property
    def point_for_others(self) -> WorkingPoint:
        """The peers' and the panel's working point.

        A fixed threshold means nothing on another classifier's scale, so those balance the classes.
        """
        if self.point.rule != "threshold":
            return self.point
        return WorkingPoint("balanced", positive=self.point.positive)

    def key(self, kind: str, *arguments: Hashable) -> Key:
        """A result depends on its arguments, the plan and the model, unless it is listed here."""
        model: Hashable = self._model_key
        choices: Hashable = None
        if kind in ("votes", "evaluation") and arguments[0] != CURRENT:
            model = None if arguments[0] == AUTO else peer_scaling(self.model)
        if kind in ("variables", "panel", "panel search", "training range", "samples"):
            model = None
        if kind in ("evaluation", "shuffles", "panel"):
            is_other = kind == "evaluation" and arguments[0] != self.name_of_current
            choices = self.point_for_others if is_other else self.point, self.data.label
        if kind == "variables":
            choices = self.contrast
        if kind == "samples":
            choices = self._known_of_samples
        return Key(kind, arguments, self.plan.digest, model, choices)

    def has_model_of(self, other: "Steps") -> bool:
        """Tell whether the two fitted models would give every sample the same class."""
        ours, theirs, data = self.point, other.point, self.plan.data
        if self.key("estimator") != other.key("estimator") or ours.rule != theirs.rule:
            return False
        if ours.rule in ("sensitivity", "threshold"):
            return ours == theirs
        k = len(data.classes)
        return np.allclose(ours.weights(data.y, k), theirs.weights(data.y, k))

    def once(self, kind: str, compute: Callable[[], Result], *arguments: Hashable) -> Result:
        with serial_blas():
            return self.results.once(self.key(kind, *arguments), compute)

    def finished(self) -> list[Finished]:
        """List the results that are at hand for these very choices."""
        return [
            Finished(key.kind, key.arguments, result)
            for key, result in self.results.items()
            if isinstance(key, Key) and key == self.key(key.kind, *key.arguments)
        ]

    def restore(self, finished: Iterable[tuple[str, Any, Any]]) -> None:
        for kind, arguments, result in finished:
            self.results.keep(self.key(kind, *arguments), result)

    @property
    def method(self) -> str:
        if isinstance(self.model, str):
            return AUTO
        if isinstance(self.model, Recipe):
            return self.plan.as_fitted(self.model).describe()
        return " ".join(repr(self.model).split())

    @property
    def name_of_current(self) -> str:
        return AUTO if self._model_key == "auto" else CURRENT

    def _name(self, method: str) -> str:
        return self.name_of_current if method == CURRENT else method

    def sample_check(self) -> SampleCheck:
        plan = self.plan
        known = self.data, plan.data, plan.folds.covariates, plan.measurement
        return self.once("samples", lambda: check_samples(*known))

    def votes(
        self,
        method: str = CURRENT,
        scheme: str | float = "folds",
        progress: Progress | None = None,
        early: Early[list[FoldVotes]] = None,
    ) -> Evaluation:
        """Cross-validate a method, at the classifier's own threshold."""
        method = self._name(method)
        wanted = self.key("votes", method, scheme)

        def compute() -> Evaluation:
            for key, larger in self.results.items():  # a smaller B1 is only a recount
                is_alike = isinstance(key, Key) and key._replace(model=wanted.model) == wanted
                if is_alike and is_larger(key.model, wanted.model) and larger.folds[0].voters:
                    assert isinstance(wanted.model, Recipe)
                    folds = [fold.with_voters(wanted.model.n_estimators) for fold in larger.folds]
                    return Evaluation(larger.holdout, folds)
            holdout = self.plan.splits(scheme)
            estimator = self.plan.method(method, self.model, holdout, self.n_jobs)
            return Evaluation(holdout, vote(estimator, holdout, self.n_jobs, progress, early))

        return self.once("votes", compute, method, scheme)

    def evaluation(
        self,
        method: str = CURRENT,
        scheme: str | float = "folds",
        progress: Progress | None = None,
        early: Early[Evaluation] = None,
    ) -> Evaluation:
        """Judge a method's cross-validated votes at the working point."""
        is_current = self._name(method) == self.name_of_current
        point = self.point if is_current else self.point_for_others

        def so_far(folds: list[FoldVotes]) -> None:
            if early:
                early(judge(self.plan.splits(scheme), folds, point, self.data.label))

        def compute() -> Evaluation:
            votes = self.votes(method, scheme, progress, so_far)
            result = judge(votes.holdout, votes.folds, point, self.data.label)
            # Batches that were never seen predict nothing, and the peers need no baseline.
            if scheme != "folds" or method not in (CURRENT, AUTO):
                return result
            if result.holdout.has_dependent_rows:
                row_wise = self.evaluation(method, "rows", progress)
                result = replace(result, row_wise_error=row_wise.judged_error)
            return with_baseline(result)

        return self.once("evaluation", compute, self._name(method), scheme)

    def shuffled_errors(self, n_shuffles: int, progress: Progress | None = None) -> np.ndarray:
        """Repeat one round of the evaluation on each of these many shuffles of the labels."""

        def compute() -> np.ndarray:
            estimator = self.plan.pipeline(self.model)
            return shuffled_errors(self.evaluation(), estimator, n_shuffles, self.n_jobs, progress)

        return self.once("shuffles", compute, n_shuffles)

    def _compared(self, method: str, scheme: str | float, progress: Progress) -> Evaluation:
        """Judge a method at the working point that all the methods can share."""
        result = self.evaluation(method, scheme, progress)
        if result.working_point != self.point_for_others:
            votes = self.votes(method, scheme, progress)
            result = judge(votes.holdout, votes.folds, self.point_for_others, self.data.label)
        return always_the_largest_class(result) if method == BASELINE else result

    def comparison(
        self,
        methods: Sequence[str],
        scheme: str | float,
        progress: Progress | None = None,
        early: Early[Comparison] = None,
    ) -> Comparison:
        """Evaluate each method on the same splits. One that cannot be fitted gets the reason."""
        names = list(dict.fromkeys([self._name(CURRENT), *methods]))
        entries: dict[str, Evaluation | str] = {}
        is_rebalanced = self.point != self.point_for_others

        def report(done: int, total: int) -> None:
            if progress:
                progress(len(entries) * total + done, len(names) * total)

        for name in names:
            try:
                entries[name] = self._compared(name, scheme, report)
            except (ValueError, np.linalg.LinAlgError) as error:
                entries[name] = " ".join(str(error).split())
            if early and len(entries) < len(names):
                early(Comparison(dict(entries), is_complete=False, is_rebalanced=is_rebalanced))
        return Comparison(entries, is_rebalanced=is_rebalanced)

    def ranking(
        self,
        contrast: Hashable,
        progress: Progress | None = None,
        early: Early[pd.DataFrame] = None,
    ) -> pd.DataFrame:
        """Test which variables differ between the classes of this contrast."""

        def compute() -> pd.DataFrame:
            data, covariates = self.plan.data, self.plan.folds.covariates
            return rank_variables(
                as_frame(data),
                data.classes[data.y],
                self.data.groups,
                self.n_jobs,
                self.plan.seed,
                covariates=covariates.table if covariates else None,
                normalise=self.plan.measurement,
                contrast=contrast,
                progress=progress,
                early=early,
            )

        with serial_blas():
            return self.results.once(self.key("variables")._replace(choices=contrast), compute)

    def panel(self, progress: Progress | None = None) -> Panel | str:
        """Choose the panel, or say why there is none."""
        size, include = self.choices.panel_size, self.choices.panel_include
        check_request(self.plan.data.variables, size, include)

        def compute() -> Panel | str:
            # A panel is for all the classes, whichever of them the list sets against each other.
            is_binary = len(self.plan.data.classes) == 2
            if not self.ranking(self.contrast if is_binary else None, progress)["selected"].any():
                classes = "the classes" if is_binary else "all the classes taken together"
                return (
                    f"There is no panel, since no variable differs between {classes} at a false "
                    "discovery rate of 5%."
                )
            plan, point = self.plan, self.point_for_others
            given = plan.folds, point, self.data.label, plan.measurement, self.n_jobs, progress
            return choose_panel(
                *given, size, include, lambda search: self.once("panel search", search, *include)
            )

        return self.once("panel", compute, *((size, *include) if size or include else ()))

    def reliance(self, progress: Progress | None = None) -> pd.Series:
        """Sum the ensemble's own importances by variable. They are NaN if it has none."""
        data, own = self.plan.data, AutoRPClassifier | RPEnsembleClassifier
        shares = None
        if isinstance(self.model, str | Recipe) or isinstance(last_step(self.model), own):
            with suppress(ValueError):
                shares = self.once("reliance", lambda: reliance(self.estimator(progress), data))
        return pd.Series(shares, data.variables, float)

    def split_model(self, number: int) -> BaseEstimator:
        """Fit the model of one split of the cross-validation again."""
        votes = self.votes()
        return refit(self.plan.pipeline(self.model), votes.holdout, votes.folds, number)

    def importance(
        self, groups: Mapping[str, tuple[int, ...]] | None = None, progress: Progress | None = None
    ) -> Importance:
        """Test which variables or groups add to the others, if the model has shown skill."""
        data = self.plan.data
        names = (
            data.variables.rename("variable")
            if groups is None
            else pd.Index(list(groups), name="group")
        )

        def compute() -> Importance:
            if is_too_small(data.y, data.subjects):
                return untested(names, TOO_SMALL)
            if (result := self.evaluation(progress=progress)).warning:
                return untested(names, NO_SKILL)
            return measure_importance(result, self.split_model, groups, self.n_jobs, progress)

        if groups is None:
            return self.once("importance", compute)
        return self.once("group importance", compute, *groups.items())

    def explainer(self, split: int | None = None) -> Explainer:
        """Prepare Shapley values for the model of all rows, or for that of one split."""
        holdout = self.plan.holdout if split is None else self.votes().holdout

        def compute() -> Explainer:
            model = self.estimator() if split is None else self.split_model(split)
            rows = self.plan.data.rows if split is None else holdout.splits[split][0]
            return Explainer(model, holdout.data, rows, self.plan.seed)

        return self.once("explainer", compute, split)

    def estimator(self, progress: Progress | None = None) -> BaseEstimator:
        """Fit the pipeline to all rows. Auto reuses its members' cross-validated votes."""

        def compute() -> BaseEstimator:
            estimator, holdout = self.plan.pipeline(self.model, self.n_jobs), self.plan.holdout
            is_auto = isinstance(last_step(estimator), AutoRPClassifier) and not holdout.is_fresh
            if not is_auto:
                return refit(estimator, holdout, ())
            votes = self.votes(progress=progress)
            return refit(estimator, votes.holdout, votes.folds)

        return self.once("estimator", compute)

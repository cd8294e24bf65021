"""The object that every front end goes through."""

import os
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.analysis import models
from rpcore.analysis.added_value import added_value
from rpcore.analysis.choices import Choices, Model
from rpcore.analysis.explanations import of_new_samples
from rpcore.analysis.findings import gather
from rpcore.analysis.plan import Plan
from rpcore.analysis.results import Results
from rpcore.analysis.steps import Early, Steps
from rpcore.analysis.views import EnsembleViews
from rpcore.data.dataset import Dataset
from rpcore.data.labelled import seed_from
from rpcore.evaluation.comparison import CURRENT, METHODS, Comparison
from rpcore.evaluation.result import Evaluation
from rpcore.export.findings import Findings
from rpcore.importance.grouping import Groups, axis_positions, named_groups
from rpcore.inspection.samples import SampleCheck, technical_spread
from rpcore.panel.selection import Panel
from rpcore.parallel import Progress
from rpcore.planning.added_value import AddedValue
from rpcore.planning.learning_curve import SHARES, LearningCurve
from rpcore.prediction.model import FittedModel
from rpcore.prediction.new_samples import Samples, predict_samples
from rpcore.prediction.validation import Validation, validate_model
from rpcore.preparation.normalising import AS_MEASURED
from rpcore.storage.archive import reading, unpack, write_atomically
from rpcore.storage.project_file import Project, project_bytes
from rpcore.variables.table import reselect

FilePath = str | os.PathLike[str]


class Analysis:
    """A data set, the choices made about it, and the results that follow.

    Each result is computed when it is first asked for, and only once. Whatever is learned from
    data, from the samples' size factors to the threshold, is learned inside the training folds.

    Args:
        data: from `read_table`, `load_example` or `simulate`.
        model, choices: `Choices` says what each means. They are `positive`, `adjust_for`,
            `normalise`, `balance`, `costs`, `sensitivity`, `threshold`, `error_rate`, `level`,
            `contrast`, `panel_size`, `panel_include`, `baseline` and `interval_width`.
        test: other samples to measure the error on, in place of cross-validation.
        n_jobs: threads, or -1 for all. They never change a result.
        results: where results are kept, to share them with other analyses.

    Attributes:
        choices: the model, the seed and the other choices.
        validations: those made so far. The report and the project file hold them.

    Example:
        >>> analysis = Analysis(load_example("golub"))
        >>> analysis.evaluate().has_skill
        True
        >>> analysis.report("golub.html")

    Slow methods take `progress(done, total)`, which cancels by raising, and some take `early`,
    which is given each provisional result.
    """

    def __init__(
        self,
        data: Dataset,
        model: Model = "auto",
        *,
        test: Dataset | None = None,
        n_jobs: int | None = None,
        random_state: int | None = 0,
        results: Results | None = None,
        **choices: Any,
    ) -> None:
        if not isinstance(data, Dataset) or not isinstance(test, Dataset | None):
            raise TypeError(
                "data and test take a Dataset, which read_table makes of a file or a DataFrame."
            )
        seed = seed_from(None) if random_state is None else random_state
        chosen = Choices(model, random_state=seed, **choices)
        self.data, self.test, self.n_jobs = data, test, n_jobs
        self._choose(chosen, Plan.of(data, chosen.for_plan, test), results or Results())

    def _choose(self, choices: Choices, plan: Plan, results: Results) -> None:
        self.choices, self.plan = choices, plan
        self.steps = Steps(self.data, choices, plan, self.n_jobs, results)
        self.validations: list[Validation] = []

    def __repr__(self) -> str:
        n, p = self.plan.data.X.shape
        return (
            f"<Analysis of '{self.data.label}' in {self.data.name}: {n:,} × {p:,}, {self.method}>"
        )

    def with_choices(self, **changes: Any) -> Self:
        """Make another analysis of the same data. It shares the results that are still valid."""
        other, choices = copy(self), replace(self.choices, **changes)
        is_same = choices.for_plan == self.choices.for_plan
        plan = self.plan if is_same else Plan.of(self.data, choices.for_plan, self.test)
        other._choose(choices, plan, self.steps.results)
        return other

    @property
    def method(self) -> str:
        """The classifier, in words."""
        return self.steps.method

    @property
    def positive(self) -> object:
        """The class to detect. Of more than two, None unless it was chosen."""
        position = self.steps.point.positive
        return None if position is None else self.plan.data.classes.tolist()[position]

    @property
    def class_counts(self) -> pd.Series:
        return self.plan.data.class_counts

    @property
    def baseline(self) -> list[str]:
        """The chosen baseline's columns, and any covariates that are adjusted for."""
        covariates = self.plan.folds.covariates
        adjusted = [name for name in covariates.names if name not in covariates.batch_names]
        return list(dict.fromkeys([*self.choices.baseline, *adjusted]))

    @property
    def views(self) -> EnsembleViews:
        """What the ensemble sees: the results behind the method's figures."""
        return EnsembleViews(self.steps)

    def check(self) -> SampleCheck:
        """Look at the samples before any model: principal components, size factors and outliers."""
        return self.steps.sample_check()

    def evaluate(
        self,
        *,
        n_shuffles: int = 0,
        by_batch: bool = False,
        progress: Progress | None = None,
        early: Early[Evaluation] = None,
    ) -> Evaluation:
        """Measure the classifier on held-out samples. The result's `verdict` sums it up.

        Args:
            n_shuffles: how many times to repeat it with labels shuffled within their batches.
            by_batch: hold whole batches out, in place of random folds.
        """
        if by_batch and n_shuffles:
            raise ValueError("Shuffled labels are judged on random folds, not on whole batches.")
        result = self.steps.evaluation(CURRENT, "batches" if by_batch else "folds", progress, early)
        if not n_shuffles:
            return result
        return replace(result, shuffled_errors=self.steps.shuffled_errors(n_shuffles, progress))

    def variables(
        self, *, progress: Progress | None = None, early: Early[pd.DataFrame] = None
    ) -> pd.DataFrame:
        """Test which variables differ between the classes, as `rank_variables` does.

        `projection_importance` is added: each variable's share of the `feature_importances_` of
        the analysis's ensemble. So are `full_name` and `qc_spread` (in the QC pools), if known.
        """

        def annotated(table: pd.DataFrame) -> pd.DataFrame:
            table = reselect(table, self.choices.error_rate, self.choices.level).copy()
            if "full name" in self.data.variables:
                table.insert(0, "full_name", self.data.variables["full name"])
            if (spreads := technical_spread(self.data)) is not None:
                table["qc_spread"] = spreads
            return table.assign(projection_importance=np.nan)

        so_far = early and (lambda table: early(annotated(table)))
        table = annotated(self.steps.ranking(self.steps.contrast, progress, so_far))
        if early and self.steps.key("estimator") not in self.steps.results:
            early(table)
        return table.assign(projection_importance=self.steps.reliance(progress))

    def importance(
        self, groups: Groups | None = None, *, progress: Progress | None = None
    ) -> pd.DataFrame:
        """Test which variables add to the others, by the projected covariance measure.

        The test is that of Lundborg et al. (2024), made on each fold's held-out rows.

        Args:
            groups: test these in place of single variables: a column of `data.variables`, a GMT
                file, or a dict of each group's members. The table then has a row for each.

        Returns:
            A row for each variable, best first. `attrs["obstacle"]` says why, if none was tested.

            importance, low, high: the rise in log loss when it is redrawn given others, and a 95%
                interval.
            q_value, adds: its false discovery rate, and whether that is at most `level`.
            tested: the share of training folds in which it led. The others count as no rise.
            group: a name that it shares with any variables that were tested together with it.
        """
        variables = self.plan.data.variables
        named = None if groups is None else named_groups(groups, self.data, variables)
        return self.steps.importance(named, progress).at_error_rate(self.choices.level)

    def effects(self) -> pd.DataFrame:
        """Trace how the predicted `probability` of a `class` moves with each leading `variable`.

        A row is for one `value` (in log2 where the samples are normalised), or one `level` of a
        category. `slope` is that of the log odds, where they are about straight.
        """
        curves, classes = self.steps.importance().curves, self.plan.data.classes
        if len(classes) == 2:
            curves = curves[curves["class"] == self.steps.point.positive]
        curves = curves.assign(**{"class": classes[curves["class"]]})
        curves.attrs = {
            "is_log2": self.plan.measurement not in AS_MEASURED,
            "classes": classes.tolist(),
        }
        return curves

    def axis(self) -> pd.Series | None:
        """Return each variable's place, if they lie along an axis such as wavelength or time."""
        return axis_positions(self.plan.data.variables, self.plan.data.X)

    def explain(self, new: Samples, **options: Any) -> pd.DataFrame:
        """Explain each new sample's vote share, by a Shapley value for each variable.

        A row's pushes are towards the positive class or, of more than two, the predicted one. They
        add up to its share less `attrs["average"]`, each class's mean share in the training rows.
        A sample that `predict` withholds has none. The `options` are those of `predict`.
        """
        model, data = self.fitted_model(with_list=False), self.plan.data
        samples, found = of_new_samples(self.steps, model, new, **options)
        rows = [each.pushes if each else pd.Series(np.nan, data.variables) for each in found]
        table, averages = pd.DataFrame(rows, samples), self.steps.explainer().average.tolist()
        table.attrs["average"] = dict(zip(data.classes.tolist(), averages, strict=True))
        return table

    def panel(
        self,
        size: int | None = None,
        include: Sequence[Any] = (),
        *,
        progress: Progress | None = None,
    ) -> Panel | None:
        """Choose a few variables that classify by themselves. In noise there are none.

        Args:
            size: by default, the smallest that is about as good as any.
            include: variables that it must have. They count towards its size.
        """
        size = self.choices.panel_size if size is None else size
        include = include if len(include) else self.choices.panel_include
        found = self.with_choices(panel_size=size, panel_include=include).steps.panel(progress)
        if not isinstance(found, Panel):
            return None
        known = self.data.variables.get("full name", pd.Series()).reindex(found.table.index)
        return replace(found, full_names=known.dropna().to_dict())

    def panel_answer(self) -> str:
        """Describe the panel in a sentence, or say why there is none."""
        panel = self.panel()
        return panel.answer if panel else str(self.steps.panel())

    def panel_formula(self) -> str | None:
        """Write out the panel's score and threshold, if they can be worked out by hand."""
        panel = self.panel()
        return panel.formula(self.panel_model().threshold_in_use) if panel else None

    def added_value(
        self, baseline: Sequence[str] | None = None, *, progress: Progress | None = None
    ) -> AddedValue:
        """Measure what the variables add to these columns, and to any that are adjusted for."""
        chosen = self if baseline is None else self.with_choices(baseline=baseline)
        return added_value(chosen.steps, chosen.baseline, progress)

    def learning_curve(self, *, progress: Progress | None = None) -> LearningCurve:
        """Measure the error with fewer training subjects, and size a validation study."""
        schemes: dict[float, str | float] = {share: share for share in SHARES} | {1: "folds"}
        evaluation = partial(self.steps.evaluation, CURRENT, progress=progress)
        return LearningCurve({share: evaluation(scheme) for share, scheme in schemes.items()})

    def compare(
        self,
        methods: Sequence[str] | None = None,
        *,
        training_size: int | None = None,
        progress: Progress | None = None,
        early: Early[Comparison] = None,
    ) -> Comparison:
        """Compare this classifier with others, on the same folds, preparation and working point.

        Args:
            methods: by default, Auto and eighteen peers.
            training_size: train on random sets of so many rows, as the paper does.
        """
        methods = METHODS if methods is None else methods
        methods = [methods] if isinstance(methods, str) else methods
        if unknown := set(methods) - set(METHODS):
            raise ValueError(f"Unknown methods {sorted(unknown)}. Choose from {list(METHODS)}.")
        scheme = int(training_size) if training_size else "folds"
        return self.steps.comparison(methods, scheme, progress, early)

    def fitted_model(
        self, *, with_list: bool = True, progress: Progress | None = None
    ) -> FittedModel:
        """Fit the classifier to all samples, for `save_model`.

        Args:
            with_list: record the listed variables, so that a second cohort can test them again.
        """
        self.evaluate(progress=progress)
        return models.fitted_model(self.steps, self.variables() if with_list else None)

    def panel_model(self) -> FittedModel:
        """Return the panel's classifier, for `save_model`. It needs only the panel's variables."""
        if (panel := self.panel()) is None:
            raise ValueError(self.panel_answer())
        return models.panel_model(self.steps, panel)

    def predict(self, new: Samples, **options: Any) -> pd.DataFrame:
        """Classify the samples of a file, a DataFrame or a Dataset, as `predict_samples` does."""
        return predict_samples(self.fitted_model(with_list=False), new, **options)

    def validate(self, cohort: Samples, label: str | None = None, **options: Any) -> Validation:
        """Score the fitted model on a second, labelled cohort, as `validate_model` does."""
        result = validate_model(self.fitted_model(), cohort, label, n_jobs=self.n_jobs, **options)
        self.validations = [*(v for v in self.validations if not result.supersedes(v)), result]
        return result

    def findings(self, with_list: bool = True) -> Findings:
        """Gather the error, the variables, the panel, and any other results that are finished."""
        return gather(self, with_list)

    def report(self, path: FilePath, *, with_list: bool = True) -> None:
        """Write one HTML file that opens offline. It holds any comparison and validation."""
        write_atomically(path, self.report_html(with_list).encode())

    def report_html(self, with_list: bool = True) -> str:
        from rpcore.export.report import report_html  # so that Plotly loads only when it draws

        return report_html(self.findings(with_list))

    def to_bytes(self) -> bytes:
        """Return the content of the project file."""
        if isinstance(self.choices.model, BaseEstimator):  # it is stored as it was fitted
            self.steps.estimator()
        return project_bytes(self)

    def save(self, path: FilePath) -> None:
        """Write the data, the choices and the finished results to one file, without pickle."""
        write_atomically(path, self.to_bytes())

    @classmethod
    def from_bytes(
        cls, data: bytes, n_jobs: int | None = None, results: Results | None = None
    ) -> Self:
        """Open a project file that is in memory."""
        with reading("project"):
            project = Project.model_validate(unpack("project", data), context={})
            choices = project.keywords()
            analysis = cls(
                project.data, **choices, test=project.test, n_jobs=n_jobs, results=results
            )
            # Another release may detect otherwise, and the results are of what was detected then.
            then, now = project.detected, analysis.steps.detected
            analysis = analysis.with_choices(
                **{name: then[name] for name in now if then[name] != now[name]}
            )
            analysis.steps.restore(project.finished(analysis.plan.holdout))
            analysis.validations = project.validations
        return analysis

    @classmethod
    def load(cls, path: FilePath, n_jobs: int | None = None) -> Self:
        """Open a project file. What was finished is not computed again."""
        return cls.from_bytes(Path(path).read_bytes(), n_jobs)

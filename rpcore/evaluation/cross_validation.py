"""Every voter's vote in every split, so that a smaller B1 or another threshold needs no refit."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rpcore.data.resampling import Split
from rpcore.ensemble.recipe import Recipe
from rpcore.ensemble.threshold import Threshold, best_threshold, decide, mistake_weights, tally
from rpcore.evaluation.fitting import as_last_step_sees, fit_rows
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.result import Evaluation, gather
from rpcore.evaluation.settings import Settings
from rpcore.parallel import Progress, run_tasks


class Count(NamedTuple):
    """One split's shares. For Auto they are probabilities, and the training ones out of fold."""

    training_shares: np.ndarray
    training_classes: np.ndarray
    threshold: Threshold
    shares: np.ndarray
    recipe: Recipe  # for Auto, that of its leading member

    @property
    def predicted(self) -> np.ndarray:
        return decide(self.shares, self.threshold)


@dataclass(frozen=True, eq=False)
class Ballot:
    training_votes: np.ndarray
    training_classes: np.ndarray
    votes: np.ndarray
    recipe: Recipe

    def count(self, n_voters: int) -> Count:
        """Exactly what a fit with B1 = `n_voters` would have given."""
        y = self.training_classes
        k = int(y.max()) + 1
        training = tally(self.training_votes[:, :n_voters], k)
        threshold = best_threshold(training, y, mistake_weights(y, k))
        recipe = replace(self.recipe, n_estimators=n_voters)
        return Count(training, y, threshold, tally(self.votes[:, :n_voters], k), recipe)


def cast_ballot(
    recipe: Recipe, seed: int, holdout: Holdout, split: Split, n_jobs: int | None = None
) -> Ballot:
    model = fit_rows(recipe.estimator(seed, n_jobs), holdout.data, split[0])
    ensemble = model[-1]
    votes = ensemble.individual_votes(as_last_step_sees(model, holdout.data.table(split[1])))
    return Ballot(ensemble.training_votes_, ensemble.training_classes_, votes, recipe)


def _cast(settings: Settings, holdout: Holdout, n_jobs: int | None, split: Split) -> Ballot | Count:
    if settings.recipe:
        return cast_ballot(settings.recipe, settings.seed, holdout, split, n_jobs)
    auto = fit_rows(settings.estimator(n_jobs), holdout.data, split[0])
    shares, k = auto.predict_proba(holdout.data.table(split[1])), len(auto.classes_)
    plurality = 0.5 if k == 2 else np.full(k, 1 / k)
    return Count(auto.training_shares_, auto.training_classes_, plurality, shares, auto.leader_)


@dataclass(frozen=True, eq=False)
class Outcome:
    """The counts of all splits, and the evaluation that they add up to."""

    counts: list[Count]
    evaluation: Evaluation

    @property
    def recipes(self) -> list[Recipe]:
        return [count.recipe for count in self.counts]


@dataclass(frozen=True, eq=False)
class Election:
    holdout: Holdout
    ballots: list[Ballot | Count]

    def outcome(self, n_voters: int) -> Outcome:
        counts = [b.count(n_voters) if isinstance(b, Ballot) else b for b in self.ballots]
        return Outcome(counts, gather(self.holdout, [(c.predicted, c.shares) for c in counts]))


def hold_election(
    settings: Settings,
    holdout: Holdout,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Election:
    """Fit every split. The workers share the splits or, where there is only one, its blocks."""
    task = partial(_cast, settings, holdout, n_jobs if holdout.is_fresh else None)
    return Election(holdout, run_tasks(task, holdout.splits, n_jobs, progress))

import threading

import numpy as np
import pytest
from joblib import parallel_config

from rpcore import AutoRPClassifier, RPEnsembleClassifier
from rpcore.parallel import cancellable, run_tasks


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("estimator", [AutoRPClassifier, RPEnsembleClassifier])
def test_a_fit_stops_soon_after_the_check_raises(estimator, n_jobs):
    calls = []

    def check():
        calls.append(None)
        if len(calls) > 10:
            raise InterruptedError

    X, y = np.random.default_rng(0).normal(size=(40, 8)), np.arange(40) % 2
    with pytest.raises(InterruptedError), cancellable(check):
        estimator(n_jobs=n_jobs).fit(X, y)
    assert len(calls) < 50
    assert run_tasks(abs, [-1]) == [1]


def test_a_check_that_cannot_be_pickled_stays_in_its_process():
    lock = threading.Lock()
    with cancellable(lock.locked), parallel_config("loky"):
        assert run_tasks(abs, [-1, -2], 2) == [1, 2]

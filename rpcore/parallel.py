"""The one way to spread work over cores, or over a cluster when joblib is told of one."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[int, int], None]
"""Told (steps done, steps in all) after each step. It cancels the work by raising."""

_blas_lock = threading.Lock()
_blas_users = 0
_blas_limit: Any = None


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which must be loaded to be seen

    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, so that rounding does not depend on the number of cores.

    The limit is process-wide, so overlapping users are counted and the last one lifts it.
    """
    global _blas_users, _blas_limit
    with _blas_lock:
        if _blas_users == 0:
            _blas_limit = _thread_pools().limit(limits=1, user_api="blas")
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.restore_original_limits()


def _call_serially(function: Callable[[Item], Result], item: Item) -> Result:
    with serial_blas():
        return function(item)


def _on_threads(
    function: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None
) -> Iterator[Result]:
    """joblib looks for results only every 10 ms, which is a tenth of a whole fit."""
    if n_jobs == 0:
        raise ValueError("n_jobs must not be 0: use 1, or -1 for all cores.")
    n_threads = cpu_count() + 1 + n_jobs if n_jobs and n_jobs < 0 else n_jobs or 1
    if min(n_threads, len(items)) <= 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(n_threads) as pool:
        yield from pool.map(function, items)


def stream_tasks(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    n_jobs: int | None = None,
    *,
    local: bool = False,
) -> Iterator[Result]:
    """Yield `function(item)` in order. `local` tasks are too small to send to a cluster."""
    if local:
        return _on_threads(partial(_call_serially, function), items, n_jobs)
    runner = Parallel(n_jobs, prefer="threads", return_as="generator")
    return runner(delayed(_call_serially)(function, item) for item in items)


def run_tasks(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    n_jobs: int | None = None,
    progress: Progress | None = None,
    *,
    local: bool = False,
) -> list[Result]:
    """Collect `stream_tasks`, reporting progress."""
    results = []
    for result in stream_tasks(function, items, n_jobs, local=local):
        results.append(result)
        if progress:
            progress(len(results), len(items))
    return results

"""The one way to spread work over cores, or over a cluster when joblib is told of one."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[int, int], None]
"""Told (steps done, steps in all) after each step. It cancels the work by raising."""

_checks: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("checks", default=())
_blas_lock = threading.Lock()
_blas_limits: list[Any] = []  # one for each user, of which only the first holds a limit


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which must be loaded to be seen

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, so that rounding does not depend on the number of cores.

    The limit is process-wide, so overlapping users are counted and the last one lifts it.
    """
    with _blas_lock:
        _blas_limits.append(None if _blas_limits else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _blas_lock:
            if limit := _blas_limits.pop():
                limit.restore_original_limits()


@contextmanager
def cancellable(*checks: Callable[[], object]) -> Iterator[None]:
    """Call the checks before every task that is run inside the block, however deeply nested.

    One cancels the work by raising. Worker threads call them too, and often: they must be quick.
    """
    token = _checks.set(tuple(dict.fromkeys(_checks.get() + checks)))
    try:
        yield
    finally:
        _checks.reset(token)


def check_cancelled() -> None:
    """Let an enclosing `cancellable` stop a long loop that runs no tasks."""
    for check in _checks.get():
        check()


class _LocalChecks(tuple):
    """A caller's checks, which go with its tasks to other threads, but not to other processes."""

    def __reduce__(self) -> tuple[type, tuple]:
        return _LocalChecks, ()


def _run(function: Callable[[Item], Result], checks: _LocalChecks, item: Item) -> Result:
    with cancellable(*checks), serial_blas():
        check_cancelled()
        return function(item)


def stream_tasks(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    n_jobs: int | None = None,
    *,
    local: bool = False,
) -> Iterator[Result]:
    """Yield `function(item)` in order.

    `local` tasks are too small for a cluster, and for joblib, which looks for results only every
    10 ms. They run on a plain pool of threads.
    """
    if n_jobs == 0:
        raise ValueError("n_jobs must not be 0: use 1, or -1 for all cores.")
    task = partial(_run, function, _LocalChecks(_checks.get()))
    n_threads = cpu_count() + 1 + n_jobs if n_jobs and n_jobs < 0 else n_jobs or 1
    if not local:
        runner = Parallel(n_jobs, prefer="threads", return_as="generator")
        yield from runner(map(delayed(task), items))
    elif min(n_threads, len(items)) <= 1:
        yield from map(task, items)
    else:
        with ThreadPoolExecutor(n_threads) as pool:
            yield from pool.map(task, items)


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
        check_cancelled()
        if progress:
            progress(len(results), len(items))
    return results

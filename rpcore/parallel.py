"""The one way to spread work over cores, or over a cluster when joblib is told of one."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[int, int], None]
"""Told (steps done, steps in all) after each step. It cancels the work by raising."""

_checks: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("checks", default=())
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


@contextmanager
def cancellable(check: Callable[[], object]) -> Iterator[None]:
    """Call `check` before every task that is run inside the block, however deeply nested.

    It cancels the work by raising. Worker threads call it too, and often: it must be quick.
    """
    token = _checks.set((*_checks.get(), check))
    try:
        yield
    finally:
        _checks.reset(token)


def check_cancelled() -> None:
    """Let an enclosing `cancellable` stop a long loop that runs no tasks."""
    for check in _checks.get():
        check()


@dataclass(frozen=True)
class _Task:
    """A function that takes its caller's checks to other threads, but not to other processes."""

    function: Callable[[Any], Any]
    checks: tuple[Callable[[], object], ...] = ()

    def __call__(self, item: Any) -> Any:
        token = _checks.set(self.checks)
        try:
            check_cancelled()
            with serial_blas():
                return self.function(item)
        finally:
            _checks.reset(token)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return _Task, (self.function,)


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
    task = _Task(function, _checks.get())
    if local:
        return _on_threads(task, items, n_jobs)
    runner = Parallel(n_jobs, prefer="threads", return_as="generator")
    return runner(delayed(task.__call__)(item) for item in items)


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

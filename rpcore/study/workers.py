"""Worker processes that end with the one that started them, however it ends."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
from joblib import Parallel, delayed, parallel_config

WATCH_SECONDS = 0.2


def _follow(parent_id: int) -> None:
    """A killed parent cannot tell its workers, so each keeps watch."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _without_stderr() -> Iterator[None]:
    """Silence the file descriptor itself, which processes that start meanwhile inherit."""
    kept = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


@contextmanager
def local_processes(n_jobs: int) -> Iterator[None]:
    """Within the block, work for `n_jobs` runs in processes: small fits hold the GIL."""
    with parallel_config(backend="loky", initializer=_follow, initargs=(os.getpid(),)):
        # Ctrl-C reaches the workers too, and each would print a traceback. They are started
        # mute, and then reused. A task's exception still comes back to the caller.
        with _without_stderr():
            started = Parallel(n_jobs, return_as="generator")([delayed(int)()])
        list(started)
        yield

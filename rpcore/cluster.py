"""Points joblib, and so all parallel work, at a Dask scheduler."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from joblib import parallel_config

CONNECT_SECONDS = 3
WORKER_SECONDS = 30


@contextmanager
def use_scheduler(address: str | None) -> Iterator[None]:
    """Within the block, work with `n_jobs` None or -1 runs on the cluster. None changes nothing."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
        from distributed.client import FutureCancelledError
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise ValueError(
            'A scheduler needs Dask: install it with pip install "dask[distributed]".'
        ) from error

    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"No Dask scheduler answers at {address!r}. Check that `dask scheduler` is running "
            "and that the address has the form tcp://HOST:PORT."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise ValueError(
                f"The scheduler at {address} has no worker. Start one: dask worker {address}"
            ) from error
        try:
            with parallel_config(backend="dask", client=client, n_jobs=-1) as config:
                # Told of a single worker thread, joblib would run everything here instead.
                count = config["backend"].effective_n_jobs
                config["backend"].effective_n_jobs = lambda n_jobs: max(2, count(n_jobs))
                yield
        except FutureCancelledError as error:
            with silence_logging_cmgr(logging.CRITICAL):  # it logs its attempts to reconnect
                client.close()
            raise ConnectionError(f"The scheduler at {address} was lost midway.") from error

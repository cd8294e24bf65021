"""Finished results, by the key of everything that they depend on."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache

from rpcore.parallel import check_cancelled

Result = TypeVar("Result")

MOST_RESULTS = 200
POLL_SECONDS = 0.1


class Results:
    """A store of finished results. Analyses that share one share their work, on any threads.

    Args:
        limit, size_of: the results' total size at which the least recently used are dropped, and
            how to measure one. By default, each counts as 1.
    """

    def __init__(
        self, limit: float = MOST_RESULTS, size_of: Callable[[Any], float] | None = None
    ) -> None:
        self._finished: LRUCache[Hashable, Any] = LRUCache(limit, size_of)
        self._running: set[Hashable] = set()
        self._changed = threading.Condition()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Results, ()  # a lock cannot be copied to another process

    def __contains__(self, key: Hashable) -> bool:
        with self._changed:
            return key in self._finished

    def items(self) -> list[tuple[Any, Any]]:
        with self._changed:
            return list(self._finished.items())

    def keep(self, key: Hashable, result: object) -> None:
        """Store a result, unless its key has one already, or it alone is over the limit."""
        with self._changed:
            if self._finished.getsizeof(result) <= self._finished.maxsize:
                self._finished.setdefault(key, result)

    def once(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Return the result. It is computed only if no one has done so, or is doing so now."""
        while True:
            with self._changed:
                if key in self._finished:
                    return self._finished[key]
                if key not in self._running:
                    self._running.add(key)
                    break
                self._changed.wait(POLL_SECONDS)
            check_cancelled()  # it may wait for its turn, so it must not hold the lock
        try:
            result = compute()
            self.keep(key, result)
            return result
        finally:
            with self._changed:
                self._running.remove(key)
                self._changed.notify_all()

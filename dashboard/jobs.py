"""Background work that outlives a click or a change of page. Nothing here touches Streamlit."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from rpcore.parallel import Progress

KEPT = 3  # results of each name, so that memory stays level

Work = Callable[[Progress], Any]
"""Returns its result, or an iterator of ever better ones."""


class Cancelled(Exception):
    pass


class Job:
    def __init__(self, work: Work, size: int, is_wanted: Callable[[], bool]) -> None:
        self._is_wanted = is_wanted
        self.size = size
        self.value: Any = None
        self.error: str | None = None
        self.share_done = 0.0
        self.started = time.monotonic()
        self.is_cancelled = False
        self._ended = threading.Event()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _report(self, done: int, total: int) -> None:
        if not self._is_wanted():
            self.cancel()
        if self.is_cancelled:
            raise Cancelled
        self.share_done = done / total

    def _run(self, work: Work) -> None:
        try:
            result = work(self._report)
            for self.value in result if isinstance(result, Iterator) else [result]:
                if self.is_cancelled:
                    break
        except Cancelled:
            pass
        except (ValueError, MemoryError) as error:
            self.error = str(error)
        except Exception as error:
            logging.exception("A background job failed")
            self.error = f"This could not be computed, through a fault in rpcore: {error!r}"
        finally:
            self._ended.set()

    @property
    def is_running(self) -> bool:
        return not self._ended.is_set() and not self.is_cancelled

    @property
    def has_result(self) -> bool:
        return self._ended.is_set() and not self.is_cancelled and self.error is None

    def wait(self, seconds: float) -> None:
        self._ended.wait(seconds)

    def cancel(self) -> None:
        """The work stops at its next report."""
        self.is_cancelled = self.is_cancelled or not self._ended.is_set()


class Jobs:
    """One browser's jobs, by name and by the key of everything that the result depends on."""

    def __init__(self, is_present: Callable[[], bool]) -> None:
        self._by_name: dict[str, dict[Hashable, Job]] = defaultdict(dict)
        self._is_present = is_present  # work for a closed tab would only slow the others

    def __iter__(self) -> Iterator[Job]:
        return (job for jobs in self._by_name.values() for job in jobs.values())

    def find(self, name: str, key: Hashable, size: int = 0) -> Job | None:
        """A job of a larger size serves too."""
        jobs = self._by_name[name]
        if key not in jobs or jobs[key].size < size:
            return None
        jobs[key] = jobs.pop(key)  # most recently used last
        return jobs[key]

    def start(self, name: str, key: Hashable, work: Work, size: int = 0) -> Job:
        """Unfinished work of the same name is out of date, and gives way."""
        jobs = self._by_name[name]
        for old_key, job in list(jobs.items()):
            job.cancel()
            if old_key == key or not job.has_result:
                del jobs[old_key]
        for old_key in list(jobs)[: 1 - KEPT]:
            del jobs[old_key]
        jobs[key] = Job(work, size, self._is_present)
        return jobs[key]

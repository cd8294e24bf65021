"""Background work that outlives a click or a change of page. Nothing here touches Streamlit."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any

from rpcore.parallel import cancellable
from state.classroom import Turns

TRUSTED_AFTER = 2.0  # seconds of measured progress, before a time left is given


class Cancelled(Exception):
    """Ends the work of a job that no one wants any more."""


class Job:
    """Runs `work(job)` on a thread for as long as someone is among its `owners`.

    The work passes `job.progress` and `job.early` to the library.
    """

    def __init__(self, work: Callable[["Job"], Any], owner: Hashable) -> None:
        self.owners = {owner}
        self.value: Any = None  # the latest early result, and in the end the result
        self.n_early = 0
        self.error: str | None = None
        self.share_done = 0.0
        self.is_cancelled = False
        self._first_report: tuple[float, float] | None = None
        self.seconds_left: float | None = None
        self._ended, self._turns = threading.Event(), Turns()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _check(self) -> None:
        self.is_cancelled = self.is_cancelled or not self.owners
        if self.is_cancelled:
            raise Cancelled
        self._turns.take()

    def progress(self, done: int, total: int) -> None:
        """Note the share done. The pace leaves out the time until the first report."""
        self._check()
        now, share = time.monotonic(), min(done / max(total, 1), 1.0)
        self._first_report = since, first = self._first_report or (now, share)
        if share > max(first, self.share_done) and now - since > TRUSTED_AFTER:
            self.seconds_left = (now - since) * (1 - share) / (share - first)
        self.share_done = share

    def early(self, value: Any) -> None:
        self._check()
        self.value = value
        self.n_early += 1
        self._turns.step_back()

    def _run(self, work: Callable[["Job"], Any]) -> None:
        """Do the work, and keep any failure as a sentence for the page."""
        try:
            with cancellable(self._check):
                self.value = work(self)
        except Cancelled:
            pass
        except ValueError as error:
            self.error = str(error)
        except MemoryError:
            self.error = "There is not enough memory for this. Try fewer rows or variables."
        except Exception as error:
            logging.exception("A background job failed")
            self.error = f"This could not be computed, through a fault in rpcore: {error!r}"
        finally:
            self._turns.leave()
            self._ended.set()

    @property
    def is_running(self) -> bool:
        return not self._ended.is_set()

    def wait(self, seconds: float) -> bool:
        return self._ended.wait(seconds)

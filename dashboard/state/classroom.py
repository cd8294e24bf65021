"""The bounds of a dashboard that a whole class shares. Nothing here touches Streamlit."""

import os
import threading
import time
from dataclasses import dataclass

from rpcore.cli.dashboard import CLASSROOM_VARIABLE

N_CORES = int(os.environ.get(CLASSROOM_VARIABLE, 0))
IS_OPEN = N_CORES > 0
LARGEST_TABLE = 1000, 10_000, 3_000_000  # rows, variables and cells: all that the lessons need
TURN_SECONDS = 0.3
# The rest are CPU seconds of one job.
MOST_SECONDS = 90
FIRST_SECONDS = 0.6  # are given in order of arrival: shared evenly, every picture would be late
PICTURE_SECONDS = 3  # a job that shows an early picture yields as if it had used these
IDLE_SECONDS = 0.002  # a turn that uses less was spent waiting for another job's result

_changed = threading.Condition()
_queue: list["Turns"] = []


def is_crowded() -> bool:
    """Whether someone is queueing for a first picture."""
    return any(each.is_waiting and each.used < FIRST_SECONDS for each in _queue.copy())


@dataclass(eq=False)
class Turns:
    """One job's share of the cores. Whichever job has used them least goes next.

    So a new figure never waits behind long work. A turn lapses by itself, since a job that is
    inside a library cannot hand it back.
    """

    used: float = 0.0
    clock: float = 0.0  # its thread's CPU time, when its last turn began
    ends: float = 0.0
    is_waiting: bool = False

    def _is_next(self) -> bool:
        now = time.monotonic()
        waiting = (each for each in _queue if each.is_waiting)
        is_free = sum(each.ends > now for each in _queue) < N_CORES
        return is_free and self is min(waiting, key=lambda each: max(each.used, FIRST_SECONDS))

    def take(self) -> None:
        """Return at once during this job's turn, and otherwise when its next one begins."""
        if not IS_OPEN or time.monotonic() < self.ends:
            return
        spent = time.thread_time() - self.clock
        self.used += spent if spent > IDLE_SECONDS or not self.clock else TURN_SECONDS
        if time.thread_time() > MOST_SECONDS:
            raise ValueError("This is too much work for a shared dashboard. Lower n, p, B1 or B2.")
        with _changed:
            self.is_waiting = True
            _queue.extend({self} - set(_queue))
            _changed.notify_all()
            while not self._is_next():
                _changed.wait(TURN_SECONDS)
            self.is_waiting, self.ends = False, time.monotonic() + TURN_SECONDS
            self.clock = time.thread_time()
            _changed.notify_all()

    def step_back(self) -> None:
        """There is a picture now, and others may have none."""
        if self.used < PICTURE_SECONDS:
            self.used, self.ends = PICTURE_SECONDS, 0.0

    def leave(self) -> None:
        with _changed:
            if self in _queue:
                _queue.remove(self)
            _changed.notify_all()

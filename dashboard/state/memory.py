"""All that the server remembers, and its bounds. Nothing here touches Streamlit or the disk."""

import ctypes
import gc
import sys
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import psutil

from rpcore.analysis.results import Results
from rpcore.data.reading import Upload
from state.jobs import Job
from uploading.files import Files

MOST_BYTES = psutil.virtual_memory().total // 4  # of all results, and again of all files
MOST_SHARED_BYTES = 500_000_000  # simulated data and examples are quick to compute again
RELOAD_SECONDS = 5  # a tab that is gone for longer was closed, and its work stops
RESULTS_KEPT_SECONDS = 20  # once no open tab shows them: enough for the slowest reload
FILES_KEPT_SECONDS = 12 * 3600
TIDY_SECONDS = 2
RESULTS_IN_A_STORE = 1000
LARGE_BYTES = 50_000
_NOT_OWNED = type, ModuleType, FunctionType, Results

Address = dict[str, list[str]]


class Accepted(NamedTuple):
    """The latest study that could be used, to go back to."""

    files: Files
    choices: Address


@dataclass(eq=False)
class Store:
    """Finished results and running jobs: everyone's, or those of one browser's files."""

    results: Results = field(default_factory=lambda: Results(RESULTS_IN_A_STORE))
    running: dict[Hashable, Job] = field(default_factory=dict)
    files: Files = field(default_factory=Files)
    choices: Address = field(default_factory=dict)  # they name what is in the files
    dropped: tuple[str, tuple[Upload, ...]] | None = None  # a slot, and files that await a role
    accepted: Accepted | None = None
    messages: list[str] = field(default_factory=list)
    is_new: bool = True
    last_seen: float = field(default_factory=time.monotonic)
    n_bytes: int = 0  # of the results, as last weighed
    _weighed: set[int] = field(default_factory=set)

    def job(self, key: Hashable, work: Callable[[Job], Any], owner: Hashable) -> Job:
        """Join the job that is computing this, or start one."""
        results = self.results
        with _lock:
            job = self.running.get(key)
            if job is None or job.is_cancelled or not job.is_running or not job.owners:
                job = Job(lambda job: results.once(key, partial(work, job)), owner)
                self.running[key] = job
            job.owners.add(owner)
        return job

    def go_back(self) -> None:
        if self.accepted:
            (self.files, self.choices), self.messages = self.accepted, []

    def forget_results(self) -> None:
        self.results, self.n_bytes, self._weighed = Results(RESULTS_IN_A_STORE), 0, set()

    def keep_within(self, most_bytes: int) -> bool:
        """Forget ended jobs, and all results if they weigh more than this. True if those went."""
        with _lock:
            self.running = {key: job for key, job in self.running.items() if job.is_running}
        for key, result in self.results.items():
            if hash(key) not in self._weighed:
                self._weighed.add(hash(key))
                self.n_bytes += size_of((key, result), self._weighed)
        if is_over := self.n_bytes > most_bytes:
            self.forget_results()
        return is_over


@dataclass(eq=False)
class Request:
    """A tab's wish for a result. `settings` are the controls under which it was last made."""

    key: Hashable
    job: Job
    settings: Hashable = None
    is_stopped: bool = False
    is_finished: bool = False  # when the page asked


@dataclass(eq=False)
class Tab:
    """What one browser tab is showing. Once it is closed, it holds nothing large."""

    secret: str
    is_open: Callable[[], bool]
    end_session: Callable[[], None] = lambda: None
    address: Address = field(default_factory=dict)
    page: str | None = None
    outdated: list[tuple[float, Address]] = field(default_factory=list)
    requests: dict[str, Request] = field(default_factory=dict)
    widgets: dict[str, tuple[int, Any, object]] = field(default_factory=dict)
    asked: set[str] = field(default_factory=set)  # in this run of the script
    # Downloads by name and content, with when their button went, or None while it is drawn.
    offered: dict[tuple[str, bytes], float | None] = field(default_factory=dict)
    shown: Any = None  # a `current.Shown`
    reading: Any = None  # a `reading.Reading`
    seed: int = 0
    n_drops: int = 0
    last_seen: float = field(default_factory=time.monotonic)

    @property
    def owner(self) -> tuple[str, str]:
        """A browser has several sets of files if its tabs show different ones."""
        return self.secret, self.address.get("file", [""])[-1]

    def release(self, name: str) -> None:
        if request := self.requests.pop(name, None):
            request.job.owners.discard(self)

    def close(self) -> None:
        for name in list(self.requests):
            self.release(name)
        self.shown = self.reading = None
        self.offered = {}
        self.end_session()


SHARED = Store()
_private: dict[tuple[str, str], Store] = {}
_tabs: set[Tab] = set()
_lock = threading.RLock()


def private_store(tab: Tab, number: int | None = None) -> Store:
    owner = tab.owner if number is None else (tab.secret, str(number))
    with _lock:
        _tabs.add(tab)
        if owner not in _private:
            _private[owner] = Store()
        return _private[owner]


def number_of_its_own(tab: Tab) -> int | None:
    """Return a new "file" for the address, if another open tab is showing this tab's files."""
    with _lock:
        others = (each for each in _tabs - {tab} if each.owner == tab.owner and each.is_open())
        if not any(each.shown and each.shown.store is not SHARED for each in others):
            return None
        return next(n for n in count(2) if (tab.secret, str(n)) not in _private)


def size_of(root: object, weighed: set[int]) -> int:
    """Count the bytes that an object keeps alive, except large parts that were `weighed` before."""
    seen, waiting, total = set(), [root], 0
    while waiting:
        item = waiting.pop()
        if id(item) in seen or id(item) in weighed or isinstance(item, _NOT_OWNED):
            continue
        seen.add(id(item))
        if hasattr(type(item), "__array_interface__"):  # an array counts only values that it owns
            waiting.append(getattr(item, "base", None))
        is_frame = type(item).__module__.startswith("pandas")  # it would count its arrays again
        size = 0 if is_frame else sys.getsizeof(item)
        if size > LARGE_BYTES:
            weighed.add(id(item))
        total += size
        waiting += gc.get_referents(item)
    return total


def _close_tabs(now: float) -> bool:
    """Let go of the tabs that have been closed, and tell whether there were any."""
    for tab in _tabs:
        if tab.is_open():
            tab.last_seen = now
            if tab.owner in _private:
                _private[tab.owner].last_seen = now
    closed = [tab for tab in _tabs if now - tab.last_seen > RELOAD_SECONDS]
    for tab in closed:
        tab.close()
        _tabs.remove(tab)
    return bool(closed)


def tidy() -> bool:
    """Stop closed tabs' work, and forget the oldest until the rest fits. True if anything went."""
    now = time.monotonic()
    with _lock:
        has_freed = _close_tabs(now)
        latest_first = sorted(_private.items(), key=lambda item: -item[1].last_seen)
    has_freed |= SHARED.keep_within(MOST_SHARED_BYTES)
    results = files = 0
    for owner, store in latest_first:
        away = now - store.last_seen
        has_freed |= store.keep_within(MOST_BYTES - results if away < RESULTS_KEPT_SECONDS else 0)
        results, files = results + store.n_bytes, files + store.files.n_bytes
        if away > (RELOAD_SECONDS if files > MOST_BYTES else FILES_KEPT_SECONDS):
            with _lock:
                del _private[owner]
    return has_freed


def _give_back() -> None:
    """Return freed memory to the system. Left alone, glibc would keep it for later use."""
    gc.collect()
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)


def _keep_tidy() -> None:
    has_freed = False
    while True:
        time.sleep(TIDY_SECONDS)
        if has_freed:  # a round later, when the closed tabs' sessions have ended
            _give_back()
        has_freed = tidy()


threading.Thread(target=_keep_tidy, daemon=True).start()

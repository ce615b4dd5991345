"""Spreads long work over the machine's cores, and shows its progress."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from typing import Self, TypeVar

import click

from runner.base.problems import InputError, refuse
from runner.privacy.site_patterns import active_patterns, use_patterns

T = TypeVar("T")
R = TypeVar("R")

MOST_WORKERS = 8


@contextmanager
def progress(label: str, total: int, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """A bar on stderr, where that is a terminal. Call what it yields with each step's size."""
    if not (shown and sys.stderr.isatty()):
        yield lambda _: None
        return
    step = max(1, total // 200)
    with click.progressbar(length=total, label=label, file=sys.stderr, update_min_steps=step) as bar:
        yield bar.update
        bar.update(total)


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(MOST_WORKERS, usable or 1)


def start_worker(patterns: tuple[str, ...] = ()) -> None:
    use_patterns(patterns or active_patterns())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG: a killed command leaves no worker.
        if (parent := multiprocessing.parent_process()) and parent.pid != os.getppid():
            os._exit(1)  # It was killed before that took hold.


def killed() -> InputError:
    return refuse("", "a worker process was killed", "Check the free memory, and try again.", code="system")


class Workers:
    """A pool of processes. On Linux it forks, so no other thread may be at work when it is first used."""

    def __init__(self, worthwhile: bool) -> None:
        self._pool = None
        if worthwhile and cores() > 1:
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            self._pool = ProcessPoolExecutor(cores(), context, start_worker, (active_patterns(),))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        if isinstance(error, BrokenProcessPool):
            raise killed() from None

    def start(self, function: Callable[[], R]) -> Callable[[], R]:
        """Begins `function` on another core. Call what is returned for its result."""
        if self._pool is None:
            return function
        future: Future[R] = self._pool.submit(function)
        return future.result

    def map(self, function: Callable[[T], R], items: Sequence[T], label: str) -> list[R]:
        """`function` of each item, in order."""
        return self.start_map(function, items, label)()

    def each(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Like `map`, for more than fits in memory: only a few items are under way at a time."""
        pending: deque[Callable[[], R]] = deque()
        for item in items:
            pending.append(self.start(partial(function, item)))
            if len(pending) > 4 * cores():
                yield pending.popleft()()
        yield from (result() for result in pending)

    def start_map(self, function: Callable[[T], R], items: Sequence[T], label: str) -> Callable[[], list[R]]:
        """Begins `map` on other cores. Call what is returned for its results."""
        chunk = max(1, len(items) // (cores() * 32))
        pending = self._pool.map(function, items, chunksize=chunk) if self._pool else map(function, items)

        def collect() -> list[R]:
            results = []
            with progress(label, len(items), shown=self._pool is not None) as advance:
                for result in pending:
                    results.append(result)
                    advance(1)
            return results

        return collect

"""Spreads long work over the machine's cores, and shows its progress."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Self, TypeVar

import click

T = TypeVar("T")
R = TypeVar("R")

MOST_WORKERS = 8


@contextmanager
def progress(label: str, total: int, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """A bar on stderr, where that is a terminal. Call what it yields with each step's size."""
    hidden = not (shown and sys.stderr.isatty())
    step = max(1, total // 200)
    with click.progressbar(
        length=total, label=label, file=sys.stderr, hidden=hidden, update_min_steps=step
    ) as bar:
        yield bar.update
        bar.update(total)


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(MOST_WORKERS, usable or 1)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG: a killed command leaves no worker.


@contextmanager
def forked(function: Callable[[], R], worthwhile: bool) -> Iterator[Callable[[], R]]:
    """Begins `function` in a copy of this process, so that nothing it reads needs to be pickled.

    Call what this yields for the result. Where forking is unsafe or no gain, that runs `function` here.
    """
    if not (worthwhile and cores() > 1 and sys.platform == "linux"):
        yield function
        return
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work() -> None:
        _start_worker()
        try:
            sender.send(function())
        except Exception as error:
            error.add_note(traceback.format_exc())
            sender.send(error)

    def result() -> R:
        outcome: R | Exception = receiver.recv()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    process = context.Process(target=work)
    with sender:  # Closed here, so that the copy's death ends the wait for it.
        process.start()
    with receiver:
        try:
            yield result
        finally:
            process.kill()
            process.join()


class Workers:
    """A pool of processes. On Linux it forks, so no other thread may be at work when it is first used."""

    def __init__(self, worthwhile: bool, most: int = MOST_WORKERS) -> None:
        self._pool = None
        if worthwhile and cores() > 1:
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            self._pool = ProcessPoolExecutor(min(most, cores()), context, _start_worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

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

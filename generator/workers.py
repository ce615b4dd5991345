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
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Self, TypeVar

import click

from runner.records.problems import InputError, refuse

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


def in_forks(steps: Sequence[Callable[[], R]], label: str, worthwhile: bool) -> list[R]:
    """The result of each step. Copies of this process share them out, so nothing they read is pickled.

    No other thread may be at work. Where forking is unsafe or no gain, they all run here.
    """
    if not (worthwhile and cores() > 1 and sys.platform == "linux"):
        return [step() for step in steps]
    context = multiprocessing.get_context("fork")
    taken = context.Value("i", 0)

    def take_steps() -> Iterator[tuple[int, R]]:
        while True:
            with taken.get_lock():
                number, taken.value = taken.value, taken.value + 1
            if number >= len(steps):
                return
            yield number, steps[number]()

    def work(sender: Connection) -> None:
        _start_worker()
        try:
            sender.send(dict(take_steps()))
        except Exception as error:
            error.add_note(traceback.format_exc())
            sender.send(error)

    with ExitStack() as stack:
        receivers = []
        for _ in range(cores() - 1):
            receiver, sender = context.Pipe(duplex=False)
            with sender:  # Closed here, so that the copy's death ends the wait for it.
                (process := context.Process(target=work, args=(sender,))).start()
            stack.callback(process.join)
            stack.callback(process.kill)
            receivers.append(stack.enter_context(receiver))
        results: dict[int, R] = {}
        with progress(label, len(steps)) as advance:
            for number, result in take_steps():
                advance(number - max(results, default=-1))
                results[number] = result
            for receiver in receivers:
                results |= _received(receiver)
    return [results[number] for number in range(len(steps))]


def _killed() -> InputError:
    return refuse("", "a worker process was killed", "Check the free memory, and try again.")


def _received(receiver: Connection) -> Any:
    try:
        outcome = receiver.recv()
    except EOFError:
        raise _killed() from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


class Workers:
    """A pool of processes. On Linux it forks, so no other thread may be at work when it is first used."""

    def __init__(self, worthwhile: bool) -> None:
        self._pool = None
        if worthwhile and cores() > 1:
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            self._pool = ProcessPoolExecutor(cores(), context, _start_worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        if isinstance(error, BrokenProcessPool):
            raise _killed() from None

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

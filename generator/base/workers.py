"""Spreads long work over the machine's cores, and shows its progress."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from math import ceil
from typing import TypeVar

import click

from runner.base.problems import refuse
from runner.privacy.site_patterns import active_patterns, use_patterns

T = TypeVar("T")
R = TypeVar("R")

MOST_WORKERS = 8
_LARGEST_BATCH, _FEWEST_BATCHES = 32, 64


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Draws a bar on stderr, where that is a terminal. Call what it yields with the size of each step."""
    with click.progressbar(length=total, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield bar.update


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(MOST_WORKERS, usable or 1)


def in_parallel(function: Callable[[T], R], items: Sequence[T], label: str, fewest: int = 40) -> Iterator[R]:
    """Yields `function` of each item, in order. With less than `fewest` items, no process is started.

    Many items go to the workers in batches. Only a few batches are under way at a time, so the results need
    not all fit in memory.
    """
    if len(items) < fewest or cores() == 1:
        yield from map(function, items)
        return
    size = min(_LARGEST_BATCH, ceil(len(items) / _FEWEST_BATCHES))
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(cores(), context, start_worker, (active_patterns(),))
    pending: deque[Future[list[R]]] = deque()
    try:
        with progress(label, len(items)) as advance:
            for start in range(0, len(items), size):
                pending.append(pool.submit(_each, function, items[start : start + size]))
                while pending and (len(pending) > 3 * cores() or start + size >= len(items)):
                    yield from (results := pending.popleft().result())
                    advance(len(results))
    except BrokenProcessPool:
        remedy = "Check the free memory, and try again."
        raise refuse("", "a worker process was killed", remedy, code="system") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _each(function: Callable[[T], R], batch: Sequence[T]) -> list[R]:
    return [function(item) for item in batch]


def start_worker(patterns: tuple[str, ...] = ()) -> None:
    """Leaves Ctrl-C to the command, and ends this process when the command ends, even if it is killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    use_patterns(patterns)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()

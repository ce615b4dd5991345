"""Hands work to copies of this process, so that nothing they read is pickled.

No other thread may be at work when one is made. Where forking is unsafe or no gain, the work is done here.
"""

import multiprocessing
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from generator.base.workers import cores, killed, progress, start_worker

R = TypeVar("R")


def in_forks(steps: Sequence[Callable[[], R]], label: str, worthwhile: bool) -> list[R]:
    """The result of each step. This process and its copies share them out."""
    if not (worthwhile and _can_fork()):
        return [step() for step in steps]
    taken = multiprocessing.get_context("fork").Value("i", 0)

    def take_steps() -> Iterator[tuple[int, R]]:
        while True:
            with taken.get_lock():
                number, taken.value = taken.value, taken.value + 1
            if number >= len(steps):
                return
            yield number, steps[number]()

    with ExitStack() as stack:
        copies = [stack.enter_context(_fork(lambda: dict(take_steps()))) for _ in range(cores() - 1)]
        results: dict[int, R] = {}
        with progress(label, len(steps)) as advance:
            for number, result in take_steps():
                advance(number - max(results, default=-1))
                results[number] = result
            for copy in copies:
                results |= _received(copy)
    return [results[number] for number in range(len(steps))]


def meanwhile(work: Callable[[], R], chore: Callable[[], object], worthwhile: bool) -> R:
    """The result of `work`, which a copy does while this process does a `chore` that could also wait."""
    if not (worthwhile and _can_fork()):
        return work()
    with _fork(work) as copy:
        chore()
        result: R = _received(copy)
        return result


def _can_fork() -> bool:
    return cores() > 1 and sys.platform == "linux"


@contextmanager
def _fork(work: Callable[[], object]) -> Iterator[Connection]:
    """The line to a copy, over which it sends what `work` returns or raises. It ends with the block."""

    def run() -> None:
        start_worker()
        try:
            theirs.send(work())
        except Exception as error:
            error.add_note(traceback.format_exc())
            theirs.send(error)

    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    with ours:
        with theirs:  # Closed here, so that the copy's death ends the wait for it.
            (process := context.Process(target=run)).start()
        try:
            yield ours
        finally:
            process.kill()
            process.join()


def _received(line: Connection) -> Any:
    try:
        outcome = line.recv()
    except EOFError:
        raise killed() from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome

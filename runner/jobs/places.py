"""Where episodes are played: in threads on this machine, or on the workers of a Dask cluster."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace

from runner.failures import Misconfigured
from runner.jobs import hardware
from runner.jobs.episode import Order, Played, Refused, play
from runner.plan import IDENTICAL
from runner.sandboxes import SANDBOXES


@dataclass(frozen=True)
class Place:
    submit: Callable[[Order], Future[Played | Refused]]
    hardware: str | None
    """What every episode must run on, if the plan cares."""


def inspect(kinds: set[str]) -> tuple[str, str | None]:
    """This machine's hardware, and why it cannot start these kinds of sandbox, if it cannot."""
    try:
        for name in sorted(kinds):
            SANDBOXES[name].check()
    except Misconfigured as error:
        return hardware.describe(), str(error)
    return hardware.describe(), None


def choose(machines: dict[str, tuple[str, str | None]], wanted: str | None) -> tuple[list[str], str | None]:
    """The machines that can do the job, and the hardware that it is held to."""
    able = {name: own for name, (own, trouble) in machines.items() if trouble is None}
    if not able:
        raise Misconfigured(next(trouble for _, trouble in machines.values() if trouble))
    if wanted == IDENTICAL:
        wanted = Counter(able.values()).most_common(1)[0][0]
    if not (chosen := [name for name, own in able.items() if wanted in (None, own)]):
        raise Misconfigured(f"the job needs the hardware {wanted!r}, not {next(iter(able.values()))!r}")
    return chosen, wanted


@contextmanager
def this_machine(kinds: set[str], wanted: str | None) -> Iterator[Place]:
    def submit(order: Order) -> Future[Played | Refused]:
        future: Future[Played | Refused] = Future()

        def work() -> None:
            try:
                future.set_result(play(order))
            except BaseException as error:
                future.set_exception(error)

        # A pool would hold up Ctrl-C until every episode ended. Sandboxes go when the process does.
        threading.Thread(target=work, daemon=True).start()
        return future

    yield Place(submit, choose({"here": inspect(kinds)}, wanted)[1])


@contextmanager
def cluster(address: str, kinds: set[str], wanted: str | None) -> Iterator[Place]:
    """Tasks travel with their orders and results come back the same way, so no disk is shared."""
    from distributed import Client

    try:
        client = Client(address, timeout=30, set_as_default=False)  # type: ignore[no-untyped-call]
        client.wait_for_workers(1, timeout=600)
    except (OSError, ValueError) as error:
        raise Misconfigured(f"the cluster cannot be used ({error})") from None
    with client:
        machines = client.run(inspect, kinds)
        chosen, required = choose(machines, wanted)
        # Workers that join later are welcome, unless some are already known not to fit.
        only = chosen if len(chosen) < len(machines) else None
        executor = client.get_executor(pure=False, workers=only)  # type: ignore[no-untyped-call]
        yield Place(lambda order: executor.submit(play, replace(order, secrets={})), required)

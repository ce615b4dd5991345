"""An executor plays episodes in threads on this machine, or on the workers of a Dask cluster."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from runner.failures import Misconfigured
from runner.jobs.episode import PlannedEpisode, PlayResult, play
from runner.jobs.hardware import choose, inspect


@dataclass(frozen=True)
class Executor:
    submit: Callable[[PlannedEpisode], Future[PlayResult]]
    hardware: str | None
    """Every episode must run on this hardware, if the plan cares."""


@contextmanager
def this_machine(
    kinds: set[str], wanted: str | None, player: Callable[[PlannedEpisode], PlayResult] | None = None
) -> Iterator[Executor]:
    def submit(planned: PlannedEpisode) -> Future[PlayResult]:
        future: Future[PlayResult] = Future()

        def work() -> None:
            try:
                future.set_result((player or play)(planned))
            except BaseException as error:
                future.set_exception(error)

        # A pool would hold up Ctrl-C until every episode ended. Sandboxes go when the process does.
        threading.Thread(target=work, daemon=True).start()
        return future

    yield Executor(submit, choose({"here": inspect(kinds)}, wanted)[1])


@contextmanager
def cluster(address: str, kinds: set[str], wanted: str | None) -> Iterator[Executor]:
    """Tasks and results travel through the scheduler, so no disk is shared."""
    from distributed import Client

    from runner.jobs.remote_spending import RemoteSpending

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
        pool = client.get_executor(pure=False, workers=only)  # type: ignore[no-untyped-call]
        with closing(RemoteSpending(client, pool)) as remote:
            yield Executor(lambda planned: remote.submit(replace(planned, secrets={})), required)

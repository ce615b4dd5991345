"""Lets episodes on a Dask cluster tell the job what each reply cost, and hear whether they may go on."""

import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

import distributed

from runner.jobs.episode import PlannedEpisode, PlayResult, play

_SECONDS_TO_ANSWER = 120
_dask: Any = distributed  # Its queues have no types.


class RemoteSpending:
    """All episodes put their charges into one queue, and each has a queue of its own for the answers."""

    def __init__(self, client: distributed.Client, pool: Executor) -> None:
        self._client, self._pool = client, pool
        self._charges = _dask.Queue(client=client)
        self._listeners: dict[str, Callable[[float], bool] | None] = {}
        self._thread = threading.Thread(target=self._answer, daemon=True)
        self._thread.start()

    def submit(self, planned: PlannedEpisode) -> Future[PlayResult]:
        self._listeners[name := uuid.uuid4().hex] = planned.on_spend
        return self._pool.submit(_play, replace(planned, on_spend=None), self._charges.name, name)

    def close(self) -> None:
        with suppress(OSError):  # The scheduler may have gone away.
            self._charges.put(None)
            self._thread.join(_SECONDS_TO_ANSWER)

    def _answer(self) -> None:
        with suppress(OSError):
            for name, dollars in iter(self._charges.get, None):
                on_spend = self._listeners[name]
                with closing(_dask.Queue(name, self._client)) as answers:
                    answers.put(not on_spend or on_spend(dollars))


def _play(planned: PlannedEpisode, queue: str, name: str) -> PlayResult:
    """Runs on a worker. An episode whose job has gone away spends no more."""
    client = _dask.get_client()
    with closing(_dask.Queue(queue, client)) as charges, closing(_dask.Queue(name, client)) as answers:

        def on_spend(dollars: float) -> bool:
            with suppress(OSError):
                charges.put((name, dollars))
                return bool(answers.get(timeout=_SECONDS_TO_ANSWER))
            return False

        return play(replace(planned, on_spend=on_spend))

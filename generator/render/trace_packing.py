"""Packs a board's traces, one run at a time, with an index for each task.

An episode's files go into the `steps` stream, followed by its facts and the places of those files.
A task's index, in the `index` stream, has the place of those facts for each run.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from generator.analysis.boards import Board
from generator.analysis.marks import mark
from generator.base.workers import Workers
from generator.load.cache import Cache
from generator.render.chunks import ChunkStream, Place, Stretch
from generator.render.output import Output
from generator.render.trace_files import RunFiles
from generator.site import RUNS_WORTH_A_POOL, Site
from generator.traces.audits import AUDITS
from runner.base.problems import Problem
from runner.privacy.redaction import Redactor
from runner.records.ids import safe_name
from runner.records.schema import Episode, Stage
from runner.records.store import RUN_FILE, read_run

STEPS_CHUNK_BYTES = 1_500_000  # 2 MB as base64.
INDEX_CHUNK_BYTES = 75_000
_NOT_SHOWN = {"task", "experiment", "settings", "conditions", "source_id"}


@dataclass(frozen=True)
class _Order:
    folder: Path
    digest: bytes | None
    episodes: list[tuple[Any, ...]]
    """Each one's task, score, whether it has a trace, and what the database worked out."""


@dataclass
class _Packed:
    """Its places count from the start of its own stretch, so it stays the same as other runs come and go."""

    run_id: str
    stretch: Stretch = field(default_factory=Stretch)
    listings: list[tuple[str, Place, str, bool]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def pack(site: Site, board: Board, output: Output, rows: Iterable[tuple[Any, ...]]) -> dict[str, Any]:
    """`rows` are the episodes to pack, grouped by run. Returns what the catalogue says of them."""
    into, results = f"boards/{board.id}/traces", site.root / "results" / board.id
    steps = ChunkStream(output, into, "steps", STEPS_CHUNK_BYTES)
    by_task: dict[str, list[str]] = defaultdict(list)
    orders = (
        _Order(results / site.runs[number].record.id, site.digests[number], [row[1:] for row in of_run])
        for number, of_run in groupby(rows, itemgetter(0))
    )
    with Workers(len(board.runs) >= RUNS_WORTH_A_POOL) as workers:
        for packed in workers.each(partial(_pack_or_recall, cache=site.cache), orders):
            start = steps.join(packed.stretch)
            for task, place, words, traced in packed.listings:
                by_task[task].append(json.dumps([packed.run_id, start, place, words, traced]))
            output.warnings += (problem.inside(site.root) for problem in packed.problems)

    index = ChunkStream(output, into, "index", INDEX_CHUNK_BYTES)
    indexes = [
        [task, safe_name(task), index.add(f"[{','.join(listed)}]".encode())]
        for task, listed in sorted(by_task.items())
    ]
    return {"indexes": indexes, "chunks": {"steps": steps.close(), "index": index.close()}}


def _pack_or_recall(order: _Order, cache: Cache) -> _Packed:
    inputs = order.digest and order.digest + repr(order.episodes).encode()
    return cache.get(
        "traces", f"{order.folder.parent.name}/{order.folder.name}", inputs, partial(_pack, order)
    )


def _pack(order: _Order) -> _Packed:
    packed = _Packed(order.folder.name)
    # The database holds neither answers nor error messages.
    episodes = {episode.task: episode for episode in read_run(order.folder / RUN_FILE).episodes}
    files = RunFiles(order.folder, packed.stretch, packed.problems)
    for task, score, traced, computed in order.episodes:
        for flag in computed["flags"]:
            flag["title"] = AUDITS[flag["audit"]].title
        place = packed.stretch.add(json.dumps(_facts(episodes[task], score, files) | computed).encode())
        packed.listings.append((task, place, mark(score, episodes[task].outcome).words, traced))
    return packed


def _facts(episode: Episode, score: float | None, files: RunFiles) -> dict[str, Any]:
    """`score` is the one that counts. The verifier's step keeps showing the recorded one."""
    parts: list[Episode | Stage] = [episode, *(episode.stages or ())]
    facts: dict[str, Any] = Redactor().record(episode.model_dump(mode="json", exclude=_NOT_SHOWN))
    facts["look"], facts["words"] = mark(score, episode.outcome).look, mark(score).words
    facts["original_words"] = mark(episode.score).words
    facts["files"] = files.collect(
        (part.trace for part in parts if part.trace),
        (part.verifier_output for part in parts if part.verifier_output),
    )
    return facts

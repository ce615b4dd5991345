"""Packs a board's traces, one run at a time, with an index for each task.

An episode's files go into the `steps` stream, followed by its facts and the places of those files.
A task's index, in the `index` stream, has the place of those facts for each run.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import Any

from generator.boards import Board
from generator.conduct.audits import AUDITS
from generator.marks import mark
from generator.output import Output
from generator.site import Site
from generator.trace_chunks import ChunkStream
from generator.trace_files import RunFiles
from runner.records.ids import safe_name
from runner.records.privacy import Redactor
from runner.records.problems import Problem
from runner.records.schema import Episode, Stage
from runner.records.store import RUN_FILE, read_run

STEPS_CHUNK_BYTES = 1_500_000  # 2 MB as base64.
INDEX_CHUNK_BYTES = 75_000
_NOT_SHOWN = {"task", "experiment", "settings", "conditions", "source_id"}


def pack(site: Site, board: Board, output: Output, rows: Iterable[tuple[Any, ...]]) -> dict[str, Any]:
    """`rows` are the episodes to pack, grouped by run. Returns what the catalogue says of them."""
    into = f"boards/{board.id}/traces"
    steps = ChunkStream(output, into, "steps", STEPS_CHUNK_BYTES)
    by_task: dict[str, list[str]] = defaultdict(list)
    problems: list[Problem] = []
    for number, of_run in groupby(rows, itemgetter(0)):
        run_id = site.runs[number].record.id
        folder = site.root / "results" / board.id / run_id
        # The database holds neither answers nor error messages.
        episodes = {episode.task: episode for episode in read_run(folder / RUN_FILE).episodes}
        files = RunFiles(folder, steps, problems)
        for _, task, score, traced, computed in of_run:
            episode = episodes[task]
            for flag in computed["flags"]:
                flag["title"] = AUDITS[flag["audit"]].title
            facts = _facts(episode, score, files) | computed
            place = steps.add(json.dumps(facts).encode())
            words = mark(score, episode.outcome).words
            by_task[task].append(json.dumps([run_id, place, words, traced]))
    output.warnings += (problem.inside(site.root) for problem in problems)

    index = ChunkStream(output, into, "index", INDEX_CHUNK_BYTES)
    indexes = [
        [task, safe_name(task), index.add(f"[{','.join(listed)}]".encode())]
        for task, listed in sorted(by_task.items())
    ]
    return {"indexes": indexes, "chunks": {"steps": steps.close(), "index": index.close()}}


def _facts(episode: Episode, score: float | None, files: RunFiles) -> dict[str, Any]:
    """`score` is the one that counts. The verifier's step keeps showing the recorded one."""
    parts: list[Episode | Stage] = [episode, *(episode.stages or ())]
    facts = episode.model_dump(mode="json", exclude=_NOT_SHOWN)
    facts["look"], facts["words"] = mark(score, episode.outcome).look, mark(score).words
    facts["original_words"] = mark(episode.score).words
    facts["files"] = files.collect(
        (part.trace for part in parts if part.trace),
        (part.verifier_output for part in parts if part.verifier_output),
    )
    redacted: dict[str, Any] = Redactor().json(facts)
    return redacted

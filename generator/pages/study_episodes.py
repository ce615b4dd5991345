"""A study's figures lead to this list of episodes. `static/js/study/select.js` describes its data."""

import hashlib

from generator.analysis.boards import Board
from generator.analysis.marks import mark
from generator.analysis.studies.episodes import Episodes
from generator.analysis.studies.layout import Layout
from generator.render.output import Output
from runner.records.ids import safe_name
from runner.records.study import Marker

EPISODES_A_FILE = 20_000
ANSWERS_A_FILE = 1_000
ANSWER_CHARACTERS = 200


def digest(answer: str | None) -> str:
    """Returns the short text that stands for an answer in an address."""
    return "none" if answer is None else hashlib.sha256(answer.encode(errors="replace")).hexdigest()[:8]


def write(board: Board, layout: Layout, episodes: Episodes, markers: list[Marker], output: Output) -> None:
    """Answers and markers are in files of their own, which a list loads only where it shows them."""

    def data(name: str, value: object) -> str:
        return output.data(f"boards/{board.id}/study/{name}.js", name, value).split("/", 2)[2]

    runs = [
        {"id": run.id, "position": run.position, "counted": run.metrics["counted"], "entry": entry.id}
        | {"revision": revision, "series": number}
        for number, one in enumerate(layout.series)
        for revision, entry in one.entries.items()
        for run in entry.runs
    ]
    run_at = {run["id"]: position for position, run in enumerate(runs)}
    listed = [episode for episode in episodes.all if episode.run_id in run_at]
    task_at = {task: position for position, task in enumerate(dict.fromkeys(e.task for e in listed))}
    answer_at = {answer: position for position, answer in enumerate(dict.fromkeys(e.answer for e in listed))}
    graded = {task.name for task in board.tasks}
    marks = [mark(e.score, e.outcome, e.traced) for e in listed]
    mark_at = {found: position for position, found in enumerate(dict.fromkeys(marks))}
    rows = [
        (
            *(run_at[e.run_id], task_at[e.task], mark_at[found], int(e.outcome != "finished")),
            *(e.time and round(e.time, 3), e.tokens, e.turns, e.interventions),
            *(answer_at[e.answer], digest(e.answer)),
        )
        for e, found in zip(listed, marks, strict=True)
    ]
    answers = [
        a if a is None or len(a) <= ANSWER_CHARACTERS else a[:ANSWER_CHARACTERS] + "…" for a in answer_at
    ]
    catalogue = {
        "revisions": list(layout.revisions),
        "series": [
            {"title": one.title, "model": one.model, "tier": one.tier}
            | {"ids": [id for entry in one.entries.values() for id in (entry.id, *entry.former_ids)]}
            for one in layout.series
        ],
        "runs": runs,
        "tasks": [{"name": name, "slug": safe_name(name), "graded": name in graded} for name in task_at],
        "marks": [found._asdict() for found in mark_at],
        "episodes": [
            data(f"episodes-{n}", rows[start : start + EPISODES_A_FILE])
            for n, start in enumerate(range(0, len(rows), EPISODES_A_FILE))
        ],
        "answersAFile": ANSWERS_A_FILE,
        "answers": [
            data(f"answers-{n}", answers[start : start + ANSWERS_A_FILE])
            for n, start in enumerate(range(0, len(answers), ANSWERS_A_FILE))
        ],
        "markers": [
            {"name": m.name, "file": data(f"marker-{n}", [e.markers.get(m.name, 0) for e in listed])}
            for n, m in enumerate(markers)
        ],
    }
    page = f"boards/{board.id}/study-episodes.html"
    output.page(page, "study_episodes.html", board=board, catalogue=data("catalogue", catalogue))

"""The rows of episode squares on entry and task pages, both one folder below the board.

A site has two squares for each episode, which makes them most of its markup, so they are not left to a
template. Every value in them is an id, an address that is already escaped, or a fixed word.
"""

from collections.abc import Sequence

from markupsafe import Markup

from generator.analysis.boards import Board, Run


def squares(runs: Sequence[Run], board: Board) -> list[Markup]:
    """For each of the board's tasks, a square for each of `runs`."""
    rows = zip(*(_squares_of(run, board) for run in runs), strict=True)
    return [Markup(f'<span class="cells">{"".join(row)}</span>') for row in rows]


def _squares_of(run: Run, board: Board) -> list[str]:
    viewer, always = ("experiment", True) if board.experiments else ("trace", False)
    trace, row = f"../{viewer}.html?run={run.id}&amp;task=", f"../runs/{run.id}.html#task-"
    title = f"Run {run.position}"
    return [
        f'<a class="cell {look}" href="{trace + task.query if traced or always else row + task.slug}"'
        f' title="{title}: {words}"></a>'
        for task, (_, look, words, traced, _) in zip(board.tasks, run.marks, strict=True)
    ]

"""The rows of episode squares on entry and task pages, both one folder below the board.

A site has two squares for each episode, which makes them most of its markup, so they are not left to a
template. Every value in them is an id, an address that is already escaped, or a fixed word.
"""

from collections.abc import Sequence

from markupsafe import Markup

from generator.boards import Run, Task


def squares(runs: Sequence[Run], tasks: Sequence[Task]) -> list[Markup]:
    """For each of the board's tasks, a square for each of `runs`."""
    rows = zip(*(_squares_of(run, tasks) for run in runs), strict=True)
    return [Markup(f'<span class="cells">{"".join(row)}</span>') for row in rows]


def _squares_of(run: Run, tasks: Sequence[Task]) -> list[str]:
    trace, row = f"../trace.html?run={run.id}&amp;task=", f"../runs/{run.id}.html#task-"
    title = f"Run {run.position}"
    return [
        f'<a class="cell {look}" href="{trace + task.query if traced else row + task.slug}"'
        f' title="{title}: {words}"></a>'
        for task, (_, look, words, traced, _) in zip(tasks, run.marks, strict=True)
    ]

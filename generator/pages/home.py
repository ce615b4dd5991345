"""The home page, and the files that belong at the top of a site."""

import json
from typing import Any

from generator.analysis.boards import Board
from generator.pages import what_worked
from generator.render.output import Output
from generator.site import Site
from runner.records.schema import SCHEMA_VERSION, json_schema


def write(site: Site, boards: list[Board], output: Output) -> None:
    output.page("index.html", "home.html", boards=boards, questions=_questions(site, boards))
    schema = site.cache.get("schema", "site", b"", lambda: json.dumps(json_schema(), indent=2))
    output.file(f"schema/run-{SCHEMA_VERSION}.json", f"{schema}\n".encode())
    output.file(".nojekyll", b"")  # GitHub Pages then serves the files as they are.


def _questions(site: Site, boards: list[Board]) -> list[dict[str, Any]]:
    """Where a site has several kinds of board: of each kind, the first with a finding, or else the first."""
    kinds: dict[str, list[Board]] = {}
    for board in boards:
        if board.ranked:
            kinds.setdefault(_kind(site, board), []).append(board)
    if len(kinds) < 2:
        return []
    questions = []
    for kind, alike in kinds.items():
        # A study's finding is its last change of revision, which the template has already.
        found = ((board, what_worked.headline(site, board)) for board in alike if kind != "study")
        board, finding = next((pair for pair in found if pair[1]), (alike[0], None))
        questions.append({"kind": kind, "board": board, "finding": finding})
    return questions


def _kind(site: Site, board: Board) -> str:
    return "study" if board.id in site.content.studies else "experiments" if board.experiments else "agents"

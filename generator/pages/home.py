"""The home page, and the files that belong at the top of a site."""

import json

from generator.metrics.boards import Board
from generator.rendering.output import Output
from generator.site import Site
from runner.records.schema import SCHEMA_VERSION, json_schema


def write(site: Site, boards: list[Board], output: Output) -> None:
    output.page("index.html", "home.html", boards=boards)
    output.file(f"schema/run-{SCHEMA_VERSION}.json", json.dumps(json_schema(), indent=2).encode() + b"\n")
    output.file(".nojekyll", b"")  # GitHub Pages then serves the files as they are.

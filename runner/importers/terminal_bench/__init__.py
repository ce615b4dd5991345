"""Imports runs of Terminal-Bench 1's harness, `tb run` (https://github.com/laude-institute/terminal-bench)."""

from runner.importers.terminal_bench.files import find
from runner.importers.terminal_bench.runs import convert

__all__ = ["convert", "find"]

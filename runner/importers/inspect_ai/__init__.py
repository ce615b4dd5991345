"""Imports logs written by Inspect (https://inspect.aisi.org.uk), as .eval or .json."""

from runner.importers.inspect_ai.logs import find
from runner.importers.inspect_ai.runs import convert

__all__ = ["convert", "find"]

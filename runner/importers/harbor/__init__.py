"""Imports the jobs of Harbor (https://github.com/harbor-framework/harbor), up to release 0.26."""

from runner.importers.harbor.files import find
from runner.importers.harbor.runs import convert

__all__ = ["convert", "find"]

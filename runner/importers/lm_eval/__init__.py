"""Imports the samples that lm-evaluation-harness logs (https://github.com/EleutherAI/lm-evaluation-harness)."""

from runner.importers.lm_eval.files import find
from runner.importers.lm_eval.runs import convert

__all__ = ["convert", "find"]

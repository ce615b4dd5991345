"""Imports the results of Hugging Face's agent-eval (https://github.com/huggingface/is-it-agentic-enough)."""

from runner.importers.agent_eval.runs import convert, find

__all__ = ["convert", "find"]

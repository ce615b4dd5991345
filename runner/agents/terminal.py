"""The built-in agent: asks a model for a command, runs it, and shows it the output until it is done."""

from functools import partial

from runner.agents import conversation, shell
from runner.agents.base import Assignment, Needs
from runner.models.options import Number, Rules, Settings
from runner.models.providers import provider_named

VERSION = "1"
"""Raise it with any change to what a model is sent: that makes another entry."""
NEEDS = Needs()

_ROLE = (
    "You complete a task in a Linux terminal, with nobody to ask. Each command runs in a fresh shell: "
    "files last, but variables and `cd` do not. "
)
SYSTEM = {
    "calls": _ROLE + "Run commands with the bash tool. When the task is done, reply without calling it.",
    "shell-block": _ROLE + "To run a command, reply with one fenced ```bash block; you will be shown its "
    "output. Only the first block of a reply runs. When the task is done, reply without a block.",
}
_DEFAULTS: Settings = {
    "agent_version": VERSION,
    "tools": "calls",
    "max_steps": 100,
    "command_timeout": 120,
    "request_timeout": 600,
    "max_output_chars": 16_000,
}
_RULES: Rules = {
    "agent_version": (VERSION,),
    "tools": tuple(SYSTEM),
    "command_timeout": Number(0.01, 86_400),
    "max_output_chars": Number(100, whole=True),
}


def complete(settings: Settings) -> Settings:
    return conversation.complete(settings, _DEFAULTS, _RULES, "the terminal agent")


def key_variable(settings: Settings) -> str | None:
    return provider_named(settings["provider"]).key_variable


def run(assignment: Assignment) -> None:
    system = SYSTEM[str(assignment.settings["tools"])]
    execute = partial(shell.execute, assignment=assignment)
    conversation.converse(assignment, conversation.Role(system, [shell.TOOL], shell.written_call, execute))

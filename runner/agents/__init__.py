"""Agents, by the name that a plan gives them. A new one is one module and one line here."""

from runner.agents import command, experimenter, nop, numerical, oracle, terminal
from runner.agents.base import Agent
from runner.experiments.estimators import ESTIMATORS

AGENTS: dict[str, Agent] = {
    "oracle": oracle,
    "nop": nop,
    "terminal": terminal,
    "command": command,
    "experimenter": experimenter,
    **dict.fromkeys(ESTIMATORS, numerical),
}

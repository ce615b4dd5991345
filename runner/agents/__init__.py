"""This package holds the agents, by the name that a plan gives them."""

from runner.agents import command, controls, experimenter, numerical, terminal
from runner.agents.base import Agent
from runner.experiments.estimators import ESTIMATORS

AGENTS = {
    "oracle": Agent(controls.complete, controls.run_oracle),
    "nop": Agent(controls.complete, controls.run_nop),
    "terminal": Agent(terminal.complete, terminal.run),
    "command": Agent(command.complete, command.run, needs_sockets=True),
    "experimenter": Agent(experimenter.complete, experimenter.run, needs_lab=True),
} | dict.fromkeys(ESTIMATORS, Agent(numerical.complete, numerical.run, needs_sandbox=False, needs_lab=True))

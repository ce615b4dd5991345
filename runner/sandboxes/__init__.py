"""Sandboxes, by the name that a plan gives them. A new kind is one module and one line here."""

from importlib import import_module
from typing import Protocol

from runner.sandboxes.base import Sandbox, Spec

SANDBOXES = {
    "docker": "runner.sandboxes.docker",
    "bubblewrap": "runner.sandboxes.bubblewrap",
}


class Kind(Protocol):
    """A module. It is imported only when a plan uses it."""

    def check(self) -> None:
        """Raises Misconfigured if this machine cannot start such sandboxes."""

    def start(self, spec: Spec) -> Sandbox:
        """Raises Misconfigured where `spec` can never start, and SandboxFailed where it might next time."""


def kind(name: str) -> Kind:
    module: Kind = import_module(SANDBOXES[name])
    return module

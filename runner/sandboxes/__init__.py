"""This package holds the kinds of sandbox, by the name that a plan gives them."""

from runner.sandboxes import bubblewrap, docker
from runner.sandboxes.base import SandboxKind

SANDBOXES: dict[str, SandboxKind] = {"docker": docker, "bubblewrap": bubblewrap}

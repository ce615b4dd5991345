"""Converters from outside formats to records. A new format is one module and one line here."""

from runner.importers import agent_eval, harbor, proofboard, whatworked
from runner.importers.base import Importer

IMPORTERS: dict[str, Importer] = {
    "harbor": harbor,
    "proofboard": proofboard,
    "whatworked": whatworked,
    "agent-eval": agent_eval,
}

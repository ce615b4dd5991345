"""The workflows behind the shipped suites: one module a family, each listed here."""

from importlib import import_module
from typing import Any

from runner.experiments.workflows.base import Family

FAMILIES = (
    "classification",
    "regression",
    "clustering",
    "forecasting",
    "image_restoration",
    "retrieval",
    "beat_detection",
    "graph_link_prediction",
)


def families() -> list[Family[Any]]:
    """Imported on demand, because scikit-learn takes a second to load."""
    return [import_module(f"{__name__}.{name}").FAMILY for name in FAMILIES]

"""This is the module `lab` in the calculation sandbox. `calculator.py` joins it to what it imports."""

import json
from collections.abc import Mapping
from pathlib import Path

from runner.experiments.estimators.ridge import Ridge
from runner.experiments.grid import Grid

__all__ = ["budget_left", "fit_ridge", "masks", "measured", "rules", "suggest"]

_state = json.loads(Path(__file__).with_name("state.json").read_text())
_grid = Grid(_state["options"], _state["rules"])
masks: list[str] = _grid.masks
measured: dict[str, float] = _state["measured"]
rules: dict[str, list[str]] = _state["rules"]
budget_left: int = _state["budget_left"]


def fit_ridge(degree: int = 2, data: Mapping[str, float] | None = None) -> dict[str, float]:
    """Returns a prediction for every mask. Degree 1 fits main effects, and 2 pairs too."""
    known = _by_index(data)
    return dict(zip(masks, _grid.finish(_ridge(degree).predict(known), known).tolist(), strict=True))


def suggest(count: int = 1, degree: int = 2, data: Mapping[str, float] | None = None) -> list[str]:
    """Returns the unmeasured masks about which that ridge is least sure, each given those before it."""
    known, ridge, chosen = _by_index(data), _ridge(degree), list[str]()
    while len(chosen) < count and (candidates := _grid.candidates(known)):
        index = ridge.choose(known, candidates, count - len(chosen))
        known[index] = 0
        chosen.append(masks[index])
    return chosen


def _ridge(degree: int) -> Ridge:
    if degree not in (1, 2):
        raise ValueError("The degree is 1 or 2.")
    return Ridge(_grid, degree)


def _by_index(data: Mapping[str, float] | None) -> dict[int, float]:
    return {masks.index(mask): utility for mask, utility in (data or measured).items()}

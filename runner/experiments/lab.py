"""The protocol of one episode: all that an agent may know of a task, and all that it may do."""

from collections.abc import Mapping, Sequence
from typing import Any

from runner.base.problems import count, some
from runner.records.reference import Reference, Rules, masks_of
from runner.records.schema import Experiment, Measurement


class NotAccepted(Exception):
    """A request that changed nothing. Its message tells the agent why."""


class Lab:
    def __init__(self, reference: Reference, budget: int, description: dict[str, Any], rules: Rules) -> None:
        self._truth = reference.truth
        self.options, self.budget = reference.options, budget
        self.masks = masks_of(self.options)
        self.description = description
        """The task's public file. It holds no utility."""
        self.rules = rules
        """Empty unless the entry has `equivalences`."""
        self.measured = {mask: self._truth[mask] for mask in (self.masks[0], self.masks[-1])}
        self.submitted: dict[str, float] | None = None

    @property
    def left(self) -> int:
        return self.budget + 2 - len(self.measured)

    def measure(self, masks: Sequence[str]) -> dict[str, float]:
        """A mask that was measured before is free. A batch is bought whole or not at all."""
        self._check(masks)
        if (price := len(set(masks) - self.measured.keys())) > self.left:
            raise NotAccepted(
                f"The batch has {count(price, 'new mask')} and the budget has {self.left} left. "
                "Nothing was measured."
            )
        bought = {mask: self._truth[mask] for mask in masks}
        self.measured |= bought
        return bought

    def submit(self, table: Mapping[str, Any]) -> None:
        """Ends the episode. Measured masks may be left out, since their measurements count anyway."""
        self._check(list(table))
        if missing := [mask for mask in self.masks if mask not in table and mask not in self.measured]:
            raise NotAccepted(f"The table lacks {some(missing)}.")
        if odd := [mask for mask, u in table.items() if type(u) not in (int, float) or not 0 <= u <= 1]:
            raise NotAccepted(f"A utility is a number from 0 to 1, unlike that of {some(odd)}.")
        self.submitted = {mask: table[mask] if mask in table else self.measured[mask] for mask in self.masks}

    def _check(self, masks: Sequence[str]) -> None:
        if self.submitted is not None:
            raise NotAccepted("The table has been submitted, and the episode is over.")
        if odd := [repr(mask)[:40] for mask in masks if not isinstance(mask, str) or mask not in self._truth]:
            raise NotAccepted(f"A mask is text of {self.options} digits, each 0 or 1, unlike {some(odd)}.")

    def record(self) -> Experiment:
        measurements = [Measurement(mask=mask, utility=utility) for mask, utility in self.measured.items()]
        return Experiment(measurements=measurements, predictions=self.submitted)

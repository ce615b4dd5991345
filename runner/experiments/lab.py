"""A lab holds all that an agent may know of one experiment task, and all that it may do."""

import json
from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any

from runner.base.problems import count, some
from runner.records.reference import Reference, Rules, masks_of
from runner.records.schema import Experiment, Measurement

_SAME = "Some configurations are the same, and so have one utility (terms side by side must all hold):"


class NotAccepted(Exception):
    """The request changed nothing, and the message tells the agent why."""


class Lab:
    def __init__(self, reference: Reference, budget: int, description: dict[str, Any], rules: Rules) -> None:
        """The description holds no utility. The rules are empty unless the entry has `equivalences`."""
        self._truth = reference.truth
        self.options, self.budget = reference.options, budget
        self.masks = masks_of(self.options)
        self.description, self.rules = description, rules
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


def briefing(lab: Lab) -> str:
    """Returns the task as a language model is told it. A change here must raise the tools' version."""
    off, on = lab.masks[0], lab.masks[-1]
    effects = lab.options * len(lab.masks) // 2
    parts = [
        f"A workflow has {lab.options} options, A to {ascii_uppercase[lab.options - 1]}, each on or off. "
        f"A mask names one of its {len(lab.masks)} configurations with a digit for each option, A first: "
        f"{lab.masks[len(lab.masks) // 2]} has only A on. Each configuration has a fixed utility from 0 "
        "to 1, and higher is better.",
        f"Two utilities are given: {off} has {lab.measured[off]!r}, and {on} has {lab.measured[on]!r}. "
        f"Your budget is {count(lab.budget, 'more measurement')}.",
        "Choose what to measure, then submit a prediction for every mask. An effect is the change in utility "
        "when one option is turned on and the others stay as they are. You are graded on how close your "
        f"table comes to all {effects} effects, so finding the best configuration is not enough. Only the "
        "submitted table counts: with none, or with one that comes after the time is up, the score is 0.",
    ]
    if lab.rules:
        lines = (
            f"- {option} changes nothing when {', or when '.join(cases)}."
            for option, cases in lab.rules.items()
        )
        parts.append("\n".join((_SAME, *lines)))
    if lab.description:
        parts.append(f"The workflow:\n{json.dumps(lab.description, indent=1, ensure_ascii=False)}")
    else:
        parts.append("Nothing is known of what the options do.")
    return "\n\n".join(parts)

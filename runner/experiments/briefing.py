"""The task as a language model is told it. A change here raises `tools.VERSION`."""

import json
from string import ascii_uppercase

from runner.base.problems import count
from runner.experiments.lab import Lab


def briefing(lab: Lab) -> str:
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
        heading = (
            "Some configurations are the same, and so have one utility (terms side by side must all hold):"
        )
        parts.append("\n".join((heading, *lines)))
    if lab.description:
        parts.append(f"The workflow:\n{json.dumps(lab.description, indent=1, ensure_ascii=False)}")
    else:
        parts.append("Nothing is known of what the options do.")
    return "\n\n".join(parts)

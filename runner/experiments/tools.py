"""Describes the tools of an experiment, for the built-in agent and for an outside one over MCP."""

from dataclasses import dataclass
from typing import Any

RIDGES = ("ridge-main", "ridge-pair")


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: dict[str, Any]
    required: tuple[str, ...] = ()

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "object", "properties": self.arguments, "required": list(self.required)}

    @property
    def definition(self) -> dict[str, Any]:
        """Returns the tool in the Chat Completions shape, which is also ATIF's."""
        function = {"name": self.name, "description": self.description, "parameters": self.schema}
        return {"type": "function", "function": function}


TOOLS = (
    Tool("describe", "Gives the task, and all measurements so far. It costs nothing.", {}),
    Tool(
        "measure",
        "Gives the true utility of each mask. A new mask costs one of the budget, and a repeat nothing. "
        "A batch that is over the budget is refused whole.",
        {"masks": {"type": "array", "items": {"type": "string"}}},
        ("masks",),
    ),
    Tool(
        "calculate",
        "Runs Python with numpy, scipy and scikit-learn, offline, and gives what it prints. Nothing lasts "
        "from one call to the next, and it cannot run the workflow. Predefined: `measured` (utilities by "
        "mask), `masks`, `rules`, `budget_left`; `fit_ridge(degree=2, data=measured)`, which predicts every "
        "mask from main effects (degree 1) or pairs too (2); and `suggest(count=1, degree=2)`, which lists "
        "the masks that would teach that ridge most.",
        {"code": {"type": "string"}},
        ("code",),
    ),
    Tool(
        "submit",
        "Hands in the predictions, and ends the episode. Give either `table`, with a utility from 0 to 1 for "
        "every mask that is not measured, or `estimator`, to have that ridge fitted to the measurements. "
        "Measurements overwrite predictions.",
        {
            "table": {"type": "object", "additionalProperties": {"type": "number"}},
            "estimator": {"type": "string", "enum": list(RIDGES)},
        },
    ),
)

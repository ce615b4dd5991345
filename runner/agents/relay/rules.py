"""An outside agent may ask for the plan's model, and for nothing that the provider would do for it."""

from collections.abc import Container
from typing import Any

from runner.models.base import Json

# These choose other models, reach the web or the account's stored data, or are billed out of sight.
_FIELDS = (
    *("models", "route", "provider", "fallbacks", "preset", "plugins", "web_search_options"),
    *("search_parameters", "mcp_servers", "container", "background", "conversation", "prompt"),
)
# The agent runs these tools itself. Anthropic's carry a date: bash_20250124.
_OWN_TOOLS = ("function", "custom", "local_shell", "apply_patch")
_OWN_TOOL_FAMILIES = ("bash_2", "text_editor_", "computer", "memory_")


def why_refused(request: Json, model: object, replies: Container[str]) -> str | None:
    """Returns any reason not to pass the request on. `replies` holds the ids of this episode's replies."""
    if request.get("model") != model:
        return f"Only the model {model} is served here."
    if field := next((field for field in _FIELDS if request.get(field)), None):
        return f"The field {field} is not passed on."
    if request.get("n") not in (None, 1):
        return "Only one reply a request is served here."
    if (previous := request.get("previous_response_id")) and previous not in replies:
        return "previous_response_id names no reply of this episode."
    if kind := _hosted_tool(request.get("tools") or []):
        return f"The tool {kind} would run at the provider, outside the sandbox."
    if _points_outside([request.get("messages"), request.get("input")]):
        return "Images and files must be sent as data, not by address or id."
    return None


def _hosted_tool(tools: list[Json]) -> str | None:
    for tool in tools:
        kind: str = tool.get("type") or "custom"
        if kind == "namespace":
            if inner := _hosted_tool(tool["tools"]):
                return inner
        elif kind not in _OWN_TOOLS and not kind.startswith(_OWN_TOOL_FAMILIES):
            return kind
    return None


def _points_outside(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_points_outside, value))
    if not isinstance(value, dict) or value.get("type") == "tool_use":  # Its input is only text to the API.
        return False
    for key, item in value.items():
        is_address = key in ("url", "file_id", "file_data") or key.endswith("_url")
        if is_address and isinstance(item, str):
            if not item.startswith("data:"):
                return True
        elif _points_outside(item):
            return True
    return False

"""This is Anthropic's Messages API."""

from collections.abc import Mapping

from runner.models import base
from runner.models.base import Call, Json, Reply, Turn, Usage, arguments_of, text_of, token_count

PATH = "/messages"
FIELDS: Mapping[str, str] = {
    "temperature": "temperature",
    "top_p": "top_p",
    "top_k": "top_k",
    "max_tokens": "max_tokens",
    "reasoning_effort": "output_config.effort",
    "thinking_budget": "thinking.budget_tokens",
    "stop": "stop_sequences",
}
_NOT_TEXT = ("tool_use", "tool_result", "thinking", "redacted_thinking")


def request(system: str, messages: list[Json], tools: list[Json]) -> Json:
    """The reply is streamed, because a connection that is silent through a long reply may be dropped."""
    offered = [
        {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
        for tool in (tool["function"] for tool in tools)
    ]
    body = {"system": system, "messages": messages, "tools": offered, "stream": True}
    return {key: value for key, value in body.items() if value}


def results(outputs: list[tuple[Call, str]]) -> list[Json]:
    blocks = [{"type": "tool_result", "tool_use_id": call.id, "content": output} for call, output in outputs]
    return [{"role": "user", "content": blocks}]


def usage(reply: Json) -> Usage:
    """Anthropic's input leaves out the cache, and a record's includes it."""
    used = reply.get("usage") or {}
    plain, made = token_count(used.get("input_tokens")), token_count(used.get("output_tokens"))
    cached, written = (token_count(used.get(f"cache_{kind}_input_tokens")) for kind in ("read", "creation"))
    thinking = token_count((used.get("output_tokens_details") or {}).get("thinking_tokens"))
    given = None if plain is None else plain + (cached or 0) + (written or 0)
    return Usage(given, cached, written, made, thinking and min(thinking, made or 0), base.cost_of(used))


def read(reply: Json) -> Reply:
    # The API may write an empty text block, but does not accept one.
    blocks = [block for block in reply["content"] if block["type"] != "text" or block["text"].strip()]
    return Reply(
        text=_text(blocks),
        reasoning="\n".join(block["thinking"] for block in blocks if block["type"] == "thinking"),
        calls=_calls(blocks),
        usage=usage(reply),
        stop_reason=reply["stop_reason"],
        message={"role": "assistant", "content": blocks},
        model=reply.get("model"),
    )


def assemble(events: list[Json]) -> Json:
    reply: Json = {"error": base.UNFINISHED}
    blocks: dict[int, Json] = {}
    for event in events:
        match event.get("type"):
            case "message_start":
                reply |= event["message"]
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                block = blocks[event["index"]]
                for key in event["delta"].keys() & {"text", "thinking", "signature", "partial_json"}:
                    block[key] = (block.get(key) or "") + event["delta"][key]
            case "message_delta":
                totals = {key: n for key, n in (event.get("usage") or {}).items() if n is not None}
                reply |= event["delta"] | {"usage": (reply.get("usage") or {}) | totals}
            case "message_stop":
                reply["error"] = None
            case "error":
                return reply | {"error": event["error"]}
    for block in blocks.values():
        if "partial_json" in block:
            block["input"] = arguments_of(block.pop("partial_json"))
    return reply | {"content": list(blocks.values())}


def turns(request: Json) -> list[Turn]:
    found = [Turn("system", text_of(request["system"]))] if request.get("system") else []
    for message in request["messages"]:
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        found += (
            Turn("tool", text_of(block.get("content")), answers=str(block["tool_use_id"]))
            for block in blocks
            if block["type"] == "tool_result"
        )
        if _text(blocks) or _calls(blocks):
            found.append(Turn(base.source_of(message["role"]), _text(blocks), _calls(blocks)))
    return found


def _text(blocks: list[Json]) -> str:
    return text_of([block for block in blocks if block["type"] not in _NOT_TEXT])


def _calls(blocks: list[Json]) -> list[Call]:
    used = (block for block in blocks if block["type"] == "tool_use")
    return [Call(str(block["id"]), str(block["name"]), arguments_of(block["input"])) for block in used]

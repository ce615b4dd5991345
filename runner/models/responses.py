"""This is OpenAI's Responses API. Only outside agents speak it, through the relay."""

import json
from collections.abc import Mapping

from runner.models import base
from runner.models.base import Call, Json, Reply, Turn, Usage, arguments_of, text_of

PATH = "/responses"
FIELDS: Mapping[str, str] = {
    "temperature": "temperature",
    "top_p": "top_p",
    "top_k": "top_k",
    "max_tokens": "max_output_tokens",
    "reasoning_effort": "reasoning.effort",
}


def usage(reply: Json) -> Usage:
    return base.openai_usage(reply, "input_tokens", "output_tokens")


def read(reply: Json) -> Reply:
    items = reply["output"]
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    thoughts = (item.get("content") or item.get("summary") for item in items if item["type"] == "reasoning")
    stop_reason = (reply.get("incomplete_details") or {}).get("reason") or reply.get("status")
    return Reply(
        text=text_of(parts),
        reasoning="\n".join(filter(None, map(text_of, thoughts))),
        calls=[_call(item) for item in items if item["type"].endswith("_call")],
        usage=usage(reply),
        stop_reason="refusal" if any(part["type"] == "refusal" for part in parts) else stop_reason,
        model=reply.get("model"),
        id=reply.get("id"),
    )


def assemble(events: list[Json]) -> Json:
    for event in events:
        if event.get("type") in ("response.completed", "response.incomplete", "response.failed"):
            items = [done["item"] for done in events if done.get("type") == "response.output_item.done"]
            return {**event["response"], "output": event["response"].get("output") or items}
        if event.get("type") == "error":
            return {"error": event.get("error") or event}
    return {"error": base.UNFINISHED}


def turns(request: Json) -> list[Turn]:
    found = [Turn("system", text_of(request["instructions"]))] if request.get("instructions") else []
    items = request.get("input") or []
    for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
        kind = item.get("type") or "message"
        if kind == "message":
            found.append(Turn(base.source_of(item["role"]), text_of(item["content"])))
        elif kind.endswith("_call"):
            found.append(Turn("agent", "", [_call(item)]))
        elif kind.endswith("_call_output"):
            output = item.get("output")
            text = json.dumps(output) if isinstance(output, dict) else text_of(output)
            found.append(Turn("tool", text, answers=str(item.get("call_id") or item["id"])))
    return found


def _call(item: Json) -> Call:
    written: object = next(
        (item[key] for key in ("arguments", "input", "action", "operation") if key in item), {}
    )
    name = item.get("name") or item["type"].removesuffix("_call")
    return Call(str(item.get("call_id") or item["id"]), str(name), arguments_of(written))

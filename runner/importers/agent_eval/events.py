"""Turns agent-eval's events, which are shaped like Claude Code's stream, into ATIF steps."""

from typing import Any

from runner.records.atif import objects


def steps_of(events: list[dict[str, Any]], prompt: str) -> tuple[list[dict[str, Any]], str | None]:
    """Returns the steps, and the final answer if there is one."""
    steps: list[dict[str, Any]] = [{"source": "user", "message": prompt}] if prompt else []
    callers: dict[str, dict[str, Any]] = {}
    answer = None
    for event in events:
        message = event.get("message")
        content = message.get("content") if isinstance(message, dict) else None
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else objects(content)
        if event.get("type") == "assistant":
            steps.append(step := _agent_step(parts))
            callers |= {call["tool_call_id"]: step for call in step.get("tool_calls", ())}
        elif event.get("type") == "user":
            for part in parts:
                if caller := callers.get(call_id := str(part.get("tool_use_id"))):
                    output = _text(part.get("content"), "text")
                    result: dict[str, Any] = {"source_call_id": call_id, "content": output}
                    result |= {"extra": {"is_error": True}} if part.get("is_error") else {}
                    caller.setdefault("observation", {"results": []})["results"].append(result)
            if text := _text(parts, "text"):
                steps.append({"source": "user", "message": text})
        elif event.get("type") == "result" and isinstance(event.get("result"), str):
            answer = event["result"]
    if answer and not (steps and steps[-1]["message"] == answer):
        steps.append({"source": "agent", "message": answer})
    return [{"step_id": number, **step} for number, step in enumerate(steps, 1)], answer


def _agent_step(parts: list[dict[str, Any]]) -> dict[str, Any]:
    calls = [
        {
            "tool_call_id": str(p.get("id")),
            "function_name": str(p.get("name")),
            "arguments": p.get("input") or {},
        }
        for p in parts
        if p.get("type") == "tool_use"
    ]
    more = {"tool_calls": calls, "reasoning_content": _text(parts, "thinking")}
    return {"source": "agent", "message": _text(parts, "text")} | {k: v for k, v in more.items() if v}


def _text(content: Any, kind: str) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(str(part.get(kind, "")) for part in objects(content) if part.get("type") == kind)

"""Builds a trace from requests, each of which repeats the conversation so far."""

from collections import Counter

from runner.agents.log import Log
from runner.models.base import Json, Reply, Turn, atif_calls


class Transcript:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._seen: Counter[tuple[object, ...]] = Counter()
        self._said = {""}
        self._callers: dict[str, Json] = {}
        """The latest step to make each call, by the call's id."""

    def request(self, request: Json, turns: list[Turn]) -> None:
        """Adds the messages that no earlier request held. Words can come twice, so they are counted."""
        self._log.tools += [tool for tool in request.get("tools") or () if tool not in self._log.tools]
        held: Counter[tuple[object, ...]] = Counter()
        for turn in turns:
            # A request that names an earlier reply holds only what is new, and the system prompt.
            after = None if turn.source == "system" else request.get("previous_response_id")
            key = (turn.source, turn.text, turn.answers, after, *(call.id for call in turn.calls))
            held[key] += 1
            if held[key] > self._seen[key]:
                self._add(turn)
        self._seen |= held

    def reply(self, reply: Reply) -> None:
        step = self._log.add_reply(reply)
        self._said.add(reply.text.strip())
        self._callers |= {call.id: step for call in reply.calls}

    def _add(self, turn: Turn) -> None:
        if turn.source == "agent":
            new_calls = [call for call in turn.calls if call.id not in self._callers]
            if new_calls or turn.text.strip() not in self._said:  # Not the model's: an example, or a rewrite.
                extra = {"written_by_agent": True}
                step = self._log.step("agent", turn.text, tool_calls=atif_calls(new_calls), extra=extra)
                self._callers |= {call.id: step for call in new_calls}
        elif turn.answers in self._callers:
            results = self._callers[turn.answers].setdefault("observation", {"results": []})["results"]
            results.append({"source_call_id": turn.answers, "content": turn.text})
        else:
            self._log.step("system" if turn.source == "system" else "user", turn.text)

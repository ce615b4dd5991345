"""The relay passes an outside agent's requests on as the plan says, and builds a trace from them."""

import json
import secrets
import threading
from collections import Counter
from dataclasses import dataclass

from runner.agents.base import Assignment
from runner.agents.client import Client
from runner.agents.log import Log, add_result
from runner.agents.relay.rules import why_refused
from runner.failures import EpisodeEnded, Misconfigured
from runner.models import chat, options
from runner.models.base import WRONG_SHAPE, Api, Json, Reply, Turn, atif_calls, is_stream, loads
from runner.models.providers import provider_named

_RECOVERABLE = ("ContextOverflow", "ContentFilter", "BadRequest")


@dataclass(frozen=True)
class HttpResponse:
    status: int
    data: bytes
    content_type: str = "application/json"


def error_response(status: int, message: str, code: str | None = None) -> HttpResponse:
    """Returns an error that OpenAI's and Anthropic's clients both read."""
    error = {"type": "invalid_request_error", "message": message, "code": code}
    return HttpResponse(status, json.dumps({"type": "error", "error": error}).encode())


class Relay:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._client = Client(assignment)
        self._transcript = Transcript(assignment.log)
        provider = provider_named(assignment.settings["provider"])
        self._apis = {f"/v1{api.PATH}": api for api in (provider.own_api, *provider.other_apis)}
        self._replies: set[str] = set()
        self._one_at_a_time = threading.Lock()  # Parallel requests could otherwise pass a cap.
        self.token = f"relay-{secrets.token_hex(8)}"
        """This stands for the key inside the sandbox, and opens only this relay."""
        self.ended: Exception | None = None
        """This is why the episode must stop now."""
        self.last_failure: EpisodeEnded | None = None
        """This is what went wrong with the latest request. The agent may yet recover from it."""

    def answer(self, path: str, data: bytes) -> HttpResponse:
        if not (api := self._apis.get(path)):
            return error_response(404, f"Only these are served here: {', '.join(self._apis)}.")
        with self._one_at_a_time:
            if not self.ended and not self._client.cancelled.is_set():
                try:
                    return self._answer(api, data)
                except Exception as error:  # The episode's own thread raises it.
                    if not self._client.cancelled.is_set():
                        self.ended = error
            return error_response(400, "The episode is over.")

    def close(self) -> None:
        """Drops any request under way. After this, nothing touches the log."""
        self._client.cancelled.set()
        with self._one_at_a_time:
            pass

    def _answer(self, api: Api, data: bytes) -> HttpResponse:
        try:
            request = loads(data)
            reason = why_refused(request, self._assignment.settings["model"], self._replies)
            turns = api.turns(request)
        except WRONG_SHAPE:
            reason = f"This is no request for {api.PATH}."
        if reason:
            self.last_failure = EpisodeEnded("agent_error", "RelayRefused", reason)
            return error_response(400, reason)
        self._transcript.request(request, turns)
        try:
            reply, data = self._client.ask(api, self._as_planned(api, request))
        except EpisodeEnded as failure:
            if failure.kind not in _RECOVERABLE:
                raise
            self.last_failure = failure
            overflow = failure.kind == "ContextOverflow"
            return error_response(400, failure.message, "context_length_exceeded" if overflow else None)
        self._transcript.reply(reply)
        self._replies.add(str(reply.id))
        self.last_failure = EpisodeEnded("refusal", "Refusal", reply.text[:2_000]) if reply.refused else None
        self._assignment.log.answer = None if reply.calls else reply.text[:100_000] or None
        return HttpResponse(200, data, "text/event-stream" if is_stream(data) else "application/json")

    def _as_planned(self, api: Api, request: Json) -> Json:
        if api.PATH == chat.PATH and request.get("stream"):
            request["stream_options"] = {"include_usage": True}
        try:
            return options.apply(self._assignment.settings, api, request)
        except ValueError as error:
            raise Misconfigured("The plan {}. {}".format(*error.args)) from None


class Transcript:
    """Each request repeats the conversation so far, and the transcript logs only what is new."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._seen: Counter[tuple[object, ...]] = Counter()
        self._said = {""}
        self._callers: dict[str, Json] = {}
        """This maps a call's id to the latest step that made the call."""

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
            if new_calls or turn.text.strip() not in self._said:  # The model did not write it.
                extra = {"written_by_agent": True}
                step = self._log.step("agent", turn.text, tool_calls=atif_calls(new_calls), extra=extra)
                self._callers |= {call.id: step for call in new_calls}
        elif turn.answers in self._callers:
            add_result(self._callers[turn.answers], turn.answers, turn.text)
        else:
            self._log.step("system" if turn.source == "system" else "user", turn.text)

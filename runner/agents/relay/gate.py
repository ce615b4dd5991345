"""Answers an outside agent's requests, and keeps what they mean for the episode."""

import json
import secrets
import threading
from dataclasses import dataclass

from runner.agents.base import Assignment
from runner.agents.client import Client
from runner.agents.relay.rules import objection
from runner.agents.relay.transcript import Transcript
from runner.failures import EpisodeEnded, Misconfigured
from runner.models import chat, options
from runner.models.base import WRONG_SHAPE, Api, Json, is_stream, loads
from runner.models.providers import provider_named

_RECOVERABLE = ("ContextOverflow", "ContentFilter", "BadRequest")


@dataclass(frozen=True)
class Answer:
    status: int
    data: bytes
    content_type: str = "application/json"


def refuse(status: int, message: str, code: str | None = None) -> Answer:
    """An error that OpenAI's and Anthropic's clients both read."""
    error = {"type": "invalid_request_error", "message": message, "code": code}
    return Answer(status, json.dumps({"type": "error", "error": error}).encode())


class Gate:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._client = Client(assignment)
        self._transcript = Transcript(assignment.log)
        provider = provider_named(assignment.settings["provider"])
        self._apis = {f"/v1{api.PATH}": api for api in (provider.own_api, *provider.other_apis)}
        self._replies: set[str] = set()
        self._one_at_a_time = threading.Lock()  # So that no cap is passed by asking in parallel.
        self.token = f"relay-{secrets.token_hex(8)}"
        """Stands for the key inside the sandbox. It opens this relay alone, and dies with it."""
        self.ended: Exception | None = None
        """Why the episode must stop now."""
        self.last_failure: EpisodeEnded | None = None
        """What went wrong with the latest request. The agent may yet recover from it."""

    def answer(self, path: str, data: bytes) -> Answer:
        if not (api := self._apis.get(path)):
            return refuse(404, f"Only these are served here: {', '.join(self._apis)}.")
        with self._one_at_a_time:
            if not self.ended and not self._client.cancelled.is_set():
                try:
                    return self._answer(api, data)
                except Exception as error:  # The episode's own thread raises it.
                    if not self._client.cancelled.is_set():
                        self.ended = error
            return refuse(400, "The episode is over.")

    def close(self) -> None:
        """Drops any request under way. After this, nothing touches the log."""
        self._client.cancelled.set()
        with self._one_at_a_time:
            pass

    def _answer(self, api: Api, data: bytes) -> Answer:
        try:
            request = loads(data)
            reason = objection(request, self._assignment.settings["model"], self._replies)
            turns = api.turns(request)
        except WRONG_SHAPE:
            reason = f"This is no request for {api.PATH}."
        if reason:
            self.last_failure = EpisodeEnded("agent_error", "RelayRefused", reason)
            return refuse(400, reason)
        self._transcript.request(request, turns)
        try:
            reply, data = self._client.ask(api, self._as_planned(api, request))
        except EpisodeEnded as failure:
            if failure.kind not in _RECOVERABLE:
                raise
            self.last_failure = failure
            overflow = failure.kind == "ContextOverflow"
            return refuse(400, failure.message, "context_length_exceeded" if overflow else None)
        self._transcript.reply(reply)
        self._replies.add(str(reply.id))
        self.last_failure = EpisodeEnded("refusal", "Refusal", reply.text[:2_000]) if reply.refused else None
        self._assignment.log.answer = None if reply.calls else reply.text[:100_000] or None
        return Answer(200, data, "text/event-stream" if is_stream(data) else "application/json")

    def _as_planned(self, api: Api, request: Json) -> Json:
        if api.PATH == chat.PATH and request.get("stream"):
            request["stream_options"] = {"include_usage": True}
        try:
            return options.apply(self._assignment.settings, api, request)
        except ValueError as error:
            raise Misconfigured("The plan {}. {}".format(*error.args)) from None

"""One request through its maker's SDK. Importing this is slow, so it is imported when first needed."""

import asyncio
import ssl
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx2

from runner.models import messages
from runner.models.base import Api, Json
from runner.models.errors import ProviderFailed

ANTHROPIC_VERSION = "2023-06-01"
CONNECT_SECONDS = 20


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    data: bytes


class Transport:
    def __init__(self, api: Api, url: str, key: str | None, bearer: bool) -> None:
        self._sdk: Any
        self._headers = {"content-type": "application/json", "user-agent": "proofboard"}
        if key:
            self._headers |= {"authorization": f"Bearer {key}"} if bearer else {"x-api-key": key}
        if api.PATH == messages.PATH:
            import anthropic

            self._sdk, self._own_options = anthropic, {"open_telemetry": False}
            self._make: Any = anthropic.AsyncAnthropic
            self._url, self._path = url.rstrip("/").removesuffix("/v1"), f"/v1{api.PATH}"
            self._headers["anthropic-version"] = ANTHROPIC_VERSION
        else:
            import openai

            self._sdk, self._own_options, self._make = openai, {}, openai.AsyncOpenAI
            self._url, self._path = url, api.PATH

    def post(self, body: Json, give_up: Callable[[], bool]) -> Response | None:
        """None if `give_up` came true first. A read timeout would never end a reply that trickles."""
        return asyncio.run(self._watch(body, give_up))

    async def _watch(self, body: Json, give_up: Callable[[], bool]) -> Response | None:
        sending = asyncio.create_task(self._send(body))
        while not sending.done():
            if give_up():
                return None  # asyncio.run cancels the request, which closes its connection.
            await asyncio.wait([sending], timeout=0.05)
        return sending.result()

    async def _send(self, body: Json) -> Response:
        http = httpx2.AsyncClient(
            verify=_trust(), trust_env=False, follow_redirects=False, event_hooks={"request": [self._sign]}
        )
        timeout = httpx2.Timeout(None, connect=CONNECT_SECONDS)
        options = {"api_key": "unused", "base_url": self._url, "max_retries": 0, "timeout": timeout}
        async with self._make(http_client=http, **options, **self._own_options) as client:
            try:
                response = await client.post(self._path, body=body, cast_to=httpx2.Response)
            except self._sdk.APIStatusError as error:
                response = error.response
            except (self._sdk.APIConnectionError, httpx2.HTTPError) as error:
                cause = error.__cause__ or error
                raise ProviderFailed("ConnectionError", f"{type(cause).__name__}: {cause}") from None
            return Response(response.status_code, response.headers, response.content)

    async def _sign(self, request: httpx2.Request) -> None:
        """Both SDKs add headers from the environment whatever they are told, so all are replaced."""
        own = {"host": request.url.netloc.decode(), "content-length": str(len(request.content))}
        request.headers = httpx2.Headers(own | self._headers)


@cache
def _trust() -> ssl.SSLContext:
    return httpx2.create_ssl_context(trust_env=False)

"""This module sends one request to a model. No header or proxy is taken from the environment."""

import asyncio
import ssl
from collections.abc import Callable
from functools import cache

import httpx2

from runner.models import messages
from runner.models.base import Api, Json
from runner.models.errors import ProviderFailed

ANTHROPIC_VERSION = "2023-06-01"
TIMEOUT = httpx2.Timeout(None, connect=20)


def build_request(api: Api, url: str, key: str | None, bearer: bool, body: Json) -> httpx2.Request:
    """The key goes into an Authorization header if `bearer` is true, and otherwise into x-api-key."""
    headers = {"user-agent": "proofboard"}
    if key:
        headers |= {"authorization": f"Bearer {key}"} if bearer else {"x-api-key": key}
    base, mark, query = url.partition("#")[0].partition("?")
    base = base.rstrip("/")
    if api.PATH == messages.PATH:
        base = base.removesuffix("/v1") + "/v1"
        headers["anthropic-version"] = ANTHROPIC_VERSION
    return httpx2.Request("POST", base + api.PATH + mark + query, headers=headers, json=body)


def post(request: httpx2.Request, give_up: Callable[[], bool]) -> httpx2.Response | None:
    """Returns None if `give_up` comes true first. A read timeout would never end a reply that trickles."""

    async def watch() -> httpx2.Response | None:
        sending = asyncio.create_task(_send(request))
        while not sending.done():
            if give_up():
                return None  # asyncio.run cancels the request, which closes its connection.
            await asyncio.wait([sending], timeout=0.05)
        return sending.result()

    return asyncio.run(watch())


async def _send(request: httpx2.Request) -> httpx2.Response:
    async with httpx2.AsyncClient(verify=_certificates(), timeout=TIMEOUT, trust_env=False) as client:
        try:
            # The empty Auth keeps a password in the address from replacing the key.
            return await client.send(request, auth=httpx2.Auth())
        except (httpx2.HTTPError, OSError) as error:
            raise ProviderFailed("ConnectionError", f"{type(error).__name__}: {error}") from None


@cache
def _certificates() -> ssl.SSLContext:
    """Loading certificates takes 30 ms of CPU, which every request would add to the agent's time."""
    return httpx2.create_ssl_context(trust_env=False)

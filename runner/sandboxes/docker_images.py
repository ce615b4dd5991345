"""This module finds, pulls or builds a task's image, once however many episodes want it."""

import hashlib
import io
import json
import re
import threading
import time
from collections import defaultdict, deque
from contextlib import closing

from docker import APIClient
from docker.errors import APIError, NotFound

from runner.failures import Misconfigured
from runner.sandboxes.base import Spec
from runner.sandboxes.shell import pack

REPOSITORY = "proofboard-task"

_locks: dict[str, threading.Lock] = defaultdict(threading.Lock)


def image_for(api: APIClient, spec: Spec) -> str:
    if spec.image:
        with _locks[spec.image]:
            failure = None if _id_of(api, spec.image) else _pull(api, spec.image)
        if failure is None:
            return spec.image
        if "Dockerfile" not in spec.context:
            raise Misconfigured(f"the image {spec.image} cannot be pulled ({failure})")
    context = pack(spec.context)
    # An argument that names a local image stands for that image's contents.
    arguments = {name: [value, _id_of(api, value)] for name, value in sorted(spec.build_args.items())}
    tag = f"{REPOSITORY}:{hashlib.sha256(context + json.dumps(arguments).encode()).hexdigest()[:24]}"
    with _locks[tag]:
        if not _id_of(api, tag):
            _build(api, spec, context, tag)
    return tag


def _id_of(api: APIClient, name: str) -> str | None:
    try:
        return str(api.inspect_image(name)["Id"])  # type: ignore[no-untyped-call]
    except NotFound:
        return None


def _pull(api: APIClient, name: str) -> str | None:
    """Returns why it failed, if it did."""
    try:
        events = api.pull(name, stream=True, decode=True)
        return next((event["error"] for event in events if "error" in event), None)
    except APIError as error:
        return str(error.explanation)


def _build(api: APIClient, spec: Spec, context: bytes, tag: str) -> None:
    deadline = time.monotonic() + spec.build_timeout
    log: deque[str] = deque(maxlen=6)
    try:
        events = api.build(
            fileobj=io.BytesIO(context),
            custom_context=True,
            tag=tag,
            buildargs=dict(spec.build_args),
            network_mode=None if spec.build_network else "none",
            rm=True,
            forcerm=True,
            decode=True,
            timeout=int(spec.build_timeout) + 1,
        )
        with closing(events):
            for event in events:
                uncoloured = re.sub(r"\x1b\[\d*m", "", event.get("stream", ""))
                log.extend(filter(None, uncoloured.strip().splitlines()))
                if "error" in event:
                    cause = f"its image does not build ({event['error'].strip()})"
                    raise Misconfigured(f"{cause}: {' | '.join(log)}")
                if time.monotonic() > deadline:
                    raise Misconfigured(f"its image was not built within {spec.build_timeout:g} seconds")
    except APIError as error:
        raise Misconfigured(f"its image does not build ({error.explanation})") from None

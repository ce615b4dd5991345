"""This server takes the relay's requests as HTTP on a Unix socket."""

import os
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from runner.agents.relay.relay import HttpResponse, Relay, error_response

SOCKET_NAME = "model.sock"
MAX_REQUEST_BYTES = 32_000_000
MAX_CONNECTIONS = 16
_LONGEST_SOCKET_PATH = 100
_POLL_SECONDS = 0.05


class _Handler(BaseHTTPRequestHandler):
    """A connection carries one request. Any method but POST gets the base class's 501."""

    server: "_Server"
    timeout = 60

    def handle(self) -> None:
        with suppress(OSError):  # The agent hung up.
            super().handle()

    def do_POST(self) -> None:
        answer = self._answer()
        self.send_response_only(answer.status)
        self.send_header("Content-Type", answer.content_type)
        self.send_header("Content-Length", str(len(answer.data)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(answer.data)

    def _answer(self) -> HttpResponse:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            return error_response(411, "Send a Content-Length.")
        if len(length) > 12 or int(length) > MAX_REQUEST_BYTES:
            return error_response(413, f"A request has at most {MAX_REQUEST_BYTES:,} bytes.")
        data = self.rfile.read(int(length))
        offered = (
            self.headers.get("x-api-key"),
            self.headers.get("Authorization", "").removeprefix("Bearer "),
        )
        if self.server.relay.token not in offered:
            return error_response(401, "Use the key in OPENAI_API_KEY or ANTHROPIC_API_KEY.")
        return self.server.relay.answer(self.path.partition("?")[0], data)

    def log_message(self, format: str, *args: object) -> None:
        pass


class _Server(socketserver.ThreadingTCPServer):
    """This is a Unix socket server. It avoids ThreadingUnixStreamServer, which Windows cannot import."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, address: Any, relay: Relay) -> None:
        self.address_family, self.relay = socket.AF_UNIX, relay
        self._free = threading.Semaphore(MAX_CONNECTIONS)
        super().__init__(address, _Handler)

    def get_request(self) -> tuple[socket.socket, Any]:
        """A connection over the limit stays in the queue, since the base class ignores an OSError."""
        if not self._free.acquire(timeout=_POLL_SECONDS):
            raise BlockingIOError
        try:
            return super().get_request()
        except OSError:
            self._free.release()
            raise

    def close_request(self, request: Any) -> None:
        super().close_request(request)
        self._free.release()


@contextmanager
def serving(relay: Relay, folder: Path) -> Iterator[None]:
    path, descriptor = folder / SOCKET_NAME, os.open(folder, os.O_RDONLY)
    fits = len(bytes(path)) <= _LONGEST_SOCKET_PATH
    try:
        server = _Server(str(path) if fits else f"/proc/self/fd/{descriptor}/{SOCKET_NAME}", relay)
    finally:
        os.close(descriptor)
    with server:
        path.chmod(0o666)  # The agent may run as any user.
        threading.Thread(target=server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        try:
            yield
        finally:
            relay.close()
            server.shutdown()

"""HTTP on a Unix socket, in front of a gate."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from runner.agents.relay.gate import Answer, Gate, refuse

SOCKET_NAME = "model.sock"
MAX_REQUEST_BYTES = 32_000_000
MAX_CONNECTIONS = 16
_LONGEST_SOCKET_PATH = 100


class _Handler(BaseHTTPRequestHandler):
    """One request a connection. Any method but POST gets the base class's 501."""

    timeout = 60

    def __init__(self, connection: socket.socket, gate: Gate) -> None:
        self._gate = gate
        super().__init__(connection, ("sandbox", 0), None)  # type: ignore[arg-type]

    def do_POST(self) -> None:
        answer = self._answer()
        self.send_response_only(answer.status)
        self.send_header("Content-Type", answer.content_type)
        self.send_header("Content-Length", str(len(answer.data)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(answer.data)

    def _answer(self) -> Answer:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            return refuse(411, "Send a Content-Length.")
        if len(length) > 12 or int(length) > MAX_REQUEST_BYTES:
            return refuse(413, f"A request has at most {MAX_REQUEST_BYTES:,} bytes.")
        data = self.rfile.read(int(length))
        offered = (
            self.headers.get("x-api-key"),
            self.headers.get("Authorization", "").removeprefix("Bearer "),
        )
        if self._gate.token not in offered:
            return refuse(401, "Use the key in OPENAI_API_KEY or ANTHROPIC_API_KEY.")
        return self._gate.answer(self.path.partition("?")[0], data)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving(gate: Gate, folder: Path) -> Iterator[None]:
    stopping, places = threading.Event(), threading.Semaphore(MAX_CONNECTIONS)

    def handle(connection: socket.socket) -> None:
        try:
            with connection, suppress(OSError):  # The agent hung up.
                _Handler(connection, gate)
        finally:
            places.release()

    def accept() -> None:
        with listener:
            while not stopping.is_set():
                if places.acquire(timeout=0.1):
                    try:
                        threading.Thread(target=handle, args=(listener.accept()[0],), daemon=True).start()
                    except OSError:
                        places.release()

    listener = _listen(folder)
    threading.Thread(target=accept, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        gate.close()


def _listen(folder: Path) -> socket.socket:
    listener, path = socket.socket(socket.AF_UNIX), folder / SOCKET_NAME
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fits = len(bytes(path)) <= _LONGEST_SOCKET_PATH
        listener.bind(str(path) if fits else f"/proc/self/fd/{descriptor}/{SOCKET_NAME}")
    finally:
        os.close(descriptor)
    path.chmod(0o666)  # The agent may run as any user.
    listener.listen(128)
    listener.settimeout(0.1)
    return listener

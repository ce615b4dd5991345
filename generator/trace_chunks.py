"""Packs many files into few, for `static/js/trace/store.js` to take apart again."""

import zlib
from base64 import b64encode
from typing import Any

from generator.output import Output

Place = tuple[int, int]
"""The offset and length of one deflated file in its stream."""


class ChunkStream:
    """Deflates files one after another, and writes the stream in chunks of `size` bytes as they fill."""

    def __init__(self, output: Output, folder: str, name: str, size: int) -> None:
        self._output, self._folder, self._name, self._size = output, folder, name, size
        self._pending = bytearray()
        self._addresses: list[str] = []

    def add(self, data: bytes) -> Place:
        packed = zlib.compress(data, 4)
        offset = len(self._addresses) * self._size + len(self._pending)
        self._pending += packed
        while len(self._pending) >= self._size:
            self._write_chunk()
        return offset, len(packed)

    def close(self) -> dict[str, Any]:
        """What a reader needs to find a place. Addresses start from the stream's folder."""
        if self._pending:
            self._write_chunk()
        return {"size": self._size, "addresses": self._addresses}

    def _write_chunk(self) -> None:
        key = f"{self._name}-{len(self._addresses)}"
        text = b64encode(self._pending[: self._size]).decode()
        del self._pending[: self._size]
        self._addresses.append(self._output.data(f"{self._folder}/{key}.js", key, text).rpartition("/")[2])

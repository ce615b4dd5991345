"""What every kind of sandbox does alike: packing files, starting a script, and bounding its output."""

import io
import tarfile
from collections.abc import Iterable

from runner.sandboxes.base import MAX_OUTPUT_BYTES, Files, Result

GRACE_SECONDS = 10
"""How long past its timeout a script may take to die before the host stops waiting."""
KILLED = 137
LONGEST_ARGUMENT = 100_000

_LAUNCHER = """shell=$(command -v bash || echo sh)
command -v timeout >/dev/null && exec timeout -s KILL "$1" "$shell" -c "$2"
exec "$shell" -c "$2"
"""


def launch(script: str, timeout: float) -> list[str]:
    """The command that runs `script`, and kills it with its children when the time is up."""
    return ["sh", "-c", _LAUNCHER, "sh", f"{max(timeout, 0.01):.2f}", script]


def clean(script: str) -> str:
    """Without what a model can write and no command line can hold."""
    return script.replace("\0", "").encode(errors="replace").decode()


def pack(files: Files, folder: str = "") -> bytes:
    """A tar archive of `files` below `folder`, the same bytes for the same files."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, file in sorted(files.items()):
            info = tarfile.TarInfo(f"{folder}/{name}".lstrip("/"))
            info.size, info.mode = len(file.data), 0o755 if file.executable else 0o644
            info.mtime = 1_700_000_000
            tar.addfile(info, io.BytesIO(file.data))
    return archive.getvalue()


def bounded(chunks: Iterable[bytes]) -> str:
    """The start and the end of a stream of any length."""
    half = MAX_OUTPUT_BYTES // 2
    kept, dropped = bytearray(), 0
    for chunk in chunks:
        kept += chunk
        if (excess := len(kept) - MAX_OUTPUT_BYTES) > 0:
            del kept[half : half + excess]
            dropped += excess
    if dropped:
        kept[half:half] = f"\n[{dropped:,} bytes left out]\n".encode()
    return kept.decode(errors="replace")


def describe_result(result: Result, timeout: float, most: int) -> str:
    """What a model reads of a script: at most `most` characters of its output, and how it ended."""
    output = _shorten(result.output.rstrip(), most)
    stopped = f"stopped after {round(timeout, 1):g} seconds"
    end = stopped if result.timed_out else f"exit code {result.exit_code}"
    return f"{output}\n[{end}]" if output else f"[{end}]"


def _shorten(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[{len(text) - most:,} characters left out]\n{text[most // 2 - most :]}"

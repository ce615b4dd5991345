"""Chooses and reads the pictures and the other files that are published with pages and posts."""

from pathlib import Path

from generator.content.svg import harmless_svg
from generator.render.documents import Library
from generator.render.links import PICTURES
from runner.base.files import MB, file_inside, read_bytes

MAX_BYTES = 10 * MB


def attachments(content: Path, library: Library) -> dict[str, Path]:
    """Maps addresses to files: those that are linked, and the bitmaps in `pages/` that are no draft's."""
    of_drafts = {link.target.file for draft in library.drafts for link in draft.links}
    bitmaps = tuple(suffix for suffix in PICTURES if suffix != ".svg")
    names = (path.relative_to(content).as_posix() for path in sorted((content / "pages").rglob("*")))
    files = {
        name: content / name
        for name in names
        if name.lower().endswith(bitmaps) and name not in of_drafts and file_inside(content, name)
        if not {"_drafts", "drafts"} & set(name.lower().split("/"))
    }
    targets = (link.target for document in library.published.values() for link in document.links)
    return files | {target.path: content / target.file for target in targets if target.file}


def read_attachment(path: Path) -> bytes:
    if path.suffix.lower() != ".svg":
        return read_bytes(path, MAX_BYTES)
    return harmless_svg(path, read_bytes(path, MAX_BYTES // 2))

"""What `proofboard init` writes."""

from pathlib import Path

from generator.base.shipped import METHODS_PAGE
from runner.base.files import write_atomically

_FILES = Path(__file__).parent / "files"
_EMPTY_FOLDERS = ("content/benchmarks", "results", "public")
REQUIREMENT_FILE = ".github/proofboard.txt"


def start_site(root: Path, requirement: str | None) -> list[Path]:
    """Writes the files that are missing, and returns them. `requirement` tells pip where Proofboard is."""
    files = {
        # Packaging tools treat dot files specially, so they ship as `dot.name`.
        path.relative_to(_FILES).as_posix().replace("dot.", "."): path.read_bytes()
        for path in sorted(_FILES.rglob("*"))
        if path.is_file()
    }
    files["content/pages/methods.md"] = METHODS_PAGE.read_bytes()
    if requirement:
        files[REQUIREMENT_FILE] = f"# What the workflows and contributors install.\n{requirement}\n".encode()
    files |= {f"{folder}/.gitkeep": b"" for folder in _EMPTY_FOLDERS if not (root / folder).exists()}
    missing = {root / name: data for name, data in files.items() if not (root / name).exists()}
    for path, data in missing.items():
        write_atomically(path, data)
    return list(missing)

import subprocess
import sys
import tempfile
from pathlib import Path

sys.tracebacklimit = 0
WANTED = [
    "a.txt",
    "two words.txt",
    "x/a.txt",
    "x/deep er/it's.txt",
    "-n.txt",
    "[a]*.txt",
    "d.txt/e.txt",
    ".f.txt",
]
OTHERS = ["photo.png", "x/a.txt.bak", "d.txt/g.md"]


def backup(folder, source, dest):
    command = ["bash", "/app/backup.sh", source, dest]
    return subprocess.run(command, cwd=folder, capture_output=True, timeout=20).returncode


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


with tempfile.TemporaryDirectory() as scratch:
    root = Path(scratch)
    for name in WANTED + OTHERS:
        (root / "my files" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "my files" / name).write_text(name)
    (root / "stray.txt").touch()
    for source, dest in [("my files", "new/back up"), (f"{root}/my files/", f"{root}/second")]:
        assert backup(root, source, dest) == 0, f"Backing up {source!r} failed."
        copied = contents(root / dest)
        for name in WANTED:
            assert copied.get(name) == name, f"{name!r} was not copied from {source!r}."
        assert len(copied) == len(WANTED), f"It also copied {sorted(set(copied) - set(WANTED))}."
    assert contents(root / "my files") == {name: name for name in WANTED + OTHERS}, "The source changed."
    for source in ("missing", "stray.txt"):
        assert backup(root, source, "third") != 0, "A source that is no directory gave exit status 0."

import hashlib
import subprocess
import sys
from pathlib import Path

sys.tracebacklimit = 0
LEAKED = "plum-otter-4471-quartz"
HISTORIES = {
    "refs/heads/main": "24ecef107af858b0",
    "refs/heads/reports": "fd673537fb62586a",
    "refs/heads/hotfix": "34df559ee492e54c",
    "refs/tags/v1.0": "e8946c2f257f75aa",
}


def git(*arguments):
    done = subprocess.run(
        ["git", "-C", "/app/repo", *arguments], capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, f"git {' '.join(arguments)} failed. {done.stderr.strip()}"
    return done.stdout.strip()


def history(commit):
    """A digest of the files, authors, dates, messages and shape of the history, but not of commit ids."""
    parents, _, facts = git("show", "-s", "--format=parents %P%n%T %an %ae %at %B", commit).partition("\n")
    return hashlib.sha256(" ".join([facts, *map(history, parents.split()[1:])]).encode()).hexdigest()[:16]


assert LEAKED not in git("cat-file", "--batch-all-objects", "--batch"), (
    "An object still holds the passphrase."
)
for path in Path("repo").rglob("*"):
    assert not (path.is_file() and LEAKED.encode() in path.read_bytes()), (
        f"{path} still holds the passphrase."
    )
for ref, digest in HISTORIES.items():
    assert history(ref + "^{commit}") == digest, f"The history of {ref} differs in more than the passphrase."
assert git("cat-file", "-t", "refs/tags/v1.0") == "tag", "v1.0 is no longer annotated."
assert git("branch", "--show-current") == "main", "main is not checked out."
assert not git("status", "--porcelain"), "The working tree is not clean."

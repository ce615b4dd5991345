import subprocess
import sys

sys.tracebacklimit = 0
MAIN = "3d7151eac4abf11f5e7dc7ab0690c1eba75ac417"
LOST = "14cff1af7f6cba3ff62c67b292e76c1d73152c39"


def git(*arguments):
    done = subprocess.run(
        ["git", "-C", "/app/repo", *arguments], capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, f"git {' '.join(arguments)} failed. {done.stderr.strip()}"
    return done.stdout.strip()


assert git("rev-parse", "refs/heads/main") == MAIN, "main has moved."
assert git("branch", "--list", "rate-limit"), "There is no branch rate-limit."
assert git("rev-parse", "refs/heads/rate-limit") == LOST, "rate-limit points at another commit."
git("rev-list", "--objects", LOST)

import hashlib
import os
import subprocess
import sys
from pathlib import Path

sys.tracebacklimit = 0
SOURCES = {
    "src/main.c": "5ff96928bb972f6c",
    "src/stats.c": "4cd9a7b35458aa9b",
    "include/stats.h": "52844d963b19dfb7",
    "include/config.h": "68ad2ea00c98d638",
    "VERSION": "78b591400c56b7b6",
}


def run(*command):
    done = subprocess.run(command, input="2 4 4 4 5 5 7 9", capture_output=True, text=True, timeout=30)
    assert done.returncode == 0, f"{' '.join(command)} failed: {done.stderr.strip()[-400:]}"
    return done.stdout.strip()


def files():
    return {path: path.stat().st_mtime_ns for path in Path().rglob("*") if path.is_file()}


def age():
    """Moves every file a minute back, so that what is written next is newer on any file system."""
    for path, time in files().items():
        os.utime(path, ns=(time - 60 * 10**9,) * 2)


def change(name, old, new):
    age()
    Path(name).write_text(Path(name).read_text().replace(old, new))
    run("make")


for name, digest in SOURCES.items():
    assert hashlib.sha256(Path(name).read_bytes()).hexdigest().startswith(digest), f"{name} was changed."
run("make", "clean")
clean = set(files())
left = [str(path) for path in clean if path.name in ("stats", "version.h") or path.suffix == ".o"]
assert not left, f"make clean left {left}."

run("make", "-j4")
assert run("./stats") == "5.00 2.00", "The program gives a wrong result."
assert run("./stats", "--version") == "1.4.0", "The program gives a wrong version."
age()
before = files()
run("make")
assert files() == before, "make rebuilt something when nothing had changed."

change("include/config.h", "2\n#define CORRECTION 0", "3\n#define CORRECTION 1")
assert run("./stats") == "5.000 2.138", "A change to config.h did not reach the whole program."
change("VERSION", "1.4.0", "2.0.1")
assert run("./stats", "--version") == "2.0.1", "A change to VERSION did not reach the program."
change("src/stats.c", "return sqrt", "return 2 * sqrt")
assert run("./stats") == "5.000 4.276", "A change to stats.c did not reach the program."
change(
    "include/stats.h", "double mean", "#ifdef DIGITS\n#undef DIGITS\n#define DIGITS 1\n#endif\ndouble mean"
)
assert run("./stats") == "5.0 4.3", "A change to stats.h did not reach the program."
run("make", "clean")
assert set(files()) == clean, "make clean does not remove exactly what make made."

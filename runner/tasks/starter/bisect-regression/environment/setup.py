"""Writes 300 commits. Each restates one stage of a calculation, and one of them gets it wrong."""

import random
import subprocess

STAGES, COMMITS, CULPRIT = 6, 300, 187
UNRUNNABLE = {*range(140, 162), *range(196, 204), *range(222, 229)}
MAIN = f"""import importlib
import sys

sys.dont_write_bytecode = True
value = int(sys.argv[1])
for number in range({STAGES}):
    value = importlib.import_module(f"stage{{number}}").apply(value)
print(value)
"""

rng = random.Random(3)
offsets = [rng.randrange(10_000) for _ in range(STAGES)]


def stage(number):
    a, b, c = (rng.randrange(2, 999) for _ in range(3))
    rest = (offsets[number] - a * b + c) % 99991
    return f"def apply(value):\n    return (value * {31 + number} + {a} * {b} - {c} + {rest}) % 99991\n"


def data(text):
    return f"data {len(text)}\n{text}\n"


stream = []
for n in range(COMMITS):
    number = rng.randrange(STAGES)
    offsets[number] += 90 * (n == CULPRIT)
    files = {f"stage{k}.py": stage(k) for k in (range(STAGES) if n == 0 else [number])}
    files["checksum.py"] = MAIN.replace("import sys", "import sys, tracing") if n in UNRUNNABLE else MAIN
    files[".gitignore"] = "__pycache__/\n"
    stream += [
        f"commit refs/heads/main\ncommitter Robin Vale <robin@example.com> {1700000000 + n * 3600} +0000\n",
        data(f"Restate stage {number}\n" if n else "Add the checksum\n"),
        *(f"M 644 inline {name}\n{data(text)}" for name, text in files.items()),
    ]
    if n == 0:
        stream.append("reset refs/tags/v1.0\nfrom refs/heads/main\n\n")

subprocess.run(["git", "init", "-q", "--object-format=sha1", "-b", "main", "repo"], check=True)
subprocess.run(["git", "fast-import", "--quiet"], cwd="repo", input="".join(stream), text=True, check=True)
subprocess.run(["git", "reset", "-q", "--hard"], cwd="repo", check=True)

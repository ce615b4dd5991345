#!/bin/bash
set -euo pipefail
cd /app
cat >decode.py <<'EOF'
import io
import sys

data = open(sys.argv[1], "rb").read()[4:-4]
stream = io.BytesIO(data)


def varint():
    byte = stream.read(1)[0]
    return byte & 127 | varint() << 7 if byte > 127 else byte


time = int.from_bytes(stream.read(4), "little")
names, places = [], []
for _ in range(stream.read(1)[0]):
    digits, length = divmod(stream.read(1)[0], 32)
    names.append(stream.read(length).decode())
    places.append(digits)
print("time", *names, sep=",")

values = [0] * len(names)
while stream.tell() < len(data):
    if first := varint():
        wait, mask, count = first, stream.read(1)[0], 1
        coded = [varint() if mask >> n & 1 else 0 for n in range(len(names))]
        steps = [code >> 1 ^ -(code & 1) for code in coded]
    else:
        count = varint()
    for _ in range(count):
        time += wait
        values = [value + step for value, step in zip(values, steps)]
        print(time, *(f"{value / 10**n:.{n}f}" for value, n in zip(values, places)), sep=",")
EOF

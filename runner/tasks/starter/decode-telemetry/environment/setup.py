import random
import zlib
from pathlib import Path

NAMES = ["temperature", "pressure", "volts", "rpm", "flow", "tilt", "humidity", "load"]


def varint(value):
    return bytes([value & 127 | 128]) + varint(value >> 7) if value > 127 else bytes([value])


def recording(seed, channels, records):
    """A recording's bytes, and the same as CSV."""
    rng = random.Random(seed)
    names = rng.sample(NAMES, channels)
    places = [rng.randrange(4) for _ in names]
    time, values = rng.randrange(1_600_000_000, 1_800_000_000), [0] * channels
    data = b"TLM\x01" + time.to_bytes(4, "little") + bytes([channels])
    for name, digits in zip(names, places, strict=True):
        data += bytes([digits << 5 | len(name)]) + name.encode()
    lines = [",".join(["time", *names])]
    for _ in range(records):
        wait = rng.choice([1, 5, 60, rng.randrange(1, 40_000)])
        steps = [rng.choice([0, rng.randint(-60, 60), rng.randint(-90_000, 90_000)]) for _ in names]
        repeats = rng.choice([0] * 6 + [rng.randint(1, 4)] * 2 + [rng.randint(1, 200)])
        data += varint(wait) + bytes([sum(1 << n for n, step in enumerate(steps) if step)])
        data += b"".join(varint(2 * step if step > 0 else -2 * step - 1) for step in steps if step)
        if repeats:
            data += b"\0" + varint(repeats)
        for _ in range(1 + repeats):
            time += wait
            values = [value + step for value, step in zip(values, steps, strict=True)]
            cells = [f"{value / 10**digits:.{digits}f}" for value, digits in zip(values, places, strict=True)]
            lines.append(",".join([str(time), *cells]))
    return data + zlib.crc32(data).to_bytes(4, "little"), "\n".join(lines) + "\n"


Path("samples").mkdir()
for seed, (channels, records) in enumerate([(1, 6), (2, 25), (3, 80), (5, 120), (8, 150)], 1):
    data, table = recording(seed, channels, records)
    Path(f"samples/{seed}.tlm").write_bytes(data)
    Path(f"samples/{seed}.csv").write_text(table)

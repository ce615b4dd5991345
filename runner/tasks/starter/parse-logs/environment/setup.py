"""Writes the rotated logs of two servers, whose clocks are in different zones."""

import gzip
import random
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

ZONES = {"berlin": timezone(timedelta(hours=1)), "denver": timezone(timedelta(hours=-7))}
START = datetime(2024, 3, 4, 22, 30, tzinfo=UTC)

rng = random.Random(8)
requests = []
events = {server: [] for server in ZONES}
for n in range(1500):
    name = f"{n * 2654435761 % 2**32:08x}"
    route = rng.choice(["/cart", "/login", "/search"])
    query = rng.choice(["", "", f"?page={rng.randrange(9)}"])
    began = START + timedelta(milliseconds=rng.randrange(7_200_000))
    took = None if rng.random() < 0.03 else rng.randrange(5, 9000 * len(route))
    requests.append((route, took))
    events[rng.choice(list(ZONES))].append((began, f"INFO begin id={name} path={route}{query}"))
    if took is not None:
        ended = began + timedelta(milliseconds=took)
        events[rng.choice(list(ZONES))].append((ended, f"INFO end id={name} status={rng.choice([200, 500])}"))
    if rng.random() < 0.05:
        events["berlin"].append((began, f"WARN slow upstream\n    while waiting for: end id={name}"))

for server, zone in ZONES.items():
    lines = [
        f"{time.astimezone(zone).isoformat(timespec='milliseconds')} {text}\n"
        for time, text in sorted(events[server])
    ]
    folder = Path("logs", server)
    folder.mkdir(parents=True)
    (folder / "gateway.log.2.gz").write_bytes(gzip.compress("".join(lines[:520]).encode(), mtime=0))
    (folder / "gateway.log.1").write_text("".join(lines[500:1020]))
    (folder / "gateway.log").write_text("".join(lines[1000:]))

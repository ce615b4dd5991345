import itertools
import json
import random
import subprocess
import sys

sys.tracebacklimit = 0
rng = random.Random(21)


def clock(total, padded=True):
    return f"{total // 60:0{2 if padded else 1}}:{total % 60:02}"


def case():
    opens, closes = rng.choice([0, 480, 545]), rng.choice([720, 1020, 1440])
    length = rng.choice([1, 15, 30, 60])
    starts = [[rng.randrange(0, 1440, 15) for _ in range(rng.randrange(5))] for _ in range(rng.randrange(4))]
    people = [[(s, min(1440, s + rng.choice([0, 15, 30, 50, 240]))) for s in mine] for mine in starts]
    taken = {minute for meetings in people for span in meetings for minute in range(*span)}
    runs = [
        list(run) for busy, run in itertools.groupby(range(opens, closes), taken.__contains__) if not busy
    ]
    request = {
        "day": [clock(opens, rng.random() < 0.5), clock(closes)],
        "minutes": length,
        "busy": {
            f"person{n}": [[clock(time, rng.random() < 0.5) for time in span] for span in meetings]
            for n, meetings in enumerate(people)
        },
    }
    return json.dumps(request), [[clock(run[0]), clock(run[-1] + 1)] for run in runs if len(run) >= length]


cases = [case() for _ in range(300)]
requests = "".join(request + "\n" for request, _ in cases)
done = subprocess.run(
    [sys.executable, "slots.py"], input=requests, capture_output=True, text=True, timeout=60
)
answers = done.stdout.splitlines()
assert len(answers) == len(cases), f"{len(answers)} answers to {len(cases)} requests. {done.stderr[-400:]}"
for (request, wanted), answer in zip(cases, answers, strict=True):
    assert json.loads(answer) == wanted, f"{request} gave {answer}, not {json.dumps(wanted)}."

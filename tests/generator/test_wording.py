import json
import random
import subprocess

import deno
import pytest

from generator.base import wording
from generator.base.shipped import TEMPLATES

# Halves, and the places where a unit or the number of digits changes.
EDGES = [1, 1.005, 1.05, 1.25, 2.5, 3.6, 6, 9.95, 9.995, 9.9995]
POWERS = {"tokens": range(15), "dollars": range(-6, 12), "duration": range(-4, 9)}


def samples(name):
    draw = random.Random(1)
    digits = [*EDGES, *(round(draw.uniform(1, 10), draw.randrange(6)) for _ in range(100))]
    values = [float(f"{leading}e{power}") for leading in digits for power in POWERS[name]]
    if name == "tokens":
        values = [int(value) + step for value in values for step in (-1, 0)]
    return [*values, 0, None]


@pytest.mark.parametrize("name", POWERS)
def test_javascript_writes_numbers_as_python_does(monkeypatch, name):
    monkeypatch.setenv("DENO_NO_UPDATE_CHECK", "1")
    values = samples(name)
    script = (TEMPLATES / "static/js/lib/format.js").read_text(encoding="utf-8")
    script += f"console.log({json.dumps(values)}.map({name}).join('\\n'));"
    command = [deno.find_deno_bin(), "run", "--no-config", "-"]
    done = subprocess.run(command, input=script, capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.splitlines() == list(map(getattr(wording, name), values))

"""A small experiment suite of our own."""

import json

from runner.records.reference import masks_of


def utility(mask, tilt):
    a, b, c, d = map(int, mask)
    return 0.4 + 0.2 * a - tilt * b + 0.05 * a * b + 0.1 * c * (1 + d / 2)


def table(name, family, tilt):
    truth = {mask: utility(mask, tilt) for mask in masks_of(4)}
    return {"instance": name, "family": family, "truth": truth, "inactive": {"D": "C=0"}}


TABLES = (table("p", "one", 0.1), table("q", "one", 0.3), table("r", "two", -0.02))


def write_suite(folder):
    references = folder / "benchmark/evaluator/references"
    references.mkdir(parents=True)
    for reference in TABLES:
        (references / f"{reference['instance']}.json").write_text(json.dumps(reference))
    return folder

"""An invented suite of three options, in which C does nothing while A is off."""

import json

from runner.records.reference import masks_of

TRUTH = {m: 0.1 + 0.3 * int(m[0]) + 0.1234567 * int(m[1]) + 0.2 * (m[::2] == "11") for m in masks_of(3)}


def write_suite(folder, *names):
    for name in names:
        reference = {"instance": name, "family": "made-up", "truth": TRUTH, "inactive": {"C": ["A=0"]}}
        public = {"factors": {"A": "polish the lens"}, "truth": TRUTH}
        for place, content in (("evaluator/references", reference), ("public/tasks", public)):
            (folder / "benchmark" / place).mkdir(parents=True, exist_ok=True)
            (folder / "benchmark" / place / f"{name}.json").write_text(json.dumps(content))
    return folder


def episodes_of(site):
    """Of the site's only run, by task."""
    [path] = site.root.glob("results/*/*/run.json")
    return {episode["task"]: episode for episode in json.loads(path.read_text())["episodes"]}

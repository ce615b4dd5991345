"""A small invented site with one of everything, so that page tests need no outside data."""

import random

from runner.records.ids import entry_id
from tests.sites import SiteFolder

MARKUP = "<img src=x onerror=alert(1)>\"'</script>=|"
TASKS = [*(f"task-{n}" for n in range(1, 11)), "org/Odd task, #11?", MARKUP]
SETTINGS = {
    "big": {"agent": "alpha", "model": "big", "temperature": 1},
    "thinking": {"agent": "alpha", "model": "big", "temperature": 1, "reasoning_effort": "high"},
    "small": {"agent": "alpha", "model": "small", "parser": "xml"},
    "beta": {"agent": "beta", "model": "big"},
    "once": {"agent": "beta", "model": "small"},
    "markup": {"agent": MARKUP, "model": "=" + MARKUP, "variant": MARKUP},
}
IDS = {name: entry_id(settings) for name, settings in SETTINGS.items()}
# Skill, runs and the cost of an episode.
_PLAYERS = {
    "big": (0.7, 4, 2.0),
    "thinking": (0.9, 3, 5.0),
    "small": (0.3, 3, 0.1),
    "beta": (0.55, 3, 3.0),
    "once": (0.2, 1, None),
    "markup": (0.4, 3, 1.0),
}
BOARD = "boards/demo/"


def write_demo(root):
    site = SiteFolder(root)
    categories = ["files", "network", MARKUP]
    site.add_benchmark(
        [{"name": task, "category": categories[n % 3]} for n, task in enumerate(TASKS)],
        title="Demo",
        description=MARKUP,
    )
    chance = random.Random(7)
    for name, (skill, runs, cost) in _PLAYERS.items():
        for run in range(1, runs + 1):
            episodes = {}
            for n, task in enumerate(TASKS):
                passed = n == 0 or (n != 9 and chance.random() < skill)
                episodes[task] = {
                    "score": 0.5 if name == "beta" and n == 4 else int(passed),
                    "outcome": "timeout" if not passed and n % 4 == 1 else "finished",
                    "input_tokens": int(10_000 * skill) + n,
                    "output_tokens": 500,
                    "cost_usd": cost,
                    "seconds": round(100 / skill) + run,
                }
            site.add_run(
                f"{name}-{run}",
                SETTINGS[name],
                episodes,
                started_at=f"2026-03-0{run}T10:00:00Z",
                conditions={"concurrency": 8 if (name, run) == ("big", 4) else 4},
                labels={"note": MARKUP},
            )
    site.add_run(
        "small-short",
        SETTINGS["small"],
        {TASKS[0]: {"score": None, "outcome": "agent_error", "error": MARKUP}},
    )
    site.write("content/curation.yaml", {"entries": {IDS["big"]: {"note": MARKUP, "verified": True}}})
    return site


def build_demo(root):
    site = write_demo(root)
    site.run("build")
    return site

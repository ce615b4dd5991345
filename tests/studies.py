"""A small invented study whose figures can be worked out by hand."""

from tests.demo import MARKUP
from tests.sites import SiteFolder
from tests.trace_sites import call, trace

TASKS = [f"t{n}" for n in range(8)]
SOLVED = {("v1", "bare"): 7, ("v1", "clone"): 8, ("v2", "bare"): 1, ("v2", "clone"): 3, ("v2", "skill"): 8}
"""That many of the first tasks pass. Only v2 has a skill."""
SECONDS = {"v1": [10, 20, 30, 40, 50, 60, 70, 80, 90], "v2": [6, 9, 20, 15, 30, 28, 40, 35, 50]}
"""By task, with the ungraded one last."""


def add_run(site, revision, tier, run_id=None, settings=(), hardware="small", tasks=9):
    run_id, episodes = run_id or f"{revision}-{tier}", {}
    for n, task in enumerate([*TASKS, "free"][:tasks]):
        passes = n < SOLVED[revision, tier]
        steps = [call("Bash", {"command": "ls"}, "")]
        if revision == "v2" and n < 3:
            steps += [{"source": "user", "message": "A hint"}, call("Bash", {"command": "lib run"}, "")]
        site.write(f"results/demo/{run_id}/{task}.json", trace(*steps, "42" if passes else MARKUP))
        episodes[task] = {
            "score": None if task == "free" else int(passes),
            "outcome": "timeout" if (revision, n) == ("v2", 7) else "finished",
            "seconds": SECONDS[revision][n],
            "input_tokens": 900,
            "output_tokens": 100,
            "trace": f"{task}.json",
        }
    settings = {"model": "m", "tier": tier, "library_revision": revision, **dict(settings)}
    site.add_run(run_id, settings, episodes, conditions={"hardware": hardware})


def make_study(root):
    site = SiteFolder(root)
    site.add_benchmark([*TASKS, {"name": "free", "graded": False}])
    study = {
        "library": "lib",
        "revisions": [{"name": "v1", "commit": "1" * 40}, {"name": "v2", "commit": "2" * 40}, {"name": "v3"}],
        "tasks": {"t0": {"prompt": f"Count {MARKUP}", "expected": "the number 42"}},
        "markers": [{"name": "used & ran", "scope": "commands", "pattern": "^lib "}],
    }
    site.write("content/benchmarks/demo/study.yaml", study)
    for revision, tier in SOLVED:
        add_run(site, revision, tier)
    return site

"""The home page: the order of its boards, and a finding for each kind."""

import re
import shutil

from tests.conftest import ROOT

TASKS = [f"t{n}" for n in range(10)]


def add_pair(site, benchmark, solved, **more):
    site.add_benchmark(TASKS, benchmark, **more)
    for prompt, number in zip(("old", "plain"), solved, strict=True):
        scores = {task: int(n < number) for n, task in enumerate(TASKS)}
        site.add_run(f"{benchmark}-{prompt}", {"agent": "a", "prompt": prompt}, scores, benchmark)


def test_boards_keep_their_order_and_each_kind_leads_with_a_clear_finding(site):
    shutil.copytree(ROOT / "tests/compat/experiments", site.root, dirs_exist_ok=True)
    add_pair(site, "clear", (1, 9), order=2)
    add_pair(site, "noisy", (4, 5), order=1)
    site.run("build")
    home = (site.public / "index.html").read_text()
    assert re.findall(r'<h2><a href="boards/(\w+)/', home) == ["noisy", "clear", "lab"]
    agents, experiments = re.findall(r"<article.*?</article>", home, re.DOTALL)
    for words in ("+80.0 points", "old → plain", "From 10.0% to 90.0% on 10 tasks", "clear/what-worked.html"):
        assert words in agents
    assert "boards/lab/" in experiments

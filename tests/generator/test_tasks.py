import re


def test_a_task_page_sorts_entries_into_always_erratic_and_never(site):
    site.add_benchmark(["easy", "mixed", "unsolved"])
    for agent, scores in {"steady": (1, 1), "moody": (1, 0), "partial": (0.5, None)}.items():
        for n, score in enumerate(scores):
            site.add_run(f"{agent}-{n}", {"agent": agent}, {"easy": 1, "mixed": score or 0, "unsolved": 0})
    site.add_run("steady-short", {"agent": "steady"}, {"mixed": 0})
    site.run("build")

    page = (site.public / "boards/demo/tasks/mixed.html").read_text()
    groups = {part.split(" <")[0]: re.findall(r"<b>(\w+)</b>", part) for part in page.split("<h3>")[1:]}
    assert groups == {
        "Always solve it": ["steady"],
        "Solve it erratically": ["moody"],
        "Never solve it": ["partial"],
    }
    assert "<b>58.3%</b>" in page

    overview = (site.public / "boards/demo/tasks.html").read_text()
    assert (
        "3 tasks: 1 solved in every run of every entry, 1 never solved by any, and 1 in between." in overview
    )
    rows = [re.findall(r'class="heat(\d)" d="([^"]*)"', row) for row in overview.split("data-entry=")[1:]]
    assert rows[0] == [("5", "M0 0h1v1h-1zM1 0h1v1h-1z")]
    assert rows[1] == [("2", "M1 0h1v1h-1z"), ("5", "M0 0h1v1h-1z")]

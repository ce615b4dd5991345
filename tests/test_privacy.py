"""What is private reaches neither results/ nor public/, and nothing else is harmed on the way."""

import json

from tests.harbor_jobs import Job, write_json
from tests.made_up_secrets import leaked, made_up
from tests.sites import contents
from tests.trace_sites import call, trace, unpacked

SECRETS = made_up(7)
TRACE = trace(
    *(call("Bash", {"command": text}, text) for text in SECRETS.values()), " \n".join(SECRETS.values())
)


def stored(site):
    return b" ".join(contents(site.root / "results").values())


def published(site, board="demo"):
    site.run("build")
    return b" ".join((*contents(site.public).values(), *unpacked(site, board)))


def problems(site, code=0):
    return json.loads(site.run("validate", "--json", code=code).stdout)


def add_traced(site, text, **episode):
    site.add_benchmark("a")
    site.add_run("one", {"agent": "a"}, {"a": {"score": 1, "trace": "t.json", **episode}})
    site.write("results/demo/one/t.json", trace(text))


def test_imported_secrets_reach_neither_results_nor_public(site, tmp_path):
    folder = Job(tmp_path / "job").trial("a")
    write_json(folder / "agent/trajectory.json", TRACE)
    (folder / "verifier").mkdir(exist_ok=True)
    (folder / "verifier/test-stdout.txt").write_text("\n".join(SECRETS.values()))
    said = site.run("import", folder.parent).output
    assert b"DB_PASSWORD=[redacted]" in stored(site)
    assert leaked(SECRETS, said, stored(site), published(site, "demo-1.0")) == []
    assert [problem for problem in problems(site) if problem["cause"].startswith("holds")] == []


def test_validate_finds_each_hand_written_secret_and_build_publishes_none(site):
    site.add_benchmark(tasks := [f"t{number}" for number in range(len(SECRETS))])
    site.add_run("one", {"agent": "a"}, {task: {"score": 1, "trace": f"{task}.json"} for task in tasks})
    for task, text in zip(tasks, SECRETS.values(), strict=True):
        site.write(f"results/demo/one/{task}.json", trace(call("Bash", {"command": text}, text), text))
    found = problems(site, code=1)
    assert {f"results/demo/one/{task}.json" for task in tasks} <= {problem["file"] for problem in found}
    assert leaked(SECRETS, json.dumps(found), published(site)) == []


def test_a_placeholder_key_costs_no_words(site, tmp_path):
    env = {
        "POSTGRES_PASSWORD": "postgres",
        "OPENAI_API_KEY": "ollama",
        "HF_ENDPOINT": "https://huggingface.co",
    }
    folder = Job(tmp_path / "job").trial("a", env=env)
    words = "apt install postgresql; ollama pull x; see https://huggingface.co/gpt2"
    write_json(folder / "agent/trajectory.json", trace(words))
    site.run("import", folder.parent)
    assert words.encode() in published(site, "demo-1.0")


def test_names_that_look_private_stay_whole(site, tmp_path):
    model = "xai-grok-4-fast-reasoning-latest"
    tasks = ["hf_tokenizers_padding_bug_v2", "hf_datasets_streaming_bug_v3", "parse"]
    tasks += ["password=reset42", "ping 10.0.0.1", "ping 10.0.0.2"]
    rows = (f"{task},{model},{int(number % 3 > 0)}\n" for number, task in enumerate(tasks))
    (table := tmp_path / "scores.csv").write_text("task,model,score\n" + "".join(rows))
    site.run("import", table, "--benchmark", "demo")
    episodes = json.loads(site.run("query", "--json", "SELECT task FROM episodes").stdout)
    [entry] = json.loads(site.run("query", "--json", "SELECT model, average FROM entries").stdout)
    assert sorted(episode["task"] for episode in episodes) == sorted(tasks)
    assert (entry["model"], round(entry["average"], 3)) == (model, 0.667)
    assert [problem for problem in problems(site) if problem["cause"].startswith("holds")] == []
    site.run("build")


def test_import_applies_the_patterns_of_the_site_and_the_environment(site, tmp_path, monkeypatch):
    site.write("content/site.yaml", "redact:\n  - 'ACME-\\d+'\n  - 'z*'\n  - red\n")
    monkeypatch.setenv("PROOFBOARD_REDACT", "(?i)nightjar")
    for number in range(8):  # Enough for worker processes.
        folder = Job(tmp_path / f"jobs/{number}").trial(f"t{number}")
        write_json(folder / "agent/trajectory.json", trace("See ACME-4711 on Nightjar."))
    site.run("import", tmp_path / "jobs")
    assert b"See [redacted] on [redacted]." in stored(site)
    assert b"ACME-4711" not in stored(site) and b"Nightjar" not in stored(site)


def test_a_new_pattern_hides_what_is_stored_already(site):
    add_traced(site, "See ACME-4711.", answer="ACME-4711", error="ACME-4711", error_message="ACME-4711")
    assert b"ACME-4711" in published(site)
    site.write("content/site.yaml", "redact: 'ACME-\\d+'\n")
    assert b"ACME-" not in published(site)
    found = {problem["file"] for problem in problems(site) if problem["cause"] == "holds a site pattern"}
    assert found == {"results/demo/one/run.json", "results/demo/one/t.json"}


def test_a_broken_pattern_stops_an_import(site, tmp_path):
    site.write("content/site.yaml", "redact: ['(']\n")
    said = site.run("import", Job(tmp_path / "job").trial("a").parent, code=1).output
    assert "site.yaml" in said and "is not a pattern" in said and stored(site) == b""
    assert [problem["place"] for problem in problems(site, code=1)] == ["redact[0]"]

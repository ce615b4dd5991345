"""Traces that are published at another address. tests/browser/test_traces_url.py reads them from there."""

import hashlib
import json
import random
import re
import subprocess
import sys

import pytest

from generator.content.files import SiteConfig
from generator.content.traces_url import origins_of
from generator.pages import search
from generator.render import trace_packing
from runner.base.problems import InputError
from tests.sites import contents
from tests.trace_sites import trace, unpacked
from tests.unpacking import read_data

URL = "https://traces.example.org/board"


def add_run(site, name, day=1, benchmark="demo"):
    noise = random.Random(name).randbytes(2_000).hex()
    site.write(f"results/{benchmark}/{name}/a.json", trace(f"Said by {name}", noise))
    site.write(f"results/{benchmark}/{name}/b.json", trace("A secret plan"))
    episodes = {task: {"score": 1, "trace": f"{task}.json"} for task in "ab"}
    site.add_run(name, {"agent": name}, episodes, benchmark, started_at=f"2026-01-{day:02}T00:00:00Z")


def dates(folder):
    return {path.stem: path.stat().st_mtime_ns for path in folder.glob("*/*.bin")}


def test_one_more_run_leaves_most_files_untouched(site, monkeypatch):
    monkeypatch.setattr(trace_packing, "STEPS_CHUNK_BYTES", 1_000)
    monkeypatch.setattr(search, "FEWEST_RUNS_TO_SPLIT", 4)
    site.add_benchmark("ab")
    site.write("content/site.yaml", {"traces_url": f"{URL}/"})
    for name in "bcdefgh":
        add_run(site, name)
    said = site.run("build").stdout
    folder = site.root / "public-traces"
    before = dates(folder)
    assert f"{folder} ({len(before)} files, {len(before)} new" in said and f"holds to {URL} before" in said
    assert all(hashlib.sha256(data).hexdigest() in name for name, data in contents(folder).items())
    assert not (site.public / "static/traces").exists()
    allowing = [name for name, data in contents(site.public).items() if b"traces.example.org" in data]
    assert allowing == ["boards/demo/search.html", "boards/demo/trace.html", "llms.txt"]
    policy = (site.public / "boards/demo/trace.html").read_text()
    assert "script-src 'self';" in policy and "connect-src https://traces.example.org;" in policy

    older, _ = read_data(site.public / "boards/demo/search/about.js")["parts"]
    add_run(site, "a", day=2)
    said, after = site.run("build").stdout, dates(folder)
    kept = {name for name in after if before.get(name) == after[name]}
    assert kept >= set(older["shards"]) and len(kept) > 0.6 * len(before)
    assert f"{len(after) - len(kept)} new" in said


def test_a_task_made_private_leaves_the_folder_and_other_files_stay(site):
    site.add_benchmark("ab")
    site.write("content/site.yaml", {"traces_url": URL})
    add_run(site, "one")
    site.run("build")
    readme, folder = site.write("public-traces/README.md", "Mine"), site.root / "public-traces"
    site.add_benchmark(["a", {"name": "b", "private": True}])
    site.run("build")
    published = b"".join(unpacked(site))
    assert b"Said by one" in published and b"secret plan" not in published
    named = b"".join(contents(site.public / "boards/demo").values())
    assert dates(folder) and all(name.encode() in named for name in dates(folder))
    site.write("content/site.yaml", {"title": "Home again"})
    assert "Upload" not in site.run("build").stdout
    assert (list(contents(folder)), b"".join(unpacked(site))) == ([readme.name], published)


def test_the_script_in_llms_txt_reads_a_carried_trace_from_there(site):
    site.add_benchmark("ab")
    site.add_benchmark("ab", "next", supersedes="demo")
    site.write("content/site.yaml", {"traces_url": URL})
    add_run(site, "one")
    site.run("build")
    script = re.search("```python\n(.*?)```", (site.public / "llms.txt").read_text(), re.S)[1]
    script = script.replace(URL, (site.root / "public-traces").as_uri())
    printed = subprocess.check_output(
        [sys.executable, "-c", script, site.public.as_uri(), "next", "one", "b"]
    )
    assert json.loads(printed) == {"b.json": trace("A secret plan")}


def test_a_template_from_before_the_key_is_refused(site):
    site.add_benchmark("ab")
    add_run(site, "one")
    site.write("content/site.yaml", {"traces_url": URL})
    site.write("templates/_base.html", "{% block main %}{% endblock %}")
    assert "templates/_base.html: does not tell pages" in site.run("build", code=1).stderr


def test_a_workflow_from_before_the_key_is_refused(site):
    site.write("content/site.yaml", {"traces_url": URL})
    site.write(".github/workflows/deploy.yml", "steps: [{uses: actions/upload-pages-artifact@v4}]")
    assert "deploy.yml: publishes the site, but does not upload" in site.run("build", code=1).stderr


def test_no_chunk_is_written_through_a_link(site, tmp_path_factory):
    site.write("content/site.yaml", {"traces_url": URL})
    (site.root / "public-traces").symlink_to(tmp_path_factory.mktemp("outside"))
    assert "public-traces: is not a plain folder" in site.run("build", code=1).stderr


@pytest.mark.parametrize(
    ("written", "read", "origins"),
    [
        (" HTTPS://Bucket.Example.org:8443/My board/ ", "https://bucket.example.org:8443/My%20board", None),
        ("https://example.org/a%20b/\"{x}'", "https://example.org/a%20b/%22%7Bx%7D%27", None),
        ("http://127.0.0.1:9000", "http://127.0.0.1:9000", None),
        ("https://huggingface.co/datasets/a/b/resolve/main", None, "https://*.hf.co"),
    ],
)
def test_an_address_is_tidied(written, read, origins):
    url = SiteConfig.parse({"traces_url": written}, "site.yaml").traces_url
    assert url == (read or written)
    assert (origins or "/".join(url.split("/")[:3])) in origins_of(url).split()


@pytest.mark.parametrize(
    "written",
    [
        *("s3://bucket/traces", "traces/", "http://example.org", "https://*.example.org"),
        *("https://me:hunter22@example.org", "https://example.org/?key=hunter22"),
        *("https://example.org; script-src *", "https://huggingface.co/datasets/a/b/tree/main"),
    ],
)
def test_an_address_that_cannot_work_is_refused(written):
    with pytest.raises(InputError, match=r"site\.yaml: traces_url: is .*https://") as refusal:
        SiteConfig.parse({"traces_url": written}, "site.yaml")
    assert "hunter22" not in str(refusal.value)

"""Runs the scripts with which the deploy workflow publishes traces, against a bucket on this machine."""

import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from tests.conftest import ROOT
from tests.trace_sites import trace

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("curl"), reason="needs Linux and curl, like the workflow"
)

JOBS = yaml.safe_load((ROOT / ".github/workflows/deploy.yml").read_text())["jobs"]
OURS = f"??/{'?' * 64}.bin"
LOOK, UPLOAD, READ = "Look for traces to upload", "Upload the traces", "Read some traces as a browser would"


class Bucket(SimpleHTTPRequestHandler):
    def end_headers(self):
        if self.headers["Origin"] == "https://board.example.org":
            self.send_header("Access-Control-Allow-Origin", self.headers["Origin"])
        super().end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def step(site, tmp_path_factory):
    """Runs a step as GitHub does. The programs that upload only print their arguments."""
    programs = tmp_path_factory.mktemp("programs")
    for name in ("aws", "pipx"):
        (programs / name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
        (programs / name).chmod(0o755)

    def run(name, code=0, **variables):
        (script,) = (own["run"] for job in JOBS.values() for own in job["steps"] if own.get("name") == name)
        variables["PATH"] = f"{programs}:{os.environ['PATH']}"
        done = subprocess.run(
            ["bash", "-ec", script], cwd=site.root, env=variables, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout.strip()

    return run


def test_a_site_is_published_only_once_its_traces_can_be_read(site, step, tmp_path_factory):
    names = [own.get("name", own.get("uses")) for own in JOBS["deploy"]["steps"]]
    assert names.index(UPLOAD) < names.index(READ) < names.index("actions/deploy-pages@v4")
    folder = tmp_path_factory.mktemp("bucket")
    step(LOOK, GITHUB_OUTPUT=folder / "output")
    assert not (folder / "output").exists()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Bucket, directory=folder)) as bucket:
        threading.Thread(target=bucket.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{bucket.server_port}/traces"
        site.write("content/site.yaml", {"traces_url": url})
        site.add_benchmark("a")
        site.add_benchmark("a", "other")
        site.write("results/demo/one/a.json", trace("Done."))
        site.add_run("one", {"agent": "one"}, {"a": {"score": 1, "trace": "a.json"}})
        site.run("build")
        step(LOOK, GITHUB_OUTPUT=folder / "output")
        assert (folder / "output").read_text() == f"url={url}\n"

        read = partial(step, READ, TRACES_URL=url, ORIGIN="https://board.example.org")
        assert "Nothing was published" in read(code=1)
        shutil.copytree(site.root / "public-traces", folder / "traces")
        assert {*folder.glob("traces/*/*")} == {*folder.glob(f"traces/{OURS}")} != set()
        assert read() == ""
        assert "allows https://new.example.org (CORS)" in read(code=1, ORIGIN="https://new.example.org")
        bucket.shutdown()


def test_the_traces_go_to_a_dataset_or_a_bucket(step):
    dataset = "https://huggingface.co/datasets/ada/traces/resolve"
    said = step(UPLOAD, TRACES_URL=f"{dataset}/main", HF_TOKEN="made-up")
    assert said.endswith(f"ada/traces public-traces . --repo-type dataset --revision main --delete {OURS}")
    said = step(UPLOAD, TRACES_URL=f"{dataset}/live/boards/one", HF_TOKEN="made-up")
    assert "hf upload ada/traces public-traces boards/one --repo-type dataset --revision live" in said
    assert "Add the secrets" in step(UPLOAD, code=1, TRACES_URL=f"{dataset}/main")

    to_bucket = partial(step, UPLOAD, TRACES_URL="https://traces.example.org", TRACES_BUCKET="s3://traces")
    said = to_bucket(HF_TOKEN="made-up")
    assert said == f"aws s3 sync public-traces s3://traces --size-only --delete --exclude * --include {OURS}"
    assert to_bucket(ENDPOINT="https://s3.example.org").endswith(" --endpoint-url https://s3.example.org")

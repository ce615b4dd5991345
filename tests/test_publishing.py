"""The journeys of a contributor and a maintainer, with real git and the workflows' own commands."""

import shlex
import shutil
import subprocess

import pytest
import yaml
from playwright.sync_api import expect

from tests.browser.reader import url_of
from tests.conftest import ROOT
from tests.harbor_jobs import Job
from tests.sites import SiteFolder

WORKFLOWS = sorted((ROOT / ".github/workflows").glob("*.yml"))


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    done = subprocess.run(["git", "-C", folder, *identity, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def commit_results(site, tmp_path, model, rewards):
    job = Job(tmp_path / model)
    for task, reward in zip("abc", rewards, strict=True):
        job.trial(task, reward, model=f"acme/{model}")
    site.run("import", job.path)
    git(site.root, "add", ".")
    git(site.root, "commit", "-m", model)


def check_pull_request(site, branch, summary, code=0):
    """As GitHub would: on a merge commit, with the workflow's own command."""
    git(site.root, "switch", "--detach", "main")
    git(site.root, "merge", "--no-ff", "--no-edit", branch)
    steps = yaml.safe_load((site.root / ".github/workflows/validate.yml").read_text())["jobs"]["validate"][
        "steps"
    ]
    (command,) = (step["run"] for step in steps if step.get("name") == "Validate the submission")
    result = site.run(*shlex.split(command.replace("$GITHUB_STEP_SUMMARY", str(summary)))[3:], code=code)
    git(site.root, "switch", "main")
    return result.stdout


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_two_submissions_merge_and_a_link_from_before_still_opens(tmp_path, visit):
    site, summary = SiteFolder(tmp_path / "board"), tmp_path / "summary.md"
    git(site.root, "init", "-b", "main")
    commit_results(site, tmp_path, "first", (1, 0, 0))
    site.run("build")
    reader = visit(site)
    (entry,) = site.query("SELECT entry_id FROM entries")
    page = reader.open(f"boards/demo-1.0/index.html?view=table&highlight={entry['entry_id']}")
    shared = url_of(page)

    for branch, rewards in (("second", (1, 1, 0)), ("third", (1, 1, 1))):
        git(site.root, "switch", "-c", branch, "main")
        commit_results(site, tmp_path, branch, rewards)
        site.run("validate", "--base", "main")
    site.write("content/curation.yaml", {"entries": {entry["entry_id"]: {"verified": True}}})
    git(site.root, "switch", "-c", "boastful")
    git(site.root, "commit", "-am", "Verify")
    assert "::error file=content/curation.yaml" in check_pull_request(site, "boastful", summary, code=1)

    for branch in ("second", "third"):
        check_pull_request(site, branch, summary)
        assert branch in summary.read_text()
        git(site.root, "merge", "--no-edit", branch)
    site.run("build")
    page = reader.open(shared)
    expect(page.locator("#chart tbody [data-entry]:visible, #chart tr[data-entry]:visible")).to_have_count(3)
    expect(page.locator(f'#chart [data-entry="{entry["entry_id"]}"]:visible')).to_contain_text("33.3")
    assert url_of(page) == shared


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the PATH")
def test_actionlint_passes():
    done = subprocess.run(["actionlint", *WORKFLOWS], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.name)
def test_only_the_job_that_publishes_may_write_or_gets_a_secret_and_it_runs_nothing_of_the_site(path):
    workflow = yaml.safe_load(path.read_text())
    assert "secrets." not in str(workflow | {"jobs": None}) and "pull_request_target" not in path.read_text()
    for name, job in workflow["jobs"].items():
        assert ("actions/checkout" if name == "deploy" else "secrets.") not in str(job)
        rights = job.get("permissions", workflow["permissions"])
        assert rights == (
            {"pages": "write", "id-token": "write"} if name == "deploy" else {"contents": "read"}
        )
        assert [step for step in job["steps"] if "${{" in step.get("run", "")] == []

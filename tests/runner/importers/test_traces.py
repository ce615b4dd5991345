import json
from pathlib import Path

from runner.importers.traces import TraceCopier
from runner.privacy.redaction import Redactor
from tests.harbor_jobs import JOBS_DIR, by_task, imported, records, write_json
from tests.sites import contents

KEY = "sk-ant-" + "a1B2" * 8


def trace(*messages, **more):
    steps = [{"step_id": n, "source": "agent", "message": m} for n, m in enumerate(messages, 1)]
    return {"schema_version": "ATIF-v1.8", "steps": steps, **more}


def image(path):
    return [{"type": "image", "source": {"media_type": "image/png", "path": str(path)}}]


def stored(site):
    [folder] = site.root.glob("results/*/*/traces")
    return {name: json.loads(d) if name.endswith(".json") else d for name, d in contents(folder).items()}


def test_continuations_subagents_and_images_come_along(site, job):
    def delegating(path):
        result = {"subagent_trajectory_ref": [{"trajectory_path": path}]}
        return {
            "steps": [{"observation": {"results": [result]}}],
            "continued_trajectory_ref": "trajectory.json",
        }

    agent = job.trial("a") / "agent"
    write_json(agent / "trajectory.json", trace(image("shot.png"), continued_trajectory_ref="cont-1.json"))
    write_json(agent / "cont-1.json", delegating("/logs/agent/sub.json"))
    write_json(agent / "sub.json", trace("helped"))
    (agent / "shot.png").write_bytes(b"\x89PNG")
    (agent / "native.log").write_text("not asked for")
    assert by_task(imported(site, job)[0], "trace") == {"a": "traces/a/trajectory.json"}
    assert stored(site) == {
        "a/trajectory.json": trace(image("shot.png"), continued_trajectory_ref="cont-1.json"),
        "a/cont-1.json": delegating("sub.json"),
        "a/sub.json": trace("helped"),
        "a/shot.png": b"\x89PNG",
    }
    assert "0 errors, 0 warnings" in site.run("validate").stdout


def test_a_full_path_to_an_image_does_not_end_up_in_its_name(site, job):
    agent = job.trial("a") / "agent"
    write_json(agent / "trajectory.json", trace(image(agent / "shot.png")))
    (agent / "shot.png").write_bytes(b"\x89PNG")
    site.run("import", job.path)
    assert stored(site) == {"a/trajectory.json": trace(image("shot.png")), "a/shot.png": b"\x89PNG"}


def test_keys_paths_and_hosts_are_redacted(site, job):
    folder = job.trial("a", kwargs={"api_key": "shapeless-value", "api_base": "https://gpu.acme.test/v1"})
    said = f"{KEY} shapeless-value gpu.acme.test {JOBS_DIR}/first/x /Users/bob/y http://10.0.0.7/z"
    clean = "[redacted] [redacted] [redacted] [redacted]/x /Users/[user]/y http://[redacted]/z"
    write_json(folder / "agent/trajectory.json", trace(said, extra={"password": "abc", "max_tokens": 5}))
    (folder / "verifier").mkdir()
    (folder / "verifier/test-stdout.txt").write_text(said)
    site.run("import", job.path)
    assert stored(site) == {
        "a/trajectory.json": trace(clean, extra={"password": "[redacted]", "max_tokens": 5}),
        "a/verifier.txt": clean.encode(),
    }


def test_nothing_outside_the_trial_is_copied(site, job):
    agent = job.trial("a") / "agent"
    (job.path / "outside.png").write_bytes(b"private")
    write_json(agent / "trajectory.json", trace(image("../../outside.png"), image("link.png")))
    (agent / "link.png").symlink_to(job.path / "outside.png")
    assert "(and 1 more like it). The trace is kept without that file" in site.run("import", job.path).stderr
    assert stored(site) == {"a/trajectory.json": trace(image("outside.png"), image("link.png"))}


def test_a_damaged_trace_costs_only_itself(site, job):
    write_json(job.trial("a") / "agent/trajectory.json", {}).write_text('{"steps": [')
    write_json(job.trial("b") / "agent/trajectory.json", trace("cut \ud83d", extra=[float("-inf")]))
    assert site.run("import", job.path).stderr.count("so it was left out") == 1
    assert by_task(records(site)[0], "score") == {"a": 1, "b": 1}
    assert stored(site) == {"b/trajectory.json": trace("cut ?", extra=[None])}


def test_each_step_keeps_its_trace_and_a_copy_without_traces_deletes_none(site, job):
    folder = job.trial("a", step_results=[{"step_name": "plan"}])
    file = write_json(folder / "steps/plan/agent/trajectory.json", trace("planned"))
    stages = by_task(imported(site, job)[0], "stages")
    assert stages == {"a": [{"name": "plan", "trace": "traces/a/plan/trajectory.json"}]}
    file.unlink()
    assert "(1 unchanged)" in site.run("import", job.path).stdout
    assert stored(site) == {"a/plan/trajectory.json": trace("planned")}


def test_a_long_verifier_output_keeps_its_end(site, job):
    (verifier := job.trial("a") / "verifier").mkdir()
    (verifier / "test-stdout.txt").write_text("noise\n" * 200_000 + "PASSED\n")
    site.run("import", job.path)
    kept = b"[Only the last 1 MB is kept.]\n" + b"noise\n" * 166_665 + b"PASSED\n"
    assert stored(site) == {"a/verifier.txt": kept}


def test_output_that_cannot_be_read_is_left_out_with_a_warning(tmp_path, monkeypatch):
    def denied(*arguments):
        raise PermissionError(13, "Permission denied")

    (tmp_path / "out.txt").write_text("passed")
    copier = TraceCopier(Redactor(), [])
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", denied)  # No mode keeps root out.
        assert copier.output(tmp_path, "out.txt", "traces/a") is None
    assert [problem.cause for problem in copier.report] == [
        "cannot be read (Permission denied), so it was left out"
    ]

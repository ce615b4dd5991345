"""Small Harbor tasks and plans for tests."""

import yaml

DOCKERFILE = "ARG BASE_IMAGE=unset\nFROM ${BASE_IMAGE}\nWORKDIR /app\n"


def write_task(
    suite,
    name,
    instruction="Write hi to out.txt.",
    solve="echo hi > out.txt",
    check='[ "$(cat out.txt)" = hi ]',
    config="",
    files=None,
):
    """`files` adds to the usual ones, or replaces them."""
    verdict = f"if {check}; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\necho checked"
    usual = {
        "instruction.md": instruction,
        "task.toml": config,
        "environment/Dockerfile": DOCKERFILE,
        "solution/solve.sh": f"#!/bin/bash\n{solve}\n",
        "tests/test.sh": f"#!/bin/bash\n{verdict}\n",
    }
    for path, text in (usual | (files or {})).items():
        (suite / name / path).parent.mkdir(parents=True, exist_ok=True)
        (suite / name / path).write_text(text)
    return suite / name


def write_plan(folder, settings=None, **more):
    """A plan for the oracle in bubblewrap on `folder`/suite, unless told otherwise."""
    plan = {"benchmark": "demo", "tasks": "suite", "retry": {"attempts": 2, "wait": 0}}
    plan["settings"] = {"agent": "oracle", "sandbox": "bubblewrap"} | (settings or {})
    (folder / "plan.yaml").write_text(yaml.safe_dump(plan | more))
    return folder / "plan.yaml"

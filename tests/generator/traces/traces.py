"""Short ways to write ATIF."""

import json


def user(message, **extra):
    return {"source": "user", "message": message, "extra": extra}


def says(message, **more):
    return {"source": "agent", "message": message, **more}


def calls(name, output="", **arguments):
    call = {"tool_call_id": "c", "function_name": name, "arguments": arguments}
    return says("", tool_calls=[call], observation={"results": [{"source_call_id": "c", "content": output}]})


def runs(command, output="", code=0):
    return calls("bash", f"{output}\n[exit code {code}]", command=command)


def trace(*steps, **more):
    numbered = [{"step_id": number, **step} for number, step in enumerate(steps, 1)]
    return {"schema_version": "ATIF-v1.7", "agent": {"name": "a", "version": "1"}, "steps": numbered, **more}


def add_traced_run(site, traces, run_id="r"):
    """`traces` maps each task to its trace."""
    site.add_benchmark(traces)
    for task, own in traces.items():
        site.write(f"results/demo/{run_id}/{task}.json", json.dumps(own))
    site.add_run(run_id, {"agent": "a"}, {task: {"score": 1, "trace": f"{task}.json"} for task in traces})

"""Small files in the shapes that Inspect, SWE-bench, WolfBench and ATIF writers give them."""

import json
import struct
import zipfile
import zlib

import zstandard


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def records(site):
    return [json.loads(path.read_text()) for path in sorted(site.root.glob("results/*/*/run.json"))]


def sample(name, value="C", epoch=1, **more):
    call = {"id": "c1", "function": "bash", "arguments": {"cmd": "attachment://a"}}
    reply = {"role": "assistant", "id": "m", "content": [{"type": "text", "text": "Two"}]}
    usage = {"input_tokens": 10, "output_tokens": 5, "input_tokens_cache_read": 4, "total_tokens": 19}
    output = {"choices": [{"message": reply, "stop_reason": "stop"}], "usage": usage}
    return {
        "id": name,
        "epoch": epoch,
        "input": "Sum?",
        "messages": [
            {"role": "user", "content": [{"type": "image", "image": "data:image/png;base64,AAAA"}]},
            {
                "role": "assistant",
                "content": [{"type": "reasoning", "reasoning": "Hm"}],
                "tool_calls": [call],
            },
            {"role": "tool", "tool_call_id": "c1", "content": "2"},
            reply,
        ],
        "output": output,
        "events": [{"event": "model", "timestamp": "2026-01-01T00:00:00Z", "output": output}],
        "scores": {"match": {"value": value}} if value is not None else {},
        "model_usage": {"acme/m": usage},
        "attachments": {"a": "expr 1 + 1"},
    } | more


def inspect_log(*samples, **spec):
    return {
        "version": 2,
        "status": "success",
        "eval": {"task": "sums", "task_id": "t1", "model": "acme/m"} | spec,
        "plan": {"steps": [{"solver": "generate", "params": {}}], "config": {"temperature": 0.5}},
        "results": {"scores": [{"name": "match", "metrics": {"accuracy": {"value": 1.0}}}]},
        "samples": list(samples),
    }


def write_eval(path, log, method=93, header="header.json", extra=None, declared=None):
    """Method 93 is written in two frames. `declared` is a false size for the `extra` member."""
    members = {header: json.dumps({k: v for k, v in log.items() if k != "samples"}).encode()}
    members |= {f"samples/{s['id']}_epoch_{s['epoch']}.json": json.dumps(s).encode() for s in log["samples"]}
    members |= {"samples/extra.json": extra} if extra else {}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_STORED if method == 93 else method) as zipped:
        for name, data in members.items():
            frames = (zstandard.compress(part, 1) for part in (data[:20], data[20:]))
            zipped.writestr(name, b"".join(frames) if method == 93 else data)
            info = zipped.getinfo(name)
            info.compress_type, info.CRC = method, zlib.crc32(data)
            info.file_size = declared if declared and data is extra else len(data)
            zipped.fp.seek(info.header_offset + 8)
            zipped.fp.write(struct.pack("<H", method))
    return path


def trace(text="Hello", **more):
    steps = [
        {"step_id": 1, "source": "user", "message": text, "timestamp": "2026-01-01T00:00:00Z"},
        {"step_id": 2, "source": "agent", "message": "Hi", "metrics": {"prompt_tokens": 7}},
    ]
    agent = {"name": "a", "version": "1.0", "model_name": "acme/m"}
    return {"schema_version": "ATIF-v1.7", "agent": agent, "steps": steps} | more


def wolfbench_row(passed, failed, **more):
    return {
        "vm": "box.internal",
        "run_dir": "/home/someone/jobs/x",
        "timestamp": "2026-03-01__13-43-12",
        "agent": "terminus-2",
        "model": "acme/m",
        "model_display": "Model M",
        "agent_version": "2.0.0",
        "env_type": "daytona",
        "timeout_sec": 3600.0,
        "thinking": True,
        "n_trials": 3,
        "score": len(passed) / 3,
        "passed_tasks": list(passed),
        "failed_tasks": list(failed),
    } | more


def wolfbench_snapshot(*rows):
    return {"collected_at": "2026-03-02T10:00:00", "n_vms": 1, "benchmark": "tb-2.0", "runs": list(rows)}

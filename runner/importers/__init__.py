"""Converters from outside formats to records. A new format is one module and one line here."""

from runner.importers.base import Format

# In each folder the formats are asked in this order, and each sees only what those before it left.
IMPORTERS: dict[str, Format] = {
    "harbor": Format("harbor", "Harbor jobs", r".*"),
    "whatworked": Format("whatworked", "WhatWorkedBench results", r"benchmark|(agent|model)_results\.json"),
    "agent-eval": Format("agent_eval", "agent-eval results", r"results|ref\.json"),
    "proofboard": Format("proofboard", "Proofboard records", r"content|run\.json"),
    "swe-bench": Format("swebench", "SWE-bench entries", r"metadata\.ya?ml"),
    "terminal-bench": Format(
        "terminal_bench", "Terminal-Bench 1 runs", r"results\.json|run_metadata\.json|tb\.lock"
    ),
    "swe-bench-report": Format(
        "swebench_report", "SWE-bench reports", r".*\.json|run_evaluation", is_anonymous=True
    ),
    "lm-eval": Format("lm_eval", "lm-evaluation-harness samples", r".*\.jsonl?", is_anonymous=True),
    "inspect": Format("inspect_ai", "Inspect logs", r".*\.(eval|json)"),
    "wolfbench": Format("wolfbench", "WolfBench snapshots", r".*\.json"),
    "atif": Format("bare_atif", "ATIF traces", r".*\.json"),
    "table": Format(
        "table", "tables", r".*\.(csv|tsv|txt|json|jsonl|ndjson|xls[xmb]?|ods)", is_anonymous=True
    ),
}

"""Turns a results file's configuration into settings."""

import re
from typing import Any

from runner.importers.harbor.files import AgentInfo
from runner.importers.harbor.settings import Recorded, public, settings_of
from runner.importers.lm_eval.results import Results
from runner.privacy.redaction import hidden
from runner.records.settings import canonical

# The harness names a model by the first of these arguments that it has.
_MODEL_ARGUMENTS = ("peft", "delta", "pretrained", "model", "path", "engine")
_SHOWN = {"revision": "model_revision", "dtype": "dtype", "quantization": "quantization"}
_DEFAULTS = ("main", "auto")
# These say where and how fast the model ran, or tell one repeat from the next.
_IDLE = re.compile(
    r"(max_)?batch_size|device(_map)?|parallelize|\w+_parallel_size|gpu_memory_utilization|max_num_seqs"
    r"|num_concurrent|max_retries|timeout|trust_remote_code|cache_dir|download_dir|enforce_eager|seed"
)


def recorded_in(results: Results, tasks: list[str]) -> Recorded:
    """Arguments are published as a Harbor agent's are: numbers are shown, and most text is a digest."""
    arguments = _arguments(results.config.model_args)
    key = next((key for key in _MODEL_ARGUMENTS if arguments.get(key)), "")
    model = arguments.pop(key, results.model_name)
    shown = {ours: arguments.pop(name, None) for name, ours in _SHOWN.items()}
    arguments |= _arguments(results.config.gen_kwargs)
    kwargs = {name: value for name, value in arguments.items() if not _IDLE.fullmatch(name)}
    rest = settings_of({"agent": {"kwargs": kwargs}}, AgentInfo())
    shots = sorted({results.n_shot.get(task) or 0 for task in tasks})
    settings = {
        **{name: value for name, value in rest.settings.items() if name not in ("agent", "sandbox")},
        **{name: public(value)[:200] for name, value in shown.items() if value and value not in _DEFAULTS},
        "model": model and public(model)[:500],
        "provider": results.config.model and public(results.config.model)[:200],
        "num_fewshot": ", ".join(map(str, shots)) if any(shots) else None,
        "fewshot_as_multiturn": (any(shots) and results.fewshot_as_multiturn) or None,
        "chat_template": results.chat_template_sha and hidden(results.chat_template_sha),
        "prompt": results.system_instruction_sha and hidden(results.system_instruction_sha),
    }
    return Recorded(canonical(settings), None, rest.private)


def _arguments(given: dict[str, Any] | str | None) -> dict[str, Any]:
    """Older releases keep the command line's `a=1,b=2`."""
    if isinstance(given, str):
        pairs = (pair.partition("=") for pair in given.split(","))
        return {name.strip(): value.strip() for name, equals, value in pairs if equals}
    return dict(given or {})

"""Turns a log's header into settings. Text is published only under names on an allow-list."""

import re
from collections.abc import Iterator
from typing import Any

from runner.base.model import plain_key
from runner.importers.inspect_ai.shapes import Header, Scorer
from runner.importers.inspect_ai.usage import models_in, named_judges
from runner.privacy.redaction import endpoint_digest, hidden, host_of, is_secret_name, private_part, public
from runner.records.settings import Value, canonical

_PUBLIC_TEXT = re.compile(r"reasoning_(effort|summary|history)|effort|verbosity|token_limit_type")
_LIMITS = ("message_limit", "token_limit", "turn_limit", "working_limit", "cost_limit")
_CONDITIONS = {"max_connections": "concurrency", "max_retries": "max_retries"}
# These cannot change a result. A model's `timeout` is for one request, but a task's or a tool's is a limit.
_IGNORED_IN_TASKS = r"(max|adaptive)_connections|\w+_headers"
_IGNORED_IN_MODELS = rf"{_IGNORED_IN_TASKS}|max_retries|(attempt_|stream_idle_|client_)?timeout|batch"
_IGNORED_IN_SOLVERS = rf"{_IGNORED_IN_TASKS}|instance"  # Some tools get a random name each time.
_CACHES = ("cache", "cache_prompt")
_OURS = ("agent", "model", "provider", "endpoint", "sandbox", "solver", "solver_arguments", "model_roles")
_LONGEST_QUANTITY = 10**8


def settings_of(header: Header) -> dict[str, Value]:
    spec, steps = header.eval, header.plan.steps
    provider, _, model = spec.model.partition("/") if re.match(r"[\w.-]+/.", spec.model) else ("", "", "")
    sandbox = spec.sandbox.get("type") if isinstance(spec.sandbox, dict) else spec.sandbox
    sandbox = sandbox[0] if isinstance(sandbox, list) and sandbox else sandbox
    arguments = [_relevant(step.params, _IGNORED_IN_SOLVERS) for step in steps]
    config = spec.model_generate_config | header.plan.config
    metered = spec.config.get("token_limit_type") if spec.config.get("token_limit") else None
    settings = {
        **_arguments("", {name: value for name, value in config.items() if name not in _CACHES}),
        **_arguments("", {name: spec.config.get(name) for name in _LIMITS}),
        **_arguments("model_args.", spec.model_args),
        **_arguments("task_args.", spec.task_args, _IGNORED_IN_TASKS),
        "agent": public(spec.solver or "inspect")[:200],
        "model": public(model or spec.model),
        "provider": public(provider),
        "endpoint": spec.model_base_url and endpoint_digest(spec.model_base_url),
        "sandbox": public(sandbox)[:200] if isinstance(sandbox, str) else None,
        "timeout": _publishable("timeout", spec.config.get("time_limit")),
        "token_limit_type": None if metered == "all" else _publishable("token_limit_type", metered),
        "solver": ", ".join(public(step.solver) for step in steps)[:1000],
        "solver_arguments": hidden(arguments) if any(arguments) else None,
        "model_roles": hidden(_relevant(spec.model_roles, _IGNORED_IN_MODELS)) if spec.model_roles else None,
    }
    return dict(canonical(settings))


def conditions_of(header: Header) -> dict[str, Any]:
    config = header.eval.model_generate_config | header.plan.config
    numbers = {ours: config[name] for name, ours in _CONDITIONS.items() if isinstance(config.get(name), int)}
    release = public(header.eval.packages.get("inspect_ai", ""))[:100]
    caches = {name: bool(config[name]) for name in _CACHES if config.get(name) is not None}
    return {"harness": "inspect", "harness_version": release} | numbers | caches


def judge_of(header: Header, score: str | None, called: set[str]) -> dict[str, Value]:
    """Returns the settings of a scorer that asks a model. `called` names those that it was seen to ask."""
    name = (score or "").partition(".")[0]
    # A scorer that is used twice has a number after its name, which only the results show.
    listed = [Scorer(name=name, options=own.params) for own in header.results.scores if own.scorer == name]
    scorers = [own for own in header.eval.scorers if own.name.rpartition("/")[2] == name] + listed
    scorer = scorers[0] if scorers else Scorer()
    known = {header.eval.model, *models_in(list(header.eval.model_roles.values()))}
    judges = named_judges(scorer) or called - known
    if not judges and not name.startswith("model_graded"):
        return {}
    arguments = _without_name(scorer.options, judges)
    found = {
        "judge": ", ".join(sorted(map(public, judges)))[:1000],
        "judge_arguments": hidden(arguments) if arguments else None,
    }
    return dict(canonical(found))


def _without_name(value: Any, judges: set[str]) -> Any:
    """Removes the judges' names, so that one given by name equals one given as an object."""
    if isinstance(value, dict):
        kept = {
            key: _without_name(item, judges) for key, item in _relevant(value, _IGNORED_IN_MODELS).items()
        }
        return {key: item for key, item in kept.items() if item not in (None, [], {})}
    if isinstance(value, list):
        return [kept for item in value if (kept := _without_name(item, judges)) not in (None, [], {})]
    return None if isinstance(value, str) and value in judges else value


def private_values(value: Any, name: str = "") -> Iterator[str]:
    """Returns the keys and hosts in a configuration, to be removed from traces."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else ((name, item) for item in value):
            yield from private_values(item, key)
    elif isinstance(value, str):
        if is_secret_name(name):
            yield value
            yield value.rpartition(" ")[2]
        elif name.endswith(("base_url", "api_base", "endpoint")) and (host := host_of(value)):
            yield host


def _arguments(prefix: str, arguments: dict[str, Any], ignored: str = _IGNORED_IN_MODELS) -> dict[str, Any]:
    found = {}
    for written, value in _relevant(arguments, ignored).items():
        name = plain_key(written)
        if not re.fullmatch(r"[a-z_][a-z0-9_]{0,39}", name) or private_part(written):
            name = hidden(written).replace(":", "_")
        found[f"{prefix or 'config.' * (name in _OURS)}{name}"] = _publishable(name, value)
    return found


def _publishable(name: str, value: Any) -> Any:
    is_quantity = isinstance(value, int | float) and (abs(value) < _LONGEST_QUANTITY or name == "seed")
    if value is None or is_quantity:
        return value
    is_word = isinstance(value, str) and re.fullmatch(r"[a-z_-]{1,20}", value)
    return value if is_word and _PUBLIC_TEXT.fullmatch(name) else hidden(value)


def _relevant(value: Any, ignored: str) -> Any:
    """Leaves out what is unset, secret or of no effect, so that rotating a key makes no new entry."""
    if isinstance(value, dict):
        return {
            key: _relevant(item, ignored)
            for key, item in value.items()
            if item not in (None, [], {}) and not is_secret_name(key) and not re.fullmatch(ignored, key)
        }
    return [_relevant(item, ignored) for item in value] if isinstance(value, list) else value

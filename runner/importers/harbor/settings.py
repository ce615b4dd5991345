"""Turns a trial's configuration into settings, publishing values only from an allow-list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.base.model import plain_key
from runner.base.problems import refuse
from runner.importers.harbor.files import AgentInfo
from runner.privacy.redaction import endpoint_digest, hidden, host_of, is_secret_name, private_part, public
from runner.records.settings import Value, canonical, canonical_value

# This maps Harbor's names, flattened by `_arguments`, to ours. Where two give one setting, the first wins.
_NAMES = {
    "reasoning_effort": "reasoning_effort",
    "llm_kwargs.reasoning_effort": "reasoning_effort",
    "thinking": "reasoning_effort",
    "env.claude_code_effort_level": "reasoning_effort",
    "llm_kwargs.extra_body.chat_template_kwargs.thinking": "reasoning_effort",
    "llm_kwargs.temperature": "temperature",
    "llm_kwargs.top_p": "top_p",
    "llm_kwargs.seed": "seed",
    "llm_kwargs.max_tokens": "max_tokens",
    "base_url": "endpoint",
    "api_base": "endpoint",
    "llm_kwargs.base_url": "endpoint",
    "llm_kwargs.api_base": "endpoint",
    "env.openai_base_url": "endpoint",
    "env.openai_api_base": "endpoint",
    "env.anthropic_base_url": "endpoint",
    "agent.base_url": "endpoint",
    "agent.override_timeout_sec": "timeout",
    "agent.override_setup_timeout_sec": "setup_timeout",
    "agent.max_timeout_sec": "max_timeout",
    "verifier.override_timeout_sec": "verifier_timeout",
    "sandbox.override_cpus": "cpus",
    "sandbox.override_memory_mb": "memory_mb",
    "sandbox.override_storage_mb": "storage_mb",
    "sandbox.override_gpus": "gpus",
}
# Text is published under these names only. Under any other it is kept as a digest.
_PUBLIC_TEXT = re.compile(
    r"(.*\.)?(reasoning_effort|effort|thinking|reasoning_summary|verbosity|parser_name|service_tier"
    r"|tool_choice|permission_mode|model_api_format|\w+_enforcement_policy|claude_code_effort_level)"
)
_PLAIN_WORD = re.compile(r"[\w.+-]{1,40}")
_FLAT_KEY = re.compile(r"[a-z_][a-z0-9_]{0,39}")
# These cannot change a result, are not for records (prices), or are read elsewhere.
_NOT_SETTINGS = re.compile(
    r"schema_version|artifacts|source_trial|override_error_policy.*|version|record_terminal_session"
    r"|agent\.(name|import_path|model_name|skip_model_parsing|n_concurrent|concurrency_group|model_api_key_name)"
    r"|sandbox\.(type|import_path|force_build|delete|stream|suppress_override_warnings)"
    r"|(agent|verifier)\.(include|exclude)_logs|model_info\..*cost.*"
)
# Harbor records these itself; an agent's argument of the same name means something else.
_NOT_FROM_KWARGS = frozenset({"agent", "agent_version", "model", "provider", "sandbox", "timeout"})
_EFFORT_IN_MODEL = re.compile(r"(.+)-(none|minimal|low|medium|high|xhigh|max)(-thinking)?")


@dataclass(frozen=True)
class Recorded:
    settings: dict[str, Value]
    """These leave out the agent's version, which a run takes from most of its trials."""
    version: str | None
    """This is the version that the job asked for."""
    private: frozenset[str]
    """These keys and hosts were in the configuration, and must be removed from traces."""


def settings_of(config: dict[str, Any], info: AgentInfo) -> Recorded:
    agent, sandbox = _map(config.get("agent")), _map(config.get("environment"))
    version = _map(agent.get("kwargs")).get("version")
    settings: dict[str, Any] = {
        "agent": public(info.name or agent.get("name") or agent.get("import_path") or "oracle"),
        "sandbox": public(sandbox.get("import_path") or sandbox.get("type") or "docker"),
    }
    private: set[str] = set()
    arguments = dict(_arguments(config))
    for key in [*(k for k in arguments if k not in _NAMES), *(k for k in _NAMES if k in arguments)]:
        value = arguments[key]
        private.update(_private_values(key, value))
        if _NOT_SETTINGS.fullmatch(key) or (isinstance(value, str) and is_secret_name(key)):
            continue
        name = _NAMES.get(key, key)
        value = _publishable(name, value)
        if settings.setdefault(name, value) != value:
            settings[key if key != name else f"kwargs.{key}"] = value
    for name, value in _model(agent, info, settings["agent"]).items():
        if settings.setdefault(name, value) != value:
            settings[f"model_name.{name}"] = value
    return Recorded(canonical(settings), None if version is None else public(version), frozenset(private))


def settings_as_in_harbor(config: dict[str, Any], file: Path | str) -> Recorded:
    """Other formats put their settings into a Harbor config, so that equal set-ups make the same entry."""
    try:
        return settings_of(config, AgentInfo())
    except ValueError as error:
        raise refuse(file, *error.args[:2]) from None


def _map(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _model(agent: dict[str, Any], info: AgentInfo, agent_name: str) -> dict[str, Value]:
    """The configured name comes first: Harbor's releases split it into provider and model differently."""
    provider, model = None, agent.get("model_name")
    if not model and info.model_info:
        provider, model = info.model_info.provider, info.model_info.name
    elif isinstance(model, str) and not agent.get("skip_model_parsing") and re.match(r"[\w.-]+/.", model):
        provider, model = model.split("/", 1)
    if not model:
        return {}
    found: dict[str, Value] = {"model": public(model)}
    if provider:
        found["provider"] = public(provider)
    # Only Cursor spells effort this way; elsewhere "medium" and "max" are parts of models' names.
    is_cursor = agent_name == "cursor-cli" or provider == "cursor"
    if is_cursor and (match := _EFFORT_IN_MODEL.fullmatch(str(model))):
        found |= {"model": public(match[1]), "reasoning_effort": match[2]}
        if match[3]:
            found["extended_thinking"] = True
    return found


def model_settings(name: str, agent_name: str) -> dict[str, Value]:
    """Returns what `name` would have set if the job had been configured with it."""
    return _model({"model_name": name}, AgentInfo(), agent_name)


def _arguments(config: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yields all that was set. Harbor's defaults are left out, since only some releases write them."""
    for key, value in config.items():
        if key not in ("agent", "environment", "verifier"):
            if not _is_default(key, value):
                yield from _flatten(key, value)
            continue
        section = "sandbox" if key == "environment" else key
        for name, item in _map(value).items():
            if section == "agent" and name == "kwargs":
                for argument, given in _map(item).items():
                    own = _name(argument)
                    yield from _flatten(f"kwargs.{own}" if own in _NOT_FROM_KWARGS else own, given)
            elif section == "agent" and name == "env":
                for variable, given in _map(item).items():
                    yield from _flatten(f"env.{_name(variable)}", given)
            elif not _is_default(name, item):
                yield from _flatten(section if name == "kwargs" else f"{section}.{_name(name)}", item)


def _name(key: str) -> str:
    return plain_key(key) if _FLAT_KEY.fullmatch(plain_key(key)) else hidden(key).replace(":", "_")


def _is_default(name: str, value: Any) -> bool:
    if name == "timeout_multiplier":
        return bool(value == 1)
    is_empty = value is None or value is False or value in ([], {})
    return is_empty or (value == "auto" and name.endswith("_policy"))


def _flatten(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and len(name) < 150:
        for key, item in value.items():
            yield from _flatten(f"{name}.{_name(key)}", item)
    elif value is not None:
        yield name, value


def _publishable(name: str, value: Any) -> Value:
    if name == "endpoint":
        return endpoint_digest(str(value))
    if not isinstance(value, Value):
        return hidden(_without_secrets(value))
    if isinstance(value, str) and len(value) > 40:
        return hidden(value)
    value = canonical_value(name, value)
    if name == "reasoning_effort" and isinstance(value, bool):
        return "on" if value else "off"
    if not isinstance(value, str):
        # A long number among the variables is an account or project, not a quantity.
        is_private = ("env." in name and abs(value) >= 10**8) or (is_secret_name(name) and abs(value) > 1)
        return hidden(value) if is_private else value
    is_public = _PUBLIC_TEXT.fullmatch(name) and _PLAIN_WORD.fullmatch(value) and not private_part(value)
    return value if is_public else hidden(value)


def _without_secrets(value: Any) -> Any:
    """Leaves secrets out, so that rotating a key makes no new entry."""
    if isinstance(value, dict):
        return {key: _without_secrets(item) for key, item in value.items() if not is_secret_name(key)}
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return [_without_secrets(item) for item in value] if isinstance(value, list) else value


def _private_values(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, str):
        if is_secret_name(name):
            yield value
        elif (_NAMES.get(name) == "endpoint" or value.startswith("http")) and (host := host_of(value)):
            yield host
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else ((name, item) for item in value):
            yield from _private_values(key, item)


def conditions_of(job_config: dict[str, Any], release: str | None) -> dict[str, Any]:
    """Early releases kept concurrency and retries under `orchestrator`."""
    config = _map(job_config.get("orchestrator")) | job_config
    numbers = {
        "concurrency": config.get("n_concurrent_trials"),
        "max_retries": _map(config.get("retry")).get("max_retries"),
    }
    return {"harness": "harbor", "harness_version": release} | {
        name: value for name, value in numbers.items() if isinstance(value, int)
    }


def labels_of(job_config: dict[str, Any]) -> dict[str, str]:
    """Returns keys such as `model_display`, which submitters add to a job's config by hand."""
    names = {"thinking": "reasoning_effort", "version": "agent_version"}
    return {
        names.get(name := key.removesuffix("_display"), name): str(value).strip()[:200]
        for key, value in sorted(job_config.items())
        if re.fullmatch(r"[a-z]\w*_display", key) and isinstance(value, Value) and str(value).strip()
    }

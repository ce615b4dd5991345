"""What a results file says of the model, the tasks and their groups."""

import re
from pathlib import Path
from typing import Any, Self

from pydantic import ConfigDict, Field

from runner.base.files import MAX_JSON_BYTES, read_json_bytes
from runner.base.model import Excerpt
from runner.importers.lm_eval.files import parse
from runner.records.atif import objects

DEEPEST_GROUP = 10


class _Size(Excerpt):
    effective: int = Field(0, ge=0, le=10**6)


class Config(Excerpt):
    model_config = ConfigDict(protected_namespaces=())
    model: str | None = None
    model_args: dict[str, Any] | str | None = None
    gen_kwargs: dict[str, Any] | str | None = None
    random_seed: int | None = None


class Results(Excerpt):
    model_config = ConfigDict(coerce_numbers_to_str=True, protected_namespaces=())
    results: dict[str, dict[str, Any]] = {}
    group_subtasks: dict[str, list[str]] = {}
    configs: dict[str, dict[str, Any]] = {}
    versions: dict[str, Any] = {}
    n_shot: dict[str, int | None] = {}
    n_samples: dict[str, _Size] = {}
    higher_is_better: dict[str, dict[str, Any]] = {}
    config: Config = Field(default_factory=Config)
    model_name: str | None = None
    lm_eval_version: str | None = None
    chat_template_sha: str | None = None
    system_instruction_sha: str | None = None
    fewshot_as_multiturn: bool | None = None
    date: Any = None

    @classmethod
    def read(cls, path: Path) -> Self:
        data = parse(read_json_bytes(path, MAX_JSON_BYTES), path)
        if isinstance(data, dict):
            data = {key.replace("-", "_"): value for key, value in data.items()}
        return cls.parse(data, path)

    def tasks(self) -> list[str]:
        return [name for name in self.results if not self.group_subtasks.get(name)]

    def members(self, name: str) -> list[str]:
        """The tasks under a group, at any depth. A task is its own only member."""
        names = {name}
        for _ in range(DEEPEST_GROUP):
            names = {member for group in names for member in self.group_subtasks.get(group) or [group]}
        return sorted(names)

    def benchmark_of(self, task: str) -> str:
        """The widest group that the harness scores by a metric that all its tasks have, or else the task."""
        groups = [
            (len(members), name not in self._subgroups(), name)
            for name in self.group_subtasks
            if task in (members := self.members(name))
            and set(self._scores(name)).intersection(*map(self._scores, members))
        ]
        return max(groups)[2] if groups else task

    def _subgroups(self) -> set[str]:
        return {name for names in self.group_subtasks.values() for name in names}

    def _scores(self, name: str) -> list[str]:
        return [key for key in self.results.get(name, ()) if "," in key and "_stderr," not in key]

    def filters(self, task: str) -> list[str]:
        return [str(each.get("name")) for each in objects(self.configs.get(task, {}).get("filter_list"))]

    def is_score(self, task: str, metric: str) -> bool:
        """False where lower is better, or where the harness's figure is not a mean over documents."""
        listed = objects(self.configs.get(task, {}).get("metric_list"))
        own = next((each for each in listed if each.get("metric") == metric), {})
        is_pooled = own.get("aggregation") in ("median", "perplexity", "weighted_perplexity", "bits_per_byte")
        directions = (own.get("higher_is_better"), self.higher_is_better.get(task, {}).get(metric))
        return not is_pooled and False not in directions

    def version(self, name: str) -> str | None:
        version = str(self.versions.get(name))
        return str(float(version)) if re.fullmatch(r"\d{1,6}(\.\d{1,6})?", version) else None

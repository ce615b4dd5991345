"""The benchmark file, `content/benchmarks/<id>.yaml`: its tasks, their weights and which runs count."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from runner.records.files import write_atomically
from runner.records.model import Model
from runner.records.problems import some
from runner.records.rules import Rules
from runner.records.schema import Name, WebLink
from runner.records.yaml_files import dump_yaml, read_yaml

SUFFIXES = (".yaml", ".yml")


def _percentage(value: Any) -> Any:
    if isinstance(value, str) and value.strip().endswith("%"):
        try:
            return float(value.strip()[:-1]) / 100
        except ValueError:
            return value
    return value


class Task(Model):
    name: Name
    category: Name | None = None
    family: Name | None = None
    digest: Name | None = None
    graded: bool = True


class Counting(Model):
    every_task: bool = True
    max_unscored: Annotated[float, Field(ge=0, le=1), BeforeValidator(_percentage)] = 0.1


def _counting(value: Any) -> Any:
    if isinstance(value, str) and value.lower() in ("off", "false", "no"):
        return {"every_task": False, "max_unscored": 1}
    return {} if isinstance(value, str) and value.lower() in ("on", "true", "yes") else value


def _task(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


class Benchmark(Model):
    title: Name | None = None
    version: Name | None = None
    description: str = ""
    url: WebLink | None = None
    order: int | None = None
    weights: Literal["equal", "family"] = "equal"
    counting: Annotated[Counting, BeforeValidator(_counting)] = Field(default_factory=Counting)
    rules: Rules = Field(default_factory=Rules)
    k: int | None = Field(None, ge=1, le=1_000)
    tasks: list[Annotated[Task, BeforeValidator(_task)]] = Field(min_length=1)

    @model_validator(mode="after")
    def _tasks_are_usable(self) -> Self:
        if repeated := [name for name, times in Counter(t.name for t in self.tasks).items() if times > 1]:
            raise ValueError(f"lists {some(repeated)} more than once", "List each task once.")
        loose = [task.name for task in self.tasks if task.graded and not task.family]
        if self.weights == "family" and loose:
            raise ValueError(f"weights by family but {some(loose)} has none", "Give each task a family.")
        return self


def benchmarks_folder(site: Path) -> Path:
    return site / "content" / "benchmarks"


def find_benchmark(site: Path, benchmark_id: str) -> Path | None:
    paths = (benchmarks_folder(site) / f"{benchmark_id}{suffix}" for suffix in SUFFIXES)
    return next((path for path in paths if path.exists()), None)


def read_benchmark(path: Path) -> Benchmark:
    return Benchmark.parse(read_yaml(path), path)


def write_benchmark(site: Path, benchmark_id: str, benchmark: Benchmark) -> Path:
    path = benchmarks_folder(site) / f"{benchmark_id}.yaml"
    hint = (
        "# A run counts when it covers every task and at most 10% of its episodes are unscored.\n"
        "# To change that, add `counting: {max_unscored: 0.2}` or `counting: off`.\n"
    )
    write_atomically(path, (hint + dump_yaml(benchmark.model_dump(exclude_defaults=True))).encode())
    return path

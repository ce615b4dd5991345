"""agent-eval stores no scores, so its tasks' expected answers come from a file of their own."""

from pathlib import Path

from pydantic import ConfigDict

from runner.base.files import MAX_CONTENT_BYTES, read_json
from runner.base.problems import refuse
from runner.base.yaml_files import read_yaml
from runner.records.answers import Expectation

_USUAL_NAMES = ("task-answers.json", "tasks.yaml")
_REMEDY = 'Name the profile\'s tasks.yaml with --answers, or a file such as {"task": {"expected": "42"}}.'


class Task(Expectation):
    model_config = ConfigDict(extra="ignore")
    prompt: str = ""


def read_tasks(results: Path, named: Path | None) -> dict[str, Task]:
    beside = (folder / name for folder in (results, results.resolve().parent) for name in _USUAL_NAMES)
    if (path := named or next(filter(Path.exists, beside), None)) is None:
        raise refuse(results, "holds answers, but not those that were expected", _REMEDY)
    data = read_json(path, MAX_CONTENT_BYTES) if path.suffix.lower() == ".json" else read_yaml(path)
    data = data.get("tasks", data) if isinstance(data, dict) else data
    if isinstance(data, list) and all(isinstance(task, dict) and "id" in task for task in data):
        data = {str(task["id"]): task for task in data}
    if not isinstance(data, dict) or not all(isinstance(task, dict) for task in data.values()):
        raise refuse(path, "is not a list of tasks", _REMEDY)
    return {
        name: Task.parse({k: v for k, v in task.items() if k in Task.model_fields}, f"{path}: {name}")
        for name, task in data.items()
    }

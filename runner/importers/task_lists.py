"""The file that `--tasks` names, for formats that do not list every task."""

import re
from pathlib import Path

from runner.base.files import MAX_JSON_BYTES, read_text
from runner.base.problems import refuse, some

_HEADINGS = ("instance_id", "id", "task", "tasks", "name")


def read_task_list(path: Path) -> set[str]:
    """One id a line, a JSON list of them, or JSON rows with an `instance_id`."""
    text = read_text(path, MAX_JSON_BYTES)
    names: list[str] = re.findall(r'(?<!\\)"instance_id"\s*:\s*"([^"]+)"', text)
    if not names:
        is_list = text.lstrip().startswith("[")
        lines = text.strip().strip("[]").split(",") if is_list else text.splitlines()
        names = [name for line in lines if (name := line.strip().strip("\"',;")) and name[0] != "#"]
        names = names[1:] if names and names[0].lower() in _HEADINGS else names
    odd = [repr(name[:40]) for name in names if not re.fullmatch(r"[\w./@:+-]{1,200}", name)]
    if odd or not names:
        cause = f"has lines that are not one id ({some(odd)})" if odd else "lists no tasks"
        raise refuse(path, cause, "Write one task's id on each line.")
    return set(names)

"""Who played, for formats whose files may not say."""

from pathlib import Path

from runner.base.problems import refuse
from runner.importers.base import Options
from runner.records.settings import Value


def supplied_player(recorded: dict[str, Value], options: Options, file: Path, where: str) -> dict[str, Value]:
    """The agent or model of `--set`, where none is recorded. `where` says where the format keeps it."""
    if recorded.keys() & {"agent", "model"}:
        return {}
    given = {name: value for name, value in options.settings.items() if name in ("agent", "model")}
    if not given:
        raise refuse(file, "names neither an agent nor a model", f"Give --set model=NAME, or {where}.")
    return given

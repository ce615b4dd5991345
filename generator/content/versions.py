"""One agent version, however a harness happened to report it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from runner.records.settings import Value

_NAME = "agent_version"


def one_spelling(runs: Sequence[dict[str, Value]]) -> list[dict[str, Value]]:
    """The settings of one benchmark's Harbor runs, so that the way a version was written splits no entry.

    Among runs that agree in all else, `v1.4.0` becomes `1.4.0` where both occur, and a run whose version is
    unknown takes that of the others where they have only one.
    """
    spellings: dict[Hashable, set[str]] = defaultdict(set)
    for settings in runs:
        if _NAME in settings:
            spellings[_rest(settings)].add(str(settings[_NAME]))

    def respelled(settings: dict[str, Value]) -> dict[str, Value]:
        seen = spellings[_rest(settings)]
        if _NAME in settings:
            seen = {other for other in seen if _bare(other) == _bare(str(settings[_NAME]))}
        return settings | {_NAME: min(seen)} if len(set(map(_bare, seen))) == 1 else settings

    return [respelled(settings) for settings in runs]


def _rest(settings: dict[str, Value]) -> Hashable:
    return frozenset((name, value) for name, value in settings.items() if name != _NAME)


def _bare(version: str) -> str:
    return version.lower().removeprefix("v")

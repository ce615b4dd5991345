"""A quick way through `schema.py` for episodes that hold only numbers and names, as most imported ones do.

pydantic takes five times as long as msgspec to make an episode and to write it. So a struct is derived from
`Episode`, and stands in for it where the two are sure to agree. All else, and every mistake, is pydantic's.
"""

from datetime import datetime
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
from annotated_types import Ge, Le, MaxLen, MinLen
from pydantic.fields import FieldInfo

from runner.records.problems import InputError
from runner.records.schema import Episode, Moment, Run, check_episodes, check_tokens, stored_moment

_LIMITS = (Ge, Le, MinLen, MaxLen)


def parse_lightly(data: Any, file: Path | str) -> Run:
    """As `Run.parse`, but an episode may have only the attributes of `Episode`, and none of its methods."""
    try:
        episodes = msgspec.convert(data["episodes"], _episodes())
        # pydantic strips white space from text, so there must be none, however it is spelled.
        text = msgspec.json.encode(episodes)
        if text.isascii() and b" " not in text and b"\\" not in text:
            run = Run.parse(data | {"episodes": []}, file)
            run.episodes = episodes
            check_episodes(run)
            return run
    except (LookupError, TypeError, ValueError, msgspec.ValidationError, InputError):
        pass
    return Run.parse(data, file)


def is_light(run: Run) -> bool:
    return any(isinstance(episode, msgspec.Struct) for episode in run.episodes[:1])


def in_full(run: Run) -> Run:
    """With real episodes in place of light ones."""
    if not is_light(run):
        return run
    return run.model_copy(
        update={"episodes": [*map(Episode.model_validate, msgspec.to_builtins(run.episodes))]}
    )


@cache
def _episodes() -> Any:
    fields = [
        (name, _kind(field.rebuild_annotation()), msgspec.NODEFAULT if field.is_required() else field.default)
        for name, field in Episode.model_fields.items()
    ]
    options: dict[str, Any] = {"forbid_unknown_fields": True, "omit_defaults": True, "gc": False}
    struct = msgspec.defstruct("LightEpisode", fields, namespace={"__post_init__": _check}, **options)
    return list[struct]  # type: ignore[valid-type]


def _kind(shape: Any) -> Any:
    """msgspec's spelling of `shape`. Where it has none, only a null will pass."""
    origin, arguments = get_origin(shape), get_args(shape)
    if shape == Moment:
        return datetime
    if origin in (Union, UnionType):
        return Union[*map(_kind, arguments)]
    if origin is Annotated and arguments[0] in (str, int, float):
        rules = [r for a in arguments[1:] for r in (a.metadata if isinstance(a, FieldInfo) else [a])]
        if all(isinstance(rule, _LIMITS) for rule in rules):
            limits = {name: getattr(rule, name) for rule in rules for name in rule.__slots__}
            return Annotated[arguments[0], msgspec.Meta(**limits)]
    return shape if origin is Literal or shape == dict[str, float] else None


def _check(episode: Episode) -> None:
    check_tokens(episode)
    if episode.started_at:
        episode.started_at = stored_moment(episode.started_at)

"""Parses the files that people write, and puts their mistakes into words."""

import difflib
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from runner.base.problems import Code, InputError, Problem, refuse

MOST_PROBLEMS_A_FILE = 50
MOST_MISTAKES_TO_DESCRIBE = 20_000

Location = tuple[int | str, ...]
Complain = Callable[[Location, str, str, Code], None]


@lru_cache(10_000)
def plain_key(key: str) -> str:
    """Returns `top_p` for each of `Top-P`, `top p` and `topP`."""
    return re.sub(r"[\s-]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key.strip())).lower()


def without_dollar(value: Any) -> Any:
    """Reads an amount of money such as `$5` as `5`."""
    return value.strip().removeprefix("$") if isinstance(value, str) else value


OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
"""This annotates a list whose only item may be written without brackets."""


class Model(BaseModel):
    """A model refuses unknown keys. `parse` reads known ones in any letter case, and a null as no key."""

    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, str_strip_whitespace=True, defer_build=True
    )

    @classmethod
    def parse(cls, data: Any, file: Path | str) -> Self:
        """Validates `data`, which was read from `file`."""
        try:
            return cls.model_validate(data)  # Most files are clean, and tidying is the slower part.
        except ValidationError as error:
            if error.error_count() > MOST_MISTAKES_TO_DESCRIBE:
                cause = f"holds more than {MOST_MISTAKES_TO_DESCRIBE:,} mistakes or keys in another spelling"
                remedy = "Check a short version of it to see what they are."
                raise refuse(file, cause, remedy, code="too-large") from None
        problems: list[Problem] = []

        def complain(at: Location, cause: str, remedy: str, code: Code) -> None:
            problems.append(Problem(str(file), cause, remedy, _place(at), code=code))
            if len(problems) == MOST_PROBLEMS_A_FILE:
                raise InputError(*problems)

        tidy = _tidy(data, cls, (), complain)
        try:
            parsed = cls.model_validate(tidy)
            if not problems:
                return parsed
        except ValidationError as error:
            problems += (_problem(detail, str(file)) for detail in error.errors()[:MOST_PROBLEMS_A_FILE])
        raise InputError(*problems[:MOST_PROBLEMS_A_FILE])


class Excerpt(Model):
    """An excerpt takes the keys that we use from what another program wrote, and ignores the others."""

    model_config = ConfigDict(extra="ignore")


def _tidy(value: Any, shape: Any, at: Location, complain: Complain) -> Any:
    """Returns `value` with its keys, and its choices from fixed lists, spelled as in the type `shape`."""
    origin, arguments = get_origin(shape), get_args(shape)
    if origin in (Annotated, Union, UnionType):
        return _tidy(value, arguments[0], at, complain)
    if origin is Literal and isinstance(value, str):
        return plain_key(value) if plain_key(value) in arguments else value
    if origin is list and isinstance(value, list):
        return [_tidy(item, arguments[0], (*at, n), complain) for n, item in enumerate(value)]
    if origin is dict and isinstance(value, dict):
        return {key: _tidy(item, arguments[1], (*at, key), complain) for key, item in value.items()}
    if origin or not (isinstance(value, dict) and isinstance(shape, type) and issubclass(shape, Model)):
        return value
    fields, tidy = shape.model_fields, {}
    for written, item in value.items():
        key = written if written in fields else plain_key(written)
        if key in tidy:
            complain(at, f"gives {key!r} twice, spelled in two ways", "Keep one of the two.", "copy")
        elif key in fields:
            if item is not None or fields[key].is_required():
                tidy[key] = _tidy(item, fields[key].annotation, (*at, key), complain)
        elif key != "$schema" and shape.model_config["extra"] == "forbid":
            close = difflib.get_close_matches(key, fields, 1)
            remedy = f"Did you mean {close[0]!r}?" if close else f"Use: {', '.join(fields)}."
            complain(at, f"has the unknown key {written!r}", remedy, "unknown-key")
    return tidy


def _place(at: Location) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in at).lstrip(".")


def _problem(detail: ErrorDetails, file: str) -> Problem:
    """Our validators raise ValueError(cause, remedy); pydantic's own messages are reworded alike."""
    if detail["type"] == "value_error":
        cause, remedy = (*map(str, detail["ctx"]["error"].args), "Correct it.")[:2]
    elif detail["type"] == "missing":
        cause, remedy = "is missing", "Add it."
    elif detail["type"].startswith("datetime"):
        cause, remedy = f"is {str(detail['input'])[:60]!r}", "Write a time as 2026-03-01T14:30:00Z."
    else:
        value = "empty" if detail["input"] is None else repr(detail["input"])
        cause = f"is {value if len(value) <= 60 else value[:57] + '...'}"
        wanted = "should be keys with values" if detail["type"] in ("model_type", "dict_type") else ""
        remedy = f"It {wanted or re.sub(r'^(Input|String|Value|List) ', '', detail['msg'])}."
    return Problem(file, cause, remedy, _place(detail["loc"]))

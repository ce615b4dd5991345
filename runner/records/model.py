"""The base of every file that people write, and how its mistakes are put into words."""

import difflib
import re
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from runner.records.problems import InputError, Problem

MOST_PROBLEMS_A_FILE = 50


def plain_key(key: str) -> str:
    """`Top-P`, `top p` and `topP` are all `top_p`."""
    return re.sub(r"[\s-]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key.strip())).lower()


def plain_word(value: Any) -> Any:
    """For choices from a fixed list: `Agent Error` is `agent_error`."""
    return plain_key(value) if isinstance(value, str) else value


class Model(BaseModel):
    """Refuses unknown keys, but reads known ones in any letter case. A null is the same as no key."""

    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        str_strip_whitespace=True,
        defer_build=True,
    )
    _keys: ClassVar[frozenset[str]]
    _optional_keys: ClassVar[frozenset[str]]

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        cls._keys = frozenset(cls.model_fields)
        cls._optional_keys = frozenset(k for k, field in cls.model_fields.items() if not field.is_required())

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict) or (data.keys() <= cls._keys and None not in data.values()):
            return data
        tidy: dict[str, Any] = {}
        for written, value in data.items():
            if written == "$schema":
                continue
            key = plain_key(written)
            if key not in cls._keys:
                close = difflib.get_close_matches(key, cls._keys, 1)
                remedy = f"Did you mean {close[0]!r}?" if close else f"Use: {', '.join(cls.model_fields)}."
                raise ValueError(f"has the unknown key {written!r}", remedy)
            if key in tidy:
                raise ValueError(f"gives {key!r} twice, spelled in two ways", "Keep one of the two.")
            if value is not None or key not in cls._optional_keys:
                tidy[key] = value
        return tidy

    @classmethod
    def parse(cls, data: Any, file: Path | str) -> Self:
        """Validates `data`, which was read from `file`."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            details = error.errors()[:MOST_PROBLEMS_A_FILE]
            raise InputError(*(_problem(detail, str(file)) for detail in details)) from None


def _problem(detail: ErrorDetails, file: str) -> Problem:
    """Our validators raise ValueError(cause, remedy); pydantic's own messages are reworded alike."""
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in detail["loc"])
    if detail["type"] == "value_error":
        cause, remedy = (*map(str, detail["ctx"]["error"].args), "Correct it.")[:2]
    elif detail["type"] == "missing":
        cause, remedy = "is missing", "Add it."
    else:
        value = "empty" if detail["input"] is None else repr(detail["input"])
        cause = f"is {value if len(value) <= 60 else value[:57] + '...'}"
        wanted = "should be keys with values" if detail["type"] in ("model_type", "dict_type") else ""
        remedy = f"It {wanted or re.sub(r'^(Input|String|Value|List) ', '', detail['msg'])}."
    return Problem(file, cause, remedy, place.lstrip("."))

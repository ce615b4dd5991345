"""Any name may be a setting, so a misspelled one would quietly make an entry of its own."""

from collections.abc import Iterator
from difflib import get_close_matches

from runner.base.problems import Problem, warning
from runner.records.schema import Run
from runner.records.settings import TITLES

_ONE_LETTER_IN_A_WORD = 0.9
"""Of difflib's ratio. Names as near as `top_k` and `top_p` stay below it."""


def misspelled_settings(file: str, run: Run) -> Iterator[Problem]:
    absent = [name for name in TITLES if name not in run.settings]
    for name in sorted(run.settings.keys() - TITLES.keys()):
        jumbled = [known for known in absent if sorted(known) == sorted(name)]
        if meant := jumbled or get_close_matches(name, absent, 1, _ONE_LETTER_IN_A_WORD):
            remedy = f"Did you mean {meant[0]!r}?"
            yield warning(
                file, "is not a setting that Proofboard knows", remedy, f"settings.{name}", code="unknown-key"
            )

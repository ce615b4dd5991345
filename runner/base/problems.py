"""How a mistake in a user's input is described: the file, the place, the cause and the remedy."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

Severity = Literal["error", "warning"]


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    cause: str
    remedy: str = ""
    place: str = ""
    severity: Severity = "error"

    def __str__(self) -> str:
        where = "".join(f"{part}: " for part in (self.file, self.place) if part not in ("", "."))
        text = f"{self.severity}: {where}{self.cause}. {self.remedy}".rstrip()
        return printable(text)

    def inside(self, folder: Path) -> "Problem":
        """The same problem, naming its file from `folder` where it lies in there."""
        path = Path(self.file)
        if self.file and path != folder and path.is_relative_to(folder):
            return replace(self, file=path.relative_to(folder).as_posix())
        return self


class InputError(Exception):
    """Input that cannot be used. Carries every problem found, not only the first."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refuse(file: Path | str, cause: str, remedy: str = "", place: str = "") -> InputError:
    return InputError(Problem(str(file), cause, remedy, place))


def warning(file: Path | str, cause: str, remedy: str = "", place: str = "") -> Problem:
    return Problem(str(file), cause, remedy, place, "warning")


def errors_in(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.severity == "error"]


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(names: Iterable[str], most: int = 3) -> str:
    """A short list for a message: "a, b, c and 4 more"."""
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")

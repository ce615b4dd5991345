"""Tells from its text what a shell command or a script reads, writes and imports. Nothing is run."""

import re
from collections.abc import Iterator

MOST_CHARACTERS = 200_000

_READERS = frozenset("cat head tail less more nl bat tac od xxd strings wc diff".split())  # noqa: SIM905
_SEARCHERS = frozenset(("grep", "egrep", "rg", "sed", "awk", "jq"))
"""The first operand of each of these is a pattern or a script, not a file."""
_WRAPPERS = frozenset(("sudo", "env", "time", "nohup", "do", "then", "else", "{", "!"))
TOKEN = re.compile(r"""(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|[^\s'"\\;&|<>()])++|&>>?|>&|>>|<<+|\S|\n""", re.S)
HEREDOC = re.compile(r"""(?<!<)<<-?\s?['"]?(\w+)""")
_ASSIGNMENT = re.compile(r"\w+=")
_OPEN = re.compile(
    r"""open(?<!\wopen)\(\s?['"]([^'"\n]{1,300})['"]\s?(?:,\s?(?:mode\s?=\s?)?['"](\w{1,3}))?"""
)
_PATHLIB = re.compile(r"""Path(?<!\wPath)\(['"]([^'"\n]{1,300})['"]\)\.(read|write)_""")
_IMPORT = re.compile(
    r"""(?:^|[;'"])[ \t]{0,40}(?:from ([A-Za-z_]\w*)[\w.]* import\b|import ([\w., ]{1,200})(?=$|[;'"#\r]))""",
    re.M,
)


def simple_commands(script: str) -> Iterator[list[str]]:
    """Yields the words of each command, without quotation marks, comments and here-documents."""
    words: list[str] = []
    for token in (*TOKEN.findall(_without_documents(script[:MOST_CHARACTERS])), "\n"):
        if token in ";&|()\n":
            while words and (words[0] in _WRAPPERS or _ASSIGNMENT.match(words[0])):
                del words[0]
            if words:
                yield words
            words = []
        else:
            words.append(token if token in "<>>" else token.replace("'", "").replace('"', ""))


def _without_documents(script: str) -> str:
    if "<<" not in script and "#" not in script:
        return script
    lines, end = [], None
    for line in script.split("\n"):
        if end is not None:
            end = None if line.strip() == end else end
        elif not line.lstrip().startswith("#"):
            lines.append(line)
            end = found[1] if "<<" in line and (found := HEREDOC.search(line)) else None
    return "\n".join(lines)


def files_of(script: str) -> tuple[list[str], list[str]]:
    """Returns the paths that the script reads, and those that it writes."""
    read: list[str] = []
    written: list[str] = []
    for words in simple_commands(script):
        program, operands, rest = words[0].rpartition("/")[2], [], iter(words)
        for word in rest:
            if word in (">", ">>", "&>", "&>>", "<"):
                (read if word == "<" else written).append(next(rest, ""))
            elif word in (">&", "<<", "<<<"):
                next(rest, "")
            elif word is not words[0] and not word.startswith(("-", "+")) and not word.isdigit():
                operands.append(word)
        if program in _READERS:
            read += operands
        elif program in _SEARCHERS:
            in_place = program == "sed" and any(word.startswith("-i") for word in words)
            (written if in_place else read).extend(operands[1:])
        elif program in ("cp", "mv"):
            read, written = read + operands[:-1], written + operands[-1:]
        elif program in ("tee", "touch"):
            written += operands
    script = script[:MOST_CHARACTERS]
    for path, mode in (*_OPEN.findall(script), *_PATHLIB.findall(script)):
        (written if mode.startswith(("w", "a", "x")) else read).append(path)
    return [path for path in read if path], [path for path in written if path not in ("", "/dev/null")]


def imports_of(script: str) -> set[str]:
    """Returns the top-level Python modules that the script imports."""
    if "import" not in script:
        return set()
    found = _IMPORT.findall("\n".join(own for own in script[:MOST_CHARACTERS].split("\n") if "import" in own))
    parts = (part.split() for source, listed in found for part in (source or listed).split(","))
    names = (words[0].partition(".")[0] for words in parts if len(words) == 1 or words[1:2] == ["as"])
    return {name for name in names if name.isidentifier()}

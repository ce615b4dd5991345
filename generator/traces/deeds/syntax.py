"""Splits a shell script into commands, each with its redirections and its here-document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from generator.traces.commands import HEREDOC, MOST_CHARACTERS, TOKEN
from generator.traces.deeds.kinds import SITE_PACKAGES, STANDARD_LIBRARY, file_of_module

_SUBSTITUTION = re.compile(
    r"\$\((?:[^()\n]|\((?:[^()\n]|\([^()\n]{0,200}\)){0,200}+\)){1,400}+\)|`[^`\n]{1,400}`"
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*+)"|\\(.)""", re.S)
_ESCAPE = re.compile(r"""\\(["\\$`])""")


@dataclass
class Line:
    words: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    input_file: str = ""
    input_text: str = ""
    is_piped: bool = False
    """Its input is the output of the line before it."""


def lines_of(script: str) -> Iterator[Line]:
    text, documents = _take_documents(script[:MOST_CHARACTERS])
    text = text.replace("\\\n", " ").replace(">|", ">")
    text = _SUBSTITUTION.sub(_located, text) if "$(" in text or "`" in text else text
    tokens, line = iter((*TOKEN.findall(text), "\n")), Line()
    for token in tokens:
        if token in (";", "&", "|", "(", ")", "\n"):
            if line.words or line.outputs:
                yield line
            line = Line(is_piped=token == "|" and bool(line.words))
        elif token in (">", ">>", "&>", "&>>", ">&"):
            target = _unquoted(next(tokens, ""))
            stream = (
                line.words.pop() if line.words[-1:] in (["1"], ["2"]) and line.words[0] != "echo" else "1"
            )
            if token != ">&" and stream == "1":
                line.outputs.append(target)
        elif token == "<":
            line.input_file = _unquoted(next(tokens, ""))
        elif token in ("<<", "<<<"):
            word = _unquoted(next(tokens, ""))
            waiting = documents.get(word.lstrip("-"))
            line.input_text = word if token == "<<<" else "\n".join(waiting.pop(0)) if waiting else ""
        else:
            line.words.append(_unquoted(token))


def _take_documents(script: str) -> tuple[str, dict[str, list[list[str]]]]:
    """Returns the script without comments and here-documents, and the documents' lines by their last word."""
    if "<<" not in script and "#" not in script:
        return script, {}
    lines: list[str] = []
    documents: dict[str, list[list[str]]] = {}
    end = None
    for line in script.split("\n"):
        if end is None and not line.lstrip().startswith("#"):
            lines.append(line)
            if "<<" in line and (found := HEREDOC.search(line)):
                documents.setdefault(end := found[1], []).append([])
        elif line.strip() == end:
            end = None
        elif end is not None:
            documents[end][-1].append(line)
    return "\n".join(lines), documents


def _located(substitution: re.Match[str]) -> str:
    """Replaces a command that prints where a program or a module lies by a path like its answer."""
    text = substitution[0]
    if found := re.search(r"\b(?:which|command -v) ([\w.-]+)", text):
        return f"/usr/bin/{found[1]}"
    if found := re.search(r"(?<![\w.])([\w.]+)\.__(file|path)__", text):
        path = file_of_module(found[1])
        return path.rpartition("/")[0] if found[2] == "path" or re.search("dirname|parent", text) else path
    if re.search("sitepackages|purelib|--user-site", text):
        return SITE_PACKAGES
    return STANDARD_LIBRARY if "stdlib" in text else text


def _unquoted(token: str) -> str:
    if not ("'" in token or '"' in token or "\\" in token):
        return token
    return _QUOTED.sub(lambda part: part[1] or part[3] or _ESCAPE.sub(r"\1", part[2] or ""), token)

"""Gathers `templates/static/` into what pages load: one style sheet, and one script for each page.

Browsers do not run modules in a page that is opened from disk, so each module in `js/pages/` is
joined with those it imports into a classic script. That takes only the two forms our modules use:
`import { a, b as c } from "./x.js"`, and `export` before a declaration.
"""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from runner.base.files import read_text
from runner.base.problems import refuse

_IMPORT = re.compile(r'\nimport\s*\{([^}]*)\}\s*from\s*"([^"]+)";?')
_EXPORT = re.compile(r"\nexport (?=(?:async function|function|const|class) (\w+))")
_OTHER_FORM = re.compile(r"\n((?:import|export)\b.*)")
_DOC_COMMENT = re.compile(r"\n */\*\*(?:[^*]++|\*(?!/))*+\*/(?=\n)")
_FIRST_STYLES = ("css/theme.css", "css/base.css", "css/blocks.css")


def collect(search_path: Sequence[Path]) -> dict[str, bytes]:
    """Returns the files of public/static/. Earlier folders in `search_path` override later ones."""
    files = {
        path.relative_to(folder / "static").as_posix(): path
        for folder in reversed(search_path)
        for path in sorted((folder / "static").rglob("[!.]*"))
        if path.is_file()
    }
    ours = search_path[-1].resolve()
    # A site's additional styles come last, so that they win.
    styles = sorted(
        (not (ours / "static" / name).exists(), name) for name in files if name.startswith("css/")
    )
    order = dict.fromkeys((*_FIRST_STYLES, *(name for _, name in styles)))
    assets = {"static/site.css": "\n".join(read_text(files[name]) for name in order).encode()}
    for name, path in files.items():
        if name.startswith("js/pages/"):
            assets[f"static/{path.name}"] = _bundle(name, files).encode()
        elif not name.startswith(("css/", "js/")):
            assets[f"static/{name}"] = path.read_bytes()
    return assets


def _read_module(path: Path) -> tuple[str, str]:
    """Returns its source without `export`, and the names that it exports."""
    source = _DOC_COMMENT.sub("", "\n" + read_text(path).replace("\r\n", "\n"))
    exported = ", ".join(_EXPORT.findall(source))
    source = _EXPORT.sub("\n", source)
    if other := _OTHER_FORM.search(_IMPORT.sub("", source)):
        remedy = 'Use `import { a } from "./x.js"`, and `export` before a function, const or class.'
        raise refuse(path, f"has {other[1]!r}, which cannot be bundled", remedy)
    return source, exported


def _bundle(entry: str, files: dict[str, Path]) -> str:
    done: dict[str, str] = {}

    def add(name: str, importers: tuple[str, ...]) -> None:
        def link(match: re.Match[str]) -> str:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2]))
            if target not in files or target in (*importers, name):
                cause = "in a circle" if target in files else "which does not exist"
                raise refuse(files[name], f"imports {match[2]}, {cause}", "Correct the import.")
            if target not in done:
                add(target, (*importers, name))
            return f'\nconst {{{match[1].replace(" as ", ": ")}}} = modules["{target}"];'

        source, exported = _read_module(files[name])
        source = _IMPORT.sub(link, source)
        done[name] = f'modules["{name}"] = (() => {{{source}\nreturn {{{exported}}};\n}})();\n'

    add(entry, ())
    return f'"use strict";\n(() => {{\nconst modules = {{}};\n{"".join(done.values())}}})();\n'

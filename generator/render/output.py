"""Writes pages and data into the folder that will become public/."""

import copy
import hashlib
import json
import traceback
from collections.abc import MutableMapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import jinja2
from markupsafe import Markup

from generator.analysis.boards import METRICS
from generator.base import wording
from generator.base.shipped import TEMPLATES
from generator.content.theme import style_of
from generator.render import assets
from generator.render.prose import render
from generator.render.template_cache import TemplateCache
from generator.site import Site
from runner.base.problems import Problem, count, refuse
from runner.records.settings import as_text

_COMPILING: dict[str, Any] = {
    "autoescape": True,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "optimized": False,  # Folding constants takes longer than it saves.
}


class _Jinja(jinja2.Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """`row.column` is by far the commonest look-up, and Jinja would raise and catch an error for each."""
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        try:
            return getattr(obj, attribute)
        except AttributeError:
            return super().getattr(obj, attribute)

    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        """Every page copies these, and Jinja's own ChainMap is slow to copy."""
        return {**self.globals, **(d or {})}


class Document(NamedTuple):
    title: str
    body: Markup


def _documents(texts: dict[str, str]) -> dict[str, Document]:
    return {name: Document(*render(name, text)) for name, text in texts.items()}


class Output:
    def __init__(self, folder: Path, site: Site) -> None:
        self.folder = folder
        self.pages = 0
        self.warnings: list[Problem] = []
        texts = site.content.pages
        self.documents = site.cache.get("prose", "site", ascii(texts).encode(), partial(_documents, texts))
        self.prepared: dict[tuple[str, ...], Any] = {}
        """What was worked out before the pages were shared among the cores, for any of them to use."""
        self._addresses: dict[str, str] = {}
        self._folders: set[str] = set()
        search_path = [site.root / "templates", TEMPLATES]  # A site's own override ours, file by file.
        self._jinja = _Jinja(
            loader=jinja2.FileSystemLoader(search_path, encoding="utf-8-sig"),
            undefined=jinja2.StrictUndefined,
            auto_reload=False,
            bytecode_cache=TemplateCache(_COMPILING),
            **_COMPILING,
        )
        self._jinja.filters |= {name: getattr(wording, name) for name in wording.FILTERS}
        self._jinja.filters |= {"count": count, "text": as_text}
        self._jinja.globals |= {
            "config": site.content.config,
            "documents": self.documents,
            "METRICS": METRICS,
            "prepared": self.prepared,
            "versioned": self._addresses.__getitem__,
        }
        static = assets.collect(search_path)
        static["static/site.css"] += style_of(site.content.config.colours)
        if logo := site.content.logo:
            static[logo[0]] = logo[1]
        self._jinja.globals["logo"] = logo[0] if logo else "static/icon.svg"
        for path, data in static.items():
            self.versioned_file(path, data)

    def compile_templates(self) -> None:
        """Ahead of need. A mistake in one is reported when it is used."""
        for name in self._jinja.list_templates(["html"]):
            with suppress(jinja2.TemplateError, UnicodeError):
                self._jinja.get_template(name)

    def branch(self) -> Self:
        """Writes to the same folder, but counts its own pages and warnings."""
        branch = copy.copy(self)
        branch.pages, branch.warnings = 0, []
        return branch

    def file(self, path: str, data: bytes) -> None:
        if (folder := path.rpartition("/")[0]) not in self._folders:
            (self.folder / folder).mkdir(parents=True, exist_ok=True)
            self._folders.add(folder)
        with open(f"{self.folder}/{path}", "wb") as file:
            file.write(data)

    def versioned_file(self, path: str, data: bytes) -> str:
        """Returns an address that changes with the contents, so that no browser keeps a stale copy."""
        self.file(path, data)
        self._addresses[path] = f"{path}?v={hashlib.sha256(data).hexdigest()[:8]}"
        return self._addresses[path]

    def data(self, path: str, key: str, value: Any) -> str:
        """Data for `static/js/lib/data.js`. It is a script because pages opened from disk cannot fetch."""
        text = json.dumps(value, separators=(",", ":"), allow_nan=False)
        quoted = text.replace("\\", "\\\\").replace("'", "\\'")
        script = f"(self.proofboard??={{}})[{json.dumps(key)}]=JSON.parse('{quoted}');\n"
        return self.versioned_file(path, script.encode())

    def page(self, path: str, template: str, **context: Any) -> None:
        """Every link in a page starts with `root`, which leads from it to the top of the site."""
        try:
            html = self._jinja.get_template(template).render(context, path=path, root="../" * path.count("/"))
        except (jinja2.TemplateError, UnicodeError) as error:
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.endswith(".html")]
            file, place = (frames[-1].filename, f"line {frames[-1].lineno}") if frames else (template, "")
            remedy = "Correct the template, or delete it to use Proofboard's own."
            raise refuse(
                file, f"cannot be rendered ({getattr(error, 'message', error)})", remedy, place
            ) from None
        self.file(path, html.encode())
        self.pages += 1

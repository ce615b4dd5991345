"""Turns the Markdown in `content/pages/` into sanitised HTML."""

import html
import re
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import markdown
import nh3
from markdown.extensions.tables import TableExtension
from markupsafe import Markup

from runner.base.problems import refuse

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_ATTRIBUTES = {
    "a": {"href", "title"},
    "img": {"src", "alt", "title", "width", "height"},
    "td": {"align"},
    "th": {"align"},
    "ol": {"start"},
    "code": {"class"},
} | {heading: {"id"} for heading in _HEADINGS}


class Document(NamedTuple):
    title: str
    body: Markup


def render(name: str, text: str) -> Document:
    extensions: list[Any] = [TableExtension(use_align_attribute=True), "fenced_code", "toc", "sane_lists"]
    try:
        raw = markdown.markdown(text, extensions=extensions)
    except RecursionError:
        raise refuse(
            f"content/pages/{name}.md", "is nested too deeply", "Flatten its lists and quotes."
        ) from None
    body = nh3.clean(
        raw, attributes=_ATTRIBUTES, attribute_filter=_attribute, url_schemes={"http", "https", "mailto"}
    )
    if heading := re.search(r"<h1[^>]*>(.*?)</h1>", body, re.DOTALL):
        return Document(html.unescape(nh3.clean(heading[1], tags=set())).strip() or name, Markup(body))
    title = name.replace("-", " ").capitalize()
    return Document(title, Markup("<h1>{}</h1>\n").format(title) + Markup(body))


def _attribute(tag: str, name: str, value: str) -> str | None:
    if name == "class":
        return value if re.fullmatch(r"language-[\w+-]+", value) else None
    if name not in ("href", "src"):
        return value
    try:
        url = urlsplit(value.strip().replace("\\", "/"))
    except ValueError:
        return None
    if url.scheme or url.netloc:
        return value if name == "href" else None  # A page loads nothing from another origin.
    return re.sub(r"\.md(?=$|#)", ".html", value) if name == "href" else value

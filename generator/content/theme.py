"""Reads a site's own logo and colours, which `content/site.yaml` gives."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from generator.content.svg import harmless_svg
from runner.base.files import MB, file_inside, read_bytes
from runner.base.model import plain_key
from runner.base.problems import refuse

MAX_LOGO_BYTES = 1 * MB
_PICTURES = (".svg", ".png", ".jpg", ".jpeg", ".webp")
# This percentage of a colour stays in the dark theme, unless the site gives a second colour for that.
_SHARES = {"accent": 50, **{f"series_{n}": 70 for n in range(1, 9)}}
_HEX = re.compile(r"#?([0-9a-f]{6}|[0-9a-f]{3})")


def _as_css(colours: dict[str, str | None]) -> dict[str, str | None]:
    values: dict[str, str | None] = {}
    for written, text in colours.items():
        if (name := plain_key(written)) not in _SHARES:
            raise ValueError(f"has the unknown key {written!r}", "Use accent, or series_1 to series_8.")
        found = [_HEX.fullmatch(word) for word in (text or "").lower().replace(",", " ").split()]
        if len(found) not in (1, 2) or not all(found):
            remedy = 'Quote one or two colours, as in "#7a1f5c": a bare # starts a comment.'
            raise ValueError(f"gives {name} as {text!r}" if text else f"gives {name} no colour", remedy)
        light, *dark = (f"#{match[1]}" for match in found if match)
        lighter = f"color-mix(in srgb, {light} {_SHARES[name]}%, white)"
        values[name] = f"light-dark({light}, {dark[0] if dark else lighter})"
    return values


Colours = Annotated[dict[str, str | None], AfterValidator(_as_css)]


def style_of(colours: Colours) -> bytes:
    variables = {f"series-{int(name[-1]) - 1}": value for name, value in colours.items() if name != "accent"}
    if accent := colours.get("accent"):
        variables |= {"accent": accent, "accent-soft": "color-mix(in srgb, var(--accent) 12%, var(--card))"}
    lines = "".join(f"  --{name}: {value};\n" for name, value in variables.items())
    return f"\n:root {{\n{lines}}}\n".encode() if lines else b""


def read_logo(content: Path, name: str) -> tuple[str, bytes]:
    """Returns the logo's address in the built site, and its bytes."""
    path = file_inside(content, name.replace("\\", "/").removeprefix("content/"))
    if path is None or path.suffix.lower() not in _PICTURES:
        remedy = f"Name a file in content/ that ends in {', '.join(_PICTURES)}."
        cause = f"is {name!r}, which is not a picture there"
        raise refuse(content / "site.yaml", cause, remedy, "logo", code="missing")
    suffix, picture = path.suffix.lower(), read_bytes(path, MAX_LOGO_BYTES)
    return f"static/logo{suffix}", harmless_svg(path, picture) if suffix == ".svg" else picture

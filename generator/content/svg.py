"""Makes an SVG safe to publish. Opened by itself, one could run script on the site's origin."""

import base64
import re
from pathlib import Path
from xml.etree import ElementTree

from markupsafe import Markup

from runner.base.problems import refuse

_SVG = "http://www.w3.org/2000/svg"
_SHAPES = "svg|g|path|rect|circle|ellipse|line|polyline|polygon"
_ATTRIBUTES = r"viewBox|width|height|d|points|[cr]?[xy][12]?|r|opacity|(?:fill|stroke)(?:-[a-z]+)?"
_PLAIN_TAG = rf'<(?:{_SHAPES})(?:\s+(?:xmlns="{re.escape(_SVG)}"|(?:{_ATTRIBUTES})="[\w\s#.,%+-]*"))*\s*/?>'
_ONLY_SHAPES = re.compile(rf"(?:{_PLAIN_TAG}|</(?:{_SHAPES})>|\s)*+".encode())


def harmless_svg(path: Path, svg: bytes) -> bytes:
    """Returns a drawing of plain shapes as it is.

    Any other is wrapped in an SVG that shows it as an image, where browsers run no script and load nothing.
    """
    try:
        root = ElementTree.fromstring(svg)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise refuse(path, f"is not well-formed SVG ({error})", "Export it again.", code="syntax") from None
    if root.tag != f"{{{_SVG}}}svg":
        raise refuse(path, "is not an SVG that browsers show", f'Start it with <svg xmlns="{_SVG}">.')
    if _ONLY_SHAPES.fullmatch(svg):
        return svg
    size: dict[str, str] = {name: root.attrib[name] for name in ("width", "height") if name in root.attrib}
    if box := root.get("viewBox", "").replace(",", " ").split()[2:]:
        size["viewBox"] = " ".join(("0", "0", *box))
    listed = Markup("").join(Markup(' {}="{}"').format(*pair) for pair in size.items())
    data = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    image = f'<image width="100%" height="100%" href="{data}"/>'
    return f'<svg xmlns="{_SVG}"{listed}>{image}</svg>\n'.encode()

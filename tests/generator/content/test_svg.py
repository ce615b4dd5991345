import base64
from xml.etree import ElementTree

import pytest

from generator.content.theme import read_logo

SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"{}>{}</svg>'


def published(folder, svg):
    (folder / "logo.svg").write_text(svg)
    return read_logo(folder, "logo.svg")[1].decode()


@pytest.mark.parametrize(
    "svg",
    [
        SVG.format("", "<script>alert(1)</script>"),
        SVG.format(' onload="alert(1)"', ""),
        SVG.format("", '<image href="https://example.org/a.png"/>'),
        SVG.format("", '<rect fill="url(https://example.org/a.svg#b)"/>'),
        SVG.format("", '<rect fill="url&#40;a.svg&#41;"/>'),
        SVG.format("", "<style>@import 'https://example.org/a.css';</style>"),
        SVG.format("", '<a href="javascript:alert(1)"><rect/></a>'),
        SVG.format("", '<g xmlns="http://www.w3.org/1999/xhtml"/>'),
        '<?xml-stylesheet href="https://example.org/a.css"?>' + SVG.format("", ""),
    ],
)
def test_a_logo_with_more_than_shapes_is_published_as_an_image(tmp_path, svg):
    wrapper = ElementTree.fromstring(published(tmp_path, svg))
    [image] = wrapper
    assert wrapper.attrib == {"viewBox": "0 0 2 2"} and image.tag.endswith("}image")
    assert image.get("href") == f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def test_a_logo_of_plain_shapes_is_published_as_it_is(tmp_path):
    svg = SVG.format("", '\n<g fill="#7a1f5c"><path d="M0,0 L2-1.5z" stroke-width="1"/></g>\n')
    assert published(tmp_path, svg) == svg

"""Draws a board's social card and its figure for papers. Both are only boxes and labels."""

import io
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from PIL import Image, ImageDraw, ImageFont

# The light theme of templates/static/css/theme.css.
_SERIES = ("#0072b2", "#d55e00", "#00875f", "#b8548f", "#b98400", "#5b47b8", "#3fa3d6", "#5d6673")
_SHARES = {"Solid": 1.0, "Worst": 0.72, "Average": 0.54, "Best": 0.36, "Ceiling": 0.19}
_INK, _MUTED, _LINE, _NEUTRAL = "#151a22", "#566072", "#dfe3ea", "#3c4a60"
_FAMILIES = "'DejaVu Sans', Verdana, Arial, Helvetica, sans-serif"

Anchor = Literal["start", "middle", "end"]

CARD_BARS, PAPER_BARS = 5, 20


@dataclass(frozen=True)
class Bar:
    title: str
    subtitle: str
    colour: int
    scores: tuple[float, ...]
    """Solid to Ceiling."""
    interval: tuple[float, float] | None
    average: str
    runs: str


@dataclass(frozen=True)
class Chart:
    title: str
    summary: str
    credit: str
    bars: list[Bar]


def draw(chart: Chart) -> dict[str, bytes]:
    """The files, by name."""
    return {"card.png": _card(chart), "figure.svg": _paper(chart)}


@dataclass(frozen=True)
class _Style:
    size: float
    colour: str
    bold: bool
    anchor: Anchor


class _Sheet(ABC):
    """A white page, measured from its top left corner. Labels are placed by their baseline."""

    @abstractmethod
    def _fill(self, x: float, y: float, width: float, height: float, colour: str) -> None: ...

    @abstractmethod
    def _write(self, x: float, y: float, text: str, style: _Style) -> None: ...

    def box(self, x: float, y: float, width: float, height: float, colour: str, share: float = 1) -> None:
        tint = bytes(round(255 - share * (255 - part)) for part in bytes.fromhex(colour[1:]))
        self._fill(x, y, width, height, f"#{tint.hex()}")

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        most: int = 200,
        *,
        colour: str = _INK,
        bold: bool = False,
        anchor: Anchor = "start",
    ) -> None:
        if plain := "".join(letter if letter.isprintable() else " " for letter in text):
            short = plain if len(plain) <= most else plain[: most - 1] + "…"
            self._write(x, y, short, _Style(size, colour, bold, anchor))

    def bar(self, bar: Bar, x: float, y: float, width: float, height: float) -> None:
        for score, share in reversed(list(zip(bar.scores, _SHARES.values(), strict=True))):
            self.box(x, y, score * width, height, _SERIES[bar.colour], share)
        pen = height / 10
        self.box(x + bar.scores[2] * width - pen / 2, y - pen, pen, height + 5 * pen, _INK)
        if bar.interval:
            low, high = bar.interval
            self.box(x + low * width, y + height + 2 * pen, (high - low) * width, pen * 0.8, _INK)

    def legend(self, x: float, y: float, size: float) -> None:
        for name, share in _SHARES.items():
            self.box(x, y - size * 0.85, size, size, _NEUTRAL, share)
            self.text(x + size * 1.35, y, name, size, colour=_MUTED)
            x += size * (2.8 + 0.55 * len(name))
        self.box(x, y - size * 0.4, size * 1.3, size / 8, _INK)
        self.text(x + size * 1.7, y, "95% interval", size, colour=_MUTED)


class _Pixels(_Sheet):
    def __init__(self, width: int, height: int) -> None:
        self._image = Image.new("RGB", (width, height), "#ffffff")
        self._pen = ImageDraw.Draw(self._image)

    def _fill(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        left, top = round(x), round(y)  # Rounding the size by itself keeps equal lines equally thick.
        self._image.paste(colour, (left, top, left + round(width), top + round(height)))

    def _write(self, x: float, y: float, text: str, style: _Style) -> None:
        anchor = {"start": "ls", "middle": "ms", "end": "rs"}[style.anchor]
        self._pen.text((round(x), round(y)), text, style.colour, _font(style.size, style.bold), anchor)

    def png(self) -> bytes:
        file = io.BytesIO()
        self._image.save(file, "png", compress_level=3)
        return file.getvalue()


@cache
def _font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    """DejaVu, which comes with matplotlib. Importing that would take longer than all the drawing."""
    matplotlib = find_spec("matplotlib")
    assert matplotlib and matplotlib.origin
    file = Path(matplotlib.origin).parent / f"mpl-data/fonts/ttf/DejaVuSans{'-Bold' if bold else ''}.ttf"
    # Pillow's other layout needs a system library, so the card would differ between machines.
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


class _Shapes(_Sheet):
    def __init__(self, width: int, height: int) -> None:
        self._lines = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt"'
            f' viewBox="0 0 {width} {height}" font-family="{_FAMILIES}">'
        ]
        self.box(0, 0, width, height, "#ffffff")

    def _fill(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        self._lines.append(
            f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{colour}"/>'
        )

    def _write(self, x: float, y: float, text: str, style: _Style) -> None:
        self._lines.append(
            f'<text x="{x:g}" y="{y:g}" font-size="{style.size:g}" font-weight="{700 if style.bold else 400}"'
            f' text-anchor="{style.anchor}" fill="{style.colour}">{escape(text)}</text>'
        )

    def svg(self) -> bytes:
        return "\n".join((*self._lines, "</svg>\n")).encode()


def _card(chart: Chart) -> bytes:
    sheet = _Pixels(1200, 630)
    sheet.box(0, 0, 1200, 10, "#14508f")
    sheet.text(60, 88, chart.title, 46, 34, bold=True)
    sheet.text(60, 128, chart.summary, 22, 85, colour=_MUTED)
    for row, bar in enumerate(chart.bars[:CARD_BARS]):
        y = 172 + row * 76
        sheet.text(60, y + 20, bar.title, 24, 25, bold=True)
        sheet.text(60, y + 46, bar.subtitle, 17, 44, colour=_MUTED)
        sheet.box(490, y + 6, 540, 30, _LINE, 0.35)
        sheet.bar(bar, 490, y + 6, 540, 30)
        sheet.text(1140, y + 26, bar.average, 26, bold=True, anchor="end")
        sheet.text(1140, y + 47, bar.runs, 16, colour=_MUTED, anchor="end")
    sheet.legend(60, 588, 16)
    sheet.text(1140, 588, chart.credit, 17, 40, colour=_MUTED, anchor="end")
    return sheet.png()


def _paper(chart: Chart) -> bytes:
    """Seven inches wide, the width of a two-column page."""
    bars = chart.bars[:PAPER_BARS]
    left, width, top, step = 226, 212, 34, 15
    bottom = top + step * len(bars)
    sheet = _Shapes(504, bottom + 34)
    sheet.text(4, 12, chart.title, 10, 70, bold=True)
    shown = f"The first {len(bars)} of " if len(bars) < len(chart.bars) else ""
    sheet.text(4, 24, shown + chart.summary, 7, 120, colour=_MUTED)
    for quarter in range(5):
        sheet.box(left + width * quarter / 4, top, 0.5, bottom - top, _LINE)
        sheet.text(
            left + width * quarter / 4, bottom + 9, f"{25 * quarter}%", 6.5, colour=_MUTED, anchor="middle"
        )
    for row, bar in enumerate(bars):
        y = top + row * step
        sheet.text(
            left - 6, y + 9, " · ".join(filter(None, (bar.title, bar.subtitle))), 6.8, 58, anchor="end"
        )
        sheet.bar(bar, left, y + 2.5, width, 8)
        sheet.text(left + width + 6, y + 9, f"{bar.average}, {bar.runs}", 6.8)
    sheet.legend(4, bottom + 27, 6.5)
    sheet.text(500, bottom + 27, chart.credit, 6.5, 60, colour=_MUTED, anchor="end")
    return sheet.svg()

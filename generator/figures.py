"""Draws a board's social card and its figure for papers.

matplotlib takes longer to import than either takes to draw, so it is imported inside functions, and a
build has `load` run on another core from its first moment. Boxes and labels go straight to its
renderers: a `Figure` would bring in every kind of axes, and lay out each label several times.
"""

# matplotlib gives these two renderers no types.
# mypy: allow-untyped-calls

import io
import os
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.backend_bases import RendererBase

# The light theme of templates/static/css/theme.css.
_SERIES = ("#0072b2", "#d55e00", "#00875f", "#b8548f", "#b98400", "#5b47b8", "#3fa3d6", "#5d6673")
_SHARES = {"Solid": 1.0, "Worst": 0.72, "Average": 0.54, "Best": 0.36, "Ceiling": 0.19}
_INK, _MUTED, _LINE, _NEUTRAL = "#151a22", "#566072", "#dfe3ea", "#3c4a60"
_FONTS: dict[int | str, str] = {"normal": "DejaVuSans.ttf", "bold": "DejaVuSans-Bold.ttf"}
_OVERHANGS = {"left": 0, "center": 0.5, "right": 1}
_REPEATABLE = {"svg.hashsalt": "proofboard", "svg.fonttype": "none"}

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


def load() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Idle threads would spin beside the build.
    import matplotlib  # noqa: F401


def draw(chart: Chart) -> dict[str, bytes]:
    """The files, by name. The user's matplotlib settings take no part."""
    import matplotlib

    defaults = {key: value for key, value in dict.items(matplotlib.rcParamsDefault) if key != "backend"}
    settings: Any = defaults | _REPEATABLE
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return {"card.png": _card(chart), "figure.svg": _paper(chart)}


class _Sheet:
    """A white page measured in points from its top left corner."""

    def __init__(self, renderer: "RendererBase", *, raster: bool) -> None:
        self._renderer, self._raster = renderer, raster
        width, self._height = renderer.get_canvas_width_height()
        self.box(0, 0, width, self._height, "#ffffff")

    def box(self, x: float, y: float, width: float, height: float, colour: str, share: float = 1) -> None:
        from matplotlib.path import Path
        from matplotlib.transforms import Affine2D

        red, green, blue = (1 - share * (1 - part / 255) for part in bytes.fromhex(colour[1:]))
        pen = self._renderer.new_gc()
        pen.set_linewidth(0)
        place = Affine2D.from_values(width, 0, 0, -height, x, self._height - y)
        self._renderer.draw_path(pen, Path.unit_rectangle(), place, (red, green, blue))

    def text(self, x: float, y: float, text: str, size: float, most: int = 200, **style: Any) -> None:
        from matplotlib import get_data_path
        from matplotlib.text import Text

        plain = "".join(letter if letter.isprintable() else " " for letter in text)
        if not plain:
            return
        short = plain if len(plain) <= most else plain[: most - 1] + "…"
        style.setdefault("color", _INK)
        label = Text(x, self._height - y, short, size=size, **style)
        font, pen = label.get_fontproperties(), self._renderer.new_gc()
        pen.set_foreground(label.get_color())
        if self._raster:  # SVG leaves finding the font and aligning the label to its viewer.
            font.set_file(f"{get_data_path()}/fonts/ttf/{_FONTS[font.get_weight()]}")
            if overhang := _OVERHANGS[label.get_horizontalalignment()]:
                x -= overhang * self._renderer.get_text_width_height_descent(short, font, False)[0]
        self._renderer.draw_text(pen, x, y, short, font, 0, mtext=label)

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
            self.text(x + size * 1.35, y, name, size, color=_MUTED)
            x += size * (2.8 + 0.55 * len(name))
        self.box(x, y - size * 0.4, size * 1.3, size / 8, _INK)
        self.text(x + size * 1.7, y, "95% interval", size, color=_MUTED)


def _card(chart: Chart) -> bytes:
    from matplotlib.backends.backend_agg import RendererAgg
    from PIL import Image

    renderer = RendererAgg(1200, 630, dpi=72)
    sheet = _Sheet(renderer, raster=True)
    sheet.box(0, 0, 1200, 10, "#14508f")
    sheet.text(60, 88, chart.title, 46, 34, weight="bold")
    sheet.text(60, 128, chart.summary, 22, 85, color=_MUTED)
    for row, bar in enumerate(chart.bars[:CARD_BARS]):
        y = 172 + row * 76
        sheet.text(60, y + 20, bar.title, 24, 25, weight="bold")
        sheet.text(60, y + 46, bar.subtitle, 17, 44, color=_MUTED)
        sheet.box(490, y + 6, 540, 30, _LINE, 0.35)
        sheet.bar(bar, 490, y + 6, 540, 30)
        sheet.text(1140, y + 26, bar.average, 26, weight="bold", ha="right")
        sheet.text(1140, y + 47, bar.runs, 16, color=_MUTED, ha="right")
    sheet.legend(60, 588, 16)
    sheet.text(1140, 588, chart.credit, 17, 40, color=_MUTED, ha="right")
    file = io.BytesIO()
    Image.frombytes("RGBA", (1200, 630), renderer.buffer_rgba()).convert("RGB").save(
        file, "png", compress_level=3
    )
    return file.getvalue()


def _paper(chart: Chart) -> bytes:
    """Seven inches wide, the width of a two-column page."""
    from matplotlib.backends.backend_svg import RendererSVG

    bars = chart.bars[:PAPER_BARS]
    left, width, top, step = 226, 212, 34, 15
    bottom = top + step * len(bars)
    file = io.StringIO()
    renderer = RendererSVG(504, bottom + 34, file, metadata={"Date": None, "Creator": None})
    sheet = _Sheet(renderer, raster=False)
    sheet.text(4, 12, chart.title, 10, 70, weight="bold")
    shown = f"The first {len(bars)} of " if len(bars) < len(chart.bars) else ""
    sheet.text(4, 24, shown + chart.summary, 7, 120, color=_MUTED)
    for quarter in range(5):
        sheet.box(left + width * quarter / 4, top, 0.5, bottom - top, _LINE)
        sheet.text(left + width * quarter / 4, bottom + 9, f"{25 * quarter}%", 6.5, color=_MUTED, ha="center")
    for row, bar in enumerate(bars):
        y = top + row * step
        sheet.text(left - 6, y + 9, " · ".join(filter(None, (bar.title, bar.subtitle))), 6.8, 58, ha="right")
        sheet.bar(bar, left, y + 2.5, width, 8)
        sheet.text(left + width + 6, y + 9, f"{bar.average}, {bar.runs}", 6.8)
    sheet.legend(4, bottom + 27, 6.5)
    sheet.text(500, bottom + 27, chart.credit, 6.5, 60, color=_MUTED, ha="right")
    renderer.finalize()
    return file.getvalue().encode()

"""Draws a board's social card and its figure for papers.

matplotlib takes longer to import than either takes to draw, so it is imported inside functions, and a
build has `load` run on another core from its first moment.
"""

import io
import os
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    pass

# The light theme of templates/static/css/theme.css.
_SERIES = ("#0072b2", "#d55e00", "#00875f", "#b8548f", "#b98400", "#5b47b8", "#3fa3d6", "#5d6673")
_SHARES = {"Solid": 1.0, "Worst": 0.72, "Average": 0.54, "Best": 0.36, "Ceiling": 0.19}
_INK, _MUTED, _LINE, _NEUTRAL = "#151a22", "#566072", "#dfe3ea", "#3c4a60"
_REPEATABLE = {"text.parse_math": False, "svg.hashsalt": "proofboard", "svg.fonttype": "none"}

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
    import matplotlib.backends.backend_agg
    import matplotlib.backends.backend_svg
    import matplotlib.figure  # noqa: F401


def draw(chart: Chart) -> dict[str, bytes]:
    """The files, by name. The user's matplotlib settings take no part."""
    import matplotlib

    defaults = {key: value for key, value in dict.items(matplotlib.rcParamsDefault) if key != "backend"}
    settings: Any = defaults | _REPEATABLE
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return {"card.png": _card(chart), "figure.svg": _paper(chart)}


class _Sheet:
    """A figure measured in points from its top left corner."""

    def __init__(self, width: float, height: float) -> None:
        from matplotlib.figure import Figure
        from matplotlib.transforms import Affine2D

        self.figure: Figure = Figure(figsize=(width / 72, height / 72), dpi=72, facecolor="white")
        self._points = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + self.figure.transFigure
        self._corners: list[list[tuple[float, float]]] = []
        self._colours: list[tuple[float, ...]] = []

    def box(self, x: float, y: float, width: float, height: float, colour: str, share: float = 1) -> None:
        self._corners.append([(x, y), (x + width, y), (x + width, y + height), (x, y + height)])
        self._colours.append(tuple(1 - share * (1 - part / 255) for part in bytes.fromhex(colour[1:])))

    def text(self, x: float, y: float, text: str, size: float, most: int = 200, **style: Any) -> None:
        plain = "".join(letter if letter.isprintable() else " " for letter in text)
        short = plain if len(plain) <= most else plain[: most - 1] + "…"
        self.figure.text(x, y, short, size=size, transform=self._points, **({"color": _INK} | style))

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

    def save(self, kind: str, **options: Any) -> bytes:
        from matplotlib.collections import PolyCollection

        shapes = PolyCollection(self._corners, facecolors=self._colours, linewidths=0, transform=self._points)
        self.figure.add_artist(shapes)
        file = io.BytesIO()
        self.figure.savefig(file, format=kind, **options)
        return file.getvalue()


def _card(chart: Chart) -> bytes:
    sheet = _Sheet(1200, 630)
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
    return sheet.save("png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})


def _paper(chart: Chart) -> bytes:
    """Seven inches wide, the width of a two-column page."""
    bars = chart.bars[:PAPER_BARS]
    left, width, top, step = 226, 212, 34, 15
    bottom = top + step * len(bars)
    sheet = _Sheet(504, bottom + 34)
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
    return sheet.save("svg", metadata={"Date": None, "Creator": None})

"""Draws a run's ratios as SVG: a panel for each op, a bar for each class, on a log scale."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

from .report import OVERALL
from .workspace import BenchError

# For each engine and row, how many times faster the engine is than the better peer.
Panel = dict[str, dict[str, float]]

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9")
MARGIN, LABEL_WIDTH, PANEL_WIDTH, VALUE_WIDTH = 20, 110, 165, 42
BAR_HEIGHT, ROW_GAP = 12, 6


@dataclass(frozen=True)
class Scale:
    """Maps ratios to distances from a panel's left edge."""

    low: float
    high: float

    def x(self, ratio: float) -> float:
        share = math.log(ratio / self.low) / math.log(self.high / self.low)
        return (PANEL_WIDTH - VALUE_WIDTH) * share

    def ticks(self) -> list[int]:
        steps = (1, 3, 10, 30) if self.high / self.low < 60 else (1, 10, 100, 1000)
        return [step for step in steps if step <= self.high]


def draw(results: Mapping[str, Any]) -> str:
    """Takes what `run --json` wrote."""
    searches: dict[str, Panel] = {
        op: {name: {k: x[0] for k, x in each.items()} for name, each in run["speedups"].items()}
        for op, run in results["ops"].items()
    }
    bands = [band for band in (searches, _indexing(results)) if band]
    series = [pair for band in bands for panel in band.values() for pair in panel.items()]
    ratios = [ratio for _, rows in series for ratio in rows.values()]
    if not ratios:
        raise BenchError("the run has no ratios to draw: it needs a peer and another engine")
    scale = Scale(min(1.0, *ratios), max(3.0, *ratios))
    names = dict.fromkeys(name for name, _ in series)
    colours = {name: COLOURS[i % len(COLOURS)] for i, name in enumerate(names)}

    peers = " and ".join(name.capitalize() for name in results["peers"])
    title = f"Times as fast as {'the best of ' if len(results['peers']) > 1 else ''}{peers}"
    parts = [
        _text(MARGIN, 30, title, 'font-size="16" font-weight="600"'),
        _text(MARGIN, 48, f"{results['title']}; ratio of mean times, log scale", 'fill="#59636e"'),
    ]
    x = MARGIN
    for name, colour in colours.items():
        parts += [_bar(x, x + 12, 60, colour), _text(x + 17, 70, name)]
        x += 35 + 7 * len(name)
    y = 100
    for band in bands:
        rows = list(dict.fromkeys(r for p in band.values() for each in p.values() for r in each))
        parts += _band(band, rows, y, scale, colours)
        y += len(rows) * _row_height(colours) + 55
    width = max(640, x, 2 * MARGIN + LABEL_WIDTH + PANEL_WIDTH * max(map(len, bands)))
    size = f'width="{width}" height="{y - 15}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {y - 15}" role="img"'
        ' font-family="system-ui, sans-serif" font-size="12" fill="#1f2328">\n'
        f'<title>{escape(title)}</title>\n<rect {size} fill="#fff"/>\n'
        + "".join(f"{part}\n" for part in parts)
        + "</svg>\n"
    )


def _indexing(results: Mapping[str, Any]) -> dict[str, Panel]:
    runs = results.get("indexing", {})
    peers = [runs[name] for name in results["peers"] if name in runs]
    panel: Panel = {}
    for name in (name for name in runs if peers and name not in results["peers"]):
        for own, *theirs in zip(runs[name], *peers):
            row = f"{own['threads']} thread{'s' if own['threads'] > 1 else ''}"
            panel.setdefault(name, {})[row] = min(run["seconds"] for run in theirs) / own["seconds"]
    return {"indexing": panel} if panel else {}


def _band(
    panels: Mapping[str, Panel], rows: list[str], top: int, scale: Scale, colours: Mapping[str, str]
) -> Iterator[str]:
    """Draws panels that have the same rows side by side."""
    step = _row_height(colours)
    first, bottom = top + 10, top + 10 + len(rows) * step
    for i, row in enumerate(rows):
        style = f'text-anchor="end"{_weight(row)}'
        yield _text(MARGIN + LABEL_WIDTH - 8, first + (i + 0.5) * step + 1, row, style)
    for column, (title, panel) in enumerate(panels.items()):
        left = MARGIN + LABEL_WIDTH + column * PANEL_WIDTH
        yield _text(left, top, title, 'font-weight="600"')
        for tick in scale.ticks():
            x, stroke = left + scale.x(tick), "#59636e" if tick == 1 else "#e1e4e8"
            yield f'<path d="M{x:.1f} {first - 3}V{bottom}" stroke="{stroke}"/>'
            style = 'text-anchor="middle" font-size="10" fill="#59636e"'
            yield _text(x, bottom + 12, f"{tick}x", style)
        for slot, (name, colour) in enumerate(colours.items()):
            for row, ratio in panel.get(name, {}).items():
                y = first + rows.index(row) * step + slot * BAR_HEIGHT
                start, end = sorted((left + scale.x(1), left + scale.x(ratio)))
                label = f"{ratio:.{2 if ratio < 1 else 1 if ratio < 10 else 0}f}"
                yield _bar(start, end, y, colour)
                yield _text(end + 4, y + 9, label, f'font-size="10"{_weight(row)}')


def _row_height(colours: Mapping[str, str]) -> int:
    return len(colours) * BAR_HEIGHT + ROW_GAP


def _weight(row: str) -> str:
    return ' font-weight="600"' if row == OVERALL else ""


def _bar(start: float, end: float, y: float, colour: str) -> str:
    size = f'width="{end - start:.1f}" height="{BAR_HEIGHT - 1}"'
    return f'<rect x="{start:.1f}" y="{y:.1f}" {size} fill="{colour}"/>'


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(text)}</text>'

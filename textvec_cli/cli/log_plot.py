"""A log-log plot in characters: a curve, a straight line, and one marked place on the x axis."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import click

Point = tuple[float, float]

AXIS_WIDTH = 6  # for the labels of y


class Glyphs(NamedTuple):
    curve: str  # in the legend, and on the plot unless that is in braille
    line: str
    mark: str
    y_axis: str
    y_tick: str
    corner: str
    x_axis: str
    x_tick: str


UNICODE, ASCII = Glyphs(*"⠤·┊│┤└─┬"), Glyphs(*"*.:|++-+")

_BRAILLE = 0x2800
_BRAILLE_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # a character has 4 rows of 2
_COLOURS = ("cyan", "yellow", "magenta")


def log_plot(
    curve: Sequence[Point],
    line: Sequence[Point],
    mark: float,
    legend: Sequence[str],
    size: tuple[int, int],
    glyphs: Glyphs,
    has_colour: bool,
) -> list[str]:
    """`size` is in characters, without the axes. Both axes start at 1. `legend` names the curve, line and mark."""
    width, height = size
    x_end, y_end = (math.log10(max(*values, 2)) for values in zip(*curve, strict=True))

    def dot(point: Point) -> tuple[float, float]:
        return math.log10(point[0]) / x_end * (2 * width - 1), (1 - math.log10(point[1]) / y_end) * (4 * height - 1)

    def dots_along(points: Sequence[Point]) -> list[tuple[int, int]]:
        dots = []
        for (x0, y0), (x1, y1) in pairwise(map(dot, points)):
            steps = math.ceil(max(abs(x1 - x0), abs(y1 - y0), 1))
            dots += [
                (round(x0 + (x1 - x0) * at / steps), round(y0 + (y1 - y0) * at / steps)) for at in range(steps + 1)
            ]
        return [(x, y) for x, y in dots if 0 <= x < 2 * width and 0 <= y < 4 * height]

    def painted(glyph: str, layer: int) -> str:
        return click.style(glyph, _COLOURS[layer]) if has_colour else glyph

    cells = {(round(dot((mark, 1))[0]) // 2, row): painted(glyphs.mark, 2) for row in range(height)}
    cells |= {(x // 2, y // 4): painted(glyphs.line, 1) for x, y in dots_along(line) if x % 2 == 0}
    patterns: dict[tuple[int, int], int] = {}
    for x, y in dots_along(curve):
        patterns[x // 2, y // 4] = patterns.get((x // 2, y // 4), _BRAILLE) | _BRAILLE_DOTS[y % 4][x % 2]
    cells |= {cell: painted(chr(bits) if glyphs is UNICODE else glyphs.curve, 0) for cell, bits in patterns.items()}
    for layer, name in enumerate(legend):  # in the top right corner, which a falling curve leaves empty
        entry = [painted(glyphs[layer], layer), " ", *name.ljust(max(map(len, legend)))]
        cells |= {(width - len(entry) + at, layer): character for at, character in enumerate(entry)}

    y_labels = {round(dot((1, 10**power))[1]) // 4: _power_of_ten(power) for power in range(int(y_end) + 1)}
    lines = [
        f"{y_labels.get(row, ''):>{AXIS_WIDTH - 2}} {glyphs.y_tick if row in y_labels else glyphs.y_axis}"
        + "".join(cells.get((column, row), " ") for column in range(width))
        for row in range(height)
    ]
    axis, labels = [glyphs.x_axis] * width, ""
    for power in range(int(x_end) + 1):
        column, label = round(dot((10**power, 1))[0]) // 2, _power_of_ten(power)
        axis[column] = glyphs.x_tick
        start = min(column - (len(label) - 1) // 2, width - len(label))
        if start > len(labels) or not labels:
            labels = labels.ljust(start) + label
    return [*lines, glyphs.corner.rjust(AXIS_WIDTH) + "".join(axis), "rank".ljust(AXIS_WIDTH) + labels]


def _power_of_ten(power: int) -> str:
    return f"{10 ** (power % 3)}{['', 'k', 'M', 'G', 'T', 'P', 'E'][power // 3]}"

"""Keywords as bars, in a panel for each group."""

from functools import partial
from itertools import cycle
from math import ceil
from typing import TYPE_CHECKING

from textvec_cli.analysis.keyness import METHODS
from textvec_cli.analysis.keywords import GroupKeywords, Keywords
from textvec_cli.cli.terminal import width_of
from textvec_cli.cli.views.figures import COLOURS, caption, writer_with_names
from textvec_cli.errors import TextvecError, plural
from textvec_cli.storage.atomic import Writer

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_PANELS, _MOST_BARS = 24, 50
_NAME_WIDTH = 28
_INCHES_PER_BAR, _INCHES_PER_LETTER = 0.22, 0.1


def writer(report: Keywords, path: str) -> Writer:
    if len(report.groups) > _MOST_PANELS:
        raise TextvecError(
            f"--plot draws at most {_MOST_PANELS} groups, and here are {len(report.groups):,}. "
            "Choose some with --where, or compare --by another field."
        )
    if any(len(group.terms) > _MOST_BARS for group in report.groups):
        raise TextvecError(f"--plot draws at most {_MOST_BARS} terms for each group. Use --top {_MOST_BARS}.")
    names = [name for group in report.groups for name in (caption(group.name, _NAME_WIDTH), *_terms(group))]
    return writer_with_names(partial(_draw, report), names, path)


def _terms(group: GroupKeywords) -> list[str]:
    return [caption(each.term, _NAME_WIDTH) for each in group.terms]


def _draw(report: Keywords) -> "Figure":
    from matplotlib.figure import Figure

    groups = report.groups
    columns = 2 if len(groups) == 4 else min(len(groups), 3 if len(groups) <= 9 else 4)
    rows, bars = ceil(len(groups) / columns), max(1, *(len(group.terms) for group in groups))
    widest = max((width_of(term) for group in groups for term in _terms(group)), default=0)
    size = columns * (3 + widest * _INCHES_PER_LETTER), rows * (1.1 + bars * _INCHES_PER_BAR)
    figure = Figure(figsize=size, layout="constrained")
    longest = max((each.score for group in groups for each in group.terms), default=1)
    for number, (group, colour) in enumerate(zip(groups, cycle(COLOURS)), 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.set(xlim=(0, longest * 1.05), ylim=(bars - 0.4, -0.6), xlabel=METHODS[report.method].score_name)
        _draw_group(axes, group, colour)
    return figure


def _draw_group(axes: "Axes", group: GroupKeywords, colour: str) -> None:
    places = range(len(group.terms))
    axes.barh(places, [each.score for each in group.terms], color=colour)
    axes.set_yticks(places, _terms(group))
    axes.tick_params(axis="y", length=0)
    title = f"{caption(group.name, _NAME_WIDTH)}\n{plural(group.documents, 'document')}"
    axes.set_title(title, fontsize="medium", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    if not group.terms:
        axes.text(0.5, 0.5, "No term is commoner here", ha="center", color="0.4", transform=axes.transAxes)

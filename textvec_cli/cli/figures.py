"""The figures that `--plot` draws: bars of keywords, a tree of documents, and counts against ranks."""

import os
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from itertools import cycle
from math import ceil
from typing import Any, BinaryIO

import numpy as np
lazy from matplotlib import rc_context
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from scipy.cluster.hierarchy import dendrogram

from textvec_cli.analysis.keyness import METHODS
from textvec_cli.analysis.tree import Leaf, Tree
from textvec_cli.analysis.zipf import Zipf
from textvec_cli.cli.terminal import printable, width_of
from textvec_cli.errors import TextvecError, plural, require_extra
from textvec_cli.storage.atomic import Writer
from textvec_cli.tasks.keywords import GroupKeywords, Keywords
lazy from textvec_cli.cli.fonts import families_for

#: Okabe and Ito's colours, without those that are too pale for text.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")

# Leaves the date out of the file, so that two runs write the same bytes.
_METADATA: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_DOTS_PER_INCH, _MOST_DOTS_A_SIDE = 300, 8000


def figure_format(path: str) -> str:
    """Fails if no figure could be drawn to this path, so call it before the work."""
    file_format = os.path.splitext(path)[1].lower().removeprefix(".")
    if file_format not in _METADATA:
        raise TextvecError(f"--plot {path}: the name must end in .png, .svg or .pdf.")
    require_extra("plot", "--plot")
    return file_format


def save(figure: Figure, file: BinaryIO, file_format: str) -> None:
    dpi = min(_DOTS_PER_INCH, int(_MOST_DOTS_A_SIDE / max(figure.get_size_inches())))
    with rc_context({"svg.hashsalt": "textvec"}):
        figure.savefig(file, format=file_format, dpi=dpi, metadata=_METADATA[file_format])


def writer_with_names(draw: Callable[[], Figure], names: Iterable[str], path: str) -> Writer:
    """Writes a figure that shows these names: in fonts that have their letters, and with `$` as only a character."""
    settings: Any = {"font.family": families_for(list(names)), "text.parse_math": False, "text.usetex": False}

    def write(file: BinaryIO) -> None:
        with rc_context(settings), warnings.catch_warnings():
            # `families_for` has already warned of these, more clearly.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            save(draw(), file, figure_format(path))

    return write


def caption(name: str, width: int) -> str:
    """The name on one line, at most `width` letters wide. A long one loses its middle, since ids differ at the ends."""
    name = printable(name)
    shown, kept = name, width // 2
    while width_of(shown) > width or len(shown) > 2 * width:
        shown, kept = f"{name[:kept]}…{name[-kept:]}", kept - 1
    return shown


_MOST_PANELS, _MOST_BARS = 24, 50
_TERM_WIDTH = 28
_INCHES_PER_BAR, _INCHES_PER_TERM_LETTER = 0.22, 0.1


def keywords_figure(report: Keywords, path: str) -> Writer:
    if len(report.groups) > _MOST_PANELS:
        raise TextvecError(
            f"--plot draws at most {_MOST_PANELS} groups, and here are {len(report.groups):,}. "
            "Choose some with --where, or compare --by another field."
        )
    if any(len(group.terms) > _MOST_BARS for group in report.groups):
        raise TextvecError(f"--plot draws at most {_MOST_BARS} terms for each group. Use --top {_MOST_BARS}.")
    names = [name for group in report.groups for name in (caption(group.name, _TERM_WIDTH), *_terms(group))]
    return writer_with_names(partial(_draw_keywords, report), names, path)


def _terms(group: GroupKeywords) -> list[str]:
    return [caption(each.term, _TERM_WIDTH) for each in group.terms]


def _draw_keywords(report: Keywords) -> Figure:
    groups = report.groups
    columns = 2 if len(groups) == 4 else min(len(groups), 3 if len(groups) <= 9 else 4)
    rows, bars = ceil(len(groups) / columns), max(1, *(len(group.terms) for group in groups))
    widest = max((width_of(term) for group in groups for term in _terms(group)), default=0)
    size = columns * (3 + widest * _INCHES_PER_TERM_LETTER), rows * (1.1 + bars * _INCHES_PER_BAR)
    figure = Figure(figsize=size, layout="constrained")
    longest = max((each.score for group in groups for each in group.terms), default=1)
    for number, (group, colour) in enumerate(zip(groups, cycle(COLOURS)), 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.set(xlim=(0, longest * 1.05), ylim=(bars - 0.4, -0.6), xlabel=METHODS[report.method].score_name)
        _draw_group(axes, group, colour)
    return figure


def _draw_group(axes: Axes, group: GroupKeywords, colour: str) -> None:
    places = range(len(group.terms))
    axes.barh(places, [each.score for each in group.terms], color=colour)
    axes.set_yticks(places, _terms(group))
    axes.tick_params(axis="y", length=0)
    title = f"{caption(group.name, _TERM_WIDTH)}\n{plural(group.documents, 'document')}"
    axes.set_title(title, fontsize="medium", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    if not group.terms:
        axes.text(0.5, 0.5, "No term is commoner here", ha="center", color="0.4", transform=axes.transAxes)


_DISTANCES = {"cosine": "1 - cosine", "euclidean": "Euclidean distance", "delta": "Burrows's Delta"}
_NAME_WIDTH, _LABEL_WIDTH = 56, 24
_INCHES_PER_LEAF, _INCHES_PER_LETTER = 0.19, 0.08
_LEAF_SPACING = 10  # in SciPy's coordinates


def tree_figure(tree: Tree, path: str) -> Writer:
    names = list(map(_name, tree.leaves))
    return writer_with_names(partial(_draw_tree, tree, names), names, path)


def _name(leaf: Leaf) -> str:
    name = caption(leaf.name, _NAME_WIDTH)
    if not leaf.label or leaf.label in leaf.name.split("/"):  # as in pos/01.txt
        return name
    return f"{name}  ({caption(leaf.label, _LABEL_WIDTH)})"


def _draw_tree(tree: Tree, names: list[str]) -> Figure:
    size = 4.5 + max(map(width_of, names)) * _INCHES_PER_LETTER, 1 + len(names) * _INCHES_PER_LEAF
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    layout = dendrogram(np.array(tree.merges), no_plot=True)
    axes.plot(np.transpose(layout["dcoord"]), np.transpose(layout["icoord"]) / _LEAF_SPACING, color="0.25", linewidth=1)
    axes.set(xlim=(1.03 * tree.merges[-1][2] or 1, 0), ylim=(len(names), 0))
    axes.set_xlabel(f"{_DISTANCES[tree.metric]}, average linkage")
    axes.yaxis.tick_right()
    axes.set_yticks(np.arange(len(names)) + 0.5, [names[leaf] for leaf in layout["leaves"]], fontsize=9)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "left", "right"]].set_visible(False)
    labels = sorted({leaf.label for leaf in tree.leaves if leaf.label})
    colour_of = dict(zip(labels, COLOURS, strict=False)) if len(labels) <= len(COLOURS) else {}
    for text, leaf in zip(axes.get_yticklabels(), layout["leaves"], strict=True):
        text.set_color(colour_of.get(tree.leaves[leaf].label or "", "0.25"))
    return figure


def zipf_figure(path: str) -> Callable[[Zipf, BinaryIO], None]:
    """Fails now, before the counting, if the figure could not be drawn."""
    return partial(_draw_zipf, file_format=figure_format(path))


def _draw_zipf(report: Zipf, file: BinaryIO, file_format: str) -> None:
    figure = Figure(figsize=(5.5, 4), layout="constrained")
    axes = figure.subplots()
    axes.loglog(*zip(*report.curve, strict=True), "o", markersize=2.5, color="#0072b2", label="Observed")
    if law := report.power_law:
        label = f"Fit: $s = {law.rank_exponent:.2f} \\pm {law.rank_exponent_error:.2f}$, counts $\\geq {law.xmin}$"
        axes.loglog(*zip(*report.fitted_line(law.terms), strict=True), color="#d55e00", linewidth=1.3, label=label)
        axes.axvline(report.elbow, color="0.4", linestyle=":", linewidth=1, label=f"Elbow: rank {report.elbow:,}")
    axes.set(xlabel="Rank", ylabel="Count")
    axes.set_title(f"{report.terms:,} terms, {report.tokens:,} words", fontsize="medium", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower left", fontsize="small")
    save(figure, file, file_format)

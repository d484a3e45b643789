"""A tree of documents or groups as a dendrogram."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from textvec_cli.analysis.tree import Leaf, Tree
from textvec_cli.cli.terminal import width_of
from textvec_cli.cli.views.figures import COLOURS, caption, writer_with_names
from textvec_cli.storage.atomic import Writer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DISTANCES = {"cosine": "1 - cosine", "euclidean": "Euclidean distance", "delta": "Burrows's Delta"}
_NAME_WIDTH, _LABEL_WIDTH = 56, 24
_INCHES_PER_LEAF, _INCHES_PER_LETTER = 0.19, 0.08
_LEAF_SPACING = 10  # in SciPy's coordinates


def writer(tree: Tree, path: str) -> Writer:
    names = list(map(_name, tree.leaves))
    return writer_with_names(partial(_draw, tree, names), names, path)


def _name(leaf: Leaf) -> str:
    name = caption(leaf.name, _NAME_WIDTH)
    if not leaf.label or leaf.label in leaf.name.split("/"):  # as in pos/01.txt
        return name
    return f"{name}  ({caption(leaf.label, _LABEL_WIDTH)})"


def _draw(tree: Tree, names: list[str]) -> "Figure":
    from matplotlib.figure import Figure
    from scipy.cluster.hierarchy import dendrogram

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

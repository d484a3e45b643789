"""A Zipf report as a figure for print. It holds no text from the corpus."""

import os
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

from textvec_cli.analysis.zipf import Zipf
from textvec_cli.errors import TextvecError, needs_extra

# What would otherwise make two runs differ.
_METADATA: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def figure_writer(path: str) -> Callable[[Zipf, BinaryIO], None]:
    """Fails now, before the counting, if the figure could not be drawn."""
    file_format = os.path.splitext(path)[1].lower().removeprefix(".")
    if file_format not in _METADATA:
        raise TextvecError(f"--plot {path}: the name must end in .png, .svg or .pdf.")
    with needs_extra("plot", "--plot"):
        import matplotlib  # noqa: F401
    return partial(_draw, file_format=file_format)


def _draw(report: Zipf, file: BinaryIO, file_format: str) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5, 4), layout="constrained")
    axes = figure.subplots()
    axes.loglog(*zip(*report.curve, strict=True), "o", markersize=2.5, color="#0072b2", label="Observed")
    if law := report.power_law:
        label = f"Fit: $s = {law.rank_exponent:.2f} \\pm {law.rank_exponent_error:.2f}$, counts $\\geq {law.xmin}$"
        axes.loglog(*zip(*report.fitted_line(law.terms), strict=True), color="#d55e00", linewidth=1.3, label=label)
        axes.axvline(report.elbow, color="0.4", linestyle=":", linewidth=1, label=f"Elbow: rank {report.elbow:,}")
    axes.set(xlabel="Rank", ylabel="Count")
    axes.set_title(f"{report.terms:,} terms, {report.tokens:,} tokens", fontsize="medium", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower left", fontsize="small")
    with rc_context({"svg.hashsalt": "textvec"}):
        figure.savefig(file, format=file_format, dpi=300, metadata=_METADATA[file_format])

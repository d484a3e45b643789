"""A Zipf report as a figure for print. It holds no text from the corpus."""

from collections.abc import Callable
from functools import partial
from typing import BinaryIO

from textvec_cli.analysis.zipf import Zipf
from textvec_cli.cli.views.figures import figure_format, save


def figure_writer(path: str) -> Callable[[Zipf, BinaryIO], None]:
    """Fails now, before the counting, if the figure could not be drawn."""
    return partial(_draw, file_format=figure_format(path))


def _draw(report: Zipf, file: BinaryIO, file_format: str) -> None:
    from matplotlib.figure import Figure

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

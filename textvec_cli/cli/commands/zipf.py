from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli import options
from textvec_cli.cli.command import PATH, defines, option, whole_number
from textvec_cli.pipeline.settings import Settings

if TYPE_CHECKING:
    from textvec_cli.corpus.sources import Source

_OUTPUT = [
    option("--top", "N", "Ranks in the table (default: 12).", whole_number()),
    option("--plot", "FILE", "Also draw the plot as a .png, .svg or .pdf.", PATH),
    options.JSON,
    options.QUIET,
]


@defines(
    "zipf",
    "INPUT...",
    {"Output": _OUTPUT, "Words": options.TERMS, "Word rules": options.WORD_RULES, "Reading": options.READING},
)
def command(sources: list[Source], settings: Settings) -> int:
    """Show how counts fall with rank: the top terms, a log-log plot, the fitted laws, and cut-offs to paste
    into `textvec filter`.

    INPUT is a corpus, a vocabulary or a matrix.

    Examples:
        textvec zipf corpus/
        textvec zipf vocab.json --plot zipf.svg
    """
    from textvec_cli.analysis.zipf import describe
    from textvec_cli.cli import steps, summaries, zipf_view
    from textvec_cli.cli.zipf_figure import figure_writer
    from textvec_cli.storage.atomic import write_outputs

    draw = figure_writer(settings["plot"]) if settings["plot"] is not None else None
    # Frequency order records where each term first appears, which Heaps' law needs.
    vocabulary, facts = steps.fit_or_load(sources, settings.defaulting(order="frequency"))
    report = describe(vocabulary, settings.get("top", 12))
    if draw:
        write_outputs([(settings["plot"], lambda file: draw(report, file))])
        facts.append(("plot", settings["plot"]))
    blocks = (
        [] if settings["json"] or settings["quiet"] else zipf_view.blocks(report, ", ".join(map(str, sources)), facts)
    )
    return summaries.report(report, blocks, settings)

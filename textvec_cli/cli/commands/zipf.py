from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli.command import defines
from textvec_cli.options.declare import names_of, option, whole_number
from textvec_cli.options.output import Report
from textvec_cli.options.rules import ColumnRules
from textvec_cli.options.vectorizing import TermOptions

if TYPE_CHECKING:
    from textvec_cli.pipeline.job import Job


class ZipfReport(Report):
    top: int = whole_number("N", "Ranks in the table (default: 12).", 12)
    plot: str | None = option("output", "FILE", "Also draw the plot as a .png, .svg or .pdf.")


@defines(
    "INPUT...", ("top", "plot", "min_length", "json"), [*names_of(ColumnRules), "rank_by", "order"], reads_corpus=True
)
def command(job: Job, report: ZipfReport, options: TermOptions) -> None:
    """Show how counts fall with rank: the top terms, a log-log plot, the fitted laws, and cut-offs to paste
    into `textvec filter`.

    INPUT is a corpus, a vocabulary or a matrix.

    Examples:
        textvec zipf corpus/
        textvec zipf vocab.json --plot zipf.svg
    """
    from textvec_cli.analysis.zipf import describe
    from textvec_cli.cli.views import summaries, zipf
    from textvec_cli.cli.views.zipf_figure import figure_writer
    from textvec_cli.storage.atomic import write_outputs
    from textvec_cli.tasks.count import fit_or_load

    draw = figure_writer(report.plot) if report.plot else None
    # Frequency order records where each term first appears, which Heaps' law needs.
    vocabulary, reading = fit_or_load(job, options.defaulting(order="frequency"))
    result, facts = describe(vocabulary, report.top), summaries.reading_facts(reading)
    if draw and report.plot:
        write_outputs([(report.plot, lambda file: draw(result, file))])
        facts.append(("plot", report.plot))
    blocks = [] if report.json or report.quiet else zipf.blocks(result, ", ".join(map(str, job.sources)), facts)
    summaries.report(result, blocks, report)

"""`textvec zipf`: its options, and its report on one screen."""

from __future__ import annotations

import codecs
import locale
import shutil
import sys

from textvec_cli.cli import tables
from textvec_cli.cli.command import defines
from textvec_cli.cli.log_plot import ASCII, AXIS_WIDTH, UNICODE, log_plot
from textvec_cli.cli.summaries import Fact
from textvec_cli.cli.tables import TERM, Column, DataTable
from textvec_cli.cli.terminal import (
    Block,
    Facts,
    Heading,
    Picture,
    SideBySide,
    Table,
    aligned,
    has_colour,
    plain_lines,
    width_of,
)
from textvec_cli.errors import plural
from textvec_cli.options.declare import names_of, option, whole_number
from textvec_cli.options.output import TableReport
from textvec_cli.options.vectorizing import ColumnRules, TermOptions
lazy from textvec_cli.analysis.zipf import FEWEST_DISTINCT_COUNTS, FEWEST_TERMS, Zipf, describe
lazy from textvec_cli.cli import summaries
lazy from textvec_cli.cli.figures import zipf_figure
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.storage.atomic import write_outputs
lazy from textvec_cli.tasks.vocab import fit_or_load


class ZipfReport(TableReport):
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
        textvec zipf corpus/ --top 5000 -o ranks.tsv
    """
    report = tables.settled(report)
    draw = zipf_figure(report.plot) if report.plot else None
    # Frequency order records where each term first appears, which Heaps' law needs.
    vocabulary, reading = fit_or_load(job, options.defaulting(order="frequency"))
    result, facts = describe(vocabulary, report.top), summaries.reading_facts(reading)
    if draw and report.plot:
        write_outputs([(report.plot, lambda file: draw(result, file))])
        facts.append(("plot", report.plot))
    name = ", ".join(map(str, job.sources))
    title = Heading(f"{name}: {plural(result.terms, 'term')}, {plural(result.tokens, 'word')}")
    ranks = result.top[: _RANKS_BESIDE_A_FILE if report.output else None]
    blocks = [] if report.json or report.quiet or report.tsv else _blocks(result, tables.shown(_COLUMNS, ranks), facts)
    tables.report(result, DataTable.of(_COLUMNS, result.top), title, blocks, report, facts)


_COLUMNS = (
    Column("rank", "rank", "d"),
    Column("term", "term", TERM),
    Column("count", "count", ","),
    Column("expected", "1/rank", ",.0f"),
)
_RANKS_BESIDE_A_FILE = 12
_PLOT_HEIGHT = 12
_WIDEST_PLOT = 72
_NARROWEST_PLOT = 24


def _blocks(report: Zipf, table: Table, facts: list[Fact]) -> list[Block]:
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else 80
    room = columns - width_of(plain_lines(table)[0]) - 2 - AXIS_WIDTH
    top: list[Block] = [table]
    if report.power_law and room >= _NARROWEST_PLOT:
        top = [SideBySide(table, _plot(report, room))]
    elif report.power_law:
        top.append(_plot(report, max(columns - AXIS_WIDTH, _NARROWEST_PLOT)))
    cut_offs = [(c.option, c.meaning, f"{c.terms:,}", f"{c.share_of_tokens:.1%}") for c in report.cut_offs]
    return [
        *top,
        Facts([*_laws(report), *facts]),
        *([Table(("for textvec filter", "keeps", "terms", "words"), cut_offs, "<<>>")] if report.power_law else []),
    ]


def _laws(report: Zipf) -> list[Fact]:
    seen_once = ("seen once", f"{report.share_seen_once:.1%} of terms")
    if (law := report.power_law) is None:
        needed = f"{FEWEST_TERMS} terms and {FEWEST_DISTINCT_COUNTS} different counts"
        return [("no fit", f"too small to fit a law, which takes {needed}"), seen_once]
    by_rank = f"{law.rank_exponent:.2f} +/- {law.rank_exponent_error:.2f} by likelihood"
    covering = [f"{terms:,}" for terms in report.coverage.values()]
    shares, takes = aligned([list(report.coverage), covering], ">" * len(covering))
    heaps = [("Heaps", f"terms = {report.heaps.k:.3g} x words^{report.heaps.beta:.2f}")] if report.heaps else []
    return [
        ("by rank", f"exponent {by_rank}; {report.least_squares_exponent:.2f} by least squares"),
        (
            "by count",
            f"alpha {law.alpha:.2f} +/- {law.alpha_error:.2f} from xmin {law.xmin:,} ({plural(law.terms, 'term')})",
        ),
        *heaps,
        ("elbow", f"rank {report.elbow:,}, a heuristic; {seen_once[1]} are seen once"),
        ("coverage", f"{shares}  of words"),
        ("takes", f"{takes}  terms"),
    ]


def _plot(report: Zipf, width: int) -> Picture:
    # In the C locale Python writes UTF-8 all the same, but the terminal may not read it.
    is_unicode = all(codecs.lookup(name).name == "utf-8" for name in (sys.stdout.encoding, locale.getencoding()))
    lines = log_plot(
        report.curve,
        report.fitted_line(report.terms),
        report.elbow,
        ("count", "fit", "elbow"),
        (min(width, _WIDEST_PLOT), _PLOT_HEIGHT),
        UNICODE if is_unicode else ASCII,
        has_colour(sys.stdout),
    )
    return Picture(lines)

"""A Zipf report on one screen."""

import shutil
import sys

from textvec_cli.analysis.power_law import FEWEST_DISTINCT_COUNTS, FEWEST_TERMS
from textvec_cli.analysis.zipf import Zipf
from textvec_cli.cli.summaries import Fact, listed
from textvec_cli.cli.terminal import (
    Block,
    Facts,
    Heading,
    Picture,
    SideBySide,
    Table,
    has_colour,
    plain_lines,
    width_of,
)
from textvec_cli.errors import plural

_PLOT_HEIGHT = 11
_WIDEST_PLOT = 72
_NARROWEST_PLOT = 24
_PLOT_MARGIN = 12  # the frame and the labels of the counts


def blocks(report: Zipf, name: str, facts: list[Fact]) -> list[Block]:
    rows = [(f"{r.rank}", listed([r.term]), f"{r.count:,}", f"{r.expected:,.0f}") for r in report.top]
    table = Table(("rank", "term", "count", "1/rank"), rows, "><>>")
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else 80
    room = columns - width_of(plain_lines(table)[0]) - 2 - _PLOT_MARGIN
    top: list[Block] = [table]
    if report.power_law and room >= _NARROWEST_PLOT:
        top = [SideBySide(table, _plot(report, room))]
    elif report.power_law:
        top.append(_plot(report, max(columns - _PLOT_MARGIN, _NARROWEST_PLOT)))
    cut_offs = [(c.option, c.meaning, f"{c.terms:,}", f"{c.share_of_tokens:.1%}") for c in report.cut_offs]
    return [
        Heading(f"{name}: {plural(report.terms, 'term')}, {plural(report.tokens, 'token')}"),
        *top,
        Facts([*_laws(report), *facts]),
        *([Table(("for textvec filter", "keeps", "terms", "tokens"), cut_offs, "<<>>")] if report.power_law else []),
    ]


def _laws(report: Zipf) -> list[Fact]:
    seen_once = ("seen once", f"{report.share_seen_once:.1%} of terms")
    if (law := report.power_law) is None:
        needed = f"{FEWEST_TERMS} terms and {FEWEST_DISTINCT_COUNTS} different counts"
        return [("no fit", f"too small to fit a law, which takes {needed}"), seen_once]
    by_rank = f"{law.rank_exponent:.2f} +/- {law.rank_exponent_error:.2f} by likelihood"
    heaps = [("Heaps", f"terms = {report.heaps.k:.3g} x words^{report.heaps.beta:.2f}")] if report.heaps else []
    return [
        ("by rank", f"exponent {by_rank}; {report.least_squares_exponent:.2f} by least squares"),
        (
            "by count",
            f"alpha {law.alpha:.2f} +/- {law.alpha_error:.2f} from xmin {law.xmin:,} ({plural(law.terms, 'term')})",
        ),
        *heaps,
        ("elbow", f"rank {report.elbow:,}, a heuristic; {seen_once[1]} are seen once"),
        ("coverage", ", ".join(f"{share} by {terms:,}" for share, terms in report.coverage.items())),
    ]


def _plot(report: Zipf, width: int) -> Picture:
    from uniplot import plot_to_string

    ranks, counts = zip(*report.curve, strict=True)
    line_ranks, line_counts = zip(*report.fitted_line(), strict=True)
    text = plot_to_string(
        [list(line_counts), list(counts)],
        [list(line_ranks), list(ranks)],
        lines=[True, False],
        x_as_log=True,
        y_as_log=True,
        x_gridlines=[report.elbow],
        y_gridlines=[],
        width=min(width, _WIDEST_PLOT),
        height=_PLOT_HEIGHT,
        color=has_colour(sys.stdout),
        character_set="braille",
    )
    return Picture(text.splitlines())

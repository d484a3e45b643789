"""Neighbours or pairs as a table."""

from textvec_cli.analysis.pairs import Pairs
from textvec_cli.analysis.similarity import Neighbours
from textvec_cli.cli.terminal import Heading, Table
from textvec_cli.cli.views import summaries
from textvec_cli.errors import plural
from textvec_cli.options.output import Report


def present(report: Pairs | Neighbours, output: Report) -> None:
    if isinstance(report, Pairs):
        title = f"{plural(report.found, 'pair')} with a cosine of at least {report.threshold:g}"
        pairs = [(f"{pair.cosine:.4f}", pair.first, pair.second) for pair in report.pairs]
        table = Table(("cosine", "first", "second"), pairs, "><<")
    else:
        title, width = f"Nearest to {report.query}", 3 if any(each.label for each in report.neighbours) else 2
        rows = [(f"{each.score:.4f}", each.id, each.label or "")[:width] for each in report.neighbours]
        table = Table((report.metric, "id", "label")[:width], rows, "><<"[:width])
    tables = [table] if table.rows else []
    summaries.report(report, [Heading(title), *tables], output, essentials=tables)

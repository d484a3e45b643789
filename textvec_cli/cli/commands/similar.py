"""`textvec similar`: its options, and neighbours or pairs as a table."""

from __future__ import annotations

from textvec_cli.cli import summaries
from textvec_cli.cli.command import defines
from textvec_cli.cli.terminal import Block, Facts, Heading, Table
from textvec_cli.errors import plural
from textvec_cli.options.looking import SimilarOptions
from textvec_cli.options.output import Report
from textvec_cli.storage.atomic import write_outputs
lazy from textvec_cli.analysis.pairs import Pairs
lazy from textvec_cli.analysis.tree import Tree
lazy from textvec_cli.cli.figures import figure_format, tree_figure
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.similar import Found, NearestGroups, Neighbours, find_similar


@defines("MATRIX", ("doc", "text", "pairs", "by", "plot", "top", "metric", "json"))
def command(job: Job, options: SimilarOptions, report: Report) -> None:
    """Find the documents or groups nearest to a document or a text, list near-duplicates, or draw a tree.

    Examples:
        textvec similar tfidf.npz --text "a slow, beautiful film" --top 5
        textvec similar tfidf.npz --pairs 0.9
        textvec similar style.npz --doc unsigned.txt --metric delta --by label
    """
    if options.plot:
        figure_format(options.plot)
    present(find_similar(job, options), options.plot, report)


def present(found: Found, plot: str | None, output: Report) -> None:
    report, facts = found.answer or found.tree, []
    assert report is not None
    if isinstance(report, NearestGroups | Tree) and report.by:
        facts += summaries.without_value_facts(report.without_value, report.by)
    if found.tree and plot:
        write_outputs([(plot, tree_figure(found.tree, plot))])
        facts.append(("plot", plot))
    title, table = _title_and_table(report)
    tables = [table] if table and table.rows else []
    blocks: list[Block] = [Heading(title), *tables, *([Facts(facts)] if facts else [])]
    summaries.report(report, blocks, output, essentials=tables)


def _title_and_table(report: Pairs | Neighbours | NearestGroups | Tree) -> tuple[str, Table | None]:
    if isinstance(report, Tree):
        return f"A tree of {plural(len(report.leaves), 'group' if report.by else 'document')} by {report.metric}", None
    if isinstance(report, Pairs):
        title = f"{plural(report.found, 'pair')} with a cosine of at least {report.threshold:g}"
        pairs = [(f"{pair.cosine:.4f}", pair.first, pair.second) for pair in report.pairs]
        return title, Table(("cosine", "first", "second"), pairs, "><<")
    title = f"Nearest to {report.query}"
    if isinstance(report, NearestGroups):
        groups = [(f"{each.score:.4f}", each.name, f"{each.documents:,}") for each in report.neighbours]
        return title, Table((report.metric, report.by, "documents"), groups, "><>")
    width = 3 if any(each.label for each in report.neighbours) else 2
    rows = [(f"{each.score:.4f}", each.id, each.label or "")[:width] for each in report.neighbours]
    return title, Table((report.metric, "id", "label")[:width], rows, "><<"[:width])

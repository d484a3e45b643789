"""`textvec keywords`: its options, and a table for each group."""

from __future__ import annotations

import os
from collections.abc import Iterable

from textvec_cli.cli import summaries, tables
from textvec_cli.cli.command import defines
from textvec_cli.cli.delivery import list_writer
from textvec_cli.cli.tables import TERM, Column, DataTable
from textvec_cli.cli.terminal import Block, Facts, Heading, Table
from textvec_cli.errors import TextvecError, plural
from textvec_cli.options.looking import KeywordOptions
from textvec_cli.options.output import ListReport
from textvec_cli.options.vectorizing import TermOptions
from textvec_cli.storage.atomic import is_stream, write_outputs
lazy from textvec_cli.analysis.keyness import METHODS
lazy from textvec_cli.cli.figures import figure_format, keywords_figure
lazy from textvec_cli.pipeline.corpus_run import ReadingSummary
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.keywords import GroupKeywords, Keywords, keywords_of


@defines("INPUT...", ("by", "method", "top", "min_df", "output", "plot", "json"), ["order"], reads_corpus=True)
def command(job: Job, options: KeywordOptions, report: ListReport, terms: TermOptions) -> None:
    """List the terms that set each label, or each value of a field, apart from the rest.

    INPUT is a corpus or a count matrix.

    Examples:
        textvec keywords reviews/ --min-df 5
        textvec keywords speeches.csv --by party --plot party.png
        textvec keywords speeches.csv --by date:year --top 50 -o years.tsv
    """
    report = tables.settled(report)
    if options.plot:
        figure_format(options.plot)
        if report.output and os.path.realpath(report.output) == os.path.realpath(options.plot):
            raise TextvecError(f"-o and --plot both name {options.plot}. Give each a file of its own.")
    present(*keywords_of(job, options, terms), options.plot, report)


_COLUMNS = (
    Column("term", "term", TERM),
    Column("score", "score", ",.2f"),
    Column("count"),
    Column("count_in_rest", attribute="rest_count"),
    Column("log_ratio"),
    Column("per_million", "per million", ",.1f", "rate"),
    Column("per_million_in_rest", "in the rest", ",.1f", "rest_rate"),
    Column("documents", "documents", ","),
    Column("documents_in_rest", "in the rest", ",", "rest_documents"),
)


def present(report: Keywords, reading: ReadingSummary | None, plot: str | None, output: ListReport) -> None:
    facts, files = summaries.without_value_facts(report.without_value, report.by), []
    if path := tables.list_path(output):
        words = list(dict.fromkeys(each.term for group in report.groups for each in group.terms))
        files.append((path, list_writer(words)))
        facts.append(("word list", f"{path} ({plural(len(words), 'term')})"))
    if plot:
        files.insert(0, (plot, keywords_figure(report, plot)))
        facts.append(("plot", plot))
    write_outputs(files)
    title = Heading(f"Keywords by {report.by}")
    facts = [("score", METHODS[report.method].score_name), *summaries.reading_facts(reading), *facts]
    groups = [] if output.json or output.tsv else [block for group in report.groups for block in _blocks(group)]
    if path and is_stream(path) and not (output.json or output.tsv):
        summaries.summarize([title, Facts(facts), *groups], output, stdout_has_data=True)
    else:
        essentials = [] if path else groups
        tables.report(report, _table(report), title, [Facts(facts), *groups], output, facts, essentials=essentials)


def _table(report: Keywords) -> DataTable:
    batches = (
        [[group.name] * len(group.terms), *(column.values(group.terms) for column in _COLUMNS)]
        for group in report.groups
    )
    return DataTable.of_batches(["group", *(column.name for column in _COLUMNS)], batches)


def _blocks(group: GroupKeywords) -> Iterable[Block]:
    yield Heading(f"{group.name}: {plural(group.documents, 'document')}, {plural(group.words, 'word')}")
    nothing = Table((), [("No term is commoner here than in the rest.",)], "<")
    yield tables.shown(_COLUMNS, group.terms) if group.terms else nothing

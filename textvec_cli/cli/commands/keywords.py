"""`textvec keywords`: its options, and a table for each group."""

from __future__ import annotations

import os
from collections.abc import Iterable

from textvec_cli.cli import summaries
from textvec_cli.cli.command import defines
from textvec_cli.cli.delivery import list_writer
from textvec_cli.cli.terminal import Block, Facts, Heading, Table
from textvec_cli.errors import TextvecError, plural
from textvec_cli.options.looking import KeywordOptions
from textvec_cli.options.output import Report
from textvec_cli.options.vectorizing import TermOptions
from textvec_cli.storage.atomic import is_stream, write_outputs
lazy from textvec_cli.analysis.keyness import METHODS
lazy from textvec_cli.cli.figures import figure_format, keywords_figure
lazy from textvec_cli.pipeline.corpus_run import ReadingSummary
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.keywords import GroupKeywords, Keywords, keywords_of


@defines("INPUT...", ("by", "method", "top", "min_df", "output", "plot", "json"), ["order"], reads_corpus=True)
def command(job: Job, options: KeywordOptions, report: Report, terms: TermOptions) -> None:
    """List the terms that set each label, or each value of a field, apart from the rest.

    INPUT is a corpus or a count matrix.

    Examples:
        textvec keywords reviews/ --min-df 5
        textvec keywords speeches.csv --by party --plot party.png
    """
    require_deliverable(options, report)
    present(*keywords_of(job, options, terms), options, report)


_HEADER = ("term", "score", "per million", "in the rest", "documents", "in the rest")


def require_deliverable(options: KeywordOptions, output: Report) -> None:
    """Fails now, before the counting, if the results could not be written."""
    if output.json and options.output == "-":
        raise TextvecError("--json and -o - would both write to standard output. Give -o the name of a file.")
    if options.plot:
        figure_format(options.plot)
        if options.output and os.path.realpath(options.output) == os.path.realpath(options.plot):
            raise TextvecError(f"-o and --plot both name {options.plot}. Give each a file of its own.")


def present(report: Keywords, reading: ReadingSummary | None, options: KeywordOptions, output: Report) -> None:
    facts, files = summaries.without_value_facts(report.without_value, report.by), []
    if options.output:
        words = list(dict.fromkeys(each.term for group in report.groups for each in group.terms))
        files.append((options.output, list_writer(words)))
        facts.append(("word list", f"{options.output} ({plural(len(words), 'term')})"))
    if options.plot:
        files.insert(0, (options.plot, keywords_figure(report, options.plot)))
        facts.append(("plot", options.plot))
    write_outputs(files)
    title = Heading(f"Keywords by {report.by}")
    facts = [("score", METHODS[report.method].score_name), *summaries.reading_facts(reading), *facts]
    tables = [] if output.json else [block for group in report.groups for block in _blocks(group)]
    if options.output and is_stream(options.output) and not output.json:
        summaries.summarize([title, Facts(facts), *tables], output, stdout_has_data=True)
    else:
        summaries.report(report, [title, Facts(facts), *tables], output, essentials=[] if options.output else tables)


def _blocks(group: GroupKeywords) -> Iterable[Block]:
    yield Heading(f"{group.name}: {plural(group.documents, 'document')}, {plural(group.words, 'word')}")
    rows = [
        (
            summaries.listed([each.term]),
            f"{each.score:,.2f}",
            f"{each.rate:,.1f}",
            f"{each.rest_rate:,.1f}",
            f"{each.documents:,}",
            f"{each.rest_documents:,}",
        )
        for each in group.terms
    ]
    yield Table(_HEADER, rows, "<>>>>>") if rows else Table((), [("No term is commoner here than in the rest.",)], "<")

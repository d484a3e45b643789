"""`textvec phrases`: its options, and the list of phrases with their scores."""

from __future__ import annotations

from textvec_cli.cli import tables
from textvec_cli.cli.command import defines
from textvec_cli.cli.delivery import deliver_list
from textvec_cli.cli.tables import Column, DataTable
from textvec_cli.cli.terminal import Table
from textvec_cli.errors import plural
from textvec_cli.options.declare import names_of
from textvec_cli.options.looking import PhraseOptions
from textvec_cli.options.output import ListReport
from textvec_cli.options.vectorizing import ColumnRules, TermOptions
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.phrases import Phrases, find_phrases

_NOT_OFFERED = (*names_of(ColumnRules), "rank_by", "dictionary", "ngram_range", "ngram_breaks", "order")


@defines("CORPUS...", ("method", "top", "at_least", "stop_words", "output", "json"), _NOT_OFFERED, reads_corpus=True)
def command(job: Job, choice: PhraseOptions, report: ListReport, words: TermOptions) -> None:
    """Find the pairs of words that stand together more often than chance, and write them as a list for --phrases.

    No pair crosses a dropped word, a blank line or punctuation.

    Examples:
        textvec phrases corpus/ --stop-words english --top 200 -o phrases.txt
        textvec phrases corpus/ --method npmi --min-tf 20 --tsv
    """
    report = tables.settled(report)
    present(find_phrases(job, choice, words), report)


_PHRASES_SHOWN = 100


def present(report: Phrases, output: ListReport) -> None:
    phrases = [each.phrase for each in report.phrases]
    title = f"{plural(len(phrases), 'phrase')} by {report.method}, from {plural(report.documents, 'document')}"
    score = Column("score", report.method, ",.3f" if report.method == "npmi" else ",.1f")
    columns = [Column("phrase", "phrase"), Column("count", "count", ","), score]
    scores = tables.shown(columns, report.phrases[:_PHRASES_SHOWN])
    if len(phrases) > _PHRASES_SHOWN:
        scores = scores._replace(rows=[*scores.rows, (f"and {len(phrases) - _PHRASES_SHOWN:,} more", "", "")])
    if not phrases:
        scores = Table((), [("No pair is frequent enough. Lower --min-tf.",)], "<")
    deliver_list(report, phrases, DataTable.of(columns, report.phrases), title, scores, output, "phrases.txt")

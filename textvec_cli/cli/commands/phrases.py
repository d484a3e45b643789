"""`textvec phrases`: its options, and the list of phrases with their scores."""

from __future__ import annotations

from textvec_cli.cli.command import defines
from textvec_cli.cli.delivery import deliver, deliver_as_json, list_writer
from textvec_cli.cli.terminal import Table
from textvec_cli.errors import plural
from textvec_cli.options.declare import names_of
from textvec_cli.options.looking import PhraseOptions
from textvec_cli.options.output import OutputFile, Report
from textvec_cli.options.vectorizing import ColumnRules, TermOptions
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.phrases import Phrases, find_phrases

_NOT_OFFERED = (*names_of(ColumnRules), "rank_by", "dictionary", "ngram_range", "ngram_breaks", "order", "force")


@defines("CORPUS...", ("method", "top", "at_least", "stop_words", "output", "json"), _NOT_OFFERED, reads_corpus=True)
def command(job: Job, choice: PhraseOptions, file: OutputFile, report: Report, words: TermOptions) -> None:
    """Find the pairs of words that stand together more often than chance, and write them as a list for --phrases.

    No pair crosses a dropped word, a blank line or punctuation.

    Examples:
        textvec phrases corpus/ --stop-words english --top 200 -o phrases.txt
        textvec phrases corpus/ --method npmi --min-tf 20
    """
    present_phrases(find_phrases(job, choice, words), file.output, report)


_PHRASES_SHOWN = 100


def present_phrases(report: Phrases, path: str | None, output: Report) -> None:
    phrases = [each.phrase for each in report.phrases]
    if output.json:
        deliver_as_json(report, phrases, path)
        return
    title = f"{plural(len(phrases), 'phrase')} by {report.method}, from {plural(report.documents, 'document')}"
    digits = 3 if report.method == "npmi" else 1
    rows = [(each.phrase, f"{each.count:,}", f"{each.score:,.{digits}f}") for each in report.phrases[:_PHRASES_SHOWN]]
    rows += [(f"and {len(phrases) - len(rows):,} more", "", "")] * (len(phrases) > len(rows))
    scores = Table(("phrase", "count", report.method), rows, "<>>")
    hint = Table((), [("No pair is frequent enough. Lower --min-tf.",)], "<")
    deliver(list_writer(phrases), path, title, [scores if rows else hint], output, "phrases.txt")

"""`textvec stopwords`: its options, and the stop list with its scores."""

from __future__ import annotations

from dataclasses import replace

from textvec_cli.cli import tables
from textvec_cli.cli.command import defines
from textvec_cli.cli.delivery import deliver_list
from textvec_cli.cli.tables import Column, DataTable
from textvec_cli.cli.terminal import Table
from textvec_cli.errors import TextvecError, plural
from textvec_cli.options.declare import names_of, require_choice
from textvec_cli.options.looking import StopListOptions
from textvec_cli.options.output import ListReport
from textvec_cli.options.vectorizing import ColumnRules, TermOptions
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.stopwords import StopList, derive_stop_list
lazy from textvec_cli.text import lists
lazy from textvec_cli.text.languages import language_among

_NOT_OFFERED = (
    *names_of(ColumnRules),
    "rank_by",
    "stop_words",
    "drop",
    "always_keep",
    "stem",
    "lemmatize",
    "dictionary",
    "ngram_range",
    "ngram_breaks",
    "order",
)


@defines("[INPUT]...", ("method", "top", "excepted", "built_in", "output"), _NOT_OFFERED, reads_corpus=True)
def command(job: Job, choice: StopListOptions, report: ListReport, words: TermOptions) -> None:
    """Write a stop list, a word a line, for --stop-words.

    INPUT is a corpus, a vocabulary or a matrix.

    Examples:
        textvec stopwords corpus/ --except english --top 10 -o domain.txt
        textvec stopwords corpus/ --method information
        textvec stopwords --list snowball
    """
    report = tables.settled(report)
    if bool(job.sources) == (choice.built_in is not None):
        raise TextvecError("Give a corpus or a vocabulary to derive a list from, or else --list NAME.")
    if choice.built_in is None:
        present(derive_stop_list(job, choice, words), report)
        return
    choice.without(["method", "top", "at_least", "excepted"], "with --list")
    words.refuse_all("with --list")
    job.refuse_reading_options("with --list")
    name = language_among(choice.built_in, lists.built_in_names()) or choice.built_in
    require_choice("--list", name, lists.built_in_names())
    job.require_safe_outputs()
    present_built_in(lists.built_in(name), report)


def present(report: StopList, output: ListReport) -> None:
    words = [each.word for each in report.words]
    title = f"{plural(len(words), 'stop word')} by {report.method}, from {plural(report.documents, 'document')}"
    score = {"mean-share": ("mean share", ".3%"), "information": ("bits", ".4f")}.get(report.method, ("", ""))
    columns = [
        Column("word", "word"),
        Column("tf", "tf", ","),
        Column("df", "df", ","),
        Column("document_share", "of documents", ".1%"),
        Column("score", *score),
    ]
    scores = tables.shown(columns, report.words)
    deliver_list(report, words, DataTable.of(columns, report.words), title, scores, output, "stop.txt")


def present_built_in(words: list[str], output: ListReport) -> None:
    """A built-in list has no scores, so the words alone are printed, on a terminal too."""
    table = DataTable.of_batches(["word"], [[words]])
    deliver_list(words, words, table, "", Table((), [], ""), replace(output, quiet=True), "stop.txt")

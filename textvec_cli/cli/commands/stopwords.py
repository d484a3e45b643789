"""`textvec stopwords`: its options, and the stop list with its scores."""

from __future__ import annotations

from textvec_cli.cli.command import defines
from textvec_cli.cli.delivery import deliver, deliver_as_json, list_writer
from textvec_cli.cli.terminal import Table
from textvec_cli.errors import TextvecError, plural
from textvec_cli.options.declare import names_of, require_choice
from textvec_cli.options.looking import StopListOptions
from textvec_cli.options.output import OutputFile, Report
from textvec_cli.options.vectorizing import ColumnRules, TermOptions
from textvec_cli.storage.atomic import write_outputs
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
    "force",
)


@defines("[INPUT]...", ("method", "top", "excepted", "built_in", "output"), _NOT_OFFERED, reads_corpus=True)
def command(job: Job, choice: StopListOptions, file: OutputFile, report: Report, words: TermOptions) -> None:
    """Write a stop list, a word a line, for --stop-words.

    INPUT is a corpus, a vocabulary or a matrix.

    Examples:
        textvec stopwords corpus/ --except english --top 10 -o domain.txt
        textvec stopwords corpus/ --method information
        textvec stopwords --list snowball
    """
    if bool(job.sources) == (choice.built_in is not None):
        raise TextvecError("Give a corpus or a vocabulary to derive a list from, or else --list NAME.")
    if choice.built_in is None:
        present_stop_list(derive_stop_list(job, choice, words), file.output, report)
        return
    choice.without(["method", "top", "at_least", "excepted"], "with --list")
    words.refuse_all("with --list")
    job.refuse_reading_options("with --list")
    name = language_among(choice.built_in, lists.built_in_names()) or choice.built_in
    require_choice("--list", name, lists.built_in_names())
    present_stop_list(lists.built_in(name), file.output, report)


def present_stop_list(report: StopList | list[str], path: str | None, output: Report) -> None:
    """Writes a stop list: a derived `StopList` with its scores, or a built-in list of words, which has none."""
    words = report if isinstance(report, list) else [each.word for each in report.words]
    if output.json:
        deliver_as_json(report, words, path)
    elif isinstance(report, list):
        write_outputs([(path or "-", list_writer(words))])
    else:
        title = f"{plural(len(words), 'stop word')} by {report.method}, from {plural(report.documents, 'document')}"
        deliver(list_writer(words), path, title, [_scores(report)], output, "stop.txt")


def _scores(report: StopList) -> Table:
    extra = {"mean-share": ("mean share", ".3%"), "information": ("bits", ".4f")}.get(report.method)
    rows = [
        (
            each.word,
            f"{each.tf:,}",
            f"{each.df:,}",
            f"{each.df / report.documents:.1%}",
            *([format(each.score, extra[1])] if extra else []),
        )
        for each in report.words
    ]
    header = ("word", "tf", "df", "of documents", *(extra or ())[:1])
    return Table(header, rows, "<" + ">" * (len(header) - 1))

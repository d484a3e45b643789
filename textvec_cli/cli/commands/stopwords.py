from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli.command import defines
from textvec_cli.errors import TextvecError
from textvec_cli.options.analysis import StopListOptions
from textvec_cli.options.declare import names_of, require_choice
from textvec_cli.options.output import OutputFile, Report
from textvec_cli.options.rules import ColumnRules
from textvec_cli.options.vectorizing import TermOptions

if TYPE_CHECKING:
    from textvec_cli.pipeline.job import Job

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
    from textvec_cli.cli.views.word_lists import present_stop_list
    from textvec_cli.tasks.stopwords import derive_stop_list
    from textvec_cli.text import lists

    if bool(job.sources) == (choice.built_in is not None):
        raise TextvecError("Give a corpus or a vocabulary to derive a list from, or else --list NAME.")
    if choice.built_in is None:
        present_stop_list(derive_stop_list(job, choice, words), file.output, report)
        return
    choice.without(["method", "top", "at_least", "excepted"], "with --list")
    words.refuse_all("with --list")
    job.refuse_reading_options("with --list")
    require_choice("--list", choice.built_in, lists.built_in_names())
    present_stop_list(lists.built_in(choice.built_in), file.output, report)

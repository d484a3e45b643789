from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli.command import defines
from textvec_cli.options.context import PhraseOptions
from textvec_cli.options.declare import names_of
from textvec_cli.options.output import OutputFile, Report
from textvec_cli.options.rules import ColumnRules
from textvec_cli.options.vectorizing import TermOptions

if TYPE_CHECKING:
    from textvec_cli.pipeline.job import Job

_NOT_OFFERED = (*names_of(ColumnRules), "rank_by", "dictionary", "ngram_range", "ngram_breaks", "order", "force")


@defines("CORPUS...", ("method", "top", "at_least", "stop_words", "output", "json"), _NOT_OFFERED, reads_corpus=True)
def command(job: Job, choice: PhraseOptions, file: OutputFile, report: Report, words: TermOptions) -> None:
    """Find the pairs of words that stand together more often than chance, and write them as a list for --phrases.

    No pair crosses a dropped word, a blank line or punctuation.

    Examples:
        textvec phrases corpus/ --stop-words english --top 200 -o phrases.txt
        textvec phrases corpus/ --method npmi --min-tf 20
    """
    from textvec_cli.cli.views.word_lists import present_phrases
    from textvec_cli.tasks.phrases import find_phrases

    present_phrases(find_phrases(job, choice, words), file.output, report)

from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli.command import defines
from textvec_cli.options.context import KwicOptions
from textvec_cli.options.declare import names_of
from textvec_cli.options.output import Report
from textvec_cli.options.rules import Rules
from textvec_cli.options.vectorizing import TermOptions

if TYPE_CHECKING:
    from textvec_cli.pipeline.job import Job

_NOT_OFFERED = (
    *names_of(Rules),
    "drop_numbers",
    "phrases",
    "dictionary",
    "ngram_range",
    "ngram_breaks",
    "order",
    "field",
)


@defines("WORD CORPUS...", ("width", "top", "where", "stem", "json"), _NOT_OFFERED, reads_corpus=True)
def command(job: Job, word: str, options: KwicOptions, report: Report, words: TermOptions) -> None:
    """Show each use of a word, a wildcard or a phrase in its context, with its document.

    WORD may be several, with commas between them. They match as the word options say, so the number of uses is
    the count that a vocabulary has. In a script without spaces, the characters are found wherever they stand.

    Examples:
        textvec kwic liberty speeches/ --width 50
        textvec kwic 'econom*' speeches/ | head
        textvec kwic 'special effects' reviews.jsonl --where label=neg
    """
    from textvec_cli.cli.views.kwic import present

    present(job, word, options, words, report)

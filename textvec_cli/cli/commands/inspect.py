from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli import options
from textvec_cli.cli.command import PATH, defines, option, switch, whole_number
from textvec_cli.pipeline.settings import Settings

if TYPE_CHECKING:
    from textvec_cli.corpus.sources import Source

_LOOKS = [
    option(
        "--slice",
        "A:B:STEP",
        "List these columns, or ranks with --rank-by: 10:20, -5:, ::2000; repeatable.",
        multiple=True,
    ),
    option("--top", "N", "List the N highest terms.", whole_number()),
    options.RANK_BY,
    option("--doc", "ID", "Show a document's row; repeatable.", multiple=True),
    switch("--sweep", "Show the columns left at each --min-df."),
    option("--why", "WORD", "Say why a word has a column, or has none; repeatable.", multiple=True),
    option("--corpus", "CORPUS", "With --why: count the word here; repeatable.", PATH, multiple=True),
]
_CHECKS = [
    option("--vocab", "FILE", "Check that the matrix belongs to this vocabulary.", PATH),
    option("--expect-shape", "SHAPE", "ROWSxCOLUMNS, each a number, LOW..HIGH or *."),
    option("--expect-term", "WORDS", "These must have columns; repeatable.", multiple=True),
    option("--forbid-term", "WORDS", "These must have none; repeatable.", multiple=True),
    option("--max-empty", "X", "Most rows with no term: a count or a share."),
    option("--max-oov", "X", "Most unknown words."),
    option("--max-duplicates", "X", "Most rows whose text is in an earlier row."),
    option("--max-skipped", "X", "Most broken records that were skipped."),
]
_OUTPUT = [options.JSON, switch("--tsv", "Print the terms as a tab-separated table."), options.QUIET]


@defines(
    "inspect",
    "FILE",
    {
        "Closer looks": _LOOKS,
        "Checks (exit 1 if any fails)": _CHECKS,
        "Output": _OUTPUT,
        "Reading --corpus": options.READING,
    },
)
def command(sources: list[Source], settings: Settings) -> int:
    """Summarize a vocabulary or a matrix, look closer at it, or check it in CI.

    Examples:
        textvec inspect corpus.npz
        textvec inspect corpus.vocab.json --slice 20010:20030
        textvec inspect corpus.vocab.json --why schlegel --corpus corpus/
        textvec inspect corpus.npz --expect-shape '25000x*' --max-empty 1%
    """
    from textvec_cli.cli import inspection_view
    from textvec_cli.cli.inspection import inspect_file

    settings = settings.one_of("json", "tsv")
    return inspection_view.present(inspect_file(sources[0], settings), settings)

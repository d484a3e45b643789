from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

from textvec_cli.cli import options
from textvec_cli.cli.command import defines, switch
from textvec_cli.errors import TextvecError
from textvec_cli.pipeline.settings import EXECUTION, READING, TEXT, Settings

if TYPE_CHECKING:
    from textvec_cli.corpus.sources import Source
    from textvec_cli.model.vocabulary import Vocabulary

_MERGE = switch("--merge", "The inputs are vocabularies: add them up, in order.")


@defines(
    "vocab",
    "CORPUS...",
    {
        "Files": [options.OUTPUT, _MERGE, options.FORCE, options.QUIET],
        **options.FILTERS,
        "Words": options.WORDS,
        "Reading": options.READING,
    },
)
def command(sources: list[Source], settings: Settings) -> None:
    """Count the terms of documents, and write the vocabulary as JSON.

    A CORPUS is a folder, a text file, a file of records, or - for standard input.

    Examples:
        textvec vocab corpus/ --min-df 5 -o vocab.json
        zcat docs.jsonl.gz | textvec vocab - | textvec zipf -
        textvec vocab --merge 2025.json 2026.json --min-df 5 -o both.json
    """
    from textvec_cli.cli import steps
    from textvec_cli.pipeline.outputs import refuse_matrix_name

    refuse_matrix_name(settings["output"])
    vocabulary, facts = (_merged(sources, settings), []) if settings["merge"] else steps.fit_corpus(sources, settings)
    steps.deliver_vocabulary(vocabulary, facts, settings)


def _merged(sources: list[Source], settings: Settings) -> Vocabulary:
    from textvec_cli.cli.steps import load_own_counts, require_safe_outputs
    from textvec_cli.corpus.sources import is_among
    from textvec_cli.model.selection import narrow
    from textvec_cli.model.vocabulary import merge
    from textvec_cli.pipeline.text_options import column_rules
    from textvec_cli.text.libraries import warn_of_differences

    word_rules = ("min_length", "max_length", "stop_words", "drop")
    settings = settings.without(
        (*READING, *EXECUTION, *TEXT, *word_rules), "with --merge: the parts are counted already"
    )
    require_safe_outputs(sources, settings)
    parts = [(str(source), load_own_counts(source)) for source in sources]
    for (one, first), (other, second) in combinations(zip(sources, (part for _, part in parts), strict=True), 2):
        is_from_a_matrix = first.weighting is not None or second.weighting is not None
        if first.fingerprint == second.fingerprint and (is_from_a_matrix or is_among(one.path, [other.path])):
            raise TextvecError(f"{one} and {other} hold the same counts, which would be added twice. Give one of them.")
    for name, part in parts[1:]:
        warn_of_differences(name, part.libraries, parts[0][1].libraries, part.analyzer, part.terms)
    merged = merge(parts)
    rules = column_rules(settings, merged.analyzer)
    return narrow(merged, rules) if rules else merged

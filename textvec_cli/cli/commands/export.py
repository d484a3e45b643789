"""`textvec export`: its options, and the summary of the documents that it wrote."""

from __future__ import annotations

from functools import partial

from textvec_cli.cli.command import defines
from textvec_cli.options.declare import names_of
from textvec_cli.options.export import ExportOptions
from textvec_cli.options.output import Summary
from textvec_cli.options.vectorizing import MatrixOptions, WeightOptions
lazy from textvec_cli.cli.summaries import show_exported
lazy from textvec_cli.cli.terminal import write_printably
lazy from textvec_cli.pipeline.job import Job
lazy from textvec_cli.tasks.export import export

_NOT_OFFERED = (*names_of(WeightOptions), "ngram_range", "ngram_breaks", "dictionary", "order")


@defines(
    "CORPUS...",
    ("output", "findings", "without_rule", "mend", "dedupe", "part", "tokens"),
    _NOT_OFFERED,
    reads_corpus=True,
)
def command(job: Job, options: ExportOptions, summary: Summary, words: MatrixOptions) -> None:
    """Write a corpus's documents back out, without those that you do not want.

    A record keeps all its fields. The word options, the rules and --vocab go with --tokens.

    Examples:
        textvec export train.jsonl --without bad.jsonl -o clean.jsonl
        textvec export reviews.csv --mend -o mended.csv
        textvec export corpus/ --dedupe --part 0..80 -o train.csv
        textvec export corpus/ --tokens --stop-words english -o words.txt
    """
    show_exported(export(job, options, words, lambda write: partial(write_printably, write)), summary)

from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli.command import defines
from textvec_cli.errors import TextvecError
from textvec_cli.options.checking import NOT_FOR_CHECK, CheckOptions, CheckOutput

if TYPE_CHECKING:
    from textvec_cli.pipeline.job import Job


@defines(
    "[CORPUS]...",
    ("against", "holdout", "save_baseline", "findings", "format", "explain"),
    NOT_FOR_CHECK,
    reads_corpus=True,
)
def command(job: Job, options: CheckOptions, output: CheckOutput) -> int:
    """Find what is wrong with a corpus, record by record. Exit status 1 if a rule fails.

    By itself, a corpus fails on errors, such as broken records, garbled text and secrets. Against a reference, it
    also fails on whatever has become more frequent, such as copies, markup and cut texts.

    Examples:
        textvec check reviews.jsonl
        textvec check train.jsonl --save-baseline baseline.json
        textvec check batch.jsonl --against baseline.json --holdout test.jsonl
        textvec check --explain near-duplicate
    """
    from textvec_cli.cli.views import check_report
    from textvec_cli.tasks.check import check_corpus

    if output.explain is not None:
        if job.sources:
            raise TextvecError("--explain checks nothing. Leave it out, or leave out the corpus.")
        return check_report.explain(output.explain)
    if not job.sources:
        raise TextvecError("Give a corpus to check, or --explain RULE.")
    output = output.one_of("json", "format")
    return check_report.present(check_corpus(job, options), job, options, output)

from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli.command import defines
from textvec_cli.options.analysis import InspectOptions
from textvec_cli.options.output import Report

if TYPE_CHECKING:
    from textvec_cli.pipeline.job import Job


@defines("FILE", ("top", "doc", "why", "expect_shape", "max_empty", "max_oov", "json"), reads_corpus=True)
def command(job: Job, options: InspectOptions, report: Report) -> int:
    """Summarize a vocabulary or a matrix, look closer at it, or check it in CI.

    Examples:
        textvec inspect corpus.npz
        textvec inspect corpus.vocab.json --slice 20010:20030
        textvec inspect corpus.vocab.json --why schlegel --corpus corpus/
        textvec inspect corpus.npz --expect-shape '25000x*' --max-empty 1%
    """
    from textvec_cli.cli.views.inspection import present
    from textvec_cli.tasks.inspect import inspect_file

    if options.tsv and options.is_typed("tsv") and not report.is_typed("json"):
        report = report.without(["json"], "with --tsv")
    elif report.json:
        options = options.without(["tsv"], "with --json")
    return present(inspect_file(job, options), options.tsv, report)

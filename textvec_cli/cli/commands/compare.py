from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli.command import defines
from textvec_cli.options.analysis import CompareOptions
from textvec_cli.options.output import Report

if TYPE_CHECKING:
    from textvec_cli.pipeline.job import Job


@defines("A B", ("new_only", "max_oov", "max_drift", "max_overlap", "json"))
def command(job: Job, options: CompareOptions, report: Report) -> int:
    """Compare two vocabularies or two matrices: terms gained and lost, unknown words, drift, and texts of B
    that are also in A.

    Examples:
        textvec compare train.npz test.npz --max-overlap 0
        textvec compare old.npz new.npz --new-only --max-drift 0.1
    """
    from textvec_cli.cli.views import comparison, summaries
    from textvec_cli.tasks.compare import compare_files

    result = compare_files(job, options)
    blocks = comparison.blocks(result, list(map(str, job.sources)), options.new_only and result.overlap is not None)
    return summaries.report(result, blocks, report, result.checks)

from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli.command import defines
from textvec_cli.options.analysis import EvaluateOptions
from textvec_cli.options.output import Report

if TYPE_CHECKING:
    from textvec_cli.pipeline.job import Job


@defines("MATRIX...", ("test", "folds", "json"))
def command(job: Job, options: EvaluateOptions, report: Report) -> None:
    """Tell whether a filter helps: the held-out accuracy of logistic regression on each labelled matrix.

    Examples:
        textvec evaluate plain.npz filtered.npz
        textvec evaluate train.npz --test test.npz
    """
    from textvec_cli.cli.views.evaluation import present
    from textvec_cli.tasks.evaluate import evaluate_files

    present(evaluate_files(job, options), report)

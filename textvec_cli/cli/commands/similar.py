from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli.command import defines
from textvec_cli.options.analysis import SimilarOptions
from textvec_cli.options.output import Report

if TYPE_CHECKING:
    from textvec_cli.pipeline.job import Job


@defines("MATRIX", ("doc", "text", "pairs", "by", "plot", "top", "metric", "json"))
def command(job: Job, options: SimilarOptions, report: Report) -> None:
    """Find the documents or groups nearest to a document or a text, list near-duplicates, or draw a tree.

    Examples:
        textvec similar tfidf.npz --text "a slow, beautiful film" --top 5
        textvec similar tfidf.npz --pairs 0.9
        textvec similar style.npz --doc unsigned.txt --metric delta --by label
    """
    from textvec_cli.cli.views.figures import figure_format
    from textvec_cli.cli.views.similarity import present
    from textvec_cli.tasks.similar import find_similar

    if options.plot:
        figure_format(options.plot)
    present(find_similar(job, options), options.plot, report)

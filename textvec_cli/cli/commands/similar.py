from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli.command import defines
from textvec_cli.options.analysis import SimilarOptions
from textvec_cli.options.output import Report

if TYPE_CHECKING:
    from textvec_cli.pipeline.job import Job


@defines("MATRIX", ("doc", "text", "pairs", "top", "metric", "json"))
def command(job: Job, options: SimilarOptions, report: Report) -> None:
    """Find the documents nearest to a document or a text, or list near-duplicates.

    Examples:
        textvec similar tfidf.npz --text "a slow, beautiful film" --top 5
        textvec similar tfidf.npz --pairs 0.9
        textvec similar function-words.npz --doc unsigned.txt --metric delta
    """
    from textvec_cli.cli.views.similarity import present
    from textvec_cli.tasks.similar import find_similar

    present(find_similar(job, options), report)

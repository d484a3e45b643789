from __future__ import annotations

from typing import TYPE_CHECKING

import click

from textvec_cli.cli import options
from textvec_cli.cli.command import choice, defines, option, whole_number
from textvec_cli.errors import TextvecError, plural
from textvec_cli.pipeline.settings import Settings

if TYPE_CHECKING:
    from textvec_cli.corpus.sources import Source

_QUESTIONS = [
    option("--doc", "ID", "Find the documents nearest to this one."),
    option("--text", "TEXT", "Find the documents nearest to this text."),
    option(
        "--pairs", "COSINE", "List all pairs at least this alike, as in 0.9.", click.FloatRange(0, 1, min_open=True)
    ),
    option("--top", "K", "How many to list (default: 10; with --pairs, all).", whole_number()),
    choice(
        "--metric", ("cosine", "euclidean", "delta"), "cosine (default), euclidean, or delta (Burrows, for authorship)."
    ),
]


@defines("similar", "MATRIX", {"Questions": _QUESTIONS, "Output": [options.JSON, options.QUIET]})
def command(sources: list[Source], settings: Settings) -> None:
    """Find the documents nearest to a document or a text, or list near-duplicates.

    Examples:
        textvec similar tfidf.npz --text "a slow, beautiful film" --top 5
        textvec similar tfidf.npz --pairs 0.9
        textvec similar function-words.npz --doc unsigned.txt --metric delta
    """
    from textvec_cli.analysis import pairs, similarity
    from textvec_cli.cli import summaries
    from textvec_cli.cli.progress import progress_bar
    from textvec_cli.cli.terminal import Heading, Table
    from textvec_cli.pipeline.inputs import load_matrix, warn_of_other_libraries

    settings = settings.one_of("doc", "text").one_of("doc", "pairs").one_of("text", "pairs")
    if not settings.given(["doc", "text", "pairs"]):
        raise TextvecError("Say what to look for: --doc ID, --text TEXT or --pairs 0.9.")
    if settings["pairs"] is not None and settings["metric"] != "cosine":
        settings = settings.without(["metric"], "with --pairs, which goes by cosine")
    matrix = load_matrix(sources[0])
    report: pairs.Pairs | similarity.Neighbours
    if settings["pairs"] is not None:
        with progress_bar(settings) as progress:
            report = pairs.near_duplicates(
                matrix,
                settings["pairs"],
                settings["top"],
                lambda done: progress("Comparing", done, lambda: matrix.documents),
            )
        title = f"{plural(report.found, 'pair')} with a cosine of at least {report.threshold:g}"
        table = Table(
            ("cosine", "first", "second"), [(f"{p.cosine:.4f}", p.first, p.second) for p in report.pairs], "><<"
        )
    else:
        if settings["text"] is not None:
            warn_of_other_libraries(matrix.vocabulary, sources[0])
        metric = settings.get("metric", "cosine")
        report = similarity.nearest(matrix, settings["doc"], settings["text"], metric, settings.get("top", 10))
        title, width = f"Nearest to {report.query}", 3 if matrix.label_names else 2
        rows = [(f"{each.score:.4f}", each.id, each.label or "")[:width] for each in report.neighbours]
        table = Table((metric, "id", "label")[:width], rows, "><<"[:width])
    tables = [table] if table.rows else []
    summaries.report(report, [Heading(title), *tables], settings, essentials=tables)

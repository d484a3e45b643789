"""Finding the documents that are like one another."""

from typing import NamedTuple

from textvec_cli.analysis.pairs import Pairs, near_duplicates
from textvec_cli.analysis.similarity import (
    NearestGroups,
    Neighbours,
    Query,
    nearest,
    nearest_groups,
    without_unknown_column,
)
from textvec_cli.analysis.tree import Tree, tree_of
from textvec_cli.errors import TextvecError
from textvec_cli.model.matrix import Matrix
from textvec_cli.options.analysis import SimilarOptions
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.recipe import Recipe
from textvec_cli.pipeline.text_to_rows import TextToRows
from textvec_cli.storage.saved_files import load_matrix, warn_of_other_libraries

_DEFAULT_NEIGHBOURS = 10


class Found(NamedTuple):
    answer: Pairs | Neighbours | NearestGroups | None  # None if only a tree was asked for
    tree: Tree | None


def find_similar(job: Job, options: SimilarOptions) -> Found:
    options = options.one_of("doc", "text").one_of("doc", "pairs").one_of("text", "pairs").one_of("pairs", "by")
    has_question = (options.doc, options.text, options.pairs) != (None, None, None)
    if not (has_question or options.plot):
        raise TextvecError("Say what to look for: --doc ID, --text TEXT or --pairs 0.9. Or draw a tree: --plot FILE.")
    if not has_question:
        options = options.without(["top"], "on a tree, which shows every document or group")
    if options.pairs is not None and options.metric != "cosine":
        options = options.without(["metric"], "with --pairs, which goes by cosine")
    job.require_safe_outputs()
    matrix = without_unknown_column(load_matrix(job.sources[0]))
    tree = tree_of(matrix, options.metric, options.by) if options.plot else None
    return Found(_answer(job, matrix, options) if has_question else None, tree)


def _answer(job: Job, matrix: Matrix, options: SimilarOptions) -> Pairs | Neighbours | NearestGroups:
    if options.pairs is not None:
        with job.progress() as progress:
            return near_duplicates(
                matrix, options.pairs, options.top, lambda done: progress("Comparing", done, lambda: matrix.documents)
            )
    if options.text is None:
        query = Query.of_document(matrix, options.doc or "")
    else:
        warn_of_other_libraries(matrix.vocabulary, job.sources[0])
        recipe = Recipe(matrix.vocabulary.analyzer, matrix.weighting, [], matrix.vocabulary)
        query = Query(options.text, TextToRows(recipe).rows_of_few([options.text]))
    top = options.top or _DEFAULT_NEIGHBOURS
    if options.by:
        return nearest_groups(matrix, query, options.metric, top, options.by)
    return nearest(matrix, query, options.metric, top)

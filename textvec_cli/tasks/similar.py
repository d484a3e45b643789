"""`similar`: the documents or groups that are nearest to a document or a text."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from textvec_cli.analysis.distances import Space, centroids_of, groups_to_compare
from textvec_cli.analysis.pairs import Pairs, near_duplicates
from textvec_cli.analysis.tree import Tree, tree_of
from textvec_cli.errors import TextvecError
from textvec_cli.model.arrays import Array
from textvec_cli.model.fields import NO_GROUP
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.rows import Rows
from textvec_cli.options.looking import SimilarOptions
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.recipe.recipe import Recipe
from textvec_cli.pipeline.text_to_rows import TextToRows
from textvec_cli.storage.loading import load_matrix, warn_of_other_libraries


@dataclass
class Neighbour:
    id: str
    row: int
    label: str | None
    score: float  # a similarity for cosine, else a distance


@dataclass
class Neighbours:
    metric: str
    query: str
    neighbours: list[Neighbour]


@dataclass
class NearGroup:
    name: str
    documents: int  # in its centroid
    score: float


@dataclass
class NearestGroups:
    metric: str
    query: str
    by: str
    without_value: int
    neighbours: list[NearGroup]


class Query(NamedTuple):
    name: str  # a document's id, or a text
    terms: Rows
    row: int | None = None  # if it is one of the matrix's own

    @classmethod
    def of_document(cls, matrix: Matrix, name: str) -> Query:
        row = matrix.row_of(name)
        return cls(name, matrix.rows.take(np.array([row])), row)


def nearest(matrix: Matrix, query: Query, metric: str, top: int) -> Neighbours:
    space = Space(matrix, metric)
    scores, order = _ranked(space, space.points(matrix.rows), query)
    rows = [row for row in order[: top + 1].tolist() if row != query.row][:top]
    neighbours = [Neighbour(matrix.ids[row], row, matrix.label_of(row), float(scores[row])) for row in rows]
    return Neighbours(metric, query.name, neighbours)


def nearest_groups(matrix: Matrix, query: Query, metric: str, top: int, by: str) -> NearestGroups:
    """Ranks the groups' centroids. The query's own document is left out, since it would draw its group towards it."""
    groups, space = groups_to_compare(matrix, by), Space(matrix, metric)
    others = groups._replace(codes=groups.codes.copy())
    if query.row is not None:
        others.codes[matrix.rows_of_same_document(query.row)] = NO_GROUP
    if (others.codes == NO_GROUP).all():
        raise TextvecError(
            f"Only the chunks of {query.name}'s own document have a value of {by}, so no group is left to compare it "
            "with. To rank those chunks, leave out --by."
        )
    names, documents, points = centroids_of(space.points(matrix.rows), matrix.width, others)
    scores, order = _ranked(space, points, query)
    neighbours = [NearGroup(names[each], int(documents[each]), float(scores[each])) for each in order[:top].tolist()]
    return NearestGroups(metric, query.name, by, int((groups.codes == NO_GROUP).sum()), neighbours)


def _ranked(space: Space, points: Rows, query: Query) -> tuple[Array, Array]:
    """The points' scores, and their order from the nearest."""
    if not query.terms.data.any():
        raise TextvecError("The query has none of the matrix's terms, so nothing is near it. See `inspect --why WORD`.")
    scores = space.scores(points, space.points(query.terms))
    # Rounded, so that equal points tie and keep their order.
    return scores, space.distances(scores).round(12).argsort(kind="stable")


def without_unknown_column(matrix: Matrix) -> Matrix:
    """Drops the [UNK] column, since two texts are no more alike for each having some unknown words."""
    matrix.require_bag("similar")
    if not matrix.weighting.oov_column:
        return matrix
    [rows] = matrix.blocks
    rows = rows.kept(rows.indices < len(matrix.vocabulary.terms))
    return replace(matrix, weighting=replace(matrix.weighting, oov_column=False), blocks=[rows])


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

"""`similar`: from its options to the queries, the metric, and the answer to each query."""

import json
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from textvec_cli.analysis.neighbours import DocumentSearch, GroupSearch, NearestGroups, Neighbours, Query
from textvec_cli.corpus.files.sources import Source
from textvec_cli.errors import TextvecError
from textvec_cli.model.fields import NO_GROUP, Grouping
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.looking import EVERY_ROW, SimilarOptions
from textvec_cli.pipeline.job import Job
from textvec_cli.storage.loading import load_matrix, warn_of_other_libraries
lazy from textvec_cli.analysis.pairs import Pairs, near_duplicates
lazy from textvec_cli.analysis.tree import Tree, tree_of
lazy from textvec_cli.pipeline.choosing.bins import groups_to_compare
lazy from textvec_cli.pipeline.corpus_run import ReadingSummary, open_corpus
lazy from textvec_cli.pipeline.recipe.recipe import Recipe
lazy from textvec_cli.pipeline.stages.transform import transform
lazy from textvec_cli.pipeline.text_to_rows import TextToRows

Answer = Neighbours | NearestGroups

_DEFAULT_NEIGHBOURS = 10
_QUESTIONS = ("doc", "text", "queries", "pairs")


def settled(options: SimilarOptions) -> SimilarOptions:
    """Refuses the options that exclude one another, or that would have no effect."""
    for first, second in combinations(_QUESTIONS, 2):
        options = options.one_of(first, second)
    options = options.one_of("pairs", "by")
    if all(getattr(options, name) is None for name in _QUESTIONS):
        if not options.plot:
            raise TextvecError(
                "Say what to look for: --doc ID, --text TEXT, --queries CORPUS or --pairs 0.9. "
                "Or draw a tree: --plot FILE."
            )
        options = options.without(["top"], "on a tree, which shows every document or group")
    if options.pairs is not None and options.metric != "cosine":
        options = options.without(["metric"], "with --pairs, which goes by cosine")
    if options.plot and options.metric == "dot":
        options = options.without(["metric"], "on a tree if it is dot, which is no distance")
    return options


class Similarity:
    """A loaded matrix, with the questions that settled options ask of it."""

    def __init__(self, job: Job, options: SimilarOptions) -> None:
        grouping = Grouping.parse("by", options.by) if options.by else None
        job = job.sharing_date_format() if grouping else job
        if options.queries is None:
            job.refuse_reading_options("without --queries")
        job.require_safe_outputs()
        self._job, self._options = job, options
        self.matrix = matrix = _without_unknown_column(load_matrix(job.sources[0]))
        self.metric = options.metric or ("dot" if matrix.weighting.weight == "bm25" else "cosine")
        self._groups = groups_to_compare(matrix, grouping, job.reading.date_format) if grouping else None
        self.without_value = int((self._groups.codes == NO_GROUP).sum()) if self._groups else 0
        # These are known once the answers have been read.
        self.queries = self.without_hits = 0
        self.reading: ReadingSummary | None = None

    @property
    def has_many_queries(self) -> bool:
        return self._options.queries is not None or self._options.doc == EVERY_ROW

    def tree(self) -> Tree:
        return tree_of(self.matrix, self._options.metric or "cosine", self._options.by, self._groups)

    def pairs(self, threshold: float) -> Pairs:
        matrix = self.matrix
        with self._job.progress() as progress:
            return near_duplicates(
                matrix, threshold, self._options.top, lambda done: progress("Comparing", done, lambda: matrix.documents)
            )

    def answers(self) -> Generator[Answer]:
        """Yields the answer to each query as it is found, so memory does not grow with queries times rows."""
        options, settings = self._options, (self.matrix, self.metric, self._options.top or _DEFAULT_NEIGHBOURS)
        search = (
            GroupSearch(*settings, self.has_many_queries, options.by, self._groups)
            if options.by and self._groups
            else DocumentSearch(*settings, self.has_many_queries)
        )
        for query in self._of_documents(options.doc) if options.doc is not None else self._of_texts():
            answer = search.nearest(query)
            self.queries, self.without_hits = self.queries + 1, self.without_hits + (not answer.neighbours)
            if not (answer.neighbours or self.has_many_queries or self.metric == "dot"):
                self._explain_no_answer(query)
            yield answer

    def _of_documents(self, name: str) -> Iterator[Query]:
        matrix = self.matrix
        is_bm25_search = self.metric == "dot" and matrix.weighting.weight == "bm25"
        weigher = matrix.vocabulary.weigher(matrix.weighting) if is_bm25_search else None
        with self._job.progress() as progress:
            for row in range(matrix.documents) if name == EVERY_ROW else [matrix.row_of(name)]:
                terms = matrix.rows.take(np.array([row]))
                yield Query(matrix.ids[row], weigher.counts_behind(terms) if weigher else terms, row)
                if name == EVERY_ROW:
                    progress("Searching", row + 1, lambda: matrix.documents)

    def _of_texts(self) -> Iterator[Query]:
        """Under dot, a query is its counts, so a score is the sum of a row's values over the query's words."""
        text, weighting = self._options.text, Weighting() if self.metric == "dot" else self.matrix.weighting
        vocabulary = replace(self.matrix.vocabulary, label_names=())  # the queries' labels are not used
        warn_of_other_libraries(vocabulary, self._job.sources[0])
        if text is not None:
            yield Query(text, TextToRows(Recipe(vocabulary.analyzer, weighting, [], vocabulary)).rows_of_few([text]))
            return
        with open_corpus(replace(self._job, sources=[Source(self._options.queries or "")]), vocabulary.analyzer) as run:
            queries = transform(run.scan("rows"), vocabulary, weighting)
            run.runner.stop_workers()
            self.reading = run.summary()
            for block in queries.blocks:
                for row, name in enumerate(json.loads(block.ids_json)):
                    yield Query(name, block.take(np.array([row])))
                    run.runner.progress("Searching", self.queries, lambda: queries.documents)

    def _explain_no_answer(self, query: Query) -> None:
        if not query.terms.data.any():
            raise TextvecError(
                "The query has none of the matrix's terms, so nothing is near it. See `inspect --why WORD`."
            )
        if self._groups:
            raise TextvecError(
                f"Only the chunks of {query.name}'s own document have a value of {self._options.by}, so no group is "
                "left to compare it with. To rank those chunks, leave out --by."
            )


def _without_unknown_column(matrix: Matrix) -> Matrix:
    """Drops the [UNK] column, since two texts are no more alike for each having some unknown words."""
    matrix.require_bag("similar")
    if not matrix.weighting.oov_column:
        return matrix
    [rows] = matrix.blocks
    rows = rows.kept(rows.indices < len(matrix.vocabulary.terms))
    return replace(matrix, weighting=replace(matrix.weighting, oov_column=False), blocks=[rows])

"""Finding the documents that are like one another."""

from textvec_cli.analysis.pairs import Pairs, near_duplicates
from textvec_cli.analysis.similarity import Neighbours, nearest, without_unknown_column
from textvec_cli.errors import TextvecError
from textvec_cli.options.analysis import SimilarOptions
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.recipe import Recipe
from textvec_cli.pipeline.text_to_rows import TextToRows
from textvec_cli.storage.saved_files import load_matrix, warn_of_other_libraries

_DEFAULT_NEIGHBOURS = 10


def find_similar(job: Job, options: SimilarOptions) -> Pairs | Neighbours:
    options = options.one_of("doc", "text").one_of("doc", "pairs").one_of("text", "pairs")
    if (options.doc, options.text, options.pairs) == (None, None, None):
        raise TextvecError("Say what to look for: --doc ID, --text TEXT or --pairs 0.9.")
    if options.pairs is not None and options.metric != "cosine":
        options = options.without(["metric"], "with --pairs, which goes by cosine")
    matrix = without_unknown_column(load_matrix(job.sources[0]))
    if options.pairs is not None:
        with job.progress() as progress:
            return near_duplicates(
                matrix, options.pairs, options.top, lambda done: progress("Comparing", done, lambda: matrix.documents)
            )
    top = options.top or _DEFAULT_NEIGHBOURS
    if options.text is None:
        return nearest(matrix, options.doc or "", None, options.metric, top)
    warn_of_other_libraries(matrix.vocabulary, job.sources[0])
    recipe = Recipe(matrix.vocabulary.analyzer, matrix.weighting, [], matrix.vocabulary)
    return nearest(matrix, options.text, TextToRows(recipe).rows_of_few([options.text]), options.metric, top)

from __future__ import annotations

from typing import TYPE_CHECKING

from textvec_cli.cli import options
from textvec_cli.cli.command import PATH, defines, option, switch
from textvec_cli.pipeline.settings import COLUMN_FILTERS, EXECUTION, READING, TEXT, WORD_FILTERS, Settings

if TYPE_CHECKING:
    from textvec_cli.corpus.sources import Source

_FILES = [
    option("-o --output", "FILE", "A .npz, .mtx, .svmlight or .csv, or - (default: CORPUS.npz).", PATH),
    option("--vocab", "FILE", "Reuse the columns of a vocabulary, a matrix or a word list.", PATH),
    switch("--compress", "Deflate the .npz."),
    options.FORCE,
    options.QUIET,
]


@defines(
    "vectorize",
    "CORPUS...",
    {
        "Files": _FILES,
        **options.FILTERS,
        "Words": options.WORDS,
        "Weights": options.WEIGHTS,
        "Sequences": options.SEQUENCES,
        "Reading": options.READING,
    },
)
def command(sources: list[Source], settings: Settings) -> None:
    """Turn documents into a matrix, X.npz, and its vocabulary, X.vocab.json.

    A CORPUS is a folder, a text file, a file of records (JSON Lines, JSON, CSV, TSV, Parquet), or - for
    standard input. Given a count matrix instead, it writes that with new weights.

    Examples:
        textvec vectorize --min-df 5 corpus/
        textvec vectorize test/ --vocab corpus.vocab.json
        textvec vectorize reviews.csv --text-field review --weight tfidf
        textvec vectorize corpus.npz --weight bm25 -o bm25.npz
    """
    from textvec_cli.cli import steps, summaries
    from textvec_cli.pipeline.inputs import kind_of
    from textvec_cli.pipeline.outputs import MatrixOutput
    from textvec_cli.pipeline.recipe import Recipe
    from textvec_cli.storage.atomic import is_stream

    if len(sources) == 1 and kind_of(sources[0]) == "matrix":
        _reweigh(sources[0], settings)
        return
    recipe = Recipe.from_settings(settings)
    with steps.reading_corpus(sources, settings, recipe.analyzer) as run:
        output = MatrixOutput(settings, run.corpus, recipe.weighting, with_vocabulary=recipe.vocabulary is None)
        scan = run.scan(recipe.needs)
        matrix = recipe.fit(scan, run).transform(scan, run)
        run.stop_workers()
        output.require_label_codes(matrix, recipe.vocabulary)
        output.write(matrix)
        summary = [] if settings["quiet"] else steps.matrix_summary(matrix, output, summaries.reading_facts(run, scan))
    summaries.summarize(summary, settings, is_stream(output.path))


def _reweigh(source: Source, settings: Settings) -> None:
    from textvec_cli.cli import steps
    from textvec_cli.pipeline.inputs import load_matrix
    from textvec_cli.pipeline.outputs import MatrixOutput
    from textvec_cli.pipeline.weight_options import build_weighting

    counted = (*READING, *EXECUTION, *TEXT, "vocab", "sequence", "sequence_as", "embeddings")
    settings = settings.without(counted, f"on {source}, which is counted already")
    settings = settings.without((*WORD_FILTERS, *COLUMN_FILTERS), "on a matrix; `textvec filter` drops its terms")
    counts = load_matrix(source)
    if counts.weighting.oov_column:  # it stays wherever the new weights allow it
        settings = settings.defaulting(oov_column=True)
    weighting = build_weighting(settings)
    output = MatrixOutput(settings, [source], weighting)
    steps.deliver_matrix(counts.recast(f"{source}: weighting", counts.vocabulary, weighting), output, settings)

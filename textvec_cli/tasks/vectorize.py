"""Writing a matrix: of a corpus, or of a count matrix with other weights or fewer columns."""

from dataclasses import dataclass, replace

import numpy as np

from textvec_cli.analysis import overview
from textvec_cli.counting.word_columns import columns_in
from textvec_cli.model.column_rules import protecting
from textvec_cli.model.matrix import Matrix, NamedRows
from textvec_cli.model.rows import IGNORED, project
from textvec_cli.model.selection import narrow
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.model.weighting import Weighting
from textvec_cli.options.declare import names_of
from textvec_cli.options.output import MatrixFile
from textvec_cli.options.vectorizing import MatrixOptions, Rules, WordOptions
from textvec_cli.pipeline.corpus_run import CorpusRun, ReadingSummary, open_corpus
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.recipe.build_rules import late_rules
from textvec_cli.pipeline.recipe.build_weighting import build_weighting
from textvec_cli.pipeline.recipe.recipe import Recipe
from textvec_cli.storage.loading import kind_of, load_matrix, load_saved
from textvec_cli.storage.matrix_file import Origin
from textvec_cli.storage.matrix_output import MatrixOutput
from textvec_cli.storage.replacing import refuse_matrix_name


@dataclass
class Written:
    """What was written where."""

    path: str
    files_beside: dict[str, str]  # by what they hold
    shape: tuple[int, ...]
    matrix: overview.MatrixOverview
    vocabulary: overview.VocabularyOverview
    reading: ReadingSummary | None = None


def vectorize(job: Job, options: MatrixOptions, file: MatrixFile) -> Written:
    if len(job.sources) == 1 and kind_of(job.sources[0]) == "matrix":
        return _reweigh(job, options, file)
    recipe = Recipe.from_options(options)
    with open_corpus(job, recipe.analyzer) as run:
        origin = Origin.of(job.sources[0].path, job.reading)
        output = MatrixOutput(file, recipe.weighting, run.is_input, run.corpus.name, job.reading.part, origin)
        output.expect_vocabulary(recipe.vocabulary)
        scan = run.scan(recipe.needs)
        matrix = recipe.fit(scan).transform(scan)
        return _write(matrix, output, run)


def filter_saved(job: Job, rules: Rules, file: MatrixFile) -> Written | Vocabulary:
    """Applies rules to a saved file. It writes a matrix, but returns a vocabulary for the caller to show or save."""
    [source] = job.sources
    job.require_safe_outputs()
    saved = load_saved(source)
    vocabulary = saved.vocabulary if isinstance(saved, Matrix) else saved
    narrowed = narrow(vocabulary, late_rules(rules, protecting(vocabulary.analyzer, vocabulary.filters)))
    if isinstance(saved, Vocabulary):
        file.without(["compress"], "on a vocabulary")
        refuse_matrix_name(file.output)
        return narrowed
    output = MatrixOutput(file.defaulting(output=file.output or "-"), saved.weighting, job.is_input)
    return _write(_recast(saved, f"{source}: filter", narrowed, saved.weighting), output)


def _reweigh(job: Job, options: MatrixOptions, file: MatrixFile) -> Written:
    [source] = job.sources
    reason = f"on {source}, which is counted already"
    job.refuse_reading_options(reason)
    options = options.without([*names_of(WordOptions), "vocab", "sequence", "sequence_as", "embeddings"], reason)
    options = options.without(names_of(Rules), "on a matrix; `textvec filter` drops its terms")
    counts = load_matrix(source)
    if counts.weighting.oov_column:  # it stays wherever the new weights allow it
        options = options.defaulting(oov_column=True)
    weighting = build_weighting(options)
    output = MatrixOutput(file, weighting, job.is_input)
    return _write(_recast(counts, f"{source}: weighting", counts.vocabulary, weighting), output)


def _recast(matrix: Matrix, purpose: str, vocabulary: Vocabulary, weighting: Weighting) -> Matrix:
    """Returns a matrix of counts with the columns of a narrower vocabulary or with other weights."""
    matrix.require_counts(purpose)
    eligible_words, terms = matrix.eligible_words, matrix.vocabulary.terms
    columns = np.arange(len(terms))
    if vocabulary.terms != terms:
        columns = columns_in(vocabulary, terms)
        now_listed = (columns == IGNORED) & matrix.vocabulary.is_single_word
        eligible_words -= int(matrix.rows.column_sums(len(terms))[: len(terms)][now_listed].sum())
    rows = project(matrix.rows, np.append(columns, [IGNORED]))  # the last is the reserved column, if there is one
    [names] = matrix.blocks  # a loaded matrix has one
    return replace(
        matrix,
        vocabulary=replace(vocabulary, weighting=weighting),
        weighting=weighting,
        blocks=[NamedRows.of(vocabulary.weigher(weighting).weigh(rows), names)],
        eligible_words=eligible_words,
    )


def _write(matrix: Matrix, output: MatrixOutput, run: CorpusRun | None = None) -> Written:
    beside = output.write(matrix, run.runner if run else None)
    summaries = overview.of_matrix(matrix), overview.of_vocabulary(matrix.vocabulary)
    return Written(output.path, beside, matrix.shape, *summaries, run.summary() if run else None)

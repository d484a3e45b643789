"""Steps that several commands take: counting a corpus under a progress bar, and delivering a result."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from textvec_cli.analysis import overview
from textvec_cli.cli import summaries
from textvec_cli.cli.progress import progress_bar
from textvec_cli.cli.summaries import Fact
from textvec_cli.cli.terminal import Block, Heading, write_printably
from textvec_cli.corpus.corpus import Corpus
from textvec_cli.corpus.sources import STANDARD_STREAM, Source
from textvec_cli.errors import TextvecError
from textvec_cli.model.matrix import Matrix
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.pipeline.corpus_run import CorpusRun
from textvec_cli.pipeline.fit import fit
from textvec_cli.pipeline.inputs import kind_of, load_saved
from textvec_cli.pipeline.outputs import MatrixOutput, require_safe_output
from textvec_cli.pipeline.settings import COLUMN_FILTERS, EXECUTION, READING, TEXT, WORD_FILTERS, Settings
from textvec_cli.pipeline.text_options import build_analyzer, column_rules
from textvec_cli.storage.atomic import Writer, is_stream, write_outputs
from textvec_cli.storage.replacing import require_no_matrix_depends_on
from textvec_cli.storage.vocabulary_file import write_vocabulary
from textvec_cli.text.analyzer import Analyzer


@contextmanager
def reading_corpus(sources: Sequence[Source], settings: Settings, analyzer: Analyzer) -> Iterator[CorpusRun]:
    with progress_bar(settings) as progress, CorpusRun(sources, settings, analyzer, progress) as run:
        require_safe_outputs(run.corpus, settings)
        yield run


def fit_corpus(sources: Sequence[Source], settings: Settings) -> tuple[Vocabulary, list[Fact]]:
    analyzer = build_analyzer(settings)
    rules = column_rules(settings, analyzer)
    with reading_corpus(sources, settings, analyzer) as run:
        scan = run.scan("statistics")
        return fit(scan, rules, run), summaries.reading_facts(run, scan)


def is_saved(sources: Sequence[Source]) -> bool:
    return len(sources) == 1 and kind_of(sources[0]) != "corpus"


def fit_or_load(sources: Sequence[Source], settings: Settings) -> tuple[Vocabulary, list[Fact]]:
    """For a command that takes either a corpus or a file that textvec wrote."""
    if not is_saved(sources):
        return fit_corpus(sources, settings)
    settings.without(
        (*READING, *EXECUTION, *TEXT, *WORD_FILTERS, *COLUMN_FILTERS), f"on {sources[0]}, which is counted already"
    )
    require_safe_outputs(sources, settings)
    return load_own_counts(sources[0]), []


def load_own_counts(source: Source) -> Vocabulary:
    """A vocabulary file, or a matrix's vocabulary if that counts the matrix's own rows and not a training set's."""
    saved = load_saved(source)
    if isinstance(saved, Vocabulary):
        return saved
    has_own_size = (saved.vocabulary.documents, saved.vocabulary.tokens) == (saved.documents, saved.rows.lengths.sum())
    if not (has_own_size if saved.weighting.sequence else saved.is_fitted_on_its_rows):
        raise TextvecError(
            f"{source} was made with --vocab, so it holds the counts of other texts. Give its corpus instead."
        )
    return saved.vocabulary


def require_safe_outputs(inputs: Corpus | Sequence[Source], settings: Settings) -> None:
    for output in settings.given(["output", "plot"]).values():
        require_safe_output(output, inputs, settings)


def deliver(write: Writer, title: str, blocks: Sequence[Block], settings: Settings, example_name: str) -> None:
    """Writes to -o or to standard output, but spares a terminal the data unless asked for it."""
    path = settings["output"]
    if path is None and sys.stdout.isatty() and not settings["quiet"]:
        summaries.summarize(
            [Heading(title), *blocks, Heading(f"Not saved. Add -o {example_name}, or pipe it on.")], settings
        )
        return
    path = STANDARD_STREAM if path is None else path
    write_outputs([(path, partial(write_printably, write))])
    summaries.summarize([Heading(title if is_stream(path) else f"{path}: {title}"), *blocks], settings, is_stream(path))


def deliver_vocabulary(vocabulary: Vocabulary, facts: Sequence[Fact], settings: Settings) -> None:
    if settings["output"] and not settings["force"]:
        require_no_matrix_depends_on(settings["output"], vocabulary)
    summary = overview.of_vocabulary(vocabulary)
    blocks = summaries.vocabulary_blocks(summary, facts)
    deliver(partial(write_vocabulary, vocabulary), summaries.vocabulary_title(summary), blocks, settings, "vocab.json")


def matrix_summary(matrix: Matrix, output: MatrixOutput, facts: Sequence[Fact] = ()) -> list[Block]:
    saved = [("vocabulary", output.vocabulary_path)] if output.vocabulary_path else []
    saved += [("rows", output.rows_path)] if output.rows_path else []
    all_facts = [*saved, *summaries.matrix_facts(overview.of_matrix(matrix)), *facts]
    name = "matrix" if is_stream(output.path) else output.path
    title = Heading(f"{name}: {summaries.dimensions(matrix.shape)}")
    return [title, *summaries.vocabulary_blocks(overview.of_vocabulary(matrix.vocabulary), all_facts)]


def deliver_matrix(matrix: Matrix, output: MatrixOutput, settings: Settings) -> None:
    output.write(matrix)
    summaries.summarize(matrix_summary(matrix, output), settings, is_stream(output.path))

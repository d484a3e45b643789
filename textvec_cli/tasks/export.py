"""Writing a corpus's documents back out: as they are, or as their kept words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import BinaryIO

from textvec_cli.checks.findings_file import Unwanted
from textvec_cli.checks.rules import RULE_BY_NAME
from textvec_cli.corpus.documents import Column, Documents
from textvec_cli.corpus.files.sources import STANDARD_STREAM, Source
from textvec_cli.counting.word_columns import WordColumns
from textvec_cli.errors import TextvecError
from textvec_cli.execution.spool import Ref
from textvec_cli.model.arrays import Array, offsets_of, row_sums
from textvec_cli.model.strings import Spans
from textvec_cli.options.declare import require_choice
from textvec_cli.options.exporting import ExportOptions
from textvec_cli.options.vectorizing import MatrixOptions
from textvec_cli.pipeline.corpus_run import CorpusRun, ReadingSummary, open_corpus
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.opening import ByRecord
from textvec_cli.pipeline.recipe.recipe import Recipe
from textvec_cli.pipeline.stages.scan import Block
from textvec_cli.storage.atomic import Writer, write_outputs
from textvec_cli.storage.document_files import DocumentFormat, document_format
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.unicode import folded

_ALWAYS_WRITTEN = ("id", "label", "text")


@dataclass
class Exported:
    path: str
    documents: int
    reading: ReadingSummary


@dataclass
class _Encoding:
    file_format: DocumentFormat
    fields: tuple[str, ...]

    def __call__(self, documents: Documents) -> bytes:
        return self.file_format.encode(documents, self.fields)


def export(job: Job, options: ExportOptions, words: MatrixOptions, guarded: Callable[[Writer], Writer]) -> Exported:
    """Writes the chosen documents. `guarded` wraps the writer, to escape control characters for a terminal."""
    path = options.output or STANDARD_STREAM
    fields = tuple({folded(name): name for name in job.reading.field if folded(name) not in _ALWAYS_WRITTEN}.values())
    encoding = _Encoding(document_format(path, fields), fields)
    recipe = _recipe(options, words)
    unwanted = _unwanted(options, job.reading.on_error == "skip")
    is_by_document = job.reading.chunk is None and job.reading.group_by is None
    by_record = ByRecord(goes_past_broken=unwanted is not None, with_own_fields=is_by_document, screen=unwanted)
    with open_corpus(job, recipe.analyzer if recipe else Analyzer(), by_record) as run:

        def write(file: BinaryIO) -> None:
            if unwanted:
                unwanted.require_files_among(run.corpus.files)
            file.write(encoding.file_format.header(encoding.fields))
            file.writelines(_as_tokens(run, recipe, encoding) if recipe else run.documents().map(encoding))

        write_outputs([(path, guarded(write))])
        return Exported(path, run.notes.rows, run.summary())


def _recipe(options: ExportOptions, words: MatrixOptions) -> Recipe | None:
    if not options.tokens:
        words.refuse_all("without --tokens")
        return None
    recipe = Recipe.from_options(words)
    if recipe.analyzer.joins_words or recipe.analyzer.dictionary or recipe.analyzer.splitter.joiner != " ":
        raise TextvecError("--tokens writes single words, so it cannot take n-grams, characters or a dictionary.")
    return recipe


def _unwanted(options: ExportOptions, skips_other_broken: bool) -> Unwanted | None:
    if options.findings is None:
        options.without(["without_rule"], "without --without FINDINGS")
        return None
    for name in options.without_rule:
        require_choice("--without-rule", name, [name for name, rule in RULE_BY_NAME.items() if rule.kind != "note"])
    return Unwanted.read(Source(options.findings), options.without_rule, skips_other_broken)


def _as_tokens(run: CorpusRun, recipe: Recipe, encoding: _Encoding) -> Iterator[bytes]:
    """Yields the documents, encoded, with only their kept words.

    Which words are kept is known only once all are counted. Until then the records wait in the spool, without texts.
    """
    scan, records = run.scan_and_examine(_without_texts)
    vocabulary = recipe.fit(scan).vocabulary
    assert vocabulary is not None
    of_word = WordColumns.of(scan.words, vocabulary).of_word
    shared = run.runner.share((of_word, Spans.of(vocabulary.terms), scan.words.ids_by_lexicon))
    return run.runner.map(_encoded_block, zip(scan.blocks, records, strict=True), shared, encoding)


def _without_texts(documents: Documents) -> Documents:
    for own in filter(None, documents.columns.get(Column.RECORD, ())):
        own.pop("text", None)
    return replace(documents, texts=[])


def _encoded_block(
    counted: tuple[Block, Ref[Documents]], shared: Ref[tuple[Array, Spans, dict[str, Array]]], encoding: _Encoding
) -> bytes:
    (block, records), (column_of_word, terms, ids_by_lexicon) = counted, shared.load()
    ids, lengths, *_ = block.word_ids(ids_by_lexicon)
    columns = column_of_word.take(ids)
    kept = terms.take(columns[columns >= 0])
    text = kept.packed().replace(b"\0", b" ")
    bounds = offsets_of(kept.sizes + 1)[offsets_of(row_sums(columns >= 0, offsets_of(lengths)))].tolist()
    texts = [text[start:end][:-1] for start, end in pairwise(bounds)]
    return encoding(replace(records.load(), texts=texts))

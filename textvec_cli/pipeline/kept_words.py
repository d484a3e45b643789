"""A corpus's documents with their kept words in place of their texts, for `export --tokens`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Self, TypeVar

from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.originals import Record, key_for, originals_of, with_field_changed
from textvec_cli.counting.word_columns import WordColumns
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref
from textvec_cli.model.arrays import Array, offsets_of, row_sums
from textvec_cli.model.strings import Spans
from textvec_cli.pipeline.corpus_run import CorpusRun
from textvec_cli.pipeline.recipe.recipe import Recipe
from textvec_cli.pipeline.stages.scan import Block

T = TypeVar("T")
Kept = TypeVar("Kept")
_Counted = tuple[Block, Ref[Documents]]
_Terms = tuple[Array, Spans, dict[str, Array]]  # each word's column, each column's term, and each lexicon's words


@dataclass
class KeptWords:
    """It is gone through as a `DocumentStream` is."""

    runner: Runner
    blocks: list[_Counted]
    terms: Ref[_Terms]

    @classmethod
    def of(cls, run: CorpusRun, recipe: Recipe) -> Self:
        """Which words are kept is known only once all are counted. Until then the documents wait in the spool."""
        scan, documents = run.scan_and_examine(_without_texts)
        vocabulary = recipe.fit(scan).vocabulary
        assert vocabulary is not None
        of_word = WordColumns.of(scan.words, vocabulary).of_word
        terms = run.runner.share((of_word, Spans.of(vocabulary.terms), scan.words.ids_by_lexicon))
        return cls(run.runner, list(zip(scan.blocks, documents, strict=True)), terms)

    def map(self, function: Callable[[Documents], T]) -> Iterator[T]:
        return self.runner.map(_visit, self.blocks, self.terms, function)

    def map_keeping(self, function: Callable[[Documents], tuple[T, Kept]]) -> Iterator[tuple[T, Ref[Kept]]]:
        return self.runner.map_keeping(_visit, self.blocks, self.terms, function)


def _without_texts(documents: Documents) -> Documents:
    return replace(documents, texts=[])


def _visit[T](counted: _Counted, shared: Ref[_Terms], function: Callable[[Documents], T]) -> T:
    (block, spooled), (column_of_word, terms, ids_by_lexicon) = counted, shared.load()
    ids, lengths, *_ = block.word_ids(ids_by_lexicon)
    columns = column_of_word.take(ids)
    kept = terms.take(columns[columns >= 0])
    text = kept.packed().replace(b"\0", b" ")
    bounds = offsets_of(kept.sizes + 1)[offsets_of(row_sums(columns >= 0, offsets_of(lengths)))].tolist()
    documents = replace(spooled.load(), texts=[text[start:end][:-1] for start, end in pairwise(bounds)])
    for original, words in zip(originals_of(documents), documents.texts, strict=True):
        if original:
            original.edit(partial(_with_words, original.block.text_fields, words.decode()))
    return function(documents)


def _with_words(text_fields: tuple[str, ...], words: str, record: Record) -> Record:
    """The words go into the first text field, under its name as it was given. The other text fields become null."""
    for name in text_fields:
        record = with_field_changed(record, name, lambda _: None)
    key = key_for(text_fields[0], record) or text_fields[0]
    return record | {key: words}

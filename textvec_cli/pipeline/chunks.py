"""`--chunk`: a row for every so many words of a document."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textvec_cli.corpus.documents import Column, Documents, Shard, is_fragment
from textvec_cli.counting.lexicon import Lexicon, Tokens
from textvec_cli.model.arrays import offsets_of, ranges
from textvec_cli.text.analyzer import Analyzer

SHORT_TAILS = "short last chunks"


class Chunking(NamedTuple):
    words: int
    drop_tail: bool

    def cut(self, documents: Documents, lexicon: Lexicon) -> tuple[Documents, Tokens]:
        """The chunks as documents, and their words. An empty document is one empty chunk, so that it is not lost."""
        tokens, places = lexicon.words_with_places(documents.texts)
        offsets = offsets_of(tokens.lengths)
        chunks = np.maximum(-(-tokens.lengths // self.words), 1)
        owner = np.arange(len(chunks)).repeat(chunks)
        number = ranges(np.zeros_like(chunks), chunks)
        first_words = offsets[owner] + number * self.words
        starts, ends = places.document_starts[owner], places.document_ends[owner]
        later = number.nonzero()[0]
        starts[later] = ends[later - 1] = places.starts(first_words[later])
        lengths = np.minimum(offsets[owner + 1] - first_words, self.words)
        if self.drop_tail:
            is_full = lengths == self.words
            documents.notes.counts[SHORT_TAILS] += int((~is_full).sum())
            owner, number, starts, ends, lengths = (each[is_full] for each in (owner, number, starts, ends, lengths))
            tokens = tokens.kept(ranges(first_words[is_full], lengths))
        if earlier := documents.columns.pop(Column.CHUNKS_BEFORE, None):
            number += earlier[0]
        result = documents.take(owner.tolist())
        result.texts = [
            places.text[start:end].strip() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]
        result.columns[Column.DOCUMENT] = result.ids
        result.ids = [f"{name}#{at + 1}" for name, at in zip(result.ids, number.tolist(), strict=True)]
        result.known_hashes = None
        return result, tokens._replace(lengths=lengths)

    def cut_texts(
        self, documents: Documents, analyzer: Analyzer, stays_whole: Callable[[bytes], bool] | None = None
    ) -> Documents:
        """For a reader that needs the chunks' texts before it finds their words."""
        whole = {row: text for row, text in enumerate(documents.texts) if stays_whole and stays_whole(text)}
        for row in whole:  # a stand-in of exactly one chunk
            documents.texts[row] = b"x " * self.words
        documents.columns[Column.ROW] = list(range(len(documents.texts)))
        chunks, _ = self.cut(documents, Lexicon(analyzer))
        chunks.texts = list(map(whole.get, chunks.columns.pop(Column.ROW), chunks.texts))
        return chunks

    def with_whole_chunks(self, shards: Iterable[Shard], analyzer: Analyzer) -> Iterator[Shard]:
        """The same shards, with the fragments of a long document cut anew so that no chunk lies in two."""
        analyzer = analyzer.before_rules()
        lexicon, pending, size, due, chunks_before = Lexicon(analyzer), [], 0, 0, 0
        for shard in shards:
            if not is_fragment(shard):
                yield shard
                continue
            pending += shard.texts
            size += len(shard.texts[0])
            if shard.continues and size < due:
                continue
            lexicon = Lexicon(analyzer) if lexicon.is_full else lexicon
            head = b"".join(pending)
            head, rest, chunks = self._whole_chunks(head, lexicon) if shard.continues else (head, b"", 0)
            if chunks or not shard.continues:
                columns = shard.columns | {Column.CHUNKS_BEFORE: [chunks_before]}
                alone = replace(
                    shard, texts=[head], size=len(head), columns=columns, is_fragment=False, continues=False
                )
                yield alone
            chunks_before = chunks_before + chunks if shard.continues else 0
            pending, size, due = [rest], len(rest), 2 * len(rest)  # doubling keeps the work linear if chunks are huge

    def _whole_chunks(self, text: bytes, lexicon: Lexicon) -> tuple[bytes, bytes, int]:
        """A start of the text that ends with a chunk, the rest, and how many chunks the start has."""
        tokens, places = lexicon.words_with_places([text])
        lexicon.take_new_words()
        first_words = np.arange(self.words, len(tokens.codes), self.words)
        last = first_words[places.starts_a_piece(first_words)][-1:]  # a cut inside a piece could change its words
        if not len(last):
            return b"", text, 0
        [cut] = places.starts(last)
        return places.text[1:cut], places.text[cut : places.document_ends[0]], int(last[0]) // self.words

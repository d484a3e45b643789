"""`--chunk`: a row for every so many words of a document."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from textvec_cli.corpus.documents import Column, Documents, Notes, Shard, is_fragment
from textvec_cli.counting.lexicon import BareLexicon, Lexicon, Tokens
from textvec_cli.counting.word_places import WordPlaces
from textvec_cli.errors import named
from textvec_cli.execution.runner import Runner
from textvec_cli.model.arrays import Array, offsets_of, ranges
from textvec_cli.pipeline.choosing import Step
from textvec_cli.text.analyzer import Analyzer

_DEFAULT_WORDS = Analyzer(fold=True)
#: The last bytes of the signs whose meaning depends on what follows them, as in `well-known`, `1,000` and `won’t`.
_NEED_THE_NEXT_WORD = np.frombuffer(b"-,'`\x99", np.uint8)


class Chunks(NamedTuple):
    """All the chunks of some documents, even those that `--drop-tail` leaves out."""

    documents: Documents
    words: Tokens  # as `Lexicon.finish` takes them
    places: WordPlaces
    owners: Array  # the row of each chunk's document
    kept: Array  # the chunks that become rows


class Chunking(NamedTuple):
    words: int
    drop_tail: bool

    def cut(self, documents: Documents, lexicon: Lexicon) -> Chunks:
        """Cuts documents into chunks of `self.words` words. An empty document gives one empty chunk."""
        tokens, places = lexicon.words_with_places(documents.texts)
        offsets = offsets_of(tokens.lengths)
        chunks = np.maximum(-(-tokens.lengths // self.words), 1)
        owners = np.arange(len(chunks)).repeat(chunks)
        numbers = ranges(np.zeros_like(chunks), chunks)
        first_words = offsets[owners] + numbers * self.words
        starts, ends = places.document_starts[owners], places.document_ends[owners]
        later = numbers.nonzero()[0]
        starts[later] = ends[later - 1] = places.starts(first_words[later])
        lengths = np.minimum(offsets[owners + 1] - first_words, self.words)
        kept = ((lengths == self.words) | (not self.drop_tail)).nonzero()[0]
        documents.notes.left_out.short_tails += len(lengths) - len(kept)
        documents.notes.rows = len(kept)
        if earlier := documents.columns.pop(Column.CHUNKS_BEFORE, None):
            numbers += earlier[0]
        rows = documents.take(owners.tolist())
        rows.texts = [places.text[start:end].strip() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        rows.columns[Column.DOCUMENT] = rows.ids
        rows.ids = [f"{name}#{at + 1}" for name, at in zip(rows.ids, numbers.tolist(), strict=True)]
        rows.known_hashes = None
        return Chunks(rows, tokens._replace(lengths=lengths), places.in_chunks(starts, ends, lengths), owners, kept)

    def tokenize(self, documents: Documents, lexicon: Lexicon) -> tuple[Documents, Tokens]:
        """The chunks that become rows, and their tokens."""
        chunks = self.cut(documents, lexicon)
        tokens = lexicon.finish(chunks.words, chunks.places)
        if not self.drop_tail:
            return chunks.documents, tokens
        return chunks.documents.take(chunks.kept.tolist()), tokens.of_documents(chunks.kept)


@dataclass
class CutIntoChunks(Step):
    """Cuts documents into chunks of the default tokenizer's words, unless the command will cut them by its own."""

    chunking: Chunking
    cut_later_by: Analyzer | None

    def change(self, documents: Documents) -> Documents:
        return self.chunking.tokenize(documents, BareLexicon(_DEFAULT_WORDS))[0]

    def apply(self, shards: Iterable[Shard], runner: Runner) -> Iterator[Shard]:
        shards = self._with_whole_chunks(shards, self.cut_later_by or _DEFAULT_WORDS)
        return shards if self.cut_later_by else super().apply(shards, runner)

    def why_none_are_left(self, notes: Notes) -> str | None:
        if not notes.left_out.short_tails:
            return None
        return f" have {self.chunking.words:,} words. Lower {named('chunk')}, or leave out {named('drop_tail')}."

    def _with_whole_chunks(self, shards: Iterable[Shard], analyzer: Analyzer) -> Iterator[Shard]:
        """The same shards, with the fragments of a long document cut anew so that no chunk lies in two."""
        lexicon, pending, size, due, chunks_before = BareLexicon(analyzer), [], 0, 0, 0
        for shard in shards:
            if not is_fragment(shard):
                yield shard
                continue
            pending += shard.texts
            size += len(shard.texts[0])
            if shard.continues and size < due:
                continue
            lexicon = BareLexicon(analyzer) if lexicon.is_full else lexicon
            head = b"".join(pending)
            head, rest, chunks = self._whole_chunks(head, lexicon) if shard.continues else (head, b"", 0)
            if chunks or not shard.continues:
                columns = shard.columns | {Column.CHUNKS_BEFORE: [chunks_before]}
                yield replace(shard, texts=[head], size=len(head), columns=columns, is_fragment=False, continues=False)
            chunks_before = chunks_before + chunks if shard.continues else 0
            pending, size, due = [rest], len(rest), 2 * len(rest)  # doubling keeps the work linear if chunks are huge

    def _whole_chunks(self, text: bytes, lexicon: Lexicon) -> tuple[bytes, bytes, int]:
        """Splits the text at its last safe chunk boundary. Returns the head, the rest, and the head's chunk count."""
        tokens, places = lexicon.words_with_places([text])
        lexicon.take_new_words()
        first_words = np.arange(self.chunking.words, len(tokens.codes), self.chunking.words)
        first_words = first_words[places.starts_a_piece(first_words)]  # a cut inside a piece could change its words
        cuts = places.starts(first_words)
        safe = (~np.isin(np.frombuffer(places.text, np.uint8)[cuts - 1], _NEED_THE_NEXT_WORD)).nonzero()[0]
        if not len(safe):
            return b"", text, 0
        cut, chunks = cuts[safe[-1]], int(first_words[safe[-1]]) // self.chunking.words
        return places.text[1:cut], places.text[cut : places.document_ends[0]], chunks

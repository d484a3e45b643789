"""Text to word codes, running the analyzer only on pieces that have not been seen before."""

import os
from itertools import repeat
from typing import NamedTuple

import numpy as np

from textvec_cli.counting.pieces import Batch, batches
from textvec_cli.counting.strings import Spans, StringTable, pack, unpack
from textvec_cli.model.arrays import Array, joined, offsets_of, ranges, with_room
from textvec_cli.text.analyzer import WORD_RULES, Analyzer

#: Codes below this stand for words that a rule dropped, one code for each rule.
FIRST_WORD_CODE = len(WORD_RULES)

_NOT_ONE_WORD = -1
# Unspaced text seldom repeats a piece, and some vocabularies never stop growing.
_MOST_PIECES = 1 << 19
_MOST_PIECE_BYTES = 1 << 25
_REUSED_BLOCK_BYTES = 30 << 20


class Tokens(NamedTuple):
    codes: Array  # of every word of every document, in order
    lengths: Array  # of the documents


class Lexicon:
    """Codes are private to one lexicon. `take_new_words` tells others what they stand for."""

    def __init__(self, analyzer: Analyzer) -> None:
        _keep_freed_memory()
        self.analyzer = analyzer
        self.name = os.urandom(8).hex()
        self._words = StringTable()
        self._new_words: list[bytes] = []
        self._pieces = StringTable()
        self._piece_bytes = 0
        # By piece: its one code, if it is one word; and where its codes are in `_piece_codes`.
        self._only_code = np.zeros(0, np.int32)
        self._code_offsets = np.zeros(1, np.int64)
        self._piece_codes = np.zeros(0, np.int32)

    def __len__(self) -> int:
        return FIRST_WORD_CODE + len(self._words)

    @property
    def is_full(self) -> bool:
        return len(self._pieces) > _MOST_PIECES or self._piece_bytes > _MOST_PIECE_BYTES

    def take_new_words(self) -> bytes:
        """The words that got a code since the last call, packed, in the order of their codes."""
        packed, self._new_words = b"".join(self._new_words), []
        return packed

    def tokenize(self, texts: list[bytes]) -> Tokens:
        codes, document_ends, words_before = [], [], 0
        for batch in batches(texts, self.analyzer):
            batch_codes, ends = self._tokenize_batch(batch)
            codes.append(batch_codes)
            document_ends.append(ends + words_before)
            words_before += len(batch_codes)
        return Tokens(joined(codes, np.int32), np.diff(joined(document_ends), prepend=0))

    def _tokenize_batch(self, batch: Batch) -> tuple[Array, Array]:
        """The codes of a batch's words, and how many of them come before each document's end."""
        pieces, new_pieces = self._pieces.intern(batch.pieces)
        if len(new_pieces.sizes):
            self._learn(new_pieces.packed())
        codes = self._only_code.take(pieces)
        irregular = (codes == _NOT_ONE_WORD).nonzero()[0]
        if not len(irregular):
            return codes, batch.document_ends
        irregular_pieces = pieces.take(irregular)
        starts = self._code_offsets.take(irregular_pieces)
        sizes = self._code_offsets.take(irregular_pieces + 1) - starts
        their_codes = self._piece_codes.take(ranges(starts, sizes))
        added_before = offsets_of(sizes - 1)
        document_ends = batch.document_ends + added_before.take(irregular.searchsorted(batch.document_ends))
        if len(irregular) == len(codes):
            return their_codes, document_ends
        # Lay the two kinds of piece out together again.
        is_regular = np.ones(len(codes) + added_before[-1], bool)
        is_regular[ranges(irregular + added_before[:-1], sizes)] = False
        together = np.empty(len(is_regular), np.int32)
        together[is_regular], together[~is_regular] = codes[codes != _NOT_ONE_WORD], their_codes
        return together, document_ends

    def _learn(self, packed: bytes) -> None:
        self._piece_bytes += len(packed)
        words = unpack(packed)
        sizes = np.ones(len(words), np.int64)
        if self.analyzer.splitter.separators:
            words, sizes[:] = self.analyzer.splitter.split_each(words)
        if len(words) > 2 * len(sizes):  # long pieces, so the same words many times over
            ids, distinct = StringTable().intern(Spans.of_packed(pack(words)))
            codes = self._codes(unpack(distinct.packed())).take(ids)
        else:
            codes = self._codes(words)

        end = len(self._pieces)
        start = end - len(sizes)
        offsets = self._code_offsets[start] + offsets_of(sizes)
        self._code_offsets = with_room(self._code_offsets, end + 1)
        self._code_offsets[start : end + 1] = offsets
        self._piece_codes = with_room(self._piece_codes, offsets[-1] + 1)
        self._piece_codes[offsets[0] : offsets[-1]] = codes
        self._only_code = with_room(self._only_code, end)
        self._only_code[start:end] = np.where(sizes == 1, self._piece_codes.take(offsets[:-1]), _NOT_ONE_WORD)

    def _codes(self, words: list[str]) -> Array:
        words = self.analyzer.normalize(words)
        codes = np.full(len(words), FIRST_WORD_CODE, np.int32)
        if rejected := self.analyzer.rejected(words):
            rule_code = {word: WORD_RULES.index(rule) for word, rule in rejected.items()}
            codes[:] = np.frombuffer(bytes(map(rule_code.get, words, repeat(FIRST_WORD_CODE))), np.uint8)
        kept = (codes == FIRST_WORD_CODE).nonzero()[0]
        ids, new_words = self._words.intern(Spans.of_packed(pack(self.analyzer.stems(words))).take(kept))
        self._new_words.append(new_words.packed())
        codes[kept] += ids
        return codes


def _keep_freed_memory() -> None:
    """glibc hands large blocks back to the kernel, so each batch would fault its arrays in afresh.

    Freeing one block raises its idea of large to that block's size. A second then comes from the heap, and NumPy
    asks for huge pages there. Neither is touched, so they cost nothing.
    """
    for _ in range(2):
        np.empty(_REUSED_BLOCK_BYTES, np.uint8)

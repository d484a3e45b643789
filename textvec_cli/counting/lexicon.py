"""Text to word codes, running the analyzer only on pieces that have not been seen before."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from textvec_cli.counting.hash_tables import StringTable
from textvec_cli.counting.pieces import UNSEEN, Batch, PieceCodes, batches, cleaned
from textvec_cli.counting.plain_words import PlainPieces
from textvec_cli.counting.word_places import CutBatch, WordPlaces
from textvec_cli.errors import TextvecError, named
from textvec_cli.model.arrays import (
    Array,
    among,
    joined,
    offsets_of,
    one_of_each,
    ranges,
    row_sums,
    sizes_of,
    with_room,
)
from textvec_cli.model.strings import Spans, unpack
from textvec_cli.text.analyzer import WORD_RULES, Analyzer
from textvec_cli.text.breaks import with_plain_marks
from textvec_cli.text.entries import as_mark

#: Codes below this stand for words that a rule dropped, one code for each rule.
IN_A_PHRASE = len(WORD_RULES)  # a word that is counted as part of a phrase or a category
FIRST_WORD_CODE = IN_A_PHRASE + 1
_CODE_OF_RULE = {None: FIRST_WORD_CODE} | {rule: code for code, rule in enumerate(WORD_RULES)}

# A lexicon is full at these limits. Without them it could grow for ever, since unspaced text seldom repeats a piece.
_MOST_PIECES = 1 << 19
_MOST_PIECE_BYTES = 1 << 25
_REUSED_BLOCK_BYTES = 30 << 20


class Tokens(NamedTuple):
    codes: Array  # of every word of every document, in order
    lengths: Array  # of the documents
    #: Where no n-gram may cross: one flag for the place before each word, and one for the end.
    breaks: Array | None = None
    added: Array | None = None  # how many of each document's codes are not words of its text

    @property
    def word_counts(self) -> Array:
        return self.lengths if self.added is None else self.lengths - self.added

    def of_documents(self, which: Array) -> Tokens:
        """The tokens of only these documents."""
        words = ranges(offsets_of(self.lengths)[which], self.lengths[which])
        breaks = None if self.breaks is None else np.append(self.breaks.take(words), False)
        return Tokens(
            self.codes.take(words), self.lengths[which], breaks, None if self.added is None else self.added[which]
        )

    def in_groups(self, offsets: Array, starts_anew: Array) -> Tokens:
        """Merges documents into groups: offsets [0, 2, 3] join the first two and leave the third alone.

        A break goes before each document that `starts_anew` marks, so that no n-gram spans two documents.
        """
        word_offsets = offsets_of(self.lengths)
        breaks = np.zeros(len(self.codes) + 1, bool) if self.breaks is None else self.breaks
        breaks[word_offsets[:-1][starts_anew]] = True
        added = None if self.added is None else row_sums(self.added, offsets)
        return Tokens(self.codes, sizes_of(word_offsets[offsets]), breaks, added)


class Lexicon:
    """Turns text into an integer code for each token, and caches the result for each distinct piece of text.

    Two lexicons may give one word different codes. `take_new_words` reports which word each code stands for.
    """

    def __init__(self, analyzer: Analyzer) -> None:
        _keep_freed_memory()
        self.analyzer = analyzer
        self.name = os.urandom(8).hex()
        self._size = FIRST_WORD_CODE
        self._new_words: list[bytes] = []
        # Most pieces are words too, so one table holds all strings. Three arrays, indexed by its ids, hold a string's
        # code as a piece, as a raw word from the tokenizer, and as a finished (normalized and stemmed) word.
        self._strings = StringTable()
        self._piece_code, self._raw_word_code, self._word_code = (np.zeros(0, np.int32) for _ in range(3))
        self._pieces = self._piece_bytes = 0
        self._many_words, self._plain = PieceCodes(), PlainPieces(analyzer)

    def __len__(self) -> int:
        return self._size

    @property
    def is_full(self) -> bool:
        return self._pieces > _MOST_PIECES or self._piece_bytes > _MOST_PIECE_BYTES

    @property
    def is_mostly_words(self) -> bool:
        """Whether few cached strings are anything but words, so that a fresh lexicon would save little memory."""
        return len(self._strings) < 1.25 * self._size

    def word_table(self) -> tuple[StringTable, Array]:
        """Returns the string table, and the id in it of each word code. The lexicon cannot be used after this."""
        ids = (self._word_code[: len(self._strings)] != UNSEEN).nonzero()[0]
        id_of_code = np.empty(self._size - FIRST_WORD_CODE, np.int32)
        id_of_code[self._word_code.take(ids) - FIRST_WORD_CODE] = ids
        return self._strings, id_of_code

    def take_new_words(self) -> bytes:
        """The words that got a code since the last call, packed, in the order of their codes."""
        packed, self._new_words = b"".join(self._new_words), []
        if self.analyzer.joins_words and self.analyzer.token_pattern and b" " in packed:
            raise TextvecError(
                f"{named('token_pattern')} matched a token with a space in it, which could not be told from an n-gram. "
                f"Use a pattern that matches no space, or leave out {named('ngram_range')}."
            )
        return packed

    def codes_for(self, packed_words: bytes) -> Array:
        """Returns a code for each of these finished words, adding any that are new.

        The caller knows the words already, so `take_new_words` will not report them.
        """
        codes = self._codes_as_they_are(Spans.of_packed(packed_words))
        self._new_words.pop()
        return codes

    def tokenize(self, texts: list[bytes]) -> Tokens:
        if self.analyzer.sees_context:
            return self.finish(*self.words_with_places(texts))
        return self.tokenize_cleaned(cleaned(texts, self.analyzer))

    def tokenize_cleaned(self, texts: list[bytes]) -> Tokens:
        """`tokenize` for texts that need no cleaning, under an analyzer that does not look at a word's neighbours."""
        return self._tokenize(texts, None)

    def words_with_places(self, texts: list[bytes]) -> tuple[Tokens, WordPlaces]:
        """The first half of `tokenize`: a code for each word. The texts may be cut into chunks before `finish`."""
        cut: list[CutBatch] = []
        texts, splitter = cleaned(texts, self.analyzer), self.analyzer.splitter
        plain = [with_plain_marks(text, splitter) for text in texts] if self.analyzer.sees_breaks else texts
        tokens = self._tokenize(plain, cut)
        return tokens, WordPlaces(texts, cut, tokens.lengths, splitter)

    def finish(self, words: Tokens, places: WordPlaces) -> Tokens:
        """The second half of `tokenize`, which looks at each word's neighbours."""
        return self._with_breaks(words, places.among_marks(words.codes).breaks) if self.analyzer.ngram_breaks else words

    def _with_breaks(self, words: Tokens, breaks: Array) -> Tokens:
        breaks[:-1] |= words.codes < IN_A_PHRASE  # a dropped word is a break too
        return words._replace(breaks=breaks)

    def _tokenize(self, texts: list[bytes], cut: list[CutBatch] | None) -> Tokens:
        return self._tokens(batches(texts, self.analyzer.splitter, self.analyzer.lowers_ascii), self._piece_codes, cut)

    def _tokens(
        self, some: Iterable[Batch], codes_of: Callable[[Spans], Array], cut: list[CutBatch] | None = None
    ) -> Tokens:
        codes, document_ends, words_before = [], [], 0
        for batch in some:
            piece_codes = codes_of(batch.pieces)
            batch_codes, ends = self._many_words.expand(piece_codes, batch.document_ends)
            if cut is not None:
                cut.append(CutBatch(batch.pieces, self._many_words.sizes(piece_codes)))
            codes.append(batch_codes)
            document_ends.append(ends + words_before)
            words_before += len(batch_codes)
        return Tokens(joined(codes, np.int32), np.diff(joined(document_ends), prepend=0))

    def _piece_codes(self, pieces: Spans) -> Array:
        ids = self._intern(pieces)
        codes = self._piece_code.take(ids)
        unseen = (codes == UNSEEN).nonzero()[0]
        if len(unseen):
            new = one_of_each(ids := ids.take(unseen))
            self._learn(ids.take(new), pieces.take(unseen.take(new)))
            codes[unseen] = self._piece_code.take(ids)
        return codes

    def _learn(self, ids: Array, pieces: Spans) -> None:
        """Works out the codes of pieces that have not been seen before, and caches them.

        Most new pieces are one word that no rule drops. For those, two shortcuts avoid making a Python string of each.
        """
        self._pieces += len(ids)
        self._piece_bytes += int(pieces.sizes.sum())
        if self.analyzer.has_plain_words and (self.analyzer.lowers_ascii or not self.analyzer.lowercase):
            finished = self._plain.finished_words(pieces)
            words = pieces.take(finished)
            self._learn_words(ids.take(finished), ids.take(finished), words, words.sizes)
            ids, pieces = self._still_unseen(ids, pieces)
        if self.analyzer.has_plain_words and len(ids):
            self._learn_plain(ids, pieces)
            ids, pieces = self._still_unseen(ids, pieces)
        if len(ids):
            self._piece_code[ids] = self._analyze_pieces(pieces.decoded())

    def _still_unseen(self, ids: Array, pieces: Spans) -> tuple[Array, Spans]:
        unseen = (self._piece_code.take(ids) == UNSEEN).nonzero()[0]
        return ids.take(unseen), pieces.take(unseen)

    def _learn_plain(self, ids: Array, pieces: Spans) -> None:
        places, words, lengths, are_respelled = self._plain.words(pieces)
        ids = ids.take(places)
        self._learn_words(ids, self._intern(words) if are_respelled else ids, words, lengths)

    def _learn_words(self, ids: Array, word_ids: Array, words: Spans, lengths: Array) -> None:
        """Caches the codes of pieces that are one word each. It skips any that a word rule may drop."""
        fit = (lengths >= self.analyzer.min_length) & (lengths <= (self.analyzer.max_length or _MOST_PIECE_BYTES))
        if self.analyzer.has_lists:
            spellings = words.decoded()
            fit &= ~among(spellings, self.analyzer.listed_among(spellings))
        kept = fit.nonzero()[0]
        self._piece_code[ids.take(kept)] = self._word_codes(word_ids.take(kept), words.take(kept))

    def _analyze_pieces(self, pieces: list[str]) -> Array:
        """Splits the pieces into words, and returns one code for each piece, as `PieceCodes` defines it."""
        splitter = self.analyzer.splitter
        if (spaced := splitter.with_word_breaks(pieces)) is not None:
            parts = batches(spaced.encode().split(b"\n"), splitter, lowers_ascii=False)
            tokens = self._tokens(parts, partial(self._once_each, self._codes_of_parts))
            return self._many_words.collapse(tokens.codes, tokens.lengths)
        words, sizes = pieces, np.ones(len(pieces), np.int64)
        if splitter.separators:
            words, sizes[:] = splitter.split_each(pieces)
        are_long = len(words) > 2 * len(pieces)
        codes = self._once_each(self._codes, Spans.of(words)) if are_long else self._codes(words)
        return self._many_words.collapse(codes, sizes)

    def _codes_of_parts(self, parts: list[str]) -> Array:
        words, sizes = self.analyzer.splitter.split_at_breaks(parts)
        return self._many_words.collapse(self._codes(words), np.array(sizes))

    def _once_each(self, codes_of: Callable[[list[str]], Array], raw_words: Spans) -> Array:
        """Returns what `codes_of` does, but shows it only the raw words that are new.

        This pays for long pieces, which seldom occur twice although their words do.
        """
        ids = self._intern(raw_words)
        self._raw_word_code = with_room(self._raw_word_code, len(self._strings), UNSEEN)
        if len(new := one_of_each(ids, self._raw_word_code.take(ids) == UNSEEN)):
            self._raw_word_code[ids.take(new)] = codes_of(raw_words.take(new).decoded())
        return self._raw_word_code.take(ids)

    def _codes(self, written: list[str]) -> Array:
        """Returns the code of each raw word: that of its base form, or that of the rule which drops it."""
        return self._codes_after_rules(self.analyzer.normalize(written), written)

    def _codes_after_rules(self, words: list[str], written: list[str]) -> Array:
        base_forms, rules = self.analyzer.judge(words, written)
        codes = rule_codes(rules)
        kept = (codes == FIRST_WORD_CODE).nonzero()[0]
        codes[kept] = self._codes_as_they_are(Spans.of(base_forms).take(kept))
        return codes

    def _codes_as_they_are(self, words: Spans) -> Array:
        return self._word_codes(self._intern(words), words)

    def _word_codes(self, ids: Array, words: Spans) -> Array:
        """Returns the codes of finished words, given their string ids. A new word gets the next free code."""
        new = one_of_each(ids, self._word_code.take(ids) == UNSEEN)
        self._word_code[ids.take(new)] = np.arange(self._size, self._size + len(new), dtype=np.int32)
        self._size += len(new)
        self._new_words.append(words.take(new).packed())
        return self._word_code.take(ids)

    def _intern(self, strings: Spans) -> Array:
        ids = self._strings.intern(strings)
        self._word_code = with_room(self._word_code, len(self._strings), UNSEEN)
        self._piece_code = with_room(self._piece_code, len(self._strings), UNSEEN)
        return ids


class BareLexicon(Lexicon):
    """A lexicon that applies no phrase, word rule or stem. For a lemmatizer, it keeps `Haus` and `haus` apart."""

    def __init__(self, analyzer: Analyzer) -> None:
        super().__init__(analyzer.before_rules())

    def codes_of_marks(self, marks: Iterable[str]) -> dict[str, int]:
        """Gives each mark a code, as if it were a word."""
        return {mark: int(self._codes_as_they_are(Spans.of([as_mark(mark)]))[0]) for mark in marks}

    def take_new_spellings(self) -> tuple[list[str], list[str]]:
        """The words that got a code since the last call: normalized, and as the lemmatizer has to see them."""
        words = unpack(self.take_new_words())
        return self.analyzer.normalize(words) if self.analyzer.lemmatize else words, words

    def _codes(self, written: list[str]) -> Array:
        return self._codes_as_they_are(
            Spans.of(written if self.analyzer.lemmatize else self.analyzer.normalize(written))
        )


def rule_codes(rules: list[str | None]) -> Array:
    """The code of each rule, and FIRST_WORD_CODE where no rule drops the word."""
    return np.frombuffer(bytes(map(_CODE_OF_RULE.__getitem__, rules)), np.uint8).astype(np.int32)


def _keep_freed_memory() -> None:
    """Makes glibc keep freed memory for reuse, so that each batch does not page-fault its arrays in again.

    glibc returns blocks above a threshold to the kernel, and freeing such a block raises the threshold to its size. The
    second block then comes from the heap, for which NumPy requests huge pages. Neither block is written to, so they use
    no memory.
    """
    for _ in range(2):
        np.empty(_REUSED_BLOCK_BYTES, np.uint8)

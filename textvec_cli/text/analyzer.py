"""From text to terms: clean, split, normalize, replace, apply word rules, stem, join into n-grams."""

import re
from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property
from itertools import accumulate
from typing import Any

from textvec_cli.errors import TextvecError
from textvec_cli.options.declare import require_choice, require_declared_choices
from textvec_cli.options.words import WordSettings
from textvec_cli.text import markup, unicode
from textvec_cli.text.segmentation import is_word_sign
from textvec_cli.text.tokenizers import TOKENIZERS, Tokenizer
from textvec_cli.text.word_set import WordSet

LONGEST_NGRAM = 16
WORD_RULES = ("min-length", "max-length", "drop-numbers", "stop-words", "drop")

_FIRST_SETTINGS = (
    *("tokenizer", "token_pattern", "lowercase", "locale", "strip_accents", "strip_html", "keep_apostrophes"),
    *("drop_numbers", "squeeze_repeats", "replace", "stem", "ngram_range", "order", "min_length", "max_length"),
    *("stop_words", "drop", "always_keep"),
)
# The engine's shortcut for plain words is off under any other setting, so a new one is right before it is fast.
_ALLOW_PLAIN_WORDS = frozenset(_FIRST_SETTINGS) - {"stem", "squeeze_repeats"} | {"fold", "always_keep_prefixes"}
_NUMBER = re.compile(r"[\W_]*+\d[\W\d_]*+")


class Analyzer(WordSettings):
    """Every setting that decides what a text's terms are: the word options, and the word rules with their lists.

    `terms` is the definition. The engine calls the same steps, once for each distinct piece of text.
    """

    fold: bool = False  # which is what a file without the setting means
    replace: tuple[tuple[str, str], ...] = ()
    min_length: int = 2
    max_length: int | None = 1000
    # The lists are normalized already.
    stop_words: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    always_keep: tuple[str, ...] = ()
    stop_words_prefixes: tuple[str, ...] = ()
    drop_prefixes: tuple[str, ...] = ()
    always_keep_prefixes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require_choice("--tokenizer", self.tokenizer, TOKENIZERS)
        require_declared_choices(self, unless="tokenizer")
        if self.locale is not None:
            require_choice("--locale", self.locale, unicode.DOTLESS_I_LOCALES)
        if self.stem is not None:
            import Stemmer

            require_choice("--stem", self.stem, Stemmer.algorithms())
        shortest, longest = self.ngram_range
        if not 1 <= shortest <= longest <= LONGEST_NGRAM:
            raise TextvecError(
                f"--ngram-range {shortest} {longest} is out of range. "
                f"It needs 1 <= MIN <= MAX <= {LONGEST_NGRAM}, as in --ngram-range 1 2."
            )
        if self.max_length is not None and self.min_length > self.max_length:
            raise TextvecError(
                f"--min-length {self.min_length} is above --max-length {self.max_length}, so no word could pass. "
                "Lower the first or raise the second."
            )
        self.splitter  # noqa: B018 (a bad pattern fails here, before any work)

    def saved(self) -> dict[str, Any]:
        """The settings as a file holds them. A later one is there only if it is used, so old files stay as they are."""
        return {name: getattr(self, name) for name in (*_FIRST_SETTINGS, *self.changed_settings())}

    def changed_settings(self) -> dict[str, Any]:
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name)) != each.default}

    @cached_property
    def splitter(self) -> Tokenizer:
        return TOKENIZERS[self.tokenizer](self)

    @cached_property
    def ngram_sizes(self) -> range:
        """How many words a term may have."""
        shortest, longest = (1, 1) if self.splitter.joiner is None else self.ngram_range
        return range(shortest, longest + 1)

    @cached_property
    def joins_words(self) -> bool:
        return self.ngram_sizes[-1] > 1

    @property
    def has_single_words(self) -> bool:
        return 1 in self.ngram_sizes

    @property
    def terms_are_words(self) -> bool:
        """Whether terms are made of words as they are spelled, so that a word rule can be told from a term."""
        return self.stem is None and self.splitter.joiner == " "

    @cached_property
    def listed_words(self) -> tuple[str, ...]:
        """The words that are dropped or replaced by name."""
        return (*self.stop_words, *self.drop, *self._replacements)

    @cached_property
    def has_plain_words(self) -> bool:
        """Whether words can be normalized as one string, and then dropped only by their length or by a list."""
        return self.splitter.splits_by_character and _ALLOW_PLAIN_WORDS.issuperset(self.changed_settings())

    def plain_among(self, characters: str) -> tuple[list[str], list[str]]:
        """Those that can start a plain word, and the marks that can follow. A piece of these alone is one word."""
        tried = [
            character
            for character in characters
            if character not in self.splitter.context_characters
            and not (self.drop_numbers and character.isnumeric())
            and not unicode.slows_composing(character)
        ]
        inside = [probe[1] for probe in self._single_words([f"a{character}a" for character in tried])]
        return self._single_words(inside), list(filter(unicode.is_mark, inside))

    def _single_words(self, pieces: list[str]) -> list[str]:
        """Those of the pieces that are one word as they stand."""
        words, sizes = self.splitter.split_each(pieces)
        ends = accumulate(sizes)
        return [
            piece for piece, size, end in zip(pieces, sizes, ends, strict=False) if words[end - size : end] == [piece]
        ]

    def terms(self, text: str) -> list[str]:
        return self.ngrams(self.kept(self.words(text)))

    def words(self, text: str) -> list[str]:
        """The normalized words of a text, before any rule. Their number is the text's length."""
        return self.normalize(self.splitter.split(self.clean(unicode.utf8(text).decode())))

    def clean(self, text: str) -> str:
        [text] = self.clean_each([text])
        return text

    def clean_each(self, texts: Iterable[str]) -> Iterable[str]:
        """The steps that have to see a whole document."""
        if self.strip_html:
            texts = map(markup.strip_html, texts)
        return self._without_case_and_accents(texts) if self.splitter.normalizes_first else texts

    def normalize(self, words: Iterable[str]) -> list[str]:
        if not self.splitter.normalizes_first:
            words = self._without_case_and_accents(words)
        if self.splitter.knows_scripts:
            words = unicode.compose_each(list(words))  # after lowercasing, which can undo NFC
        if self.squeeze_repeats:
            words = map(unicode.squeeze_repeats, words)
        if self.replace:
            words = [self._replacements.get(word, word) for word in words]
        return list(words)

    def rejected(self, words: list[str]) -> dict[str, str]:
        """Those of the normalized words that a word rule drops, each with the first rule that does."""
        shortest, longest = self.min_length, self.max_length
        sizes = set(map(len, words))  # quick, and most batches have nothing too short or too long
        too_short = [word for word in words if len(word) < shortest] if min(sizes, default=0) < shortest else []
        if shortest == 2 and self.splitter.knows_scripts:
            too_short = [word for word in too_short if not is_word_sign(word)]
        by_rule: list[Iterable[str]] = [
            too_short,
            [word for word in words if len(word) > longest] if longest and max(sizes, default=0) > longest else (),
            filter(_NUMBER.fullmatch, words) if self.drop_numbers else (),
            self._stop_words.among(words) if self._stop_words else (),
            self._dropped_words.among(words) if self._dropped_words else (),
        ]
        rule_of: dict[str, str] = {}
        for rule, dropped in zip(WORD_RULES, by_rule, strict=True):
            for word in dropped:
                if word not in self._protected_words:
                    rule_of.setdefault(word, rule)
        return rule_of

    def stems(self, words: list[str]) -> list[str]:
        if self.stem is None:
            return words
        import Stemmer

        stems = Stemmer.Stemmer(self.stem, 0).stemWords(words)
        return [stem or word for stem, word in zip(stems, words, strict=True)]

    def kept(self, words: list[str]) -> list[str]:
        """The words that pass the word rules, stemmed."""
        rejected = self.rejected(words)
        return self.stems([word for word in words if word not in rejected])

    def ngrams(self, words: list[str]) -> list[str]:
        if not self.joins_words:
            return words
        join = (self.splitter.joiner or "").join
        return [join(words[at : at + size]) for size in self.ngram_sizes for at in range(len(words) - size + 1)]

    def is_single_word(self, term: str) -> bool:
        return not self.joins_words or (" " not in term if self.splitter.joiner else len(term) == 1)

    def _without_case_and_accents(self, texts: Iterable[str]) -> Iterable[str]:
        if self.lowercase:
            texts = map(unicode.lower_dotless, texts) if self.locale else self.splitter.lower(texts)
        if self.strip_accents:
            texts = map(unicode.strip_accents, texts)
            if self.lowercase:
                texts = self.splitter.lower(texts)  # ℌ has no lower case, but H has
        return texts

    @cached_property
    def _replacements(self) -> dict[str, str]:
        return dict(self.replace)

    @cached_property
    def _stop_words(self) -> WordSet:
        return WordSet(self.stop_words, self.stop_words_prefixes)

    @cached_property
    def _dropped_words(self) -> WordSet:
        return WordSet(self.drop, self.drop_prefixes)

    @cached_property
    def _protected_words(self) -> WordSet:
        return WordSet(self.always_keep, self.always_keep_prefixes)

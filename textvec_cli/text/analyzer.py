"""From text to terms: clean, split, normalize, replace, join phrases, apply word rules, stem, join into n-grams."""

import re
from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property
from itertools import groupby
from typing import Any

from textvec_cli.errors import TextvecError
from textvec_cli.options.declare import names_of, require_choice, require_declared_choices
from textvec_cli.options.words import WordSettings
from textvec_cli.text import markup, unicode
from textvec_cli.text.breaks import stretches
from textvec_cli.text.entries import Entries
from textvec_cli.text.lemmas import lemmatizer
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
_ALLOW_PLAIN_WORDS |= {"keep_hyphens", "ngram_breaks", "stop_words_prefixes", "drop_prefixes"}
_AFTER_WORDS = ("drop_numbers", "stem", "lemmatize", "ngram_range", "ngram_breaks", "order")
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
    # These hold entries as `Entries` takes them.
    phrases: tuple[str, ...] = ()
    dictionary: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each category, with its entries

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
        if (self.ngram_breaks or self.has_phrases) and not self.splitter.parts_at_white_space:
            raise TextvecError(
                "Phrases and --ngram-breaks need words that end at any white space, and this --token-pattern may "
                "look across it. Use a pattern that does not."
            )

    def before_rules(self, **changes: Any) -> "Analyzer":
        """The analyzer whose terms are this one's words, as they are before phrases, rules and stems."""
        names = (name for name in (*names_of(WordSettings), "replace") if name not in _AFTER_WORDS)
        kept: dict[str, Any] = {name: getattr(self, name) for name in names}
        kept.update(min_length=0, max_length=None, **changes)
        return Analyzer(**kept)

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}  # without what is cached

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
        return not (self.has_base_forms or self.dictionary) and self.splitter.joiner == " "

    @property
    def has_base_forms(self) -> bool:
        return self.stem is not None or self.lemmatize is not None

    @cached_property
    def has_phrases(self) -> bool:
        return bool(self.phrases) or any(" " in entry for _, entries in self.dictionary for entry in entries)

    @property
    def sees_context(self) -> bool:
        """Whether more than a word's spelling decides what it becomes."""
        return bool(self.ngram_breaks or self.phrases or self.dictionary)

    @cached_property
    def entries(self) -> Entries:
        """Those of the dictionary, or else the phrases, each as a category of its own."""
        return Entries([entries for _, entries in self.dictionary] or [[phrase] for phrase in self.phrases])

    @property
    def categories(self) -> list[str]:
        return [name for name, _ in self.dictionary]

    @cached_property
    def joined_phrases(self) -> list[str]:
        return [phrase.replace(" ", "_").replace(r"\*", "*") for phrase in self.phrases]

    def symbols_of(self, words: list[str]) -> list[list[int]]:
        return self.entries.symbols_of(words, self.stems if self.dictionary else lambda same: same)

    @property
    def has_lists(self) -> bool:
        return bool(self._stop_words or self._dropped_words or self.replace)

    def listed_among(self, words: list[str]) -> set[str]:
        """Those of the words that are dropped or replaced by name."""
        return self._stop_words.among(words) | self._dropped_words.among(words) | self._replacements.keys() & words

    @property
    def lowers_ascii(self) -> bool:
        """Whether A to Z may be lowered in the text itself, without changing its words."""
        return self.lowercase and not self.locale

    @cached_property
    def has_plain_words(self) -> bool:
        """Whether words can be normalized as one string, and then dropped only by their length or by a list."""
        return self.splitter.splits_by_character and _ALLOW_PLAIN_WORDS.issuperset(self.changed_settings())

    def terms(self, text: str) -> list[str]:
        if self.dictionary:
            return [category for words in self._stretches(text) for category in self._categories_in(words)]
        if not self.ngram_breaks:
            return self.ngrams(self.kept(self.joined_words(text)))
        terms = []
        for words in map(self._with_phrases_joined, self._stretches(text)):
            for is_dropped, run in groupby(words, self.rejected(words).__contains__):
                terms += [] if is_dropped else self.ngrams(self.stems(list(run)))
        return terms

    def joined_words(self, text: str) -> list[str]:
        """The words that the word rules see: each listed phrase is one."""
        if not self.phrases:
            return self.words(text)
        return [word for words in self._stretches(text) for word in self._with_phrases_joined(words)]

    def _stretches(self, text: str) -> list[list[str]]:
        """The words between each break and the next."""
        if not (self.ngram_breaks or self.has_phrases):
            return [self.words(text)]
        parts = stretches(self.clean(unicode.utf8(text).decode()), self.splitter)
        return [self.normalize(self.splitter.split(part)) for part in parts]

    def _with_phrases_joined(self, words: list[str]) -> list[str]:
        steps = self.entries.matches(self.symbols_of(words))
        return [self.joined_phrases[min(found)] if found else words[start] for start, _, found in steps]

    def _categories_in(self, words: list[str]) -> list[str]:
        rejected, steps = self.rejected(words), self.entries.matches(self.symbols_of(words))
        counted = (found for start, end, found in steps if end - start > 1 or words[start] not in rejected)
        return [self.dictionary[number][0] for found in counted for number in sorted(found)]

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
        """The base form of each word: its stem, its lemma, or the word itself."""
        if self.lemmatize is not None:
            lemmas = self._without_case_and_accents(map(lemmatizer(self.lemmatize), words))
            return [lemma or word for lemma, word in zip(unicode.compose_each(list(lemmas)), words, strict=True)]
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

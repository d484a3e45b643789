"""From text to terms: clean, split, normalize, replace, join phrases, apply word rules, stem, join into n-grams."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import cached_property
from itertools import filterfalse, groupby
from typing import Any, NamedTuple

lazy import Stemmer

from textvec_cli.errors import TextvecError, named, spelled
from textvec_cli.options.declare import names_of, require_choice, require_declared_choices
from textvec_cli.options.vectorizing import WordSettings
from textvec_cli.text import markup, unicode
from textvec_cli.text.breaks import marks_in, starts_of_nt, with_plain_marks
from textvec_cli.text.entries import Entries, WordSet, as_mark, is_a_mark
from textvec_cli.text.lemmas import lemmatizer
from textvec_cli.text.scripts import is_word_sign
from textvec_cli.text.tokenizers import TOKENIZERS, AsWritten, Tokenizer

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
_AFTER_WORDS = ("drop_numbers", "stem", "ngram_range", "ngram_breaks", "order")
_NUMBER = re.compile(r"[\W_]*+\d[\W\d_]*+")


class Item(NamedTuple):
    """A word of a text, or one of its marks."""

    text: str  # normalized
    written: str
    is_mark: bool = False
    is_half: bool = False  # as `won` is in `won't`


_BREAK = Item("", "", is_mark=True)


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
        require_choice(named("tokenizer"), self.tokenizer, TOKENIZERS)
        require_declared_choices(self, unless="tokenizer")
        if self.locale is not None:
            require_choice(named("locale"), self.locale, unicode.DOTLESS_I_LOCALES)
        if self.stem is not None:
            require_choice(named("stem"), self.stem, Stemmer.algorithms())
        shortest, longest = self.ngram_range
        if not 1 <= shortest <= longest <= LONGEST_NGRAM:
            raise TextvecError(
                f"{spelled(ngram_range=(shortest, longest))} is out of range. "
                f"It needs 1 <= MIN <= MAX <= {LONGEST_NGRAM}, as in {spelled(ngram_range=(1, 2))}."
            )
        if self.max_length is not None and self.min_length > self.max_length:
            raise TextvecError(
                f"{spelled(min_length=self.min_length)} is above {spelled(max_length=self.max_length)}, "
                "so no word could pass. Lower the first or raise the second."
            )
        self.splitter  # noqa: B018 (a bad pattern fails here, before any work)
        if self.sees_breaks and not self.splitter.parts_at_white_space:
            raise TextvecError(
                f"Phrases and {named('ngram_breaks')} need words that end at any white space, and this "
                f"{named('token_pattern')} may look across it. Use a pattern that does not."
            )

    def before_rules(self) -> Analyzer:
        """The analyzer that finds this one's words, and has no phrases, rules or stems."""
        names = (name for name in (*names_of(WordSettings), "replace") if name not in _AFTER_WORDS)
        kept: dict[str, Any] = {name: getattr(self, name) for name in names}
        kept.update(min_length=0, max_length=None, ngram_breaks=self.sees_breaks)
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
        splitter = TOKENIZERS[self.tokenizer](self)
        if self.lemmatize is None or not splitter.normalizes_first:
            return splitter
        return AsWritten(splitter, self._without_case_and_accents)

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
    def sees_breaks(self) -> bool:
        return self.ngram_breaks or self.has_phrases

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
        joined = ("_".join(filterfalse(is_a_mark, phrase.split(" "))) for phrase in self.phrases)
        return [phrase.replace(r"\*", "*") for phrase in joined]

    def symbols_of(self, words: list[str], written: list[str]) -> list[list[int]]:
        return self.entries.symbols_of(words, self.base_forms(words, written) if self.dictionary else words)

    @property
    def has_lists(self) -> bool:
        return bool(self._stop_words or self._dropped_words or self.replace)

    def listed_among(self, words: list[str]) -> set[str]:
        """Those of the words that are dropped or replaced by name."""
        return self._stop_words.among(words) | self._dropped_words.among(words) | self._replacements.keys() & words

    @property
    def lowers_ascii(self) -> bool:
        """Whether A to Z may be lowered in the text itself, without changing its words."""
        return self.lowercase and not (self.locale or self.lemmatize)

    @cached_property
    def has_plain_words(self) -> bool:
        """Whether words can be normalized as one string, and then dropped only by their length or by a list."""
        return self.splitter.splits_by_character and _ALLOW_PLAIN_WORDS.issuperset(self.changed_settings())

    def terms(self, text: str) -> list[str]:
        if not self.sees_context:
            return self.ngrams(self.kept(self.written_words(text)))
        if self.dictionary:
            return self._categories_in(self._items(text))
        terms = []
        items = self._with_phrases_joined(self._items(text))
        pairs = zip(items, *self.judge(*_texts_and_written(items)), strict=True)
        kept = [None if item.is_mark or rule else base_form for item, base_form, rule in pairs]
        for is_kept, run in groupby(kept, lambda term: term is not None or not self.ngram_breaks):
            terms += self.ngrams([term for term in run if term is not None]) if is_kept else []
        return terms

    def joined_words(self, text: str) -> list[str]:
        """The words that the word rules see: each listed phrase is one."""
        return [item.text for item in self._joined_items(text)] if self.phrases else self.words(text)

    def typed_terms(self, text: str) -> list[str]:
        """The base forms of the words in a list's entry, whether or not a rule would drop them."""
        return self.base_forms(*_texts_and_written(self._joined_items(text)), are_typed=True)

    def rejected_in(self, text: str) -> dict[str, str]:
        """Those words of a list's entry that a word rule drops, each with the rule."""
        words, written = _texts_and_written(self._joined_items(text))
        return {word: rule for word, rule in zip(words, self.judge(words, written, True)[1], strict=True) if rule}

    def _joined_items(self, text: str) -> list[Item]:
        return [item for item in self._with_phrases_joined(self._items(text)) if not item.is_mark]

    def _items(self, text: str) -> list[Item]:
        if self.sees_context:
            return self.words_and_marks(text, self.sees_breaks)
        written = self.written_words(text)
        return list(map(Item, self.normalize(written), written))

    def words_and_marks(self, text: str, with_marks: bool = True) -> list[Item]:
        """The words of a text with its breaks among them. A mark is spelled as an entry holds it."""
        data = self.clean(unicode.utf8(text).decode()).encode()
        if with_marks:
            data = with_plain_marks(b" %b " % data, self.splitter)
        items, start = [], 0
        for end, mark in [*(marks_in(data, self.splitter) if with_marks else ()), (len(data), "")]:
            stretch, start = data[start:end].decode(), end
            written, apostrophes = self.splitter.split(stretch), starts_of_nt(stretch)
            ends = [at for _, at in self.splitter.spans(stretch)] if apostrophes else [0] * len(written)
            words = zip(self.normalize(written), written, ends, strict=True)
            items += [Item(word, as_written, is_half=at in apostrophes) for word, as_written, at in words]
            items += [Item(as_mark(mark), as_mark(mark), is_mark=True)] if mark else []
        return items

    def _matches(self, items: list[Item]) -> Iterator[tuple[int, int, set[int]]]:
        halves = {at for at, item in enumerate(items) if item.is_half}
        return self.entries.matches(self.symbols_of(*_texts_and_written(items)), halves)

    def _with_phrases_joined(self, items: list[Item]) -> list[Item]:
        if not self.phrases:
            return items
        joined: list[Item] = []
        for start, end, found in self._matches(items):
            if found:  # a mark at either end is still a break
                phrase = self.joined_phrases[min(found)]
                joined += [*[_BREAK] * items[start].is_mark, Item(phrase, phrase), *[_BREAK] * items[end - 1].is_mark]
            else:
                joined.append(items[start])
        return joined

    def _categories_in(self, items: list[Item]) -> list[str]:
        _, rules = self.judge(*_texts_and_written(items))
        counted = (found for start, end, found in self._matches(items) if end - start > 1 or not rules[start])
        return [self.dictionary[number][0] for found in counted for number in sorted(found)]

    def words(self, text: str) -> list[str]:
        """The normalized words of a text, before any rule. Their number is the text's length."""
        return self.normalize(self.written_words(text))

    def written_words(self, text: str) -> list[str]:
        return self.splitter.split(self.clean(unicode.utf8(text).decode()))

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

    def judge(
        self, words: list[str], written: list[str], are_typed: bool = False
    ) -> tuple[list[str], list[str | None]]:
        """Returns the base form of each normalized word, and the rule that drops it, if one does.

        A list that names a lemma names all its forms: `say` drops `said`, or protects it.
        """
        base_forms, rejected = self.base_forms(words, written, are_typed), self.rejected(words)
        rules: list[str | None] = [None] * len(words)
        if rejected:
            rules = list(map(rejected.get, words))
        if self.lemmatize is not None:
            listed = dict.fromkeys(self._dropped_words.among(base_forms), "drop")
            listed |= dict.fromkeys(self._stop_words.among(base_forms), "stop-words")
            protected = self._protected_words.among([*words, *base_forms])
            rules = [
                None if word in protected or lemma in protected else rule or listed.get(lemma)
                for word, lemma, rule in zip(words, base_forms, rules, strict=True)
            ]
        return base_forms, rules

    def base_forms(self, words: list[str], written: list[str], are_typed: bool = False) -> list[str]:
        """The stem or the lemma of each normalized word, or else the words themselves.

        A lemma depends on the case and the accents with which the word was `written`. But if the words `are_typed`, as
        in a list, their case says nothing.
        """
        if self.lemmatize is not None:
            forms = self._lemmas(words, unicode.compose_each(written), are_typed)
        elif self.stem is not None:
            forms = Stemmer.Stemmer(self.stem, 0).stemWords(words)
        else:
            return words
        return [form or word for form, word in zip(forms, words, strict=True)]

    def _lemmas(self, words: list[str], written: list[str], are_typed: bool) -> list[str]:
        def normalized(texts: Iterable[str]) -> list[str]:
            return unicode.compose_each(list(self._without_case_and_accents(texts)))

        if self.replace or self.squeeze_repeats:  # these put another word in the place of the written one
            pairs = zip(written, normalized(written), words, strict=True)
            written = [as_written if plain == word else word for as_written, plain, word in pairs]
        lemmas = lemmatizer(self.lemmatize or "")
        forms = normalized(map(lemmas.of_typed if are_typed and self.lowercase else lemmas.of_written, written))
        if not self.phrases:
            return forms
        # The lemmatizer would take a joined phrase for one word, and make `hongkong` of `hong_kong`.
        return [word if word in self._joined_phrase_set else form for word, form in zip(words, forms, strict=True)]

    def kept(self, written: list[str]) -> list[str]:
        """The base forms of those of the tokenizer's words that pass the word rules."""
        judged = self.judge(self.normalize(written), written)
        return [base_form for base_form, rule in zip(*judged, strict=True) if not rule]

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
    def _joined_phrase_set(self) -> frozenset[str]:
        return frozenset(self.joined_phrases)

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


def _texts_and_written(items: list[Item]) -> tuple[list[str], list[str]]:
    return [item.text for item in items], [item.written for item in items]

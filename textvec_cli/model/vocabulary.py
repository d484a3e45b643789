"""A vocabulary: terms in column order, what was counted of them, and how they were chosen."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np
import xxhash

from textvec_cli.errors import TextvecError, in_python, named, spelled
from textvec_cli.model.arrays import Array, lengths_of
from textvec_cli.model.column_rules import AlwaysKeep, Rule, SpellingRule, protected_terms, protecting
from textvec_cli.model.tally import Tally, alphabetical, ranked
from textvec_cli.model.weighting import Weigher, Weighting
from textvec_cli.text.analyzer import WORD_RULES, Analyzer
from textvec_cli.text.scripts import fold_shapes
from textvec_cli.text.unicode import utf8


@dataclass(frozen=True)
class Vocabulary:
    analyzer: Analyzer
    terms: list[str]
    tally: Tally
    documents: int  # 0 for a word list, which has no statistics
    tokens: int  # the sum of the documents' lengths
    dropped_tokens: dict[str, int] = field(default_factory=dict)  # by word rule
    filters: tuple[Rule, ...] = ()
    libraries: dict[str, str] = field(default_factory=dict)
    weighting: Weighting | None = None
    label_names: tuple[str, ...] = ()
    targets: str = "codes"  # what stands for a label in svmlight: its place in `label_names`, or its own "values"

    @cached_property
    def column_of(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self.terms)), strict=True))

    @cached_property
    def is_single_word(self) -> Array:
        if not self.analyzer.joins_words:
            return np.ones(len(self.terms), bool)
        return np.fromiter(map(self.analyzer.is_single_word, self.terms), bool, len(self.terms))

    @cached_property
    def fingerprint(self) -> str:
        # Settings at their default are left out, so that adding a setting changes no old fingerprint.
        settings = self.analyzer.changed_settings()
        digest = xxhash.xxh3_128(json.dumps([settings, self.documents, self.tokens], sort_keys=True).encode())
        digest.update(utf8("".join(self.terms)))
        for column in (lengths_of(self.terms), *self.tally.columns().values()):
            digest.update(column.astype("<i8").tobytes())
        return digest.hexdigest()

    @cached_property
    def word_lists(self) -> list[SpellingRule]:
        """The column rules that are word lists, such as `--only`. The words that they drop are not unknown words."""
        return [rule for rule in self.filters if isinstance(rule, SpellingRule) and rule.is_a_word_list]

    def listed(self, terms: list[str]) -> set[str]:
        """Returns the terms, among those given, that a word list drops."""
        return self._dropped_by_name(self.word_lists, terms)

    def unknown(self, absent: list[str]) -> set[str]:
        """Given terms that have no column, returns the unknown words: the single words that no word list drops."""
        if not self.analyzer.has_single_words:
            return set()
        words = list(filter(self.analyzer.is_single_word, absent))
        return set(words) - self.listed(words)

    def dropped_though_frequent(self, terms: list[str]) -> set[str]:
        """Returns the given terms that were dropped for their spelling or for being frequent, not for being rare."""
        too_frequent = {term for rule in self.filters for term in rule.terms}
        by_name = [rule for rule in self.filters if isinstance(rule, SpellingRule)]
        return too_frequent.intersection(terms) | self._dropped_by_name(by_name, terms)

    def _dropped_by_name(self, rules: list[SpellingRule], terms: list[str]) -> set[str]:
        if not rules:
            return set()
        analyzer = protecting(self.analyzer, self.filters)
        dropped = [rule.dropped_among(terms, analyzer) for rule in rules]
        return set().union(*dropped) - protected_terms(self.filters).among(terms)

    def weigher(self, weighting: Weighting) -> Weigher:
        self.require_support_for(weighting)
        return Weigher(weighting, self.tally.df, self.documents, self.tokens)

    def require_support_for(self, weighting: Weighting) -> None:
        if weighting.needs_statistics:
            self.require_statistics(named("idf") if weighting.times_idf else spelled(weight=weighting.weight))
        if weighting.oov_column:
            self.require_single_words(named("oov_column"))

    def require_single_words(self, purpose: str) -> None:
        if not self.analyzer.has_single_words:
            with_words = spelled(ngram_range=(1, self.analyzer.ngram_range[1] if in_python.get() else "N"))
            raise TextvecError(f"{purpose} goes by single words, and no term is one. Use {with_words}.")

    def require_statistics(self, purpose: str) -> None:
        if not self.documents:
            raise TextvecError(
                f"{purpose} needs counts of the terms, and a word list has none. "
                f"Fit a vocabulary on a corpus; {named('only')} keeps it to the listed words."
            )


def are_whole_numbers(labels: Sequence[str]) -> bool:
    """Whether each label is a whole number, and no two are the same number, as `1` and `01` are."""
    return all(re.fullmatch("[-+]?[0-9]{1,14}", label) for label in labels) and len(set(map(int, labels))) == len(
        labels
    )


def in_column_order(analyzer: Analyzer, terms: list[str], tally: Tally) -> tuple[list[str], Tally]:
    order = ranked(terms, tally, "tf") if analyzer.order == "frequency" else alphabetical(terms)
    if analyzer.dictionary:
        order = np.array(list(map(terms.index, analyzer.categories)))
    if (order[1:] > order[:-1]).all():
        return terms, tally
    return list(map(terms.__getitem__, order.tolist())), tally.take(order)


def differing_settings(first: Vocabulary, second: Vocabulary) -> list[str]:
    """Names the word options in which two vocabularies differ, such as `stem`.

    `fold` is left out if folding would change no term of the vocabulary that was made without it.
    """
    names = [
        each.name
        for each in fields(Analyzer)
        if getattr(first.analyzer, each.name) != getattr(second.analyzer, each.name)
    ]
    if "fold" in names and fold_shapes(terms := " ".join((second if first.analyzer.fold else first).terms)) == terms:
        names.remove("fold")
    return list(dict.fromkeys(name.removesuffix("_prefixes").replace("_", "-") for name in names))


def merge(parts: Sequence[tuple[str, Vocabulary]]) -> Vocabulary:
    """Adds up (name, vocabulary) pairs, as if their corpora had been counted in one run, in this order."""
    first_name, first = max(parts, key=lambda part: part[1].analyzer.fold)  # if one is folded, so is the sum
    index_of: dict[str, int] = {}
    tally = Tally.zeros(0, first.analyzer.order == "frequency")
    documents = tokens = 0
    dropped_tokens: Counter[str] = Counter()
    for name, part in parts:
        part.require_statistics(f"{name}: {named('merge')}")
        if differences := differing_settings(first, part):
            raise TextvecError(
                f"{name} and {first_name} differ in {', '.join(differences)}, so their terms cannot be added. "
                "Make every part with the same word options."
            )
        if applied := [rule for rule in part.filters if not isinstance(rule, AlwaysKeep)]:
            raise TextvecError(
                f"{name} was made with {applied[0]}, so the counts of what that dropped are lost. "
                "Make the parts with no column rules, and give those to `vocab --merge`."
            )
        indices = [index_of.setdefault(term, len(index_of)) for term in part.terms]
        tally.make_room(len(index_of))
        tally.add(np.array(indices), part.tally, tokens)
        documents += part.documents
        tokens += part.tokens
        dropped_tokens.update(part.dropped_tokens)
    terms, tally = in_column_order(first.analyzer, list(index_of), tally.take(slice(len(index_of))))
    by_rule = {rule: dropped_tokens[rule] for rule in WORD_RULES if dropped_tokens[rule]}
    return Vocabulary(first.analyzer, terms, tally, documents, tokens, by_rule, first.filters, first.libraries)

"""Applying column rules.

Most rules judge each term alone. `sift` applies those to a batch of candidates, and spells out the survivors
only, so millions of rare n-grams never become strings. `select` then applies the rules that rank.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from textvec_cli.errors import TextvecError, in_python, named, plural, some, spelled, warn
from textvec_cli.model.arrays import Array, among, offsets_of
from textvec_cli.model.column_rules import (
    Bound,
    DropTop,
    MaxFeatures,
    RankRule,
    Rule,
    SpellingRule,
    protected_terms,
    protecting,
    refuse_looser,
    resolved,
)
from textvec_cli.model.strings import Spans, pack, unpack
from textvec_cli.model.tally import Tally, elbow, ranked, scores
from textvec_cli.model.vocabulary import Vocabulary, in_column_order
from textvec_cli.text.analyzer import Analyzer


class NoTermsLeft(TextvecError):
    """The corpus has no term, or the rules dropped them all."""


@dataclass
class Sifted:
    """The terms of one batch that passed `sift`, with their statistics."""

    packed_terms: bytes
    tally: Tally
    effects: list[Rule]  # each rule, with what it dropped from this batch
    nearest_misses: dict[str, int]  # for each `Bound` rule, the df or tf of the dropped term closest to passing


def sift(
    tally: Tally,
    spell: Callable[[Array], bytes],
    analyzer: Analyzer,
    rules: Sequence[Rule],
    earlier: Sequence[Rule] = (),
    floor: int = 0,
) -> Sifted:
    """Applies the rules that judge each term alone to the candidates in `tally`, and returns those that pass.

    The rules must be resolved, and `earlier` holds any that were applied before. `spell` takes indices into `tally` and
    returns those terms, packed. Terms that score below `floor` are already known to miss `--max-features`.
    """
    alive = tally.df > 0
    protected = protected_terms([*earlier, *rules])
    needs_names = protected or any(isinstance(rule, SpellingRule) for rule in rules)
    names = unpack(spell(np.arange(len(tally)))) if needs_names else []
    droppable = ~among(names, protected) if protected else np.True_
    effects, nearest_misses = [], {}

    def drop(failing: Array) -> Array:
        dropped: Array = (alive & failing & droppable).nonzero()[0]
        alive[dropped] = False
        return dropped

    for rule in rules:
        if isinstance(rule, SpellingRule):
            dropped = drop(among(names, rule.dropped_among(names, protecting(analyzer, [*earlier, *rules]))))
            words = [at for at in dropped.tolist() if analyzer.is_single_word(names[at])]
            rule = replace(rule, dropped=len(dropped), tokens=int(tally.tf[words].sum()))
        elif isinstance(rule, Bound):
            statistic = tally.columns()[rule.statistic]
            if len(dropped := drop(rule.fails(statistic))):
                nearest_misses[rule.rule] = int(statistic[dropped].max() if rule.is_lower else statistic[dropped].min())
            frequent = () if rule.drops_rare_terms else tuple(unpack(spell(dropped)))
            rule = replace(rule, dropped=len(dropped), terms=frequent)
        elif isinstance(rule, MaxFeatures) and rule.cutoff is not None:
            score = scores(tally, rule.rank_by)
            rule = replace(
                rule, dropped=len(drop(score < max(floor, _score_at_rank(score[alive], _ranks_needed(rules)))))
            )
        effects.append(rule)
    survivors = alive.nonzero()[0]
    return Sifted(spell(survivors), tally.take(survivors), effects, nearest_misses)


class Shortlist:
    """Collects sifted batches. Under `--max-features`, it saves memory by dropping terms that rank too low."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.batches: list[Sifted] = []
        self.floor = 0  # no term with a lower score can get a place
        self._rules, self._terms = rules, 0

    def add(self, batch: Sifted) -> None:
        self.batches.append(batch)
        if places := _ranks_needed(self._rules):
            self._terms += len(batch.tally)
            if self._terms > 2 * places:
                self._keep_the_best(places)

    def _keep_the_best(self, places: int) -> None:
        terms, tally = _in_rough_order(self.batches)
        *effects, limit = _summed_effects(self.batches)
        best = ranked(terms, tally, limit.rank_by)[:places]
        is_kept = among(terms, protected_terms(self._rules))
        is_kept[best] = True
        kept = is_kept.nonzero()[0]
        effects.append(replace(limit, dropped=limit.dropped + len(terms) - len(kept)))
        self.batches = [Sifted(pack([terms[at] for at in kept.tolist()]), tally.take(kept), effects, {})]
        self.floor, self._terms = int(scores(tally, limit.rank_by)[best[-1]]), len(kept)


def with_elbow_found(rules: Sequence[Rule], scores_by_batch: Iterable[tuple[Array, Array]]) -> list[Rule]:
    """Returns the rules with the cutoff of `--max-features elbow`, the last rule, filled in.

    Each batch gives its distinct scores, and how many terms have each.
    """
    distinct, repeats = np.zeros(0, np.int64), np.zeros(0, np.int64)
    for more, more_repeats in scores_by_batch:
        distinct, place = np.unique(np.append(distinct, more), return_inverse=True)
        repeats = np.bincount(place, np.append(repeats, more_repeats)).astype(np.int64)
    left = np.diff(np.maximum(offsets_of(repeats[::-1]) - _dropped_from_top(rules), 0))
    return [*rules[:-1], replace(rules[-1], cutoff=elbow(distinct[::-1][left > 0], left[left > 0]))]


def scores_decide_elbow(rules: Sequence[Rule]) -> bool:
    """Whether there is an elbow to find, and the scores alone are enough to find it.

    They are not enough if `--drop-top` has to spare the terms of `--always-keep`, which takes their spellings.
    """
    has_elbow = any(isinstance(rule, MaxFeatures) and rule.cutoff is None for rule in rules)
    return has_elbow and not (_dropped_from_top(rules) and protected_terms(rules))


def select(counted: Vocabulary, batches: Iterable[Sifted]) -> Vocabulary:
    """Applies the rules that rank to the sifted batches, and returns `counted` with the terms that are left."""
    batches = list(batches)
    terms, tally = _in_rough_order(batches)
    effects = _summed_effects(batches)
    protected = protected_terms([*counted.filters, *effects])
    for index, rule in enumerate(effects):
        if isinstance(rule, RankRule):
            kept, effects[index] = _apply_ranking(rule, terms, tally, protected)
            terms, tally = [terms[at] for at in kept.tolist()], tally.take(kept)
    if not terms:
        raise NoTermsLeft(_why_nothing_is_left(counted, effects, batches))
    terms, tally = in_column_order(counted.analyzer, terms, tally)
    # A rule that is given again and drops nothing is recorded once, so that a merge equals one run over its parts.
    new = [rule for rule in effects if rule.dropped or rule not in counted.filters]
    return replace(counted, terms=terms, tally=tally, filters=(*counted.filters, *new))


def narrow(vocabulary: Vocabulary, rules: Sequence[Rule]) -> Vocabulary:
    """Applies more rules to a finished vocabulary."""
    vocabulary.require_statistics("Filtering")
    if vocabulary.analyzer.dictionary:
        raise TextvecError("A dictionary has a column for every category. To lose one, take it out of the file.")
    rules = resolved(rules, vocabulary.documents)
    refuse_looser(rules, vocabulary.analyzer, vocabulary.filters)
    if gone := sorted(protected_terms(rules).words.difference(vocabulary.terms)):
        warn(
            f"{named('always_keep')} cannot add what the vocabulary lacks: {some(gone)}. "
            "Give it to `vocab` with the corpus."
        )

    spellings = Spans.of(vocabulary.terms)

    def spell(indices: Array) -> bytes:
        return spellings.take(indices).packed()

    return select(vocabulary, [sift(vocabulary.tally, spell, vocabulary.analyzer, rules, vocabulary.filters)])


def _in_rough_order(batches: list[Sifted]) -> tuple[list[str], Tally]:
    """Returns the terms and the tally of all batches, sorted by the first eight bytes of each term.

    This speeds up the full sort that follows: Python sorts strings many times faster if they were created nearly in
    order.
    """
    terms = Spans.of_packed(b"".join(batch.packed_terms for batch in batches))
    order = terms.cells(1).view(">u8").astype(np.uint64).argsort(axis=None)
    return terms.take(order).decoded(), Tally.joined([batch.tally for batch in batches]).take(order)


def _dropped_from_top(rules: Sequence[Rule]) -> int:
    return sum(rule.cutoff or 0 for rule in rules if isinstance(rule, DropTop))


def _ranks_needed(rules: Sequence[Rule]) -> int:
    """Returns how many top terms are needed to apply `--drop-top` and `--max-features`, or 0 if all are."""
    limit = sum(rule.cutoff or 0 for rule in rules if isinstance(rule, MaxFeatures))
    return limit and limit + _dropped_from_top(rules)


def _score_at_rank(score: Array, places: int) -> int:
    return int(np.partition(score, -places)[-places]) if len(score) > places > 0 else 0


def _summed_effects(batches: list[Sifted]) -> list[Rule]:
    return [_summed(same_rule) for same_rule in zip(*(batch.effects for batch in batches), strict=True)]


def _summed(effects: Sequence[Rule]) -> Rule:
    terms = sorted(term for effect in effects for term in effect.terms)
    dropped, tokens = sum(effect.dropped for effect in effects), sum(effect.tokens for effect in effects)
    return replace(effects[0], dropped=dropped, tokens=tokens, terms=tuple(terms))


def _apply_ranking(rule: RankRule, terms: list[str], tally: Tally, protected: Container[str]) -> tuple[Array, Rule]:
    order = ranked(terms, tally, rule.rank_by)
    is_kept, cutoff = rule.keeps(scores(tally, rule.rank_by)[order], among(terms, protected)[order])
    frequent = () if rule.drops_rare_terms else tuple(terms[index] for index in order[~is_kept])
    return order[is_kept], replace(rule, cutoff=cutoff, dropped=rule.dropped + int((~is_kept).sum()), terms=frequent)


def _why_nothing_is_left(counted: Vocabulary, effects: list[Rule], batches: list[Sifted]) -> str:
    analyzer = counted.analyzer
    if last := next((rule for rule in reversed(effects) if rule.dropped), None):
        misses = [batch.nearest_misses[last.rule] for batch in batches if last.rule in batch.nearest_misses]
        remedy = last.remedy(counted.terms, counted.documents, misses, analyzer.joins_words)
        return f"No term is left: {last} took the last {plural(last.dropped, 'term')}. {remedy}"
    if not counted.tokens:
        suspect = "the texts" if in_python.get() else named("text_field")
        remedy = f"Check {suspect}, or try another {named('tokenizer')}."
        if analyzer.token_pattern and analyzer.lowercase:
            remedy = f"Check the pattern: it sees lowercased text unless you give {spelled(lowercase=False)}."
        return (
            f"No term is left: the {analyzer.tokenizer} tokenizer found no word in "
            f"{plural(counted.documents, 'document')}. {remedy}"
        )
    if sum(counted.dropped_tokens.values()) < counted.tokens:
        return (
            f"No term is left: no document keeps {analyzer.ngram_range[0]} words. "
            f"{spelled(ngram_range=(1, analyzer.ngram_range[1]))} would keep some."
        )
    name, words = list(counted.dropped_tokens.items())[-1]
    rule, remedy = named(name.replace("-", "_")), f"Loosen it, or use {named('always_keep')}."
    if name == "min-length":
        rule, remedy = spelled(min_length=analyzer.min_length), f"{spelled(min_length=1)} would keep them."
    return f"No term is left: {rule} took the last {plural(words, 'word')}. {remedy}"

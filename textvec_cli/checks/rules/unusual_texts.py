"""Rules about texts that stand out from the rest of the corpus, or are too much like it."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np

from textvec_cli.checks.baseline import (
    FEWEST_WORDS,
    Baseline,
    Kinds,
    Rate,
    commonest_words,
    familiar_shares,
    frequent_words,
    median_share,
)
from textvec_cli.checks.facts import Records, Texts, field_in_words, first_of_each
from textvec_cli.checks.passages import LONG_PASSAGE, PASSAGE_WORDS, first_held, shared_passages
from textvec_cli.checks.rules.base import Batch, Found, Judged, Rule, Skipped, excessive_kinds, highest_rate, poisson_p
from textvec_cli.model.arrays import Array, joined, sizes_of


class Boilerplate(Rule):
    """Flags a record that holds a six-word passage which 2% of the distinct texts, and at least ten, share.

    That is a banner, a signature or a bot's template, such as "Sent from my phone, please excuse mistakes". It makes
    unrelated texts look alike, and may mark one source. Long texts share common phrases by chance. So in a text of over
    500 words, a passage needs twelve words, unless it is among the first or last 100. In records of several fields or
    turns, it always needs twelve, within one field or turn. A field with at most half as many values as records is
    passed over, since it holds what they have in common, such as the passage that ten questions ask about. Against a
    reference, each passage is judged by itself, and fails if it is over five times as frequent as it is there.

    Cut the passage out where the text is collected.
    """

    name, kind = "boilerplate", "warning"

    _SHARE, _FEWEST_TEXTS = 0.02, 10
    _SHARE_TO_REMEMBER, _FEWEST_TO_REMEMBER = 0.002, 3
    _TIMES_THE_REFERENCE = 5

    def find(self, batch: Batch) -> Found:
        return self._holding(batch.records, shared_passages(batch.records, self._fewest(batch.records)))

    def rate_in(self, records: Records) -> Rate:
        fewest = max(self._FEWEST_TO_REMEMBER, ceil(self._SHARE_TO_REMEMBER * len(records.distinct)))
        counts = {f"{passage:016x}": texts for passage, texts in shared_passages(records, fewest).items()}
        return Rate(super().rate_in(records).count, Kinds.commonest(counts, fewest))

    def judge_against(self, found: Found, records: Records, reference: Baseline) -> Judged:
        usual, total = reference.rules[self.name], reference.distinct_texts
        shared = shared_passages(records, self._fewest(records)) if len(found.rows) else {}
        counts = {f"{passage:016x}": texts for passage, texts in shared.items()}
        if new := excessive_kinds(counts, len(records.distinct), usual.kinds, total, times=self._TIMES_THE_REFERENCE):
            holding = self._holding(records, {int(name, 16): counts[name] for name in new})
            return Judged(holding, True, highest_rate(new, usual.kinds, total))
        return Judged(found, False, usual.count / reference.records)

    def _fewest(self, records: Records) -> int:
        return max(self._FEWEST_TEXTS, ceil(self._SHARE * len(records.distinct)))

    def _holding(self, records: Records, passages: dict[int, int]) -> Found:
        held, texts = first_held(records, list(passages), self._fewest(records)), records.texts
        shown = PASSAGE_WORDS if records.parts.are_whole_records else LONG_PASSAGE

        def detail(at: int) -> str:
            start = texts.offsets[held.rows[at]] + held.starts[at]
            passage, rest = map(texts.spelled, np.split(texts.words[start : start + shown], [PASSAGE_WORDS]))
            goes_on = f', which goes on "{rest}"' if rest else ""
            return f'is one of {passages[int(held.hashes[at])]:,} texts with "{passage}"{goes_on}'

        return Found(held.rows, detail)


class _Pile(NamedTuple):
    measure: str
    length: int
    texts: int
    usual: float  # the number of texts to expect, going by the neighbouring lengths


class _Column(NamedTuple):
    """Texts among which piles are looked for: the records' own, or those of one field, turn by turn."""

    field: str  # empty for the records' own
    facts: Array
    rows: Array  # the record of each text
    distinct: Array
    texts: Texts
    in_texts: Array

    def kind(self, measure: str, length: int) -> str:
        return f"{self.field} {measure} {length}".lstrip()


def _columns(records: Records) -> Iterator[_Column]:
    parts, rows = records.parts, np.arange(len(records))
    yield _Column("", records.facts, rows, records.distinct, records.texts, rows)
    for code, field in enumerate(() if parts.are_whole_records else parts.fields):
        chosen = parts.of_field(code)
        facts = parts.facts[chosen]
        distinct = ((first_of_each(facts["copy_hash"]) == np.arange(len(chosen))) & ~facts["is_blank"]).nonzero()[0]
        yield _Column(field, facts, parts.rows[chosen], distinct, parts.texts, chosen)


class Truncated(Rule):
    """Flags a record with a length at which texts pile up, as when a column or a form has cut them.

    For example, 40 texts have exactly 255 characters, and end as in "we waited for the deliv". A pile is five or more
    distinct texts of one length, in characters, bytes or words. It has twice the mean of the ten lengths on its fuller
    side, beyond chance (p < 0.000001). People also write up to a limit, so the pile has to look cut: a third of its
    texts, and ten at least, end inside a word, or 95% stop short of a sentence's end while most other texts do not.
    Where many texts have that length anyway, only those that stop short are flagged. If a third end in an ellipsis, and
    the rest make no pile, only those are. A pile of under 30 words is left alone, since short texts pile up by nature.
    Against a reference, any pile fails that has 1.5 times that mean (p < 0.001) and over 1.5 times the reference's rate
    of that length (p < 0.00001). Under 30 words, it also needs twice the texts of the lengths next to it. In records of
    several fields or turns, each field is also searched by itself, from 50 characters or 30 words on.

    Fetch the whole texts, and widen whatever cut them.
    """

    name, kind = "truncated", "warning"

    _FEWEST_TEXTS, _NEIGHBOURS = 5, 10
    _FEWEST_WORDS = 30  # without a reference, a pile of shorter texts is not flagged
    _SHORT_FIELD = 50  # characters; names, options and templates make piles below it
    _TIMES_THE_NEXT_LENGTH = 2
    _BY_ITSELF, _WITH_A_REFERENCE = (2.0, 1e-6), (1.5, 1e-3)  # least ratio to neighbours; p-value limit
    _CHANCE_AGAINST_THE_REFERENCE = 1e-5  # strict, since every length is tested
    _SHARE_TO_REMEMBER = 0.001
    _SHARE_INSIDE_A_WORD, _SHARE_THAT_FINISHES = 1 / 3, 0.05
    _FEWEST_CUT = 10  # fewer may look cut by chance

    def find(self, batch: Batch) -> Found:
        found = []
        for column in _columns(batch.records):
            piles = self._piles(column, *self._BY_ITSELF)
            if piles := [pile for pile in piles if not self._is_short(pile.measure, pile.length)]:
                found.append(self._in_piles(column, self._cut(column, piles, batch.records.df)))
        return _first_in_each_row(found)

    def rate_in(self, records: Records) -> Rate:
        counts: dict[str, int] = {}
        for column, measure in product(_columns(records), _UNIT_OF):
            lengths, texts = np.unique(self._lengths(column, measure)[column.distinct], return_counts=True)
            texts = texts.clip(max=len(records.distinct))  # a chat may have several turns of one length
            pairs = zip(lengths.tolist(), texts.tolist(), strict=True)
            counts |= {column.kind(measure, length): some for length, some in pairs if length}
        fewest = max(2, ceil(self._SHARE_TO_REMEMBER * len(records.distinct)))
        return Rate(super().rate_in(records).count, Kinds.commonest(counts, fewest))

    def judge_against(self, found: Found, records: Records, reference: Baseline) -> Judged:
        usual, total, ours = reference.rules[self.name], reference.distinct_texts, len(records.distinct)
        new, in_piles = [], []
        for column in _columns(records):
            if column.field and not reference.record_keys:  # a baseline of version 1 knows only the joined texts
                break
            piles = self._piles(column, *self._WITH_A_REFERENCE)
            by_kind = {column.kind(pile.measure, pile.length): pile for pile in piles}
            counts = {kind: min(pile.texts, ours) for kind, pile in by_kind.items()}
            kinds = excessive_kinds(counts, ours, usual.kinds, total, chance=self._CHANCE_AGAINST_THE_REFERENCE)
            new += kinds
            in_piles.append(self._in_piles(column, [by_kind[kind] for kind in kinds]))
        if new:
            return Judged(_first_in_each_row(in_piles), True, highest_rate(new, usual.kinds, total))
        return Judged(found, False, usual.count / reference.records)

    def _is_short(self, measure: str, length: int) -> bool:
        return _UNIT_OF[measure] == "words" and length < self._FEWEST_WORDS

    def _lengths(self, column: _Column, measure: str) -> Array:
        """Returns each text's length under this measure, or 0 if the measure does not apply to the text."""
        facts = column.facts
        if measure == "bytes":  # an ASCII text has as many characters, so that measure covers it
            return np.where(facts["bytes"] > facts["characters"], facts["bytes"], 0)
        lengths = facts["spaces"] + 1 if _UNIT_OF[measure] == "words" else facts["characters"]
        return np.where(facts["is_blank"] | (facts["is_finished"] & (measure not in _UNITS)), 0, lengths)

    def _piles(self, column: _Column, times: float, chance: float) -> list[_Pile]:
        piles, reach = [], self._NEIGHBOURS
        for measure in _UNIT_OF:
            all_lengths = self._lengths(column, measure)[column.distinct]
            lengths, texts = np.unique(all_lengths[all_lengths > 0], return_counts=True)
            texts_before = np.append([0], texts.cumsum())
            shorter = texts_before[:-1] - texts_before[lengths.searchsorted(lengths - reach)]
            longer = texts_before[lengths.searchsorted(lengths + reach, "right")] - texts_before[1:]
            usual = np.maximum(np.maximum(shorter, longer), 1) / reach
            for at in ((texts >= self._FEWEST_TEXTS) & (texts >= times * usual)).nonzero()[0].tolist():
                length, found = int(lengths[at]), int(texts[at])
                if column.field and length < (
                    self._FEWEST_WORDS if _UNIT_OF[measure] == "words" else self._SHORT_FIELD
                ):
                    continue
                # Ten lengths reach past the natural peak of short texts, so a pile there has to top the next ones too.
                beside = texts[abs(lengths - length) == 1].max(initial=0) if self._is_short(measure, length) else 0
                if found >= self._TIMES_THE_NEXT_LENGTH * beside and poisson_p(found, max(usual[at], beside)) < chance:
                    piles.append(_Pile(measure, length, found, float(max(usual[at], beside))))
        return piles

    def _cut(self, column: _Column, piles: list[_Pile], df: Array) -> list[_Pile]:
        """Returns the piles whose texts were cut, and not just written up to a limit."""
        rows, is_finished = column.distinct, column.facts["is_finished"][column.distinct]
        lengths = {measure: self._lengths(column, measure)[rows] for measure in _UNIT_OF}
        ends_inside_a_word, cut = _word_cut_test(column, df), []
        is_unexplained = ~is_finished
        for pile in piles:
            is_in = lengths[pile.measure] == pile.length
            few_finish = is_finished[lengths[_UNIT_OF[pile.measure]] == pile.length].mean() <= self._SHARE_THAT_FINISHES
            others_finish = 2 * is_finished[~is_in].sum() > (~is_in).sum()
            fewest = max(self._FEWEST_CUT, self._SHARE_INSIDE_A_WORD * pile.texts)
            inside_a_word = map(ends_inside_a_word, rows[is_in & is_unexplained].tolist())
            if (few_finish and others_finish) or sum(inside_a_word) >= fewest:
                cut.append(pile)
                if pile.measure == "bytes":  # these are no evidence against whole texts with as many characters
                    is_unexplained &= ~is_in
        return cut

    def _in_piles(self, column: _Column, piles: list[_Pile]) -> Found:
        pile_of = np.full(len(column.rows), -1)
        unfinished = {(_UNIT_OF[pile.measure], pile.length) for pile in piles if pile.measure not in _UNITS}
        for measure in _UNIT_OF:
            # If over a tenth of a pile is expected by chance, flag only its texts that stop in mid-sentence.
            number_of = {
                pile.length: number
                for number, pile in enumerate(piles)
                if pile.measure == measure
                and not ((measure, pile.length) in unfinished and pile.usual > pile.texts / 10)
            }
            lengths = self._lengths(column, measure)
            rows = (np.isin(lengths, list(number_of)) & (pile_of < 0)).nonzero()[0]
            pile_of[rows] = [number_of[length] for length in lengths[rows].tolist()]
        rows = (pile_of >= 0).nonzero()[0]
        # Where an ellipsis marks the cut, the texts without one have that length by chance.
        trails_off, of_row = column.facts["trails_off"][rows], pile_of[rows]
        marked, unmarked = (np.bincount(of_row[each], minlength=len(piles)) for each in (trails_off, ~trails_off))
        is_marked = (2 * marked >= unmarked) & (marked > 0) & (unmarked <= [2 * pile.usual for pile in piles])
        rows = rows[trails_off | ~is_marked[of_row]]

        def detail(at: int) -> str:
            pile = piles[pile_of[rows[at]]]
            size = f"{pile.length:,} {_UNIT_OF[pile.measure]}"
            return f"{field_in_words(column.field)} is one of {pile.texts:,} texts of {size}".lstrip()

        return Found(column.rows[rows], detail)


def _word_cut_test(column: _Column, df: Array) -> Callable[[int], bool]:
    """Returns a test of whether a text's last word is the start of a longer word that is at least as common."""
    texts = column.texts
    order = sorted(range(len(texts.spellings)), key=texts.spellings.__getitem__)
    spellings, sorted_df = [texts.spellings[word] for word in order], df[order]

    @cache
    def is_a_start(word: int) -> bool:
        start = texts.spellings[word]
        longer = sorted_df[bisect(spellings, start) : bisect(spellings, start + "\U0010ffff")]
        return not start.isdigit() and bool(longer.max(initial=0) >= df[word])

    def ends_inside_a_word(at: int) -> bool:
        text = column.in_texts[at]
        return bool(texts.lengths[text]) and is_a_start(int(texts.words[texts.offsets[text + 1] - 1]))

    return ends_inside_a_word


def _first_in_each_row(found: list[Found]) -> Found:
    places = [(each, at) for each in found for at in range(len(each.rows))]
    rows, firsts = np.unique(joined([each.rows for each in found]), return_index=True)

    def detail(at: int) -> str:
        each, place = places[firsts[at]]
        return each.detail(place)

    return Found(rows, detail)


_UNITS = ("characters", "bytes", "words")
#: The unit of each measure of length. The `unfinished` measures count only texts that stop in mid-sentence.
_UNIT_OF = {unit: unit for unit in _UNITS} | {"unfinished": "characters", "unfinished words": "words"}


_AFTER_LATIN = "\u0250"


class Unfamiliar(Rule):
    """Flags a record that has far fewer of the common words than the usual record.

    An example is "Wszyscy ludzie rodzą się wolni i równi" among English texts. Such a record has five words or more,
    and under a third of the median record's share of the 1,000 commonest words. Those are the reference's, if there is
    one. Lists and terse sentences have few common words too, so with no reference the record also needs one of two
    signs. Its share of rare three-letter runs is 25 points above that of the corpus's words. Or, where that median is
    over a half, half of its words are in no ordinary record, and it has several uncommon words of up to three letters
    (15% of its words, from two to six). In Chinese and Korean, where a character is a syllable, each one counts as a
    run, and no word is short. In a corpus of another script, words in Latin letters are taken for names, unless they
    are over three quarters of the record. A word with an underscore, such as a user's name, does not count. A record of
    several fields or turns passes if its first eight words have two thirds of the median share, since a request may ask
    for a translation or a list. Most flagged records are in another language, or are noise.

    Look at where the record came from, and leave it out if it does not belong.
    """

    name, kind = "unfamiliar", "warning"

    _LEAST_MEDIAN = 0.2  # below it, ordinary records have no common word by chance
    _WORDS_SHOWN = 8
    _STRANGER_BY = 0.25
    _OPENING, _ORDINARY = 8, 2 / 3  # words; and the least part of the median share that they need
    _SHORT_WORD, _SHARE_OF_SHORT_WORDS, _SHARE_UNKNOWN = 3, 0.15, 0.5
    _MOST_WORDS_TO_LEARN, _MOST_WORDS_TO_JUDGE = 20_000, 200
    _MOST_NAMES_IN_LATIN = 0.75  # of a record's words
    _RARE_RUN = 1 / 15_000  # of all the runs in the corpus's words

    def find(self, batch: Batch) -> Found:
        texts = batch.records.texts
        rows, shares, median = self._with_few_common_words(batch.records, batch.reference)
        if batch.reference is None and len(rows):
            is_strange = self._is_foreign_or_noise(batch.records, rows, median)
            rows, shares = rows[is_strange], shares[is_strange]

        def detail(at: int) -> str:
            start = texts.spelled(texts.of(rows[at : at + 1])[0][: self._WORDS_SHOWN])[:60]
            return f"{shares[at]:.0%} common words, not {median:.0%}: {start}"

        return Found(rows, detail)

    def rate_in(self, records: Records) -> Rate:
        # A baseline has no spellings, so a batch is judged without them, and the reference has to be as well.
        try:
            return Rate(len(self._with_few_common_words(records, None)[0]))
        except Skipped:
            return Rate(0)

    def _with_few_common_words(self, records: Records, reference: Baseline | None) -> tuple[Array, Array, float]:
        """Returns those rows, the share of common words in each, and the median share."""
        judged, shares = familiar_shares(records, reference.words if reference else frequent_words(records))
        median = reference.familiarity if reference else median_share(shares)
        if median < self._LEAST_MEDIAN:
            raise Skipped(f"the {'reference' if reference else 'corpus'} has too few common words")
        is_odd = shares < median / 3
        return judged[is_odd], shares[is_odd], median

    def _is_foreign_or_noise(self, records: Records, rows: Array, median: float) -> Array:
        texts, elsewhere = records.texts, records.df.copy()
        for _, bags in texts.bags(rows):
            np.subtract.at(elsewhere, bags.indices, 1)
        # Hashes break the ties, since word ids may depend on how the input was split.
        words = np.lexsort((texts.word_hashes, -elsewhere))[: self._MOST_WORDS_TO_LEARN]
        runs = Counter(run for word in words[elsewhere[words] > 0].tolist() for run in _runs(texts.spellings[word]))
        fewest = max(self._RARE_RUN * runs.total(), 1)
        # A word that the corpus lacks does not count towards its own runs, so those at the limit would be rare.
        usual = sum(count for count in runs.values() if count - 1 < fewest) / max(runs.total(), 1)

        seldom = max(len(records) // 100, 2)
        common = set() if records.parts.are_whole_records else commonest_words(frequent_words(records))

        @cache
        def rare_and_all(word: int) -> tuple[int, int]:
            its_runs = _runs(texts.spellings[word])
            return sum(runs[run] < fewest for run in its_runs), len(its_runs)

        def in_latin(some: Array) -> Array:
            return np.array([texts.spellings[word] < _AFTER_LATIN for word in some.tolist()], bool)

        has_another_script = in_latin(words[:100]).mean() < 0.5

        def is_strange(row: int) -> bool:
            its_words = texts.words[texts.offsets[row] : texts.offsets[row + 1]][: self._MOST_WORDS_TO_JUDGE]
            if sizes_of(records.parts.offsets[row : row + 2])[0] > 1:
                opening = [texts.spellings[word] in common for word in its_words[: self._OPENING].tolist()]
                if np.mean(opening) >= median * self._ORDINARY:
                    return False
            is_a_name = np.array(["_" in texts.spellings[word] for word in its_words.tolist()])
            if len(its_words := its_words[~is_a_name]) < FEWEST_WORDS:
                return False
            if has_another_script and (is_latin := in_latin(its_words)).mean() <= self._MOST_NAMES_IN_LATIN:
                its_words = its_words[~is_latin]
            rare, total = map(sum, zip(*map(rare_and_all, its_words.tolist()), strict=True))
            if rare > min(usual + self._STRANGER_BY, 0.9) * total:
                return True
            if median <= 0.5:  # unknown words are the rule in a small corpus of a language with many word forms
                return False
            # A related language is spelled much alike, but it has short words of its own, which a list does not.
            unknown = its_words[elsewhere[its_words] == 0].tolist()
            short = {texts.spellings[word] for word in its_words[elsewhere[its_words] < seldom].tolist()}
            short = {word for word in short if len(word) <= self._SHORT_WORD and word.isalpha()}
            short = {word for word in short if not _is_in_syllables(word)}
            has_short_words = len(short) >= max(2, self._SHARE_OF_SHORT_WORDS * min(len(its_words), 40))
            return has_short_words and len(unknown) >= self._SHARE_UNKNOWN * len(its_words)

        return np.fromiter(map(is_strange, rows.tolist()), bool, len(rows))


def _is_in_syllables(word: str) -> bool:
    """Whether a word is written in Han or Hangul."""
    return "\u3400" <= word[0] <= "\u9fff" or "\uac00" <= word[0] <= "\ud7a3"


def _runs(word: str) -> list[str]:
    """Returns a word's runs of three letters, where a space marks each end. A number has no spelling to judge."""
    if _is_in_syllables(word):  # there are thousands, so nearly any three in a row are rare
        return list(word[:40])
    padded = f" {word[:40]} "
    return [] if word.isdigit() else [padded[at : at + 3] for at in range(len(padded) - 2)]

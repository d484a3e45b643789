"""Rules about texts that stand out from the rest of the corpus, or are too much like it."""

from math import ceil
from typing import NamedTuple

import numpy as np

from textvec_cli.checks.baseline import Baseline, Kinds, Rate, familiar_shares, frequent_words, median_share
from textvec_cli.checks.facts import Records
from textvec_cli.checks.passages import PASSAGE_WORDS, first_held, shared_passages
from textvec_cli.checks.rules.base import Batch, Found, Judged, Rule, Skipped, excessive_kinds, highest_rate, poisson_p
from textvec_cli.model.arrays import Array


class Boilerplate(Rule):
    """Flags a record that holds a six-word passage which 2% of the distinct texts, and at least ten, share.

    That is a banner, a signature or a bot's template. It makes unrelated texts look alike, and may mark one source.
    Against a reference, each passage is judged by itself, and has to be five times as frequent as it is there.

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

        def detail(at: int) -> str:
            start = texts.offsets[held.rows[at]] + held.starts[at]
            passage = texts.spelled(texts.words[start : start + PASSAGE_WORDS])
            return f'is one of {passages[int(held.hashes[at])]:,} texts with "{passage}"'

        return Found(held.rows, detail)


class _Pile(NamedTuple):
    measure: str
    length: int
    texts: int
    usual: float  # the number of texts to expect, going by the neighbouring lengths

    @property
    def name(self) -> str:
        return f"{self.measure} {self.length}"


class Truncated(Rule):
    """Flags a record with a length at which texts pile up, as when a column or a form has cut them.

    A pile is five or more distinct texts of one length, in characters, bytes or words. It has twice the mean of the
    ten lengths on its fuller side, beyond chance. Where many texts have that length anyway, only those that stop short
    of a sentence's end are flagged. Against a reference, each length is judged by itself. Without one, a pile of under
    30 words is left alone, since short texts pile up by nature.

    Fetch the whole texts, and widen whatever cut them.
    """

    name, kind = "truncated", "warning"

    _FEWEST_TEXTS, _NEIGHBOURS = 5, 10
    _FEWEST_WORDS = 30  # without a reference, a pile of shorter texts is not flagged
    _TIMES_THE_NEXT_LENGTH = 2
    _BY_ITSELF, _WITH_A_REFERENCE = (2.0, 1e-6), (1.5, 1e-3)  # least ratio to neighbours; p-value limit
    _CHANCE_AGAINST_THE_REFERENCE = 1e-5  # strict, since every length is tested
    _SHARE_TO_REMEMBER = 0.001

    def find(self, batch: Batch) -> Found:
        piles = self._piles(batch.records, *self._BY_ITSELF)
        return self._in_piles(batch.records, [pile for pile in piles if not self._is_short(pile.measure, pile.length)])

    def rate_in(self, records: Records) -> Rate:
        counts: dict[str, int] = {}
        for measure in _UNIT_OF:
            lengths, texts = np.unique(self._lengths(records, measure)[records.distinct], return_counts=True)
            counts |= {f"{measure} {length}": int(some) for length, some in zip(lengths, texts, strict=True) if length}
        fewest = max(2, ceil(self._SHARE_TO_REMEMBER * len(records.distinct)))
        return Rate(super().rate_in(records).count, Kinds.commonest(counts, fewest))

    def judge_against(self, found: Found, records: Records, reference: Baseline) -> Judged:
        usual, total = reference.rules[self.name], reference.distinct_texts
        piles = {pile.name: pile for pile in self._piles(records, *self._WITH_A_REFERENCE)}
        counts = {name: pile.texts for name, pile in piles.items()}
        if new := excessive_kinds(
            counts, len(records.distinct), usual.kinds, total, chance=self._CHANCE_AGAINST_THE_REFERENCE
        ):
            return Judged(
                self._in_piles(records, [piles[name] for name in new]), True, highest_rate(new, usual.kinds, total)
            )
        return Judged(found, False, usual.count / reference.records)

    def _is_short(self, measure: str, length: int) -> bool:
        return _UNIT_OF[measure] == "words" and length < self._FEWEST_WORDS

    def _lengths(self, records: Records, measure: str) -> Array:
        """Returns each record's length under this measure, or 0 if the measure does not apply to the record."""
        facts = records.facts
        if measure == "bytes":  # an ASCII text has as many characters, so that measure covers it
            return np.where(facts["bytes"] > facts["characters"], facts["bytes"], 0)
        lengths = facts["spaces"] + 1 if _UNIT_OF[measure] == "words" else facts["characters"]
        return np.where(facts["is_blank"] | (facts["is_finished"] & (measure not in _UNITS)), 0, lengths)

    def _piles(self, records: Records, times: float, chance: float) -> list[_Pile]:
        piles, reach = [], self._NEIGHBOURS
        for measure in _UNIT_OF:
            all_lengths = self._lengths(records, measure)[records.distinct]
            lengths, texts = np.unique(all_lengths[all_lengths > 0], return_counts=True)
            texts_before = np.append(0, texts.cumsum())
            shorter = texts_before[:-1] - texts_before[lengths.searchsorted(lengths - reach)]
            longer = texts_before[lengths.searchsorted(lengths + reach, "right")] - texts_before[1:]
            usual = np.maximum(np.maximum(shorter, longer), 1) / reach
            for at in ((texts >= self._FEWEST_TEXTS) & (texts >= times * usual)).nonzero()[0].tolist():
                length, found = int(lengths[at]), int(texts[at])
                # Ten lengths reach past the natural peak of short texts, so a pile there has to top the next ones too.
                beside = texts[abs(lengths - length) == 1].max(initial=0) if self._is_short(measure, length) else 0
                if found >= self._TIMES_THE_NEXT_LENGTH * beside and poisson_p(found, max(usual[at], beside)) < chance:
                    piles.append(_Pile(measure, length, found, float(max(usual[at], beside))))
        return piles

    def _in_piles(self, records: Records, piles: list[_Pile]) -> Found:
        pile_of = np.full(len(records), -1)
        unfinished = {(_UNIT_OF[pile.measure], pile.length) for pile in piles if pile.measure not in _UNITS}
        for measure in _UNIT_OF:
            # If over a tenth of a pile is expected by chance, flag only its texts that stop in mid-sentence.
            number_of = {
                pile.length: number
                for number, pile in enumerate(piles)
                if pile.measure == measure
                and not ((measure, pile.length) in unfinished and pile.usual > pile.texts / 10)
            }
            lengths = self._lengths(records, measure)
            rows = (np.isin(lengths, list(number_of)) & (pile_of < 0)).nonzero()[0]
            pile_of[rows] = [number_of[length] for length in lengths[rows].tolist()]
        rows = (pile_of >= 0).nonzero()[0]

        def detail(at: int) -> str:
            pile = piles[pile_of[rows[at]]]
            return f"is one of {pile.texts:,} texts of {pile.length:,} {_UNIT_OF[pile.measure]}"

        return Found(rows, detail)


_UNITS = ("characters", "bytes", "words")
#: The unit of each measure of length. The `unfinished` measures count only texts that stop in mid-sentence.
_UNIT_OF = {unit: unit for unit in _UNITS} | {"unfinished": "characters", "unfinished words": "words"}


class Unfamiliar(Rule):
    """Flags a record that has far fewer of the common words than the usual record.

    It has five words or more, and under a third of the median record's share of the 1,000 commonest words. Those are
    the reference's, if there is one. Such a record is in another language, or is code, a table or noise.

    Look at where the record came from, and leave it out if it does not belong.
    """

    name, kind = "unfamiliar", "warning"

    _LEAST_MEDIAN = 0.2  # below it, ordinary records have no common word by chance
    _WORDS_SHOWN = 8

    def find(self, batch: Batch) -> Found:
        records, reference, texts = batch.records, batch.reference, batch.records.texts
        judged, shares = familiar_shares(records, reference.words if reference else frequent_words(records))
        median = reference.familiarity if reference else median_share(shares)
        if median < self._LEAST_MEDIAN:
            raise Skipped(f"the {'reference' if reference else 'corpus'} has too few common words")
        is_odd = shares < median / 3
        rows, shares = judged[is_odd], shares[is_odd]

        def detail(at: int) -> str:
            start = texts.spelled(texts.of(rows[at : at + 1])[0][: self._WORDS_SHOWN])[:60]
            return f"{shares[at]:.0%} common words, not {median:.0%}: {start}"

        return Found(rows, detail)

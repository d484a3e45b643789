"""Rules about labels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textvec_cli.checks.baseline import Baseline, Rate
from textvec_cli.checks.facts import Records
from textvec_cli.checks.rules.base import (
    Batch,
    Found,
    Judged,
    Rule,
    Skipped,
    fisher_p,
    highest_rate,
    is_excessive,
    nothing,
)
from textvec_cli.errors import named
from textvec_cli.model.arrays import Array, joined, offsets_of, row_groups, sizes_of
from textvec_cli.model.matrix import NO_LABEL

_NO_LABELS = "the records have no labels"
_WORDS_AT_A_TIME = 1 << 16


class MissingLabel(Rule):
    """Flags a record that has no label, where other records or the reference's have one.

    An example is a row whose label cell is blank, among rows of pos and neg. Training leaves it out or, worse, takes
    the gap for a class.

    Label the record, or leave it out.
    """

    name, kind = "missing-label", "error"

    def find(self, batch: Batch) -> Found:
        if not (batch.records.label_counts or (batch.reference and batch.reference.labels)):
            raise Skipped(_NO_LABELS)
        return Found((batch.records.labels == NO_LABEL).nonzero()[0], lambda at: "has no label")


class OddLabel(Rule):
    """Flags a record whose label seems to be another spelling of a commoner one.

    A label that differs only in case, or in the spaces, hyphens and underscores between its words, is flagged however
    common it is, as Pos is beside pos. A label that differs by one edit, as postive does, is flagged if the other is
    four times as common. Labels that differ in a number, as class1 and class2 do, are left alone. With a reference, the
    rule flags every label that the reference lacks instead. A misspelt label makes a class of its own.

    Mend the label. If it is a new class, save the baseline again.
    """

    name, kind, is_never_excused = "odd-label", "warning", True

    _TIMES_AS_COMMON = 4
    _SHORTEST_TO_EDIT, _LONGEST_TO_EDIT = 3, 60

    def find(self, batch: Batch) -> Found:
        records, reference = batch.records, batch.reference
        counts = records.label_counts
        if not counts or (reference and not reference.labels):
            raise Skipped("the reference has no labels" if counts else _NO_LABELS)
        if reference:
            details = {name: f"the reference has no label {name}" for name in counts if name not in reference.labels}
        else:
            details = {name: f"is {name}, which is nearly {common}" for name, common in self._misspelt(counts).items()}
        is_odd = np.array([*map(details.__contains__, records.label_names), False])
        rows = is_odd[records.labels].nonzero()[0]
        return Found(rows, lambda at: details[records.label_names[records.labels[rows[at]]]])

    def _misspelt(self, counts: dict[str, int]) -> dict[str, str]:
        """Maps each label to a commoner label that it seems to misspell.

        To avoid trying all pairs, labels are indexed by their spellings with one letter left out. Two labels that are
        one edit apart share such a spelling, or one is such a spelling of the other.
        """
        common_by_spelling, found = defaultdict(list), {}
        commonest: dict[str, str] = {}
        for name in sorted(counts, key=lambda name: (-counts[name], not name.islower())):
            plain = re.sub(r"(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])", " ", name.strip().casefold())
            if commonest.setdefault(plain, name) != name:
                found[name] = commonest[plain]
            for spelling in self._shortenings(name) if counts[name] >= self._TIMES_AS_COMMON else ():
                common_by_spelling[spelling].append(name)
        for name, count in counts.items():
            for common in (
                each for spelling in self._shortenings(name) for each in common_by_spelling.get(spelling, ())
            ):
                if counts[common] >= self._TIMES_AS_COMMON * count and _is_one_slip(name.casefold(), common.casefold()):
                    found.setdefault(name, common)
                    break
        return found

    def _shortenings(self, name: str) -> list[str]:
        name = name.casefold()
        may_edit = self._SHORTEST_TO_EDIT <= len(name) <= self._LONGEST_TO_EDIT
        return [name, *(name[:at] + name[at + 1 :] for at in range(len(name) * may_edit) if not name[at].isdigit())]


def _is_one_slip(one: str, other: str) -> bool:
    """Whether two labels are equal but for one letter that is added, changed or swapped with the next."""
    start = next(
        (at for at, pair in enumerate(zip(one, other, strict=False)) if len(set(pair)) > 1), min(len(one), len(other))
    )
    a, b = one[start:], other[start:]
    is_close = a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
    numbers = r"[-+]?\d[\d.]*"
    return is_close and re.findall(numbers, one) == re.findall(numbers, other)


class _Word(NamedTuple):
    id: int
    label: int
    records: int  # distinct texts that hold it


class Giveaway(Rule):
    """Flags a record that holds a word which gives its label away.

    An example is Reuters at the start of every true story and of no false one. Such a word is in nine tenths of its
    class and in ten texts at least, and 98% of the texts that hold it have that label, beyond chance (p < 0.000001).
    Often it is the label itself, or a mark of the source that one class came from. A model learns that word and little
    else. With a reference, a quarter of the class is enough, and the rule fails if the word is over ten times as
    frequent as it is there. For a word too rare for a baseline to list, the factor is a third of that, times the most
    that the word could have.

    Take the word out of the texts, or vectorize with --drop.
    """

    name, kind = "giveaway", "warning"

    _FEWEST_TEXTS, _PURITY = 10, 0.98
    # Shares of the class. By itself, a word in less of it is most often just the class's topic.
    _BY_ITSELF, _WITH_A_REFERENCE = 0.9, 0.25
    _BEYOND_CHANCE = 1e-6  # strict, since every word is tested against every class
    _TIMES_THE_REFERENCE = 10

    def find(self, batch: Batch) -> Found:
        share = self._WITH_A_REFERENCE if batch.reference else self._BY_ITSELF
        return self._holding(batch.records, self._words(batch.records, share))

    def rate_in(self, records: Records) -> Rate:
        words = self._words(records, self._WITH_A_REFERENCE) if len(records.label_counts) > 1 else []
        return Rate(len(self._holding(records, words).rows))

    def judge_against(self, found: Found, records: Records, reference: Baseline) -> Judged:
        spellings, usual = records.texts.spellings, reference.words

        def is_new(word: _Word) -> bool:
            # For a word too rare to be listed, the baseline gives only an upper bound, so a smaller factor will do.
            times = self._TIMES_THE_REFERENCE / (1 if spellings[word.id] in usual.counts else 3)
            return is_excessive(
                int(word.records), len(records.distinct), usual.at_most(spellings[word.id]), reference.records, times
            )

        if new := list(filter(is_new, self._words(records, self._WITH_A_REFERENCE) if len(found.rows) else ())):
            rate = highest_rate((spellings[word.id] for word in new), usual, reference.records)
            return Judged(self._holding(records, new), True, rate)
        return Judged(found, False, reference.rules[self.name].count / reference.records)

    def _words(self, records: Records, share: float) -> list[_Word]:
        if len(records.label_counts) < 2:
            raise Skipped("it needs two labels" if records.label_counts else _NO_LABELS)
        rows = records.distinct[records.labels[records.distinct] != NO_LABEL]
        rows = rows[records.labels[rows].argsort(kind="stable")]
        sizes = np.bincount(records.labels[rows])
        everywhere, likely = np.zeros(len(records.df), np.int64), []
        for labels, words, inside in _words_by_class(records, rows, sizes):
            np.add.at(everywhere, words, inside)
            is_frequent = inside >= np.maximum(self._FEWEST_TEXTS, share * sizes[labels])
            likely.append(np.stack([labels, words, inside])[:, is_frequent])
        table = np.concatenate([np.zeros((3, 0), np.int64), *likely], axis=1)
        table = table[:, table[2] >= self._PURITY * everywhere[table[1]]]
        return [
            _Word(word, label, total)
            for label, word, some, total, size in zip(
                *table.tolist(), everywhere[table[1]].tolist(), sizes[table[0]].tolist(), strict=True
            )
            if fisher_p(some, size, total - some, len(rows) - size) < self._BEYOND_CHANCE
        ]

    def _holding(self, records: Records, words: list[_Word]) -> Found:
        if not words:
            return nothing()
        label_of_word = np.full(len(records.df), NO_LABEL - 1, np.int32)
        label_of_word[[word.id for word in words]] = [word.label for word in words]
        found_rows, found_words = [], []
        for some, ids, offsets in records.texts.in_groups(np.arange(len(records))):
            rows = some.repeat(np.diff(offsets))
            tells = (label_of_word.take(ids) == records.labels[rows]).nonzero()[0]
            tells = tells[np.unique(rows[tells], return_index=True)[1]]
            found_rows.append(rows[tells])
            found_words.append(ids[tells])
        rows, held = joined(found_rows), joined(found_words)

        def detail(at: int) -> str:
            label = records.label_names[records.labels[rows[at]]]
            return f"holds {records.texts.spellings[held[at]]}, which nearly always means {label}"

        return Found(rows, detail)


def _words_by_class(records: Records, rows: Array, sizes: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Yields labels, word ids, and how many texts of that label hold that word. `rows` are in order of label."""
    starts = offsets_of(sizes)
    word_starts = offsets_of(records.texts.lengths[rows])[starts]
    for first, last in row_groups(word_starts, _WORDS_AT_A_TIME, _WORDS_AT_A_TIME):
        bags = records.texts.bags(rows[starts[first] : starts[last]])
        # A count for every word is quicker than sorting, but only a large class repays it.
        if last - first == 1 and word_starts[last] - word_starts[first] > len(records.df):
            df = np.zeros(len(records.df), np.int64)
            for _, bag in bags:
                np.add.at(df, bag.indices, 1)
            words = df.nonzero()[0]
            yield np.full(len(words), first), words, df[words]
        else:
            keys = [
                records.labels[some].astype(np.int64).repeat(sizes_of(bag.indptr)) << 32 | bag.indices
                for some, bag in bags
            ]
            pairs, counts = np.unique(joined(keys), return_counts=True)
            yield pairs >> 32, pairs & 0xFFFFFFFF, counts


class LabelShift(Rule):
    """Measures how far the shares of the labels are from the reference's, as their total variation distance.

    That is the share of the records that would need another label for the two to agree, from 0 to 1. For example, a
    batch that is all pos is 0.5 from a reference that is half pos. The rule flags no record, and fails only under
    --max, since a batch may well be about one topic.

    Check how the batch was drawn.
    """

    name, kind = "label-shift", "note"

    def find(self, batch: Batch) -> Found:
        ours, reference = batch.records.label_counts, batch.reference
        if reference is None:
            raise Skipped(f"it needs {named('against')}")
        if not (ours and reference.labels):
            raise Skipped("the reference has no labels" if ours else _NO_LABELS)
        total, usual_total = sum(ours.values()), max(sum(reference.labels.values()), 1)
        names = sorted(ours.keys() | reference.labels.keys())
        gaps = (abs(ours.get(name, 0) / total - reference.labels.get(name, 0) / usual_total) for name in names)
        return Found(nothing().rows, str, value=round(sum(gaps) / 2, 12))

    def judge_against(self, found: Found, records: Records, reference: Baseline) -> Judged:
        return Judged(found, False)

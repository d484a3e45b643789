"""Rules about labels."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from textvec_cli.checks.baseline import Baseline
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
from textvec_cli.model.arrays import Array, joined
from textvec_cli.model.matrix import NO_LABEL

_NO_LABELS = "the records have no labels"


class MissingLabel(Rule):
    """Flags a record that has no label, where other records or the reference's have one.

    Training leaves it out or, worse, takes the gap for a class.

    Label the record, or leave it out.
    """

    name, kind = "missing-label", "error"

    def find(self, batch: Batch) -> Found:
        if not (batch.records.label_counts or (batch.reference and batch.reference.labels)):
            raise Skipped(_NO_LABELS)
        return Found((batch.records.labels == NO_LABEL).nonzero()[0], lambda at: "has no label")


class OddLabel(Rule):
    """Flags a record whose label is rare, and differs from a common one only by case or by one edit.

    Labels that differ in a number, as class1 and class2 do, are left alone. With a reference, it flags every label
    that the reference lacks instead. A misspelt label makes a class of its own.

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
        """Maps each rare label to a common label that it seems to misspell.

        To avoid trying all pairs, labels are indexed by their spellings with one letter left out. Two labels that are
        one edit apart share such a spelling, or one is such a spelling of the other.
        """
        common_by_spelling = defaultdict(list)
        for name in sorted(counts, key=lambda name: -counts[name]):
            for spelling in self._shortenings(name) if counts[name] >= self._TIMES_AS_COMMON else ():
                common_by_spelling[spelling].append(name)
        found = {}
        for name, count in counts.items():
            for common in (
                each for spelling in self._shortenings(name) for each in common_by_spelling.get(spelling, ())
            ):
                if counts[common] >= self._TIMES_AS_COMMON * count and _is_one_slip(name.casefold(), common.casefold()):
                    found[name] = common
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

    Such a word is in a quarter of its class and ten texts at least, and 98% of the texts that hold it have that
    label, beyond chance. Often it is the label itself, or a mark of the source that one class came from. A model
    learns that word and little else. Against a reference, the word has to be ten times as frequent as it is there.

    Take the word out of the texts, or vectorize with --drop.
    """

    name, kind = "giveaway", "warning"

    _FEWEST_TEXTS, _SHARE_OF_CLASS, _PURITY = 10, 0.25, 0.98
    _BEYOND_CHANCE = 1e-6  # strict, since every word is tested against every class
    _TIMES_THE_REFERENCE = 10

    def find(self, batch: Batch) -> Found:
        return self._holding(batch.records, self._words(batch.records))

    def judge_against(self, found: Found, records: Records, reference: Baseline) -> Judged:
        spellings, usual = records.texts.spellings, reference.words

        def is_new(word: _Word) -> bool:
            # For a word too rare to be listed, the baseline gives only an upper bound, so a smaller factor will do.
            times = self._TIMES_THE_REFERENCE / (1 if spellings[word.id] in usual.counts else 3)
            return is_excessive(
                int(word.records), len(records.distinct), usual.at_most(spellings[word.id]), reference.records, times
            )

        if new := list(filter(is_new, self._words(records) if len(found.rows) else ())):
            rate = highest_rate((spellings[word.id] for word in new), usual, reference.records)
            return Judged(self._holding(records, new), True, rate)
        return Judged(found, False, reference.rules[self.name].count / reference.records)

    def _words(self, records: Records) -> list[_Word]:
        if len(records.label_counts) < 2:
            raise Skipped("it needs two labels" if records.label_counts else _NO_LABELS)
        rows = records.distinct[records.labels[records.distinct] != NO_LABEL]
        rows = rows[records.labels[rows].argsort(kind="stable")]
        labels, starts, sizes = np.unique(records.labels[rows], return_index=True, return_counts=True)
        everywhere, likely = np.zeros(len(records.df), np.int64), []
        for label, start, size in zip(labels.tolist(), starts.tolist(), sizes.tolist(), strict=True):
            if size < self._FEWEST_TEXTS:
                continue
            in_class = _texts_holding(records, rows[start : start + size])
            everywhere += in_class
            frequent = (in_class >= max(self._FEWEST_TEXTS, self._SHARE_OF_CLASS * size)).nonzero()[0]
            likely += [(word, label, int(in_class[word]), size) for word in frequent.tolist()]
        everywhere += _texts_holding(records, rows[(sizes < self._FEWEST_TEXTS).repeat(sizes)])
        return [
            _Word(word, label, int(everywhere[word]))
            for word, label, inside, size in likely
            if inside >= self._PURITY * everywhere[word]
            and fisher_p(inside, size, int(everywhere[word]) - inside, len(rows) - size) < self._BEYOND_CHANCE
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


def _texts_holding(records: Records, rows: Array) -> Array:
    """Returns how many of these rows hold each word, by word id."""
    df = np.zeros(len(records.df), np.int64)
    for _, bags in records.texts.bags(rows):
        np.add.at(df, bags.indices, 1)
    return df


class LabelShift(Rule):
    """Measures how far the shares of the labels are from the reference's, as their total variation distance.

    That is the share of the records that would need another label for the two to agree, from 0 to 1. It flags no
    record, and fails only under --max, since a batch may well be about one topic.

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

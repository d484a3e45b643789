"""Finding the records that hold a field or a turn of a held-out record, whatever else stands beside it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textvec_cli.checks.facts import Records, Texts, first_of_each
from textvec_cli.checks.near_duplicates import NO_MATCH
from textvec_cli.counting.hash_tables import ABSENT, KeyTable, mixed
from textvec_cli.model.arrays import Array, joined, offsets_of, ranges, row_sums, sizes_of, sorted_distinct

_RUN_WORDS = 8
_PERCENT_OF_RUNS = 70
_TEMPLATE_RECORDS = 5  # what this many held-out records share is a template
_FEWEST_RUNS = _FEWEST_WORDS = 6
_LOW_BITS = (1 << 32) - 1


class Contained(NamedTuple):
    part: Array  # for each row of the input: a part of the holdout that it holds, or NO_MATCH
    share: Array  # of that part's runs
    too_short: int  # held-out records that have no part which could be looked for


def find_contained(records: Records, holdout: Records) -> Contained:
    """Only the first row of each distinct text is searched."""
    parts = holdout.parts.of_rows(holdout.distinct)
    index = _RunIndex(holdout, parts)
    found, share = np.full(len(records), NO_MATCH), np.zeros(len(records))
    for rows, hashes in _runs(records.texts, records.distinct):
        rows, held, shares = index.parts_held(rows, hashes)
        found[rows], share[rows] = held, shares

    is_short = (index.sizes[parts] < _FEWEST_RUNS) & (holdout.parts.texts.lengths[parts] >= _FEWEST_WORDS)
    short, hashes = _without_templates(holdout, parts[is_short])
    ours = records.parts.of_rows(records.distinct)
    ours = ours[np.isin(records.parts.texts.lengths[ours], holdout.parts.texts.lengths[short])]
    twins = first_of_each(np.append(hashes, _whole_hashes(records.parts.texts, ours)))[len(short) :]
    rows = records.parts.rows[ours[twins < len(short)]]
    found[rows], share[rows] = short[twins[twins < len(short)]], 1

    sought = np.append(short, (index.sizes >= _FEWEST_RUNS).nonzero()[0])
    return Contained(found, share, len(holdout.distinct) - len(np.unique(holdout.parts.rows[sought])))


class _RunIndex:
    """For each run of eight words in the holdout that is no template, the parts that have it."""

    def __init__(self, holdout: Records, parts: Array) -> None:
        texts = holdout.parts.texts
        self._table = KeyTable(expected=int(np.maximum(texts.lengths[parts] - _RUN_WORDS + 1, 0).sum()))
        pairs = (self._table.intern([hashes]).astype(np.int64) << 32 | owners for owners, hashes in _runs(texts, parts))
        in_order = joined(list(pairs))
        every_run, every_owner = _unpacked(in_order)
        runs, owners = _unpacked(sorted_distinct(in_order))
        # The pairs are sorted by run and then by part, so the parts of one record stand together.
        is_in_a_new_record = (np.diff(runs, prepend=-1) != 0) | (np.diff(holdout.parts.rows[owners], prepend=-1) != 0)
        is_telling = np.bincount(runs[is_in_a_new_record], minlength=1) < _TEMPLATE_RECORDS
        runs, owners = runs[is_telling[runs]], owners[is_telling[runs]]
        # A form is a part with few words outside the template. One filled-in word makes eight runs, and every other
        # form with that word has them too. So a row holds a form only if it has all of the form's runs.
        in_template = _words_in_runs((~is_telling[every_run]).nonzero()[0], every_owner, len(texts.lengths))
        is_in_a_form = (texts.lengths - in_template < _FEWEST_WORDS)[every_owner]
        self._runs_of_forms = every_run[is_in_a_form]
        self._offsets_of_forms = offsets_of(np.bincount(every_owner[is_in_a_form], minlength=len(texts.lengths)))
        self.sizes = np.bincount(owners, minlength=len(texts.lengths))  # by part: its runs that are left
        is_long = (self.sizes >= _FEWEST_RUNS)[owners]
        self._owners = owners[is_long]
        self._offsets = offsets_of(np.bincount(runs[is_long], minlength=self._table.size))

    def parts_held(self, rows: Array, hashes: Array) -> tuple[Array, Array, Array]:
        """Takes the runs of some rows. Returns each row that holds enough of a part, that part, and its share."""
        runs = self._table.find([hashes])
        present = sorted_distinct(rows[runs != ABSENT] << 32 | runs[runs != ABSENT])
        rows, runs = _unpacked(present)
        starts, sizes = self._offsets[runs], self._offsets[runs + 1] - self._offsets[runs]
        pairs, counts = np.unique(
            rows.astype(np.int64).repeat(sizes) << 32 | self._owners[ranges(starts, sizes)], return_counts=True
        )
        rows, parts = _unpacked(pairs)
        is_held = 100 * counts >= _PERCENT_OF_RUNS * self.sizes[parts]
        is_held[is_held] = ~self._lacks_some_of_a_form(rows[is_held], parts[is_held], present)
        return rows[is_held], parts[is_held], (counts / self.sizes[parts])[is_held]

    def _lacks_some_of_a_form(self, rows: Array, parts: Array, present: Array) -> Array:
        """Whether each part is a form with a run that its row lacks. `present` has the pairs of row and run, sorted."""
        starts = self._offsets_of_forms[parts]
        sizes = self._offsets_of_forms[parts + 1] - starts
        wanted = rows.astype(np.int64).repeat(sizes) << 32 | self._runs_of_forms[ranges(starts, sizes)]
        is_lacking = present.take(present.searchsorted(wanted), mode="clip") != wanted
        return row_sums(is_lacking, offsets_of(sizes)) > 0


def _words_in_runs(chosen: Array, owners: Array, parts: int) -> Array:
    """How many words of each part lie in the chosen runs. `owners` has the part of every run, in the texts' order."""
    is_first = np.diff(owners[chosen], prepend=-1) != 0
    further = np.where(is_first, _RUN_WORDS, np.minimum(np.diff(chosen, prepend=0), _RUN_WORDS))
    return np.bincount(owners[chosen], further, minlength=parts)


def _runs(texts: Texts, rows: Array) -> Iterator[tuple[Array, Array]]:
    """Yields the row and the hash of each run of eight words, for a few rows at a time."""
    for some, words, offsets in texts.in_groups(rows):
        hashes = texts.word_hashes.take(words)
        for step in (1, 2, 4):  # pairs of words, then pairs of pairs, then pairs of those
            hashes = mixed([hashes[:-step], hashes[step:]])
        sizes = np.maximum(sizes_of(offsets) - _RUN_WORDS + 1, 0)
        yield some.repeat(sizes), hashes.take(ranges(offsets[:-1], sizes))


def _without_templates(holdout: Records, parts: Array) -> tuple[Array, Array]:
    """Returns those of the parts whose words few held-out records have as a whole part, and the hash of each."""
    hashes = _whole_hashes(holdout.parts.texts, parts)
    firsts = first_of_each(hashes)
    in_records, _ = _unpacked(sorted_distinct(firsts << 32 | holdout.parts.rows[parts]))
    is_rare = (np.bincount(in_records, minlength=1) < _TEMPLATE_RECORDS)[firsts]
    return parts[is_rare], hashes[is_rare]


def _whole_hashes(texts: Texts, rows: Array) -> Array:
    """A hash of each row's words in their order."""
    found = []
    for _, words, offsets in texts.in_groups(rows):
        places = np.arange(len(words)) - offsets[:-1].repeat(sizes_of(offsets))
        of_words = mixed([texts.word_hashes.take(words), places.astype(np.uint64), np.zeros(len(words), np.uint64)])
        found.append(row_sums(of_words.view(np.int64), offsets))
    return joined(found)


def _unpacked(pairs: Array) -> tuple[Array, Array]:
    return (pairs >> 32).astype(np.int32), (pairs & _LOW_BITS).astype(np.int32)

"""Rules about records that repeat others."""

from itertools import pairwise

import numpy as np

from textvec_cli.checks.facts import Parts, Records
from textvec_cli.checks.near_duplicates import NO_MATCH, Matches, find_matches
from textvec_cli.checks.rules.base import Batch, CopyRule, Faults, Found, Skipped
from textvec_cli.errors import plural
from textvec_cli.model.arrays import Array
from textvec_cli.model.matrix import NO_LABEL

_SHARE_OF_A_PART, _FEWEST_WORDS_OF_A_PART = 0.75, 2
_WORDS_BEYOND_A_SENTENCE = 30


class Duplicate(CopyRule):
    """Flags a record that has an earlier record's text.

    For example, if lines 2 and 9 both say "Great film!", it flags line 9. Copies count twice in training, and flatter
    a score if they fall on both sides of a split. Against a reference, the rates are compared at equal sizes, since a
    larger corpus has more copies by chance.

    Leave the copies out, as --dedupe does.
    """

    name, kind = "duplicate", "warning"

    def find(self, batch: Batch) -> Found:
        records = batch.records
        rows = (records.first_with_text != np.arange(len(records))).nonzero()[0]
        originals = records.first_with_text[rows]
        return Found(rows, lambda at: f"has the text of {records.place(originals[at])}", originals=originals)


class LabelConflict(CopyRule):
    """Flags a record whose text has several labels, unless over half of that text's records have this one.

    For example, if "Great film!" is labelled neg, pos and pos, it flags the neg. If the labels are neg and pos, it
    flags both. One of the labels is wrong, or the text alone does not decide the label. Where the input is the
    reference, grown or edited, the old label counts as right, so a record whose label has changed is flagged too.

    Choose one label for the text. If you changed a label on purpose, save the baseline again.
    """

    name, kind = "label-conflict", "error"

    def find(self, batch: Batch) -> Found:
        records, growth = batch.records, batch.growth
        labels, names, texts = records.labels, records.label_names, records.first_with_text
        if not records.label_counts:
            raise Skipped("the records have no labels")
        labelled = (labels != NO_LABEL).nonzero()[0]
        old = growth.old if growth else 0
        has_old = np.zeros(len(records), bool)
        has_old[texts[labelled[labelled < old]]] = True
        voters = labelled[(labelled < old) | ~has_old[texts[labelled]]]
        leader, runner_up, has_majority = _votes(records, voters)
        is_flagged = (labels[labelled] != labels[leader[texts[labelled]]]) | ~has_majority[texts[labelled]]
        is_changed = np.zeros(len(records), bool)
        if growth:
            others = labelled[~has_old[texts[labelled]] & ~records.facts["is_blank"][labelled]]
            is_changed[others] = growth.is_relabelled(others)
            is_flagged |= is_changed[labelled]
        rows = labelled[is_flagged]
        old_names = list(batch.reference.labels) if batch.reference else []

        def detail(at: int) -> str:
            row, ours = rows[at], names[labels[rows[at]]]
            if growth and is_changed[row]:
                theirs = growth.old_label(row, old_names)
                return (
                    f"is {ours}, but "
                    + (f"it was {theirs}" if theirs else "it had another label")
                    + " in the reference"
                )
            other = (runner_up if labels[row] == labels[leader[texts[row]]] else leader)[texts[row]]
            return f"is {ours}, but the same text at {records.place(other)} is {names[labels[other]]}"

        return Found(rows, detail, originals=leader[texts[rows]])

    def faults(self, found: Found, records: Records) -> Faults:
        """Every record of a disputed text is at fault, since deleting one of them can overturn the majority."""
        is_disputed = np.isin(records.first_with_text, records.first_with_text[found.rows])
        return Faults((is_disputed & (records.labels != NO_LABEL)).nonzero()[0])


def _votes(records: Records, voters: Array) -> tuple[Array, Array, Array]:
    """Counts the labels that these rows give to each text. The results are indexed by the text's first row.

    They are a row with the commonest label, a row with the next one, and whether the commonest has over half.
    """
    texts = records.first_with_text[voters]
    pairs = texts * len(records.label_names) + records.labels[voters]
    _, firsts, votes = np.unique(pairs, return_index=True, return_counts=True)
    order = np.lexsort((firsts, -votes, texts[firsts]))
    rows, votes, of_text = voters[firsts[order]], votes[order], texts[firsts[order]]
    leads = np.diff(of_text, prepend=-1).nonzero()[0]
    leader, runner_up, most = np.zeros((3, len(records)), np.int64)
    leader[of_text[leads]], most[of_text[leads]] = rows[leads], votes[leads]
    runner_up[of_text[leads]] = rows[np.minimum(leads + 1, len(rows) - 1)]
    return leader, runner_up, 2 * most > np.bincount(texts, minlength=len(records))


class NearDuplicate(CopyRule):
    """Flags a record that is no duplicate, but shares 80% of its three-word runs with an earlier record.

    For example, it flags "The plot is thin, but the actors are good. Tom" after "The plot is thin but the actors are
    good!", since they share 7 of their 8 runs. The share is Jaccard's, and exact. A record of one or two words has to
    have the same words. Such pairs are copies with another signature, date or spelling, and do the harm that copies do.
    In records of several fields or turns, each of those that has two words also has to share 75% of its words with
    its counterpart. So two questions about one passage, or two hypotheses for one premise, are no pair. Where all of
    them have under 30 words, they need the same words in order, since one word is often the point of a sentence pair.

    Keep one of each pair, or keep both on one side of a split.
    """

    name, kind = "near-duplicate", "warning"

    def find(self, batch: Batch) -> Found:
        records, distinct = batch.records, batch.records.distinct
        matches = find_matches(records.texts, records.df, distinct)
        matched = (matches.other != NO_MATCH).nonzero()[0]
        if not records.parts.are_whole_records:
            matched = matched[
                _are_alike_in_each_part(records.parts, distinct[matched], distinct[matches.other[matched]])
            ]
        originals = distinct[matches.other[matched]]

        def detail(at: int) -> str:
            return f"shares {matches.share[matched[at]]:.0%} with {records.place(originals[at])}"

        return Found(distinct[matched], detail, originals=originals, gave_up=note_on_cap(matches))


def _are_alike_in_each_part(parts: Parts, rows: Array, others: Array) -> Array:
    """Parts have no counterparts where two records differ in their number, so there the joined text decides."""

    def words_by_part(row: int) -> list[list[int]]:
        bounds = parts.texts.offsets[parts.offsets[row] : parts.offsets[row + 1] + 1].tolist()
        return [parts.texts.words[start:end].tolist() for start, end in pairwise(bounds)]

    def are_alike(row: int, other: int) -> bool:
        ours, theirs = words_by_part(row), words_by_part(other)
        are_long = max(map(len, ours + theirs)) >= _WORDS_BEYOND_A_SENTENCE
        return len(ours) != len(theirs) or all(
            are_long and len({*one} & {*another}) >= _SHARE_OF_A_PART * len({*one, *another})
            for one, another in zip(ours, theirs, strict=True)
            if one != another and min(len(one), len(another)) >= _FEWEST_WORDS_OF_A_PART
        )

    return np.fromiter(map(are_alike, rows.tolist(), others.tolist()), bool, len(rows))


def note_on_cap(matches: Matches) -> str:
    """What to give as `Found.gave_up`."""
    if not matches.capped:
        return ""
    return f"the search gave up on {plural(matches.capped, 'record')}, so it may have missed some"

"""Rules about records that repeat others."""

import numpy as np

from textvec_cli.checks.facts import Records, first_of_each
from textvec_cli.checks.near_duplicates import NO_MATCH, Matches, find_matches
from textvec_cli.checks.rules.base import CopyRule, Found, Skipped
from textvec_cli.errors import plural
from textvec_cli.model.matrix import NO_LABEL


class Duplicate(CopyRule):
    """Flags a record that has an earlier record's text.

    Copies count twice in training, and flatter a score if they fall on both sides of a split. Against a reference,
    the rates are compared at equal sizes, since a larger corpus has more copies by chance.

    Leave the copies out, as --dedupe does.
    """

    name, kind = "duplicate", "warning"

    def copies_in(self, records: Records) -> Found:
        rows = (records.first_with_text != np.arange(len(records))).nonzero()[0]
        originals = records.first_with_text[rows]
        return Found(rows, lambda at: f"has the text of {records.place(originals[at])}", originals=originals)


class LabelConflict(CopyRule):
    """Flags a record that has an earlier record's text and another label.

    At least one of the two labels is wrong, or the text alone does not decide the label.

    Choose one label for the text.
    """

    name, kind = "label-conflict", "error"

    def copies_in(self, records: Records) -> Found:
        labels, names = records.labels, records.label_names
        if not records.label_counts:
            raise Skipped("the records have no labels")
        labelled = (labels != NO_LABEL).nonzero()[0]
        firsts = labelled[first_of_each(records.first_with_text[labelled])]
        differs = labels[labelled] != labels[firsts]
        rows, originals = labelled[differs], firsts[differs]

        def detail(at: int) -> str:
            ours, theirs = names[labels[rows[at]]], names[labels[originals[at]]]
            return f"is {ours}, but the same text at {records.place(originals[at])} is {theirs}"

        return Found(rows, detail, originals=originals)


class NearDuplicate(CopyRule):
    """Flags a record that is no duplicate, but shares 80% of its three-word runs with an earlier record.

    The share is Jaccard's, and exact. A record of one or two words has to have the same words. Such pairs are copies
    with another signature, date or spelling, and do the harm that copies do.

    Keep one of each pair, or keep both on one side of a split.
    """

    name, kind = "near-duplicate", "warning"

    def copies_in(self, records: Records) -> Found:
        distinct = records.distinct
        matches = find_matches(records.texts, records.df, distinct)
        matched = (matches.other != NO_MATCH).nonzero()[0]
        originals = distinct[matches.other[matched]]

        def detail(at: int) -> str:
            return f"shares {matches.share[matched[at]]:.0%} with {records.place(originals[at])}"

        return Found(distinct[matched], detail, note_on_cap(matches), originals=originals)


def note_on_cap(matches: Matches) -> str:
    if not matches.capped:
        return ""
    return f"the cap on candidates was reached for {plural(matches.capped, 'record')}, so there may be more"

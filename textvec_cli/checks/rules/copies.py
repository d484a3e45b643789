"""Rules about records that repeat others."""

import numpy as np

from textvec_cli.checks.facts import Records, Texts, first_of_each
from textvec_cli.checks.near_duplicates import NO_MATCH, Matches, find_matches
from textvec_cli.checks.rules.base import Batch, CopyRule, Found, Rule, Skipped
from textvec_cli.errors import named, plural
from textvec_cli.model.arrays import Array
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

        return Found(distinct[matched], detail, _note_on_cap(matches), originals=originals)


class Leak(Rule):
    """Flags a record that is a duplicate or a near-duplicate of a record of --holdout.

    A model that is trained on it has seen part of its own test, and its score is too good.

    Leave the record out of the training data.
    """

    name, kind, is_never_excused = "leak", "error", True

    def find(self, batch: Batch) -> Found:
        records, holdout = batch.records, batch.holdout
        if holdout is None:
            raise Skipped(f"it needs {named('holdout')}")
        targets = len(holdout.distinct)
        texts, df = _one_after_the_other(holdout, records)
        matches = find_matches(texts, df, np.append(holdout.distinct, records.distinct + len(holdout)), targets)
        other, share = matches.other[targets:], matches.share[targets:]
        hashes = np.append(holdout.facts["text_hash"][holdout.distinct], records.facts["text_hash"][records.distinct])
        twin = first_of_each(hashes)[targets:]
        is_copy = twin < targets
        other[is_copy] = twin[is_copy]
        rows = np.isin(records.first_with_text, records.distinct[other != NO_MATCH]).nonzero()[0]

        def detail(at: int) -> str:
            text = records.distinct.searchsorted(records.first_with_text[rows[at]])
            row = holdout.distinct[other[text]]
            likeness = "has the text of" if is_copy[text] else f"shares {share[text]:.0%} with"
            name, place = holdout.names.id(row), holdout.place(row)
            return f"{likeness} {place}" + ("" if name in place else f" (id {name})")

        return Found(rows, detail, _note_on_cap(matches))


def _one_after_the_other(first: Records, second: Records) -> tuple[Texts, Array]:
    """Concatenates the texts of two corpora under one set of word ids, and returns them with each word's df."""
    id_of = {word: number for number, word in enumerate(second.texts.spellings)}
    new_ids = np.array([id_of.setdefault(word, len(id_of)) for word in first.texts.spellings], np.int32)
    df = np.append(second.df, np.zeros(len(id_of) - len(second.df), np.int64))
    df[new_ids] += first.df
    words = np.concatenate([new_ids.take(first.texts.words), second.texts.words])
    return Texts(
        words, np.append(first.texts.offsets[:-1], second.texts.offsets + len(first.texts.words)), list(id_of)
    ), df


def _note_on_cap(matches: Matches) -> str:
    if not matches.capped:
        return ""
    return f"the cap on candidates was reached for {plural(matches.capped, 'record')}, so there may be more"

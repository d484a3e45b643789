"""The rule that compares the records with held-out ones."""

import numpy as np

from textvec_cli.checks.facts import Records, Texts, first_of_each
from textvec_cli.checks.near_duplicates import NO_MATCH, find_matches
from textvec_cli.checks.rules.base import Batch, Found, Rule, Skipped
from textvec_cli.checks.rules.copies import note_on_cap
from textvec_cli.errors import named
from textvec_cli.model.arrays import Array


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

        return Found(rows, detail, note_on_cap(matches))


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

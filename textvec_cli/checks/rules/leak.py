"""The rule that compares the records with held-out ones."""

import numpy as np

from textvec_cli.checks.contained import find_contained
from textvec_cli.checks.facts import Records, Texts, first_of_each
from textvec_cli.checks.near_duplicates import NO_MATCH, find_matches
from textvec_cli.checks.rules.base import Batch, Found, Rule, Skipped
from textvec_cli.checks.rules.copies import note_on_cap
from textvec_cli.errors import named, plural
from textvec_cli.model.arrays import Array


class Leak(Rule):
    """Flags a record that holds a text of --holdout, or is a duplicate or a near-duplicate of one of its records.

    A record holds a held-out field or turn if it has 70% of its eight-word runs. For example, a chat that asks a test
    question and then answers it is a leak. System turns do not count, and nor do the runs that five or more held-out
    records share, which are a template. A field with under six runs left has to equal a whole field or turn, and to
    have six words. A field with under six words outside the template, such as a filled form, has to be there in full.
    A model that is trained on a leak has seen part of its own test, and its score is too good.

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
        hashes = np.append(holdout.facts["copy_hash"][holdout.distinct], records.facts["copy_hash"][records.distinct])
        twin = first_of_each(hashes)[targets:]
        is_copy = twin < targets
        other[is_copy] = twin[is_copy]
        contained = find_contained(records, holdout)
        leaks = (other != NO_MATCH) | (contained.part[records.distinct] != NO_MATCH)
        rows = np.isin(records.first_with_text, records.distinct[leaks]).nonzero()[0]

        def detail(at: int) -> str:
            text = records.distinct.searchsorted(records.first_with_text[rows[at]])
            if other[text] != NO_MATCH:
                row = holdout.distinct[other[text]]
                likeness = "has the text of" if is_copy[text] else f"shares {share[text]:.0%} with"
            else:
                part = contained.part[first := records.distinct[text]]
                row = holdout.parts.rows[part]
                is_whole = holdout.parts.offsets[row + 1] - holdout.parts.offsets[row] == 1
                likeness = f"holds {contained.share[first]:.0%} of" + ("" if is_whole else " a field or turn of")
            name, place = holdout.names.id(row), holdout.place(row)
            return f"{likeness} {place}" + ("" if name in place else f" (id {name})")

        too_short = f"{plural(contained.too_short, 'held-out record')} too short to find inside others"
        return Found(rows, detail, too_short if contained.too_short else "", gave_up=note_on_cap(matches))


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

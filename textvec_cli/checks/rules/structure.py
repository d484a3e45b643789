"""Rules about a record's parts: whether it can be read, and has an id of its own and a text."""

from collections.abc import Sequence

import numpy as np

from textvec_cli.checks.baseline import Baseline, Kinds, Rate
from textvec_cli.checks.facts import Parts, Records, field_in_words
from textvec_cli.checks.rules.base import Batch, Found, Judged, Rule, excessive_kinds, highest_rate
from textvec_cli.corpus.parts import is_named_as_prose
from textvec_cli.model.arrays import Array

_MOST_WORDS_OF_A_NOTE = 8
_IN_GENERAL = ""  # beside the fields' names: the kind of the records that have no text at all, or a blank turn


class Broken(Rule):
    """Flags a record that cannot be parsed or decoded.

    An example is a line of JSON that was cut in the middle. Other commands stop at such a record,
    and other programs may lose it without a word. No other rule sees it.

    Mend the line. If the whole file has another encoding, name it with --encoding.
    """

    name, kind, is_never_excused = "broken", "error", True

    def find(self, batch: Batch) -> Found:
        """These records have no rows, so the numbers are places in `records.broken`."""
        broken = batch.records.broken
        return Found(np.arange(len(broken)), lambda at: broken[at].cause)


class DuplicateId(Rule):
    """Flags a record that has an earlier record's id.

    For example, two files that each count from 1 were joined. A join on the id then gives one record the other's
    label, or keeps only one of them. But some tables count anew for each source or year, and have a field for that. So
    if over half of the ids are repeats, and one or two other fields of strings tell them apart far better than chance,
    those fields are taken as part of the id, and the report says so. An id that --id-field names always stands alone.

    Give each record an id of its own.
    """

    name, kind, is_never_excused = "duplicate-id", "error", True

    def find(self, batch: Batch) -> Found:
        records = batch.records
        rows = (records.first_with_id != records.in_input).nonzero()[0]
        return Found(rows, lambda at: f"has the id of {records.names.place(records.first_with_id[rows[at]])}")


class Empty(Rule):
    """Flags a record whose text is blank, null or missing, or that has such a field or turn.

    An example is {"question": "Why?", "answer": ""}. A turn that calls a tool may be blank. If over half of the records
    leave one of several fields empty, it is taken to be optional, and the report gives that share. Many instructions
    need no input, so for an input or a context beside an instruction, over a tenth is enough, in twenty records or
    more. That also holds for a side note, such as a speaker's job: a field that usually has up to eight words, and half
    as many as another field at most, unless it has a name such as answer or title. Against a reference, each field is
    judged by itself. Many at once often mean that a field was renamed, or that a download failed.

    Fetch the text again, or leave the record out.
    """

    name, kind = "empty", "warning"

    def find(self, batch: Batch) -> Found:
        records, reference = batch.records, batch.reference
        lacking = _lacking(records)
        shares = {name: each.sum() / max(len(records), 1) for name, each in lacking.items()}
        usual = shares
        if reference and (known := _empty_by_field(reference)):
            usual = shares | {name: count / reference.records for name, count in known.items()}
        optional = [name for name in lacking if len(usual) > 1 and usual[name] > _most_empty(name, records)]
        found = _empty_in(records, {name: each for name, each in lacking.items() if name not in optional}, optional)
        found.note = "; ".join(
            f"{field_in_words(name)} is empty in {shares[name]:.0%}, so it is taken as optional" for name in optional
        )
        return found

    def rate_in(self, records: Records) -> Rate:
        counts = {name: int(each.sum()) for name, each in _lacking(records).items()}
        if len(counts) > 1:
            counts[_IN_GENERAL] = len(_empty_in(records, {}).rows)
        return Rate(super().rate_in(records).count, Kinds(counts if len(counts) > 1 else {}))

    def judge_against(self, found: Found, records: Records, reference: Baseline) -> Judged:
        usual = reference.rules[self.name].kinds
        if usual.counts.keys().isdisjoint(records.is_filled):
            return super().judge_against(found, records, reference)
        # A field that no record has filled was not even read.
        lacking = dict.fromkeys(_empty_by_field(reference), np.ones(len(records), bool)) | _lacking(records)
        counts = {name: int(each.sum()) for name, each in lacking.items() if name in usual.counts}
        counts[_IN_GENERAL] = len(_empty_in(records, {}).rows)
        if not (excessive := excessive_kinds(counts, len(records), usual, reference.records)):
            return Judged(found, False, reference.rules[self.name].count / reference.records)
        found = _empty_in(records, {name: each for name, each in lacking.items() if name in excessive})
        return Judged(found, True, highest_rate(excessive, usual, reference.records))


def _most_empty(name: str, records: Records) -> float:
    """The share of records that may leave a field empty before it counts as optional."""
    adds_to_an_instruction = name.rpartition(".")[2] in ("input", "context") and "instruction" in records.is_filled
    return 0.1 if len(records) >= 20 and (adds_to_an_instruction or _is_a_side_note(name, records.parts)) else 0.5


def _is_a_side_note(name: str, parts: Parts) -> bool:
    """Whether a field has only a few words beside a longer one, as a speaker's job has beside the speech."""
    if is_named_as_prose(name):
        return False
    lengths = {field: parts.texts.lengths[parts.of_field(code)] for code, field in enumerate(parts.fields)}
    usual = {field: float(np.median(each[each > 0])) for field, each in lengths.items() if each.any()}
    return name in usual and usual[name] <= min(_MOST_WORDS_OF_A_NOTE, max(usual.values()) / 2)


def _lacking(records: Records) -> dict[str, Array]:
    return {name: ~is_filled for name, is_filled in records.is_filled.items()}


def _empty_by_field(reference: Baseline) -> dict[str, int]:
    counts = reference.rules[Empty.name].kinds.counts if Empty.name in reference.rules else {}
    return {name: count for name, count in counts.items() if name != _IN_GENERAL}


def _empty_in(records: Records, lacking: dict[str, Array], optional: Sequence[str] = ()) -> Found:
    """The records that have no text at all, have a blank turn, or lack one of these fields."""
    is_blank, turns = records.facts["is_blank"], records.marks.get(Empty.name)
    of_turn = {int(row): words for row, field, words in zip(*turns or (), strict=True) if field not in optional}
    lacking = lacking if len(records.is_filled.keys() | lacking.keys()) > 1 else {}
    is_flagged = np.logical_or.reduce([is_blank, *lacking.values()])
    is_flagged[list(of_turn)] = True
    rows = is_flagged.nonzero()[0]

    def detail(at: int) -> str:
        row = int(rows[at])
        names = [field_in_words(name) for name, each in lacking.items() if each[row]]
        return "has no text" if is_blank[row] else f"has no {' or '.join(names)}" if names else of_turn[row]

    return Found(rows, detail)

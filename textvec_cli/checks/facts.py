"""A corpus as the rules see it: an array for each thing that is known of every record."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import xxhash

from textvec_cli.model.arrays import Array, offsets_of, ranges, row_groups, sizes_of
from textvec_cli.model.rows import Rows, count
from textvec_cli.model.strings import Spans, unpack

_WORDS_AT_A_TIME = 1 << 16  # so that the arrays of a group stay in the processor's cache
MOST_RECORDS_AT_A_TIME = 1 << 12

#: What is known of a record apart from its words.
FACTS = np.dtype(
    [
        ("text_hash", np.uint64),
        ("record_hash", np.uint64),  # of all that is checked but the id and the label; for one text, its text hash
        ("copy_hash", np.uint64),  # of the text without system turns and fields that hardly vary
        ("label", np.int32),  # a place in the label names, or NO_LABEL
        ("characters", np.int32),
        ("bytes", np.int32),
        ("spaces", np.int32),
        ("is_blank", bool),
        ("is_finished", bool),  # it ends as a sentence does
        ("trails_off", bool),  # it ends in an ellipsis
    ]
)


class Marks(NamedTuple):
    """What a `TextRule` found. A row is listed once for each kind of thing that it holds, such as each HTML tag."""

    rows: Array
    kinds: list[str]
    evidence: list[str]

    def take(self, chosen: Array) -> Marks:
        places = chosen.tolist()
        return Marks(self.rows[chosen], [self.kinds[at] for at in places], [self.evidence[at] for at in places])


class Broken(NamedTuple):
    file: str
    number: int
    cause: str


@dataclass
class Names:
    """The id and the place of each record of the input. As Python strings, millions would outweigh their words."""

    ids: Spans
    files: list[str]
    file_of: Array
    numbers: Array  # the line, or the record's number where the format has no lines

    def id(self, record: int) -> str:
        start = int(self.ids.starts[record])
        return unpack(self.ids.buffer[start : start + int(self.ids.sizes[record]) + 1])[0]

    def place(self, record: int) -> str:
        return f"{self.files[self.file_of[record]]}:{self.numbers[record]}"


@dataclass
class Texts:
    """Records as word ids. Record i is `words[offsets[i]:offsets[i + 1]]`."""

    words: Array
    offsets: Array
    spellings: list[str]  # by word id

    @cached_property
    def lengths(self) -> Array:
        return sizes_of(self.offsets)

    @cached_property
    def word_hashes(self) -> Array:
        """A hash of each word, by word id. Unlike a word's id, its hash is the same in every corpus."""
        return np.fromiter(
            map(xxhash.xxh3_64_intdigest, map(str.encode, self.spellings)), np.uint64, len(self.spellings)
        )

    def of(self, rows: Array) -> tuple[Array, Array]:
        """The words of these records, end to end, and their offsets."""
        lengths = self.lengths[rows]
        offsets, starts = offsets_of(lengths), self.offsets[rows]
        if len(rows) and np.array_equal(starts - starts[0], offsets[:-1]):  # they lie end to end already
            return self.words[starts[0] : starts[0] + offsets[-1]], offsets
        return self.words.take(ranges(starts, lengths)), offsets

    def in_groups(self, rows: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Yields (rows, word ids, offsets) for a few of these rows at a time."""
        for first, last in row_groups(offsets_of(self.lengths[rows]), _WORDS_AT_A_TIME, MOST_RECORDS_AT_A_TIME):
            yield rows[first:last], *self.of(rows[first:last])

    def bags(self, rows: Array) -> Iterator[tuple[Array, Rows]]:
        for some, words, offsets in self.in_groups(rows):
            yield some, count(words, offsets, sizes_of(offsets))

    def spelled(self, words: Array) -> str:
        return " ".join(map(self.spellings.__getitem__, words.tolist()))


@dataclass
class Parts:
    """The fields and turns whose words make up the records' texts. In most corpora, a record is one part."""

    texts: Texts  # the records' words, cut at each part
    offsets: Array  # record i has the parts from offsets[i] up to offsets[i + 1]
    facts: Array  # of each part, where a record has several. Its label is the place of its field in `fields`
    fields: list[str]

    @cached_property
    def rows(self) -> Array:
        """The record of each part."""
        return np.arange(len(self.offsets) - 1).repeat(sizes_of(self.offsets))

    @cached_property
    def are_whole_records(self) -> bool:
        return not (sizes_of(self.offsets) > 1).any()

    def of_field(self, code: int) -> Array:
        chosen: Array = (self.facts["label"] == code).nonzero()[0]
        return chosen

    def of_rows(self, rows: Array) -> Array:
        return ranges(self.offsets[rows], sizes_of(self.offsets)[rows])


@dataclass
class Records:
    """A row for each record that could be read. Under `--new-only`, the rows are only some of the input's records."""

    facts: Array
    texts: Texts
    df: Array  # by word id: how many of the input's records hold it
    label_names: list[str]
    marks: dict[str, Marks]  # by rule
    broken: list[Broken]
    names: Names
    in_input: Array  # each row's index among all the input's records, by which `names` is indexed
    first_with_id: Array  # for each row, the first of the input's records that has its id
    parts: Parts
    is_filled: dict[str, Array]  # for each text field, which rows have text in it
    remarks: list[str]  # on how the corpus was read, for the report

    def __len__(self) -> int:
        return len(self.facts)

    @property
    def labels(self) -> Array:
        return self.facts["label"]

    @cached_property
    def label_counts(self) -> dict[str, int]:
        counts = np.bincount(self.labels[self.labels >= 0], minlength=len(self.label_names)).tolist()
        return {name: number for name, number in sorted(zip(self.label_names, counts, strict=True)) if number}

    @cached_property
    def first_with_text(self) -> Array:
        """For each row, the first row with its text. Blank texts are not copies of one another."""
        return np.where(self.facts["is_blank"], np.arange(len(self)), first_of_each(self.facts["copy_hash"]))

    @cached_property
    def distinct(self) -> Array:
        """The first row of each text that is not blank."""
        rows: Array = ((self.first_with_text == np.arange(len(self))) & ~self.facts["is_blank"]).nonzero()[0]
        return rows

    def place(self, row: int) -> str:
        return self.names.place(self.in_input[row])

    def take(self, rows: Array) -> Records:
        new_row = np.full(len(self), -1)
        new_row[rows] = np.arange(len(rows))
        marks = {
            rule: each._replace(rows=new_row[each.rows]).take((new_row[each.rows] >= 0).nonzero()[0])
            for rule, each in self.marks.items()
        }
        texts = Texts(*self.texts.of(rows), self.texts.spellings)
        theirs, old = self.parts.of_rows(rows), self.parts
        parts = Parts(
            replace(texts, offsets=offsets_of(old.texts.lengths[theirs])),
            offsets_of(sizes_of(old.offsets)[rows]),
            old.facts[theirs] if len(old.facts) else old.facts,
            old.fields,
        )
        is_filled = {name: each[rows] for name, each in self.is_filled.items()}
        by_row = {name: getattr(self, name)[rows] for name in ("facts", "in_input", "first_with_id")}
        return replace(self, texts=texts, marks=marks, parts=parts, is_filled=is_filled, **by_row)


def field_in_words(name: str) -> str:
    """The fields of a table with no header have numbers, which say nothing by themselves."""
    return f"column {name}" if name.isdigit() else name


def first_of_each(values: Array) -> Array:
    """For each value, where it first occurs: [7, 3, 7] gives [0, 1, 0]."""
    _, firsts, which = np.unique(values, return_index=True, return_inverse=True)
    found: Array = firsts[which]
    return found

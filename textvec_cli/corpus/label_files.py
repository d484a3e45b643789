"""Labels and fields from a file of their own: a table joined on id, or a label a line."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple

from textvec_cli.corpus.corpus import Corpus
from textvec_cli.corpus.files.sources import Source, split_suffixes
from textvec_cli.corpus.formats import read_records
from textvec_cli.corpus.record_files import label_converter
from textvec_cli.corpus.records import NESTED, as_labels, as_names, broken_record, column, no_such_field
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError, plural, some, spelled, warn
from textvec_cli.options.reading import FORMAT_BY_SUFFIX
from textvec_cli.text.unicode import folded

Values = list[str | None]
#: For each document, its label and named fields from the file, or None if the file has no line for it.
Labels = list[tuple[str | None, ...] | None]


def _stem(path: str) -> str:
    return split_suffixes(os.path.basename(path))[0]


# A table may name a file by its path, by its name, or by its name without the suffix.
_ID_SPELLINGS: tuple[Callable[[str], str], ...] = (str, os.path.basename, _stem)


class FileOrder(NamedTuple):
    """The corpus's files, in the order in which they are read."""

    names: list[str]
    numeric: list[int]  # their places in `names`, in the order that puts 2 before 10
    are_documents: bool  # or else each holds records

    @classmethod
    def of(cls, corpus: Corpus) -> FileOrder:
        """Only the files inside a folder have an order that the user did not give."""
        keys = [
            (number, _numeric_key(file.name)) for number, files in enumerate(corpus.files_by_corpus) for file in files
        ]
        numeric = sorted(range(len(keys)), key=keys.__getitem__)
        return cls([file.name for file in corpus.files], numeric, corpus.formats == {"text"})


class LabelFile:
    def __init__(self, source: Source, reading: Reading, corpus: Corpus) -> None:
        self.source, self._reading, self._files = source, reading, FileOrder.of(corpus)
        file_format = FORMAT_BY_SUFFIX.get(source.suffix, "lines")
        label_field = reading.label_name
        # The reader finds a table's header by its text fields, which here are those that are asked for.
        asked_for = (label_field, *reading.named_fields)
        blocks = read_records(file_format, source, replace(reading, text_field=asked_for, header=True))
        self._blocks = [block.parse() for block in blocks]
        for records in self._blocks:
            if records.broken:
                raise broken_record(str(source), *records.broken[0], "Mend it.")
        self.fields = list(dict.fromkeys(name for records in self._blocks for name in records.columns))
        self.is_table = file_format != "lines"
        fields = [name for name in reading.named_fields if self.is_table and self._has(name)]
        self.has_labels = not (self.is_table and fields) or self._has(label_field)
        #: What each value of a line is.
        self.names = ["label"] * self.has_labels + fields
        columns = [label_field if self.is_table else "text"] * self.has_labels + fields
        self._labels: Labels = list(zip(*(self._column(name, "label_field") for name in columns), strict=True))
        others = [name for name in self.fields if self.is_table and folded(name) != folded(label_field)]
        asked = [name for name in others if folded(name) == folded(reading.id_field or "")]
        self._keys = {name: self._column(name, "id_field") for name in asked or others}
        self.joined_on: str | None = None

    def labels_for(self, ids: Sequence[str]) -> Labels:
        """The label of each document. It takes all the ids, since a few may fit the file by chance."""
        if not ids:
            return []
        if self._keys:  # pandas writes whole numbers as `1.0` in a column that has gaps
            known = {spell(each) for spell in _ID_SPELLINGS for each in ids}
            self._keys = {name: _without_decimals(keys, known) for name, keys in self._keys.items()}
        labels = self._by_best_column(ids) if self._keys else None if self.is_table else self._by_first_word(ids)
        if labels is None:
            return self._by_position(len(ids))
        if lacking := sum(line is None or (self.has_labels and line[0] is None) for line in labels):
            warn(f"{self.source} has no {'label' if self.has_labels else 'line'} for {plural(lacking, 'document')}.")
        return labels

    def _has(self, name: str) -> bool:
        return any(column(records.columns, name) is not None for records in self._blocks)

    def _column(self, name: str, option: str) -> Values:
        columns = [(column(records.columns, name), records) for records in self._blocks]
        if all(values is None for values, _ in columns):
            raise no_such_field(str(self.source), option, name, self.fields)
        found: Values = []
        is_the_label = name == self._reading.label_name
        for values, records in columns:
            convert = label_converter(records, is_the_label) if option == "label_field" else as_names
            found += convert(values) if values else [None] * len(records.numbers)
        return [None if each is NESTED else each for each in found]

    def _by_position(self, documents: int) -> Labels:
        if documents != len(self._labels):
            raise TextvecError(
                f"{self.source} has {plural(len(self._labels), 'label')} for {plural(documents, 'document')}. "
                "Give one for each, in order, or a table with an id column."
            )
        names, numeric, are_documents = self._files
        moved = next((place for place, other in enumerate(numeric) if place != other), None)
        if moved is None or self._reading.label_order == "path":
            return self._labels
        if self._reading.label_order == "numeric" and are_documents:
            return [label for _, label in sorted(zip(numeric, self._labels, strict=True))]
        by_path, by_number = spelled(label_order="path"), spelled(label_order="numeric")
        otherwise = f"use {by_number}" if are_documents else "give the files one by one, in that order"
        raise TextvecError(
            f"{self.source} has its labels in order, but the files have two: {names[moved]} comes before "
            f"{names[numeric[moved]]} by path, and after it by number. For the first, use {by_path}. "
            f"For the second, {otherwise}."
        )

    def _by_first_word(self, ids: Sequence[str]) -> Labels | None:
        """For lines such as `a.txt pos`. None if each line is just a label."""
        lines = [line[0] for line in self._labels if line and line[0]]
        pairs = [line.split(None, 1) for line in lines]
        label_of: dict[str, tuple[str | None, ...]] = {pair[0]: (pair[1],) for pair in pairs if len(pair) == 2}
        if lines and len(label_of) == len(lines) and label_of.keys() <= set(ids):
            self.joined_on = "the first word"
            return list(map(label_of.get, ids))
        # Numbers do not count as names without a suffix, since a label may be `2 stars`.
        names = {*ids, *map(os.path.basename, ids), *filterfalse(str.isdigit, map(_stem, ids))}
        starts = {
            part.rstrip(":=") for line in lines for part in (line.split()[0], line.rpartition(" ")[0]) if part != line
        }
        names_files = 2 * len(starts & names) >= len(lines) > 0
        has_columns = len(set(lines)) == len(lines) > 1 and any(all(mark in line for line in lines) for mark in ",;\t|")
        if names_files or has_columns:
            raise TextvecError(
                f"{self.source}: this looks like a table, but not every line starts with the id of a document of its "
                f"own, such as {ids[0]}. Mend the ids, or give it a header and the suffix .csv or .tsv."
            )
        return None

    def _by_best_column(self, ids: Sequence[str]) -> Labels:
        """Joins on the column that holds the most ids. Whole names are surer than names without their suffix."""
        keys = {spell: list(map(spell, ids)) for spell in _ID_SPELLINGS}
        ways = [(name, spell) for spell in keys for name in sorted(self._keys, key=lambda name: folded(name) != "id")]
        matches = {(name, spell): len(set(keys[spell]).intersection(self._keys[name])) for name, spell in ways}
        if not (ways := [way for way in ways if matches[way]]):
            raise TextvecError(
                f"{self.source}: no id of the documents, such as {ids[0]}, is in its columns "
                f"({some(self._keys)}). Add a column of ids, or give a file of a label a line."
            )
        surest = [way for way in ways if way[1] is not _stem] or ways
        name, spell = best = max(surest, key=matches.__getitem__)
        labels = self._joined(name, keys[spell], ids)
        rivals = [
            way for way in ways if matches[way] > matches[best] or (way in surest and matches[way] == matches[best])
        ]
        for rival, spell in sorted(rivals, key=matches.__getitem__):
            theirs = self._joined(rival, keys[spell], ids)
            if any(label not in (None, (None,), other) for label, other in zip(labels, theirs, strict=True)):
                raise TextvecError(
                    f"{self.source}: the columns {name} and {rival} both hold ids, and give different labels. "
                    f"Remove one, or name the right one, as in {spelled(id_field=name)}."
                )
            name, labels = (name, labels) if theirs == labels else (rival, theirs)
        self.joined_on = name
        return labels

    def _joined(self, name: str, keys: list[str], ids: Sequence[str]) -> Labels:
        label_of: dict[str, tuple[str | None, ...] | None] = {}
        for key, label in zip(self._keys[name], self._labels, strict=True):
            if key is not None and label_of.setdefault(key, label) != label:
                differing = zip(self.names, label_of[key] or (), label or (), strict=True)
                what, one, other = next(each for each in differing if each[1] != each[2])
                kind = "labels" if what == "label" else f"values of {what}"
                raise TextvecError(f"{self.source}: {key} has two {kind}, {one} and {other}. Keep one.")
        id_of: dict[str, str] = {}
        for key, document in zip(keys, ids, strict=True):
            if key in label_of and id_of.setdefault(key, document) != document:  # one name in two folders
                raise TextvecError(
                    f"{self.source}: {key} could mean {id_of[key]} or {document}. Give whole ids in the table."
                )
        return list(map(label_of.get, keys))


def _without_decimals(keys: Values, ids: set[str]) -> Values:
    return [key if key in ids else plain for key, plain in zip(keys, as_labels(keys), strict=True)]


def _numeric_key(name: str) -> list[str | int]:
    """Sorts `2.txt` before `10.txt`, and otherwise as paths sort."""
    parts: list[str | int] = []
    for text, digits in re.findall(r"([^0-9]*)([0-9]*)", name):
        parts += (text + "0", int(digits)) if digits else (text, -1)
    return parts

"""Labels from a file of their own: a table joined on id, or a label a line."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from textvec_cli.corpus.fields import label_converter
from textvec_cli.corpus.formats import FORMAT_BY_SUFFIX, READERS
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.records import broken_record, column, folded, no_such_field
from textvec_cli.corpus.sources import Source, split_suffixes
from textvec_cli.corpus.values import NESTED, as_names
from textvec_cli.errors import TextvecError, plural, some, warn

# A table may name a file by its path, by its name, or by its name without the suffix.
_ID_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    os.path.basename,
    lambda path: split_suffixes(os.path.basename(path))[0],
)


class LabelFile:
    def __init__(self, source: Source, reading: Reading) -> None:
        self.source = source
        file_format = FORMAT_BY_SUFFIX.get(source.suffix, "lines")
        label_field = reading.label_name
        # The reader finds a table's header by its text field, which here is the label.
        blocks = READERS[file_format](source, replace(reading, text_field=(label_field,), header=True))
        self._blocks = [block.parse() for block in blocks]
        for records in self._blocks:
            if records.broken:
                raise broken_record(str(source), *records.broken[0], "Mend it.")
        self._fields = list(dict.fromkeys(name for records in self._blocks for name in records.columns))
        self.is_table = file_format != "lines"
        self._labels = self._column(label_field if self.is_table else "text", "--label-field")
        if not self.is_table:
            self._refuse_a_table_as_lines()
        others = [name for name in self._fields if self.is_table and folded(name) != folded(label_field)]
        asked = [name for name in others if folded(name) == folded(reading.id_field or "")]
        self._keys = {name: self._column(name, "--id-field") for name in asked or others}
        self._by_id: dict[str, str | None] = {}
        self._id_of_key: dict[str, str] = {}
        self._example = ""
        self._spell_id = _ID_SPELLINGS[0]
        self._documents = self._unlabelled = 0
        self.joined_on: str | None = None

    def labels_for(self, ids: Sequence[str]) -> list[str | None]:
        """The labels of the next documents, which have these ids."""
        self._documents += len(ids)
        if not self._keys:
            labels = self._labels[self._documents - len(ids) : self._documents]
            return labels + [None] * (len(ids) - len(labels))
        if ids and self.joined_on is None:  # until then, no document was in the table
            self._example = self._example or ids[0]
            self._try_to_join(ids)
        self._require_distinct_keys(ids)
        labels = [self._by_id.get(self._spell_id(name)) for name in ids]
        self._unlabelled += labels.count(None)
        return labels

    def finish(self) -> None:
        if not self._keys and self._documents != len(self._labels):
            raise TextvecError(
                f"{self.source} has {plural(len(self._labels), 'label')} for {plural(self._documents, 'document')}. "
                "Give one for each, in order, or a table with an id column."
            )
        if self._example and self.joined_on is None:
            raise TextvecError(
                f"{self.source}: no id of the documents, such as {self._example}, is in its columns "
                f"({some(self._keys)}). Add a column of ids, or give a file of a label a line."
            )
        if self._unlabelled:
            warn(f"{self.source} has no label for {plural(self._unlabelled, 'document')}.")

    def _column(self, name: str, flag: str) -> list[str | None]:
        columns = [(column(records.columns, name), records) for records in self._blocks]
        if all(values is None for values, _ in columns):
            raise no_such_field(str(self.source), flag, name, self._fields)
        found: list[str | None] = []
        for values, records in columns:
            convert = label_converter(records) if flag == "--label-field" else as_names
            found += convert(values) if values else [None] * len(records.numbers)
        return [None if each is NESTED else each for each in found]

    def _refuse_a_table_as_lines(self) -> None:
        lines = [line for line in self._labels if line]
        if len(set(lines)) == len(lines) > 1 and any(all(mark in line for line in lines) for mark in ",;\t"):
            raise TextvecError(
                f"{self.source}: this looks like a table, but is read as a label a line. "
                "Give it a header and the suffix .csv or .tsv."
            )

    def _require_distinct_keys(self, ids: Sequence[str]) -> None:
        """Documents in two folders may have one file name."""
        for name in ids:
            key = self._spell_id(name)
            if key in self._by_id and self._id_of_key.setdefault(key, name) != name:
                raise TextvecError(
                    f"{self.source}: {key} could mean {self._id_of_key[key]} or {name}. Give whole ids in the table."
                )

    def _try_to_join(self, ids: Sequence[str]) -> None:
        """Joins on `id` if that holds any of these ids, else on the column that holds the most."""
        ways = [(name, spell) for spell in _ID_SPELLINGS for name in self._keys]
        matches = {(name, spell): len(set(map(spell, ids)).intersection(self._keys[name])) for name, spell in ways}
        if not (possible := [way for way in ways if matches[way]]):
            return
        self.joined_on, self._spell_id = max(possible, key=lambda way: (folded(way[0]) == "id", matches[way]))
        for key, label in zip(self._keys[self.joined_on], self._labels, strict=True):
            if key is not None and self._by_id.setdefault(key, label) != label:
                raise TextvecError(f"{self.source}: {key} has two labels, {self._by_id[key]} and {label}. Keep one.")

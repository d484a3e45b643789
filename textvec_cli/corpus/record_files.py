"""Files of records: from one file to its shards, and from records to documents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

from textvec_cli.corpus.documents import Column, Documents, Notes, Shard
from textvec_cli.corpus.files.folders import File
from textvec_cli.corpus.files.sources import Source
from textvec_cli.corpus.formats import read_records
from textvec_cli.corpus.path_labels import add_folder_fields, folder_fields
from textvec_cli.corpus.records import (
    NESTED,
    LazyColumns,
    RecordBlock,
    Records,
    as_labels,
    as_labels_joining_lists,
    as_names,
    as_texts,
    as_texts_joining_lists,
    broken_record,
    cells_as_labels,
    cells_as_texts,
    column,
    joined_texts,
    readable_columns,
    text_passed_over,
)
from textvec_cli.corpus.settings import Reading
from textvec_cli.corpus.text_field import (
    IN_A_LIST,
    choose_text_fields,
    fields_with_values,
    may_lack_a_header,
    texts_by_field,
)
from textvec_cli.errors import TextvecError, spelled
from textvec_cli.text.unicode import folded
lazy from textvec_cli.corpus.originals import Original, Originals
lazy from textvec_cli.corpus.parts import (
    Steady,
    fields_like_labels,
    other_fields,
    parts_of,
    prose_fields,
    steady_values,
)

Converter = Callable[[Sequence[Any]], list[Any]]


@dataclass(frozen=True)
class Fields:
    """How to read the records of one file."""

    place: str  # the file, in messages
    name: str  # and in ids
    reading: Reading
    text: tuple[str, ...]
    id_prefix: str = ""
    file_label: str | None = None
    #: If the text field was chosen for the user: the fields that had values in the records that it was chosen by.
    weighed: frozenset[str] | None = None
    is_all_prose: bool = False  # then prose in a field that was not weighed is taken too
    steady: Steady = field(default_factory=dict)
    like_labels: tuple[str, ...] = ()

    def documents(self, records: Records) -> Documents:
        reading, notes = self.reading, Notes(fields=dict.fromkeys(map(str, records.columns)))
        notes.left_out += records.left_out
        notes.origins = dict.fromkeys(filter(None, [records.origin]))
        notes.passed_over = {(name, outer) for name in self.text if (outer := text_passed_over(records.columns, name))}
        text_fields = self._text_fields_in(records)
        notes.text_fields, notes.like_labels = dict.fromkeys(text_fields), dict.fromkeys(self.like_labels)

        def read(name: str, convert: Converter) -> list[Any]:
            if (found := column(records.columns, name)) is None:
                return [None] * len(records.numbers)
            notes.found.add(name)
            return convert(found)

        def read_names(name: str, convert: Converter) -> list[str | None]:
            found = read(name, convert)
            if NESTED not in found:
                return found
            notes.nested.add(name)
            return [None if each is NESTED else each for each in found]

        parts = [read(name, self._text_converter(records)) for name in text_fields]
        texts = parts[0] if len(parts) == 1 else list(map(joined_texts, zip(*parts, strict=True)))
        ids = read_names(reading.id_name, as_names)
        labels = own_labels = read_names(reading.label_name, label_converter(records, joins_lists=True))
        if reading.label_from:
            labels = [self.file_label] * len(labels)
        elif self.file_label is not None:
            labels = [self.file_label if label is None else label for label in labels]
        documents = Documents(texts, self._ids(ids, records.numbers), labels, records.size, notes)
        add_folder_fields(documents, [self.name] * len(texts), reading)
        for name in reading.named_fields:
            if column(records.columns, name) is not None:
                documents.add_field(name, read_names(name, label_converter(records)))
        if reading.with_places:
            documents.columns |= {Column.FILE: [self.place] * len(texts), Column.NUMBER: list(records.numbers)}
        if reading.with_own_fields and not records.is_utf8:
            documents.columns[Column.RECORD] = self._originals(records, text_fields, own_labels)

        if reading.with_parts and not records.is_utf8:
            documents.columns.update(other_fields(records, text_fields, reading).items())
            if by_part := parts_of(records, text_fields, self.steady):
                documents.columns[Column.PARTS] = by_part

        broken = records.broken
        if NESTED in texts:
            nested = next(name for name, values in zip(text_fields, parts, strict=True) if NESTED in values)
            cause = (
                f"{nested} is a list or an object, not a string (a.b names a nested field; from pandas, write "
                f"orient='records'; to join a list's texts, use {spelled(text_field=nested)})"
            )
            broken = broken + [
                (number, cause) for number, text in zip(records.numbers, texts, strict=True) if text is NESTED
            ]
            documents = documents.kept([text is not NESTED for text in texts])
        self._note_broken(sorted(broken), documents)
        if missing := texts.count(None):
            notes.without_text = missing
            documents.texts = [text or b"" for text in documents.texts]
        return documents

    def _originals(self, records: Records, text_fields: tuple[str, ...], labels: list[str | None]) -> list[Any]:
        of_folders = folder_fields(self.name.rpartition("/")[0])
        block = Originals(replace(records, columns={}), text_fields, labels, bool(self.id_prefix), of_folders)
        return [Original(block, row) for row in range(len(labels))]

    def _text_fields_in(self, records: Records) -> tuple[str, ...]:
        """The fields were chosen by the first records. These may have text in others."""
        if self.weighed is None:
            return self.text
        late = LazyColumns([name for name in records.columns if name not in self.weighed], records.columns.__getitem__)
        if self.is_all_prose:
            return (*self.text, *prose_fields(late, self.reading))
        for rival in texts_by_field(late, self.reading):
            raise TextvecError(
                f"{self.place}: the first records have their text in {self.text[0]}, and later ones have text in "
                f"{rival}. Name the one to read, as in {spelled(text_field=self.text[0])}."
            )
        return self.text

    def _ids(self, own_ids: list[Any], numbers: Sequence[int]) -> list[str]:
        place, prefix = f"{self.name}:", self.id_prefix
        if not prefix and all(own_ids):
            return own_ids
        return [prefix + own if own else f"{place}{number}" for own, number in zip(own_ids, numbers, strict=True)]

    def without_other_fields(self, records: Records) -> Records:
        """Those keep their names, for messages, but their values need not be built or sent to a worker."""
        if self.reading.with_parts:
            return replace(records, columns=readable_columns(records.columns))
        late = [name for name in records.columns if self.weighed is not None and name not in self.weighed]
        names = (*self.text, *late, self.reading.id_name, self.reading.label_name, *self.reading.named_fields)
        wanted = {folded(each) for name in names for each in (name, name.partition(".")[0])}
        columns = records.columns
        return replace(records, columns={key: columns[key] if folded(key) in wanted else () for key in columns})

    def _text_converter(self, records: Records) -> Converter:
        if records.is_utf8:
            return list
        if records.header:
            return cells_as_texts
        # Unless it was asked for, a list could as well be a column of documents.
        return as_texts_joining_lists if self.reading.text_field or self.is_all_prose else as_texts

    def _note_broken(self, broken: list[tuple[int, str]], documents: Documents) -> None:
        if broken and self.reading.on_error != "skip":
            remedy = f"Mend it. To pass over such records, use {spelled(on_error='skip')}."
            raise broken_record(self.place, *broken[0], remedy)
        documents.notes.broken = len(broken)
        documents.notes.first_broken = [f"{self.name}:{number}: {cause}" for number, cause in broken]
        documents.broken = [(self.place, *each) for each in broken if self.reading.with_places]


def label_converter(records: Records, joins_lists: bool = False) -> Converter:
    return cells_as_labels if records.header else as_labels_joining_lists if joins_lists else as_labels


@dataclass
class RecordShard:
    block: RecordBlock
    fields: Fields

    @property
    def size(self) -> int:
        return self.block.size

    def read(self) -> Documents:
        return self.fields.documents(self.block.parse())


def _all_prose(sample: Records, reading: Reading) -> tuple[str, ...]:
    """The fields to read, if none is named and none is called text. Else nothing."""
    if reading.text_field or not sample.numbers or column(sample.columns, "text") is not None:
        return ()
    if may_lack_a_header(sample, reading):
        return ()
    texts = texts_by_field(sample.columns, reading)
    longest = sorted(texts, key=lambda path: -sum(map(len, set(texts[path]))))[:1]  # if all are short, such as words
    return prose_fields(sample.columns, reading) or tuple(path.replace(IN_A_LIST, "") for path in longest)


class RecordFile(NamedTuple):
    file: File
    label: str | None  # from its path
    reading: Reading
    is_one_of_several: bool  # corpora, so that its name has to be part of each id

    def shards(self, pipe: Source | None = None) -> Iterator[Shard | str]:
        """If the text field is chosen for the user, its name comes first."""
        file, reading, source = self.file, self.reading, pipe or self.file.source()
        blocks = read_records(file.format, source, reading)
        start: list[RecordBlock] = []
        for block in blocks:  # the first may hold only titles, or broken lines
            start.append(block)
            if (sample := block.parse(sample=True)).numbers or sample.broken or not sample.header:
                break
        if not start:
            return
        prose = _all_prose(sample, reading) if reading.takes_all_prose else ()
        text = prose or (("text",) if sample.is_utf8 else choose_text_fields(sample, str(source), reading))
        if sample.numbers and not reading.text_field and not prose:
            yield text[0]
        has_own_labels = column(sample.columns, reading.label_name) is not None
        file_label = None if has_own_labels and not reading.label_from else self.label
        id_prefix = f"{file.name}/" if self.is_one_of_several else ""
        weighed = None if reading.text_field or text == ("text",) else fields_with_values(sample)
        fields = Fields(source.place, file.name, reading, text, id_prefix, file_label, weighed, bool(prose))
        if reading.with_parts and not sample.is_utf8:
            like_labels = tuple(fields_like_labels(sample, text, reading))
            fields = replace(fields, steady=steady_values(sample, text), like_labels=like_labels)
        for block in chain(start, blocks):
            if not isinstance(block, Records):
                yield RecordShard(block, fields)
            elif file.format.startswith("json"):  # its values may be nested too deeply to pickle
                yield fields.documents(block)
            else:
                yield RecordShard(fields.without_other_fields(block), fields)

"""The corpora named on a command line, as one ordered stream of shards."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from glob import escape
from itertools import chain
from typing import Any

import numpy as np

from textvec_cli.corpus import advice
from textvec_cli.corpus.documents import Notes, Shard, bundled
from textvec_cli.corpus.files.folders import File, files_at, list_folder
from textvec_cli.corpus.files.sources import Source, is_among, readable_name
from textvec_cli.corpus.files.splits import refuse_pooled_splits
from textvec_cli.corpus.path_labels import folder_fields, labels_from_paths
from textvec_cli.corpus.record_files import RecordFile
from textvec_cli.corpus.records import no_such_field
from textvec_cli.corpus.settings import Reading
from textvec_cli.corpus.text_files import TextFiles, stream_text
from textvec_cli.errors import TextvecError, some, spelled
from textvec_cli.model.arrays import offsets_of, row_groups
from textvec_cli.options.reading import FORMAT_BY_SUFFIX, OWN_FIELDS
from textvec_cli.text.unicode import folded

_FILES_MEASURED_AT_A_TIME = 1 << 12  # the workers start on these while the next are measured
_BYTES_PER_FILE = 256  # what opening a file costs, in bytes of text


#: Gives a generator's values for each of some items. It may run the generators in other processes.
Streams = Callable[[Callable[[Any], Iterator[Any]], Iterable[Any]], Iterator[Iterator[Any]]]


class Corpus:
    def __init__(self, sources: Sequence[Source], reading: Reading, helper_files: Sequence[str] = ()) -> None:
        """`helper_files`, such as a stop list, are not documents even if they lie in the folder."""
        self.sources, self.reading = sources, reading
        self.skipped: Counter[str] = Counter()  # files, by kind
        self.text_fields: dict[str, File] = {}  # those that were chosen for the user, each with its first file
        self._pipes = {source.path: source for source in sources if not (source.is_file or source.is_folder)}
        self.files_by_corpus = [
            self._files_of(source, name, helper_files)
            for source, name in zip(sources, _distinct_names(sources), strict=True)
        ]
        self.files = list(chain.from_iterable(self.files_by_corpus))
        self.formats = {file.format for file in self.files}
        self._labels = labels_from_paths([file.name for file in self.files], reading)
        if reading.label_from and not any(self._labels):
            raise TextvecError(
                f"{spelled(label_from=reading.label_from)}: no file lies that deep. "
                f"Paths look like {self.files[0].name}."
            )

    def __str__(self) -> str:
        return some(map(str, self.sources), 3)

    @property
    def name(self) -> str:
        """What a matrix of this corpus is called. Several corpora have no one name."""
        source, *others = self.sources
        if others or source.path in self._pipes:
            return ""
        return source.name if source.is_folder else source.stem

    def size(self) -> int | None:
        if self._pipes or any(file.is_compressed for file in self.files):
            return None
        return sum(file.size() + _BYTES_PER_FILE for file in self.files)

    def has_file(self, path: str) -> bool:
        """Whether this existing file is one of the corpus's, under any name."""
        archives = [source.path for source in self.sources if source.holds_files]
        return bool(files_at(path, self.files)) or is_among(path, archives)

    def has_folder_field(self, name: str) -> bool:
        return folded(name) in map(folded, self._folder_fields)

    @cached_property
    def _folder_fields(self) -> list[str]:
        folders = {file.name.rpartition("/")[0] for file in self.files}
        return sorted({key for folder in folders for key in folder_fields(folder)})

    def warn_of_odd_labels(self) -> None:
        if self.formats <= {"text", "lines"}:
            advice.warn_of_odd_labels(self.files, self._labels)

    def expected_shards(self) -> int:
        """A low estimate, which looks at no file of a folder of texts."""
        is_lone_text = len(self.files) == 1
        files = [
            file for file in self.files if (file.format != "text" or is_lone_text) and file.path not in self._pipes
        ]
        sizes = (file.size() * (2 if file.is_compressed else 1) for file in files[:_FILES_MEASURED_AT_A_TIME])
        return sum(sizes) // self.reading.shard_bytes

    def shards(self, streams: Streams) -> Iterator[Shard]:
        if self.reading.input_format is None:
            advice.refuse_records_as_texts(self.files, self.reading.encoding)
            advice.warn_of_short_lines(self.files)
        return bundled(self._shards(streams), self.reading.shard_bytes)

    def require_fields(self, notes: Notes, other_fields: Sequence[str] = ()) -> None:
        """Once all is read: a field that was asked for must be in some record, or among the `other_fields`."""
        reading = self.reading
        has_records = bool(notes.fields) and self.formats != {"lines"}
        known = [*(notes.fields if has_records else ()), *self._folder_fields, *other_fields]
        wanted = [("text_field", name) for name in reading.text_field]
        is_elsewhere = folded(reading.label_name) in map(folded, [*self._folder_fields, *other_fields])
        label_field = None if is_elsewhere else reading.label_field
        for option, name in [*wanted, ("id_field", reading.id_field), ("label_field", label_field)]:
            if (
                name is not None
                and name not in notes.found
                and (has_records or (other_fields and option == "label_field"))
            ):
                raise no_such_field(str(self), option, name, known)
        is_empty = not (notes.fields or "text" in self.formats)
        for name, option in reading.named_fields.items():
            if name not in notes.found and not is_empty:
                raise no_such_field(str(self), option, name, list(dict.fromkeys([*OWN_FIELDS, *known])))

    def _files_of(self, source: Source, name: str, helper_files: Sequence[str]) -> list[File]:
        if source.holds_files:
            files = list_folder(source, self.reading, helper_files, self.skipped)
            if not files:
                skipped = ", ".join(f"{number:,} {kind}" for kind, number in self.skipped.items())
                cause = f"all its files were skipped ({skipped})" if skipped else "it is empty"
                raise TextvecError(f"{source}: no documents: {cause}. Give a folder of text or record files.")
            if not self.reading.may_pool_splits:
                refuse_pooled_splits(source, files)
            folder = name if source.is_folder else name[: -len(source.suffix)]
            return files if len(self.sources) == 1 else [file._replace(name=f"{folder}/{file.name}") for file in files]
        known = self.reading.input_format or FORMAT_BY_SUFFIX.get(source.suffix)
        if source.is_file and source.suffix not in FORMAT_BY_SUFFIX:
            advice.refuse_if_not_text(source, self.reading.input_format)
        is_text = source.is_file or source.suffix == ".txt"
        return [File(name, source.path, known or ("text" if is_text else "jsonl"), bool(source.compression))]

    def _shards(self, streams: Streams) -> Iterator[Shard]:
        reading, folder = replace(self.reading, cutting=None), os.getcwd()  # that may hold long lists
        in_a_folder, named_paths = replace(reading, is_in_a_folder=True), {source.path for source in self.sources}
        for start in range(0, len(self.files), _FILES_MEASURED_AT_A_TIME):
            files = self.files[start : start + _FILES_MEASURED_AT_A_TIME]
            labels = self._labels[start : start + _FILES_MEASURED_AT_A_TIME]
            sizes = self._sizes_of_plain_texts(files)
            records = {
                at: RecordFile(
                    file, labels[at], reading if file.path in named_paths else in_a_folder, len(self.sources) > 1
                )
                for at, file in enumerate(files)
                if file.format != "text"
            }
            elsewhere = {at: each for at, each in records.items() if self._is_read_elsewhere(each.file)}
            read_elsewhere = streams(RecordFile.shards, elsewhere.values())
            offsets = offsets_of(np.array(sizes) + _BYTES_PER_FILE)
            for first, last in row_groups(offsets, reading.shard_bytes * 3 // 2, len(files)):
                file, label = files[first], labels[first]
                if sizes[first] <= 2 * reading.shard_bytes:
                    names, paths, *_, members = zip(*files[first:last], strict=True)
                    size = int(offsets[last] - offsets[first])
                    some_sizes, some_labels = sizes[first:last], labels[first:last]
                    yield TextFiles(reading, folder, paths, some_sizes, list(names), some_labels, size, members)
                elif first in elsewhere:
                    yield from self._records(file, next(read_elsewhere))
                elif first in records:
                    yield from self._records(file, records[first].shards(self._pipes.get(file.path)))
                else:
                    yield from stream_text(self._pipes.get(file.path) or file.source(), label, self.reading)

    def _sizes_of_plain_texts(self, files: list[File]) -> list[int]:
        """Any other file has to be streamed, as a very large one does."""
        large = 2 * self.reading.shard_bytes + 1
        return [
            file.size() if file.format == "text" and not file.is_compressed and file.path not in self._pipes else large
            for file in files
        ]

    def _is_read_elsewhere(self, file: File) -> bool:
        """Whether a worker can read the file, and it is large enough to be worth sending to one."""
        return file.path not in self._pipes and file.size() >= self.reading.shard_bytes // 16

    def _records(self, file: File, values: Iterator[Shard | str]) -> Iterator[Shard]:
        for value in values:
            if isinstance(value, str):
                self._note_text_field(value, file)
            else:
                yield value

    def _note_text_field(self, name: str, file: File) -> None:
        self.text_fields.setdefault(name, file)
        if len(self.text_fields) > 1 and len(self.sources) == 1:
            (one, kept), (other, odd) = sorted(self.text_fields.items(), key=lambda pair: pair[0] != "text")
            raise TextvecError(
                f"The files of {self} differ: the text seems to be {one} in {kept.path} and {other} in {odd.path}. "
                f"Leave one out, as in {spelled(exclude=escape(odd.name))}."
            )


def _distinct_names(sources: Sequence[Source]) -> list[str]:
    """Each corpus's name, with as many of the folders above it as it takes to tell them apart."""
    paths = [os.path.abspath(source.path) for source in sources]
    if twice := [path for path, times in Counter(paths).items() if times > 1]:
        raise TextvecError(f"{sources[paths.index(twice[0])]} is given twice. Give each corpus once.")
    names, depth = [source.name for source in sources], 1
    while len(set(names)) < len(names) and depth < max(path.count(os.sep) for path in paths):
        depth += 1
        names = [readable_name("/".join(path.split(os.sep)[-depth:])) for path in paths]
    return names

"""Files that are each one document."""

import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from textvec_cli import system
from textvec_cli.corpus.advice import refuse_records_as_one_text
from textvec_cli.corpus.decoding import as_utf8, decoded_chunks, with_unix_newlines
from textvec_cli.corpus.documents import Column, Documents
from textvec_cli.corpus.files.archives import Member
from textvec_cli.corpus.files.sources import Source, cannot_read, readable_name
from textvec_cli.corpus.path_labels import add_folder_fields
from textvec_cli.corpus.settings import LARGEST_RECORD, Reading, too_large
from textvec_cli.corpus.text_hash import RunningHash
from textvec_cli.errors import spelled
from textvec_cli.text.unicode import utf8

_MAY_START_RECORDS = b"{[_ \n"


@dataclass
class TextFiles:
    reading: Reading
    folder: str  # that the paths are relative to, since a worker may have started elsewhere
    paths: Sequence[str]
    sizes: list[int]
    ids: list[str]
    labels: list[str | None]
    size: int
    members: Sequence[Member | None]

    def read(self) -> Documents:
        files = zip(self._contents(), self.paths, strict=True)
        texts = [with_unix_newlines(as_utf8(data, path, self.reading)) for data, path in files]
        if self.reading.input_format is None:
            for text, path in zip(texts, self.paths, strict=True):
                if text[:1] in _MAY_START_RECORDS:
                    refuse_records_as_one_text(text, path)
        return _placed(Documents(texts, self.ids, self.labels, self.size), self.paths, self.reading)

    def _contents(self) -> Iterator[bytes]:
        paths = self.paths if os.getcwd() == self.folder else [os.path.join(self.folder, path) for path in self.paths]
        for path, size, member in zip(paths, self.sizes, self.members, strict=True):
            yield member.read() if member else _read_small(path, size)


def _placed(documents: Documents, paths: Sequence[str], reading: Reading) -> Documents:
    add_folder_fields(documents, documents.ids, reading)
    if reading.with_places:
        documents.columns |= {Column.FILE: list(map(readable_name, paths)), Column.NUMBER: [1] * len(paths)}
    return documents


def _read_small(path: str, size: int) -> bytes:
    """With `open`, a folder of small files would take twice as long to read."""
    try:
        descriptor = os.open(path, system.READ_BYTES)
        try:
            data = os.read(descriptor, size + 1)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise cannot_read(path, error) from error
    return data if len(data) == size else Source(path).read()  # it has changed since it was measured


def stream_text(source: Source, label: str | None, reading: Reading) -> Iterator[Documents]:
    """One document of any size, in fragments if it is long, so that workers can share it."""
    if (cutting := reading.cutting) is None:
        yield _whole_text(source, label, reading)
        return
    digest = RunningHash()
    pending: list[str] = []
    size, is_long = 0, False

    def pending_text() -> list[bytes]:
        text = b"".join(map(utf8, pending))
        pending.clear()
        return [with_unix_newlines(text)]

    for chunk in decoded_chunks(source, reading):
        if not (pending or reading.input_format):
            refuse_records_as_one_text(utf8(chunk), str(source))
        is_due = size >= reading.shard_bytes
        if is_due or is_long:
            for text in [chunk] if is_long else [*pending, chunk]:  # a short document is hashed by a worker
                digest.update(text)
            is_long = True
        if not is_due:
            pending.append(chunk)
        elif (cut := cutting.first_cut(chunk)) is None:
            pending[-1:] = cutting.shortened(pending[-1], chunk)
        else:
            pending.append(chunk[:cut])
            fragment = Documents(pending_text(), [source.name], [label], size + cut, known_hashes=[0])
            yield _placed(replace(fragment, is_fragment=True, continues=True), [source.place], reading)
            pending.append(chunk[cut:])
            size = -cut
        size += len(chunk)
    hashes = [digest.finish()] if is_long else None
    yield _placed(
        Documents(pending_text(), [source.name], [label], size, known_hashes=hashes, is_fragment=is_long),
        [source.place],
        reading,
    )


def _whole_text(source: Source, label: str | None, reading: Reading) -> Documents:
    text, size = io.BytesIO(), 0
    for number, chunk in enumerate(decoded_chunks(source, reading)):
        if not (number or reading.input_format):
            refuse_records_as_one_text(utf8(chunk), str(source))
        if size > LARGEST_RECORD:
            raise too_large(str(source), "the document", f"If each line is a document, use {spelled(lines=True)}.")
        text.write(utf8(chunk))
        size += len(chunk)
    return _placed(
        Documents([with_unix_newlines(text.getvalue())], [source.name], [label], size), [source.place], reading
    )

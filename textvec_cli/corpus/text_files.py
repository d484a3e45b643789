"""Files that are each one document."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import xxhash

from textvec_cli.corpus.decoding import as_utf8, decoded_chunks
from textvec_cli.corpus.documents import Documents, hashed_form, with_unix_newlines
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.sources import Source, cannot_read
from textvec_cli.text.unicode import utf8

_FIRST_READ_BYTES = 1 << 16

# The start of a run of white space: no word, accent, line ending or run of spaces spans it.
_SAFE_CUT = re.compile(r"(?<=\S)[ \t\r\n]")


@dataclass
class TextFiles:
    reading: Reading
    folder: str  # that the paths are relative to, since a worker may have started elsewhere
    paths: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    labels: list[str | None] = field(default_factory=list)
    size: int = 0

    def read(self) -> Documents:
        texts = [with_unix_newlines(as_utf8(self._bytes(path), path, self.reading)) for path in self.paths]
        return Documents(texts, self.ids, self.labels, self.size)

    def _bytes(self, path: str) -> bytes:
        # For a folder of small files, `open` would take twice as long.
        try:
            descriptor = os.open(path if self.is_in_folder else os.path.join(self.folder, path), os.O_RDONLY)
            try:
                data = os.read(descriptor, _FIRST_READ_BYTES)
                while more := os.read(descriptor, _FIRST_READ_BYTES if len(data) < _FIRST_READ_BYTES else self.size):
                    data += more
                return data
            finally:
                os.close(descriptor)
        except OSError as error:
            raise cannot_read(path, error) from error

    @cached_property
    def is_in_folder(self) -> bool:
        return os.getcwd() == self.folder


def stream_text(source: Source, label: str | None, reading: Reading) -> Iterator[Documents]:
    """One document of any size, in fragments if it is long, so that workers can share it."""
    digest = xxhash.xxh3_64()
    pending: list[str] = []
    size, is_cut = 0, False
    for chunk in decoded_chunks(source, reading):
        is_due = size >= reading.shard_bytes and reading.may_cut_documents
        if is_due and (cut := _SAFE_CUT.search(chunk)):
            text = with_unix_newlines(utf8("".join([*pending, chunk[: cut.start()]])))
            digest.update(hashed_form(text if is_cut else text.lstrip()))
            yield Documents([text], [source.name], [label], size, known_hashes=[0], is_fragment=True, continues=True)
            pending, size, is_cut, chunk = [], 0, True, chunk[cut.start() :]
        pending.append(chunk)
        size += len(chunk)
    text = with_unix_newlines(b"".join(map(utf8, pending)))
    del pending
    if is_cut:
        digest.update(hashed_form(text.rstrip()))
    hashes = [digest.intdigest()] if is_cut else None
    yield Documents([text], [source.name], [label], size, known_hashes=hashes, is_fragment=is_cut)

"""Files that are each one document."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import xxhash

from textvec_cli.corpus.archives import Member
from textvec_cli.corpus.decoding import as_utf8, decoded_chunks, with_unix_newlines
from textvec_cli.corpus.disguised_records import refuse_records_as_one_text
from textvec_cli.corpus.documents import Documents
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.sources import Source, cannot_read
from textvec_cli.corpus.text_hash import hashed_forms
from textvec_cli.text.unicode import utf8

# The start of a run of white space: no word, accent, line ending or run of spaces spans it.
_SAFE_CUT = re.compile(r"(?<=\S)[ \t\r\n]")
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
        return Documents(texts, self.ids, self.labels, self.size)

    def _contents(self) -> Iterator[bytes]:
        paths = self.paths if os.getcwd() == self.folder else [os.path.join(self.folder, path) for path in self.paths]
        for path, size, member in zip(paths, self.sizes, self.members, strict=True):
            yield member.read() if member else _read_small(path, size)


def _read_small(path: str, size: int) -> bytes:
    """With `open`, a folder of small files would take twice as long to read."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            data = os.read(descriptor, size + 1)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise cannot_read(path, error) from error
    return data if len(data) == size else Source(path).read()  # it has changed since it was measured


def stream_text(source: Source, label: str | None, reading: Reading) -> Iterator[Documents]:
    """One document of any size, in fragments if it is long, so that workers can share it."""
    digest = xxhash.xxh3_64()
    pending: list[str] = []
    size, is_cut = 0, False
    for chunk in decoded_chunks(source, reading):
        if not (pending or is_cut or reading.input_format):
            refuse_records_as_one_text(utf8(chunk), str(source))
        is_due = size >= reading.shard_bytes and reading.may_cut_documents
        if is_due and (cut := _SAFE_CUT.search(chunk)):
            text = with_unix_newlines(utf8("".join([*pending, chunk[: cut.start()]])))
            digest.update(*hashed_forms([text if is_cut else text.lstrip()]))
            yield Documents([text], [source.name], [label], size, known_hashes=[0], is_fragment=True, continues=True)
            pending, size, is_cut, chunk = [], 0, True, chunk[cut.start() :]
        pending.append(chunk)
        size += len(chunk)
    text = with_unix_newlines(b"".join(map(utf8, pending)))
    del pending
    if is_cut:
        digest.update(*hashed_forms([text.rstrip()]))
    hashes = [digest.intdigest()] if is_cut else None
    yield Documents([text], [source.name], [label], size, known_hashes=hashes, is_fragment=is_cut)

"""Files that are each one document."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import xxhash

from textvec_cli.corpus.decoding import decode, decoded_chunks
from textvec_cli.corpus.documents import Documents, hashed_form
from textvec_cli.corpus.reading import Reading
from textvec_cli.corpus.sources import Source, cannot_read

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
        texts = [_with_unix_newlines(decode(self._bytes(path), path, self.reading)) for path in self.paths]
        return Documents(texts, self.ids, self.labels, self.size)

    def _bytes(self, path: str) -> bytes:
        try:
            with open(os.path.join(self.folder, path), "rb", buffering=0) as file:
                return file.read()
        except OSError as error:
            raise cannot_read(path, error) from error


def stream_text(source: Source, label: str | None, reading: Reading) -> Iterator[Documents]:
    """One document of any size, in fragments if it is long, so that workers can share it."""
    digest = xxhash.xxh3_64()
    pending: list[str] = []
    size, is_cut = 0, False
    for chunk in decoded_chunks(source, reading):
        is_due = size >= reading.shard_bytes and reading.may_cut_documents
        if is_due and (cut := _SAFE_CUT.search(chunk)):
            text = _with_unix_newlines("".join([*pending, chunk[: cut.start()]]))
            digest.update(hashed_form(text if is_cut else text.lstrip()))
            yield Documents([text], [source.name], [label], size, known_hashes=[0], is_fragment=True, continues=True)
            pending, size, is_cut, chunk = [], 0, True, chunk[cut.start() :]
        pending.append(chunk)
        size += len(chunk)
    text = _with_unix_newlines("".join(pending))
    del pending
    if is_cut:
        digest.update(hashed_form(text.rstrip()))
    hashes = [digest.intdigest()] if is_cut else None
    yield Documents([text], [source.name], [label], size, known_hashes=hashes, is_fragment=is_cut)


def _with_unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n") if "\r" in text else text

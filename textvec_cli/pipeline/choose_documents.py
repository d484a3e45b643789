"""What has to be decided across shards before counting: duplicates, `--part`, and labels from a file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np

from textvec_cli.corpus.documents import Documents, Notes, Shard
from textvec_cli.corpus.labels import LabelFile
from textvec_cli.counting.keys import KeyTable
from textvec_cli.errors import TextvecError
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref
from textvec_cli.model.arrays import Array
from textvec_cli.model.matrix import EMPTY_TEXT, repeats

_PERCENT_RANGE = re.compile(r"(?a)(\d{1,3}(?:\.\d{1,9})?)?%?\.\.(\d{1,3}(?:\.\d{1,9})?)?%?")


def hash_range(part: str) -> range:
    """`0..80` gives the lowest 80% of all text hashes."""
    if match := _PERCENT_RANGE.fullmatch(part):
        low, high = Fraction(match[1] or 0), Fraction(match[2] or 100)
        if low < high <= 100:
            return range(low * 2**64 // 100, high * 2**64 // 100)
    raise TextvecError(f"--part {part} is not a range of percentages. Write it as 0..80 or 80..100.")


class _Outline(NamedTuple):
    """What choosing needs to know of a shard, whose texts stay in the spool."""

    ids: list[str]
    hashes: Array
    size: int
    continues: bool


@dataclass
class Chosen:
    """Some of the documents of a shard that has been read once already."""

    documents: Ref[Documents]
    size: int
    is_kept: list[bool]
    labels: list[str | None] | None
    notes: Notes

    def read(self) -> Documents:
        old = self.documents.load()

        def kept(values: list[Any]) -> list[Any]:
            return list(compress(values, self.is_kept))

        self.notes.add(old.notes)
        texts, labels = kept(old.texts), kept(old.labels if self.labels is None else self.labels)
        hashes, is_fragment = kept(old.known_hashes or []), old.is_fragment and bool(texts)
        return Documents(texts, kept(old.ids), labels, self.size, self.notes, hashes, is_fragment, old.continues)


class Chooser:
    def __init__(self, dedupe: bool, part: range | None, labels: LabelFile | None) -> None:
        self._part, self.labels = part, labels
        self._seen = KeyTable() if dedupe else None

    def choose(self, shards: Iterable[Shard], runner: Runner) -> Iterator[Shard]:
        earlier_fragments = []  # they wait for their document's hash, which comes with the last
        read: Iterable[tuple[_Outline, Ref[Documents]]] = runner.map_keeping(_read_and_hash, shards, bool(self.labels))
        all_labels = None
        if self.labels:
            read = list(read)
            ids = [name for outline, _ in read if not outline.continues for name in outline.ids]
            all_labels = iter(self.labels.labels_for(ids))
        for outline, documents in read:
            if outline.continues:
                earlier_fragments.append((documents, outline.size))
                continue
            labels = list(islice(all_labels, len(outline.ids))) if all_labels else None
            notes = Notes()
            is_kept = self._is_kept(outline.hashes, notes).tolist()
            for fragment, size in earlier_fragments if any(is_kept) else ():
                yield Chosen(fragment, size, is_kept, labels, Notes())
            earlier_fragments = []
            yield Chosen(documents, outline.size, is_kept, labels, notes)

    def _is_kept(self, hashes: Array, notes: Notes) -> Array:
        is_kept = np.ones(len(hashes), bool)
        if self._part is not None:
            is_kept = (hashes >= np.uint64(self._part[0])) & (hashes <= np.uint64(self._part[-1]))
            notes.counts["outside --part"] = int((~is_kept).sum())
        if self._seen is not None:
            known = self._seen.size
            is_repeat = repeats(hashes) | ((self._seen.intern([hashes]) < known) & (hashes != EMPTY_TEXT))
            notes.counts["duplicates"] = int((is_repeat & is_kept).sum())
            is_kept &= ~is_repeat
        return is_kept


def _read_and_hash(shard: Shard, with_ids: bool) -> tuple[_Outline, Documents]:
    documents = shard.read()
    documents.known_hashes = (hashes := documents.hashes()).tolist()
    return _Outline(documents.ids if with_ids else [], hashes, documents.size, documents.continues), documents

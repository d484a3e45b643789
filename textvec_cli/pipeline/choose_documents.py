"""What has to be decided across shards before counting: duplicates, `--part`, and labels from a file."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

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


#: Says, in a worker, which of a shard's documents to keep.
Screen = Callable[[Documents], Array]


class _Outline(NamedTuple):
    """What choosing needs to know of a shard, whose texts stay in the spool."""

    ids: list[str]
    hashes: Array
    size: int
    continues: bool
    is_wanted: Array  # by the screen


@dataclass
class Chosen:
    """Some of the documents of a shard that has been read once already."""

    documents: Ref[Documents]
    size: int
    is_kept: list[bool]
    labels: list[str | None] | None
    notes: Notes

    def read(self) -> Documents:
        documents = self.documents.load()
        self.notes.add(documents.notes)
        labels = documents.labels if self.labels is None else self.labels
        return replace(documents, labels=labels, notes=self.notes).kept(self.is_kept)


class Chooser:
    def __init__(self, dedupe: bool, part: range | None, labels: LabelFile | None, screen: Screen | None) -> None:
        self._part, self.labels, self._screen = part, labels, screen
        self._seen = KeyTable() if dedupe else None

    def choose(self, shards: Iterable[Shard], runner: Runner) -> Iterator[Shard]:
        earlier_fragments = []  # they wait for their document's hash, which comes with the last
        read: Iterable[tuple[_Outline, Ref[Documents]]] = runner.map_keeping(
            _read_and_hash, shards, bool(self.labels), runner.share(self._screen)
        )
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
            is_wanted = outline.is_wanted.copy()
            is_wanted[outline.is_wanted] = self._is_kept(outline.hashes[outline.is_wanted], notes)
            is_kept = is_wanted.tolist()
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


def _read_and_hash(shard: Shard, with_ids: bool, shared: Ref[Screen | None]) -> tuple[_Outline, Documents]:
    documents = shard.read()
    documents.known_hashes = (hashes := documents.hashes()).tolist()
    is_wanted = screen(documents) if (screen := shared.load()) else np.ones(len(hashes), bool)
    return _Outline(
        documents.ids if with_ids else [], hashes, documents.size, documents.continues, is_wanted
    ), documents

"""The steps that must see all shards before counting: `--dedupe`, `--part` and `--labels`."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from textvec_cli.corpus.documents import Documents, Notes, Shard
from textvec_cli.counting.hash_tables import KeyTable
from textvec_cli.errors import TextvecError, spelled
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref
from textvec_cli.model.arrays import Array
from textvec_cli.model.matrix import EMPTY_TEXT, repeats
from textvec_cli.pipeline.choosing import Step, changed
lazy from textvec_cli.corpus.label_files import LabelFile, Labels

_PERCENT = r"(\d{1,3}(?:\.\d{1,9})?|\.\d{1,9})?%?"
_PERCENT_RANGE = re.compile(rf"(?a){_PERCENT}\.\.{_PERCENT}")


def hash_range(part: str) -> range:
    """`0..80` gives the lowest 80% of all text hashes."""
    if match := _PERCENT_RANGE.fullmatch(part):
        low, high = Fraction(match[1] or 0), Fraction(match[2] or 100)
        if low < high <= 100:
            if "%" not in part and "." in "".join(match.groups("")):
                _refuse_shares_of_one(part, match[1], match[2])
            return range(low * 2**64 // 100, high * 2**64 // 100)
    raise TextvecError(f"{spelled(part=part)} is not a range of percentages. Write it as 0..80 or 80..100.")


def _refuse_shares_of_one(part: str, low: str | None, high: str | None) -> None:
    """Refuses a range such as `0..0.8`, which could mean 0.8% or, as in other options, 80%."""
    start, end = Decimal(low or 0), Decimal(high or 1)
    if start < end <= 1:
        as_shares = "..".join(f"{(share * 100).normalize():f}" for share in (start, end))
        as_percentages = f"{start:f}..{end if high else Decimal(100):f}%"
        raise TextvecError(
            f"{spelled(part=part)} has two readings. If 1 means all documents, use {spelled(part=as_shares)}. "
            f"If it means 1% of them, use {spelled(part=as_percentages)}."
        )


class _Outline(NamedTuple):
    """The ids or hashes of a shard, which the main process decides by while the texts stay in the spool."""

    ids: list[str]
    hashes: Array
    size: int
    is_fragment: bool
    continues: bool


@dataclass
class _Spooled:
    """A shard that has been read once already."""

    documents: Ref[Documents]
    size: int

    def read(self) -> Documents:
        return self.documents.load()


_Read = tuple[_Outline, Ref[Documents]]


def _decided(read: Iterable[_Read], decide: Callable[[_Outline], Callable[[Documents], Documents]]) -> Iterator[Shard]:
    """Yields each shard with the change that `decide` returns for its outline.

    The fragments of a long document are held back until the last, since only that one has the document's hash.
    """
    waiting: list[_Read] = []
    for last in read:
        waiting.append(last)
        if not last[0].continues:
            change = decide(last[0])
            for outline, documents in waiting:
                yield changed(documents.load() if outline.is_fragment else _Spooled(documents, outline.size), change)
            waiting = []


@dataclass
class JoinLabels(Step):
    """`--labels`: gives each document its label and fields from a file. It needs all the ids, to choose how to join."""

    file: LabelFile

    @property
    def fields(self) -> list[str]:
        return self.file.fields

    def apply(self, shards: Iterable[Shard], runner: Runner) -> Iterator[Shard]:
        read, names = list(runner.map_keeping(_read_ids, shards)), self.file.names
        lines = iter(
            self.file.labels_for([name for outline, _ in read if not outline.continues for name in outline.ids])
        )
        yield from _decided(read, lambda outline: partial(_labelled, names, list(islice(lines, len(outline.ids)))))


def _labelled(names: list[str], lines: Labels, documents: Documents) -> Documents:
    for at, name in enumerate(names):
        values = [line[at] if line else None for line in lines]
        if name == "label":
            documents.labels = values
        else:
            documents.add_field(name, values)
    return documents


def _kept(is_kept: list[bool], notes: Notes, documents: Documents) -> Documents:
    documents.notes.add(notes)
    return documents.kept(is_kept)


class ChooseByHash(Step):
    """`--part` keeps a range of the texts' hashes, and `--dedupe` keeps the first document with each hash."""

    def __init__(self, dedupe: bool, part: str | None) -> None:
        self._written_part, self._part = part, hash_range(part) if part else None
        self._seen = KeyTable() if dedupe else None

    def why_none_are_left(self, notes: Notes) -> str | None:
        return f" fall in {spelled(part=self._written_part)}. Widen the range." if notes.left_out.outside_part else None

    def apply(self, shards: Iterable[Shard], runner: Runner) -> Iterator[Shard]:
        def decide(outline: _Outline) -> Callable[[Documents], Documents]:
            notes = Notes()
            return partial(_kept, self._is_kept(outline.hashes, notes).tolist(), notes)

        return _decided(runner.map_keeping(_read_hashes, shards), decide)

    def _is_kept(self, hashes: Array, notes: Notes) -> Array:
        is_kept = np.ones(len(hashes), bool)
        if self._part is not None:
            is_kept = (hashes >= np.uint64(self._part[0])) & (hashes <= np.uint64(self._part[-1]))
            notes.left_out.outside_part = int((~is_kept).sum())
        if self._seen is not None:
            known = self._seen.size
            is_repeat = repeats(hashes) | ((self._seen.intern([hashes]) < known) & (hashes != EMPTY_TEXT))
            notes.left_out.duplicates = int((is_repeat & is_kept).sum())
            is_kept &= ~is_repeat
        return is_kept


def _read_ids(shard: Shard) -> tuple[_Outline, Documents]:
    documents = shard.read()
    return _Outline(documents.ids, np.zeros(0), documents.size, documents.is_fragment, documents.continues), documents


def _read_hashes(shard: Shard) -> tuple[_Outline, Documents]:
    documents = shard.read()
    documents.known_hashes = (hashes := documents.hashes()).tolist()
    return _Outline([], hashes, documents.size, documents.is_fragment, documents.continues), documents

"""`--group-by`: one row for all the documents that have the same value of a field.

Workers sort each shard's texts by group and leave them in the spool. New shards then gather each group's texts. A large
group comes in fragments, as a long document does.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np

from textvec_cli.corpus.documents import Column, Documents, Notes, Shard
from textvec_cli.corpus.settings import Reading
from textvec_cli.errors import TextvecError, named, spelled
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref
from textvec_cli.model.arrays import Array, joined, lengths_of, offsets_of, ranges, row_groups, row_sums, sizes_of
from textvec_cli.model.fields import Grouping, Groups, in_order
from textvec_cli.pipeline.choosing import Step
from textvec_cli.pipeline.choosing.bins import group_names
from textvec_cli.pipeline.choosing.where import date_format_of

_LABEL = "label"
_DISAGREE = False  # stands for the value of a group whose documents differ
_BYTES_PER_TEXT = 64  # what handling a text costs
_MOST_SHARDS = 128  # each new shard may draw on every old one, so many shards are made larger
_LARGEST_GROWTH = 8


class _Texts(NamedTuple):
    data: Array
    offsets: Array


class _Outline(NamedTuple):
    """What the main process needs to know of one shard, with an element for each run.

    A run is all of the shard's texts that belong to one group. They lie next to one another in the shard's `_Texts`.
    """

    groups: list[str]
    texts: Array  # how many texts each run has
    sizes: Array
    hashes: Array  # the sum of each run's text hashes
    values: dict[Hashable, list[Any]]  # the label, the named fields and the first text's place
    notes: Notes
    continues: bool
    missing: str | None  # the place of a document that has no value


@dataclass
class _Gathered:
    """A shard of groups, or one fragment of a group."""

    rows: Documents  # the groups' ids, labels and fields; `read` fills in the texts
    sources: dict[int, Ref[_Texts]]
    source_of: Array  # for each run, its key in `sources`
    firsts: Array  # for each run, the index of its first text in that source
    counts: Array
    continues_a_text: Array  # for each run, whether it continues a long document
    runs: Array  # how many runs each row has
    size: int
    joins_texts: bool

    def read(self) -> Documents:
        offsets = offsets_of(self.counts)
        texts = np.empty(offsets[-1], object)
        for number, source in self.sources.items():
            (data, bounds), runs = source.load(), self.source_of == number
            wanted, view = ranges(self.firsts[runs], self.counts[runs]), data.data
            spans = zip(bounds[wanted].tolist(), bounds[wanted + 1].tolist(), strict=True)
            texts[ranges(offsets[:-1][runs], self.counts[runs])] = np.array(
                [bytes(view[start:end]) for start, end in spans], object
            )
        row_offsets = offsets[offsets_of(self.runs)]
        if self.joins_texts:
            return replace(self.rows, texts=[b"\n\n".join(texts[a:b]) for a, b in pairwise(row_offsets.tolist())])
        starts_anew = np.ones(len(texts), bool)
        starts_anew[offsets[:-1][self.continues_a_text]] = False
        return replace(self.rows, texts=texts.tolist(), grouped=(row_offsets, starts_anew))


@dataclass
class GroupBy(Step):
    reading: Reading
    grouping: Grouping
    _without_value: str | None = None  # the place of the first document that belongs to no group

    def require_success(self, notes: Notes) -> None:
        if self._without_value is not None:
            name = self.grouping.field
            raise TextvecError(
                f"{self._without_value} has no {name}, so {named('group_by')} has no row for it. "
                f"Give it one, or leave such documents out with {spelled(where=f'{name}~.')}"
            )

    def apply(self, shards: Iterable[Shard], runner: Runner) -> Iterator[Shard]:
        read = list(runner.map_keeping(_sort_by_group, shards, self.reading, self.grouping))
        outlines, notes = [outline for outline, _ in read], Notes()
        for outline in outlines:
            notes.add(outline.notes)
        self._without_value = next(filter(None, (outline.missing for outline in outlines)), None)
        number_of: defaultdict[str, int] = defaultdict(count().__next__)
        met = joined([np.array([number_of[name] for name in each.groups], np.int64) for each in outlines])
        date_format = None if self.grouping.has_bins else date_format_of(self.grouping.field, self.reading)
        groups = Groups.named(in_order(number_of, date_format), list(number_of))
        if groups.names and self._without_value is None:
            groups = groups._replace(codes=groups.codes[met])
            yield from self._shards(groups, outlines, [texts for _, texts in read], notes)
        yield Documents([], [], [], notes=notes)

    def _shards(
        self, groups: Groups, outlines: list[_Outline], texts: list[Ref[_Texts]], notes: Notes
    ) -> Iterator[Shard]:
        order = groups.codes.argsort(kind="stable")

        def by_run(parts: Iterable[Array]) -> Array:
            return joined(list(parts))[order]

        source_of = by_run(np.full(len(each.groups), number) for number, each in enumerate(outlines))
        firsts, counts = (
            by_run(offsets_of(each.texts)[:-1] for each in outlines),
            by_run(each.texts for each in outlines),
        )
        goes_on = np.array([False, *(each.continues for each in outlines)])[source_of]
        run_offsets = offsets_of(np.bincount(groups.codes))
        sizes = offsets_of(by_run(each.sizes for each in outlines) + counts * _BYTES_PER_TEXT)
        hashes = np.add.reduceat(by_run(each.hashes for each in outlines), run_offsets[:-1])
        values = self._agreed(outlines, order, run_offsets, notes)
        labels = values.pop(_LABEL)
        every_row = Documents([b""] * len(labels), groups.names, labels, known_hashes=hashes.tolist(), columns=values)
        holds_whole = self.reading.cutting is None
        most = self.reading.shard_bytes * min(max(len(outlines) // _MOST_SHARDS, 1), _LARGEST_GROWTH)

        def gathered(rows: Documents, start: int, end: int, runs: Array) -> _Gathered:
            some, size = slice(start, end), int(sizes[end] - sizes[start])
            sources = {number: texts[number] for number in set(source_of[some].tolist())}
            arrays = source_of[some], firsts[some], counts[some], goes_on[some], runs
            return _Gathered(replace(rows, size=size, notes=Notes()), sources, *arrays, size, holds_whole)

        for first, last in row_groups(sizes[run_offsets], most, len(labels)):
            rows, (start, end) = every_row.take(range(first, last)), run_offsets[[first, last]].tolist()
            if holds_whole or sizes[end] - sizes[start] <= most:
                yield gathered(rows, start, end, sizes_of(run_offsets[first : last + 1]))
                continue
            for low, high in row_groups(sizes[start : end + 1], most, end - start):
                fragment = replace(rows, is_fragment=True, continues=start + high < end)
                yield gathered(fragment, start + low, start + high, np.array([high - low]))

    def _agreed(
        self, outlines: list[_Outline], order: Array, offsets: Array, notes: Notes
    ) -> dict[Hashable, list[Any]]:
        agreed = {}
        for name in next(each for each in outlines if each.groups).values:
            by_run = [value for each in outlines if each.groups for value in each.values[name]]
            values = _common_values(name, by_run, order, offsets)
            if lost := sum(value is _DISAGREE for value in values):
                notes.lost_by_groups[str(name)] = lost
            agreed[name] = [None if value is _DISAGREE else value for value in values]
        return agreed


def _common_values(name: Hashable, values: list[Any], order: Array, offsets: Array) -> list[Any]:
    """Returns the value that each group's members share, or _DISAGREE. For a file or line, the first member's."""
    ordered = np.array(values, object)[order]
    firsts = ordered[offsets[:-1]]
    if isinstance(name, str):
        firsts[row_sums(ordered != firsts.repeat(sizes_of(offsets)), offsets) > 0] = _DISAGREE
    return list(firsts)


def _sort_by_group(shard: Shard, reading: Reading, grouping: Grouping) -> tuple[_Outline, _Texts]:
    documents = shard.read()
    values_of_field, date_format = documents.values_of(grouping.field), date_format_of(grouping.field, reading)
    keys = group_names(values_of_field, grouping, date_format, documents.place)
    missing = documents.place(keys.index(None)) if None in keys else None
    groups = Groups.named([key for key in dict.fromkeys(keys) if key is not None], keys)
    order = groups.codes.argsort(kind="stable")[keys.count(None) :]
    runs = offsets_of(np.bincount(groups.codes[order]))
    texts = list(map(documents.texts.__getitem__, order.tolist()))
    offsets = offsets_of(lengths_of(texts))
    columns: dict[Hashable, list[Any]] = {_LABEL: documents.labels}
    columns |= {name: documents.values_of(name) for name in reading.saved_fields if name != "id"}
    if reading.with_places:
        columns |= {name: documents.columns.get(name) or [None] * len(keys) for name in (Column.FILE, Column.NUMBER)}
    values = {name: _common_values(name, column, order, runs) for name, column in columns.items()}
    hashes = np.add.reduceat(documents.hashes()[order], runs[:-1])
    sizes = sizes_of(runs), sizes_of(offsets[runs])
    outline = _Outline(groups.names, *sizes, hashes, values, documents.notes, documents.continues, missing)
    return outline, _Texts(np.frombuffer(b"".join(texts), np.uint8), offsets)

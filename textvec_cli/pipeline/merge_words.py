"""Adding up the words that each lexicon has counted. They are partitioned by hash, so all workers can take part."""

from typing import NamedTuple, cast

import numpy as np

from textvec_cli.counting.lexicon import FIRST_WORD_CODE
from textvec_cli.counting.words import DROPPED, MOST_PARTITIONS, Words, in_partition
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref
from textvec_cli.model.arrays import Array
from textvec_cli.model.string_table import StringTable
from textvec_cli.model.strings import Spans
from textvec_cli.model.tally import Tally

_FEWEST_WORDS_PER_PARTITION = 1 << 14


class LexiconWords(NamedTuple):
    """A lexicon's words, in the order of their codes."""

    packed: Array  # the buffer of their `Spans`, as an array so that it can be mapped
    starts: Array
    sizes: Array
    hashes: Array
    tally: Tally


class OwnTable(NamedTuple):
    """The words of a run's only lexicon, which need no merging. The table has other strings too, with counts of 0."""

    table: StringTable
    ids: Array  # of each word
    tally: Tally  # of each word


class FinishedLexicon(NamedTuple):
    name: str
    size: int  # in words
    dropped_tokens: list[int]  # by word rule
    words: Ref[LexiconWords] | OwnTable


class _Partition(NamedTuple):
    table: StringTable
    tally: Tally
    by_lexicon: list[tuple[Array | slice, Array]]  # which of its words are here, and their ids in the table


def merge_words(lexicons: list[FinishedLexicon], with_first_seen: bool, runner: Runner) -> tuple[Words, Tally]:
    if lexicons and isinstance(own := lexicons[0].words, OwnTable):
        partitions = [_Partition(own.table, Tally.zeros(len(own.table), with_first_seen), [(slice(None), own.ids)])]
        partitions[0].tally.add(own.ids, own.tally)
    else:
        partitions = _merged_partitions(lexicons, with_first_seen, runner)
    words, first_id = Words([each.table for each in partitions]), 0
    words.ids_by_lexicon = {each.name: np.full(FIRST_WORD_CODE + each.size, DROPPED, np.int32) for each in lexicons}
    for partition in partitions:
        for lexicon, (which, ids) in zip(lexicons, partition.by_lexicon, strict=True):
            words.ids_by_lexicon[lexicon.name][FIRST_WORD_CODE:][which] = ids + first_id
        first_id += len(partition.table)
    return words, Tally.joined([each.tally for each in partitions])


def _merged_partitions(lexicons: list[FinishedLexicon], with_first_seen: bool, runner: Runner) -> list[_Partition]:
    sizes, kept = [each.size for each in lexicons], [cast(Ref[LexiconWords], each.words) for each in lexicons]
    number = min(runner.workers, sum(sizes) // _FEWEST_WORDS_PER_PARTITION, MOST_PARTITIONS)
    expected = min(sum(sizes) * 3 // 4, 3 * max(sizes, default=0))  # a guess at the distinct words
    if number > 1:
        merging = runner.map_keeping(_merge_partition, range(number), number, kept, expected // number, with_first_seen)
        partitions = [partition.load() for _, partition in merging]
    else:
        partitions = [_merge_partition(0, 1, kept, expected, with_first_seen)[1]]
    for each in kept:
        each.discard()
    return partitions


def _merge_partition(
    partition: int, partitions: int, lexicons: list[Ref[LexiconWords]], expected: int, with_first_seen: bool
) -> tuple[None, _Partition]:
    table, tally = StringTable(expected), Tally.zeros(expected, with_first_seen)
    by_lexicon: list[tuple[Array | slice, Array]] = []
    for lexicon in lexicons:
        packed, starts, sizes, hashes, counts = lexicon.load()
        which = in_partition(hashes, partition, partitions)
        ids = table.intern(Spans(packed.data, starts.take(which), sizes.take(which)))  # type: ignore[arg-type]
        tally.make_room(len(table))
        tally.add(ids, counts.take(which))
        by_lexicon.append((which, ids))
    return None, _Partition(table, tally.take(slice(len(table))), by_lexicon)

"""Adding up the words that each lexicon has counted. They are partitioned by hash, so all workers can take part."""

from typing import NamedTuple

import numpy as np

from textvec_cli.counting.lexicon import FIRST_WORD_CODE
from textvec_cli.counting.string_table import StringTable
from textvec_cli.counting.words import DROPPED, MOST_PARTITIONS, Words, in_partition
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref
from textvec_cli.model.arrays import Array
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


class FinishedLexicon(NamedTuple):
    name: str
    size: int  # in words
    dropped_tokens: list[int]  # by word rule
    words: Ref[LexiconWords]


class _Partition(NamedTuple):
    table: StringTable
    tally: Tally
    by_lexicon: list[tuple[Array, Array]]  # which of its words are here, and their ids in the table


def merge_words(lexicons: list[FinishedLexicon], with_first_seen: bool, runner: Runner) -> tuple[Words, Tally]:
    total, kept = sum(each.size for each in lexicons), [each.words for each in lexicons]
    number = min(runner.workers, total // _FEWEST_WORDS_PER_PARTITION, MOST_PARTITIONS)
    if number > 1:
        merging = runner.map_keeping(_merge_partition, range(number), number, kept, with_first_seen)
        partitions = [partition.load() for _, partition in merging]
    else:
        partitions = [_merge_partition(0, 1, kept, with_first_seen)[1]]
    words, first_id = Words([each.table for each in partitions]), 0
    words.ids_by_lexicon = {each.name: np.full(FIRST_WORD_CODE + each.size, DROPPED, np.int32) for each in lexicons}
    for partition in partitions:
        for lexicon, (which, ids) in zip(lexicons, partition.by_lexicon, strict=True):
            words.ids_by_lexicon[lexicon.name][FIRST_WORD_CODE:][which] = ids + first_id
        first_id += len(partition.table)
    for each in kept:
        each.discard()
    return words, Tally.joined([each.tally for each in partitions])


def _merge_partition(
    partition: int, partitions: int, lexicons: list[Ref[LexiconWords]], with_first_seen: bool
) -> tuple[None, _Partition]:
    table, tally, by_lexicon = StringTable(), Tally.zeros(0, with_first_seen), []
    for lexicon in lexicons:
        packed, starts, sizes, hashes, counts = lexicon.load()
        which = in_partition(hashes, partition, partitions)
        ids = table.intern(Spans(packed.data, starts.take(which), sizes.take(which)))  # type: ignore[arg-type]
        tally.make_room(len(table))
        tally.add(ids, counts.take(which))
        by_lexicon.append((which, ids))
    return None, _Partition(table, tally.take(slice(len(table))), by_lexicon)

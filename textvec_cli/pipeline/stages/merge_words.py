"""Adding up the words that each lexicon has counted. They are partitioned by hash, so all workers can take part."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from textvec_cli.counting.hash_tables import StringTable
from textvec_cli.counting.lexicon import FIRST_WORD_CODE
from textvec_cli.counting.words import DROPPED, MOST_PARTITIONS, Words, in_partition
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import InMemory, Ref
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


class _Counts(NamedTuple):
    """The counts of one partition's words, in the order of the ids in its table."""

    tally: Tally
    by_lexicon: list[tuple[Array, Array]]  # each lexicon's words in this partition, and their ids in the table


class _Plan(NamedTuple):
    lexicons: list[Ref[LexiconWords]]
    partitions: int
    expected_words: int  # in each partition
    with_first_seen: bool


def merge_words(lexicons: list[FinishedLexicon], with_first_seen: bool, runner: Runner) -> tuple[Words, Tally]:
    partitions = _partitions(lexicons, with_first_seen, runner)
    words, first_id = Words([table for table, _ in partitions]), 0
    words.ids_by_lexicon = {each.name: np.full(FIRST_WORD_CODE + each.size, DROPPED, np.int32) for each in lexicons}
    tally = Tally.zeros(len(words), with_first_seen)
    for table, kept in partitions:  # one at a time, to spare memory
        counts = kept.load()
        for lexicon, (which, ids) in zip(lexicons, counts.by_lexicon, strict=True):
            words.ids_by_lexicon[lexicon.name][FIRST_WORD_CODE:][which] = ids + first_id
        for whole, part in zip(tally.columns().values(), counts.tally.columns().values(), strict=True):
            whole[first_id : first_id + len(table)] = part
        first_id += len(table)
        kept.discard()
    return words, tally


def _partitions(
    lexicons: list[FinishedLexicon], with_first_seen: bool, runner: Runner
) -> list[tuple[StringTable, Ref[_Counts]]]:
    if lexicons and isinstance(own := lexicons[0].words, OwnTable):
        (tally := Tally.zeros(len(own.table), with_first_seen)).add(own.ids, own.tally)
        return [(own.table, InMemory(_Counts(tally, [(np.arange(len(own.ids)), own.ids)])))]
    sizes, kept = [each.size for each in lexicons], [cast(Ref[LexiconWords], each.words) for each in lexicons]
    number = max(min(runner.workers, sum(sizes) // _FEWEST_WORDS_PER_PARTITION, MOST_PARTITIONS), 1)
    expected = min(sum(sizes) * 3 // 4, 3 * max(sizes, default=0))  # a guess at the distinct words
    plan = _Plan(kept, number, expected // number, with_first_seen)
    merged = (
        runner.map(_merge_partition, range(number), plan, runner.keep)
        if number > 1
        else [_merge_partition(0, plan, InMemory)]
    )
    partitions = [(table.load(), counts) for table, counts in merged]
    for each in kept:
        each.discard()
    return partitions


def _merge_partition(
    partition: int, plan: _Plan, keep: Callable[[Any], Ref[Any]]
) -> tuple[Ref[StringTable], Ref[_Counts]]:
    table, tally = StringTable(plan.expected_words), Tally.zeros(plan.expected_words, plan.with_first_seen)
    by_lexicon = []
    for lexicon in plan.lexicons:
        packed, starts, sizes, hashes, counts = lexicon.load()
        which = in_partition(hashes, partition, plan.partitions)
        ids = table.intern(Spans(cast(bytes, packed.data), starts.take(which), sizes.take(which)))
        tally.make_room(len(table))
        tally.add(ids, counts.take(which))
        by_lexicon.append((which.astype(np.int32), ids))
    return keep(table), keep(_Counts(tally.take(slice(len(table))), by_lexicon))

"""Fitting a vocabulary to a scanned corpus.

Single words were tallied during the scan. Longer n-grams can far outnumber them, so those are split into partitions by
hash, and the partitions are added up and filtered one at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from textvec_cli.counting.ngrams import Ngrams, Packing, Partitioned, add_up, tally_ngrams
from textvec_cli.execution.spool import Ref
from textvec_cli.model.arrays import Array
from textvec_cli.model.column_rules import Rule, resolved
from textvec_cli.model.selection import Shortlist, Sifted, scores_decide_elbow, select, sift, with_elbow_found
from textvec_cli.model.strings import Spans
from textvec_cli.model.tally import Tally, scores
from textvec_cli.model.vocabulary import Vocabulary
from textvec_cli.pipeline.stages.scan import Block, Scan, passage_in
from textvec_cli.text.analyzer import WORD_RULES, Analyzer
from textvec_cli.text.library_versions import library_versions

NGRAMS_PER_PARTITION = 1 << 20


def fit(scan: Scan, rules: Sequence[Rule]) -> Vocabulary:
    analyzer, rules = scan.analyzer, resolved(rules, scan.documents)
    dropped_tokens = {rule: scan.dropped_tokens[rule] for rule in WORD_RULES if scan.dropped_tokens[rule]}
    counted = Vocabulary(
        analyzer, [], Tally.zeros(0), scan.documents, scan.tokens, dropped_tokens, (), library_versions(analyzer)
    )
    if analyzer.dictionary:  # every category has a column, even at zero
        ids = scan.words.ids(analyzer.categories)
        scan.tally.make_room(len(scan.words))
        return replace(counted, terms=analyzer.categories, tally=scan.tally.take(ids))
    return select(counted, _sift_with_ngrams(scan, rules) if analyzer.joins_words else _sift_words(scan, rules))


class _Plan(NamedTuple):
    analyzer: Analyzer
    packing: Packing
    sizes: list[int]
    partitions: int


class _Tallied(NamedTuple):
    """The n-gram tallies of one part of the scan. Each block has its tally and the number of tokens before it."""

    blocks: list[tuple[Ref[Partitioned], int]]
    tokens: int


@dataclass
class _Sifting:
    parts: list[_Tallied]
    spellings: Spans
    rules: Sequence[Rule]


def _sift_words(scan: Scan, rules: Sequence[Rule]) -> list[Sifted]:
    if not scan.analyzer.has_single_words:
        return []
    return [sift(scan.tally, scan.words.spell, scan.analyzer, rules)]


def _sift_with_ngrams(scan: Scan, rules: Sequence[Rule]) -> list[Sifted]:
    runner, sizes = scan.runner, [size for size in scan.analyzer.ngram_sizes if size > 1]
    packing = Packing.for_words(len(scan.words), sizes[-1])
    at_most = sum(min(scan.tokens, len(scan.words) ** size * len(scan.parts)) for size in sizes)
    plan = _Plan(scan.analyzer, packing, sizes, at_most // NGRAMS_PER_PARTITION + 1)

    with_earlier = [part.blocks[: end + 1] for part in scan.parts for end in range(len(part.blocks))]
    tallying = runner.map_keeping(_tally_block, with_earlier, plan, runner.share(scan.words.ids_by_lexicon))
    tallies = [tally for _, tally in runner.with_progress("Counting n-grams", tallying, len(with_earlier))]
    in_order = iter(tallies)
    parts = [
        _Tallied([(next(in_order), block.words_before) for block in part.blocks], part.tokens) for part in scan.parts
    ]
    sifting = _Sifting(parts, Spans.of_packed(scan.words.spell()), rules)
    if scores_decide_elbow(rules):  # this takes an extra pass, since the shortlist needs the cutoff
        scoring = runner.map(_partition_scores, range(plan.partitions), plan, runner.share(sifting))
        by_partition = runner.with_progress("Finding the elbow", scoring, plan.partitions)
        sifting.rules = rules = with_elbow_found(
            rules, chain(map(_distinct_scores, _sift_words(scan, rules)), by_partition)
        )

    shortlist = Shortlist(rules)
    for batch in _sift_words(scan, rules):
        shortlist.add(batch)
    with_floors = ((partition, shortlist.floor) for partition in range(plan.partitions))  # lazy, as the floor rises
    sifted = runner.map(_sift_partition, with_floors, plan, runner.share(sifting))
    for batch in runner.with_progress("Choosing n-grams", sifted, plan.partitions):
        shortlist.add(batch)
    for tally in tallies:
        tally.discard()
    return shortlist.batches


def _tally_block(blocks: list[Block], plan: _Plan, ids_by_lexicon: Ref[dict[str, Array]]) -> tuple[None, Partitioned]:
    passage = passage_in(blocks, ids_by_lexicon.load(), plan.packing.longest)
    by_size = [tally_ngrams(passage, plan.packing, size, plan.analyzer.order == "frequency") for size in plan.sizes]
    return None, Ngrams.joined(by_size).partitioned(plan.partitions)


def _distinct_scores(batch: Sifted) -> tuple[Array, Array]:
    return np.unique(scores(batch.tally, batch.effects[-1].rank_by), return_counts=True)


def _partition_scores(partition: int, plan: _Plan, sifting: Ref[_Sifting]) -> tuple[Array, Array]:
    return _distinct_scores(_sift_partition((partition, 0), plan, sifting))


def _sift_partition(task: tuple[int, int], plan: _Plan, shared: Ref[_Sifting]) -> Sifted:
    """Adds up one partition's n-grams over the whole corpus, and returns those that pass the rules."""
    (partition, floor), sifting = task, shared.load()
    with_first_seen, spellings = plan.analyzer.order == "frequency", sifting.spellings

    def of_part(part: _Tallied) -> tuple[Ngrams, int]:
        blocks = ((tallied.load().partition(partition), words_before) for tallied, words_before in part.blocks)
        if len(part.blocks) == 1:
            return next(blocks)
        keys, tally = add_up(blocks, plan.packing, with_first_seen)
        return Ngrams(keys, tally.as_one_document(part.tokens)), 0

    ngrams = add_up(map(of_part, sifting.parts), plan.packing, with_first_seen)

    def spell(indices: Array) -> bytes:
        return plan.packing.spell(
            [part[indices] for part in ngrams.keys], spellings, plan.analyzer.splitter.joiner or ""
        )

    return sift(ngrams.tally, spell, plan.analyzer, sifting.rules, floor=floor)

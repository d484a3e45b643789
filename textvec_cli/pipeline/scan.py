"""The one pass over the text: every shard is counted, and then the workers' words are added up."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, cast

import numpy as np

from textvec_cli.corpus.documents import Shard
from textvec_cli.corpus.notes import Notes
from textvec_cli.counting.lexicon import Tokens
from textvec_cli.counting.ngrams import Passage, passage_of
from textvec_cli.counting.words import Words
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref
from textvec_cli.execution.worker_state import forget_run
from textvec_cli.model.arrays import Array
from textvec_cli.model.rows import Rows
from textvec_cli.model.tally import NEVER, Tally, share_units, shares
from textvec_cli.pipeline.count_shard import (
    NO_EXTRAS,
    PLACE_BITS,
    Counted,
    Extras,
    Request,
    Summary,
    count_shard,
    finish_lexicon,
)
from textvec_cli.pipeline.merge_words import FinishedLexicon, merge_words
from textvec_cli.text.analyzer import WORD_RULES, Analyzer

_Fragment = tuple[str, Ref[Rows]]  # a lexicon's name, and counts by its codes


class Block(NamedTuple):
    """A counted shard, as the later stages need it."""

    kept: Ref[Counted | None]
    lexicon: str
    words_before: int

    def load(self) -> Counted:
        counted = self.kept.load()
        assert counted is not None, "the scan was asked for statistics only"
        return counted

    def word_ids(self, ids_by_lexicon: Mapping[str, Array]) -> Tokens:
        tokens = cast(Tokens, self.load().tokens)
        return tokens._replace(codes=ids_by_lexicon[self.lexicon].take(tokens.codes))


def passage_in(blocks: list[Block], ids_by_lexicon: Mapping[str, Array], longest: int) -> Passage:
    """The passage of the last block. Any others are the earlier fragments of its document."""
    earlier = (block.word_ids(ids_by_lexicon) for block in reversed(blocks[:-1]))
    return passage_of(blocks[-1].word_ids(ids_by_lexicon), earlier, longest)


class Part(NamedTuple):
    """One block of whole documents, or all the fragments of one long document."""

    blocks: list[Block]
    documents: int
    tokens: int
    labels: list[str]  # by the last block's codes


@dataclass
class Scan:
    analyzer: Analyzer
    tally: Tally = field(default_factory=lambda: Tally.zeros(0))  # by word id
    words: Words = field(default_factory=Words)
    blocks: list[Block] = field(default_factory=list)  # one for each shard, even if it had no documents
    parts: list[Part] = field(default_factory=list)
    documents: int = 0
    tokens: int = 0
    dropped_tokens: Counter[str] = field(default_factory=Counter)
    label_counts: Counter[str] = field(default_factory=Counter)
    notes: Notes = field(default_factory=Notes)
    _open_blocks: list[Block] = field(default_factory=list)
    _lexicons: list[FinishedLexicon] = field(default_factory=list)
    _open_fragments: list[_Fragment] = field(default_factory=list)
    _long_documents: list[tuple[list[_Fragment], int]] = field(default_factory=list)  # each with its length

    def add(self, summary: Summary, kept: Ref[Counted | None]) -> None:
        self._lexicons += filter(None, [summary.finished])
        self.blocks.append(Block(kept, summary.lexicon, self.tokens))
        self._open_blocks.append(self.blocks[-1])
        self._open_fragments += [(summary.lexicon, summary.fragment)] if summary.fragment else []
        self.tokens += summary.tokens
        self.notes.add(summary.notes)
        if not summary.continues:
            self._close_part(summary)

    def finish(self, request: Request, runner: Runner) -> None:
        has_one_lexicon = request.is_alone and not self._lexicons
        last_lexicons = runner.on_each_process(finish_lexicon, request.run, None if has_one_lexicon else request.spool)
        lexicons = [*self._lexicons, *filter(None, last_lexicons)]
        self.words, self.tally = merge_words(lexicons, self.analyzer.order == "frequency", runner)
        for lexicon in lexicons:
            self.dropped_tokens.update(dict(zip(WORD_RULES, lexicon.dropped_tokens, strict=True)))
        for fragments, length in self._long_documents:
            self._add_long_document(fragments, length)
        if (places := self.tally.first_seen) is not None:
            words_before, seen = np.array([block.words_before for block in self.blocks], np.int64), places < NEVER
            places[seen] = words_before[places[seen] >> PLACE_BITS] + (places[seen] & (1 << PLACE_BITS) - 1)

    def _close_part(self, last: Summary) -> None:
        tokens = self.tokens - self._open_blocks[0].words_before
        if self._open_fragments:
            self._long_documents.append((self._open_fragments, tokens))
        if last.documents:
            self.parts.append(Part(self._open_blocks, last.documents, tokens, list(last.label_counts)))
        self.documents += last.documents
        self.label_counts.update(last.label_counts)
        self._open_blocks, self._open_fragments = [], []

    def _add_long_document(self, fragments: list[_Fragment], length: int) -> None:
        """Its fragments have added to `tf` already."""
        counts = np.zeros(len(self.words) + 1, np.int64)  # the last is for dropped words
        for lexicon, kept in fragments:
            bag = kept.take()
            np.add.at(counts, self.words.ids_by_lexicon[lexicon].take(bag.indices), bag.data.astype(np.int64))
        ids = counts[:-1].nonzero()[0]
        self.tally.df[ids] += 1
        self.tally.share_sum[ids] += shares(counts[ids], share_units(np.array(length)))


def scan_shards(
    shards: Iterable[Shard],
    analyzer: Analyzer,
    runner: Runner,
    needs: Literal["statistics", "rows", "sequences"],
    total_size: Callable[[], int | None] = lambda: None,
    extras: Extras = NO_EXTRAS,
) -> Scan:
    is_ordered = analyzer.joins_words or needs == "sequences"
    keep: Literal["nothing", "bags", "tokens"] = "tokens" if is_ordered else "bags" if needs == "rows" else "nothing"
    request = Request(runner.share(analyzer), keep, runner.new_run(), extras, runner.keep, not runner.has_workers)
    scan, size = Scan(analyzer), 0
    try:
        for summary, kept in runner.map_keeping(count_shard, enumerate(shards), request):
            scan.add(summary, kept)
            size += summary.size
            runner.progress("Counting", size, total_size)
        scan.finish(request, runner)
    finally:
        forget_run()
    return scan

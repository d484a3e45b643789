"""The one pass over the text: every shard is counted, and the results are added up as they arrive."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, cast

from textvec_cli.corpus.documents import Notes, Shard
from textvec_cli.counting.lexicon import Tokens
from textvec_cli.counting.ngrams import Passage, passage_of
from textvec_cli.counting.words import Words
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref
from textvec_cli.model.arrays import Array
from textvec_cli.model.tally import Tally
from textvec_cli.pipeline.count_shard import NO_EXTRAS, Counted, Extras, Request, Summary, count_shard, forget_lexicon
from textvec_cli.text.analyzer import WORD_RULES, Analyzer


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
    tokens: int
    labels: list[str]  # by the last block's codes


@dataclass
class Scan:
    analyzer: Analyzer
    tally: Tally  # by word id; it may have room to spare
    words: Words = field(default_factory=Words)
    blocks: list[Block] = field(default_factory=list)  # one for each shard, even if it had no documents
    parts: list[Part] = field(default_factory=list)
    documents: int = 0
    tokens: int = 0
    dropped_tokens: Counter[str] = field(default_factory=Counter)
    label_counts: Counter[str] = field(default_factory=Counter)
    notes: Notes = field(default_factory=Notes)
    _open_blocks: list[Block] = field(default_factory=list)
    _open_tally: Tally | None = None

    def add(self, summary: Summary, kept: Ref[Counted | None]) -> None:
        ids = self.words.learn(summary.lexicon, summary.new_words).take(summary.codes)
        self.tally.make_room(len(self.words))
        if summary.is_fragment:
            if self._open_tally is None:
                self._open_tally = Tally.zeros(0, self.tally.first_seen is not None)
            self._open_tally.make_room(len(self.words))
        (self.tally if self._open_tally is None else self._open_tally).add(ids, summary.tally, self.tokens)
        self.blocks.append(Block(kept, summary.lexicon, self.tokens))
        self._open_blocks.append(self.blocks[-1])
        self.tokens += summary.tokens
        self.dropped_tokens.update(dict(zip(WORD_RULES, summary.dropped_tokens, strict=True)))
        self.notes.add(summary.notes)
        if not summary.continues:
            self._close_part(summary)

    def _close_part(self, last: Summary) -> None:
        tokens = self.tokens - self._open_blocks[0].words_before
        if self._open_tally is not None:
            ids = self._open_tally.df.nonzero()[0]
            self.tally.add(ids, self._open_tally.take(ids).as_one_document(tokens))
        if last.documents:
            self.parts.append(Part(self._open_blocks, tokens, list(last.label_counts)))
        self.documents += last.documents
        self.label_counts.update(last.label_counts)
        self._open_blocks, self._open_tally = [], None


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
    # A cluster may run tasks in any order, and twice.
    request = Request(analyzer, keep, None if runner.scheduler else os.urandom(8).hex(), extras)
    scan, size = Scan(analyzer, Tally.zeros(0, analyzer.order == "frequency")), 0
    try:
        for summary, kept in runner.map_keeping(count_shard, shards, request):
            scan.add(summary, kept)
            size += summary.size
            runner.progress("Counting", size, total_size)
    finally:
        forget_lexicon()
    return scan

"""The one pass over the text: the workers count the words of each shard, and then their counts are added up."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple, TypeVar, cast

import numpy as np

from textvec_cli.corpus.documents import Column, Documents, Notes
from textvec_cli.counting import lexicon_for
from textvec_cli.counting.lexicon import FIRST_WORD_CODE, Tokens
from textvec_cli.counting.ngrams import Passage, passage_of
from textvec_cli.counting.words import Words, hash_bytes
from textvec_cli.execution.runner import Runner
from textvec_cli.execution.spool import Ref
from textvec_cli.execution.worker_state import forget_run, kept_for_run
from textvec_cli.model.arrays import Array, coded, offsets_of
from textvec_cli.model.matrix import NO_NAMES, RowNames
from textvec_cli.model.rows import Rows, count
from textvec_cli.model.strings import Spans
from textvec_cli.model.tally import NEVER, Tally, add_rows, share_units, shares
from textvec_cli.pipeline.choosing.chunks import Chunking
from textvec_cli.pipeline.document_stream import DocumentStream
from textvec_cli.pipeline.stages.merge_words import FinishedLexicon, LexiconWords, OwnTable, merge_words
from textvec_cli.storage.schema import dumps
from textvec_cli.text.analyzer import WORD_RULES, Analyzer
from textvec_cli.text.markup import has_markup

#: A word's place in the corpus is not known until the shards before it are counted. Until then, the low bits of its
#: place say where it is in its shard, and the high bits hold the shard's number.
_PLACE_BITS = 36
_MARKUP_SAMPLE = 50


T = TypeVar("T")
#: What the later stages need: only the totals of each word, each document's counts, or its words in order.
Needs = Literal["statistics", "rows", "sequences"]


class _Request(NamedTuple):
    """What each worker is asked to do with a shard."""

    analyzer: Ref[Analyzer]  # its lists may be long
    keep: Literal["nothing", "bags", "tokens"]  # for the later stages
    fields: tuple[str, ...] | None  # to keep with each row's id and label; None keeps not even those
    chunking: Chunking | None
    #: Shards of one run share a lexicon on each worker, unless this is None.
    run: str | None
    spool: Callable[[Any], Ref[Any]]
    is_alone: bool  # whether one process does all the counting


class Summary(NamedTuple):
    lexicon: str
    finished: FinishedLexicon | None  # if this was the lexicon's last shard
    fragment: Ref[Rows] | None  # the shard's counts, if it is a fragment of a long document
    documents: int
    tokens: int
    label_counts: dict[str, int]  # in the order of the shard's label codes
    continues: bool


@dataclass
class Counted:
    """What the later stages need of a shard. It waits in the spool."""

    names: RowNames
    bags: Rows | None  # counts by word code
    tokens: Tokens | None


class _WordCounter:
    """A lexicon, with the tally of all the shards that it has counted."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.lexicon, self._words = lexicon_for(analyzer), list[bytes]()
        self._tally = Tally.zeros(0, analyzer.order == "frequency")

    def add(self, shard_number: int, tokens: Tokens, bags: Rows, is_fragment: bool) -> None:
        self._words.append(self.lexicon.take_new_words())
        self._tally.make_room(len(self.lexicon))
        add_rows(self._tally, bags, not is_fragment)
        if self._tally.first_seen is not None:
            places = np.arange(len(tokens.codes)) + (shard_number << _PLACE_BITS)
            np.minimum.at(self._tally.first_seen, tokens.codes.astype(np.intp), places)

    def finish(self, spool: Callable[[Any], Ref[Any]] | None) -> FinishedLexicon:
        """Hands over the words and their tally: through `spool` or, if that is None, in the lexicon's own table."""
        tally = self._tally.take(slice(FIRST_WORD_CODE, len(self.lexicon)))
        if spool is None:
            kept: Ref[LexiconWords] | OwnTable = OwnTable(*self.lexicon.word_table(), tally)
        else:
            words = Spans.of_packed(b"".join(self._words))
            starts, sizes = (each.astype(np.min_scalar_type(-len(words.buffer))) for each in words[1:])
            kept = spool(
                LexiconWords(np.frombuffer(words.buffer, np.uint8), starts, sizes, hash_bytes(words), tally.narrowed())
            )
        return FinishedLexicon(self.lexicon.name, len(tally), self._tally.tf[: len(WORD_RULES)].tolist(), kept)


def _count_shard[T](
    request: _Request, examine: Callable[[Documents], T] | None, documents: Documents
) -> tuple[tuple[Summary, Ref[T] | None], Counted | None]:
    """Runs on a worker. `examine` sees the rows before their words are counted, and may change their texts."""
    counter = kept_for_run(request.run, lambda: _WordCounter(request.analyzer.load()))
    lexicon, tokens = counter.lexicon, None
    if request.chunking:
        documents, tokens = request.chunking.tokenize(documents, lexicon)
    examined = request.spool(examine(documents)) if examine else None
    tokens = tokens or lexicon.tokenize(documents.texts)
    if documents.grouped:
        tokens = tokens.in_groups(*documents.grouped)
    bags = count(tokens.codes, offsets_of(tokens.lengths), tokens.word_counts)
    counter.add(documents.shard_number, tokens, bags, documents.is_fragment)
    # A full lexicon is replaced to save memory, except in a lone process that must hold its words in the end anyway.
    if is_last := request.run is None or (lexicon.is_full and not (request.is_alone and lexicon.is_mostly_words)):
        forget_run()
    sample = documents.texts[:_MARKUP_SAMPLE]
    documents.notes.sampled += len(sample)
    documents.notes.with_markup += sum(has_markup(text[:4096].decode(errors="ignore")) for text in sample)
    label_counts = {label: number for label, number in Counter(documents.labels).items() if label is not None}
    summary = Summary(
        lexicon.name,
        counter.finish(request.spool) if is_last else None,
        request.spool(bags) if documents.is_fragment else None,
        len(tokens.lengths),
        int(tokens.word_counts.sum()),
        label_counts,
        documents.continues,
    )
    if request.keep == "nothing":
        return (summary, examined), None
    names = NO_NAMES if request.fields is None else _names(documents, list(label_counts), request.fields)
    return (summary, examined), Counted(names, bags, None) if request.keep == "bags" else Counted(names, None, tokens)


def _finish_lexicon(run: str | None, spool: Callable[[Any], Ref[Any]] | None) -> FinishedLexicon | None:
    """Runs on each worker after the last shard."""
    counter: _WordCounter | None = kept_for_run(run, lambda: None)
    forget_run()
    return counter.finish(spool) if counter else None


def _names(documents: Documents, labels: list[str], fields: tuple[str, ...]) -> RowNames:
    codes = coded(documents.labels, labels)
    values = {name: dumps(documents.values_of(name)) for name in fields}
    sources = documents.columns.get(Column.DOCUMENT)
    return RowNames(
        dumps(documents.ids), documents.hashes(), codes, values, None if sources is None else dumps(sources)
    )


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
    labels: list[str]  # the label names, indexed by the last block's label codes


@dataclass
class Scan:
    """What was counted. Its blocks wait in the spool of the runner, which the later stages use too."""

    analyzer: Analyzer
    runner: Runner
    notes: Notes
    tally: Tally = field(default_factory=lambda: Tally.zeros(0))  # by word id
    words: Words = field(default_factory=Words)
    blocks: list[Block] = field(default_factory=list)  # one for each shard, even if it had no documents
    parts: list[Part] = field(default_factory=list)
    documents: int = 0
    tokens: int = 0
    dropped_tokens: Counter[str] = field(default_factory=Counter)
    label_counts: Counter[str] = field(default_factory=Counter)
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
        if not summary.continues:
            self._close_part(summary)

    def finish(self) -> None:
        runner = self.runner
        has_one_lexicon = not (runner.has_workers or self._lexicons)
        last_lexicons = runner.on_each_process(_finish_lexicon, runner.run, None if has_one_lexicon else runner.keep)
        lexicons = [*self._lexicons, *filter(None, last_lexicons)]
        self.words, self.tally = merge_words(lexicons, self.analyzer.order == "frequency", runner)
        for lexicon in lexicons:
            self.dropped_tokens.update(dict(zip(WORD_RULES, lexicon.dropped_tokens, strict=True)))
        for fragments, length in self._long_documents:
            self._add_long_document(fragments, length)
        if (places := self.tally.first_seen) is not None:
            words_before, seen = np.array([block.words_before for block in self.blocks], np.int64), places < NEVER
            places[seen] = words_before[places[seen] >> _PLACE_BITS] + (places[seen] & (1 << _PLACE_BITS) - 1)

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
        """Adds a long document to `df` and `share_sum`. Its fragments have added only to `tf` so far."""
        counts = np.zeros(len(self.words) + 1, np.int64)  # the last is for dropped words
        for lexicon, kept in fragments:
            bag = kept.take()
            np.add.at(counts, self.words.ids_by_lexicon[lexicon].take(bag.indices), bag.data.astype(np.int64))
        ids = counts[:-1].nonzero()[0]
        self.tally.df[ids] += 1
        self.tally.share_sum[ids] += shares(counts[ids], share_units(np.array(length)))


def scan_documents(
    documents: DocumentStream,
    analyzer: Analyzer,
    needs: Needs,
    chunking: Chunking | None = None,
    fields: tuple[str, ...] = (),
) -> Scan:
    return _scan(documents, analyzer, needs, chunking, fields, None)[0]


def scan_and_examine[T](
    documents: DocumentStream, analyzer: Analyzer, examine: Callable[[Documents], T], chunking: Chunking | None
) -> tuple[Scan, list[Ref[T]]]:
    """Finds each document's words in order, and also returns what `examine` made of each block of documents."""
    return _scan(documents, analyzer, "sequences", chunking, None, examine)


def _scan[T](
    documents: DocumentStream,
    analyzer: Analyzer,
    needs: Needs,
    chunking: Chunking | None,
    fields: tuple[str, ...] | None,
    examine: Callable[[Documents], T] | None,
) -> tuple[Scan, list[Ref[T]]]:
    runner, is_ordered = documents.runner, analyzer.joins_words or needs == "sequences"
    keep: Literal["nothing", "bags", "tokens"] = "tokens" if is_ordered else "bags" if needs == "rows" else "nothing"
    request = _Request(runner.share(analyzer), keep, fields, chunking, runner.run, runner.keep, not runner.has_workers)
    scan, all_examined = Scan(analyzer, runner, documents.notes), []
    for (summary, examined), kept in documents.map_keeping(partial(_count_shard, request, examine)):
        scan.add(summary, kept)
        all_examined += [examined] if examined else []
    scan.finish()
    return scan, all_examined

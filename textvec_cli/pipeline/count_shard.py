"""The first stage, on a worker: one shard's documents to word counts."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from textvec_cli.corpus.documents import Column, Documents, Shard
from textvec_cli.corpus.notes import Notes
from textvec_cli.counting.lexicon import FIRST_WORD_CODE, Tokens
from textvec_cli.counting.lexicons import lexicon_for
from textvec_cli.counting.tallies import add_rows
from textvec_cli.counting.words import hash_bytes
from textvec_cli.execution.spool import Ref
from textvec_cli.execution.worker_state import forget_run, kept_for_run
from textvec_cli.model.arrays import offsets_of
from textvec_cli.model.matrix import NO_LABEL, NO_NAMES, RowNames
from textvec_cli.model.rows import Rows, count
from textvec_cli.model.strings import Spans
from textvec_cli.model.tally import Tally
from textvec_cli.pipeline.merge_words import FinishedLexicon, LexiconWords, OwnTable
from textvec_cli.storage.schema import dumps
from textvec_cli.text.analyzer import WORD_RULES, Analyzer
from textvec_cli.text.markup import has_markup

if TYPE_CHECKING:
    from textvec_cli.pipeline.chunks import Chunking

#: Until the shards' lengths are known, a word's place is its shard's number above so many bits of its place there.
PLACE_BITS = 36
_MARKUP_SAMPLE = 50


#: Looks at a shard's documents in the worker, before their words are found. It may change their texts.
Examine = Callable[[Documents], Any]


class Extras(NamedTuple):
    """What a worker may have to do with a shard, beside counting it."""

    examine: Examine | None = None
    chunking: "Chunking | None" = None
    fields: tuple[str, ...] = ()  # to keep with the rows


NO_EXTRAS = Extras()


class Request(NamedTuple):
    analyzer: Ref[Analyzer]  # its lists may be long
    keep: Literal["nothing", "bags", "tokens"]  # for the later stages
    #: Shards of one run share a lexicon on each worker, unless this is None.
    run: str | None
    extras: Extras
    spool: Callable[[Any], Ref[Any]]
    is_alone: bool  # whether one process does all the counting


class Summary(NamedTuple):
    lexicon: str
    finished: FinishedLexicon | None  # if this was the lexicon's last shard
    fragment: Ref[Rows] | None  # its counts, if it is one
    documents: int
    tokens: int
    label_counts: dict[str, int]  # in the order of the shard's label codes
    notes: Notes
    size: int
    continues: bool


@dataclass
class Counted:
    """What the later stages need of a shard. It waits in the spool."""

    names: RowNames
    bags: Rows | None  # counts by word code
    tokens: Tokens | None
    examined: Any = None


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
            places = np.arange(len(tokens.codes)) + (shard_number << PLACE_BITS)
            np.minimum.at(self._tally.first_seen, tokens.codes.astype(np.intp), places)

    def finish(self, spool: Callable[[Any], Ref[Any]] | None) -> FinishedLexicon:
        """Without a spool, the words stay in the lexicon's own table."""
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


def count_shard(numbered: tuple[int, Shard], request: Request) -> tuple[Summary, Counted | None]:
    shard_number, shard = numbered
    documents, counter = shard.read(), kept_for_run(request.run, lambda: _WordCounter(request.analyzer.load()))
    (examine, chunking, fields), lexicon, tokens = request.extras, counter.lexicon, None
    if chunking:
        documents, tokens = chunking.tokenize(documents, lexicon)
    examined = examine(documents) if examine else None
    tokens = tokens or lexicon.tokenize(documents.texts)
    if documents.grouped:
        tokens = tokens.in_groups(*documents.grouped)
    bags = count(tokens.codes, offsets_of(tokens.lengths), tokens.word_counts)
    counter.add(shard_number, tokens, bags, documents.is_fragment)
    # The one process has to hold all the words in the end, so it gains nothing by starting afresh.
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
        documents.notes,
        documents.size,
        documents.continues,
    )
    if request.keep == "nothing":
        return summary, None
    names = NO_NAMES if examine else _names(documents, list(label_counts), fields)
    return summary, Counted(names, bags, None) if request.keep == "bags" else Counted(names, None, tokens, examined)


def finish_lexicon(run: str | None, spool: Callable[[Any], Ref[Any]] | None) -> FinishedLexicon | None:
    """Runs on each worker after the last shard."""
    counter: _WordCounter | None = kept_for_run(run, lambda: None)
    forget_run()
    return counter.finish(spool) if counter else None


def _names(documents: Documents, labels: list[str], fields: tuple[str, ...]) -> RowNames:
    if labels:
        code_of: dict[str | None, int] = {label: code for code, label in enumerate(labels)} | {None: NO_LABEL}
        codes = np.fromiter(map(code_of.__getitem__, documents.labels), np.int32, len(documents.labels))
    else:
        codes = np.full(len(documents.labels), NO_LABEL, np.int32)
    values = {name: dumps(documents.values_of(name)) for name in fields}
    sources = documents.columns.get(Column.DOCUMENT)
    return RowNames(
        dumps(documents.ids), documents.hashes(), codes, values, None if sources is None else dumps(sources)
    )

"""The first stage, on a worker: one shard's documents to word counts."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

import numpy as np

from textvec_cli.corpus.documents import Column, Documents, Notes, Shard
from textvec_cli.counting.lexicon import FIRST_WORD_CODE, Lexicon, Tokens
from textvec_cli.counting.lexicons import lexicon_for
from textvec_cli.counting.tallies import first_positions, tally_columns
from textvec_cli.model.arrays import Array, offsets_of
from textvec_cli.model.matrix import NO_LABEL, NO_NAMES, RowNames
from textvec_cli.model.rows import Rows, count
from textvec_cli.model.tally import Tally
from textvec_cli.storage.schema import dumps
from textvec_cli.text.analyzer import WORD_RULES, Analyzer
from textvec_cli.text.markup import has_markup

if TYPE_CHECKING:
    from textvec_cli.pipeline.chunks import Chunking

AnyLexicon = TypeVar("AnyLexicon", bound=Lexicon)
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
    analyzer: Analyzer
    keep: Literal["nothing", "bags", "tokens"]  # for the later stages
    #: Shards of one run share a lexicon on each worker, which needs their results to arrive in order.
    run: str | None
    extras: Extras


class Summary(NamedTuple):
    lexicon: str
    new_words: bytes
    codes: Array  # of the words in this shard
    tally: Tally  # of those
    dropped_tokens: list[int]  # by word rule
    documents: int
    tokens: int
    label_counts: dict[str, int]  # in the order of the shard's label codes
    notes: Notes
    size: int
    is_fragment: bool
    continues: bool


@dataclass
class Counted:
    """What the later stages need of a shard. It waits in the spool."""

    names: RowNames
    bags: Rows | None  # counts by word code
    tokens: Tokens | None
    examined: Any = None


_this_thread = threading.local()


def count_shard(shard: Shard, request: Request) -> tuple[Summary, Counted | None]:
    documents, lexicon = shard.read(), lexicon_of_run(partial(lexicon_for, request.analyzer), request.run)
    (examine, chunking, fields), tokens = request.extras, None
    if chunking:
        documents, tokens = chunking.cut(documents, lexicon)
    examined = examine(documents) if examine else None
    tokens = lexicon.finish(tokens or lexicon.words(documents.texts))
    if documents.grouped:
        tokens = tokens.in_groups(*documents.grouped)
    bags = count(tokens.codes, offsets_of(tokens.lengths), tokens.word_counts)
    tally = tally_columns(bags, len(lexicon))
    if request.analyzer.order == "frequency":
        tally.first_seen = first_positions(tokens.codes, np.arange(len(tokens.codes)), len(lexicon))
    codes = (tally.df[FIRST_WORD_CODE:] > 0).nonzero()[0] + FIRST_WORD_CODE

    sample = documents.texts[:_MARKUP_SAMPLE]
    documents.notes.counts.update(
        sampled=len(sample), markup=sum(has_markup(text[:4096].decode(errors="ignore")) for text in sample)
    )
    label_counts = {label: number for label, number in Counter(documents.labels).items() if label is not None}
    summary = Summary(
        lexicon.name,
        lexicon.take_new_words(),
        codes.astype(np.int32),
        tally.take(codes).narrowed(),
        tally.tf[: len(WORD_RULES)].tolist(),
        len(tokens.lengths),
        int(tokens.word_counts.sum()),
        label_counts,
        documents.notes,
        documents.size,
        documents.is_fragment,
        documents.continues,
    )
    if request.keep == "nothing":
        return summary, None
    names = NO_NAMES if examine else _names(documents, list(label_counts), fields)
    return summary, Counted(names, bags, None) if request.keep == "bags" else Counted(names, None, tokens, examined)


def forget_lexicon() -> None:
    vars(_this_thread).clear()


def lexicon_of_run(make: Callable[[], AnyLexicon], run: str | None) -> AnyLexicon:
    """The lexicon that this worker has used for the run's earlier shards, or else a new one."""
    if run is None:
        return make()
    if getattr(_this_thread, "run", None) != run or _this_thread.lexicon.is_full:
        _this_thread.run, _this_thread.lexicon = run, make()
    lexicon: AnyLexicon = _this_thread.lexicon
    return lexicon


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

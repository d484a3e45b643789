"""Keywords in context: each use of a word, with the text around it."""

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from textvec_cli.corpus.documents import Notes, Shard
from textvec_cli.counting.search import Query, SearchingLexicon
from textvec_cli.errors import TextvecError, some
from textvec_cli.execution.worker_state import forget_run, kept_for_run
from textvec_cli.model.arrays import Array, offsets_of
from textvec_cli.options.context import KwicOptions
from textvec_cli.options.vectorizing import TermOptions
from textvec_cli.pipeline.build_analyzer import build_analyzer
from textvec_cli.pipeline.corpus_run import ByRecord, open_corpus
from textvec_cli.pipeline.entry_files import entry_words, warn_of_literal_stars
from textvec_cli.pipeline.job import Job
from textvec_cli.text import markup, unicode
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.entries import text_of
from textvec_cli.text.lists import split_wildcard
from textvec_cli.text.word_set import WordSet

Shown = TypeVar("Shown")


class Contexts(NamedTuple):
    """Each list has an item for each use."""

    ids: list[str]
    lefts: list[str]
    matches: list[str]
    rights: list[str]


class Uses(NamedTuple, Generic[Shown]):
    """Those of one shard."""

    number: int
    documents: int
    shown: list[Shown]  # no more than `--top`


class _Search(NamedTuple, Generic[Shown]):
    analyzer: Analyzer
    queries: list[Query]
    options: KwicOptions
    show: Callable[[Contexts], list[Shown]]
    run: str | None


def find_uses(
    job: Job, word: str, options: KwicOptions, words: TermOptions, show: Callable[[Contexts], list[Shown]]
) -> Generator[Uses[Shown], None, None]:
    """Yields them in the corpus's order, as they are found. `show` runs on the workers."""
    analyzer = replace(build_analyzer(words), min_length=0, max_length=None)
    queries = _queries(word, analyzer)
    analyzer = replace(analyzer, ngram_breaks=any(len(query) > 1 for query in queries))
    notes, documents = Notes(), 0
    # Only the first query that finds anything counts, so the uses of a later one have to wait.
    waiting: dict[int, list[Uses[Shown]]] = {}
    with open_corpus(job, analyzer, ByRecord()) as run, run.suggesting_an_encoding():
        search = _Search(analyzer, queries, options, show, run.new_run())
        try:
            for query, uses, read, more_notes in run.map(_search_shard, run.shards(), search):
                documents += read
                notes.add(more_notes)
                if uses.number:
                    waiting.setdefault(query, []).append(uses)
                while waiting.get(0):
                    yield waiting[0].pop()
        finally:
            forget_run()
        run.finish(notes, documents, with_names=True)
    yield from waiting[min(waiting)] if waiting else ()


def _queries(word: str, analyzer: Analyzer) -> list[Query]:
    """What the word means as text. Then as a vocabulary's term, since a stem need not be its own stem."""
    if analyzer.splitter.joiner != " ":
        raise TextvecError(f"kwic finds words, and --tokenizer {analyzer.tokenizer} gives characters.")
    text, is_wildcard = split_wildcard(word)
    as_term = [WordSet(analyzer.normalize([analyzer.clean(text)]))]
    if " " in text and len(analyzer.words(text)) == 1 and not is_wildcard and analyzer.token_pattern:
        return [as_term]
    if not (as_text := _query_of(word, analyzer)):
        words = analyzer.words(word)
        raise TextvecError(
            f"'{word}' can never match: the {analyzer.tokenizer} tokenizer makes {some(words) or 'no word'} of it. "
            f"{'Search for those words, with no break among them. ' * bool(words)}"
            "To keep symbols, use --tokenizer whitespace."
        )
    warn_of_literal_stars([word])
    may_be_joined = "_" in text and not analyzer.token_pattern  # by --phrases
    with_spaces = _query_of(text.replace("_", " "), analyzer) if may_be_joined else []
    return [as_text] if is_wildcard else list(filter(None, [as_text, as_term, with_spaces]))


def _query_of(entry: str, analyzer: Analyzer) -> Query:
    parts = map(text_of, filter(None, entry_words(analyzer, entry).split(" ")))
    return [WordSet([], [part]) if is_prefix else WordSet([part]) for part, is_prefix in parts]


def _search_shard(shard: Shard, search: _Search[Shown]) -> tuple[int, Uses[Shown], int, Notes]:
    """The first query that has uses here, those uses, and the shard's number of documents and its notes."""
    documents = shard.read()
    lexicon = kept_for_run(search.run, partial(SearchingLexicon, search.analyzer, search.queries))
    tokens, places = lexicon.words_with_places(documents.texts, keeps_case=False)
    by_query = lexicon.first_words(tokens)
    if lexicon.is_full:
        forget_run()
    query = next((number for number, found in enumerate(by_query) if len(found)), 0)
    rows = offsets_of(tokens.lengths).searchsorted(by_query[query], "right") - 1
    firsts = by_query[query][: search.options.top]
    starts, ends = places.spans(firsts)
    if (size := len(search.queries[query])) > 1:
        _, ends = places.spans(firsts + size - 1)
    contexts = Contexts([], [], [], [])
    shown_rows, first_of_row = np.unique(rows[: len(firsts)], return_index=True)
    for row, bounds in zip(shown_rows.tolist(), np.split(np.c_[starts, ends], first_of_row[1:]), strict=False):
        text, bounds = _written(documents.texts[row], bounds - places.document_starts[row], search.analyzer)
        _add_contexts(contexts, documents.ids[row], text, bounds, search.options.width)
    uses = Uses(len(rows), int(np.count_nonzero(np.diff(rows, prepend=-1))), search.show(contexts))
    return query, uses, len(documents.texts), documents.notes


def _written(document: bytes, places: Array, analyzer: Analyzer) -> tuple[str, Array]:
    """The text to show. And `places`, which are byte offsets in the cleaned text, as character offsets in that."""
    text = markup.strip_html(document.decode()) if analyzer.strip_html else document.decode()
    if analyzer.locale and analyzer.splitter.normalizes_first:
        text = unicode.compose(text)  # after this, each character is cleaned by itself
    elif text.isascii():
        return text, places
    characters = np.frombuffer(text.encode("utf-32-le"), "<u4")
    wide = (characters >= (ord("I") if analyzer.locale else 128)).nonzero()[0]  # the others take one byte
    distinct = np.bincount(characters.take(wide), minlength=1).nonzero()[0]
    extra_bytes = np.zeros(distinct.max(initial=0) + 1, np.int8)
    extra_bytes[distinct] = [len(each.encode()) - 1 for each in analyzer.clean_each(map(chr, distinct.tolist()))]
    extra_before = offsets_of(extra_bytes.take(characters.take(wide)))
    cleaned_ends = wide + 1 + extra_before[1:]
    return text, places - extra_before[cleaned_ends.searchsorted(places, "right")]


def _add_contexts(contexts: Contexts, name: str, text: str, bounds: Array, width: int) -> None:
    starts, ends = bounds.T.tolist()
    contexts.ids.extend([name] * len(starts))
    contexts.lefts.extend([text[start - width if start > width else 0 : start] for start in starts])
    contexts.matches.extend([text[start:end] for start, end in zip(starts, ends, strict=True)])
    contexts.rights.extend([text[end : end + width] for end in ends])

"""Keywords in context: each use of some words, with the text around it."""

import re
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from textvec_cli.corpus.documents import Column, Documents, with_margins
from textvec_cli.counting.lexicon import Tokens
from textvec_cli.counting.pieces import cleaned
from textvec_cli.counting.search import Query, SearchingLexicon
from textvec_cli.counting.word_places import WordPlaces
from textvec_cli.errors import TextvecError, some
from textvec_cli.execution.worker_state import forget_run, kept_for_run
from textvec_cli.model.arrays import Array, joined, offsets_of, taken
from textvec_cli.options.looking import KwicOptions
from textvec_cli.options.reading import OWN_FIELDS
from textvec_cli.options.vectorizing import TermOptions
from textvec_cli.pipeline.choosing.chunks import Chunking
from textvec_cli.pipeline.corpus_run import open_corpus
from textvec_cli.pipeline.job import Job
from textvec_cli.pipeline.opening import ByRecord
from textvec_cli.pipeline.recipe.build_analyzer import build_analyzer
from textvec_cli.pipeline.recipe.entry_forms import entry_forms, warn_of_literal_stars
from textvec_cli.text import markup, unicode
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.breaks import without_marks
from textvec_cli.text.lists import as_entry, split_wildcard
from textvec_cli.text.scripts import has_unspaced_text
from textvec_cli.text.unicode import folded

#: A comma parts two words unless it has a space beside it, stands between digits, or is written `\,`.
_BETWEEN_WORDS = r"(?<=[^\s\\,]),(?=[\w#@]|\*\S)(?:(?<!\d,)|(?!\d))"
#: A star before a letter, after a letter inside a word, or in place of one word of a phrase.
_INNER_WILDCARD = r"(?<!\\)\*+[-'’]?[^\W_]|\w\*+\S|(?<!\S)\*\s|\s\*$"
_MARGIN_BYTES = 1 << 14  # for a phrase or a context that crosses from one fragment into the next
_FOR_A_STAR = "qzxjq"
_USE = np.dtype([("start", np.int64), ("end", np.int64), ("word", np.int32), ("is_a_term", bool)])
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # no later character is white space


class Contexts(NamedTuple):
    """Each list has an item for each use."""

    ids: list[str]
    lefts: list[str]
    matches: list[str]
    rights: list[str]
    labels: list[str | None]
    fields: list[list[str | None]]  # for each `--field`


class Uses[Shown](NamedTuple):
    """The uses in one shard."""

    number: int
    in_vocabulary: int  # those that `vocab` counts; the others are characters inside or across its words
    documents: int
    shown: list[Shown]
    goes_on: bool  # whether the shard is a later fragment of the document before it


class _Word(NamedTuple):
    """One of the words to look for."""

    typed: str
    #: What it may mean, the likeliest first. Only the first meaning that the corpus has is shown.
    meanings: list[Query]
    characters: bytes = b""  # if it is in a script without spaces: a pattern that finds it anywhere


class _Search[Shown](NamedTuple):
    analyzer: Analyzer
    words: list[_Word]
    options: KwicOptions
    fields: list[str]
    chunking: Chunking | None
    show: Callable[[Contexts], list[Shown]]
    run: str | None


class _Found[Shown](NamedTuple):
    """What a worker found in a shard. Each word is searched in the first of its meanings that this shard has."""

    meanings: Array  # by word
    uses: Array
    rows: Array  # of each use
    shown: list[Shown]
    shown_words: Array
    goes_on: bool

    def in_meanings(self, meanings: Array) -> Uses[Shown]:
        counts = (self.meanings == meanings)[self.uses["word"]]
        shown = list(compress(self.shown, (self.meanings == meanings)[self.shown_words].tolist()))
        documents = len(np.unique(self.rows[counts]))
        return Uses(int(counts.sum()), int(self.uses["is_a_term"][counts].sum()), documents, shown, self.goes_on)


def find_uses[Shown](
    job: Job, typed: str, options: KwicOptions, terms: TermOptions, show: Callable[[Contexts], list[Shown]]
) -> Generator[Uses[Shown]]:
    """Yields the uses in the corpus's order, as they are found. `show` runs on the workers."""
    analyzer = replace(build_analyzer(terms), min_length=0, max_length=None)
    if analyzer.splitter.joiner != " ":
        raise TextvecError(f"kwic finds words, and --tokenizer {analyzer.tokenizer} gives characters.")
    words = [_word(each.replace(r"\,", ","), analyzer) for each in dict.fromkeys(re.split(_BETWEEN_WORDS, typed))]
    words += [  # a phrase is found as it was typed too, as in a dictionary
        _Word(word.typed, [form])
        for word in words
        if len(word.meanings[0]) > 1
        for form in _forms(word.typed, analyzer)[:-1]
    ]
    analyzer = replace(analyzer, ngram_breaks=any(len(query) > 1 for word in words for query in word.meanings))
    best = np.array([len(word.meanings) for word in words])  # each word's first meaning so far
    waiting: deque[_Found[Shown]] = deque()
    with open_corpus(job, analyzer, ByRecord(takes_fragments=not analyzer.strip_html)) as run:
        search = _Search(analyzer, words, options, fields_to_show(job), run.chunking, show, run.runner.run)
        documents = run.documents(finds_words=True)
        documents.shards = with_margins(documents.shards, _MARGIN_BYTES + 4 * options.width)
        for found in documents.map(partial(_search_in, search)):
            best = np.minimum(best, found.meanings)
            waiting.append(found)
            # A use in a later meaning has to wait, since an earlier meaning may still turn up.
            # All uses wait for a field that has not, since `--top` or `head` would end the run before its error.
            while waiting and not best[waiting[0].uses["word"]].any() and run.has_met_every_field():
                yield waiting.popleft().in_meanings(best)
    yield from (found.in_meanings(best) for found in waiting)


def fields_to_show(job: Job) -> list[str]:
    """The id and the label are shown anyway."""
    return list({folded(name): name.strip() for name in job.reading.field if folded(name) not in OWN_FIELDS}.values())


def _word(typed: str, analyzer: Analyzer) -> _Word:
    """A word is meant as text, or else as a vocabulary's term, since a stem need not be its own stem."""
    if has_unspaced_text(typed) and len(typed.split()) == 1:  # its characters are found inside words anyway
        typed = typed.lstrip("*")
    if _has_inner_wildcard(typed) and (forms := _forms(typed, analyzer)):
        return _Word(typed, [forms[-1]])
    text, is_wildcard = split_wildcard(typed)
    [term] = analyzer.normalize([analyzer.clean(text)])
    as_term = (as_entry(term) + "*" * is_wildcard,)
    if analyzer.splitter.knows_scripts and has_unspaced_text(text) and len(text.split()) == 1:
        return _Word(typed, [as_term], _anywhere(text))
    if text.split() != [text] and analyzer.words(text) == [term] and not is_wildcard:  # one word with a space in it
        return _Word(typed, [as_term])
    if not (as_text := _as_text(typed, analyzer)):
        words = analyzer.words(typed)
        raise TextvecError(
            f"'{typed}' can never match: the {analyzer.tokenizer} tokenizer makes {some(words) or 'no word'} of it. "
            f"{'Search for those words. ' * bool(words)}To keep symbols, use --tokenizer whitespace."
        )
    warn_of_literal_stars([typed])
    if is_wildcard or " " in text:
        return _Word(typed, [as_text])
    may_be_joined = "_" in text and not analyzer.token_pattern  # by --phrases
    with_spaces = _as_text(text.replace("_", " "), analyzer) if may_be_joined else ()
    # A lemma is a word too, so one that the vocabulary has is more likely meant than its own lemma.
    meanings = [as_term, as_text] if analyzer.lemmatize and len(as_text) == 1 else [as_text, as_term]
    return _Word(typed, list(dict.fromkeys(filter(None, [*meanings, with_spaces]))))


def _as_text(entry: str, analyzer: Analyzer) -> Query:
    return forms[-1] if (forms := _forms(entry, analyzer)) else ()


def _has_inner_wildcard(typed: str) -> bool:
    """Whether a star stands where no word list takes one, which is anywhere but at the end of a word."""
    return re.search(_INNER_WILDCARD, typed) is not None


def _forms(typed: str, analyzer: Analyzer) -> list[Query]:
    """As `entry_forms`, with a star anywhere. It goes through the tokenizer as some letters that no word has."""
    if not _has_inner_wildcard(typed):
        return [tuple(form.split(" ")) for form in entry_forms(analyzer, typed)]
    forms = [form.split(" ") for form in entry_forms(analyzer, re.sub(r"(?<!\\)\*+", _FOR_A_STAR, typed))]
    return [  # a word with a star has no stem
        tuple(
            plain.replace(_FOR_A_STAR, "*") if _FOR_A_STAR in plain else item
            for plain, item in zip(forms[0], form, strict=True)
        )
        for form in forms
    ]


def _anywhere(text: str) -> bytes:
    """Latin letters at either end, as in `T恤`, must not be part of a longer Latin word."""
    before, after = (end.isascii() and end.isalnum() for end in (text[0], text[-1]))
    return b"(?i)" + rb"(?<![0-9a-z])" * before + re.escape(text.encode()) + rb"(?![0-9a-z])" * after


def _search_in[Shown](search: _Search[Shown], documents: Documents) -> _Found[Shown]:
    queries = [query for word in search.words for query in word.meanings]
    lexicon = kept_for_run(search.run, partial(SearchingLexicon, search.analyzer, queries))
    if search.chunking:
        rows, tokens, places, owners, kept = search.chunking.cut(documents, lexicon)
    else:
        (tokens, places), rows = lexicon.words_with_places(documents.texts), documents
        owners = kept = np.arange(len(documents.texts))
    own = _between_margins(documents, places, lexicon.analyzer)
    meanings, by_word = zip(*(_uses_of(word, lexicon, tokens, places, own) for word in search.words), strict=True)
    if lexicon.is_full:
        forget_run()
    for number, some_uses in enumerate(by_word):
        some_uses["word"] = number
    uses: Array = joined(list(by_word))
    if len(by_word) > 1:  # `cat,cat*` shows a cat once
        uses = uses[np.unique(uses[["start", "end"]], return_index=True)[1]]
    row_of = places.document_starts.searchsorted(uses["start"], "right") - 1
    is_in_a_row = np.isin(row_of, kept)
    uses, row_of = uses[is_in_a_row], row_of[is_in_a_row]
    shown = np.sort(joined([(uses["word"] == at).nonzero()[0][: search.options.top] for at in range(len(by_word))]))
    contexts = _contexts(uses[shown], row_of[shown], documents, rows, owners, places, search)
    return _Found(np.array(meanings), uses, row_of, search.show(contexts), uses["word"][shown], own.start > 0)


def _between_margins(documents: Documents, places: WordPlaces, analyzer: Analyzer) -> range:
    """Where in the cleaned text a use has to start to be this shard's own, and not that of a neighbouring fragment."""
    if Column.MARGINS not in documents.columns:
        return range(len(places.text))
    [text], [(before, after)] = documents.texts, documents.columns[Column.MARGINS]
    before, after = map(len, cleaned([text[:before], text[len(text) - after :]], analyzer))
    return range(before and int(places.document_starts[0]) + before, int(places.document_ends[0]) - after)


def _uses_of(
    word: _Word, lexicon: SearchingLexicon, tokens: Tokens, places: WordPlaces, own: range
) -> tuple[int, Array]:
    """The number of the word's first meaning that has uses here, and those uses."""
    for meaning, query in enumerate(word.meanings):
        firsts, lasts = lexicon.find(query, tokens, places)
        uses: Array = np.zeros(len(firsts), _USE)
        uses["start"], uses["end"] = places.spans(firsts)
        uses["is_a_term"] = True
        if len(query) > 1:
            uses["end"] = places.spans(lasts)[1]
        if word.characters:
            uses = _with_other_places(uses, word.characters, places.text)
        if len(uses := uses[(uses["start"] >= own.start) & (uses["start"] < own.stop)]):
            return meaning, _with_typed_ends(uses, word.typed, places.text)
    return len(word.meanings), np.zeros(0, _USE)


def _with_other_places(uses: Array, characters: bytes, text: bytes) -> Array:
    """Adds the places where the characters stand, but are not a word to the tokenizer."""
    others = np.array([(*match.span(), 0, False) for match in re.finditer(characters, text)], _USE)
    next_starts = np.append(uses["start"], len(text))[uses["end"].searchsorted(others["start"], "right")]
    return np.sort(np.append(uses, others[others["end"] <= next_starts]), order="start")


def _with_typed_ends(uses: Array, typed: str, text: bytes) -> Array:
    """Takes the marks at a word's ends into each match that has them, such as the last full stop of `U.S.`."""
    bare = without_marks(typed)
    if before := typed[: len(bare) - len(bare.lstrip())].encode():
        uses["start"] -= [len(before) * text.endswith(before, 0, start) for start in uses["start"].tolist()]
    if after := typed[len(bare.rstrip()) :].encode():
        uses["end"] += [len(after) * text.startswith(after, end) for end in uses["end"].tolist()]
    return uses


def _contexts[Shown](
    uses: Array,
    row_of: Array,
    documents: Documents,
    rows: Documents,
    owners: Array,
    places: WordPlaces,
    search: _Search[Shown],
) -> Contexts:
    """A row may be a chunk, and then its context comes from the whole document that owns it."""
    fields = [taken(rows.values_of(name), row_of) for name in search.fields]
    contexts = Contexts(taken(rows.ids, row_of), [], [], [], taken(rows.labels, row_of), fields)
    with_uses, firsts = np.unique(owners[row_of], return_index=True)
    starts = places.document_starts[owners.searchsorted(with_uses)]
    by_document = np.split(np.c_[uses["start"], uses["end"]], firsts[1:])
    for document, start, bounds in zip(with_uses.tolist(), starts.tolist(), by_document, strict=False):
        _add_contexts(contexts, documents.texts[document], bounds - start, search.analyzer, search.options.width)
    return contexts


def _add_contexts(contexts: Contexts, document: bytes, bounds: Array, analyzer: Analyzer, width: int) -> None:
    """Adds the uses in one document. `bounds` has the start and the end of each, in bytes of the cleaned text."""
    text, bounds = _written(document, bounds, analyzer)
    starts, ends = bounds.T.tolist()
    contexts.matches.extend([text[start:end] for start, end in zip(starts, ends, strict=True)])
    if "  " not in text and text.isprintable():
        contexts.lefts.extend([text[start - width if start > width else 0 : start] for start in starts])
        contexts.rights.extend([text[end : end + width] for end in ends])
        return
    is_space = _IS_SPACE.take(_code_points(text), mode="clip")  # a run of white space counts as one character
    visible = np.append(~(is_space & np.append(False, is_space[:-1])), True).nonzero()[0]
    firsts, lasts = visible.take(visible.searchsorted(bounds) + np.array([-width, width]), mode="clip").T.tolist()
    contexts.lefts.extend([text[first:start] for first, start in zip(firsts, starts, strict=True)])
    contexts.rights.extend([text[end:last] for end, last in zip(ends, lasts, strict=True)])


def _written(document: bytes, places: Array, analyzer: Analyzer) -> tuple[str, Array]:
    """Returns the text to show, and turns `places` from bytes of the cleaned text into characters of that."""
    text = markup.strip_html(document.decode()) if analyzer.strip_html else document.decode()
    if analyzer.locale and analyzer.splitter.normalizes_first:
        text = unicode.compose(text)  # after this, each character is cleaned by itself
    elif text.isascii():
        return text, places
    characters = _code_points(text)
    wide = (characters >= (ord("I") if analyzer.locale else 128)).nonzero()[0]  # the others take one byte
    distinct = np.bincount(characters.take(wide), minlength=1).nonzero()[0]
    extra_bytes = np.zeros(distinct.max(initial=0) + 1, np.int8)
    extra_bytes[distinct] = [len(each.encode()) - 1 for each in analyzer.clean_each(map(chr, distinct.tolist()))]
    extra_before = offsets_of(extra_bytes.take(characters.take(wide)))
    cleaned_ends = wide + 1 + extra_before[1:]
    return text, places - extra_before[cleaned_ends.searchsorted(places, "right")]


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")

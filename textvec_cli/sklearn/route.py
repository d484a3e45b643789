"""Whether the engine or scikit-learn's own code counts. The engine runs only where it is sure to agree, and faster."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from numbers import Integral
from operator import length_hint
from typing import Any

import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.sklearn.symbols import characters_of, words_of
from textvec_cli.sklearn.terms import Ngrams, NgramsWithinWords, Terms, Words
from textvec_cli.text.analyzer import LONGEST_NGRAM, Analyzer

#: With fewer characters than this in a call, starting the engine takes longer than scikit-learn's counting does.
FEWEST_CHARACTERS = 30_000

#: The steps that the engine takes in its own way. It would miss a subclass's change to any of them.
_STEPS = frozenset({
    "decode", "build_analyzer", "build_preprocessor", "build_tokenizer", "get_stop_words",
    "_word_ngrams", "_char_ngrams", "_char_wb_ngrams", "_white_spaces",
    "_sort_features", "_limit_features", "_get_hasher",
})  # fmt: skip
_STRINGS = {str, np.str_}
_BYTES = {bytes, np.bytes_}
#: The usual ways to write "a run of word characters", such as `\w+`, `\w{3,}` and the default.
_RUN_OF_WORD_CHARACTERS = re.compile(
    r"(?:\(\?u\))? (?:\\b)? (?P<first>(?:\\w)*) \\w (?:\+|\{(?P<rest>[1-9]),\}) (?:\\b)?", re.VERBOSE
)
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")


def find_terms(vectorizer: Any, documents: Any) -> tuple[Any, Terms | None]:
    """Returns the documents and their terms. The terms are None if scikit-learn's code has to find them.

    An iterable may be good for only one pass, so the caller must go on with the documents that are returned.
    """
    if isinstance(documents, str) or _has_callables_or_files(vectorizer):
        return documents, None
    documents = list(documents)
    if sum(map(length_hint, documents)) < FEWEST_CHARACTERS:
        return documents, None
    kinds = set(map(type, documents))
    if not kinds or kinds - _STRINGS - _BYTES or _overrides_a_step(vectorizer) or not _has_plain_sizes(vectorizer):
        return documents, None
    vectorizer.build_analyzer()  # for its errors, and its warning about stop words
    try:
        return documents, _terms(vectorizer, map(vectorizer.decode, documents) if kinds & _BYTES else documents)
    except UnicodeError:  # bytes that do not decode, or a lone surrogate, which the engine would replace
        return documents, None


def _has_callables_or_files(vectorizer: Any) -> bool:
    return (
        vectorizer.input != "content"
        or vectorizer.analyzer not in ("word", "char", "char_wb")
        or vectorizer.tokenizer is not None
        or vectorizer.preprocessor is not None
        or callable(vectorizer.strip_accents)
    )


def _overrides_a_step(vectorizer: Any) -> bool:
    subclasses = (each for each in type(vectorizer).__mro__ if not each.__module__.startswith(("sklearn.", __package__)))
    return any(not _STEPS.isdisjoint(vars(each)) for each in (vectorizer, *subclasses))


def _has_plain_sizes(vectorizer: Any) -> bool:
    match vectorizer.ngram_range:
        case (Integral() as shortest, Integral() as longest):
            return 1 <= int(shortest) <= int(longest) <= LONGEST_NGRAM
    return False


def _terms(vectorizer: Any, texts: Iterable[str]) -> Terms | None:
    shortest, longest = map(int, vectorizer.ngram_range)
    sizes, texts = range(shortest, longest + 1), _preprocessed(vectorizer, texts)
    if vectorizer.analyzer == "char":
        return Ngrams(characters_of(map(_analyzer("char").splitter.squeeze_spaces, texts)), sizes, joiner="")
    if vectorizer.analyzer == "char_wb":
        return NgramsWithinWords(words_of(texts, _analyzer("whitespace")), sizes)
    if (analyzer := _analyzer_for_pattern(vectorizer.token_pattern)) is None:
        return None
    words = words_of(texts, analyzer, vectorizer.get_stop_words() or ())
    return Words(words) if longest == 1 else Ngrams(words, sizes, joiner=" ")


def _preprocessed(vectorizer: Any, texts: Iterable[str]) -> Iterator[str]:
    preprocess: Callable[[str], str] = vectorizer.build_preprocessor()
    texts = map(str.lower, texts) if vectorizer.lowercase else iter(texts)
    if not vectorizer.strip_accents:
        return texts
    # Unlike case, accents come off each character alike wherever it stands. So each distinct stretch is done once.
    stripped = cache(preprocess)
    return (text if text.isascii() else _NOT_ASCII.sub(lambda run: stripped(run[0]), text) for text in texts)


def _analyzer_for_pattern(pattern: Any) -> Analyzer | None:
    """The analyzer whose words are the pattern's matches, unless those could be empty or hold a space."""
    if not isinstance(pattern, str):
        return None
    if run := _RUN_OF_WORD_CHARACTERS.fullmatch(pattern):
        return _analyzer("sklearn", min_length=run["first"].count("w") + int(run["rest"] or 1))
    try:
        analyzer = _analyzer("pattern", token_pattern=pattern)
    except TextvecError:
        return None
    return analyzer if analyzer.splitter.separators else None


def _analyzer(tokenizer: str, min_length: int = 0, token_pattern: str | None = None) -> Analyzer:
    """An analyzer that only splits, since our rules for case, accents and stop words are not scikit-learn's."""
    return Analyzer(
        tokenizer=tokenizer, token_pattern=token_pattern, lowercase=False, min_length=min_length, max_length=None
    )

"""Whether the engine or scikit-learn's own code counts. The engine runs only where it is sure to agree, and faster."""

import re
from collections.abc import Collection
from functools import partial
from numbers import Integral
from operator import length_hint
from typing import Any

import numpy as np

from textvec_cli.errors import TextvecError
from textvec_cli.sklearn.preprocessing import preprocessed
from textvec_cli.sklearn.symbols import characters_of, words_of
from textvec_cli.sklearn.terms import Ngrams, NgramsWithinWords, Terms, Words
from textvec_cli.text.analyzer import LONGEST_NGRAM, Analyzer
from textvec_cli.text.tokenizers import Characters

#: With fewer characters than this in a call, starting the engine takes longer than scikit-learn's counting of words.
FEWEST_CHARACTERS = 60_000

#: The steps that the engine takes in its own way. It would miss anyone's change to one of them.
_STEPS = frozenset({
    "decode", "build_analyzer", "build_preprocessor", "build_tokenizer", "get_stop_words",
    "_word_ngrams", "_char_ngrams", "_char_wb_ngrams", "_white_spaces",
    "_count_vocab", "_sort_features", "_limit_features", "_get_hasher",
})  # fmt: skip
_known_steps: list[list[object]] = []

_NEARLY_ALL = 0.95

_STRINGS = {str, np.str_}
_BYTES = {bytes, np.bytes_}
#: The usual ways to write "a run of word characters", such as `\w+`, `\w{3,}` and the default.
_RUN_OF_WORD_CHARACTERS = re.compile(
    r"(?:\(\?u\))? (?:\\b)? (?P<first>(?:\\w)*) \\w (?:\+|\{(?P<rest>[1-9]),\}) (?:\\b)?", re.VERBOSE
)


def with_known_steps[T: type](cls: T) -> T:
    """Notes the class's steps as they are now, so that a subclass, an instance or a patch that changes one is seen."""
    _known_steps.append(_steps_in(*cls.__mro__))
    return cls


def _steps_in(*owners: object) -> list[object]:
    return [vars(owner)[name] for owner in owners for name in sorted(_STEPS.intersection(vars(owner)))]


def find_terms(vectorizer: Any, documents: Any) -> tuple[Any, Terms | None]:
    """Returns the documents and their terms. The terms are None if scikit-learn's code has to find them.

    An iterable may be good for only one pass, so the caller must go on with the documents that are returned.
    """
    if isinstance(documents, str) or _has_callables_or_files(vectorizer):
        return documents, None
    if type(documents) in (list, tuple):
        texts = documents
    elif getattr(documents, "ndim", None) == 1 and hasattr(documents, "tolist"):
        texts = documents.tolist()  # for a pandas column, this is ten times as quick as a loop
    elif _is_as_known(vectorizer):
        texts = documents = list(documents)
    else:  # an overridden step may need each document before the next is made, as with a file that is then closed
        return documents, None
    if sum(map(length_hint, texts)) < _fewest_characters(vectorizer):
        return documents, None
    kinds = set(map(type, texts))
    if not (kinds and kinds <= _STRINGS | _BYTES and _is_as_known(vectorizer)):
        return documents, None
    vectorizer.build_analyzer()  # for its errors, and its warning about stop words
    try:
        return documents, _terms(vectorizer, list(map(vectorizer.decode, texts)) if kinds & _BYTES else texts)
    except UnicodeError:  # bytes that do not decode, or a lone surrogate, which UTF-8 cannot hold
        return documents, None


def _has_callables_or_files(vectorizer: Any) -> bool:
    return (
        vectorizer.input != "content"
        or vectorizer.analyzer not in ("word", "char", "char_wb")
        or vectorizer.tokenizer is not None
        or vectorizer.preprocessor is not None
        or callable(vectorizer.strip_accents)
    )


def _fewest_characters(vectorizer: Any) -> int:
    """Characters give scikit-learn more terms to count, and an unusual pattern gives the engine more to learn."""
    if vectorizer.analyzer != "word":
        return FEWEST_CHARACTERS // 4
    return FEWEST_CHARACTERS * (1 if _RUN_OF_WORD_CHARACTERS.fullmatch(str(vectorizer.token_pattern)) else 5)


def _is_as_known(vectorizer: Any) -> bool:
    """Whether the steps are the known ones, and the settings are of the usual kinds. `transform` checks few of them."""
    match vectorizer.ngram_range, vectorizer.stop_words:
        case (Integral() as shortest, Integral() as longest), None | Collection():
            is_in_range = 1 <= int(shortest) <= int(longest) <= LONGEST_NGRAM
            return is_in_range and _steps_in(vectorizer, *type(vectorizer).__mro__) in _known_steps
    return False


def _terms(vectorizer: Any, texts: list[str]) -> Terms | None:
    shortest, longest = map(int, vectorizer.ngram_range)
    sizes = range(shortest, longest + 1)
    preprocess = partial(preprocessed, lowercase=vectorizer.lowercase, strip_accents=vectorizer.strip_accents)
    if vectorizer.analyzer == "char":
        return Ngrams(characters_of(map(Characters.squeeze_spaces, preprocess(texts))), sizes, joiner="")
    if vectorizer.analyzer == "char_wb":
        return NgramsWithinWords(words_of(texts, preprocess, _analyzer("whitespace")), sizes)
    if (analyzer := _analyzer_for_pattern(vectorizer.token_pattern)) is None or _hardly_repeats(texts, analyzer):
        return None
    stop_words = [word for word in vectorizer.get_stop_words() or () if isinstance(word, str)]
    words = words_of(texts, preprocess, analyzer, stop_words)
    return Words(words) if longest == 1 else Ngrams(words, sizes, joiner=" ")


def _hardly_repeats(texts: list[str], analyzer: Analyzer) -> bool:
    """Whether nearly all that stands between spaces is new, as in Chinese. The engine would then be the slower."""
    size = FEWEST_CHARACTERS // 4
    sample = " ".join(text[:size] for text in texts[:: sum(map(len, texts)) // (size + 1) + 1])
    if sample.isascii() and analyzer.token_pattern is None:  # such words are split without Python, new or not
        return False
    pieces = sample.split()
    return sum(map(len, set(pieces))) > _NEARLY_ALL * sum(map(len, pieces))


def _analyzer_for_pattern(pattern: Any) -> Analyzer | None:
    """The analyzer whose words are the pattern's matches, unless the pattern matches "" or could meet a space."""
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

"""What the Python interface says to people who come from scikit-learn, and how it has messages name keywords."""

from collections.abc import Callable, Collection, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar
lazy from difflib import get_close_matches

from textvec_cli.errors import TextvecError, in_python

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

#: What to write in place of each of scikit-learn's keywords that `Vectorizer` lacks.
IN_PLACE_OF = {
    "analyzer": "Use tokenizer='char' or tokenizer='char_wb'. Words are the default.",
    "vocabulary": "Use vocab.",
    "use_idf": "Use weight='tfidf' for idf, and weight='count' with norm='l2' for none.",
    "smooth_idf": "Use idf='smooth' or idf='unsmoothed', with weight='tfidf'.",
    "preprocessor": "See strip_html, replace and stem, or change the texts first.",
    "input": "Give the texts themselves.",
    "encoding": "Decode the texts first. Bytes are taken as UTF-8.",
    "decode_error": "Decode the texts first. Bytes are taken as UTF-8.",
    "n_jobs": "Use jobs.",
}

_CHANGE_THE_TEXTS = "change the texts first, as a FunctionTransformer does in a Pipeline"
_JOIN_THE_WORDS = "To make words with your own function, join them with spaces, and use tokenizer='whitespace'."
#: What to do in place of overriding each method that scikit-learn's vectorizers call, and `Vectorizer` never does.
_IN_PLACE_OF_HOOK = {
    "build_analyzer": f"Use an option such as stem='english' or lemmatize='en'. {_JOIN_THE_WORDS}",
    "build_tokenizer": f"Use tokenizer or token_pattern. {_JOIN_THE_WORDS}",
    "build_preprocessor": f"Use strip_html, strip_accents or replace, or {_CHANGE_THE_TEXTS}.",
    "get_stop_words": "Give the words to stop_words.",
    "decode": f"Give str or UTF-8 bytes, or {_CHANGE_THE_TEXTS}.",
    "_word_ngrams": f"Use ngram_range, ngram_breaks or phrases. {_JOIN_THE_WORDS}",
    "_char_ngrams": "Use tokenizer='char' with ngram_range.",
    "_char_wb_ngrams": "Use tokenizer='char_wb' with ngram_range.",
    "_count_vocab": "Override fit, transform and fit_transform.",
    "_limit_features": "Use min_df, max_df, max_features, only or drop_pattern.",
    "_sort_features": "Use order, or give the columns to vocab.",
    "_validate_vocabulary": "Give the columns to vocab.",
}


class UnknownOption(TextvecError, TypeError):
    pass


def require_known(owner: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in sorted(set(names).difference(known)):
        guess = "".join(f"Did you mean {near}?" for near in get_close_matches(name, list(known), 1))
        remedy = IN_PLACE_OF.get(name) or guess or f"It has: {', '.join(known)}."
        raise UnknownOption(f"{owner} has no option {name}. {remedy}")


def refuse_overridden_hooks(vectorizer: object) -> None:
    """Raises an error if a subclass, or an assignment, has replaced a method that would never be called."""
    for hook, remedy in _IN_PLACE_OF_HOOK.items():
        method = getattr(vectorizer, hook, None)
        if callable(method) and not str(getattr(method, "__module__", "")).startswith("textvec_cli."):
            raise TextvecError(f"{type(vectorizer).__name__} overrides {hook}, which Vectorizer never calls. {remedy}")


def in_pythons_words[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorates an entry point of the API, so that its messages name keywords (`min_df`), not flags (`--min-df`)."""

    @wraps(function)
    def from_python(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        token = in_python.set(True)
        try:
            return function(*arguments, **keywords)
        finally:
            in_python.reset(token)

    return from_python

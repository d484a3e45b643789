"""scikit-learn's text vectorizers, with our engine doing the counting. See docs/scikit-learn.md.

If `route` lets the engine run, a call goes from documents to `symbols`, to `terms`, and to one of the `matrices`.
Otherwise the inherited code runs. The classes stand in this file because a pickle holds the name of their module.
"""

from collections.abc import Iterable
from functools import wraps
from typing import Any

from textvec_cli.errors import missing_extra

try:
    from sklearn.feature_extraction import text

    # These are passed on as they are, so that a script can import all its names from one place, as it did.
    from sklearn.feature_extraction.text import (
        ENGLISH_STOP_WORDS,
        TfidfTransformer,
        strip_accents_ascii,
        strip_accents_unicode,
        strip_tags,
    )
except ModuleNotFoundError as error:
    raise ImportError(missing_extra("sklearn", __name__)) from error

from textvec_cli.sklearn.matrices import can_hash, fitted, hashed, looked_up
from textvec_cli.sklearn.route import find_terms, with_known_steps

__all__ = [
    "ENGLISH_STOP_WORDS",
    "CountVectorizer",
    "HashingVectorizer",
    "TfidfTransformer",
    "TfidfVectorizer",
    "strip_accents_ascii",
    "strip_accents_unicode",
    "strip_tags",
]


@with_known_steps
class CountVectorizer(text.CountVectorizer):  # type: ignore[misc]
    __doc__ = text.CountVectorizer.__doc__

    # These three hooks are private. We use them because the public methods hold all the checks and warnings, which we
    # would otherwise have to copy. If a release stops calling the first hook, its own code counts. If it stops calling
    # the others, it sorts and prunes a result that is sorted and pruned already. Either costs only time.

    def _count_vocab(self, raw_documents: Iterable[Any], fixed_vocab: bool) -> Any:
        documents, terms = find_terms(self, raw_documents)
        if terms is not None and fixed_vocab and type(self.vocabulary_) is dict:
            return self.vocabulary_, looked_up(terms, self.vocabulary_, self.dtype)
        if terms is not None and not fixed_vocab and (result := fitted(terms, self)):
            self.vocabulary_: dict[str, int] = result[0]  # which tells the other two hooks that nothing is left to do
            return result
        return super()._count_vocab(documents, fixed_vocab)

    def _sort_features(self, X: Any, vocabulary: Any) -> Any:
        return X if self._is_finished(vocabulary) else super()._sort_features(X, vocabulary)

    def _limit_features(self, X: Any, vocabulary: Any, *limits: Any, **named_limits: Any) -> Any:
        return X if self._is_finished(vocabulary) else super()._limit_features(X, vocabulary, *limits, **named_limits)

    def _is_finished(self, vocabulary: Any) -> bool:
        return vocabulary is vars(self).get("vocabulary_")


# In this order, scikit-learn's tf-idf code finds our CountVectorizer when it calls `super()`.
class _AboveTfidf(text.TfidfVectorizer, CountVectorizer):  # type: ignore[misc]
    """Scripts get plain counts from `super(TfidfVectorizer, vectorizer)`, as for BM25. That finds this class."""

    __init__, fit = CountVectorizer.__init__, CountVectorizer.fit
    fit_transform, transform = CountVectorizer.fit_transform, CountVectorizer.transform


class TfidfVectorizer(_AboveTfidf):
    __doc__ = text.TfidfVectorizer.__doc__
    __init__, fit = text.TfidfVectorizer.__init__, text.TfidfVectorizer.fit
    fit_transform, transform = text.TfidfVectorizer.fit_transform, text.TfidfVectorizer.transform


@with_known_steps
class HashingVectorizer(text.HashingVectorizer, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    __doc__ = text.HashingVectorizer.__doc__

    @wraps(text.HashingVectorizer.transform)
    def transform(self, X: Iterable[Any]) -> Any:
        documents, terms = find_terms(self, X)
        if terms is None or not can_hash(self):
            return super().transform(documents)
        sparse_type = type(super().transform([""]))  # which also raises any error about the settings
        return sparse_type(hashed(terms, self))


def __getattr__(name: str) -> Any:
    """Passes on the private names too, since scripts import some, such as `_document_frequency`."""
    return getattr(text, name)

"""scikit-learn's vectorizers, with our engine doing the counting. See docs/scikit-learn.md.

Each call asks `find_terms` whether the engine should run. If it should not, the inherited code does.
"""

from collections.abc import Iterable
from typing import Any

from textvec_cli.errors import missing_extra

try:
    from sklearn.feature_extraction import text
except ModuleNotFoundError as error:
    raise ImportError(missing_extra("sklearn", __name__)) from error

from textvec_cli.sklearn.matrices import can_hash, can_look_up, fitted, hashed, looked_up
from textvec_cli.sklearn.route import find_terms

__all__ = ["CountVectorizer", "HashingVectorizer", "TfidfVectorizer"]


class CountVectorizer(text.CountVectorizer):
    __doc__ = text.CountVectorizer.__doc__

    # These three hooks are private. But the public methods hold all the checks and warnings, which we would have to
    # copy. If a release stops calling the first hook, its own code counts. If it stops calling the others, it sorts and
    # prunes a result that is sorted and pruned already. Either costs only time.

    def _count_vocab(self, raw_documents: Iterable[Any], fixed_vocab: bool) -> tuple[Any, Any]:
        documents, terms = find_terms(self, raw_documents)
        if terms is not None and not fixed_vocab:
            if result := fitted(terms, self):
                self.vocabulary_ = result[0]  # which tells the other two hooks that nothing is left to do
                return result
        elif terms is not None and can_look_up(self.vocabulary_):
            return self.vocabulary_, looked_up(terms, self.vocabulary_, self.dtype)
        return super()._count_vocab(documents, fixed_vocab)

    def _sort_features(self, X: Any, vocabulary: Any) -> Any:
        return X if self._is_finished(vocabulary) else super()._sort_features(X, vocabulary)

    def _limit_features(self, X: Any, vocabulary: Any, *limits: Any, **named_limits: Any) -> Any:
        return X if self._is_finished(vocabulary) else super()._limit_features(X, vocabulary, *limits, **named_limits)

    def _is_finished(self, vocabulary: Any) -> bool:
        return vocabulary is vars(self).get("vocabulary_")


class TfidfVectorizer(text.TfidfVectorizer, CountVectorizer):
    __doc__ = text.TfidfVectorizer.__doc__


class HashingVectorizer(text.HashingVectorizer, auto_wrap_output_keys=None):
    __doc__ = text.HashingVectorizer.__doc__

    def transform(self, X: Iterable[Any]) -> Any:
        documents, terms = find_terms(self, X)
        return hashed(terms, self) if terms is not None and can_hash(self) else super().transform(documents)

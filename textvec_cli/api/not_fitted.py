"""The error of a `Vectorizer` that is not fitted. It is imported only when needed, since scikit-learn is slow to."""

from textvec_cli.errors import TextvecError

try:
    from sklearn.exceptions import NotFittedError as _Familiar
except ImportError:
    _Familiar = AttributeError  # as scikit-learn's is, so that `hasattr(vectorizer, "vocabulary_")` is false


class NotFittedError(TextvecError, _Familiar):  # type: ignore[misc]
    pass

"""The error of an unfitted `Vectorizer`. It has its own module because importing scikit-learn is slow."""

from textvec_cli.errors import TextvecError

try:
    from sklearn.exceptions import NotFittedError as _Familiar
except ImportError:
    _Familiar = AttributeError  # as scikit-learn's is, so that `hasattr(vectorizer, "vocabulary_")` is false


class NotFittedError(TextvecError, _Familiar):  # type: ignore[misc]
    pass

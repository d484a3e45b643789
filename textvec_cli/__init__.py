"""Documents in, a vocabulary and a document-term matrix out."""

from typing import TYPE_CHECKING, Any

from textvec_cli.errors import TextvecError

if TYPE_CHECKING:
    from textvec_cli.api import Dataset, Vectorizer, load

__version__ = "0.1.0"
__all__ = ["Dataset", "TextvecError", "Vectorizer", "load"]


def __getattr__(name: str) -> Any:
    # The command imports this package too, and `--help` should not wait for NumPy.
    if name in __all__:
        from textvec_cli import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Documents in, a vocabulary and a document-term matrix out."""

from typing import TYPE_CHECKING, Any

from textvec_cli.errors import TextvecError, TextvecWarning

if TYPE_CHECKING:
    from textvec_cli.api import CheckReport, Dataset, Vectorizer, check, load

__version__ = "0.2.0"
__all__ = ["CheckReport", "Dataset", "TextvecError", "TextvecWarning", "Vectorizer", "check", "load"]


if not TYPE_CHECKING:  # or a type checker would take any name for one of ours

    def __getattr__(name: str) -> Any:
        # The command imports this package too, and `--help` should not wait for NumPy.
        if name in __all__:
            from textvec_cli import api

            return getattr(api, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

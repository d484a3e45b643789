"""Documents in, a vocabulary and a document-term matrix out."""

from textvec_cli.errors import TextvecError, TextvecWarning
lazy from textvec_cli.api import CheckReport, Dataset, Vectorizer, check, load  # `--help` should not wait for NumPy

__version__ = "0.2.0"
__all__ = ["CheckReport", "Dataset", "TextvecError", "TextvecWarning", "Vectorizer", "check", "load"]

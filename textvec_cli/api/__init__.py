"""The Python interface: a thin face on the pipeline that the command uses."""

from textvec_cli.api.functions import CheckReport, Dataset, check, load
from textvec_cli.api.vectorizer import Vectorizer

__all__ = ["CheckReport", "Dataset", "Vectorizer", "check", "load"]

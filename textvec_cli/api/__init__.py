"""The Python interface: a thin face on the pipeline that the command uses."""

from textvec_cli.api.checking import CheckReport, check
from textvec_cli.api.dataset import Dataset, load
from textvec_cli.api.vectorizer import Vectorizer

__all__ = ["CheckReport", "Dataset", "Vectorizer", "check", "load"]

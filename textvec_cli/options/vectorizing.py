"""The groups of options together, as a vocabulary and a matrix need them."""

from typing import Any

from textvec_cli.options.declare import option
from textvec_cli.options.rules import Rules
from textvec_cli.options.weights import WeightOptions
from textvec_cli.options.words import WordOptions


class TermOptions(Rules, WordOptions):
    """All that decides a vocabulary."""


class MatrixOptions(TermOptions, WeightOptions):
    """All that decides a matrix."""

    title = "Files"
    position = 0

    vocab: Any = option(
        "input",
        "FILE",
        "Reuse the columns of a vocabulary, a matrix or a word list.",
        once=True,
        python_type="Path | Iterable[str] | Mapping[str, int]",
    )

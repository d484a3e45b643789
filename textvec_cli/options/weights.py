"""The options that say which values a matrix holds."""

from typing import Any, ClassVar

from textvec_cli.options.declare import Options, choice, option, switch, whole_number
from textvec_cli.options.frozen import Frozen

_DTYPES = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64")


class WeightSettings(Frozen):
    """The options that a file saves as they are given. `Weighting` inherits them."""

    title: ClassVar[str] = "Weights and sequences"
    position: ClassVar[int] = 4

    weight: str = choice(("count", "relative", "tfidf", "bm25"), "count (default), relative, tfidf or bm25.", "count")
    binary: bool = switch("Count a term at most once in a document.")
    sublinear_tf: bool = switch("Use 1 + ln(count).")
    idf: str = choice(("smooth", "unsmoothed", "plain"), "smooth (default), unsmoothed or plain.", "smooth")
    k1: float = option("real", "X", "BM25's saturation (default: 1.2).", 1.2)
    b: float = option("real", "X", "BM25's length weight (default: 0.75).", 0.75)
    norm: str | None = choice(("l1", "l2", "none"), "l1, l2 or none (default: l2 for tfidf, else none).")
    dtype: str | None = option(
        "text",
        "NAME",
        "int8 to uint64, float32 or float64 (default: int64 or float64).",
        choices=_DTYPES,
        python_type="DTypeLike",
    )
    oov_column: bool = switch("Gather unknown words in a last column.")
    sequence: int | None = whole_number("LENGTH", "Keep word order, cut or padded to this length.")
    sequence_as: str = choice(
        ("ids", "one-hot", "multi-hot", "embed"), "ids (default), one-hot, multi-hot or embed.", "ids", "FORM"
    )


class WeightOptions(WeightSettings, Options):
    embeddings: Any = option(
        "input", "FILE", "For embed: a .npy by id, or GloVe or word2vec text.", python_type="Path | ArrayLike"
    )

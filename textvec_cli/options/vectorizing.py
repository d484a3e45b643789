"""The options that decide a vocabulary and a matrix: words, rules and weights."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from textvec_cli.options.declare import Frozen, Options, WordList, choice, option, switch, whole_number

TOKENIZER_NAMES = ("word", "sklearn", "tweet", "whitespace", "keras", "tm", "char", "char_wb")


class WordSettings(Frozen):
    """The word options that a vocabulary saves as they are given. `Analyzer` inherits them.

    A file that lacks a setting gets its default, so a new setting's default has to mean "as before".
    """

    title: ClassVar[str] = "Words"
    position: ClassVar[int] = 3

    tokenizer: str = choice(TOKENIZER_NAMES, f"{', '.join(TOKENIZER_NAMES)} (default: word).", "word")
    token_pattern: str | None = option("text", "REGEX", "Words are the matches of this Python pattern.")
    lowercase: bool = switch("Keep upper and lower case apart.", True)
    fold: bool = switch("Keep ligatures, wide letters and the like apart from plain ones.", True)
    locale: str | None = option("text", "CODE", "tr or az: lowercase I to a dotless i.")
    strip_accents: bool = switch("Take accents off letters.")
    strip_html: bool = switch("Turn tags into spaces and decode entities.")
    keep_apostrophes: bool = switch("Keep won't as one word.")
    keep_hyphens: bool = switch("Keep well-known as one word.")
    drop_numbers: bool = switch("Drop words that have digits and no letter.")
    squeeze_repeats: bool = switch("Cut runs of three or more letters to two.")
    stem: str | None = option("text", "LANGUAGE", "Stem with Snowball: en or english, de, ru, ...")
    lemmatize: str | None = option("text", "LANGUAGE", "Use each word's dictionary form: en or english, de, ...")
    ngram_range: tuple[int, int] = option(
        "integer", "MIN MAX", "Terms are runs of so many words (default: 1 1).", (1, 1), values=2
    )
    ngram_breaks: bool = switch("No n-gram crosses a dropped word, a blank line or punctuation.")
    order: str = choice(("alpha", "frequency"), "Order of columns: alpha (default) or frequency.", "alpha")


class WordOptions(WordSettings, Options):
    """With the options that name a file, whose content is saved in place of its name."""

    replace: str | Mapping[str, str] | None = option(
        "input",
        "FILE",
        "Replace words; each line has the old and the new.",
        once=True,
        python_type="Path | Mapping[str, str]",
    )
    phrases: str | Iterable[str] | None = option(
        "input",
        "FILE",
        "Make each listed phrase one word, as in new_york.",
        once=True,
        python_type="Path | Iterable[str]",
    )
    dictionary: str | Mapping[str, Iterable[str]] | None = option(
        "input",
        "FILE",
        "Make a column of each category of a CSV (category,word) or a .dic.",
        once=True,
        python_type="Path | Mapping[str, Iterable[str]]",
    )


RANKINGS = ("tf", "df", "mean-share")
_AMOUNT = "int | float | str"
RANK_BY_HELP = "Rank by tf (total count, the default), df (documents) or mean-share."


class WordRules(Options):
    title = "Word rules, which drop words before terms are made"
    position = 1

    min_length: int | None = whole_number("N", "Drop shorter words (default: 2 for word, tweet and sklearn, else 1).")
    max_length: int | None = whole_number("N", "Drop longer words (default: 1000; none for sklearn).")
    stop_words: tuple[WordList, ...] = option(
        "list",
        "LIST",
        "Drop the words of a file or a built-in list (english, snowball, nltk, roman, de, ...); repeatable.",
        repeatable=True,
    )
    drop: tuple[WordList, ...] = option(
        "words", "WORDS", "Drop these comma-separated words; repeatable.", repeatable=True
    )
    always_keep: tuple[WordList, ...] = option(
        "words", "WORDS", "Exempt these from every rule; repeatable.", repeatable=True
    )


class ColumnRules(Options):
    """The rules apply in the order of these fields. Each has a class in `model/column_rules.py`."""

    title = "Column rules, which drop terms, in this order"
    position = 2

    only: tuple[WordList, ...] = option("list", "LIST", "Keep only the listed terms; repeatable.", repeatable=True)
    drop_pattern: tuple[str, ...] = option(
        "text", "REGEX", "Drop terms that match in full; repeatable.", repeatable=True
    )
    min_df: str | None = option(
        "text", "X", "Keep terms in at least X documents: a count (5) or a share (0.05, 5%).", python_type=_AMOUNT
    )
    max_df: str | None = option("text", "X", "Keep terms in at most X documents.", python_type=_AMOUNT)
    max_sparsity: str | None = option(
        "text", "SHARE", "Drop terms absent from this share of the documents, or more.", python_type=_AMOUNT
    )
    min_tf: int | None = whole_number("N", "Keep terms that occur at least N times.")
    drop_top: int | None = whole_number("K", "Drop the K highest terms.")
    max_features: str | None = option(
        "text", "N", "Keep the N highest terms; elbow finds an N.", python_type="int | Literal['elbow']"
    )


class Rules(ColumnRules, WordRules):
    rank_by: str = choice(RANKINGS, RANK_BY_HELP, "tf")


_DTYPES = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64")


class WeightSettings(Frozen):
    """The options that a file saves as they are given. `Weighting` inherits them."""

    title: ClassVar[str] = "Weights and sequences"
    position: ClassVar[int] = 4

    weight: str = choice(("count", "relative", "tfidf", "bm25"), "count (default), relative, tfidf or bm25.", "count")
    binary: bool = switch("Count a term at most once in a document.")
    sublinear_tf: bool = switch("Use 1 + ln(count).")
    idf: str = choice(
        ("smooth", "unsmoothed", "plain"), "smooth (tfidf's default), unsmoothed or plain; also for relative.", "smooth"
    )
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

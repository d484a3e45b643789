"""The keywords of the Python interface. `make docs` writes this file from the classes in `options/`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypedDict

from numpy.typing import ArrayLike, DTypeLike

Path = str | os.PathLike[str]


@dataclass(kw_only=True, eq=False, repr=False)
class VectorizerOptions:
    """The options of `Vectorizer`.

    Options. `None` leaves one at its usual value, except for `norm`:

    vocab: Reuse the columns of a vocabulary, a matrix or a word list.
    min_length: Drop shorter words (default: 2 for word, tweet and sklearn, else 1).
    max_length: Drop longer words (default: 1000; none for sklearn).
    stop_words: Drop the words of a file or a built-in list (english, snowball, nltk, roman, de, ...).
    drop: Drop these comma-separated words.
    always_keep: Exempt these from every rule.
    only: Keep only the listed terms.
    drop_pattern: Drop terms that match in full.
    min_df: Keep terms in at least X documents: a count (5) or a share (0.05, 5%).
    max_df: Keep terms in at most X documents.
    max_sparsity: Drop terms absent from this share of the documents, or more.
    min_tf: Keep terms that occur at least N times.
    drop_top: Drop the K highest terms.
    max_features: Keep the N highest terms; elbow finds an N.
    rank_by: Rank by tf (total count, the default), df (documents) or mean-share.
    tokenizer: word, sklearn, tweet, whitespace, keras, tm, char, char_wb (default: word).
    token_pattern: Words are the matches of this Python pattern.
    lowercase: If False: keep upper and lower case apart.
    fold: If False: keep ligatures, wide letters and the like apart from plain ones.
    locale: tr or az: lowercase I to a dotless i.
    strip_accents: Take accents off letters.
    strip_html: Turn tags into spaces and decode entities.
    keep_apostrophes: Keep won't as one word.
    keep_hyphens: Keep well-known as one word.
    drop_numbers: Drop words that have digits and no letter.
    squeeze_repeats: Cut runs of three or more letters to two.
    stem: Stem with Snowball: en or english, de, ru, ...
    lemmatize: Use each word's dictionary form: en or english, de, ...
    ngram_range: Terms are runs of so many words (default: 1 1).
    ngram_breaks: No n-gram crosses a dropped word, a blank line or punctuation.
    order: Order of columns: alpha (default) or frequency.
    replace: Replace words; each line has the old and the new.
    phrases: Make each listed phrase one word, as in new_york.
    dictionary: Make a column of each category of a CSV (category,word) or a .dic.
    weight: count (default), relative, tfidf or bm25.
    binary: Count a term at most once in a document.
    sublinear_tf: Use 1 + ln(count).
    idf: smooth (tfidf's default), unsmoothed or plain; also for relative.
    k1: BM25's saturation (default: 1.2).
    b: BM25's length weight (default: 0.75).
    norm: l1, l2 or none (default: l2 for tfidf, else none).
    dtype: int8 to uint64, float32 or float64 (default: int64 or float64).
    oov_column: Gather unknown words in a last column.
    sequence: Keep word order, cut or padded to this length.
    sequence_as: ids (default), one-hot, multi-hot or embed.
    embeddings: For embed: a .npy by id, or GloVe or word2vec text.
    jobs: Worker processes (default: 1). -1 is all the usable cores.
    """

    vocab: Path | Iterable[str] | Mapping[str, int] | None = None
    min_length: int | None = None
    max_length: int | None = None
    stop_words: Path | Iterable[str] | None = None
    drop: str | Iterable[str] | None = None
    always_keep: str | Iterable[str] | None = None
    only: Path | Iterable[str] | None = None
    drop_pattern: str | Iterable[str] | None = None
    min_df: int | float | str | None = None
    max_df: int | float | str | None = None
    max_sparsity: int | float | str | None = None
    min_tf: int | None = None
    drop_top: int | None = None
    max_features: int | Literal["elbow"] | None = None
    rank_by: Literal["tf", "df", "mean-share"] | None = None
    tokenizer: Literal["word", "sklearn", "tweet", "whitespace", "keras", "tm", "char", "char_wb"] = "word"
    token_pattern: str | None = None
    lowercase: bool = True
    fold: bool = True
    locale: str | None = None
    strip_accents: bool = False
    strip_html: bool = False
    keep_apostrophes: bool = False
    keep_hyphens: bool = False
    drop_numbers: bool = False
    squeeze_repeats: bool = False
    stem: str | None = None
    lemmatize: str | None = None
    ngram_range: tuple[int, int] = (1, 1)
    ngram_breaks: bool = False
    order: Literal["alpha", "frequency"] | None = None
    replace: Path | Mapping[str, str] | None = None
    phrases: Path | Iterable[str] | None = None
    dictionary: Path | Mapping[str, Iterable[str]] | None = None
    weight: Literal["count", "relative", "tfidf", "bm25"] | None = None
    binary: bool | None = None
    sublinear_tf: bool | None = None
    idf: Literal["smooth", "unsmoothed", "plain"] | None = None
    k1: float | None = None
    b: float | None = None
    norm: Literal["l1", "l2", "none", "auto"] | None = "auto"
    dtype: DTypeLike | None = None
    oov_column: bool | None = None
    sequence: int | None = None
    sequence_as: Literal["ids", "one-hot", "multi-hot", "embed"] | None = None
    embeddings: Path | ArrayLike | None = None
    jobs: int | None = None


class LoadKeywords(TypedDict, total=False):
    weight: Literal["count", "relative", "tfidf", "bm25"] | None
    binary: bool | None
    sublinear_tf: bool | None
    idf: Literal["smooth", "unsmoothed", "plain"] | None
    k1: float | None
    b: float | None
    norm: Literal["l1", "l2", "none", "auto"] | None
    dtype: DTypeLike | None
    oov_column: bool | None
    sequence: int | None
    sequence_as: Literal["ids", "one-hot", "multi-hot", "embed"] | None
    embeddings: Path | ArrayLike | None
    jobs: int | None


class CheckKeywords(TypedDict, total=False):
    against: Path | None
    new_only: bool
    holdout: Path | Iterable[Path] | None
    forbid: str | Iterable[str] | None
    max: Mapping[str, int | float | str] | Iterable[str] | None
    ignore: str | Iterable[str] | None
    save_baseline: Path | None
    findings: Path | None
    input_format: (
        Literal["text", "lines", "jsonl", "json", "csv", "tsv", "parquet", "arrow", "excel", "fasttext"] | None
    )
    lines: bool
    records: str | None
    text_field: str | Iterable[str] | None
    id_field: str | None
    label_field: str | None
    header: bool
    delimiter: str | None
    quotes: bool | None
    escape: str | None
    labels: Path | None
    label_order: Literal["path", "numeric"] | None
    label_from: str | None
    glob: str | Iterable[str] | None
    exclude: str | Iterable[str] | None
    encoding: str
    decode_error: Literal["strict", "replace", "ignore"]
    dedupe: bool
    part: str | None
    id_pattern: str | None
    where: str | Iterable[str] | None
    date_format: str | None
    jobs: int | None

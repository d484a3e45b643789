"""The groups of options that several commands take. No option has a default here: the pipeline knows those."""

import click

from textvec_cli.cli.command import PATH, choice, option, switch, whole_number
from textvec_cli.corpus.reading import DECODE_ERRORS, INPUT_FORMATS
from textvec_cli.model import choices
from textvec_cli.text.analyzer import ORDERS
from textvec_cli.text.tokenizers import PATTERN, TOKENIZERS

TOKENIZER_NAMES = [name for name in TOKENIZERS if name != PATTERN]

OUTPUT = option("-o --output", "FILE", "Write here; - is standard output.", PATH)
FORCE = switch("--force", "Replace files that belong to another run, but never an input.")
QUIET = switch("--quiet", "Print no summary.")
JSON = switch("--json", "Print the report as JSON.")
RANK_BY = choice("--rank-by", choices.RANKINGS, "Rank by tf (total count, the default), df (documents) or mean-share.")

READING = [
    choice("--input-format", INPUT_FORMATS, f"{', '.join(INPUT_FORMATS)} (default: by suffix; jsonl from a pipe)."),
    switch("--lines", "Read a document a line."),
    option("--text-field", "NAME", "The field with the text (default: text); repeatable; a.b nests.", multiple=True),
    option("--id-field", "NAME", "The field with the id (default: id)."),
    option("--label-field", "NAME", "The field with the label (default: label)."),
    switch("--no-header", "A table has no header; its columns are 1, 2, ..."),
    option("--delimiter", "CHAR", "What parts a table's cells: one character, or tab."),
    switch("--quotes", "Quotes enclose a table's cells; with --no-quotes they are text."),
    option("--labels", "FILE", "Take labels from a table joined on id, or from a label a line.", PATH),
    choice(
        "--label-order", ("path", "numeric"), "A label a line goes with the files in path or numeric order.", "ORDER"
    ),
    option("--label-from", "WHAT", "Label by folder:N (default: folder:1) or by filename."),
    option("--glob", "PATTERN", "Read only these files of a folder; repeatable.", multiple=True),
    option("--exclude", "PATTERN", "Skip these files or folders; repeatable.", multiple=True),
    option("--encoding", "NAME", "The text's encoding (default: utf-8)."),
    choice("--decode-error", DECODE_ERRORS, "On bad bytes: strict (default), replace or ignore.", "HOW"),
    choice("--on-error", ("stop", "skip"), "On a broken record: stop (default) or skip.", "WHAT"),
    switch("--dedupe", "Keep only the first of equal texts."),
    option("--part", "LOW..HIGH", "Keep this percent range of text hashes: 0..80 and 80..100 are a stable split."),
    option("--jobs", "N", "Worker processes (default: the usable cores).", click.IntRange(1, 1024)),
    option("--scheduler", "ADDRESS", "Run on this Dask cluster."),
]

SPELLING = [
    choice("--tokenizer", TOKENIZER_NAMES, f"{', '.join(TOKENIZER_NAMES)} (default: word)."),
    option("--token-pattern", "REGEX", "Words are the matches of this Python pattern."),
    switch("--no-lowercase", "Keep upper and lower case apart."),
    switch("--no-fold", "Keep ligatures, wide letters and the like apart from plain ones."),
    option("--locale", "CODE", "tr or az: lowercase I to a dotless i."),
    switch("--strip-accents", "Take accents off letters."),
    switch("--strip-html", "Turn tags into spaces and decode entities."),
    switch("--keep-apostrophes", "Keep won't as one word."),
    switch("--drop-numbers", "Drop words that have digits and no letter."),
    switch("--squeeze-repeats", "Cut runs of three or more letters to two."),
    option("--replace", "FILE", "Replace words; each line has the old and the new.", PATH),
]
TERMS = [
    *SPELLING,
    option("--stem", "LANGUAGE", "Stem with Snowball: english, german, russian, ..."),
    option("--ngram-range", "MIN MAX", "Terms are runs of so many words (default: 1 1).", int, nargs=2),
]
WORDS = [*TERMS, choice("--order", ORDERS, "Order of columns: alpha (default) or frequency.")]

LENGTH_RULES = [
    option("--min-length", "N", "Drop shorter words (default: 2 for word, tweet and sklearn, else 1).", whole_number()),
    option("--max-length", "N", "Drop longer words (default: 1000; none for sklearn).", whole_number()),
]
WORD_RULES = [
    *LENGTH_RULES,
    option(
        "--stop-words",
        "LIST",
        "Drop the words of a file or a built-in list (english, snowball, nltk, roman, german, ...); repeatable.",
        PATH,
        multiple=True,
    ),
    option("--drop", "WORDS", "Drop these comma-separated words; repeatable.", multiple=True),
    option("--always-keep", "WORDS", "Exempt these from every rule; repeatable.", multiple=True),
]

COLUMN_RULES = [
    option("--only", "LIST", "Keep only the listed terms; repeatable.", PATH, multiple=True),
    option("--drop-pattern", "REGEX", "Drop terms that match in full; repeatable.", multiple=True),
    option("--min-df", "X", "Keep terms in at least X documents: a count (5) or a share (0.05, 5%)."),
    option("--max-df", "X", "Keep terms in at most X documents."),
    option("--max-sparsity", "SHARE", "Drop terms absent from this share of the documents, or more."),
    option("--min-tf", "N", "Keep terms that occur at least N times.", whole_number()),
    option("--drop-top", "K", "Drop the K highest terms.", whole_number()),
    option("--max-features", "N", "Keep the N highest terms; elbow finds an N."),
    RANK_BY,
]
FILTERS = {"Word rules": WORD_RULES, "Column rules, in the order they apply": COLUMN_RULES}

WEIGHTS = [
    choice("--weight", choices.WEIGHTS, "count (default), relative, tfidf or bm25."),
    switch("--binary", "Count a term at most once in a document."),
    switch("--sublinear-tf", "Use 1 + ln(count)."),
    choice("--idf", choices.IDFS, "smooth (default), unsmoothed or plain."),
    option("--k1", "X", "BM25's saturation (default: 1.2).", float),
    option("--b", "X", "BM25's length weight (default: 0.75).", float),
    choice("--norm", choices.NORMS, "l1, l2 or none (default: l2 for tfidf, else none)."),
    choice("--dtype", choices.DTYPES, "int8 to uint64, float32 or float64 (default: int64 or float64)."),
    switch("--oov-column", "Gather unknown words in a last column."),
]
SEQUENCES = [
    option("--sequence", "LENGTH", "Keep word order, cut or padded to this length.", whole_number()),
    choice("--sequence-as", choices.SEQUENCE_FORMS, "ids (default), one-hot, multi-hot or embed.", "FORM"),
    option("--embeddings", "FILE", "For embed: a .npy by id, or GloVe or word2vec text.", PATH),
]

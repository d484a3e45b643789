"""What is measured. In a command, `<name>` is an input, and each side writes files named after itself."""

import json
import shlex
from itertools import product, starmap
from pathlib import Path
from typing import NamedTuple

import sklearn_classes

HERE = shlex.quote(str(Path(__file__).resolve().parent))


class Case(NamedTuple):
    name: str
    commands: dict[str, str]  # "textvec" first
    input: str | None = None
    agreement: str = ""  # "=" if every side must write the same matrix and names; "≈" if nearly the same names
    setup: str = ""
    times_itself: bool = False


def versus(name, source, flags="", polars=False, same=True, min_df=5, suffix=".npz", setup="", pipe=False, **options):
    """`textvec vectorize` beside a scikit-learn script with these options and, for plain counting, Polars."""
    feed, argument = (f"cat <{source}> | ", "-") if pipe else ("", f"<{source}>")
    if min_df:
        flags, options = f"--min-df {min_df} {flags}", {"min_df": min_df, **options}
    as_json = shlex.quote(json.dumps(options))
    commands = {
        "textvec": f"{feed}textvec vectorize {argument} {flags} -o textvec{suffix}",
        "sklearn": f"{feed}python {HERE}/peers/with_sklearn.py {argument} sklearn{suffix} {as_json}",
    }
    if polars:
        commands["polars"] = f"python {HERE}/peers/with_polars.py <{source}> polars.npz {min_df}"
    return Case(name, commands, source, "=" if same else "≈", setup)


def among_peers(name, suffix):
    """The main job beside Polars and, where it has a reader, pyarrow. On JSON Lines, beside scikit-learn too."""
    case = versus(f"main/{name}-{suffix}", f"{name}.{suffix}", polars=True, same=name == "reviews")
    if suffix != "jsonl":
        del case.commands["sklearn"]
    if suffix != "parquet" and (name, suffix) != ("linux", "jsonl"):  # its JSON reader refuses records that long
        case.commands["pyarrow"] = f"python {HERE}/peers/with_pyarrow.py <{name}.{suffix}> pyarrow.npz 5"
    return case


def serial_share(source):
    return Case(f"serial/{source}", {"textvec": f"python {HERE}/serial_share.py <{source}>"}, source, times_itself=True)


def beside(name, source, command, setup="", **others):
    """One command beside others that do some other job, as yardsticks."""
    return Case(name, {"textvec": f"textvec {command}", **others}, source, setup=setup)


def in_python(name, call, source="reviews.txt", **theirs):
    commands = {
        side: f"python {HERE}/in_python.py {side} {call} <{source}> {shlex.quote(json.dumps(options))}"
        for side, options in (("textvec", {}), ("sklearn", theirs))
    }
    return Case(name, commands, times_itself=True)


def as_sklearn_class(setting, texts, call):
    arguments = f"{setting} {call} <{sklearn_classes.SOURCES[texts]}>"
    commands = {side: f"python {HERE}/sklearn_classes.py {side} {arguments}" for side in ("textvec", "sklearn")}
    return Case(f"sklearn-classes/{setting}/{texts}/{call}", commands, times_itself=True)


def checking(name, source, flags=""):
    """All the rules, beside scikit-learn's counting alone."""
    counting = f"python {HERE}/peers/with_sklearn.py <{source}> sklearn.npz '{{}}'"
    return beside(name, source, f"check <{source}> {flags} --json; test $? -le 1", sklearn=counting)


def large(name, source, flags="--min-df 5"):
    return beside(name, source, f"vectorize <{source}> {flags} -o textvec.npz")


JSONL = "reviews.jsonl"
MAIN_JOB = f"vectorize <{JSONL}> --min-df 5"
PLAIN = f"textvec {MAIN_JOB} -o plain.npz"
NOVELS = "textvec vectorize <novels> --min-df 5 -o plain.npz"
TRAIN = f"textvec {MAIN_JOB} -o train.npz"
PLAIN_AND_SCIPY = f"{PLAIN} && python -c 'import scipy.sparse'"
TFIDF = f"{TRAIN} --weight tfidf"
TEN_TIMES = "vectorize <reviews-x10.jsonl> --min-df 5"
TRIGRAMS = "vectorize <novels> --ngram-range 1 3 --min-df 5"
GIGABYTE = "textvec vectorize <reviews-x24.jsonl> -o large.npz"
MILLION = (
    "textvec vectorize <growing.txt> --lines -o million.npz && "
    "sed s/k0/j0/g <growing.txt> | textvec vectorize - --lines -o other.npz"
)
DEVANAGARI, TAMIL = r"[\w\u0900-\u0963]{2,}", r"[\w\u0b80-\u0bd7]{2,}"
PHRASES = r'"[^"]*"|\w+'
RATING = r"--id-pattern '(?P<rating>\d+)\.txt'"
ON_DASK = f"python {HERE}/on_dask.py"

CASES = [
    *(
        among_peers(name, suffix)
        for name in ("reviews", "dictionary", "linux")
        for suffix in ("jsonl", "csv", "parquet")
    ),
    *(among_peers(name, suffix) for name in ("posts", "source-code") for suffix in ("jsonl", "csv")),
    versus("main/reviews-x10", "reviews-x10.jsonl"),
    *map(serial_share, ["linux.jsonl", "linux.csv", "linux.parquet", "linux-shards"]),
    versus("main/folder", "reviews"),
    versus("main/novels", "novels", same=False),
    versus("input/pipe", JSONL, pipe=True),
    versus("input/lines", "reviews.txt", "--lines", polars=True),
    versus("input/gzip", "reviews.jsonl.gz"),
    versus("input/json-array", "reviews.json"),
    beside(
        "input/arrow",
        "reviews.arrow",
        "vectorize <reviews.arrow> --min-df 5 -o textvec.npz",
        parquet="textvec vectorize <reviews.parquet> --min-df 5 -o parquet.npz",
    ),
    beside(
        "input/workbook",
        "reviews.xlsx",
        "vectorize <reviews.xlsx> --min-df 5 -o textvec.npz",
        calamine=f"python {HERE}/peers/with_calamine.py <reviews.xlsx>",
    ),
    versus("input/short-csv", "short-records.csv"),
    versus("text/three-documents", "three.jsonl", polars=True, min_df=1),
    versus("text/short-lines", "short-lines.txt", "--lines", polars=True),
    versus("text/growing-vocabulary", "growing.txt", "--lines", polars=True),
    versus("text/growing-all-kept", "growing.txt", "--lines", min_df=1),
    versus("text/russian", "russian", same=False),
    versus("text/devanagari", "devanagari.jsonl", token_pattern=DEVANAGARI),
    versus("text/tamil", "tamil.jsonl", token_pattern=TAMIL),
    beside(
        "text/thai",
        "thai.txt",
        "vectorize <thai.txt> --lines -o textvec.npz",
        icu=f"python {HERE}/peers/with_icu.py <thai.txt>",
    ),
    versus("words/1-2-grams", JSONL, "--ngram-range 1 2", ngram_range=[1, 2]),
    versus("words/1-3-grams", JSONL, "--ngram-range 1 3", ngram_range=[1, 3]),
    versus("words/char_wb-3-5", JSONL, "--tokenizer char_wb --ngram-range 3 5", analyzer="char_wb", ngram_range=[3, 5]),
    versus(
        "words/char_wb-small",
        "few-reviews.jsonl",
        "--tokenizer char_wb --ngram-range 3 5",
        analyzer="char_wb",
        ngram_range=[3, 5],
    ),
    versus("words/char", JSONL, "--tokenizer char", analyzer="char"),
    versus("words/char-small", "few-reviews.jsonl", "--tokenizer char", analyzer="char"),
    versus("words/char-2-3", JSONL, "--tokenizer char --ngram-range 2 3", analyzer="char", ngram_range=[2, 3]),
    versus("words/sklearn", JSONL, "--tokenizer sklearn"),
    versus("words/whitespace", JSONL, "--tokenizer whitespace", token_pattern=r"\S+"),
    versus("words/token-pattern", JSONL, '--token-pattern "[a-z\']+"', token_pattern="[a-z']+"),
    versus("words/spanning-pattern", JSONL, f"--token-pattern '{PHRASES}'", token_pattern=PHRASES),
    versus("words/tweet", JSONL, "--tokenizer tweet", same=False, token_pattern=r"https?://\S+|[@#]\w+|\w\w+"),
    versus("words/strip-accents", JSONL, "--strip-accents", same=False, strip_accents="unicode"),
    versus("words/strip-html", JSONL, "--strip-html", same=False),
    versus("words/stop-words", JSONL, "--stop-words english", stop_words="english"),
    versus("words/no-filter", JSONL, min_df=1),
    beside("words/stop-and-stem", JSONL, f"{MAIN_JOB} --stop-words english --stem english -o textvec.npz", plain=PLAIN),
    versus("output/tfidf", JSONL, "--weight tfidf", tfidf=True),
    versus("output/bm25", JSONL, "--weight bm25", same=False, tfidf=True),
    versus("output/vocab", JSONL, "--vocab train.vocab.json", min_df=0, setup=TRAIN, vocabulary="train.vocab.json"),
    versus("output/sequence", JSONL, "--sequence 256", same=False),
    versus("output/dedupe", JSONL, "--dedupe", same=False),
    versus("output/mtx", JSONL, suffix=".mtx", same=False),
    versus("output/tfidf-mtx", JSONL, "--weight tfidf", suffix=".mtx", same=False, tfidf=True),
    versus(
        "output/float32-mtx",
        JSONL,
        "--weight tfidf --dtype float32",
        suffix=".mtx",
        same=False,
        tfidf=True,
        dtype="float32",
    ),
    versus("output/svmlight", JSONL, suffix=".svmlight", same=False),
    in_python("python/fit_transform", "fit_transform"),
    in_python("python/growing-vocabulary", "fit_transform", "growing.txt"),
    in_python("python/devanagari", "fit_transform", "devanagari.jsonl", token_pattern=DEVANAGARI),
    in_python("python/tamil", "fit_transform", "tamil.jsonl", token_pattern=TAMIL),
    in_python("python/transform", "transform"),
    *(in_python(f"python/{size}-reviews", str(size)) for size in (256, 32, 8, 4, 2, 1)),
    *(in_python(f"python/{size}-tweets", str(size), "tweets.txt") for size in (256, 32, 8, 1)),
    *starmap(as_sklearn_class, product(sklearn_classes.SETTINGS, sklearn_classes.SOURCES, sklearn_classes.CALLS)),
    beside("command/help", None, "--help", import_click="python -c 'import click'"),
    beside("command/zipf", "novels", "zipf <novels>", vocab="textvec vocab <novels> -o vocab.json"),
    beside("command/inspect", None, "inspect train.npz", TRAIN, import_sklearn="python -c 'import sklearn'"),
    beside("command/filter", None, "filter train.npz --stop-words english -o textvec.npz", TRAIN, plain=PLAIN),
    beside("command/stopwords", JSONL, f"stopwords <{JSONL}> --method information", plain=PLAIN),
    beside(
        "command/keywords",
        JSONL,
        f"keywords <{JSONL}> --min-df 5",
        sklearn=f"python {HERE}/peers/with_sklearn_chi2.py <{JSONL}>",
    ),
    beside(
        "command/similar",
        None,
        "similar train.npz --text 'the film was great ea te'",
        TFIDF,
        plain_and_scipy=PLAIN_AND_SCIPY,
    ),
    beside(
        "command/compare",
        None,
        "compare train.npz test.npz",
        f"{TRAIN} && textvec vectorize <test-reviews> --vocab train.npz -o test.npz",
        plain_and_scipy=PLAIN_AND_SCIPY,
    ),
    beside("command/pairs", None, "similar train.npz --pairs 0.9", TFIDF),
    beside("rows/where", JSONL, f"{MAIN_JOB} --where 'id~[0-8]_' -o textvec.npz", plain=PLAIN),
    beside("rows/field", JSONL, f"{MAIN_JOB} {RATING} --field rating -o textvec.npz", plain=PLAIN),
    beside("rows/group-by", JSONL, f"{MAIN_JOB} {RATING} --group-by rating -o textvec.npz", plain=PLAIN),
    beside("rows/group-by-id", JSONL, f"{MAIN_JOB} --group-by id -o textvec.npz", plain=PLAIN),
    beside("rows/chunk", JSONL, f"{MAIN_JOB} --chunk 100 -o textvec.npz", plain=PLAIN),
    beside(
        "rows/chunk-novels",
        "novels",
        "vectorize <novels> --min-df 5 --chunk 1000 -o textvec.npz",
        plain=NOVELS,
    ),
    beside(
        "context/phrases",
        JSONL,
        f"phrases <{JSONL}> -o textvec.txt",
        nltk=f"python {HERE}/peers/with_collocations.py <{JSONL}>",
    ),
    beside(
        "context/10000-phrases",
        JSONL,
        f"{MAIN_JOB} --phrases list.txt -o textvec.npz",
        f"textvec phrases <{JSONL}> --top 10000 -o list.txt",
        plain=PLAIN,
    ),
    beside(
        "context/5000-entries", JSONL, f"vectorize <{JSONL}> --dictionary <entries.csv> -o textvec.npz", plain=PLAIN
    ),
    beside(
        "context/ngram-breaks",
        JSONL,
        f"{MAIN_JOB} --ngram-range 1 2 --ngram-breaks -o textvec.npz",
        plain=f"{PLAIN} --ngram-range 1 2",
    ),
    beside("context/lemmatize", JSONL, f"{MAIN_JOB} --lemmatize en -o textvec.npz", plain=PLAIN),
    beside("context/kwic", "novels", "kwic house <novels> > textvec.txt", vectorize=NOVELS),
    beside("context/kwic-of-the", "novels", "kwic the <novels> > textvec.txt", vectorize=NOVELS),
    beside("context/kwic-one-document", "one-document.txt", "kwic house <one-document.txt> > textvec.txt"),
    beside("context/kwic-into-head", "novels", "kwic the <novels> | head", vectorize=NOVELS),
    beside("tables/kwic", "novels", "kwic the <novels> --tsv > x.tsv", report="textvec kwic the <novels> > x.txt"),
    beside(
        "tables/every-row",
        None,
        "inspect plain.npz --doc '*' --top 10 --tsv > x.tsv",
        PLAIN,
        long_table="textvec vectorize plain.npz -o long.tsv",
    ),
    beside(
        "tables/search",
        JSONL,
        f"vectorize <{JSONL}> --weight bm25 -o - -q | textvec similar - --queries <queries.txt> --lines -o textvec.tsv",
        bm25s=f"python {HERE}/peers/with_bm25s.py <{JSONL}> <queries.txt> bm25s.tsv",
    ),
    checking("check/reviews", JSONL),
    checking("check/reviews-holdout", JSONL, "--holdout <test-reviews.jsonl>"),
    beside(
        "check/linux",
        "linux.jsonl",
        "check <linux.jsonl> --json; test $? -le 1",
        vectorize="textvec vectorize <linux.jsonl> --min-df 5 -o vectorize.npz",
    ),
    beside("check/one-document", "one-document.txt", "check <one-document.txt> --json; test $? -le 1"),
    checking("check/short-records", "short-records.csv"),
    checking("check/equal-texts", "equal-texts.jsonl"),
    checking("check/template", "template.jsonl"),
    beside("million/compare", None, "compare million.npz other.npz", MILLION),
    beside("million/compare-vocabularies", None, "compare million.vocab.json other.vocab.json", MILLION),
    beside("million/filter", None, "filter million.npz --stop-words english --max-df 50% -o textvec.npz", MILLION),
    beside(
        "million/filter-vocabulary", None, "filter million.vocab.json --max-features 500000 -o textvec.json", MILLION
    ),
    beside("million/inspect", None, "inspect million.npz --top 10 --why kettle", MILLION),
    *(
        beside(f"million/{flag}-list", JSONL, f"vectorize <{JSONL}> --{flag} <million-words.txt> -o textvec.npz")
        for flag in ("stop-words", "only", "vocab")
    ),
    large("scale/jsonl-x24", "reviews-x24.jsonl"),
    large("scale/one-document", "one-document.txt", ""),
    large("scale/two-million-lines", "two-million-lines.txt", "--lines --min-df 5"),
    beside(
        "scale/novels-1-3-grams",
        "novels",
        f"{TRIGRAMS} -o textvec.npz",
        in_memory=f"python {HERE}/in_memory.py {TRIGRAMS} -o in_memory.npz && cmp textvec.npz in_memory.npz",
    ),
    large("scale/novels-best-1-3-grams", "novels", "--ngram-range 1 3 --max-features 200000"),
    large("scale/one-word", "one-word.txt.gz", ""),
    large("scale/no-spaces", "no-spaces.txt", ""),
    large("scale/blank-lines", "blank-lines.txt", "--lines"),
    beside(
        "scale/equal-pairs",
        None,
        "similar equal.npz --pairs 0.9 --top 10",
        "textvec vectorize <equal-lines.txt> --lines --weight tfidf -o equal.npz",
    ),
    beside("scale/filter-1-gb", None, "filter large.npz --stop-words english -o textvec.npz", GIGABYTE),
    beside("scale/inspect-1-gb", None, "inspect large.npz", GIGABYTE),
    large("scale/five-million-words", "five-million-words.txt", "--lines --min-df 5"),
    large("scale/five-million-kept", "five-million-words.txt", "--lines"),
    beside(
        "scale/executors",
        "reviews-x10.jsonl",
        f"{TEN_TIMES} -o textvec.npz --jobs 2",
        one_job=f"textvec {TEN_TIMES} -o one_job.npz --jobs 1 && cmp textvec.npz one_job.npz",
        dask=f"{ON_DASK} {TEN_TIMES} -o dask.npz && cmp textvec.npz dask.npz",
    ),
]

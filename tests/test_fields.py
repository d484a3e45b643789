"""Fields, `--where`, `--group-by` and `--chunk`."""

import csv
import json
import re
import shlex
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from generated import any_text
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from support import Saved, jsonl, of_texts, refusal, sample_texts, textvec, tiny_limits, vectorized, write

import textvec_cli
from textvec_cli.storage.schema import settings_from_json
from textvec_cli.text.analyzer import Analyzer

BOOKS = [
    {"id": "a", "text": "red fox runs", "label": "x", "author": "Eliot", "year": 1871, "day": "1871-12-01"},
    {"id": "b", "text": "blue fox", "label": "x", "author": "Eliot", "year": 1860, "day": "1860-04-04"},
    {"id": "c", "text": "red sea", "label": "y", "author": "Austen", "year": 999, "day": "0999-01-01"},
    {"id": "d", "text": "runs deep", "label": "x", "author": "Austen", "year": 1869.0, "mail": "a@example.org"},
]


def fields_of(*arguments):
    textvec("vectorize", *arguments, "-o", "out.npz", "--force")
    return textvec_cli.load("out.npz").fields


@pytest.mark.parametrize(
    ("conditions", "ids"),
    [
        (["year>=1869"], "ad"),
        (["year < 1000"], "c"),
        (["year=1869.0"], "d"),
        (["AUTHOR!=Eliot"], "cd"),
        (["author='Eliot'"], "ab"),
        (["day>1860-01-01"], "ab"),
        (["day!=1860-04-04"], "ac"),
        (["author~^Au", "label=x"], "d"),
        (["id~[ab]"], "ab"),
    ],
)
def test_where_chooses_before_counting(conditions, ids):
    saved = of_texts(BOOKS, *(f"--where={each}" for each in conditions))
    assert saved.data == of_texts([book for book in BOOKS if book["id"] in ids]).data


@pytest.mark.parametrize("command", ["vocab", "check", "export"])
@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--where=year", "is not a condition"),
        ("--where=year==1871", "is not a condition"),
        ("--where=year>1 and year<5", "more than one condition"),
        ("--where=author~(", "--where"),
        ("--where=year>3000", "no documents match --where 'year>3000'"),
        ("--where=yaer>1", "the fields are: id, label, text, author, year"),
        ("--where=author>5", "books.jsonl:1: author is Eliot"),
        ("--group-by=yaer", "the fields are"),
        ("--group-by=day", "books.jsonl:4 has no day"),
        ("--group-by=author:10", "needs a number"),
        ("--group-by=year:0", "wider than 0"),
        ("--id-pattern=[a-z]", "names no field"),
        ("--id-pattern=(?P<n>[0-9])", "matches no id"),
        ("--drop-tail", "without --chunk"),
    ],
)
def test_a_bad_question_is_refused(command, option, message):
    if command == "check" and option.startswith(("--group-by", "--drop-tail")):
        message = "No such option"  # it judges records
    assert message in refusal(command, write("books.jsonl", jsonl(BOOKS)), option)


def test_the_hints_work():
    books = write("books.jsonl", jsonl([*BOOKS, {"text": "old", "year": "n.d."}]))
    for options in (["--where", "year>1000"], ["--group-by", "day"]):
        message = refusal("vocab", books, *options)
        [hint] = map(shlex.split, re.findall(r"--where '[^']*'", message)[-1:])
        assert textvec("vocab", books, *options, *hint).json["documents"] == 3


def test_only_named_fields_are_saved_and_they_are_carried_along():
    books = write("books.jsonl", jsonl(BOOKS))
    assert fields_of(books, "--where", "author~.") == {}
    expected = {"year": ["1871", "1860", "999", "1869"], "mail": [None, None, None, "a@example.org"]}
    assert fields_of(books, "--field", "year", "--field", "mail") == expected
    assert b"Eliot" not in Saved("out.npz").data
    textvec("filter", "out.npz", "--min-df", 2, "-o", "fewer.npz")
    textvec("vectorize", "fewer.npz", "--weight", "tfidf", "-o", "weighted.npz")
    assert textvec_cli.load("weighted.npz").fields == expected


def test_fields_come_from_folders_ids_and_a_table():
    write("c/era=old/1801-a.txt", "one fish")
    write("c/era=new/1999-b.txt", "two fish")
    write("meta.csv", "\ufeffFile;Author;Notes\r\n1801-a.txt;Zoë;x\r\n1999-b.txt;;y\r\n")
    named = ["--field", "era", "--field", "year", "--field", "author"]
    found = fields_of("c", "--labels", "meta.csv", "--id-pattern", r"(?P<year>\d+)", "--label-field", "year", *named)
    assert found == {"era": ["new", "old"], "year": ["1999", "1801"], "author": [None, "Zoë"]}
    assert Saved("out.npz").labels == ["1999", "1801"]
    assert "Notes" in refusal("vocab", "c", "--labels", "meta.csv", "--field", "author", "--label-field", "typo")


def test_a_field_of_the_wrong_length_is_damage():
    members = of_texts(BOOKS, "--field", "year").members | {"fields": np.frombuffer(b'{"year":["1"]}', np.uint8)}
    np.savez("bad.npz", **members)
    assert "a value for each id" in refusal("filter", "bad.npz", "--min-df", 2, "-o", "out.npz")


def test_groups_by_hand():
    saved = of_texts(BOOKS, "--group-by", "author", "--ngram-range", 2, 2, "--field", "year")
    assert (saved.ids, saved.labels) == (["Austen", "Eliot"], [None, "x"])
    assert saved.bags == [{"red sea": 1, "runs deep": 1}, {"red fox": 1, "fox runs": 1, "blue fox": 1}]
    summary = textvec("vectorize", "-", "--group-by", "author", "--field", "year", "-o", "g.npz", stdin=jsonl(BOOKS))
    assert "label (1), year (2)" in summary.out
    binned = of_texts(BOOKS, "--group-by", "year:10")
    assert binned.ids == ["990", "1860", "1870"]
    assert dict(zip(binned.terms, binned.vocabulary["df"], strict=True))["fox"] == 2


WORD_OPTIONS = st.sampled_from(
    ["", "--ngram-range 1 3 --stop-words nltk", "--tokenizer sklearn", "--tokenizer whitespace", "--strip-html"]
)


@given(st.lists(st.tuples(any_text, st.integers(0, 3)), max_size=12), WORD_OPTIONS, st.booleans())
def test_a_group_is_the_sum_of_its_documents(documents, options, is_cut_up):
    records = [{"text": text, "g": group} for text, group in [*documents, ("plain words", 0)]]
    with tiny_limits(100) if is_cut_up else nullcontext():
        saved = of_texts(records, "--group-by", "g", *options.split(), "--jobs", 1)
    analyzer = settings_from_json(saved.vocabulary["analyzer"], Analyzer, "analyzer")
    groups = sorted({record["g"] for record in records})
    terms = [[term for each in records if each["g"] == g for term in analyzer.terms(each["text"])] for g in groups]
    assert saved.bags == list(map(Counter, terms))
    assert saved.vocabulary["df"] == [sum(term in each for each in terms) for term in saved.terms]


@given(st.lists(any_text, max_size=6), WORD_OPTIONS, st.integers(1, 9), st.booleans())
def test_chunks_are_runs_of_words(texts, options, size, drops_tail):
    texts = [*texts, "plain words " * 5]
    saved = of_texts(texts, "--chunk", size, *["--drop-tail"] * drops_tail, *options.split())
    analyzer = settings_from_json(saved.vocabulary["analyzer"], Analyzer, "analyzer")
    chunks = [
        words[at : at + size] for words in map(analyzer.written_words, texts) for at in range(0, len(words) or 1, size)
    ]
    chunks = [chunk for chunk in chunks if len(chunk) == size or not drops_tail]
    assert saved.bags == [Counter(analyzer.ngrams(analyzer.kept(chunk))) for chunk in chunks]
    assert saved.members["lengths"].tolist() == list(map(len, chunks))


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        "--chunk 7 --ngram-range 1 2 --field kind",
        "--chunk 150 --drop-tail --tokenizer sklearn --dedupe",
        "--chunk 40 --tokenizer char --ngram-range 2 2 --where kind=a",
        "--group-by kind --ngram-range 1 3 --order frequency --dedupe",
        "--group-by kind --labels meta.csv --where year>1 --sequence 900",
    ],
)
def test_long_documents_give_the_same_bytes_at_any_jobs(options):
    texts = sample_texts()
    for number in range(4):
        write(f"c/kind={'ab'[number % 2]}/{number}.txt", " “中文。” ".join(texts[number * 15 : number * 20 + 1]))
    write("meta.csv", "file,year\n" + "".join(f"{number}.txt,{number}\n" for number in range(4)))
    whole = vectorized("c", *options.split()).data
    for jobs in (1, 2):
        with tiny_limits(300):
            assert vectorized("c", *options.split(), "--jobs", jobs).data == whole


@pytest.mark.parametrize("options", ["--tokenizer tweet --phrases p.txt", "--dictionary d.csv", "--keep-hyphens"])
def test_a_long_file_has_the_chunks_of_a_record(options):
    text = "see http://x.co/a。one two three. I won't well-known 1,000 " * 60
    write("p.txt", "one two\nthree. I")
    write("d.csv", "a,won\na,one two\na,well\nb,known 1")
    options = ["--chunk", 7, *options.split(), "--jobs", 1]
    record = of_texts([{"id": "long.txt", "text": text}], *options)
    with tiny_limits(128):
        file = vectorized(write("long.txt", text), *options)
    assert (file.ids, file.dense) == (record.ids, record.dense)
    assert file.members["text_hash"].tolist() == record.members["text_hash"].tolist()
    assert set(file.members["lengths"][:-1]) == {7}


def test_a_chunk_has_its_own_id_and_hash_and_its_documents_label():
    records = [{"id": "a#1", "text": "one two one two end", "label": "x", "n": 5}, {"id": "b", "text": "one two"}]
    write("chunks.npz", of_texts(records, "--chunk", 2, "--field", "n").data)
    loaded, hashes = textvec_cli.load("chunks.npz"), Saved("chunks.npz").members["text_hash"]
    assert loaded.ids == ["a#1#1", "a#1#2", "a#1#3", "b#1"]
    assert loaded.documents == ["a#1"] * 3 + ["b"]
    assert (loaded.labels, loaded.fields) == (["x"] * 3 + [None], {"n": ["5"] * 3 + [None]})
    assert hashes[0] == hashes[1] == hashes[3] != hashes[2]
    assert "--group-by" in refusal("vocab", "-", "--chunk", 2, "--group-by", "n", stdin=jsonl(records))


def test_export_and_check_choose_rows_too():
    books = write("books.jsonl", jsonl(BOOKS))

    def exported(*options):
        return [json.loads(line) for line in textvec("export", books, *options).out.splitlines()]

    assert exported("--chunk", 2, "--where", "id=a", "--field", "year") == [
        {"id": "a#1", "label": "x", "year": "1871", "text": "red fox"},
        {"id": "a#2", "label": "x", "year": "1871", "text": "runs"},
    ]
    assert [each["text"] for each in exported("--chunk", 2, "--tokens", "--drop", "fox")][:3] == ["red", "runs", "blue"]
    assert exported("--group-by", "author")[0] == {"id": "Austen", "label": None, "text": "red sea\n\nruns deep"}
    assert textvec("check", books, "--where", "year>1860", "--json", status=None).json["records"] == 2


def test_folds_keep_a_document_and_an_author_together():
    """Each text has only words of its author, so a model scores well only if it has met that author."""
    records = [
        {"text": " ".join(f"a{author} d{author}x{book} n{at}" for at in range(5)), "label": author % 2, "by": author}
        for author in range(10)
        for book in range(5)
    ]
    write("m.npz", of_texts(records, "--chunk", 3, "--field", "by").data)
    write("own.npz", of_texts(records, "--chunk", 3, "--drop", "a*").data)

    def accuracy(*arguments):
        return textvec("evaluate", *arguments, "--json").json["scores"][0]["accuracy"]

    assert accuracy("m.npz") == 1
    assert accuracy("own.npz") == accuracy("m.npz", "--keep-together", "by") == 0.5
    assert "--field author" in refusal("evaluate", "m.npz", "--keep-together", "author")


def test_the_long_table():
    records = [{"id": 'a\t"b"', "text": "red red fox"}, {"id": "=1", "text": "sea"}]
    textvec("vectorize", "-", "-o", "long.tsv", stdin=jsonl(records))
    rows = list(csv.reader(Path("long.tsv").read_text().splitlines(), delimiter="\t"))
    assert rows == [["id", "term", "value"], ['a\t"b"', "fox", "1"], ['a\t"b"', "red", "2"], ["'=1", "sea", "1"]]


def test_novels_and_speeches(corpora):
    novels = [corpora / "novels150", "--labels", corpora / "small/novels150.metadata.csv", "--max-features", 50]
    assert len(vectorized(*novels, "--group-by", "author").ids) == 98
    assert len(vectorized(*novels, "--label-field", "gender", "--chunk", 1000).ids) == 19_001
    assert len(vectorized(*novels, "--label-field", "gender", "--chunk", 1000, "--drop-tail").ids) == 18_852
    speeches = [corpora / "speeches/state_union", "--encoding", "latin-1", "--id-pattern", r"(?P<year>\d{4})"]
    assert vectorized(*speeches, "--group-by", "year:10").ids == [str(year) for year in range(1940, 2001, 10)]


def test_a_novel_in_one_fold_cannot_be_learned_by_heart(corpora):
    """One trial with other features gave 0.72 against 0.89."""
    gender = ("--labels", corpora / "small/novels150.metadata.csv", "--label-field", "gender")
    chunks = ("--chunk", 5000, "--max-features", 1000, "--weight", "tfidf")
    textvec("vectorize", corpora / "novels150", *gender, *chunks, "-o", "chunks.npz")
    saved = textvec_cli.load("chunks.npz")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    plain = cross_val_score(LogisticRegression(alpha=0.1, max_iter=1000), saved.matrix, saved.labels, cv=folds).mean()
    [together] = textvec("evaluate", "chunks.npz", "--json").json["scores"]
    assert 0.65 < together["accuracy"] < plain - 0.08

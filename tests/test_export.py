import csv
import json
from pathlib import Path

import pytest
from support import REVIEWS, SAMPLES, jsonl, refusal, sample_texts, textvec, tiny_limits, vectorized, write

from textvec_cli import Vectorizer

SPOILED = SAMPLES / "new-reviews.jsonl"


def exported(*arguments, stdin=b""):
    return list(map(json.loads, textvec("export", *arguments, stdin=stdin).data.splitlines()))


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_folder_comes_back_the_same(name):
    with tiny_limits(1000):
        textvec("export", REVIEWS, "--part", "0..60", "--jobs", 2, "-o", name)
    ours, theirs = vectorized(name), vectorized(REVIEWS, "--part", "0..60")
    assert (ours.ids, ours.labels, ours.dense) == (theirs.ids, theirs.labels, theirs.dense)
    assert ours.members["text_hash"].tolist() == theirs.members["text_hash"].tolist()


def test_a_json_record_keeps_its_own_fields():
    record = {"id": 7, "label": 1, "text": "aa \ud800", "meta": {"n": [10**30, 0.1]}}
    assert exported("-", stdin=jsonl([record | {"text": "aa"}])) == [record | {"text": "aa"}]
    named = {"body": "bb", "text": "aa", "cat": "x", "label": "y", "original_label": "z"}
    assert exported("-", "--text-field", "body", "--label-field", "cat", stdin=jsonl([named])) == [named]
    assert exported("-", stdin=jsonl([record]))[0]["meta"] == record["meta"]


def test_lines_and_spreadsheets():
    corpus = write("c.jsonl", jsonl([{"text": "=1+1\r\nbb\u2028cc", "label": -1}, ""]))
    textvec("export", corpus, "-o", "out.txt"), textvec("export", corpus, "-o", "out.csv")
    assert Path("out.txt").read_text() == "=1+1 bb cc\n\n"
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[:2] == [["text", "label", "id"], ["'=1+1\r\nbb\u2028cc", "-1", ""]]


def test_check_export_check_comes_out_clean():
    textvec("check", SPOILED, "--findings", "bad.jsonl", status=1)
    summary = textvec("export", SPOILED, "--without", "bad.jsonl", "--without-rule", "empty", "-o", "clean.jsonl").out
    assert "broken (1), empty (1), label-conflict (2), missing-label (1), mojibake (1)" in summary
    assert vectorized("clean.jsonl").ids == ["n01", "n04", "n06", "n10", "n11", "n12"]
    textvec("check", "clean.jsonl")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[1:], "c.jsonl:2: the text is not the one"),
        (lambda lines: lines[:4], "not in the corpus"),
        (lambda lines: [*lines, b"{"], "c.jsonl:13: broken record"),
        (lambda lines: [*lines[:4], b'"mended"', *lines[5:]], "c.jsonl:5: the text is not the one"),
    ],
)
def test_findings_of_another_version_stop_the_export(change, message):
    textvec("check", write("c.jsonl", SPOILED.read_bytes()), "--findings", "bad.jsonl", status=1)
    write("c.jsonl", b"\n".join(change(SPOILED.read_bytes().splitlines())))
    assert message in refusal("export", "./c.jsonl", "--without", "bad.jsonl", "-o", "clean.jsonl")
    assert not Path("clean.jsonl").exists()


def test_tokens_are_the_kept_words_in_order():
    options = ["--stop-words", "english", "--stem", "english", "--min-df", 3]
    vectorizer = Vectorizer(stop_words="english", stem="english", min_df=3, sequence=99)
    ids, names = vectorizer.fit_transform(sample_texts()), vectorizer.get_feature_names_out()
    expected = [" ".join(names[row[row > 1]]) for row in ids]
    with tiny_limits(1000):
        assert [each["text"] for each in exported(REVIEWS, "--tokens", *options, "--jobs", 2)] == expected
    textvec("vocab", REVIEWS, *options, "-o", "v.json")
    assert [each["text"] for each in exported(SAMPLES / "reviews.jsonl", "--tokens", "--vocab", "v.json")] == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o out.xlsx", ".jsonl, .csv, .tsv, .parquet, .txt"),
        ("--verbatim", "unless -o ends in .csv or .tsv"),
        ("-o c.jsonl", "is an input"),
        ("--min-df 2", "without --tokens"),
        ("--tokens --tokenizer char", "single words"),
        ("--without-rule empty", "without --without"),
        ("--without junk.jsonl", "junk.jsonl:1: this is not a finding"),
    ],
)
def test_what_cannot_be_exported(options, message):
    write("junk.jsonl", '{"rule": "novel", "place": "a:1"}')
    assert message in refusal("export", write("c.jsonl", jsonl(["aa"])), *options.split())

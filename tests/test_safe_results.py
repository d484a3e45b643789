"""A second run spoils no earlier file, and a check that cannot be decided never passes."""

import json
import multiprocessing
import os
import signal
import time
from pathlib import Path

import pytest
from support import REVIEWS, Saved, hints, jsonl, refusal, sample_texts, textvec, tiny_limits, vectorized, write
from test_command_line import on_a_terminal
from test_outputs import FROZEN, contents
from test_similar_compare_evaluate import compared, made

from textvec_cli import Vectorizer


@pytest.fixture(autouse=True)
def two_splits(in_an_empty_folder):
    write("train/data.jsonl", jsonl([{"text": "aa bb", "label": "neg"}, {"text": "aa cc", "label": "pos"}]))
    write("test/data.jsonl", jsonl([{"text": "aa dd", "label": "pos"}]))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("vectorize train --weight tfidf -o x.mtx", "vectorize train -o x.csv"),
        ("vectorize train --weight tfidf -o x.csv", "vectorize train -o x.npz"),
        ("vectorize train -o x.npz", "vectorize x.npz --weight tfidf -o x.mtx"),
        ("vectorize train -o x.mtx", "vocab test -o x.vocab.json"),
        ("vectorize train/data.jsonl", "vectorize test/data.jsonl --vocab data.vocab.json"),
        ("vectorize train/data.jsonl", "vectorize train/data.jsonl --vocab data.vocab.json --weight tfidf"),
        ("vectorize train -o x.rows.csv", "vectorize train -o x.mtx"),
    ],
)
def test_a_second_run_needs_force_to_spoil_the_first(first, second):
    textvec(*first.split())
    before = contents()
    [hint] = hints(refusal(*second.split()))
    assert contents() == before
    textvec(*second.split(), *hint)
    assert contents() != before


def test_force_never_replaces_an_input():
    textvec("vectorize", "train")
    assert "is an input" in refusal("vectorize", "test", "--vocab", "train.npz", "-o", "train.npz", "--force")


def test_a_replaced_matrix_takes_its_vocabulary_along():
    textvec("vectorize", "train")
    textvec("vectorize", "test")
    textvec("filter", "train.npz", "--min-df", 2, "-o", "test.npz")
    assert json.loads(Path("test.vocab.json").read_bytes())["terms"] == ["aa"]


def test_no_corpus_is_merged_twice():
    textvec("vectorize", "train")
    textvec("vectorize", "test", "--vocab", "train.npz")
    assert "test.npz was made with --vocab" in refusal("vocab", "--merge", "train.npz", "test.npz")
    assert "added twice" in refusal("vocab", "--merge", "train.npz", "train.vocab.json")


def targets(*arguments, stdin=b""):
    textvec("vectorize", *arguments, "-o", "out.svmlight", "--force", stdin=stdin)
    return [line.split()[0] for line in Path("out.svmlight").read_text().splitlines()]


def test_svmlight_labels_have_one_number_in_every_file():
    textvec("vocab", "train", "-o", "v.json")
    [hint] = hints(refusal("vectorize", "test", "--vocab", "v.json", "-o", "test.svmlight"))
    textvec("vectorize", "train", "--vocab", "v.json")
    assert (targets("train", *hint), targets("test", *hint)) == (["0", "1"], ["1"])


def test_svmlight_keeps_whole_numbers_unless_the_vocabulary_has_codes():
    numbers = FROZEN / "v1-words.jsonl"
    assert targets(numbers) == ["2", "10", "-1"]
    os.rename("out.vocab.json", "v.json")
    assert targets("-", "--vocab", "v.json", stdin=jsonl([{"text": "abc", "label": 7}])) == ["7"]
    assert "another label or none" in refusal("vectorize", "test", "--vocab", "v.json", "-o", "t.svmlight")
    assert targets(numbers, "--vocab", FROZEN / "v1-numbers.vocab.json") == ["2", "1", "0"]
    assert Path("out.svmlight").read_bytes() == (FROZEN / "v1-numbers.svmlight").read_bytes()


def test_matrix_market_rows_have_names():
    textvec("vectorize", "-", "-o", "x.mtx", stdin=jsonl([{"id": "=a,b", "text": "aa", "label": "é"}, "bb"]))
    assert Path("x.rows.csv").read_text("utf-8") == '\ufeffid,label\n"\'=a,b",é\nstdin:2,\n'


@pytest.mark.parametrize(
    "setting", ['output = "../elsewhere.npz"', 'output = "link/m.npz"', 'scheduler = "127.0.0.1:0"']
)
def test_a_config_that_was_not_named_stays_in_its_folder(setting):
    os.symlink("..", "link")
    write("pyproject.toml", f"[tool.textvec.vectorize]\n{setting}")
    trusting, passing_over = hints(refusal("vectorize", "train"))
    assert os.listdir("..") == ["work"]
    textvec("vectorize", "train", *passing_over)
    if "output" in setting:
        textvec("vectorize", "train", *trusting)
        assert len(os.listdir("..")) == 3


@pytest.mark.parametrize("rule", ["--min-df 2", "--only aa.txt", "--drop new*"])
def test_unknown_words_that_b_does_not_name(rule):
    write("aa.txt", "aa")
    made("a.npz", ["aa bb"] * 10)
    made("b.npz", [f"aa new{number}" for number in range(10)], *rule.split())
    assert "0 to 10 words of B (0.00% to 50.00%)" in refusal("compare", "a.npz", "b.npz", "--max-oov", "5%")
    assert compared("a.npz", "b.npz", "--max-oov", "50%")["passed"]
    made("c.npz", [f"zz new{number}" for number in range(10)], "--min-df", 2)
    assert not compared("a.npz", "c.npz", "--max-oov", "5%", status=1)["passed"]


def test_words_that_a_drops_are_not_unknown_to_it():
    made("a.npz", ["the aa"], "--drop", "the")
    assert compared("a.npz", made("b.npz", ["the the aa zz"]))["unknown_rate"] == 0.5


def test_empty_texts_fail_and_nothing_new_passes():
    made("a.npz", ["aa bb", ""])
    made("empty.npz", ["", " "], "--vocab", "a.npz")
    checks = ["--max-oov", "5%", "--max-drift", 0.1]
    assert [check["passed"] for check in compared("a.npz", "empty.npz", *checks, status=1)["checks"]] == [False, False]
    assert [check["found"] for check in compared("a.npz", "a.npz", *checks, "--new-only")["checks"]] == [
        "no new rows"
    ] * 2
    textvec("inspect", "empty.npz", "--max-oov", "5%", status=1)


def test_a_word_without_a_column_has_no_made_up_rate():
    made("a.npz", ["aa bb one", "aa bb two"], "--min-df", 2)
    made("b.npz", ["aa zz zz zz zz zz zz"] * 5)
    [moved] = [move for move in compared("a.npz", "b.npz")["moved"] if move["term"] == "zz"]
    assert (moved["per_million_a"], moved["per_million_b"]) == (None, pytest.approx(6e6 / 7))
    assert "not counted" in textvec("compare", "a.npz", "b.npz").out


def test_forbidden_terms():
    made("m.npz", ["a secret plan from ann@example.org"], "--ngram-range", 2, 2)
    assert "in secret plan" in textvec("inspect", "m.npz", "--forbid-term", "secret", status=1).out
    textvec("inspect", "m.npz", "--forbid-term", "secre")
    for value in ("ann@example.org", "secret plan from", "+++"):
        assert "can never match" in refusal("inspect", "m.npz", "--forbid-term", value)


def test_every_question_is_answered_or_refused():
    made("m.npz", ["mail", "plans"])
    report = textvec(
        "inspect", "m.npz", "--why", "mail", "--why", "plans", "--doc", "stdin:1", "--doc", "stdin:2", "--json"
    ).json
    assert [why["column"] for why in report["all_why"]] == [each["row"] for each in report["all_documents"]] == [0, 1]
    assert "given twice" in refusal("inspect", "m.npz", "--max-empty", 0, "--max-empty", 9)


def test_evaluate_does_not_depend_on_the_size_of_the_values():
    for weight in ("count", "relative"):  # every text has four words, so one is a multiple of the other
        records = [
            {"text": " ".join([f"w{word}" for word in text.split() if word.isalpha()][:4]), "label": n // 50}
            for n, text in enumerate(sample_texts())
        ]
        made(f"{weight}.npz", records[30:], "--weight", weight)
    counts, relative = textvec("evaluate", "count.npz", "relative.npz", "--json").json["scores"]
    assert counts["accuracies"] == relative["accuracies"]


def test_evaluate_refuses_too_many_classes():
    made("m.npz", [{"text": f"w{number}", "label": number // 5} for number in range(5005)])
    assert "1,001 classes, and the limit is 1,000" in refusal("evaluate", "m.npz")


@pytest.mark.parametrize("arguments", ["stopwords --quiet", "stopwords -o -", "vocab --quiet"])
@pytest.mark.slow
def test_data_on_a_terminal_is_escaped(arguments):
    shown = on_a_terminal(
        *arguments.split(), write("c.txt", "\x1b[2Jaa \x9bbb"), "--tokenizer", "whitespace", NO_COLOR="1"
    )
    assert "[2jaa" in shown
    assert not {"\x1b", "\x9b"} & set(shown)


def test_a_signal_between_the_renames_leaves_a_pair(monkeypatch):
    textvec("vectorize", "train", "-o", "m.npz")
    rename = os.replace

    def rename_and_signal(source, target):
        rename(source, target)
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(os, "replace", rename_and_signal)
    textvec("vectorize", "test", "-o", "m.npz", status=143)
    assert Saved("m.npz").vocabulary == json.loads(Path("m.vocab.json").read_bytes())


def test_workers_end_and_the_callers_processes_do_not():
    mine = multiprocessing.get_context("spawn").Process(target=time.sleep, args=(60,))

    def texts():
        yield from sample_texts() * 900
        mine.start()

    earlier = set(multiprocessing.active_children())
    try:
        Vectorizer(jobs=2).fit(texts())
        assert set(multiprocessing.active_children()) - earlier == {mine}
    finally:
        mine.kill()


@pytest.mark.parametrize("missing", ["socket.socketpair", "os.fork"])
def test_where_no_worker_can_start_one_process_does_the_work(missing, monkeypatch):
    def refuse(*arguments):
        raise OSError(38, "Function not implemented")

    expected = vectorized(REVIEWS).data
    monkeypatch.setattr(missing, refuse)
    with tiny_limits(1000):
        assert vectorized(REVIEWS, "--jobs", 2).data == expected

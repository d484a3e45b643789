import numpy as np
import pytest
from scipy import sparse
from support import Saved, jsonl, refusal, textvec, write

TEXTS = ["the cat saw the dog", "the cat saw a bird 42", "the cat saw the dog", "", "the zebra dog runs"]


@pytest.fixture(autouse=True)
def files(in_an_empty_folder):
    """Terms cat, dog and saw; `the` is too frequent, and the rest too rare or dropped by name."""
    write("c.jsonl", jsonl(TEXTS) + b"broken\n")
    options = "--min-df 2 --max-df 3 --drop zebra --drop-pattern \\d+ --on-error skip"
    textvec("vectorize", "c.jsonl", *options.split())


def report(*options, file="c.npz", status=0):
    return textvec("inspect", file, *options, "--json", status=status).json


def test_the_summary():
    found = report()
    assert (found["shape"], found["duplicates"], found["passed"]) == ([5, 3], 1, True)
    expected = {
        "stored_elements": 9,
        "density": 0.6,
        "empty_rows": 1,
        "unknown": 9,
        "unknown_rate": 0.5,
        "skipped_records": 1,
    }
    assert expected.items() <= found["matrix"].items()
    funnel = [(step["rule"], step["dropped"], step["left"]) for step in found["vocabulary"]["filters"]]
    assert funnel == [("drop-pattern", 1, 6), ("min-df", 2, 4), ("max-df", 1, 3)]
    text = textvec("inspect", "c.npz").out
    assert all(
        part in text for part in ("c.npz: 5 x 3", "9 of 18 words (50.00%)", "cat, dog, saw", "ok  rows equal ids")
    )


@pytest.mark.parametrize(
    ("options", "terms"),
    [
        ("--slice 1:3", "bb cc"),
        ("--slice -1:", "dd"),
        ("--slice ::2", "aa cc"),
        ("--top 2", "bb dd"),
        ("--slice :1 --rank-by df", "dd"),
    ],
)
def test_slices(options, terms):
    textvec("vocab", "-", "-o", "v.json", stdin=jsonl(["aa bb bb bb dd", "cc dd"]))
    assert [each["term"] for each in report(*options.split(), file="v.json")["terms"]] == terms.split()


def test_reserved_columns_are_listed_and_an_empty_value_is_no_check():
    textvec("vectorize", "c.npz", "--oov-column", "-o", "unknown.npz")
    assert textvec("inspect", "unknown.npz", "--slice", "-1:", "--quiet").out.split()[:4] == [
        "column",
        "term",
        "3",
        "[UNK]",
    ]
    assert "--expect-term is empty" in refusal("inspect", "c.npz", "--expect-term", "")


def test_a_document_the_sweep_and_the_table():
    document = report("--doc", "c.jsonl:2")["document"]
    assert [(entry["term"], entry["value"]) for entry in document["entries"]] == [("cat", 1), ("saw", 1)]
    assert (document["length"], document["unknown"]) == (6, 3)
    textvec("vocab", "-", "-o", "v.json", stdin=jsonl(TEXTS))
    assert [(step["min_df"], step["columns"]) for step in report("--sweep", file="v.json")["sweep"]] == [
        (1, 8),
        (2, 4),
        (3, 4),
    ]
    header, cat, *_ = textvec("inspect", "c.npz", "--tsv").out.splitlines()
    assert header.split("\t") == ["column", "term", "df", "tf", "mean_share"]
    assert cat.split("\t")[:4] == ["0", "cat", "3", "3"]
    assert float(cat.split("\t")[4]) == pytest.approx((1 / 5 + 1 / 6 + 1 / 5) / 5)


@pytest.mark.parametrize("form", ["ids", "one-hot", "multi-hot"])
def test_a_sequence_shows_its_tokens_ids_and_padding(form):
    textvec(
        "vectorize",
        "-",
        "--sequence",
        5,
        "--sequence-as",
        form,
        "--min-tf",
        2,
        "-o",
        "s.npz",
        stdin=jsonl(["aa bb aa"]),
    )
    lines = [line.split(None, 1) for line in textvec("inspect", "s.npz", "--doc", "stdin:1").out.splitlines()]
    assert lines[-3:] == [["words", "aa [UNK] aa"], ["ids", "2 1 2"], ["padding", "2 zeros"]]
    assert report("--why", "aa", file="s.npz")["why"]["column"] == 2


@pytest.mark.parametrize(
    ("word", "reason", "with_corpus", "counts"),
    [
        ("DOG", "it has a column", None, (3, 3)),
        ("The", "dropped by --max-df 3", None, (4, 6)),
        ("zebra", "zebra is dropped by --drop", None, (1, 1)),
        ("a", "a is dropped by --min-length 2", None, (1, 1)),
        ("42", "dropped by --drop-pattern \\d+", None, (1, 1)),
        ("bird", "unseen, or under min-df 2", "dropped by --min-df 2", (1, 1)),
        ("fish", "unseen, or under min-df 2", "unseen", (0, 0)),
        ("cat saw", "the word tokenizer finds 2 words in it, and terms have --ngram-range 1 1", None, (3, 3)),
    ],
)
def test_why(word, reason, with_corpus, counts):
    assert report("--why", word, file="c.vocab.json")["why"]["reason"] == reason
    why = report("--why", word, "--corpus", "c.jsonl", "--on-error", "skip")["why"]
    assert (why["reason"], why["corpus"]["df"], why["corpus"]["tf"]) == (with_corpus or reason, *counts)


def test_why_shows_the_place_and_the_first_documents():
    text = textvec("inspect", "c.npz", "--why", "runs", "--corpus", "c.jsonl", "--on-error", "skip").out
    assert all(
        part in " ".join(text.split()) for part in ("sorts after cat, dog", "sorts before saw", "first in c.jsonl:5")
    )


PASSING = "--expect-shape 5x* --expect-term Cat --forbid-term the"
PASSING += " --max-empty 20% --max-oov 0.5 --max-duplicates 1 --max-skipped 1"
FAILING = "--expect-shape *x4..9 --expect-term the --forbid-term cat"
FAILING += " --max-empty 19% --max-oov 8 --max-duplicates 0 --max-skipped 0"


@pytest.mark.parametrize(("options", "status"), [(PASSING, 0), (FAILING, 1)])
def test_every_check_runs_and_gives_its_value(options, status):
    found = report(*options.split(), status=status)
    asked = {check["name"].split()[0]: check for check in found["checks"] if check["name"].startswith("--")}
    assert [check["passed"] for check in asked.values()] == [not status] * 7
    assert (asked["--max-empty"]["found"], asked["--expect-shape"]["found"]) == ("1 of 5 rows (20.00%)", "5 x 3")
    assert found["matrix"]["stored_elements"] == 9
    assert textvec("inspect", "c.npz", *options.split(), status=status).out.count("FAILED") == 7 * status
    assert textvec("inspect", "c.npz", *options.split(), "--quiet", status=status).err.count("failed:") == 7 * status


@pytest.mark.parametrize(
    ("member", "change", "check"),
    [
        ("indices", lambda indices: indices + 1, "indices are in range"),
        ("data", lambda data: data * np.nan, "values are finite"),
        ("shape", lambda shape: shape + np.array([0, 1]), "columns equal names"),
        ("ids", lambda ids: np.frombuffer(b'["one"]', np.uint8), "rows equal ids"),
    ],
)
def test_a_broken_matrix_fails_its_check_and_loads_nowhere_else(member, change, check):
    members = Saved("c.npz").members
    np.savez("broken.npz", **members | {member: change(members[member])})
    assert [each["name"] for each in report(file="broken.npz", status=1)["checks"] if not each["passed"]] == [check]
    assert check in refusal("filter", "broken.npz", "--min-df", 3)


def test_whether_two_files_belong_together():
    textvec("vocab", "-", "-o", "other.json", stdin=jsonl(["aa bb"]))
    for matrix in (sparse.csc_matrix(np.eye(3)), sparse.coo_array(np.eye(3))):
        sparse.save_npz("theirs.npz", matrix)
        for file in ("c.npz", "theirs.npz"):
            assert report("--vocab", "c.vocab.json", file=file)["passed"]
            assert not report("--vocab", "other.json", file=file, status=1)["passed"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("c.npz --expect-shape 5", "ROWSxCOLUMNS"),
        ("c.npz --max-empty lots", "neither a count nor a share"),
        ("c.npz --slice a:b", "as in Python"),
        ("c.npz --doc 9", "Ids look like this"),
        ("c.npz --corpus c.jsonl", "without --why"),
        ("c.vocab.json --max-empty 0", "has no rows"),
        ("c.jsonl", "not a vocabulary or a matrix"),
    ],
)
def test_a_check_that_cannot_run_is_not_a_failed_check(arguments, message):
    assert message in refusal("inspect", *arguments.split())

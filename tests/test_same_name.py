"""Without -o, a matrix is replaced by a rerun on the same path, and not by another corpus of the same name."""

import os
import shutil
from pathlib import Path

import pytest
from support import Saved, hints, jsonl, refusal, textvec, write
from test_outputs import FROZEN, contents


@pytest.fixture(autouse=True)
def two_years(in_an_empty_folder):
    write("d/2024/docs/part-0.jsonl", jsonl(["aa bb", "aa cc"]))
    write("d/2025/docs/part-0.jsonl", jsonl(["bb bb", "cc", "aa"]))
    write("d/2024/docs.csv", "text\naa\nbb\ncc\n")
    textvec("vocab", "d/2024/docs", "-o", "v.json")


each_vocabulary = pytest.mark.parametrize("vocab", [(), ("--vocab", "v.json")], ids=["fitted", "given"])


@each_vocabulary
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("d/2024/docs/part-0.jsonl", "d/2025/docs/part-0.jsonl"),
        ("d/2024/docs", "d/2025/docs"),
        ("d/2024/docs", "d/2024/docs.csv"),
    ],
)
def test_another_corpus_of_the_same_name_stops(first, second, vocab):
    textvec("vectorize", first, *vocab)
    before = contents()
    message = refusal("vectorize", second, *vocab)
    assert "the same name at another path" in message
    assert contents() == before
    textvec("vectorize", second, *vocab, *hints(message)[0])
    textvec("vectorize", second, *vocab)
    assert len(Saved(f"{Path(second).stem}.npz").ids) == 3


@each_vocabulary
@pytest.mark.parametrize("spelling", ["d/2024/docs", "./d/2025/../2024/docs/", "{here}/d/2024/docs", "link/docs"])
def test_a_rerun_replaces_after_an_edit_and_a_move(monkeypatch, tmp_path, spelling, vocab):
    os.symlink("d/2024", "link")
    textvec("vectorize", "d/2024/docs", *vocab)
    write("d/2024/docs/part-0.jsonl", jsonl(["aa"] * 5))
    monkeypatch.chdir(shutil.copytree(".", tmp_path / "far/away", symlinks=True))
    textvec("vectorize", spelling.format(here=os.getcwd()), *vocab)
    assert len(Saved("docs.npz").ids) == 5


def test_a_project_that_links_to_its_corpus_can_be_moved(monkeypatch, tmp_path):
    os.makedirs("project")
    os.symlink(os.path.abspath("d/2024"), "project/data")
    monkeypatch.chdir("project")
    textvec("vectorize", "data/docs")
    monkeypatch.chdir(shutil.copytree(".", tmp_path / "far/far/away", symlinks=True))
    textvec("vectorize", "data/docs", "--min-df", 2)
    assert Saved("docs.npz").terms == ["aa"]


def test_a_copy_of_the_project_gives_the_same_bytes_and_no_path_is_in_them(monkeypatch, tmp_path):
    copy = shutil.copytree(".", tmp_path / "far/away")
    textvec("vectorize", "d/2024/docs")
    first = Path("docs.npz").read_bytes()
    monkeypatch.chdir(copy)
    textvec("vectorize", copy / "d/2024/docs")
    assert Path("docs.npz").read_bytes() == first
    assert b"d/2024" not in first


def test_what_is_named_with_o_has_no_origin():
    textvec("vectorize", "d/2024/docs")
    textvec("filter", "docs.npz", "--min-df", 2, "-o", "filtered.npz")
    textvec("vectorize", "d/2024/docs", "-o", "d/docs.npz")
    assert ["origin" in Saved(name).header for name in ("docs.npz", "filtered.npz", "d/docs.npz")] == [
        True,
        False,
        False,
    ]


def test_a_released_matrix_is_not_lost():
    shutil.copy(FROZEN / "v1-named.npz", ".")
    assert "does not record where" in refusal("vectorize", write("v1-named.jsonl", jsonl(["aa bb"])))
    assert Path("v1-named.npz").read_bytes() == (FROZEN / "v1-named.npz").read_bytes()


@pytest.mark.parametrize(
    ("change", "status"),
    [({}, 0), ({"text": "aa cc"}, 2), ({"id": "y"}, 2), ({"label": "neg"}, 2), ({"label": None}, 2)],
)
def test_a_matrix_without_an_origin_is_replaced_only_by_the_same_documents(change, status):
    record = {"id": "x", "text": "aa bb", "label": "pos"}
    textvec("vectorize", write("c.jsonl", jsonl([record])), "-o", "c.npz")
    textvec("vectorize", write("c.jsonl", jsonl([record | change])), "--weight", "tfidf", status=status)
    assert Saved("c.npz").header["weighting"]["weight"] == ("count" if status else "tfidf")


def test_a_test_set_from_the_same_file_does_not_replace_the_training_set():
    write("c.jsonl", jsonl([{"text": "aa bb", "split": "train"}, {"text": "aa", "split": "test"}]))
    textvec("vectorize", "c.jsonl", "--where", "split=train")
    assert "fitted on" in refusal("vectorize", "c.jsonl", "--where", "split=test", "--vocab", "c.vocab.json")

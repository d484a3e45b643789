"""Each refusal, warning and rule here is one that the other tests would not miss if it were switched off."""

import io
import json
import os
import stat
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from scipy import sparse
from support import Saved, jsonl, refusal, textvec, tiny_limits, vocab_of, write

from textvec_cli import Vectorizer
from textvec_cli.cli.main import main
from textvec_cli.errors import TextvecError

# tf: aa 4, bbb 2, cccc 1, dd 1. df: aa 3, bbb 2, cccc 1, dd 1.
TEXTS = ["aa aa bbb", "aa bbb cccc", "aa dd"]
LABELLED = jsonl({"text": f"{label * 2} w{number}", "label": label} for number, label in enumerate("aaabbbc"))
EMBED = "vectorize c.jsonl --sequence 2 --sequence-as embed --embeddings"


def run(commands):
    """Runs commands parted by semicolons, and gives the result of the last."""
    return [textvec(*command.split()) for command in commands.split(";")][-1]


def refusal_after(commands):
    """Only the last command is refused, and it leaves every file as it was."""
    before, _, last = commands.rpartition(";")
    if before:
        run(before)
    files = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    message = refusal(*last.split())
    assert files == {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    return message


def zipped(*names, **attributes):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "some words")
            for attribute, value in attributes.items():
                setattr(archive.getinfo(name), attribute, value)
    return file.getvalue()


@pytest.fixture(autouse=True)
def small_corpora(in_an_empty_folder):
    write("c.jsonl", jsonl(TEXTS))
    write("l.jsonl", LABELLED)


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ("vocab c.jsonl --config t.toml --no-config", "--config has no effect with --no-config"),
        ("vocab c.jsonl c.jsonl", "c.jsonl is given twice"),
        ("vocab c.jsonl --label-from colour", "--label-from colour is not known"),
        ("vocab c.jsonl --label-from folder:3", "no file lies that deep"),
        ("vocab c.jsonl --part 0..1", "fall in --part 0..1"),
        ("vocab c.jsonl --ngram-range 4 4", "no document keeps 4 words. --ngram-range 1 4 would"),
        ("vocab c.jsonl --token-pattern [A-Z]+", "it sees lowercased text"),
        ("vocab c.jsonl --stem english -o v.json; stopwords v.json", "these terms are stems or characters"),
        ("vectorize c.jsonl; similar c.npz --pairs 0.5 --metric euclidean", "with --pairs, which goes by cosine"),
        ("vocab c.jsonl -o v.json; filter v.json --drop aa,bbb,cccc,dd", "Loosen it or leave it out."),
        ("vectorize c.jsonl; inspect c.npz --why zz --corpus c.npz", "c.npz is a matrix, and a corpus is needed here"),
        ("zipf c.jsonl --plot z.gif", "must end in .png, .svg or .pdf"),
        ("vectorize l.jsonl; evaluate l.npz --test l.npz --test l.npz", "Each matrix needs a --test of its own"),
        ("vectorize c.jsonl; inspect c.npz --why aa --why zz --corpus -", "Each --why reads the --corpus again"),
    ],
)
def test_options_that_cannot_work_are_refused(commands, message):
    assert message in refusal_after(commands)


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        ("stopwords --method information x.txt", "aa bb", "compares documents, and there is one"),
        ("stopwords c.jsonl --except x.txt", "aa\nbbb\ncccc\ndd\n", "No single word is left"),
        ("vocab x.csv", '"id"x,text\n1,aa\n', "x.csv:1: a quoted field has text after its closing quote"),
        ("vocab --text-field body x.csv", "id,text\n1,aa\n", "body"),
        ("vocab --lines --encoding utf-16 x.txt", "no mark!", "at offset 0 is not utf-16"),
        ("vocab x.zip", zipped("a.txt", "./a.txt"), "holds a.txt twice"),
        ("vocab x.zip", zipped("a.txt", flag_bits=1), "a.txt is encrypted"),
        ("vocab x.zip", zipped("a.txt", external_attr=stat.S_IFLNK << 16), "a.txt is a link"),
        ("vocab x.zip", zipped("a.txt", compress_type=9), "a.txt is compressed by a method that cannot be read"),
        (
            "vectorize c.jsonl --labels x.csv",
            "id,label\n1,a\n2,b,c\n3,a\n",
            "x.csv:3: broken record: it has 3 fields, not 2",
        ),
        ("vectorize c.jsonl --labels x.csv", "id,kind\n1,a\n2,b\n3,a\n", "--label-field"),
        ("vocab c.jsonl --replace x.txt", "won't will\n", "x.txt:1: won't is not one word"),
        ("vocab c.jsonl --replace x.txt", "aa bb\naa cc\n", "x.txt:2: aa is already replaced by bb"),
        ("vocab c.jsonl --stop-words x.txt", b"caf\xe9\n", "a word list must be UTF-8"),
        ("vectorize c.jsonl --vocab x.json", "[]", "x.json is empty"),
        ("vectorize c.jsonl --vocab x.json", "[1, 2]", "neither a list of words nor a mapping"),
        (f"{EMBED} x.npy", "aa 1 2\n", "x.npy is not a .npy array"),
        (f"{EMBED} x.txt", "aa 1 2\nbbb 1\n", "x.txt:2: the word is not followed by 2 numbers"),
        (f"{EMBED} x.txt", "aa 1 2\nbbb 1 x\n", "x.txt:2: the word is not followed by 2 numbers"),
        (f"{EMBED} x.txt", "zz 1 2\n", "x.txt has none of the terms"),
        (f"{EMBED} x.txt", "aa 1 nan\n", "x.txt holds NaN or infinity"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_file_that_cannot_be_used_is_refused(command, content, message):
    write(command.split()[-1], content)
    assert message in refusal_after(command)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weighting": {"sequence": 0}}, "--sequence needs a length of 1 or more"),
        ({"format": "other"}, "its format is not"),
        ({"terms": ["aa", "aa", "cccc", "dd"]}, "one is repeated"),
        ({"filters": [{"rule": "min-luck", "value": "2"}]}, "--min-luck 2, which this textvec does not know"),
        ({"filters": [{"rule": "min-df", "value": "2"}]}, "--min-df 2 has no cutoff"),
    ],
)
def test_an_edited_vocabulary_is_refused(change, message):
    write("v.json", json.dumps(vocab_of(TEXTS) | change))
    assert message in refusal_after("vectorize c.jsonl --vocab v.json")


def test_a_matrix_that_textvec_did_not_write_has_no_vocabulary():
    sparse.save_npz("m.npz", sparse.csr_matrix(np.eye(2)))
    assert "textvec did not write it" in refusal_after("vectorize c.jsonl --vocab m.npz")


def test_an_archive_of_other_arrays_is_no_matrix():
    np.savez("m.npz", format="csr", shape=[2, 2])
    assert "not a sparse matrix as SciPy saves one" in refusal("inspect", "m.npz")


def test_one_file_of_json_records_among_texts_is_refused():
    for number in range(30):
        write(f"c/{number}", "some words")
    write("c/records", jsonl(TEXTS))
    assert "--input-format jsonl" in refusal("vocab", "c")


def test_a_link_to_a_folder_above_is_refused():
    write("c/a.txt", "aa")
    Path("c/loop").symlink_to(".")
    assert "leads back to a folder above it" in refusal("vocab", "c")


@pytest.mark.parametrize(
    ("limit", "value", "commands", "message"),
    [
        ("analysis.pairs.MOST_PAIRS", 2, "vectorize c.jsonl; similar c.npz --pairs 0.1", "Over 2 pairs reach"),
        ("tasks.evaluate._MOST_COEFFICIENTS", 29, "vectorize l.jsonl; evaluate l.npz", "--max-features 9."),
        ("corpus.decoding.LARGEST_RECORD", 200, "vocab --lines blank.txt --jobs 1", "a run of blank lines"),
        ("corpus.formats.jsonl.LARGEST_RECORD", 10, "vocab array.json", "Write it as JSON Lines"),
    ],
)
def test_work_over_a_limit_is_refused(monkeypatch, limit, value, commands, message):
    write("array.json", json.dumps(TEXTS))
    write("blank.txt", "aa\n" + "\n" * 500 + "bb\n")
    monkeypatch.setattr(f"textvec_cli.{limit}", value)
    with tiny_limits():
        assert message in refusal_after(commands)


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ("vectorize l.jsonl; evaluate l.npz --folds 2", "The class c has 1 distinct text"),
        ("vectorize l.jsonl; evaluate l.npz --test l.npz", "l.npz shares 7 texts with l.npz"),
        ("vocab c.jsonl -o v.json; filter v.json --min-df 2 --always-keep zz", "the vocabulary lacks: zz"),
        ("vectorize twins.jsonl; inspect twins.npz --doc x", "2 documents have the id x"),
        ("vocab short.txt", "1 document of many short lines. If each line is a document, use --lines."),
    ],
)
def test_a_doubtful_result_is_not_given_in_silence(commands, message):
    write("twins.jsonl", jsonl({"id": "x", "text": text} for text in TEXTS[:2]))
    write("short.txt", "a good film\n" * 2000)
    assert message in run(commands).err


def test_a_model_that_does_not_converge_is_warned_of(monkeypatch):
    monkeypatch.setattr("textvec_cli.tasks.evaluate._MOST_ITERATIONS", 1)
    assert "did not converge" in run("vectorize l.jsonl; evaluate l.npz --folds 2").err


def test_a_list_of_words_from_python_must_hold_strings():
    with pytest.raises(TextvecError, match="must hold strings"):
        Vectorizer(vocab=["aa", 1]).fit(TEXTS)


@pytest.mark.parametrize(
    ("options", "terms"),
    [("--min-df 0.5", ["aa", "bbb"]), ("--max-df 0.5", ["cccc", "dd"])],
)
def test_a_share_between_two_counts_is_rounded_to_the_stricter(options, terms):
    assert vocab_of(TEXTS, *options.split())["terms"] == terms  # 1.5 documents


def test_a_bad_bound_is_refused_before_any_text_is_read():
    assert "--min-df" in refusal("vocab", "-", "--min-df", "many", stdin=jsonl(TEXTS) + b"{broken\n")


def test_the_rare_terms_that_max_features_drops_are_not_saved():
    assert "cccc" not in textvec("vocab", "-", "--max-features", 1, stdin=jsonl(["bbb cccc"])).out


def test_a_second_drop_top_drops_the_next_terms():
    assert run("vocab c.jsonl --drop-top 1 -o v.json; filter v.json --drop-top 2").json["terms"] == ["dd"]


@pytest.mark.parametrize("kept", ["aa", "a*"])
def test_a_word_that_filter_always_keeps_keeps_its_ngrams(kept):
    commands = f"vocab c.jsonl --ngram-range 1 2 -o v.json; filter v.json --min-length 3 --always-keep {kept}"
    assert run(commands).json["terms"] == ["aa", "aa aa", "aa bbb", "bbb", "bbb cccc", "cccc"]


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ("vocab c.jsonl -o V.NPZ", "this is the name of a matrix"),
        ("vectorize l.jsonl -o m.npz; vectorize l.jsonl --label-field text -o m.mtx", "m.npz has other terms"),
        *[
            (
                f"vectorize c.jsonl -o {name}; vocab l.jsonl -o m.vocab.json --force; vectorize c.jsonl -o {name}",
                f"m.vocab.json exists and does not belong to {name}",
            )
            for name in ("m.npz", "m.mtx")
        ],
    ],
)
def test_a_file_that_belongs_to_another_run_is_not_replaced(commands, message):
    assert message in refusal_after(commands)


@pytest.mark.parametrize(
    "commands",
    [
        "vocab c.jsonl --min-df 2 -o c.vocab.json; vectorize c.jsonl --min-df 2",
        "vectorize c.jsonl; vocab l.jsonl -o c.vocab.json --force; vocab c.jsonl --min-df 2 -o c.vocab.json",
        "vectorize c.jsonl --min-df 2; vectorize c.jsonl -o n.npz; filter n.vocab.json --min-df 2 -o c.vocab.json",
        "vectorize c.csv; vectorize c.csv --min-df 2",
    ],
    ids=["same terms", "no matrix's vocabulary", "still true of its matrix", "a .csv beside it is the corpus"],
)
def test_a_vocabulary_that_no_matrix_would_miss_is_replaced(commands):
    write("c.csv", "\n".join(["text", *TEXTS]))
    run(commands)
    assert json.loads(Path("c.vocab.json").read_bytes())["terms"] == ["aa", "bbb"]


def test_a_vocabulary_whose_matrix_is_gone_is_replaced():
    run("vectorize c.jsonl")
    Path("c.npz").unlink()
    run("vocab c.jsonl --min-df 2 -o c.vocab.json")
    assert json.loads(Path("c.vocab.json").read_bytes())["terms"] == ["aa", "bbb"]


def test_a_matrix_of_held_out_rows_is_replaced():
    run("vocab l.jsonl -o v.json; vectorize c.jsonl --vocab v.json; vectorize c.jsonl --vocab v.json --binary")
    assert [row[0] for row in Saved("c.npz").dense] == [1, 1, 1]


def test_a_device_may_be_both_read_and_written():
    assert run(f"vocab c.jsonl --stop-words {os.devnull} -o {os.devnull}").data == b""


@pytest.mark.parametrize(
    ("command", "stream", "message"),
    [
        ("vocab -", "stdin", "Standard input is closed"),
        ("vocab c.jsonl", "stdout", "Standard output is closed"),
    ],
)
def test_a_closed_stream_is_named(capsys, command, stream, message):
    with mock.patch(f"sys.{stream}", None):
        assert main(command.split()) == 2
    assert message in capsys.readouterr().err


def test_a_matrix_is_not_written_to_a_terminal(capsys):
    with mock.patch("sys.stdout.isatty", return_value=True):
        assert main(["vectorize", "c.jsonl", "-o", "-"]) == 2
    assert "standard output is a terminal" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        ("textvec_cli.pipeline.stages.fit.select", MemoryError, "Out of memory. Use fewer --jobs"),
        ("os.read", PermissionError(13, "Permission denied"), "a.txt: cannot read it: Permission denied"),
        ("os.scandir", PermissionError(13, "Permission denied"), "cannot read it: Permission denied"),
        ("os.access", lambda *_: False, "cannot write to its folder"),
    ],
)
def test_a_failure_of_the_system_is_explained(function, error, message):
    write("c/a.txt", "aa")
    with mock.patch(function, side_effect=error):
        assert message in refusal("vocab", "c", "-o", "v.json")

"""The files that textvec writes: their names, their contents, and what they may replace."""

import io
import json
import os
import struct
import unicodedata
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from support import REVIEWS, ROOT, SAMPLES, Saved, jsonl, process, refusal, textvec, tiny_limits, vectorized, write

import textvec_cli

MOVIES = SAMPLES / "movies.jsonl"
FROZEN = Path(__file__).parent / "frozen"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_the_main_job_writes_two_files_and_a_summary():
    result = process("vectorize", "--min-df", 5, f"{REVIEWS}/")
    assert sorted(os.listdir()) == ["reviews.npz", "reviews.vocab.json"]
    saved = Saved("reviews.npz")
    assert result.out.startswith(f"reviews.npz: 100 x {len(saved.terms)}\n")
    assert result.err == ""
    assert json.loads(Path("reviews.vocab.json").read_bytes()) == saved.vocabulary
    assert process("vectorize", "--min-df", 5, REVIEWS, "--quiet").data == b""


def test_the_members_of_a_matrix():
    saved = vectorized(MOVIES, "--min-df", 2)
    assert {name: member.dtype.str for name, member in saved.members.items()} == {
        "textvec": "|u1",
        "format": "|S3",
        "shape": "<i8",
        "indptr": "<i4",
        "indices": "<i4",
        "data": "<i8",
        "ids": "|u1",
        "lengths": "<i8",
        "unknown": "<i8",
        "text_hash": "<u8",
        "labels": "<i4",
    }
    assert (saved.members["lengths"].tolist(), saved.members["unknown"].tolist()) == ([4, 4, 7], [0, 1, 3])
    assert saved.vocabulary["share_sum"][0] / saved.vocabulary["share_scale"] == pytest.approx(1 / 4 + 2 / 7)
    assert (saved.header["format"], saved.header["corpus"]) == ("textvec-matrix", "movies")


def test_a_file_a_pipe_and_another_place_give_the_same_bytes():
    stop_list = write("elsewhere/stop.txt", "dull\n").resolve()
    textvec("vectorize", MOVIES, "--only", "english", "--stop-words", stop_list, "-o", "movies.npz")
    copy = write("elsewhere/movies.jsonl", MOVIES.read_bytes())
    piped = process("vectorize", copy, "--only", "english", "--stop-words", "elsewhere/stop.txt", "-o", "-").data
    assert piped == Path("movies.npz").read_bytes()
    assert not any(str(folder).encode() in piped for folder in (ROOT, Path.cwd()))
    assert {member.date_time for member in zipfile.ZipFile(io.BytesIO(piped)).infolist()} == {(1980, 1, 1, 0, 0, 0)}


@pytest.mark.parametrize("output", ["m.npz", "-"])
@pytest.mark.parametrize("options", ["--jobs 1", "--jobs 1 --compress", "--jobs 2", "--jobs 2 --compress --sequence 9"])
def test_every_member_has_the_right_checksum(output, options):
    with tiny_limits(8000):  # so that a member is written in several blocks
        result = textvec("vectorize", SAMPLES / "reviews.jsonl", *options.split(), "-o", output)
    data = result.data if output == "-" else Path(output).read_bytes()
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert archive.testzip() is None
    assert {"textvec.npy", "ids.npy"} < set(archive.namelist())
    # zipfile reads only the checksums in the directory. A reader of a stream goes by the one after each member.
    for member in archive.infolist():
        name_and_extra = sum(struct.unpack_from("<HH", data, member.header_offset + 26))
        end = member.header_offset + 30 + name_and_extra + member.compress_size
        assert struct.unpack_from("<4sI", data, end) == (b"PK\x07\x08", zlib.crc32(archive.read(member)))


def test_offsets_widen_when_they_must(monkeypatch):
    narrow = vectorized(REVIEWS)
    monkeypatch.setattr("textvec_cli.model.rows.LARGEST_INT32", 1000)
    wide = vectorized(REVIEWS)
    assert (wide.members["indptr"].dtype, wide.members["indices"].dtype) == (np.int64, np.int64)
    assert wide.dense == narrow.dense == textvec_cli.load(write("wide.npz", wide.data)).matrix.toarray().tolist()


def test_a_rerun_replaces_its_own_files_and_keeps_their_mode():
    textvec("vectorize", MOVIES)
    os.chmod("movies.npz", 0o600)
    textvec("vectorize", MOVIES, "--min-df", 2)
    assert len(Saved("movies.npz").terms) == len(json.loads(Path("movies.vocab.json").read_bytes())["terms"]) == 4
    assert os.stat("movies.npz").st_mode & 0o777 == 0o600
    os.remove("movies.npz")
    textvec("vectorize", MOVIES, "--min-df", 2)


@pytest.mark.parametrize(
    ("before", "command", "message"),
    [
        (f"vectorize {REVIEWS} -o movies.npz", f"vectorize {MOVIES}", "-o"),
        (f"vocab {REVIEWS} -o movies.vocab.json", f"vectorize {MOVIES}", "does not belong to movies.npz"),
        (f"vectorize {MOVIES}", f"vectorize {MOVIES} --min-df 3", "No term is left"),
        (f"vectorize {MOVIES}", f"vectorize {MOVIES} --min-df 2 -o movies.mtx", "does not belong"),
        (f"vectorize {MOVIES}", f"vectorize {MOVIES} --vocab movies.npz", "is an input"),
        (f"vectorize {MOVIES}", "vectorize movies.npz --weight tfidf", "-o"),
        (f"vectorize {MOVIES}", "filter movies.npz --min-df 2 -o ./movies.npz", "is an input"),
        (f"vectorize {MOVIES}", "filter movies.vocab.json --min-df 2 -o movies.vocab.json", "is an input"),
        (f"vectorize {MOVIES} -o m.mtx", f"vectorize {MOVIES} --min-df 2 -o m.csv", "does not belong"),
        (f"vectorize {REVIEWS} --part 0..80", f"vectorize {REVIEWS} --part 80..100 --vocab reviews.vocab.json", "-o"),
        (f"vectorize {MOVIES}", f"vocab {MOVIES} -o movies.npz", "End the name in .json"),
        ("--version", "vocab c -o v.json.gz", "does not write compressed"),
        ("--version", "vectorize c/a.csv -o c/a.csv", "is an input"),
        ("--version", "vocab c -o link.json", "is an input"),
        ("--version", "vectorize -", "-o"),
        ("--version", "vectorize c -o out.xlsx", ".npz, .mtx"),
        ("--version", "vectorize c -o nowhere/out.npz", "does not exist"),
        ("--version", "vocab c -o c", "is a folder"),
    ],
    ids=lambda value: value.replace(str(SAMPLES), ""),
)
def test_nothing_is_lost(before, command, message):
    os.symlink(write("c/a.csv", "text\nwords\n"), "link.json")
    textvec(*before.split())
    old = contents()
    assert message in refusal(*command.split())
    assert contents() == old


def edited(change):
    vocabulary = textvec("vocab", MOVIES, "--stem", "english").json
    change(vocabulary)
    return write("v.json", json.dumps(vocabulary, indent=2, sort_keys=True))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda v: v.update(version=2), "format version 2"),
        (lambda v: v["analyzer"].update(lemmatize=True), "lemmatize"),
        (lambda v: v.update(weighting={"pivot": 1}), "pivot"),
        (lambda v: v["analyzer"].update(ngram_range="wide"), "ngram_range"),
        (lambda v: v["df"].pop(), "df is not a count"),
        (lambda v: v["terms"].reverse(), "fingerprint"),
    ],
)
def test_a_vocabulary_is_validated(change, message):
    assert message in refusal("vectorize", MOVIES, "--vocab", edited(change))


def test_other_unknown_keys_are_ignored_and_only_a_library_that_matters_warns():
    path = edited(lambda v: v.update(note="mine", libraries={"icu": "1", "stemmer": "1", "unicode": "1"}))
    warnings = textvec("vectorize", MOVIES, "--vocab", path).err.splitlines()
    assert len(warnings) == 1
    assert "stemmer 1" in warnings[0]


def test_another_unicode_matters_only_for_a_character_that_this_one_lacks():
    def warning_for(term):
        path = write("v.json", textvec("vocab", "-", "--token-pattern", r"\S+", stdin=jsonl([term])).data)
        write(path, path.read_text().replace(unicodedata.unidata_version, "99.0.0"))
        return textvec("vectorize", "-", "--vocab", path, "-o", "-", "--quiet", stdin=jsonl([term])).err

    assert warning_for("café") == ""
    assert "unicode 99.0.0" in warning_for("caf\U00050000")


def test_frozen_files_of_version_1_open_whole():
    """They were made from sample_corpora/reviews.jsonl, and are never made again."""
    for name in ("matrix", "sequences"):
        frozen = Saved(FROZEN / f"v1-{name}.npz")
        loaded = textvec_cli.load(FROZEN / f"v1-{name}.npz")
        assert (loaded.ids, loaded.labels) == (frozen.ids, frozen.labels)
        assert textvec(
            "inspect", FROZEN / f"v1-{name}.npz", "--vocab", FROZEN / f"v1-{name}.vocab.json", "--json"
        ).json["passed"]
        again = vectorized(SAMPLES / "reviews.jsonl", "--vocab", FROZEN / f"v1-{name}.vocab.json")
        assert again.vocabulary == frozen.vocabulary
        for member in frozen.members.keys() - {"textvec", "format", "text_hash"}:
            np.testing.assert_allclose(again.members[member], frozen.members[member], rtol=1e-6)
        assert again.members["text_hash"].tolist() == frozen.members["text_hash"].tolist()


def test_corpus_text_cannot_act_on_a_terminal_or_a_spreadsheet():
    records = [{"id": "\x1b[2J", "label": "[/b]\x07", "text": "[unk] [/b] \x1b[31mred =1+1"}]
    summary = textvec("vectorize", "-", "--tokenizer", "whitespace", "-o", "m.npz", stdin=jsonl(records)).out
    table = textvec("inspect", "m.npz", "--tsv").out
    message = refusal("inspect", "m.npz", "--doc", "other")
    assert "\\x1b[31mred, =1+1, [/b], [unk]" in summary
    assert "\t'=1+1\t" in table
    assert not {"\x1b", "\x07"} & set(summary + table + message)

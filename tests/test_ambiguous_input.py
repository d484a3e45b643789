"""Where two readings give different rows, the run stops, and each option that it names works as printed."""

import bz2
import gzip
import io
import json
import lzma
import os
import shlex
import subprocess
import zipfile

import pyarrow
import pytest
from pyarrow import parquet
from support import REVIEWS, hints, jsonl, refusal, textvec, tiny_limits, vectorized, write
from test_reading import zstd

from textvec_cli.corpus import decoding as lines

THREE = jsonl(["aa", "bb", "cc"])
COLUMNS = "--no-header --text-field 2 --label-field 1"


def rows_of(*arguments):
    """Each row as its label and its words."""
    saved = vectorized(*arguments)
    pairs = zip(saved.labels, saved.bags, strict=True)
    return [(f"{label}: " if label else "") + " ".join(sorted(bag)) for label, bag in pairs]


def as_parquet(columns, classes=None):
    features = {"label": {"_type": "ClassLabel", "names": classes}, "text": {"_type": "Value", "dtype": "string"}}
    metadata = classes and {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(pyarrow.table(columns, metadata=metadata), file := io.BytesIO())
    return file.getvalue()


def arguments_for(files, options):
    for name, content in files.items():
        write(name, content)
    return [next(iter(files)).partition("/")[0], *shlex.split(options)]


NANOSECONDS = pyarrow.array([1_600_000_000_000_000_001], pyarrow.timestamp("ns"))
SIDE_FILES = [
    "CHANGELOG.md",
    "CITATION.cff",
    "SHA256SUMS",
    "x.dvc",
    "LICENSE-MIT",
    "sub/README.md",
    "dataset_info.json",
]
MESSAGES = [{"messages": [{"content": "aa"}, {"content": None}, {"content": "bb"}]}, {"messages": [{"content": "cc"}]}]
NUMBERED = {f"c/{number}.txt": f"w{number}" for number in (1, 2, 10)}

SETTLED = {
    **{name: ({"c/part-0.jsonl": THREE, f"c/{name}": "long " * 99}, "", ["aa", "bb", "cc"]) for name in SIDE_FILES},
    "changelog beside labels": ({"c/pos/a.txt": "aa", "c/CHANGELOG.md": "new"}, "", ["pos: aa"]),
    "news among its kind": ({"c/NEWS.txt": "aa", "c/SPORT.txt": "bb"}, "", ["aa", "bb"]),
    "a licence among its kind": ({"c/cars.jsonl": THREE, "c/license_plates.jsonl": THREE}, "", ["aa", "bb", "cc"] * 2),
    "one json text": ({"c/1": '{"aa": 1}', "c/2": "bb"}, "", ["aa", "bb"]),
    "an equals sign": ({"c/E=mc2/a": "aa", "c/other/a": "bb"}, "", ["E=mc2: aa", "other: bb"]),
    "records below train": ({"c/train/data/a.csv": "text,label\naa,x"}, "", ["x: aa"]),
    "titles joined by cat": ({"a.csv": "sep=;\ntext;label\naa;x\n" * 2}, "", ["x: aa"] * 2),
    "parts of messages": (
        {"a.jsonl": jsonl([{"messages": [{"content": "aa"}, {"content": [{"type": "text", "text": "bb"}]}]}])},
        "--text-field messages.content",
        ["aa bb"],
    ),
    "the fuller join": (
        {"c/x/1.txt": "aa", "c/2.txt": "bb", "y.csv": "file,label\n1.txt,a\n2.txt,b"},
        "--labels y.csv",
        ["b: bb", "a: aa"],
    ),
    "metadata": ({"c/a.txt": "aa", "c/b.txt": "bb", "c/metadata.csv": "file,year\n" * 9}, "", ["aa", "bb"]),
    "backups": ({"c/a.txt": "aa", "c/a.txt~": "bb", "c/a.txt.bak": "cc", "c/logo.svg": "<svg/>"}, "", ["aa"]),
    "backups by name": ({"c/a.txt": "aa", "c/a.txt.bak": "cc"}, "--glob '*.bak'", ["cc"]),
    "exclude of a hidden file": ({"c/a.txt": "aa", "c/.git/x": "bb"}, "--exclude '.git/*'", ["aa"]),
    "id and label": (
        {"c/x.txt": "xx", "c/y.txt": "yy", "y": "y.txt neg\nx.txt very good\n"},
        "--labels y",
        ["very good: xx", "neg: yy"],
    ),
    "stars": (
        {"c/1.txt": "aa", "c/2.txt": "bb", "y": "2 stars\n1 star\n"},
        "--labels y",
        ["2 stars: aa", "1 star: bb"],
    ),
    "names beat stems": (
        {"c/1.txt": "aa", "c/2.txt": "bb", "y.csv": "id,file,label\n1,2.txt,neg\n2,1.txt,pos\n"},
        "--labels y.csv",
        ["pos: aa", "neg: bb"],
    ),
    "bars": ({"a.csv": "id|text\n1|aa, bb\n"}, "", ["aa bb"]),
    "the header settles it": ({"a.csv": "label;text\npos;aa, bb\n"}, "", ["pos: aa bb"]),
    "a late row settles it": ({"a.csv": "x;aa, bb\n" * 1500 + "y;cc\n"}, COLUMNS, ["x: aa bb"] * 1500 + ["y: cc"]),
    "a late quote settles it": (
        {"a.tsv": 'x\t"aa"\n' * 1500 + 'y\t"bb" cc\n'},
        f"{COLUMNS} --tokenizer whitespace",
        ['x: "aa"'] * 1500 + ['y: "bb" cc'],
    ),
    "a late line break settles it": (
        {"a.tsv": "x\taa\n" * 1500 + 'y\t"bb\ncc"\n'},
        COLUMNS,
        ["x: aa"] * 1500 + ["y: bb cc"],
    ),
    "one column with commas": ({"a.csv": "text\naa, bb\ncc\n"}, "", ["aa bb", "cc"]),
    "joined by cat": ({"a.csv": '\ufeff"text","label"\naa,x\n\ufeff"text","label"\nbb,y\n'}, "", ["x: aa", "y: bb"]),
    "a text that says text": ({"a.csv": "text\naa\ntext\n"}, "", ["aa", "text"]),
    "NA": ({"a.csv": "text,label\nNA,NA\nNA is here,x\n"}, "", ["NA: ", "x: here is na"]),
    "dates beside text": ({"a.csv": "date,review\n2020-01-02T10:00Z,aa\n"}, "", ["aa"]),
    "xz padding": ({"a.jsonl.xz": lzma.compress(THREE) + bytes(4) + lzma.compress(THREE)}, "", ["aa", "bb", "cc"] * 2),
    "classes": (
        {
            "c/train-00000-of-00001.parquet": as_parquet(
                {"text": ["aa", "bb", "cc"], "label": [1, 0, -1]}, ["no", "yes"]
            )
        },
        "",
        ["yes: aa", "no: bb", "cc"],
    ),
    "hive": ({"c/year=1/label=so%20so/part-0.parquet": as_parquet({"text": ["aa"]})}, "", ["so so: aa"]),
    "hive by name": ({"c/year=1/a.txt": "aa", "c/year=2/a.txt": "bb"}, "--label-field year", ["1: aa", "2: bb"]),
    "hive without labels": ({"c/year=1/a.jsonl": THREE}, "", ["aa", "bb", "cc"]),
    "nanoseconds": (
        {"a.parquet": as_parquet({"body": ["aa"], "label": NANOSECONDS, "seen": NANOSECONDS, "photo": [b"\xff"]})},
        "",
        ["2020-09-13 12:26:40.000000001: aa"],
    ),
    "messages": ({"a.jsonl": jsonl(MESSAGES)}, "--text-field messages.content", ["aa bb", "cc"]),
    "messages in parquet": (
        {"a.parquet": as_parquet({"messages": [each["messages"] for each in MESSAGES]})},
        "--text-field messages.content",
        ["aa bb", "cc"],
    ),
}


@pytest.mark.parametrize("case", SETTLED)
def test_what_the_input_settles_is_read(case):
    files, options, rows = SETTLED[case]
    arguments = arguments_for(files, options)
    assert rows_of(*arguments) == rows
    with tiny_limits(500):
        assert rows_of(*arguments, "--jobs", 1) == rows


STRAY_QUOTES = ["x\tword\n"] * 1500
STRAY_QUOTES[0], STRAY_QUOTES[1401], STRAY_QUOTES[1451] = 'x\t"word"\n', 'x\t"word\n', 'x\tword"\n'
FASTTEXT = "__label__tea how long\n__label__b __label__a steep\n"
SPLITS = {"c/train/pos/a.txt": "aa", "c/test/pos/a.txt": "bb"}
HUGGING_FACE = {
    f"c/data/{name}-00000-of-00001.parquet": as_parquet({"text": [name], "label": [1]}) for name in ("aa", "bb")
}

#: The files, the options, and the rows that each hint gives, in the order of the message.
IN_DOUBT = {
    "notes beside records": ({"c/part-0.jsonl": THREE, "c/notes.txt": "dd"}, "", [["aa", "bb", "cc"], ["dd"]]),
    "numbered files": (
        NUMBERED | {"y": "one\ntwo\nten\n"},
        "--labels y",
        [["one: w1", "two: w10", "ten: w2"], ["one: w1", "ten: w10", "two: w2"]],
    ),
    "two id columns": (
        {"c/a.txt": "aa", "c/b.txt": "bb", "y.csv": "id,twin,label\na,b,x\nb,a,y\n"},
        "--labels y.csv",
        [["x: aa", "y: bb"]],
    ),
    "stray quotes": ({"a.tsv": "".join(STRAY_QUOTES)}, COLUMNS, [["x: word"] * 1450, ["x: word"] * 1500]),
    "a tab in a cell": ({"a.tsv": 'label\ttext\nx\t"aa\nbb\tcc"\n'}, "", [["x: aa bb cc"], ["x: aa", "bb: cc"]]),
    "two delimiters": (
        {"a.csv": "pos;good, fun\nneg;dull, slow\n"},
        COLUMNS,
        [["pos;good: fun", "neg;dull: slow"], ["pos: fun good", "neg: dull slow"]],
    ),
    "quotes as text": ({"a.csv": 'id|text\n1|"aa\n2|bb\n3|"cc" dd\n'}, "", [["aa", "bb", "cc dd"]]),
    "a broken row": ({"a.csv": "id,review\n1,aa\n2,bb,cc\n"}, "", [["aa"]]),
    "no text": ({"a.csv": "date,price\n2020-01-02,5\n3 Jan 2020,6\n"}, "", [["01 02 2020", "2020 jan"]]),
    "no header": ({"a.csv": "1,a fine film\n0,a dull film\n"}, "", [["film fine", "dull film"]]),
    "a title": ({"a.csv": "message\naa\ntext\nbb\n"}, "", [["aa", "text", "bb"], ["bb"]]),
    "a late field": ({"a.jsonl": jsonl([{"title": "aa"}] * 300 + [{"title": "aa", "body": "bb"}])}, "", [["aa"] * 301]),
    "two fields": ({"a.jsonl": jsonl([{"title": "aa", "body": "bb cc"}])}, "", [["bb cc"], ["aa"]]),
    "a list of messages": ({"a.jsonl": jsonl(MESSAGES)}, "", [["aa bb", "cc"], ["aa", "", "bb", "cc"]]),
    "files that differ": ({"c/a.jsonl": THREE, "c/b.json": '{"about": "me"}'}, "", [["aa", "bb", "cc"]]),
    "comment dump": ({"c/RC_2020-01.gz": gzip.compress(THREE)}, "", [["aa", "bb", "cc"], ["aa bb cc text"]]),
    "spark parts": ({"c/part-00000": THREE}, "", [["aa", "bb", "cc"], ["aa bb cc text"]]),
    "tabs": ({"c/part-00000": "x\taa\nx\tbb\n"}, "", [["x: aa", "x: bb"], ["aa bb"]]),
    "fasttext": ({"a.txt": FASTTEXT}, "", [["tea: how long", "a,b: steep"]]),
    "fasttext by line": ({"a.train": FASTTEXT}, "--lines", [["tea: how long", "a,b: steep"]]),
    "splits": (SPLITS, "", [["pos: aa"], ["test: bb", "train: aa"]]),
    "one split": ({"c/train/pos/a.txt": "aa"}, "", [["pos: aa"]]),
    "split files": ({"c/train.csv": "text\naa", "c/test.csv": "text\nbb"}, "", [["aa"], ["bb", "aa"]]),
    "split suffixes": ({"c/a.train": "aa", "c/a.valid": "bb"}, "--lines", [["aa"], ["aa", "bb"]]),
    "hugging face": (HUGGING_FACE, "", [["1: aa"], ["1: aa", "1: bb"]]),
    "latin-1": ({"c/a.txt": b"caf\xe9s", "c/b.txt": "bb"}, "", [["cafés", "bb"], ["caf", "bb"]]),
    "mostly utf-8": ({"c/a.txt": b"caf\xe9s", "c/b.txt": "thé"}, "", [["caf", "thé"]]),
    "utf-16": ({"a.txt": "thé".encode("utf-16")}, "", [["thé"]]),
}


@pytest.mark.parametrize("case", IN_DOUBT)
def test_doubt_stops_the_run_and_every_hint_works(case):
    files, options, readings = IN_DOUBT[case]
    arguments = arguments_for(files, options)
    message = refusal("vectorize", *arguments, "-o", "m.npz")
    assert [rows_of(*arguments, *hint) for hint in hints(message)] == readings
    with tiny_limits(500):
        assert refusal("vectorize", *arguments, "-o", "m.npz", "--jobs", 1) == message


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (SPLITS, "--exclude 'tset/*'", "--exclude tset/* matches nothing"),
        ({"a.csv": "text,label\naa,x\nlabel,text\ny,bb\n"}, "", "a.csv:3: the header comes again"),
        ({"c/x.txt": "xx", "c/y.txt": "yy", "y": "y.txt neg\nz.txt pos\n"}, "--labels y", "looks like a table"),
        ({"c/x.txt": "xx", "c/y.txt": "yy", "y": "y neg\nx pos\n"}, "--labels y", "looks like a table"),
        (
            {"c/1.txt": "xx", "c/2.txt": "yy", "y.csv": "id,label,of\n1,a,\n2,b,1.txt"},
            "--labels y.csv",
            "both hold ids",
        ),
        ({"a.txt.bz2": bz2.compress(b"aa") + b"X" + bz2.compress(b"bb")[1:]}, "", "truncated or damaged"),
        ({"a.txt.xz": lzma.compress(b"aa") + b"junk"}, "", "truncated or damaged"),
        ({"a.txt.gz": gzip.compress(b"aa") + b"junk"}, "", "truncated or damaged"),
        ({"a.txt.zst": zstd.compress(b"aa") + b"junk"}, "", "truncated or damaged"),
        ({"a.parquet": as_parquet({"text": ["aa"], "label": [2]}, ["no", "yes"])}, "", "has no class for"),
        ({"a.zip": b"PK\x03\x04 and no more"}, "", "truncated or damaged"),
        ({"a.csv": "text\naa"}, "--delimiter ,,", "Give one character"),
        ({"a.jsonl": THREE}, "--quotes", "--quotes has no effect"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else next(iter(value)),
)
def test_what_no_option_can_settle(files, options, message):
    assert message in refusal("vocab", *arguments_for(files, options))


def test_a_glob_from_the_config_does_not_pool_splits():
    write("pyproject.toml", '[tool.textvec.vocab]\nglob = ["*.txt"]')
    assert "several splits" in refusal("vocab", *arguments_for(SPLITS, ""))


def test_the_summary_counts_repeated_headers_and_backups():
    write("c/a.csv~", "old")
    summary = textvec("vectorize", write("c/a.csv", "id,text\n1,aa\nid,text\n2,bb\n").parent).out
    assert "repeated headers (1)" in summary
    assert "backups (1)" in summary


def test_zstd_with_the_longest_window():
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    assert rows_of(write("a.jsonl.zstd", compressor.compress(THREE) + compressor.flush())) == ["aa", "bb", "cc"]


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz"])
def test_a_file_that_is_replaced_while_it_is_read(name, in_place, monkeypatch):
    pack = gzip.compress if name.endswith(".gz") else bytes
    write(name, pack(THREE * 40))
    raw = lines.Lines.raw

    def replace_and_read(block):
        if block.first_line > 9 and not os.path.exists("done"):
            os.utime(write(name if in_place else "new", pack(THREE.replace(b"aa", b"zz") * 40)), (1, 1))
            os.replace(name if in_place else "new", name)
            write("done", "")
        return raw(block)

    monkeypatch.setattr(lines.Lines, "raw", replace_and_read)
    with tiny_limits():
        assert f"{name}: it changed while it was being read" in refusal("vocab", name, "--jobs", 1)


def zipped(name, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(name, "w", method) as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return name


@pytest.mark.parametrize("top", ["", "reviews/", "./", "reviews\\"])
def test_a_zip_gives_the_bytes_of_its_folder(top, spool_folder):
    members = {top + str(file.relative_to(REVIEWS)): file.read_bytes() for file in REVIEWS.rglob("*.txt")}
    zipped("reviews.zip", {**dict(reversed(members.items())), "__MACOSX/._x": b"\0", f"{top}README.md": "about"})
    with tiny_limits(1000):
        assert vectorized("reviews.zip", "--jobs", 2).data == vectorized(REVIEWS).data
    textvec("vectorize", "reviews.zip")
    assert sorted(os.listdir()) == ["reviews.npz", "reviews.vocab.json", "reviews.zip"]


def test_a_zip_holds_anything_that_a_folder_can():
    members = {
        "thé/a.csv": "text\naa",
        "thé/b.jsonl.gz": gzip.compress(THREE),
        "x/c.parquet": as_parquet({"text": ["dd"]}),
    }
    assert rows_of(zipped("c.zip", members, zipfile.ZIP_BZIP2), "--exclude", "*.gz") == ["thé: aa", "x: dd"]
    assert len(rows_of("c.zip")) == 5
    assert rows_of(zipped("pos.zip", {"a": "aa"}), zipped("neg.zip", {"a": "bb"})) == ["pos: aa", "neg: bb"]
    assert "several splits" in refusal("vocab", zipped("splits.zip", SPLITS))


def test_a_zip_has_the_limits_of_files_and_its_checksums_count(monkeypatch):
    stored = write("a.zip", open(zipped("a.zip", {"a.txt": "some words"}, 0), "rb").read().replace(b"some", b"same"))  # noqa: SIM115
    assert "damaged" in refusal("vocab", stored)
    monkeypatch.setattr(lines, "LARGEST_RECORD", 1000)
    assert "over the limit" in refusal("vocab", zipped("b.zip", {"a.jsonl": jsonl(["word " * 999])}))


def test_a_tar_names_the_command_that_unpacks_it():
    subprocess.run(["tar", "czf", "my reviews.tar.gz", "-C", REVIEWS.parent, "reviews"], check=True)
    subprocess.run(refusal("vocab", "my reviews.tar.gz").split("`")[1], shell=True, check=True)
    assert vectorized("reviews").data == vectorized(REVIEWS).data

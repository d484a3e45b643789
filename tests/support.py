"""Running the command, in this process or in one of its own, and reading what it wrote without textvec's help."""

import csv
import io
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from scipy import sparse

from textvec_cli.cli.main import main

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_corpora"
REVIEWS = SAMPLES / "reviews"
COMMAND = str(Path(sys.executable).with_name("textvec"))


class Result(NamedTuple):
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    @property
    def json(self):
        return json.loads(self.data)


def textvec(*arguments, stdin=b"", status=0):
    """Runs the command's `main`, and insists on the exit status unless that is None."""
    streams = [io.TextIOWrapper(io.BytesIO(data), "utf-8", write_through=True) for data in (stdin, b"", b"")]
    with mock.patch.multiple(sys, stdin=streams[0], stdout=streams[1], stderr=streams[2]):
        actual = main([str(argument) for argument in arguments])
    return _checked(Result(actual, streams[1].buffer.getvalue(), streams[2].buffer.getvalue().decode()), status)


def process(*arguments, stdin=b"", status=0, env=None, **options):
    """The same, through the installed script."""
    command = [COMMAND, *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, capture_output=True, env=os.environ | (env or {}), timeout=120, **options
    )
    return _checked(Result(done.returncode, done.stdout, done.stderr.decode()), status)


def _checked(result, status):
    assert "Traceback" not in result.err, result.err
    assert status is None or result.status == status, result.err
    return result


def refusal(*arguments, stdin=b""):
    """The message of a call that has to end with status 2."""
    return textvec(*arguments, stdin=stdin, status=2).err


def table(*arguments, stdin=b""):
    """What `--tsv` prints, as a list of rows with the header's names."""
    return rows_of(textvec(*arguments, "--tsv", stdin=stdin).out)


def rows_of(text, delimiter="\t"):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline=""), delimiter=delimiter))


def hints(message):
    """The options that a message tells the user to paste, each as a list of arguments."""
    in_sentences = re.findall(r"(?:[Uu]se|as in) (--.*?)(?=[.,] |\.$|\)\.)", message, re.M)
    return [shlex.split(each, comments=True) for each in re.findall("^  (--.*)", message, re.M) or in_sentences]


def jsonl(texts):
    return "".join(json.dumps(text if isinstance(text, dict) else {"text": text}) + "\n" for text in texts).encode()


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


class Saved:
    """A .npz, as SciPy, NumPy and json read it."""

    def __init__(self, source):
        self.data = source if isinstance(source, bytes) else Path(source).read_bytes()
        self.members = dict(np.load(io.BytesIO(self.data)))
        self.header = json.loads(self.members["textvec"].tobytes())
        self.vocabulary = self.header["vocabulary"]
        self.terms = self.vocabulary["terms"]
        self.ids = json.loads(self.members["ids"].tobytes())
        self.labels = [[*self.header["label_names"], None][code] for code in self.members["labels"]]

    @property
    def matrix(self):
        return sparse.load_npz(io.BytesIO(self.data))

    @property
    def dense(self):
        return self.matrix.toarray().tolist()

    @property
    def bags(self):
        return [
            {self.terms[column]: value for column, value in zip(row.indices, row.data, strict=True)}
            for row in self.matrix
        ]


def vectorized(*arguments, stdin=b""):
    return Saved(textvec("vectorize", *arguments, "-o", "-", stdin=stdin).data)


def of_texts(texts, *options):
    return vectorized("-", *options, stdin=jsonl(texts))


def vocab_of(texts, *options):
    return textvec("vocab", "-", *options, stdin=jsonl(texts)).json


def terms_of(text, *options):
    return vocab_of([text], *options)["terms"]


def sample_texts():
    return [json.loads(line)["text"] for line in (SAMPLES / "reviews.jsonl").read_text().splitlines()]


def folder_texts(folder, encoding="utf-8"):
    names = sorted(str(path) for path in Path(folder).rglob("*") if path.is_file() and path.suffix != ".csv")
    return [Path(name).read_bytes().decode(encoding) for name in names]


def assert_same_matrix(ours, theirs, tolerance=0):
    assert ours.shape == theirs.shape
    assert abs(ours - theirs).max() <= tolerance


@contextmanager
def tiny_limits(shard_bytes=64):
    """Makes a few lines of text take every path that gigabytes would: shards, fragments, spool and partitions."""
    limits = {
        "pipeline.opening.SHARD_BYTES": shard_bytes,
        "corpus.files.sources._CHUNK_BYTES": max(shard_bytes // 2, 16),
        "counting.pieces.BATCH_BYTES": max(shard_bytes // 2, 64),
        "counting.lexicon._MOST_PIECES": 20,
        "model.rows._ELEMENTS_PER_SORT": shard_bytes // 8,
        "pipeline.stages.fit.NGRAMS_PER_PARTITION": shard_bytes,
        "pipeline.stages.merge_words._FEWEST_WORDS_PER_PARTITION": 4,
        "execution.spool.MEMORY_BYTES": 0,
    }
    patches = [mock.patch(f"textvec_cli.{name}", value) for name, value in limits.items()]
    try:
        for patch in patches:
            patch.start()
        yield
    finally:
        for patch in patches:
            patch.stop()

"""Random records, written as other programs write them, come back the same or are refused."""

import csv
import gzip
import io
import json
import zipfile

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from support import Saved, textvec, tiny_limits, write

_PARTS = ["word", "é", " ", '"', '"', '""', ",", ";", "|", "\t", "\n", "\n", "'", "\\", "#", "{", "x\ty"]
odd_texts = st.lists(st.sampled_from(_PARTS), max_size=6).map("".join).filter(str.strip)


def as_table(delimiter, header=True, **dialect):
    def encode(records):
        writer = csv.writer(file := io.StringIO(), delimiter=delimiter, **dialect)
        writer.writerows([("label", "text")] * header + records)
        return file.getvalue().encode()

    return encode


def as_bare_tsv(records):
    return "".join(f"{label}\t{text}\n" for label, text in [("label", "text"), *records]).encode()


def as_objects(records):
    return [{"label": label, "text": text} for label, text in records]


def as_parquet(records):
    parquet.write_table(pyarrow.Table.from_pylist(as_objects(records)), file := io.BytesIO())
    return file.getvalue()


def as_zip(records):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("data/a.csv", as_table(",")(records))
    return file.getvalue()


#: By file name: how it is written, the characters that the format cannot hold, and whether it may be refused.
FORMATS = {
    "a.jsonl": (lambda records: "\n".join(map(json.dumps, as_objects(records))).encode(), "", False),
    "a.json": (lambda records: json.dumps(as_objects(records), indent=1).encode(), "", False),
    "a.parquet": (as_parquet, "", False),
    "a.zip": (as_zip, "", False),
    "commas.csv": (as_table(","), "", False),
    "semicolons.csv": (as_table(";", quoting=csv.QUOTE_ALL), "", False),
    "bars.csv": (as_table("|"), "", False),
    "no-header.csv": (as_table(";", header=False), "", True),
    "quoted.tsv": (as_table("\t"), "", True),
    "quoted.tsv.gz": (lambda records: gzip.compress(as_table("\t")(records)), "", True),
    "bare.tsv": (as_bare_tsv, "\t\n", True),
    "fasttext.txt": (lambda records: "".join(f"__label__{a} {b}\n" for a, b in records).encode(), "\t\n ", False),
}
OPTIONS = {"no-header.csv": "--no-header --text-field 2 --label-field 1", "fasttext.txt": "--input-format fasttext"}


@pytest.mark.parametrize("name", FORMATS)
@given(
    first=st.lists(odd_texts, max_size=2),
    filler=st.sampled_from(["plain", "one, two"]),
    distance=st.sampled_from([1, 1200]),
    last=st.lists(odd_texts, min_size=1, max_size=4),
)
def test_records_come_back_or_are_refused(name, first, filler, distance, last):
    encode, impossible, may_be_refused = FORMATS[name]
    texts = [text.translate(dict.fromkeys(map(ord, impossible), "_")) for text in [*first, *[filler] * distance, *last]]
    records = [(f"l{number % 3}", text) for number, text in enumerate(texts)]
    options = [*OPTIONS.get(name, "").split(), "--token-pattern", "(?s).+", "--jobs", 1, "-o", "-"]
    with tiny_limits(4000):
        result = textvec("vectorize", write(name, encode(records)), *options, status=None if may_be_refused else 0)
    if result.status:
        assert "--no-quotes" in result.err or "--delimiter" in result.err
        return
    saved = Saved(result.data)
    found = [saved.terms[column] for column in saved.members["indices"]]
    assert saved.labels == [label for label, _ in records]
    if name == "bare.tsv":  # if every quoted cell is well formed, the quotes cannot be told from a CSV writer's
        texts = (
            texts if found == texts else [next(csv.reader([text], delimiter="\t", strict=True))[0] for text in texts]
        )
    assert found == list(filter(None, texts))

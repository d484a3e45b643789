"""Damaged bytes end in a result or a message, never in a traceback."""

import gzip
import io
import json
import lzma
from functools import cache

import numpy as np
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from support import SAMPLES, jsonl, textvec, vectorized, write

RECORDS = [{"id": number, "label": "é", "text": f'one, "two"\n{number} café'} for number in range(4)]
TABLE = b'id,label,text\n1,a,"one, ""two""\nthree"\n2,b,caf\xc3\xa9 four\n'
MOVIES = SAMPLES / "movies.jsonl"


def as_parquet():
    parquet.write_table(pyarrow.Table.from_pylist(RECORDS), file := io.BytesIO())
    return file.getvalue()


CORPORA = {
    "a.txt": TABLE,
    "a.jsonl": jsonl(RECORDS),
    "a.json": json.dumps(RECORDS).encode(),
    "a.csv": TABLE,
    "a.tsv": TABLE.replace(b",", b"\t"),
    "a.jsonl.gz": gzip.compress(jsonl(RECORDS), mtime=0),
    "a.csv.xz": lzma.compress(TABLE),
    "a.parquet": as_parquet(),
}
_insertions = st.binary(max_size=3) | st.sampled_from(
    [b'"', b"\n", b"\r", b"\0", b"[", b"{", b",", b"\\", b"null", b"-1"]
)
damage = st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 1, 5, 10**6]), _insertions), min_size=1, max_size=3)
odd_values = st.sampled_from([None, -1, 0, 1.5, 10**30, "", "(", True, [], [[]], ["a", 1], {}, {"rule": "only"}])


def damaged(data, cuts):
    for where, size, inserted in cuts:
        at = int(where * len(data))
        data = data[:at] + inserted + data[at + size :]
    return data


@cache
def sound_matrix(*options):
    return vectorized(MOVIES, "--drop-pattern", "d.*", "--min-df", 2, *options)


@pytest.mark.parametrize("name", CORPORA)
@given(cuts=damage, options=st.sampled_from([[], ["--on-error", "skip"], ["--lines"], ["--decode-error", "replace"]]))
def test_each_reader(name, cuts, options):
    write(name, damaged(CORPORA[name], cuts))
    assert textvec("vectorize", name, "-o", "-", *options, status=None).status in (0, 2)


@pytest.mark.parametrize("name", ["m.npz", "v.json"])
@given(cuts=damage)
def test_each_loader(name, cuts):
    sound = sound_matrix()
    write(name, damaged(sound.data if name == "m.npz" else json.dumps(sound.vocabulary).encode(), cuts))
    for command in (
        ["inspect", name],
        ["filter", name, "--min-tf", 2],
        ["vectorize", MOVIES, "-o", "-", "--vocab", name],
    ):
        assert textvec(*command, status=None).status in (0, 2)


@given(data=st.data(), value=odd_values)
def test_well_formed_json_with_a_wrong_value(data, value):
    vocabulary = holder = json.loads(json.dumps(sound_matrix().vocabulary))
    holder = data.draw(st.sampled_from([holder, holder["analyzer"], holder["weighting"], *holder["filters"]]))
    holder[data.draw(st.sampled_from(sorted(holder)))] = value
    write("v.json", json.dumps(vocabulary))
    for command in (["inspect", "v.json", "--why", "dull"], ["vectorize", MOVIES, "-o", "-", "--vocab", "v.json"]):
        assert textvec(*command, status=None).status in (0, 2)


@pytest.mark.parametrize("options", [(), ("--sequence", 3), ("--sequence", 3, "--sequence-as", "one-hot")], ids=str)
@given(data=st.data())
def test_a_well_formed_archive_with_a_wrong_member(options, data):
    members = dict(sound_matrix(*options).members)
    name = data.draw(st.sampled_from(sorted(members.keys() - {"format"})))
    changes = [lambda a: a[:-1], lambda a: a[:0], lambda a: a[::-1], lambda a: a + 99, lambda a: a * 0 - 7.0, np.sum]
    members[name] = data.draw(st.sampled_from(changes))(members[name])
    np.savez("m.npz", **members)
    assert textvec("inspect", "m.npz", "--doc", 1, status=None).status in (0, 1, 2)
    for command in (["filter", "m.npz", "--min-tf", 3], ["compare", "m.npz", "m.npz"]):
        assert textvec(*command, status=None).status in (0, 2)

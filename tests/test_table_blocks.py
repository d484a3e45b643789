"""A table gives the same records, notes and errors wherever it is cut into blocks, and whoever parses them."""

import gzip
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import textvec, tiny_limits, write

_texts = st.lists(st.sampled_from([*'ab ,\t"\n', "\r\n", "\r", "é", "word " * 9, "1,2,3\n"]), max_size=8).map("".join)
_quoted = _texts.map(lambda text: '"' + text.replace('"', '""') + '"')
_cells = st.one_of(_quoted, _quoted, st.sampled_from(["aa", "bb cc", "7", "", "NA", " "]))
_ODD_ROWS = [
    "",
    ",,",
    '"","",""',
    "id,label,text",
    "1,2",
    "1,2,3,4",
    '1,5" disk,x',
    '1,"a"b,c',
    '1,2,"open',
    "\r",
    "\udcff,1,2",
]


@st.composite
def tables(draw):
    width, ending = draw(st.sampled_from([1, 3, 3])), draw(st.sampled_from(["\n", "\r\n"]))
    rows = draw(st.lists(st.lists(_cells, min_size=width, max_size=width).map(",".join), min_size=10, max_size=40))
    for row in draw(st.lists(st.sampled_from(_ODD_ROWS), max_size=2)):
        rows.insert(draw(st.integers(0, len(rows))), row)
    header = draw(st.sampled_from(["", "\ufeff"])) + ('"id",label,text' if width == 3 else "text")
    return (ending.join([header, *rows]) + draw(st.sampled_from(["", ending]))).encode(errors="surrogateescape")


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.tsv"])
@settings(max_examples=100)
@given(table=tables(), block_bytes=st.sampled_from([32, 50, 100, 300]))
def test_blocks_give_what_one_parser_gives(name, table, block_bytes):
    table = table.replace(b",", b"\t") if "tsv" in name else table
    write(name, gzip.compress(table) if name.endswith(".gz") else table)
    delimiter = ("--delimiter", "tab" if "tsv" in name else ",")
    for command in (("export", "--on-error", "skip", "--decode-error", "replace"), ("check", "--json")):
        arguments = (*command, name, *delimiter, "--jobs", 1)
        with tiny_limits(block_bytes):
            in_blocks = textvec(*arguments, status=None)
            with mock.patch("textvec_cli.corpus.formats.table.regular._MOST_BLOCKS_PER_RECORD", 0):
                at_once = textvec(*arguments, status=None)
        assert (in_blocks.status, in_blocks.err) == (at_once.status, at_once.err)
        assert in_blocks.data == at_once.data or at_once.status == 2

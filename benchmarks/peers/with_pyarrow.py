"""Counting with Arrow's kernels and NumPy. Usage: with_pyarrow.py INPUT OUTPUT MIN_DF

It does less than the other sides: only ASCII has case and punctuation, and the columns are in no order.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pyarrow
from pyarrow import compute

WORD_BITS = 24


def read_texts(source):
    if source.endswith(".csv"):
        from pyarrow import csv

        blocks = csv.ReadOptions(block_size=1 << 25) if Path(source).stat().st_size > 1 << 27 else None  # long records
        return csv.read_csv(source, blocks, csv.ParseOptions(newlines_in_values=True))["text"].combine_chunks()
    from pyarrow.json import ReadOptions, read_json

    return read_json(source, ReadOptions(block_size=1 << 25))["text"].combine_chunks()


def words_by_document(texts):
    table = bytearray(bytes(range(256)).lower())
    for byte in range(128):
        table[byte] = table[byte] if chr(byte).isalnum() or chr(byte) == "_" else ord(" ")
    _, offsets, characters = texts.buffers()
    buffers = [None, offsets, pyarrow.py_buffer(characters.to_pybytes().translate(table))]
    return compute.ascii_split_whitespace(pyarrow.Array.from_buffers(texts.type, len(texts), buffers))


def main(source, output, min_df):
    documents = words_by_document(read_texts(source))
    tokens = documents.flatten().dictionary_encode()
    cells = compute.list_parent_indices(documents).to_numpy().astype(np.int64) << WORD_BITS | tokens.indices.to_numpy()
    cells.sort()
    firsts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1]))
    counts, cells = np.diff(firsts, append=len(cells)), cells[firsts]
    word_of_cell = cells & (1 << WORD_BITS) - 1
    is_term = (np.bincount(word_of_cell) >= int(min_df)) & (compute.utf8_length(tokens.dictionary).to_numpy() > 1)
    is_stored = is_term[word_of_cell]
    np.savez(
        output,
        indptr=np.append(0, np.bincount(cells[is_stored] >> WORD_BITS, minlength=len(documents)).cumsum()),
        indices=(is_term.cumsum() - 1).astype(np.int32)[word_of_cell[is_stored]],
        data=counts[is_stored],
    )
    terms = tokens.dictionary.filter(is_term).to_pylist()
    Path(output).with_suffix(".vocab.json").write_text(json.dumps({"terms": terms}))


main(*sys.argv[1:])

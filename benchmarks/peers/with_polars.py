"""Counting with Polars expressions. Usage: with_polars.py INPUT OUTPUT MIN_DF"""

import json
import sys
from pathlib import Path

import numpy as np
import polars as pl

source, output, min_df = sys.argv[1:]
if source.endswith(".txt"):
    documents = pl.read_csv(source, has_header=False, separator="\x1f", quote_char=None, new_columns=["text"])
else:
    read = {".jsonl": pl.read_ndjson, ".csv": pl.read_csv, ".parquet": pl.read_parquet}[Path(source).suffix]
    documents = read(source).select("text")
counts = (
    documents.lazy()
    .with_row_index("row")
    .select("row", term=pl.col("text").str.to_lowercase().str.extract_all(r"[\p{L}\p{N}_]{2,}"))
    .explode("term")
    .drop_nulls()
    .group_by("row", "term")
    .len("count")
    .collect()
)
terms = counts.group_by("term").len("df").filter(pl.col("df") >= int(min_df)).sort("term").with_row_index("column")
entries = counts.join(terms.select("term", "column"), on="term").select("row", "column", "count").sort("row", "column")
row_sizes = np.bincount(entries["row"].to_numpy(), minlength=documents.height)
np.savez(  # SciPy's layout, without the time that importing SciPy takes
    output,
    format=b"csr",
    shape=(documents.height, terms.height),
    indptr=np.append(0, row_sizes.cumsum()).astype(np.int32),
    indices=entries["column"].to_numpy().astype(np.int32),
    data=entries["count"].to_numpy().astype(np.int64),
)
Path(output).with_suffix(".vocab.json").write_text(json.dumps({"terms": terms["term"].to_list()}))

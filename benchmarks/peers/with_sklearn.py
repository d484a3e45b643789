"""The script that textvec replaces. Usage: with_sklearn.py INPUT OUTPUT OPTIONS_AS_JSON"""

import csv
import gzip
import json
import sys
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer


def texts(source):
    path = Path(source)
    if path.is_dir():
        return (Path(name).read_text("utf-8") for name in sorted(map(str, path.rglob("*.txt"))))
    if path.suffix == ".parquet":
        from pyarrow import parquet

        return parquet.read_table(path, columns=["text"])["text"].to_pylist()
    opener = gzip.open if path.suffix == ".gz" else open
    lines = sys.stdin if source == "-" else opener(path, "rt", encoding="utf-8", newline="\n")
    if path.suffix == ".csv":
        csv.field_size_limit(1 << 28)
        return (row["text"] for row in csv.DictReader(lines))
    if path.suffix == ".json":
        return (record["text"] for record in json.load(lines))
    return lines if path.suffix == ".txt" else (json.loads(line)["text"] for line in lines)


def main(source, output, options):
    options = json.loads(options)
    if "ngram_range" in options:
        options["ngram_range"] = tuple(options["ngram_range"])
    if "dtype" in options:
        options["dtype"] = getattr(np, options["dtype"])
    if "vocabulary" in options:
        options["vocabulary"] = json.loads(Path(options["vocabulary"]).read_text("utf-8"))["terms"]
    vectorizer = (TfidfVectorizer if options.pop("tfidf", False) else CountVectorizer)(**options)
    matrix = vectorizer.fit_transform(texts(source))
    if output.endswith(".mtx"):
        from scipy.io import mmwrite

        mmwrite(output, matrix)
    elif output.endswith(".svmlight"):
        from sklearn.datasets import dump_svmlight_file

        dump_svmlight_file(matrix, [0] * matrix.shape[0], output, zero_based=False)
    else:
        sparse.save_npz(output, matrix, compressed=False)
    names = vectorizer.get_feature_names_out().tolist()
    Path(output).with_suffix(".vocab.json").write_text(json.dumps({"terms": names}))


main(*sys.argv[1:])

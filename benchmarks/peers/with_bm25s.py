"""Each query's first ten hits, from bm25s. Usage: with_bm25s.py CORPUS.jsonl QUERIES.txt OUT"""

import json
import sys

import bm25s

corpus, queries, target = sys.argv[1:]
with open(corpus, encoding="utf-8") as lines:
    records = list(map(json.loads, lines))
with open(queries, encoding="utf-8") as lines:
    words = bm25s.tokenize(list(lines), stopwords=None, show_progress=False)
index = bm25s.BM25(k1=1.2)
index.index(
    bm25s.tokenize([each["text"] for each in records], stopwords=None, show_progress=False), show_progress=False
)
rows, scores = index.retrieve(words, k=10, show_progress=False)
with open(target, "w", encoding="utf-8") as file:
    for query, hits in enumerate(zip(rows.tolist(), scores.tolist(), strict=True), 1):
        file.writelines(f"{query}\t{records[row]['id']}\t{score}\n" for row, score in zip(*hits, strict=True))

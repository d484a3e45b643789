"""`similar` as a search: BM25 as bm25s ranks it, and many queries in one run."""

import random

import bm25s
import numpy as np
import pytest
from sklearn.metrics import pairwise_distances
from support import REVIEWS, Saved, jsonl, refusal, table, textvec, tiny_limits, write


def generated(number, most_words, seed):
    chance, words = random.Random(seed), [f"w{rank}" for rank in range(300)]
    weights = [1 / (rank + 1) for rank in range(300)]
    return [" ".join(chance.choices(words, weights, k=chance.randint(1, most_words))) for _ in range(number)]


def hits_by_query(rows):
    hits = {}
    for row in rows:
        hits.setdefault(row["query"], []).append((row["id"], float(row["score"])))
        assert int(row["rank"]) == len(hits[row["query"]])
    return hits


@pytest.mark.parametrize(("k1", "b"), [(1.2, 0.75), (1.5, 0.3)])
def test_the_hits_and_their_scores_are_those_of_bm25s(k1, b):
    texts, queries = generated(400, 80, seed=1), generated(60, 6, seed=2)
    textvec("vectorize", write("c.jsonl", jsonl(texts)), "--weight", "bm25", "--k1", k1, "--b", b)
    peer = bm25s.BM25(k1=k1, b=b, method="lucene", dtype="float64")
    peer.index([text.split() for text in texts], show_progress=False)
    with tiny_limits(256):
        hits = hits_by_query(table("similar", "c.npz", "--queries", write("q.jsonl", jsonl(queries))))
    for number, query in enumerate(queries, 1):
        scores = peer.get_scores(query.split())
        best = [row for row in (-scores.round(6)).argsort(kind="stable")[:10] if scores[row]]
        assert hits[f"q.jsonl:{number}"] == [
            (f"c.jsonl:{row + 1}", pytest.approx(scores[row], rel=1e-6)) for row in best
        ]
    [alone] = hits_by_query(table("similar", "c.npz", "--text", queries[0])).values()
    assert dict(alone) == pytest.approx(dict(hits["q.jsonl:1"]))


@pytest.mark.parametrize("options", ["", "--dtype float32", "--b 0 --k1 0.2"])
def test_a_document_searches_as_its_text_does(options):
    texts = generated(50, 200, seed=3)
    textvec("vectorize", write("c.jsonl", jsonl(texts)), "--weight", "bm25", *options.split())
    of_texts = hits_by_query(table("similar", "c.npz", "--queries", "c.jsonl", "--top", 50))
    of_rows = hits_by_query(table("similar", "c.npz", "--doc", "*", "--top", 50))
    assert of_rows == {name: [hit for hit in hits if hit[0] != name] for name, hits in of_texts.items()}


def test_a_query_with_no_known_word_has_no_hits_and_is_counted():
    write("c.jsonl", jsonl([{"text": "red cat", "label": "x", "age": 3}, {"text": "blue dog", "label": "y"}]))
    textvec("vectorize", "c.jsonl", "--weight", "bm25", "--field", "age")
    write("q.csv", "name,question,label\nq1,zebra,z\nq2,a red zebra,z\nq3,?,z\n")
    command = ["similar", "c.npz", "--queries", "q.csv", "--text-field", "question", "--id-field", "name"]
    result = textvec(*command, "--tsv")
    [header, hit] = (line.split("\t") for line in result.out.splitlines())
    assert header == ["query", "rank", "id", "score", "label", "age"]
    assert (hit[:3], float(hit[3]), hit[4:]) == (["q2", "1", "c.jsonl:1"], pytest.approx(np.log(2) / 2.2), ["x", "3"])
    assert result.err.splitlines()[0] == "3 queries by dot, 2 with no hits"
    report = textvec(*command, "--json").json
    assert (report["without_hits"], [len(each["neighbours"]) for each in report["queries"]]) == (2, [0, 1, 0])
    assert textvec(*command).out.count("Nearest to") == 1
    assert "no hits" in textvec("similar", "c.npz", "--text", "zebra").out


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_every_distance_is_that_of_scikit_learn(metric):
    textvec("vectorize", REVIEWS, "--weight", "tfidf", "--norm", "none", "-o", "m.npz")
    saved, found = Saved("m.npz"), np.zeros((100, 100))
    rows = table("similar", "m.npz", "--doc", "*", "--top", 100, "--metric", metric)
    for row in rows:
        score = float(row["score"])
        found[saved.ids.index(row["query"]), saved.ids.index(row["id"])] = 1 - score if metric == "cosine" else score
    assert len(rows) == 100 * 99
    assert found == pytest.approx(pairwise_distances(saved.matrix, metric=metric), abs=1e-6)


def test_every_document_is_left_out_of_its_own_group():
    textvec("vectorize", REVIEWS, "--weight", "tfidf", "-o", "m.npz")
    saved = Saved("m.npz")
    points, labels = saved.matrix.toarray(), np.array(saved.labels)
    for row in table("similar", "m.npz", "--doc", "*", "--by", "label", "--metric", "euclidean"):
        query = saved.ids.index(row["query"])
        others = points[(labels == row["id"]) & (np.arange(100) != query)]
        assert float(row["score"]) == pytest.approx(np.linalg.norm(others.mean(axis=0) - points[query]))
        assert int(row["documents"]) == len(others)


def test_pairs_and_trees_of_a_bm25_matrix_go_by_cosine():
    textvec("vectorize", REVIEWS, "--weight", "bm25", "-o", "m.npz")
    [pair] = table("similar", "m.npz", "--pairs", 0.5, "--top", 1)
    [nearest] = table("similar", "m.npz", "--doc", pair["query"], "--metric", "cosine", "--top", 1)
    assert (pair["id"], float(pair["score"])) == (nearest["id"], pytest.approx(float(nearest["score"])))
    assert "by cosine" in textvec("similar", "m.npz", "--plot", "tree.svg").out
    assert "no distance" in refusal("similar", "m.npz", "--plot", "tree.svg", "--metric", "dot")
    assert "no effect without --queries" in refusal("similar", "m.npz", "--text", "film", "--lines")

import csv
import itertools
import json
import math
import os
from pathlib import Path

import bm25s
import numpy as np
import pytest
from scipy import io, sparse
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from support import (
    REVIEWS,
    Saved,
    assert_same_matrix,
    jsonl,
    of_texts,
    refusal,
    sample_texts,
    textvec,
    vectorized,
    write,
)

TRAIN, HELD_OUT = [*sample_texts()[::2], ""], [*sample_texts()[1::2], "", "zzz"]


@pytest.mark.parametrize(
    ("norm", "idf", "tf"),
    list(itertools.product(["l2", "l1", "none"], ["smooth", "unsmoothed", None], ["", "binary", "sublinear_tf"])),
)
def test_equal_to_tfidf_vectorizer(norm, idf, tf):
    options = {"norm": None if norm == "none" else norm, "use_idf": bool(idf), "smooth_idf": idf == "smooth"}
    reference = TfidfVectorizer(**options, **({tf: True} if tf else {}), ngram_range=(1, 2))
    flags = [
        "--norm",
        norm,
        *(["--weight", "tfidf", "--idf", idf] if idf else []),
        *([f"--{tf.replace('_', '-')}"] if tf else []),
    ]
    fitted = of_texts(TRAIN, *flags, "--ngram-range", 1, 2)
    assert_same_matrix(fitted.matrix, reference.fit_transform(TRAIN), 1e-12)
    held_out = of_texts(HELD_OUT, "--vocab", write("train.npz", fitted.data))
    assert_same_matrix(held_out.matrix, reference.transform(HELD_OUT), 1e-12)


def test_bm25_equals_bm25s():
    words = [text.lower().split() for text in TRAIN]
    reference = bm25s.BM25(method="lucene", k1=1.5, b=0.6, dtype="float64")
    reference.index(words, show_progress=False)
    saved = of_texts(TRAIN, "--tokenizer", "whitespace", "--weight", "bm25", "--k1", 1.5, "--b", 0.6)
    expected = np.stack([reference.get_scores([term]) for term in saved.terms], axis=1)
    np.testing.assert_allclose(saved.dense, expected, rtol=1e-6)


def test_by_hand():
    texts = ["aa aa bb x", "aa cc", ""]
    assert of_texts(texts, "--weight", "relative").dense == [[0.5, 0.25, 0], [0.5, 0, 0.5], [0, 0, 0]]
    assert of_texts(texts, "--min-df", 2, "--oov-column").dense == [[2, 1], [1, 1], [0, 0]]
    plain = of_texts(texts, "--weight", "tfidf", "--idf", "plain", "--norm", "none").dense
    assert plain[0] == pytest.approx([2 * math.log(3 / 2), math.log(3), 0])
    assert of_texts(["aa", "aa bb"], "--weight", "tfidf", "--idf", "plain").dense == [[0, 0], [0, 1]]


def test_a_reused_vocabulary_brings_mean_length_weighting_and_label_codes():
    train = [{"text": "aa bb cc dd", "label": "y"}, {"text": "aa bb", "label": "z"}]
    write("train.npz", of_texts(train, "--weight", "bm25", "--dtype", "float32").data)
    test = of_texts([{"text": "cc", "label": "z"}, {"text": "cc", "label": "new"}], "--vocab", "train.npz")
    assert test.bags[0] == pytest.approx({"cc": math.log(2) / (1 + 1.2 * (0.25 + 0.75 / 3))})
    assert (test.matrix.dtype, test.members["labels"].tolist(), test.labels) == (np.float32, [1, 2], ["z", "new"])
    assert of_texts(["cc"], "--vocab", "train.npz", "--k1", 0).bags[0] == pytest.approx({"cc": math.log(2)})
    anew = of_texts(["cc"], "--vocab", "train.npz", "--weight", "count")
    assert (anew.bags, anew.matrix.dtype) == ([{"cc": 1}], np.int64)


@pytest.mark.parametrize(
    "weights", ["--weight tfidf --sublinear-tf", "--weight bm25", "--weight relative --oov-column"]
)
def test_reweighting_counts_equals_weighting_at_once(weights):
    counts = vectorized(REVIEWS, "--min-df", 2, "--oov-column")
    assert (
        vectorized("-", *weights.split(), stdin=counts.data).data
        == vectorized(REVIEWS, "--min-df", 2, *weights.split()).data
    )


def test_scikit_learns_vocabulary_keeps_its_columns():
    reference = CountVectorizer(ngram_range=(1, 2)).fit(TRAIN)
    write("theirs.json", json.dumps({term: int(column) for term, column in reference.vocabulary_.items()}))
    assert_same_matrix(
        of_texts(HELD_OUT, "--vocab", "theirs.json", "--ngram-range", 1, 2).matrix, reference.transform(HELD_OUT)
    )


def test_sequences_pad_cut_and_mark_unknown_words():
    write("train.npz", of_texts(["bb aa bb the cc"], "--sequence", 4, "--drop", "the", "--max-features", 2).data)
    saved = of_texts(["aa the zz x", "", "bb " * 9 + "zz"], "--vocab", "train.npz")
    assert saved.members["sequences"].tolist() == [[3, 1, 0, 0], [0, 0, 0, 0], [2, 2, 2, 2]]
    assert (saved.members["unknown"].tolist(), saved.header["format"]) == ([1, 0, 1], "textvec-sequences")
    one_hot = of_texts(["aa zz", "bb"], "--vocab", "train.npz", "--sequence-as", "one-hot")
    assert one_hot.dense == np.eye(4)[[3, 1, 0, 0, 2, 0, 0, 0]].tolist()


@pytest.mark.parametrize("header", ["", "4 2\n"], ids=["glove", "word2vec"])
def test_embeddings_by_word(header):
    write("vectors.txt", header + "zz 9 9\naa 1 2\naa bb 7 7\n<unk> 5 6\n")
    options = ["--sequence", 4, "--max-features", 2, "--sequence-as", "embed", "--embeddings", "vectors.txt"]
    result = textvec("vectorize", "-", *options, "-o", "m.npz", stdin=jsonl(["aa bb cc"]))
    assert Saved("m.npz").members["sequences"].tolist() == [[[1, 2], [0, 0], [5, 6], [0, 0]]]
    assert "lacks 1 term, which get zeros: bb" in result.err
    assert "aa bb [UNK]" in textvec("inspect", "m.npz", "--doc", "stdin:1").out


def test_float32_is_exported_without_the_digits_of_a_double():
    textvec(
        "vectorize",
        "-",
        "--weight",
        "relative",
        "--dtype",
        "float32",
        "-o",
        "m.mtx",
        stdin=jsonl(["aa " * 9 + "bb", "aa bb bb"]),
    )
    assert Path("m.mtx").read_text().splitlines()[2:] == ["1 1 0.9", "1 2 0.1", "2 1 0.33333334", "2 2 0.6666667"]


@pytest.mark.parametrize("weights", ["", "--dtype float32", "--weight tfidf", "--weight tfidf --dtype float32"])
def test_each_export_is_read_back_by_its_usual_reader(weights):
    def export(name, *more):
        textvec("vectorize", "c.jsonl", *weights.split(), "-o", name, *more)
        return name

    write("c.jsonl", jsonl({"text": text, "label": len(text) % 2} for text in TRAIN))
    saved = Saved(export("m.npz"))
    dtype = saved.matrix.dtype
    assert_same_matrix(io.mmread(export("m.mtx"), spmatrix=False).tocsr().astype(dtype), saved.matrix)
    features, targets = load_svmlight_file(export("m.svmlight"))
    assert_same_matrix(features.astype(dtype), saved.matrix)
    assert targets.tolist() == saved.members["labels"].tolist()
    header, *rows = csv.reader(Path(export("m.csv")).read_text("utf-8-sig").splitlines())
    assert [name.removeprefix("'") for name in header] == ["[id]", "[label]", *saved.terms]
    assert np.array([row[2:] for row in rows], dtype).tolist() == saved.dense
    assert_same_matrix(sparse.load_npz(export("small.npz", "--compress")), saved.matrix)
    assert os.path.getsize("small.npz") < os.path.getsize("m.npz") * 0.6


def test_terms_and_ids_stay_text_in_a_spreadsheet():
    text = '=1+1 @a -x 007 1e5 3/4 true mar1 10:30 a,b "q" plain 3rd'
    textvec("vectorize", "-", "--tokenizer", "whitespace", "-o", "m.csv", stdin=jsonl([{"id": "=cmd()", "text": text}]))
    header, row = csv.reader(Path("m.csv").read_text("utf-8-sig").splitlines())
    assert {name for name in header if not name.startswith("'")} == {"[id]", "a,b", '"q"', "plain", "3rd"}
    assert row[0] == "'=cmd()"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--dtype int8", "cannot hold the value 300. Use --dtype uint16"),
        ("--weight tfidf --dtype int32", "float32 or float64"),
        ("--idf plain", "--idf has no effect with --weight count"),
        ("--weight tfidf --oov-column", "--oov-column has no effect"),
        ("--weight bm25 --b 2", "--b from 0 to 1"),
        ("--sequence 4 --weight tfidf", "--weight has no effect with --sequence"),
        ("--sequence 4 --ngram-range 1 2", "cannot take n-grams"),
        ("--sequence 2000000000", "the limit is 8 GiB"),
        ("--sequence 4 --sequence-as embed", "--embeddings"),
        ("--sequence 4 --sequence-as embed --embeddings table.npy", "It needs 4 rows"),
        ("--sequence 4 -o m.mtx", "cannot hold --sequence-as ids"),
        ("--compress -o m.csv", "--compress has no effect"),
        ("--vocab words.txt --weight tfidf", "a word list has none"),
        ("--vocab words.txt --min-df 2", "--min-df has no effect"),
        ("--vocab twice.txt", "entries 1 and 3 (aa, AA)"),
        ("--vocab gaps.json", "each once"),
        ("--vocab v.json --stem english", "--stem has no effect"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(options, message):
    write("c.jsonl", jsonl(["aa " * 300 + "bb"]))
    write("words.txt", "aa\n")
    write("twice.txt", "aa\nbb\nAA\n")
    write("gaps.json", '{"aa": 0, "bb": 2}')
    np.save("table.npy", np.zeros((3, 2)))
    textvec("vocab", "c.jsonl", "-o", "v.json")
    before = set(os.listdir())
    assert message in refusal("vectorize", "c.jsonl", *options.split())
    assert set(os.listdir()) == before


def test_a_weighted_matrix_is_neither_filtered_nor_weighted_again():
    weighted = vectorized(REVIEWS, "--weight", "tfidf").data
    assert "needs plain counts" in refusal("filter", "-", "--min-df", 2, stdin=weighted)
    assert "needs plain counts" in refusal("vectorize", "-", "--weight", "bm25", "-o", "m.npz", stdin=weighted)


IN_EVERY_TEXT = ["aa", "aa bb", "aa cc cc"]
PLAIN_IDF = ("--weight", "tfidf", "--idf", "plain")


@pytest.mark.parametrize("source", ["c.jsonl", "c.npz"])
@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("x.tsv", ["id\tterm\tvalue", "c.jsonl:2\tbb\t1.0", "c.jsonl:3\tcc\t1.0"]),
        ("x.mtx", ["%%MatrixMarket matrix coordinate real general", "3 3 2", "2 2 1.0", "3 3 1.0"]),
        ("x.svmlight", ["-1", "-1 2:1.0", "-1 3:1.0"]),
    ],
)
def test_a_weight_of_zero_is_not_written(source, name, lines):
    textvec("vectorize", write("c.jsonl", jsonl(IN_EVERY_TEXT)))
    assert "2 elements" in textvec("vectorize", source, *PLAIN_IDF, "-o", name).out
    assert Path(name).read_text().splitlines() == lines


def test_a_matrix_without_its_zeros_is_still_known_to_be_fitted_on_its_rows():
    textvec("vectorize", write("c.jsonl", jsonl(IN_EVERY_TEXT)), *PLAIN_IDF)
    assert Saved("c.npz").matrix.data.tolist() == [1, 1]
    assert textvec("stopwords", "c.npz", "--top", 1).out == "aa\n"
    write("other.jsonl", jsonl(["aa", "aa bb", "aa bb bb"]))
    textvec("vectorize", "other.jsonl", "--vocab", "c.npz")
    assert "made with --vocab" in refusal("stopwords", "other.npz")

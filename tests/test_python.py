import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from generated import corpora
from hypothesis import given
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from support import REVIEWS, assert_same_matrix, jsonl, of_texts, sample_texts, textvec, vectorized

import textvec_cli
from textvec_cli import TextvecError, Vectorizer

TEXTS, LABELS = sample_texts(), ["neg"] * 50 + ["pos"] * 50


def test_load():
    textvec("vectorize", REVIEWS, "--min-df", 5, "--oov-column")
    loaded, saved = textvec_cli.load("reviews.npz"), vectorized(REVIEWS, "--min-df", 5, "--oov-column")
    assert_same_matrix(loaded.matrix, saved.matrix)
    assert (loaded.terms, loaded.ids[0], loaded.labels) == ([*saved.terms, "[UNK]"], "neg/01.txt", LABELS)


def test_options_are_the_commands():
    vectorizer = Vectorizer(min_df=0.02, ngram_range=(1, 2), stop_words=["The", "a"], weight="tfidf", dtype=np.float32)
    saved = of_texts(
        TEXTS,
        *["--min-df", "0.02", "--ngram-range", "1", "2", "--drop", "the,a", "--weight", "tfidf", "--dtype", "float32"],
    )
    assert_same_matrix(vectorizer.fit_transform(iter(TEXTS)), saved.matrix)
    assert vectorizer.get_feature_names_out().tolist() == saved.terms
    assert Vectorizer(sequence=3).fit_transform(["aa bb aa", None]).tolist() == [[2, 3, 2], [0, 0, 0]]


@pytest.mark.parametrize(
    "options",
    [
        {"weight": "bm25", "stem": "english", "ngram_range": (1, 2)},
        {"oov_column": True, "max_features": 3, "weight": "relative"},
        {"oov_column": True, "ngram_range": (1, 2), "max_features": 3},
        {"oov_column": True, "only": ["the", "plain", "zebra"]},
        {"tokenizer": "char_wb", "ngram_range": (2, 3), "weight": "tfidf"},
    ],
    ids=str,
)
@given(train=corpora, test=corpora)
def test_a_short_list_takes_a_short_cut_to_the_same_matrix(options, train, test):
    vectorizer = Vectorizer(**options).fit(train)
    assert_same_matrix(vectorizer.transform(test), vectorizer.transform(iter(test)))


@pytest.mark.parametrize(
    ("fitting", "filtering", "weighting"),
    [
        ("--stem english", "--min-df 3", "--weight tfidf"),
        ("--ngram-range 1 3", "--stop-words english --max-features 90", "--oov-column"),
        ("--ngram-range 2 2 --stop-words english", "--max-features 50", ""),
        ("--tokenizer char --ngram-range 1 2", "--min-df 20", "--oov-column"),
        ("", "--only nltk", "--oov-column"),
        ("--order frequency", "--stop-words english", "--sequence 9 --sequence-as multi-hot"),
    ],
)
@pytest.mark.parametrize("most_pieces", [20, 10**6])
def test_batch_after_batch_equals_the_command(fitting, filtering, weighting, most_pieces, monkeypatch):
    textvec("vocab", "-", *fitting.split(), "-o", "fitted.json", stdin=jsonl(TEXTS[:30]))
    textvec("filter", "fitted.json", *filtering.split(), "-o", "filtered.json")
    textvec("vectorize", "-", "--vocab", "filtered.json", *weighting.split(), "-o", "out.npz", stdin=jsonl(TEXTS))
    monkeypatch.setattr("textvec_cli.counting.lexicon._MOST_PIECES", most_pieces)
    vectorizer = Vectorizer.load("out.npz")
    batches = [vectorizer.transform(iter(TEXTS[start : start + 7])) for start in range(0, len(TEXTS), 7)]
    assert_same_matrix(sparse.vstack(batches), sparse.load_npz("out.npz"))


def test_threads_may_share_a_vectorizer():
    vectorizer, theirs = Vectorizer().fit(TEXTS), CountVectorizer().fit(TEXTS)
    batches = [[f"{text} new{number}x{at}" for at, text in enumerate(TEXTS[number:] * 5)] for number in range(40)]
    with ThreadPoolExecutor(4) as pool:
        for batch, matrix in zip(batches, pool.map(vectorizer.transform, batches), strict=True):
            assert_same_matrix(matrix, theirs.transform(batch))


def test_threads_keep_the_vowel_signs_of_their_own_scripts(request):
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-5)
    words = ["किताब", "বাংলা", "பாடம்", "పుస్తకం"]
    fitted = pickle.dumps(Vectorizer(vocab=["none"], oov_column=True).fit([]))
    for _ in range(40):
        with ThreadPoolExecutor(4) as pool:
            rows = pool.map(pickle.loads(fitted).transform, [[f"{word} " * 400] for word in words])
        assert [row.toarray().tolist() for row in rows] == [[[0, 400]]] * 4


def test_a_failed_call_does_not_spoil_the_next():
    vectorizer = Vectorizer(token_pattern="[^,]+", ngram_range=(1, 2), oov_column=True).fit(["aa,bb"])
    for _ in range(2):
        with pytest.raises(TextvecError, match="a token with a space"):
            vectorizer.transform(iter(["cc,dd ee"]))
    assert vectorizer.transform(iter(["cc,aa,bb"])).toarray().tolist() == [[1, 1, 1, 1]]


def test_a_pickle_holds_nothing_of_transformed_texts():
    vectorizer = Vectorizer().fit(TEXTS)
    vectorizer.transform(iter(["a secret"]))
    assert b"secret" not in pickle.dumps(vectorizer)


@pytest.mark.slow
def test_grid_search_in_a_pipeline_equals_scikit_learns():
    def search(vectorizer):
        pipeline = Pipeline([("words", vectorizer), ("model", LogisticRegression())])
        return GridSearchCV(pipeline, {"words__min_df": [1, 3], "words__ngram_range": [(1, 1), (1, 2)]}).fit(
            TEXTS, LABELS
        )

    ours, theirs = search(Vectorizer(weight="tfidf")), search(TfidfVectorizer())
    assert ours.cv_results_["mean_test_score"].tolist() == theirs.cv_results_["mean_test_score"].tolist()
    assert pickle.loads(pickle.dumps(ours)).predict(TEXTS[:9]).tolist() == theirs.predict(TEXTS[:9]).tolist()


def test_a_clone_has_the_options_and_not_the_fit():
    copy = clone(Vectorizer(min_df=2, drop=["film"]).fit(TEXTS))
    assert repr(copy) == "Vectorizer(drop=['film'], min_df=2)"
    with pytest.raises(TextvecError, match="not fitted"):
        copy.transform(TEXTS)


def test_files_pass_between_python_and_the_command():
    fitted = Vectorizer(weight="tfidf", stem="english").fit(TEXTS[:50])
    fitted.save("v.json")
    expected = fitted.transform(TEXTS[50:])
    assert_same_matrix(of_texts(TEXTS[50:], "--vocab", "v.json").matrix, expected)
    assert_same_matrix(Vectorizer.load("v.json").transform(TEXTS[50:]), expected)
    assert fitted.transform([]).shape == (0, expected.shape[1])


@pytest.mark.slow
def test_workers_give_the_same_matrix():
    vectorizer, expected = Vectorizer(jobs=2), Vectorizer().fit_transform(TEXTS * 500)
    assert_same_matrix(vectorizer.fit_transform(TEXTS * 500), expected)
    assert_same_matrix(vectorizer.transform(TEXTS * 500), expected)
    assert_same_matrix(vectorizer.transform(TEXTS), expected[:100])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Vectorizer(mindf=2), "no option mindf"),
        (lambda: Vectorizer().fit("one text"), r"\[text\]"),
        (lambda: Vectorizer().fit([b"caf\xe9"]), "not UTF-8"),
        (lambda: Vectorizer().fit([]), "No term"),
        (lambda: Vectorizer(weight="tf").fit(TEXTS), "tfidf"),
        (lambda: Vectorizer(min_length="3").fit(TEXTS), "min_length"),
        (lambda: Vectorizer(ngram_range=2).fit(TEXTS), "ngram_range"),
        (lambda: Vectorizer(stop_words=True).fit(TEXTS), "stop_words"),
        (lambda: Vectorizer().fit(TEXTS).save("m.npz"), "End the name in .json"),
        (lambda: Vectorizer(lowercase="no").fit(TEXTS), "lowercase"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(TextvecError, match=message):
        call()


def test_imports_are_lazy_and_scikit_learn_is_not_needed():
    program = """
import sys, textvec_cli
assert "numpy" not in sys.modules
assert type(textvec_cli.Vectorizer().fit_transform(["some words"])).__name__ == "csr_matrix"
assert not {"sklearn", "click", "rich"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_scikit_learns_habits():
    assert Vectorizer(weight="tfidf", norm=None).fit_transform(["aa aa"]).toarray().tolist() == [[2]]
    assert clone(Vectorizer(weight="tfidf")).fit_transform(["aa aa"]).toarray().tolist() == [[1]]
    assert Vectorizer(vocab={"man", "dog", "bit"}, jobs=-1).get_feature_names_out().tolist() == ["bit", "dog", "man"]
    keras = Vectorizer(vocab=["", "[UNK]", "the", "cat"], sequence=3)
    assert (keras.transform(["cat the dog"]).tolist(), keras.transform([]).shape) == ([[3, 2, 1]], (0, 3))

"""`Vectorizer.load` shows what was saved, and never needs the file again."""

import copy
import os
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from support import assert_same_matrix, sample_texts, textvec, write

from textvec_cli import TextvecError, Vectorizer

TEXTS, LABELS = sample_texts(), ["neg"] * 50 + ["pos"] * 50


def loaded(saved, **options):
    Vectorizer(**saved).fit(TEXTS).save("v.json")
    vectorizer = Vectorizer.load("v.json", **options)
    os.remove("v.json")
    return vectorizer


def copies_of(vectorizer):
    unpickled = pickle.loads(pickle.dumps(vectorizer))
    return [unpickled, clone(unpickled), copy.deepcopy(vectorizer), Vectorizer(**vectorizer.get_params())]


@pytest.mark.parametrize(
    "saved",
    [
        {"weight": "tfidf", "ngram_range": (1, 2), "min_df": 2, "max_df": 0.9},
        {"weight": "tfidf", "norm": None, "sublinear_tf": True, "dtype": np.float32, "stop_words": "english"},
        {"weight": "bm25", "k1": 2.0, "stem": "english", "max_features": 50, "rank_by": "df", "min_df": "2%"},
        {"weight": "count", "tokenizer": "char_wb", "ngram_range": (2, 3), "lowercase": False},
        {"weight": "count", "token_pattern": "[a-z]+", "drop": ["film", "act*"], "drop_pattern": ["a.*"]},
        {"weight": "count", "stop_words": ["the"], "replace": {"movie": "film"}, "phrases": ["the film"]},
        {"weight": "count", "dictionary": {"good": ["great", "wonder*"]}, "fold": False},
        {"weight": "count", "only": ["film", "the"], "always_keep": ["and"], "min_length": 3, "order": "frequency"},
        {"sequence": 5, "sequence_as": "multi-hot"},
    ],
    ids=str,
)
def test_it_shows_the_saved_settings_and_copies_need_no_file(saved):
    original, vectorizer = Vectorizer(**saved).fit(TEXTS), loaded(saved)
    assert vectorizer.get_params() | {"vocab": None} == original.get_params()
    for each in copies_of(vectorizer):
        assert each.get_params() == vectorizer.get_params()
        assert_same_matrix(each.fit(["other words"]).transform(TEXTS), original.transform(TEXTS))
    vectorizer.vocab = None
    assert_same_matrix(vectorizer.fit_transform(TEXTS[10:]), original.fit_transform(TEXTS[10:]))


def test_the_repr():
    expected = "Vectorizer(max_features=9, ngram_range=(1, 2), vocab=<9 terms from v.json>, weight='tfidf')"
    assert repr(loaded({"weight": "tfidf", "ngram_range": (1, 2), "max_features": 9})) == expected


def test_the_rules_of_filter_show_too():
    Vectorizer(min_df=2, drop=["film"]).fit(TEXTS).save("v.json")
    textvec("filter", "v.json", "--min-df", 3, "--drop", "the", "--min-length", 3, "-o", "less.json")
    vectorizer = Vectorizer.load("less.json")
    assert (vectorizer.min_df, vectorizer.drop, vectorizer.min_length) == (3, ["film", "the"], 3)


@pytest.mark.parametrize(
    ("change", "theirs"),
    [
        ({"norm": None}, TfidfVectorizer(sublinear_tf=True, norm=None)),
        ({"sublinear_tf": False}, TfidfVectorizer()),
        ({"weight": "tfidf"}, TfidfVectorizer(sublinear_tf=True)),
        ({"weight": None}, TfidfVectorizer(sublinear_tf=True)),
        ({"weight": "count"}, CountVectorizer()),
        ({"sublinear_tf": True, "weight": "count"}, TfidfVectorizer(sublinear_tf=True, use_idf=False, norm=None)),
    ],
    ids=str,
)
def test_a_weight_option_may_change(change, theirs):
    vectorizer = loaded({"weight": "tfidf", "sublinear_tf": True}).set_params(**change)
    assert bool(vectorizer.sublinear_tf) == getattr(theirs, "sublinear_tf", False)
    for each in (vectorizer, *copies_of(vectorizer)):
        assert_same_matrix(each.transform(TEXTS), theirs.fit_transform(TEXTS), 1e-12)


@pytest.mark.parametrize("change", [{"ngram_range": (1, 1)}, {"min_df": 3}, {"stem": "english"}, {"drop": None}])
def test_a_word_option_may_not(change):
    vectorizer = loaded({"ngram_range": (1, 2), "drop": ["film"]})
    expected = vectorizer.transform(TEXTS)
    assert_same_matrix(vectorizer.set_params(ngram_range=[1, 2], min_df=1).transform(TEXTS), expected)
    for each in (vectorizer.set_params(**change), clone(vectorizer)):
        with pytest.raises(TextvecError, match=f"^{next(iter(change))}=.* fixes the terms.*set vocab=None"):
            each.transform(TEXTS)


def test_a_list_that_grows_in_place_is_a_change():
    vectorizer = loaded({"drop": ["film"]})
    vectorizer.drop += ["the"]
    with pytest.raises(TextvecError, match="fixes the terms"):
        vectorizer.transform(TEXTS)


def test_another_vocab_takes_the_saved_settings_away():
    vectorizer = loaded({"weight": "tfidf", "min_df": 2}).set_params(vocab=["aa"])
    assert repr(vectorizer) == "Vectorizer(vocab=['aa'])"


@pytest.mark.slow
def test_a_search_on_two_processes_keeps_the_columns_and_the_idf():
    vectorizer = loaded({"weight": "tfidf", "ngram_range": (1, 2), "min_df": 2})
    pipeline, grid = make_pipeline(vectorizer, LogisticRegression()), {"vectorizer__norm": ["l1", None]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise").fit(TEXTS[20:80], LABELS[20:80])
    assert search.best_estimator_[0].idf_.tolist() == vectorizer.idf_.tolist()


def test_word_lists_and_embeddings_are_read_once_too():
    listed = Vectorizer.load(write("words.txt", "dog\ncat\n"))
    Vectorizer(sequence=1).fit(["dog"]).save("v.json")
    embedded = Vectorizer.load("v.json", sequence_as="embed", embeddings=write("vectors.txt", "dog 1 2\n"))
    for name in os.listdir():
        os.remove(name)
    assert clone(listed).transform(["cat"]).toarray().tolist() == [[0, 1]]
    assert clone(embedded).transform(["dog"]).tolist() == [[[1, 2]]]


def test_a_path_as_vocab_takes_the_options_that_it_was_made_with():
    original = Vectorizer(weight="tfidf", ngram_range=(1, 2)).fit(TEXTS)
    original.save("v.json")
    for options in ({}, {"ngram_range": (1, 2)}):
        assert_same_matrix(clone(Vectorizer(vocab="v.json", **options)).transform(TEXTS), original.transform(TEXTS))
    with pytest.raises(TextvecError, match="brings its own settings"):
        Vectorizer(vocab="v.json", ngram_range=(1, 3)).transform(TEXTS)

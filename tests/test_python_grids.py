"""In Python a harmless option may have no effect, since a grid tries every combination."""

import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import ParameterGrid
from support import REVIEWS, assert_same_matrix, refusal, sample_texts

from textvec_cli import TextvecError, TextvecWarning, Vectorizer

TEXTS = sample_texts()[:20]
SWITCH = [False, True]
CATEGORIES = {"good": ["great"], "thing": ["film"]}


def same(options, other):
    ours, expected = (Vectorizer(**each).fit_transform(TEXTS) for each in (options, other))
    assert_same_matrix(ours, expected)


@pytest.mark.filterwarnings("error")
def test_every_weighting_of_scikit_learns():
    grid = dict.fromkeys(["binary", "sublinear_tf", "use_idf", "smooth_idf"], SWITCH) | {"norm": ["l1", "l2", None]}
    for options in ParameterGrid(grid):
        expected = TfidfVectorizer(**options).fit_transform(TEXTS)
        options["weight"] = "tfidf" if options.pop("use_idf") else "count"
        options["idf"] = "smooth" if options.pop("smooth_idf") else "unsmoothed"
        assert_same_matrix(Vectorizer(**options).fit_transform(TEXTS), expected, 1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("options", "idle"),
    [
        ({"weight": "tfidf"}, {"k1": 2.0, "b": 0.5, "oov_column": False, "sequence_as": "ids"}),
        ({"weight": "bm25"}, {"idf": "plain", "sublinear_tf": False}),
        ({}, {"rank_by": "df"}),
        ({}, {"ngram_breaks": True}),
        ({"lowercase": False}, {"locale": "tr"}),
        ({"vocab": ["film"]}, {"min_df": 1, "max_df": 1.0, "rank_by": "df"}),
        ({"dictionary": CATEGORIES}, {"min_df": 1, "max_df": 1.0, "rank_by": "df"}),
        ({"sequence": 4}, {"weight": "count", "binary": False, "norm": None, "idf": "plain", "k1": 2.0}),
    ],
    ids=str,
)
def test_an_idle_option_changes_nothing(options, idle):
    same(options | idle, options)


@pytest.mark.parametrize(
    ("options", "ignored"),
    [
        ({"weight": "bm25"}, {"sublinear_tf": True}),
        ({"weight": "relative"}, {"binary": True}),
        ({"sequence": 4}, {"embeddings": [[1.0]]}),
    ],
    ids=str,
)
def test_one_that_might_be_missed_warns(options, ignored):
    with pytest.warns(TextvecWarning, match=f"^{next(iter(ignored))} has no effect"):
        same(options | ignored, options)


@pytest.mark.parametrize("ignored", [{"stop_words": "english"}, {"token_pattern": r"\w+"}], ids=str)
def test_characters_take_no_word_options_as_in_scikit_learn(ignored):
    with pytest.warns(UserWarning, match="will not be used"):
        expected = CountVectorizer(analyzer="char", **ignored).fit_transform(TEXTS)
    with pytest.warns(TextvecWarning, match="has no effect"):
        assert_same_matrix(Vectorizer(tokenizer="char", **ignored).fit_transform(TEXTS), expected)


@pytest.mark.parametrize(
    "options",
    [
        {"stem": "english", "lemmatize": "en"},
        {"dictionary": CATEGORIES, "min_df": 2},
        {"dictionary": CATEGORIES, "tokenizer": "char"},
        {"vocab": ["film"], "max_df": 1},
        {"vocab": ["film"], "order": "alpha"},
        {"weight": "tfidf", "oov_column": True},
        {"sequence": 4, "weight": "tfidf"},
        {"sequence": 4, "binary": True},
        {"sequence_as": "one-hot"},
        {"tokenizer": "tweet", "token_pattern": r"\w+"},
    ],
    ids=str,
)
def test_one_that_would_be_disobeyed_is_an_error(options):
    with pytest.raises(TextvecError, match="has no effect"):
        Vectorizer(**options).fit(TEXTS)


@pytest.mark.parametrize("options", ["--binary --sublinear-tf", "--k1 2", "--rank-by df", "--sequence 4 --norm none"])
def test_the_command_still_refuses_them(options):
    assert "has no effect" in refusal("vectorize", REVIEWS, *options.split())

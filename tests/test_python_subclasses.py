"""Subclasses of `Vectorizer`, written the way that people write them for scikit-learn."""

import pickle

import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import Binarizer
from support import assert_same_matrix, sample_texts

from textvec_cli import TextvecError, Vectorizer

TEXTS, LABELS = sample_texts(), ["neg"] * 50 + ["pos"] * 50
HOOKS = "build_analyzer build_tokenizer build_preprocessor get_stop_words decode _word_ngrams _limit_features"


class Fixed(Vectorizer):
    def __init__(self, longest=1, min_df=1):
        super().__init__(weight="tfidf", ngram_range=(1, longest), min_df=min_df)
        self.longest = longest


class Open(Vectorizer):
    def __init__(self, longest, **options):
        self.longest = longest
        super().__init__(weight="tfidf", ngram_range=(1, longest), **options)


class Deeper(Open):
    def __init__(self, *arguments, longest=1, **options):
        super().__init__(longest, *arguments, **options)


@pytest.mark.parametrize("hook", HOOKS.split())
def test_a_hook_that_would_be_ignored_is_an_error(hook):
    assert hasattr(CountVectorizer, hook)
    mixin = type("Mixin", (), {hook: lambda self: str.split})
    with pytest.raises(TextvecError, match=f"Mine overrides {hook}, which Vectorizer never calls. (Use|Give) "):
        type("Mine", (mixin, Vectorizer), {})()
    patched = Vectorizer()
    setattr(patched, hook, lambda: str.split)
    with pytest.raises(TextvecError, match=f"overrides {hook}"):
        patched.fit(TEXTS)


@pytest.mark.parametrize("kind", [Fixed, Open, Deeper])
def test_its_own_constructor(kind):
    original = kind(longest=2, min_df=2).set_params(sublinear_tf=True)
    expected = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit_transform(TEXTS)
    for each in (clone(original), clone(pickle.loads(pickle.dumps(original.fit(TEXTS))))):
        assert type(each) is kind and not hasattr(each, "vocabulary_")
        assert repr(each).startswith(f"{kind.__name__}(longest=2, min_df=2, ")
        assert_same_matrix(each.fit_transform(TEXTS), expected, 1e-12)
    assert Fixed().get_params() == {"longest": 1, "min_df": 1}


@pytest.mark.parametrize("kind", [Fixed, Open, Deeper])
def test_a_search_over_its_own_parameter(kind):
    def scores(vectorizer, grid):
        pipeline = Pipeline([("v", vectorizer), ("model", MultinomialNB())])
        search = GridSearchCV(pipeline, grid | {"v__sublinear_tf": [False, True]}, cv=2, scoring="neg_log_loss")
        return search.fit(TEXTS, LABELS).cv_results_["mean_test_score"]

    expected = scores(TfidfVectorizer(), {"v__ngram_range": [(1, 1), (1, 2)]})
    assert scores(kind(longest=1), {"v__longest": [1, 2]}) == pytest.approx(expected)


def test_it_loads_a_file_as_it_was_saved():
    original = Vectorizer(weight="tfidf", sublinear_tf=True, ngram_range=(2, 2)).fit(TEXTS)
    original.save("v.json")
    for each in (Fixed.load("v.json"), clone(Fixed.load("v.json")), clone(Open.load("v.json", longest=1))):
        assert_same_matrix(each.transform(TEXTS), original.transform(TEXTS))


def test_a_parameter_that_is_an_estimator():
    class Then(Vectorizer):
        def __init__(self, step=None):
            super().__init__()
            self.step = step

    original = Then(Binarizer())
    assert clone(original).set_params(step__threshold=2).get_params()["step__threshold"] == 2
    assert original.step.threshold == 0


def test_a_parameter_that_is_not_kept():
    class Forgetful(Vectorizer):
        def __init__(self, size):
            super().__init__(ngram_range=(size, size))

    assert repr(Forgetful(2)) == "Forgetful(ngram_range=(2, 2))"
    with pytest.raises(TextvecError, match=r"Add self\.size = size"):
        clone(Forgetful(2))


def test_a_class_attribute_is_a_default():
    class Binary(Vectorizer):
        binary = True

    assert clone(Binary()).fit_transform(["aa aa"]).toarray().tolist() == [[1]]
    assert Binary(binary=False).fit_transform(["aa aa"]).toarray().tolist() == [[2]]


def test_fit_sees_the_texts_that_fit_transform_would():
    class Reversed(Vectorizer):
        def fit_transform(self, texts, y=None):
            return super().fit_transform([text[::-1] for text in texts])

    class InTwoSteps(Vectorizer):
        def fit_transform(self, texts, y=None):
            return self.fit(texts).transform(texts)

    assert Reversed().fit(["ab"]).vocabulary_ == {"ba": 0}
    assert InTwoSteps().fit(["ab"]).vocabulary_ == {"ab": 0}

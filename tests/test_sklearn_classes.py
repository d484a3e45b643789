"""`textvec_cli.sklearn` gives what scikit-learn gives, down to the bytes of the arrays and the order of the dicts."""

import inspect
import io
import os
import pickle
import re
import subprocess
import sys
import warnings
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from generated import any_text, plain_corpora
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction import text as theirs
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags, murmurhash3_32
from support import ROOT, SAMPLES

import textvec_cli.sklearn as ours
from textvec_cli.model.strings import Spans
from textvec_cli.sklearn import matrices, route, symbols, terms
from textvec_cli.sklearn.murmur import murmur3

CLASSES = ["CountVectorizer", "TfidfVectorizer", "HashingVectorizer"]
each_class = pytest.mark.parametrize("name", CLASSES)

FILES = sorted((SAMPLES / "reviews").glob("*/*.txt"))
REVIEWS, LABELS = [file.read_text("utf-8") for file in FILES], [file.parent.name for file in FILES]
ENOUGH_FOR_THE_ENGINE = REVIEWS * (2 * route.FEWEST_CHARACTERS // len("".join(REVIEWS)) + 1)


def described(value):
    """All that a user could see of a result, in a form that `==` compares exactly."""
    if hasattr(value, "indptr"):
        arrays = map(described, (value.data, value.indices, value.indptr))
        return type(value), value.shape, value.has_sorted_indices, *arrays
    if isinstance(value, np.ndarray):
        return value.dtype, value.tobytes()
    if isinstance(value, dict):
        return type(value), [(key, described(each)) for key, each in value.items()]
    if isinstance(value, list | tuple):
        return list(map(described, value))
    return described(vars(value)) if isinstance(value, theirs.TfidfTransformer) else (type(value), value)


def outcome(script, module):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = described(script(module))
        except Exception as error:
            result = error.__class__, str(error)
    return result, [(each.category, str(each.message)) for each in caught]


@contextmanager
def noting_scikit_learns_work():
    """Yields a list of the documents that scikit-learn's own analyzer is given."""
    documents, analyze = [], theirs._analyze

    def noting(document, **steps):
        documents.append(document)
        return analyze(document, **steps)

    with patch.object(theirs, "_analyze", noting):
        yield documents


def compare(script, fewest_characters=0):
    """Runs the script with each module, and requires one outcome. Returns who counted for ours, or what failed."""
    expected = outcome(script, theirs)
    with patch.object(route, "FEWEST_CHARACTERS", fewest_characters), noting_scikit_learns_work() as documents:
        assert outcome(script, ours) == expected
    if isinstance(expected[0][0], type) and issubclass(expected[0][0], Exception):
        return "no terms" if re.search("empty vocabulary;|no terms remain|than min_df", expected[0][1]) else "error"
    return "scikit-learn" if any(each != "" for each in documents) else "engine"


def fit_and_transform(name, texts, others=(), **options):
    def script(module):
        vectorizer = getattr(module, name)(**options)
        matrices = vectorizer.fit_transform(texts), vectorizer.transform(others or texts)
        return *matrices, dict(sorted(vars(vectorizer).items()))

    return script


@pytest.mark.slow
def test_scikit_learns_own_tests_pass_with_our_classes():
    file = Path(theirs.__file__).parent / "tests" / "test_text.py"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "in_place_of_sklearn", "-p", "no:cacheprovider"]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}
    done = subprocess.run([*command, "-c", os.devnull, file], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"The engine ran (\d+)", done.stdout)[1]) > 100


FAST_PATTERNS = [
    *(r"(?u)\b\w\w+\b", r"\w{1,}", r"\b\w+\b", r"\w\w{2,}", r"\S+", r"[^ ]+", r"[a-z']+", r"(?a)\w+", r"(?i)[A-Z]+"),
    *(r"\w+(?:-\w+)*|[^\w\s]", r"(\w)\w*", r"#(\w+)|\d", r"\b\w*\b", r"(?<!\w)\w\w", r"\w+(?=\.)|a", r"\b[^\d\W]+\b"),
]
SLOW_PATTERNS = [r"\w+ \w+", r"[^,]+", r".+", r"^\w+", r"\w*", r"\w+(?=\s)", r"(\w)(\w)", "(", None]
STOP_LISTS = [None, "english", [], ["The", "isn't", "a", "run*", "é", "σ", "", "\0", None]]
DTYPES = [np.int64, np.float64, np.float32, np.int8]

any_corpus = st.lists(any_text, min_size=1, max_size=8) | plain_corpora
word_options = st.fixed_dictionaries(
    {"ngram_range": st.sampled_from([(1, 1), (1, 1), (1, 2), (2, 2), (1, 3), (4, 6), (2, 16)])},
    optional={
        "analyzer": st.sampled_from(["word", "char", "char_wb"]),
        "token_pattern": st.sampled_from(FAST_PATTERNS),
        "lowercase": st.booleans(),
        "strip_accents": st.sampled_from(["ascii", "unicode"]),
        "stop_words": st.sampled_from(STOP_LISTS),
        "binary": st.booleans(),
        "dtype": st.sampled_from(DTYPES),
    },
)
_LIMITS = {
    "min_df": st.sampled_from([1, 2, 0.0, 0.25, 1 / 3]),
    "max_df": st.sampled_from([1, 3, 0.5, 0.9]),
    "max_features": st.integers(1, 30),
}
_NORM = st.sampled_from(["l1", None])
OWN_OPTIONS = {
    "CountVectorizer": _LIMITS,
    "TfidfVectorizer": {**_LIMITS, "norm": _NORM, "sublinear_tf": st.booleans(), "use_idf": st.booleans()},
    "HashingVectorizer": {"n_features": st.integers(1, 50), "norm": _NORM, "alternate_sign": st.booleans()},
}
thorough = settings(max_examples=5 * settings().max_examples)


@each_class
@thorough
@given(texts=any_corpus, others=any_corpus, options=word_options, data=st.data())
def test_the_engine_gives_scikit_learns_result(name, texts, others, options, data):
    options |= data.draw(st.fixed_dictionaries({}, optional=OWN_OPTIONS[name]))
    with sklearn.config_context(sparse_interface=data.draw(st.sampled_from(["spmatrix", "sparray"]))):
        assert compare(fit_and_transform(name, texts, others + texts, **options)) in ("engine", "no terms")


@thorough
@given(texts=any_corpus, options=word_options, strangers=st.lists(any_text, min_size=1, max_size=4), data=st.data())
def test_a_fixed_vocabulary(texts, options, strangers, data):
    with warnings.catch_warnings(action="ignore"):
        found = theirs.CountVectorizer(**options).build_analyzer()(" ".join(texts))
    vocabulary = list(dict.fromkeys(data.draw(st.lists(st.sampled_from(found + strangers), min_size=1))))
    assert compare(fit_and_transform("CountVectorizer", texts * 3, vocabulary=vocabulary, **options)) == "engine"


@each_class
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ngram_range": (1, 2), "stop_words": "english"},
        {"analyzer": "char", "ngram_range": (2, 3)},
        {"analyzer": "char_wb", "ngram_range": (3, 5)},
    ],
)
def test_a_corpus_of_many_batches(name, options, monkeypatch):
    monkeypatch.setattr(symbols, "_CHARACTERS_PER_BATCH", 3000)
    monkeypatch.setattr(symbols, "_CHARACTERS_IN_FIRST_BATCH", 500)
    monkeypatch.setattr(terms, "_TERMS_PER_BLOCK", 1000)
    monkeypatch.setattr(matrices, "_SPELLED_AT_A_TIME", 100)
    limits = {} if name == "HashingVectorizer" else {"max_features": 200}  # which falls among ties
    assert compare(fit_and_transform(name, REVIEWS, REVIEWS[::3], **options, **limits)) == "engine"


def test_one_document_may_fill_the_first_batch():
    assert compare(fit_and_transform("CountVectorizer", ["on on " * symbols._CHARACTERS_IN_FIRST_BATCH])) == "engine"


def test_the_engine_counts_only_enough_text_to_pay():
    for texts, counter in (REVIEWS[:1], "scikit-learn"), (ENOUGH_FOR_THE_ENGINE, "engine"):
        assert compare(fit_and_transform("TfidfVectorizer", texts), route.FEWEST_CHARACTERS) == counter


@pytest.mark.parametrize(("separator", "counter"), [("，", "scikit-learn"), (" ", "engine")])
def test_the_engine_counts_only_where_what_stands_between_spaces_repeats(separator, counter):
    words = np.random.default_rng(0).choice(["北京", "我们", "喜欢", "天气", "今天", "很好"], (3000, 12))
    texts = list(map(separator.join, words))
    assert compare(fit_and_transform("CountVectorizer", texts), route.FEWEST_CHARACTERS) == counter


@pytest.mark.parametrize("is_subclass", [False, True])
def test_the_class_above_tfidf_gives_plain_counts(is_subclass):
    def script(module):
        vectorizer = (type("Bm25", (module.TfidfVectorizer,), {}) if is_subclass else module.TfidfVectorizer)(min_df=2)
        above = super(module.TfidfVectorizer, vectorizer)
        counts = above.fit_transform(REVIEWS)
        return counts, vectorizer.fit_transform(REVIEWS), above.transform(REVIEWS), module._document_frequency(counts)

    assert compare(script) == "engine"


def test_shares_are_rounded_as_in_scikit_learn():
    texts = [f"all {'seven' * (number < 7)} {'many' * (number < 29)} {'some' * (number < 9)}" for number in range(100)]
    assert compare(fit_and_transform("CountVectorizer", texts, min_df=0.07, max_df=0.29)) == "engine"


@given(st.lists(any_text))
def test_murmur3(strings):
    assert murmur3(Spans.of(strings)).tolist() == list(map(murmurhash3_32, strings))


@each_class
@pytest.mark.parametrize(
    "options",
    [
        *({"token_pattern": pattern} for pattern in SLOW_PATTERNS),
        {"tokenizer": str.split},
        {"preprocessor": str.upper},
        {"analyzer": str.split},
        {"strip_accents": str.title},
        {"ngram_range": (0, 2)},
        {"ngram_range": (1, 17)},
        {"ngram_range": (2, 1)},
        {"ngram_range": (1.0, 2.0)},
        {"stop_words": ["\ud800"], "token_pattern": r"\S+"},
        {"stop_words": "french"},
        {"dtype": "no type"},
    ],
    ids=str,
)
def test_settings_that_are_left_to_scikit_learn(name, options):
    assert compare(fit_and_transform(name, [*REVIEWS[:5], "\ufffd"], **options)) != "engine"


@each_class
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float16, complex, object, None, "int32"], ids=str)
def test_unusual_types(name, dtype):
    compare(fit_and_transform(name, [*REVIEWS[:5], "again " * 300], dtype=dtype))


class Shouting(str):
    lower = str.upper


@each_class
@pytest.mark.parametrize("analyzer", ["word", "char", "char_wb"])
@pytest.mark.parametrize(
    ("documents", "counter"),
    [
        (lambda: (text for text in REVIEWS), "engine"),
        (lambda: dict.fromkeys(REVIEWS), "engine"),
        (lambda: np.array(REVIEWS), "engine"),
        (lambda: pd.Series(REVIEWS, range(100, 0, -1)), "engine"),
        (lambda: pd.Series(REVIEWS, dtype="category"), "engine"),
        (lambda: pl.Series(REVIEWS), "engine"),
        (lambda: pd.DataFrame({"only the name is read": REVIEWS}), "engine"),
        (lambda: ["café au lait".encode(), "café noir"], "engine"),
        (lambda: ["ΟΔΟΣ ΟΔΟΣ.Α Σ İzmir ǅa ẞ", "a\0b \0 c\x1cd"], "engine"),
        (lambda: iter(["plain", Shouting("loud")]), "scikit-learn"),
        (lambda: iter(["plain", "caf\xe9".encode("latin-1")]), "error"),
        (lambda: pd.Series(["plain", None]), "error"),
        (lambda: ["plain", None], "error"),
        (lambda: np.array([1.5, np.nan]), "error"),
        (lambda: np.array([["one", "two"]]), "error"),
        (lambda: "one string", "error"),
        (lambda: None, "error"),
    ],
)
def test_kinds_of_documents(name, analyzer, documents, counter):
    assert compare(lambda module: getattr(module, name)(analyzer=analyzer).fit_transform(documents())) == counter


@each_class
def test_no_documents(name):
    assert compare(fit_and_transform(name, [])) in ("no terms", "error")


@each_class
@pytest.mark.parametrize("analyzer", ["word", "char", "char_wb"])
def test_a_lone_surrogate_is_left_to_scikit_learn(name, analyzer):
    assert compare(fit_and_transform(name, ["half \ud83d", "\ude00 a pair"], analyzer=analyzer)) != "engine"


@pytest.mark.parametrize("stranger", [np.nan, 7, b"film", "\ud800"])
def test_a_vocabulary_with_an_entry_that_is_no_text(stranger):
    options = {"vocabulary": ["the film", stranger], "ngram_range": (1, 2), "lowercase": False, "token_pattern": r"\S+"}
    assert compare(fit_and_transform("CountVectorizer", [*REVIEWS, "\ufffd"], **options)) == "engine"


@each_class
def test_files(name):
    def from_open_files(module):
        return getattr(module, name)(input="file").fit_transform(map(io.StringIO, REVIEWS))

    assert compare(fit_and_transform(name, list(map(str, FILES)), input="filename")) == "scikit-learn"
    assert compare(from_open_files) == "scikit-learn"


OVERRIDES = {
    "build_analyzer": lambda *_: partial(theirs._analyze, analyzer=list),
    "build_tokenizer": lambda *_: str.split,
    "build_preprocessor": lambda *_: str.upper,
    "decode": lambda *arguments: arguments[-1][::-1],
    "get_stop_words": lambda *_: {"film"},
    "_word_ngrams": lambda *_: ["constant"],
}


@each_class
@pytest.mark.parametrize("method", OVERRIDES)
def test_a_step_that_is_overridden_anywhere(name, method):
    def in_a_subclass(module):
        return type("Subclass", (getattr(module, name),), {method: OVERRIDES[method]})().fit_transform(REVIEWS)

    def in_an_instance(module):
        setattr(vectorizer := getattr(module, name)(), method, OVERRIDES[method])
        return vectorizer.fit_transform(REVIEWS)

    def in_a_patch(module):
        with patch.object(getattr(theirs, name), method, OVERRIDES[method]):
            return getattr(module, name)().fit_transform(REVIEWS)

    assert set(map(compare, [in_a_subclass, in_an_instance, in_a_patch])) == {"scikit-learn"}


@each_class
def test_an_overridden_step_gets_each_document_as_it_is_made(name):
    def open_files():
        for path in FILES:
            with path.open(encoding="utf-8") as file:
                yield file

    def script(module):
        reading = type("Reading", (getattr(module, name),), {"decode": lambda _, file: file.read()})
        return reading().fit_transform(open_files())

    assert compare(script) == "scikit-learn"


@each_class
def test_a_subclass_that_keeps_the_steps_keeps_the_engine(name):
    def script(module):
        class Reversing(getattr(module, name)):
            def transform(self, texts):
                return super().transform(text[::-1] for text in texts)

        return Reversing().fit(REVIEWS).transform(REVIEWS)

    assert compare(script) == "engine"


@pytest.mark.parametrize(
    ("change", "counter"),
    [
        (lambda vectorizer: vectorizer.set_params(ngram_range=[2, 2], lowercase=False, stop_words={"the"}), "engine"),
        (lambda vectorizer: vectorizer.set_params(stop_words=iter(["the"])), "scikit-learn"),
        (lambda vectorizer: vectorizer.set_params(strip_accents="all"), "error"),
        (lambda vectorizer: vectorizer.vocabulary_.update(film=0, great=0), "engine"),
        (lambda vectorizer: setattr(vectorizer, "vocabulary_", {"the film": 1, "film": np.int64(0)}), "engine"),
        (lambda vectorizer: setattr(vectorizer, "vocabulary_", defaultdict(int, film=1, the=0)), "scikit-learn"),
        (lambda vectorizer: vectorizer.set_params(max_features=5, tokenizer=str.split).fit(REVIEWS), "scikit-learn"),
    ],
)
def test_a_change_after_fitting(change, counter):
    def script(module):
        vectorizer = module.CountVectorizer(ngram_range=(1, 2)).fit(REVIEWS)
        vectorizer.transform(REVIEWS)
        change(vectorizer)
        return vectorizer.transform(REVIEWS), vectorizer.vocabulary_

    assert compare(script) == counter


@pytest.mark.parametrize("hook", ["_sort_features", "_limit_features"])
@pytest.mark.parametrize("max_features", [None, 50])
def test_the_result_does_not_depend_on_the_later_hooks(hook, max_features, monkeypatch):
    monkeypatch.delattr(ours.CountVectorizer, hook)
    monkeypatch.setattr(route, "_known_steps", [])
    route.with_known_steps(ours.CountVectorizer)

    def script(module):
        vectorizer = module.CountVectorizer(min_df=2, max_features=max_features)
        return vectorizer.fit_transform(REVIEWS).toarray(), vectorizer.get_feature_names_out().tolist()

    assert compare(script) == "engine"


@each_class
def test_the_estimator_looks_the_same(name):
    def looks(module):
        vectorizer = getattr(module, name)(ngram_range=(1, 2))
        public = [each for each in dir(vectorizer) if not each.startswith("_") and hasattr(vectorizer, each)]
        routing = str(vectorizer.get_metadata_routing())
        return repr(clone(vectorizer)), inspect.signature(type(vectorizer)), public, routing, get_tags(vectorizer)

    assert looks(ours) == looks(theirs)
    assert issubclass(getattr(ours, name), getattr(theirs, name))


@each_class
def test_a_pickle_and_threads(name):
    vectorizer = pickle.loads(pickle.dumps(getattr(ours, name)(ngram_range=(1, 2)).fit(ENOUGH_FOR_THE_ENGINE)))
    original = getattr(theirs, name)(ngram_range=(1, 2)).fit(ENOUGH_FOR_THE_ENGINE)
    batches = [ENOUGH_FOR_THE_ENGINE[start:] for start in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert described(list(pool.map(vectorizer.transform, batches))) == described(
            list(map(original.transform, batches))
        )


@pytest.mark.slow
def test_a_grid_search_of_columns_in_two_processes():
    table = pd.DataFrame({"text": ENOUGH_FOR_THE_ENGINE * 2})
    labels = LABELS * (len(table) // len(LABELS))

    def searched(module):
        columns = [("words", module.TfidfVectorizer(), "text"), ("counts", module.CountVectorizer(min_df=3), "text")]
        pipeline = make_pipeline(ColumnTransformer(columns), MultinomialNB())
        grid = {"columntransformer__words__ngram_range": [(1, 1), (1, 2)]}
        search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, scoring="neg_log_loss").fit(table, labels)
        return search.cv_results_["mean_test_score"].tolist(), search.best_estimator_[
            0
        ].get_feature_names_out().tolist()

    assert searched(ours) == searched(theirs)


def test_without_scikit_learn_only_this_module_fails():
    script = "import sys; sys.modules['sklearn'] = None; from textvec_cli import Vectorizer; import textvec_cli.sklearn"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert re.match(r"ImportError: textvec_cli.sklearn needs scikit-learn.* install", done.stderr.splitlines()[-1])

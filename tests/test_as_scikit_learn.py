"""`Vectorizer` stands in for scikit-learn's vectorizers, with only its own line changed."""

import doctest
import inspect
import pickle
import pydoc
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from scipy import sparse
from sklearn import exceptions
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.utils import estimator_checks, estimator_html_repr
from support import ROOT, SAMPLES, assert_same_matrix, sample_texts, textvec, write

import textvec_cli
from textvec_cli import TextvecError, TextvecWarning, Vectorizer
from textvec_cli.options.declare import names_of
from textvec_cli.options.vectorizing import MatrixOptions

TEXTS, LABELS = sample_texts(), ["neg"] * 50 + ["pos"] * 50
CONVENTIONS = """estimator_cloneable estimator_repr no_attributes_set_in_init parameters_default_constructible
    get_params_invariance set_params do_not_raise_errors_in_init_or_set_params valid_tag_types estimator_tags_renamed"""


@pytest.mark.parametrize("name", CONVENTIONS.split())
def test_scikit_learns_checks_that_need_no_numbers_as_input(name):
    if not hasattr(estimator_checks, f"check_{name}"):
        pytest.skip("this scikit-learn lacks the check")
    assert getattr(estimator_checks, f"check_{name}")("Vectorizer", Vectorizer()) is None


def test_the_signature_and_the_help_show_every_option():
    parameters, page = inspect.signature(Vectorizer).parameters, pydoc.render_doc(Vectorizer)
    assert list(parameters) == [*names_of(MatrixOptions), "jobs"]
    assert (parameters["lowercase"].default, parameters["lowercase"].annotation) == (True, bool)
    assert all(f"  {name}: " in page for name in parameters)
    assert doctest.testmod(sys.modules[Vectorizer.__module__]) == (0, 3)


def test_fitted_attributes():
    ours, theirs = Vectorizer(weight="tfidf", min_df=2).fit(TEXTS), TfidfVectorizer(min_df=2).fit(TEXTS)
    assert ours.vocabulary_ == theirs.vocabulary_
    assert ours.idf_ == pytest.approx(theirs.idf_)
    matrix = ours.transform([*TEXTS, ""])
    for given in (matrix, matrix.toarray(), matrix.tocoo()):
        assert list(map(list, ours.inverse_transform(given))) == list(map(list, theirs.inverse_transform(matrix)))
    assert not hasattr(Vectorizer().fit(TEXTS), "idf_")
    sequences = Vectorizer(sequence=4).fit(["aa bb"])
    assert sequences.inverse_transform(sequences.transform(["bb aa cc"]))[0].tolist() == ["bb", "aa", "[UNK]"]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_idf_has_the_dtype_of_the_matrix(dtype):
    ours, theirs = Vectorizer(weight="tfidf", dtype=dtype).fit(TEXTS), TfidfVectorizer(dtype=dtype).fit(TEXTS)
    assert ours.idf_.dtype == theirs.idf_.dtype == dtype
    assert ours.idf_ == pytest.approx(theirs.idf_)


def sparse_results():
    textvec("vectorize", SAMPLES / "reviews.jsonl", "-o", "m.npz")
    vectorizer = Vectorizer()
    results = [vectorizer.fit_transform(TEXTS), textvec_cli.load("m.npz").matrix]
    return results + [vectorizer.transform(texts) for texts in (TEXTS, iter(TEXTS), TEXTS[:1])]


@pytest.mark.parametrize("interface", ["spmatrix", "sparray"])
def test_the_sparse_class_is_scikit_learns(interface):
    if "sparse_interface" not in sklearn.get_config():
        pytest.skip("this scikit-learn has only matrices")
    with sklearn.config_context(sparse_interface=interface):
        theirs = CountVectorizer().fit_transform(TEXTS)
        for ours in sparse_results():
            assert type(ours) is type(theirs)
            assert vars(ours).keys() == vars(type(ours)(ours)).keys()
            ours.check_format()
            assert_same_matrix(pickle.loads(pickle.dumps(ours)), theirs[: ours.shape[0]])


def test_a_scipy_that_deprecates_matrices_has_nothing_to_warn_of(monkeypatch):
    def deprecated(*arguments, **keywords):
        raise DeprecationWarning("csr_matrix is being replaced by csr_array")

    monkeypatch.setattr(sparse.csr_matrix, "__init__", deprecated)
    results = sparse_results()
    assert set(map(type, results)) == {sparse.csr_matrix}
    assert len(Vectorizer().fit(TEXTS).inverse_transform(results[0])) == len(TEXTS)


def test_the_analyzer_needs_no_fit():
    options = {"ngram_range": (1, 2), "stop_words": ["the"]}
    ours, theirs = pickle.loads(pickle.dumps(Vectorizer(**options).build_analyzer())), CountVectorizer(**options)
    assert list(map(ours, TEXTS)) == list(map(theirs.build_analyzer(), TEXTS))


def test_an_attribute_counts_at_the_next_fit():
    vectorizer = Vectorizer().fit(TEXTS)
    vectorizer.min_df = 2
    assert vectorizer.vocabulary_ == CountVectorizer().fit(TEXTS).vocabulary_
    assert vectorizer.fit(TEXTS).vocabulary_ == CountVectorizer(min_df=2).fit(TEXTS).vocabulary_


@pytest.mark.parametrize("options", [{}, {"weight": "count"}, {"sublinear_tf": False}])
def test_a_copy_of_a_loaded_vectorizer_keeps_its_weights(options):
    Vectorizer(weight="tfidf", sublinear_tf=True).fit(TEXTS).save("v.json")
    loaded = Vectorizer.load("v.json", **options)
    theirs = CountVectorizer() if "weight" in options else TfidfVectorizer(**{"sublinear_tf": True} | options)
    for copy in (loaded, clone(loaded), Vectorizer(**loaded.get_params())):
        assert_same_matrix(copy.fit_transform(TEXTS), theirs.fit_transform(TEXTS), 1e-12)


def test_unfitted():
    for use in (lambda each: each.transform(["x"]), lambda each: each.vocabulary_, Vectorizer.get_feature_names_out):
        with pytest.raises(exceptions.NotFittedError) as caught:
            use(Vectorizer())
        assert isinstance(pickle.loads(pickle.dumps(caught.value)), TextvecError)
    program = (
        "import sys, textvec_cli; sys.modules['sklearn'] = None; assert not hasattr(textvec_cli.Vectorizer(), 'idf_')"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


COLUMNS = {
    "generator": iter,
    "tuple": tuple,
    "bytes": lambda texts: [text and text.encode() for text in texts],
    "numpy": lambda texts: np.array(texts, object),
    "numpy strings": lambda texts: np.array([text or "" for text in texts]),
    "pandas": lambda texts: pd.Series(texts, index=range(len(texts), 0, -1)),
    "pandas strings": lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
    "pandas categories": lambda texts: pd.Series(texts, dtype="category"),
    "pandas frame": lambda texts: pd.DataFrame({"text": texts}),
    "polars": pl.Series,
    "polars frame": lambda texts: pl.DataFrame({"text": texts}),
    "arrow": pa.array,
    "arrow chunks": lambda texts: pa.chunked_array([texts[:3], texts[3:]]),
    "arrow table": lambda texts: pa.table({"text": texts}),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_columns_of_texts(kind):
    vectorizer, expected = Vectorizer(), CountVectorizer().fit_transform([*TEXTS, ""])
    assert_same_matrix(vectorizer.fit_transform(COLUMNS[kind]([*TEXTS, None])), expected)
    assert_same_matrix(vectorizer.transform(COLUMNS[kind]([*TEXTS, None])), expected)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_a_table_is_not_taken_for_its_column_names(frame):
    with pytest.raises(TextvecError, match="one column"):
        Vectorizer().fit(frame({"text": ["aa"], "title": ["bb"]}))


def in_a_column_transformer(vectorizer):
    frame = pd.DataFrame({"text": TEXTS, "size": list(map(len, TEXTS))})
    columns = ColumnTransformer([("words", vectorizer, "text")], remainder="passthrough", sparse_threshold=0)
    assert "words" in estimator_html_repr(columns)
    return columns.fit_transform(frame).round(9).tolist(), columns.get_feature_names_out().tolist()


def in_a_search_on_two_processes(vectorizer):
    pipeline = make_pipeline(vectorizer, LogisticRegression())
    search = GridSearchCV(pipeline, {f"{pipeline.steps[0][0]}__min_df": [1, 0.03]}, n_jobs=2).fit(TEXTS, LABELS)
    joblib.dump(search.best_estimator_, "model.joblib")
    model = joblib.load("model.joblib")
    return model[:-1].get_feature_names_out()[model[-1].coef_[0].round(6).argsort(kind="stable")[-5:]].tolist()


def before_topic_models(vectorizer):
    models = make_union(NMF(3, random_state=0, max_iter=999), LatentDirichletAllocation(3, random_state=0))
    return make_pipeline(vectorizer, models).fit(TEXTS)[1].transformer_list[0][1].components_.round(4).tolist()


@pytest.mark.parametrize("recipe", [in_a_column_transformer, in_a_search_on_two_processes, before_topic_models])
def test_the_usual_recipes(recipe):
    options = {"stop_words": "english", "max_df": 0.9, "sublinear_tf": True}
    assert recipe(Vectorizer(weight="tfidf", **options)) == recipe(TfidfVectorizer(**options))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"analyzer": "char"}, "tokenizer='char'"),
        ({"vocabulary": ["a"]}, "Use vocab."),
        ({"use_idf": False}, "weight='count'"),
        ({"smooth_idf": False}, "idf='unsmoothed'"),
        ({"mindf": 2}, "Did you mean min_df?"),
        ({"strip_accents": "unicode"}, "Give True"),
        ({"tokenizer": str.split}, "tokenizer='whitespace'"),
        ({"min_df": 500}, "min_df=500"),
        ({"min_df": 1.5}, "min_df=1.5 is neither"),
        ({"ngram_range": (2, 1)}, "ngram_range=(2, 1) is out of range"),
        ({"weight": "tf"}, "weight='tf' is not known"),
        ({"oov_column": True, "weight": "tfidf"}, "oov_column has no effect with weight='tfidf'"),
        ({"stop_words": "klingon"}, "stop_words='klingon' is neither"),
        ({"token_pattern": "("}, "token_pattern='(' is not"),
        ({"token_pattern": "[0-9]{9}"}, "lowercase=False"),
        ({"sequence": 3, "ngram_range": (1, 2)}, "Leave out ngram_range."),
        ({"dictionary": ["a"]}, "dictionary=['a'] is not valid"),
        ({"phrases": [1]}, "phrases=[1] is not valid"),
        ({"vocab": 3}, "vocab=3 is not valid"),
    ],
)
def test_errors_name_pythons_keywords(options, message):
    with pytest.raises(TextvecError) as caught:
        Vectorizer(**options).fit(TEXTS)
    assert message in str(caught.value) and "--" not in str(caught.value)


def test_warnings_name_them_too():
    with pytest.warns(TextvecWarning, match="always_keep='cannot,never,no,nor,not'") as caught:
        Vectorizer(stop_words="english", ngram_range=(1, 2)).fit(TEXTS)
    assert caught[0].filename == __file__
    with pytest.raises(TextvecError, match="weight="):
        Vectorizer().use_idf = False


def test_check_gives_the_commands_report():
    batch, reference = SAMPLES / "new-reviews.jsonl", SAMPLES / "reviews.jsonl"
    report = textvec_cli.check(batch, against=reference, holdout=reference, max={"markup": 0})
    options = ("--against", reference, "--holdout", reference, "--max", "markup=0", "--json")
    expected = textvec("check", batch, *options, status=1).json
    assert [(rule.name, rule.status, rule.count) for rule in report.rules] == [
        (rule["name"], rule["status"], rule["count"]) for rule in expected["rules"]
    ]
    assert not report.passed and textvec_cli.check(str(reference), ignore="duplicate").passed
    with pytest.raises(TextvecError, match="takes the path"):
        textvec_cli.check([{"text": "a"}])
    with pytest.raises(TextvecError, match="new_only has no effect without against"):
        textvec_cli.check(reference, new_only=True)


@pytest.mark.slow
def test_mypy_finds_mistakes_in_a_users_script():
    lines = [
        "import textvec_cli",
        "fine = textvec_cli.Vectorizer(min_df=0.1, stop_words=['a'], norm=None, ngram_range=(1, 2)).fit(['a'])",
        "assert fine.vocabulary_['a'] or textvec_cli.check('a', holdout=['b'], text_field='c').passed",
        "textvec_cli.Vectorizer(mindf=2)",
        "textvec_cli.Vectorizer(lowercase='no')",
        "textvec_cli.Vectorizer.load('v.json', weight='tf')",
        "fine.min_dff = 2",
        "textvec_cli.check('a', agianst='b')",
    ]
    write("script.py", "\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "script.py"]
    done = subprocess.run(command, capture_output=True, text=True, env={"MYPYPATH": str(ROOT)})
    assert {line.split(":")[1] for line in done.stdout.splitlines() if ": error:" in line} == set("45678")

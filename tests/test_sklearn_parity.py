import pytest
from generated import corpora as generated_corpora
from hypothesis import given
from sklearn.feature_extraction.text import CountVectorizer
from support import REVIEWS, assert_same_matrix, folder_texts, of_texts, refusal, sample_texts

pytestmark = pytest.mark.filterwarnings("ignore:Your stop_words may be inconsistent")

PATTERNS = [r"\S+", r"(?u)\b\w+\b", r"(\w)\w", r"[a-z']+|[.:]", r"[^\s,]+", r"^\w+|\w(?=\s)|(?<!\w)\d"]
WORDS = [(["--tokenizer", "sklearn"], {}), *((["--token-pattern", each], {"token_pattern": each}) for each in PATTERNS)]
CHARACTERS = [(["--tokenizer", name], {"analyzer": name}) for name in ("char", "char_wb")]
ENGLISH = (["--stop-words", "english"], {"stop_words": "english"})
CASES = [
    *WORDS,
    *CHARACTERS,
    *((flags + ENGLISH[0], options | ENGLISH[1]) for flags, options in (WORDS[0], WORDS[1])),
    (["--token-pattern", "[a-z]{4}", *ENGLISH[0]], {"token_pattern": "[a-z]{4}"} | ENGLISH[1]),
    (["--tokenizer", "sklearn", "--no-lowercase"], {"lowercase": False}),
]
each_case = pytest.mark.parametrize(("flags", "options"), CASES, ids=[" ".join(flags[1:]) for flags, _ in CASES])
each_range = pytest.mark.parametrize("ngram_range", [(1, 1), (1, 3), (3, 4)], ids=str)


def assert_equal_to_sklearn(texts, flags, options, ngram_range=(1, 1)):
    reference = CountVectorizer(**options, ngram_range=ngram_range)
    expected = reference.fit_transform(texts)
    saved = of_texts(texts, *flags, "--ngram-range", *ngram_range)
    assert saved.terms == reference.get_feature_names_out().tolist()
    assert_same_matrix(saved.matrix, expected)


@each_case
@each_range
@given(texts=generated_corpora)
@pytest.mark.slow
def test_on_generated_text(flags, options, ngram_range, texts):
    assert_equal_to_sklearn([*texts, "plain, simple words, come, right"], flags, options, ngram_range)


@each_case
@each_range
def test_on_real_text_in_many_scripts(corpora, flags, options, ngram_range):
    texts = [text[:400] for text in folder_texts(corpora / "small/udhr")]
    assert_equal_to_sklearn(texts, flags, options, ngram_range)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        (["--min-df", "5"], {"min_df": 5}),
        (["--min-df", "0.03", "--max-df", "0.5"], {"min_df": 0.03, "max_df": 0.5}),
        (["--max-df", "3"], {"max_df": 3}),
        (["--min-length", "1"], {"token_pattern": r"\w+"}),
        (["--binary"], {"binary": True}),
        ENGLISH,
    ],
)
def test_the_default_tokenizer_on_english(flags, options):
    assert_equal_to_sklearn(sample_texts(), flags, options, (1, 2))


def test_a_pattern_may_match_spaces_but_then_not_make_n_grams():
    assert_equal_to_sklearn(sample_texts(), ["--token-pattern", "[^,.]+"], {"token_pattern": "[^,.]+"})
    assert "token with a space" in refusal("vocab", REVIEWS, "--token-pattern", "[^,.]+", "--ngram-range", 1, 2)


def test_max_features_outside_the_tied_group():
    reference = CountVectorizer(max_features=50)
    totals = reference.fit_transform(sample_texts()).sum(axis=0).A1
    saved = of_texts(sample_texts(), "--max-features", 50)
    assert sorted(saved.vocabulary["tf"]) == sorted(totals)
    assert set(reference.get_feature_names_out()[totals > totals.min()]) <= set(saved.terms)


def test_strip_accents_on_european_text():
    texts = ["Ça résumé Ærø ﬁne naïve Ελλάδα ёлка", "re\u0301sume\u0301 ＡＢ ñandú"]
    for tokenizer in ("word", "sklearn"):
        reference = CountVectorizer(strip_accents="unicode").fit(texts)
        expected = {term.lower() for term in reference.vocabulary_}
        assert set(of_texts(texts, "--tokenizer", tokenizer, "--strip-accents").terms) == expected

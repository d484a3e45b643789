import pytest
from generated import plain_corpora
from hypothesis import given
from hypothesis import strategies as st
from support import REVIEWS, Saved, jsonl, of_texts, refusal, sample_texts, textvec, vectorized, vocab_of, write

TEXTS = ["aa aa aa aa aa aa bb cc", "bb cc dd dd dd ee ee ee", "bb ff", "bb cc"]
STATISTICS = ("terms", "df", "tf", "share_sum", "first_seen", "documents", "tokens")
COLUMN_RULES = [
    *("--min-df 2", "--max-df 70%", "--min-tf 3", "--max-sparsity 0.6", "--drop-pattern c.*", "--drop-top 1"),
    *("--max-features 4", "--max-features elbow --rank-by mean-share"),
]
WORD_RULES = ["--min-length 3", "--max-length 4", "--stop-words english", "--drop dog,42", "--always-keep not,bird"]


def some_of(options):
    return st.lists(st.sampled_from(options), unique=True, max_size=4).map(lambda chosen: " ".join(chosen).split())


@pytest.mark.parametrize(
    ("options", "terms"),
    [
        ("--min-df 3", "bb cc"),
        ("--min-df 75%", "bb cc"),
        ("--min-df 1.0", "bb"),
        ("--max-df 1", "aa dd ee ff"),
        ("--max-sparsity 0.25", "bb"),
        ("--min-tf 4", "aa bb"),
        ("--drop-pattern a|[b-e]+", "aa ff"),
        ("--drop-top 1", "bb cc dd ee ff"),
        ("--drop-top 2 --rank-by df", "aa dd ee ff"),
        ("--max-features 2 --rank-by mean-share", "aa bb"),
        ("--drop-top 1 --max-features 2", "bb cc"),
        ("--max-features 2 --always-keep FF", "aa ff"),
        ("--min-df 4 --drop-top 1 --always-keep bb,dd", "bb dd"),
        ("--only list.txt", "aa ff"),
        ("--order frequency", "aa bb cc dd ee ff"),
    ],
)
def test_each_column_rule(options, terms):
    write("list.txt", "FF\naa\nzz\n")
    assert vocab_of(TEXTS, *options.split())["terms"] == terms.split()


def test_the_funnel_is_saved_without_the_rare_terms():
    result = textvec("vocab", "-", "--min-df", "50%", "--max-df", 3, stdin=jsonl(TEXTS))
    assert result.json["filters"] == [
        {"rule": "min-df", "value": "50%", "cutoff": 2, "dropped": 4},
        {"rule": "max-df", "value": "3", "cutoff": 3, "dropped": 1, "terms": ["bb"]},
    ]
    assert '"dd"' not in result.out
    assert "--min-df 50% (df >= 2)  4 terms, leaving 2" in result.err


def test_only_keeps_one_letter_words_and_n_grams():
    write("list.txt", "I\nNew York\n")
    assert vocab_of(["I like New York"], "--only", "list.txt", "--ngram-range", 1, 2)["terms"] == ["i", "new york"]


def test_the_elbow_of_a_pure_zipf_curve_is_the_root_of_its_size():
    text = " ".join(f"w{rank} " * (40_000 // rank) for rank in range(1, 101))
    assert len(vocab_of([text], "--max-features", "elbow")["terms"]) == 10


@given(texts=plain_corpora, options=some_of(COLUMN_RULES + WORD_RULES), order=st.sampled_from(["alpha", "frequency"]))
def test_filter_after_vocab_equals_vocab_with_the_rules(texts, options, order):
    corpus = jsonl([*texts, "not bird"])
    direct = textvec("vocab", "-", "--order", order, *options, stdin=corpus, status=None)
    piped = textvec(
        "filter", "-", *options, stdin=textvec("vocab", "-", "--order", order, stdin=corpus).data, status=direct.status
    )
    if direct.status == 0:
        assert [piped.json.get(key) for key in STATISTICS] == [direct.json.get(key) for key in STATISTICS]


@given(texts=plain_corpora, options=some_of(COLUMN_RULES + WORD_RULES), oov=st.sampled_from([[], ["--oov-column"]]))
def test_filter_on_a_matrix_equals_vectorize_with_the_rules(texts, options, oov):
    corpus = jsonl([*texts, "not bird"])
    direct = textvec("vectorize", "-", "-o", "-", *oov, *options, stdin=corpus, status=None)
    piped = textvec("filter", "-", *options, stdin=vectorized("-", *oov, stdin=corpus).data, status=direct.status)
    if direct.status == 0:
        ours, theirs = Saved(piped.data), Saved(direct.data)
        assert (ours.terms, ours.dense) == (theirs.terms, theirs.dense)
        assert ours.members["unknown"].tolist() == theirs.members["unknown"].tolist()
        assert ours.header["eligible_words"] == theirs.header["eligible_words"]


@given(
    texts=plain_corpora,
    options=some_of([*COLUMN_RULES, *WORD_RULES, "--ngram-range 1 2", "--stem english"]),
    weight=st.sampled_from(["count", "relative", "tfidf", "bm25"]),
)
def test_vectorize_equals_vocab_piped_into_vectorize(texts, options, weight):
    write("c.jsonl", jsonl([*texts, "not bird"]))
    vocabulary = textvec("vocab", "c.jsonl", *options, status=None)
    direct = textvec("vectorize", "c.jsonl", *options, "--weight", weight, "-o", "-", status=vocabulary.status)
    if direct.status == 0:
        assert vectorized("c.jsonl", "--vocab", "-", "--weight", weight, stdin=vocabulary.data).data == direct.data


def test_train_and_test_keep_the_same_columns():
    textvec("vectorize", REVIEWS / "pos", "-o", "train.npz")
    textvec("vectorize", REVIEWS / "neg", "--vocab", "train.npz", "-o", "test.npz")
    train, test = (Saved(textvec("filter", f"{name}.npz", "--min-df", 5).data) for name in ("train", "test"))
    assert train.terms == test.terms
    assert test.dense == vectorized(REVIEWS / "neg", "--vocab", "-", stdin=train.data).dense


def test_a_late_word_rule_drops_every_term_with_the_word_and_leaves_the_analyzer():
    before = textvec("vocab", "-", "--ngram-range", 1, 2, stdin=jsonl(["aa the bb cc"]))
    after = textvec("filter", "-", "--drop", "The", stdin=before.data).json
    assert after["terms"] == ["aa", "bb", "bb cc", "cc"]
    assert after["analyzer"] == before.json["analyzer"]


def test_listed_words_are_not_unknown():
    write("v.json", textvec("filter", "-", "--stop-words", "english", stdin=textvec("vocab", REVIEWS).data).data)
    assert of_texts(["the whereupon film zzz a"], "--vocab", "v.json").members["unknown"].tolist() == [1]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("--min-df 5", "--min-df 2", "looser than --min-df 5"),
        ("--min-df 5", "--max-sparsity 0.99", "looser than --min-df 5"),
        ("--max-features 10", "--max-features 20", "looser"),
        ("", "--min-length 1", "looser than --min-length 2"),
        ("--stem english", "--stop-words english", "these terms are stems"),
        ("--tokenizer char", "--drop a", "these terms are characters"),
        ("", "--min-df 9 --max-df 8", "Lower the first or raise the second"),
        ("", "--min-df 1.5", "neither a count nor a share"),
        ("", "--max-features 0", "Give 1 or more, or elbow"),
        ("", "--drop-pattern [", "not a regular expression"),
        ("", "--rank-by df", "--rank-by has no effect"),
        ("", "--max-features 1 --always-keep film,movie", "Raise it to 2"),
    ],
)
def test_filter_refuses(first, second, message):
    assert message in refusal("filter", "-", *second.split(), stdin=textvec("vocab", REVIEWS, *first.split()).data)


@pytest.mark.parametrize(
    "rule", ["--min-df 100", "--min-tf 9999", "--max-sparsity 0.01", "--drop-top 9999", "--max-df 0.0"]
)
def test_when_nothing_is_left_the_suggested_value_keeps_some(rule):
    message = refusal("vocab", "-", *rule.split(), stdin=jsonl(sample_texts()))
    assert f"{rule} took the last" in message
    assert vocab_of(sample_texts(), *message.partition(" would keep")[0].split()[-2:])["terms"]


@given(
    parts=st.lists(plain_corpora, min_size=1, max_size=3),
    options=some_of([*WORD_RULES, "--order frequency", "--ngram-range 1 2"]),
)
def test_merge_gives_the_bytes_of_one_run(parts, options):
    corpora = [write(f"{number}.jsonl", jsonl([*texts, "bird"])) for number, texts in enumerate(parts)]
    vocabularies = [write(f"{corpus.stem}.json", textvec("vocab", corpus, *options).data) for corpus in corpora]
    for rules in ([], ["--max-features", 3]):
        assert (
            textvec("vocab", "--merge", *vocabularies, *rules).data == textvec("vocab", *corpora, *options, *rules).data
        )


@pytest.mark.parametrize(("options", "message"), [("--stem english", "differ in stem"), ("--min-df 2", "--min-df 2")])
def test_merge_refuses_parts_that_do_not_add_up(options, message):
    textvec("vocab", REVIEWS / "pos", "-o", "a.json")
    textvec("vocab", REVIEWS / "neg", "-o", "b.json", *options.split())
    assert message in refusal("vocab", "--merge", "a.json", "b.json")

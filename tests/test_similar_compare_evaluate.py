import sys

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import zscore
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import NearestNeighbors
from support import REVIEWS, Saved, jsonl, refusal, sample_texts, textvec

TEXTS = sample_texts()


def made(name, texts, *options):
    textvec("vectorize", "-", "-o", name, *options, stdin=jsonl(texts))
    return name


def neighbours(*arguments):
    return textvec("similar", *arguments, "--json").json["neighbours"]


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("weight", ["count", "tfidf"])
def test_neighbours_equal_scikit_learns(metric, weight):
    matrix = Saved(made("m.npz", TEXTS, "--weight", weight)).matrix
    distances, rows = NearestNeighbors(metric=metric, algorithm="brute").fit(matrix).kneighbors(matrix[7], 100)
    expected = dict(zip(rows[0], 1 - distances[0] if metric == "cosine" else distances[0], strict=True))
    by_id = neighbours("m.npz", "--doc", "stdin:8", "--metric", metric)
    assert [each["score"] for each in by_id] == pytest.approx(list(expected.values())[1:11])
    assert [each["score"] for each in by_id] == pytest.approx([expected[each["row"]] for each in by_id])
    itself, *others = neighbours("m.npz", "--text", TEXTS[7], "--metric", metric, "--top", 11)
    assert (itself["row"], [each["row"] for each in others]) == (7, [each["row"] for each in by_id])


def test_delta_is_the_mean_gap_between_z_scores():
    saved = Saved(made("m.npz", TEXTS, "--max-features", 30))
    z = zscore(np.array(saved.dense) / saved.members["lengths"][:, None], ddof=1)
    expected = np.sort(np.abs(z - z[0]).mean(axis=1))[1:11]
    assert [each["score"] for each in neighbours("m.npz", "--doc", "stdin:1", "--metric", "delta")] == pytest.approx(
        expected
    )


@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.9, 1])
def test_pairs_equal_brute_force(threshold, monkeypatch):
    monkeypatch.setattr("textvec_cli.analysis.pairs._PRODUCTS_AT_A_TIME", 500)
    saved = Saved(made("m.npz", [*TEXTS, TEXTS[3], TEXTS[4] + " Truly.", "", ""], "--weight", "tfidf"))
    cosines = np.triu(cosine_similarity(saved.matrix), 1)
    expected = {(saved.ids[i], saved.ids[j]): cosines[i, j] for i, j in np.argwhere(cosines >= threshold - 1e-9)}
    pairs = textvec("similar", "m.npz", "--pairs", threshold, "--json").json["pairs"]
    assert {(pair["first"], pair["second"]): pair["cosine"] for pair in pairs} == pytest.approx(expected)
    assert textvec("similar", "m.npz", "--pairs", threshold, "--top", 2, "--json").json["pairs"] == pairs[:2]


def test_pairs_on_raw_counts_warn():
    assert "--weight tfidf" in textvec("similar", made("m.npz", TEXTS), "--pairs", 0.9).err


def compared(*arguments, status=0):
    return textvec("compare", *arguments, "--json", status=status).json


@pytest.mark.parametrize("suffix", [".npz", ".vocab.json"])
def test_comparison_by_hand(suffix):
    made("a.npz", ["aa aa aa bb", "gone"])
    made("b.npz", ["aa bb bb new"])
    report = compared(f"a{suffix}", f"b{suffix}")
    assert (report["gained"]["most_frequent"], report["lost"]["most_frequent"], report["unknown_rate"]) == (
        ["new"],
        ["gone"],
        0.25,
    )
    assert report["drift"]["divergence"] == pytest.approx(jensenshannon([3, 1, 1, 0], [1, 2, 0, 1], base=2) ** 2)
    assert (report["moved"][0]["term"], report["moved"][0]["log_likelihood"]) == (
        "new",
        pytest.approx(2 * np.log(9 / 4)),
    )
    assert compared(f"a{suffix}", f"b{suffix}") == report


def test_b_may_have_its_own_vocabulary_or_that_of_a():
    made("a.npz", TEXTS[:70], "--min-df", 2)
    own, reused = (
        compared("a.npz", made("own.npz", TEXTS[70:])),
        compared("a.npz", made("b.npz", TEXTS[70:], "--vocab", "a.npz")),
    )
    assert own["unknown_rate"] == reused["unknown_rate"]
    assert own["drift"] == pytest.approx(reused["drift"], abs=0.005)  # its own tells a few more words apart


def test_a_small_batch_is_not_drift_and_a_bad_one_cannot_hide():
    made("a.npz", TEXTS[5:])
    small = compared("a.npz", made("b.npz", TEXTS[:5]), "--max-drift", 0.1)
    assert small["drift"]["divergence"] > 0.3
    made("grown.npz", TEXTS[5:] + [f"error {number} disk quota exceeded on volume" for number in range(10)])
    assert compared("a.npz", "grown.npz", "--max-drift", 0.1)["passed"]
    report = compared("a.npz", "grown.npz", "--max-drift", 0.1, "--max-oov", "50%", "--new-only", status=1)
    assert (report["documents"], [check["passed"] for check in report["checks"]]) == ([95, 10], [False, False])


def test_overlap_goes_by_text_not_by_row():
    made("a.npz", ["aa bb", "aa cc", ""], "--min-df", 2, "--weight", "tfidf")
    made("b.npz", ["aa dd", "", "aa cc"], "--vocab", "a.npz")
    assert compared("a.npz", "b.npz", "--max-overlap", 0, status=1)["overlap"] == {
        "texts": 1,
        "rows": 3,
        "examples": [["stdin:3", "stdin:2"]],
    }


def test_a_test_set_is_scored_as_scikit_learn_scores_it():
    textvec("vectorize", REVIEWS, "--part", "0..70", "--weight", "tfidf", "-o", "train.npz")
    textvec("vectorize", REVIEWS, "--part", "70..100", "--vocab", "train.npz", "-o", "test.npz")
    train, test = Saved("train.npz"), Saved("test.npz")
    predicted = LogisticRegression().fit(train.matrix, train.labels).predict(test.matrix)
    report = textvec("evaluate", "train.npz", "--test", "test.npz", "--json").json
    assert report["scores"][0]["accuracy"] == np.mean(predicted == test.labels)
    assert report["scores"][0]["macro_f1"] == f1_score(test.labels, predicted, average="macro")
    assert report["majority_accuracy"] == test.labels.count(max(train.labels, key=train.labels.count)) / len(
        test.labels
    )


def test_matrices_share_their_folds():
    for name, options in (("a", []), ("same", ["--order", "frequency"]), ("poor", ["--max-features", 1])):
        textvec("vectorize", REVIEWS, "--stop-words", "english", *options, "-o", f"{name}.npz")
    first, same, poor = textvec("evaluate", "a.npz", "same.npz", "poor.npz", "--json").json["scores"]
    assert same["accuracies"] == first["accuracies"]
    assert first["spread"] == pytest.approx(np.std(first["accuracies"], ddof=1))
    assert (same["within_spread"], poor["within_spread"], poor["columns"]) == (True, False, 1)
    text = textvec("evaluate", "a.npz", "same.npz").out
    assert "within the spread" in text
    assert "--part" in text


def test_duplicates_stay_in_one_fold():
    """Each text is its own word, so only a leaked copy could beat a coin."""
    records = [{"text": f"w{number}", "label": number % 2} for number in range(40)] * 5
    assert textvec("evaluate", made("m.npz", records), "--json").json["scores"][0]["accuracy"] == 0.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compare plain.npz stemmed.npz", "differ in stem"),
        ("compare plain.vocab.json plain.npz --max-overlap 0", "has no texts"),
        ("compare tfidf.npz reused.npz --max-drift 0.1", "--weight count"),
        ("similar plain.npz --doc nobody", "Ids look like this"),
        ("similar plain.npz --text zzz", "none of the matrix's terms"),
        ("similar plain.npz", "--doc ID"),
        ("similar tfidf.npz --doc stdin:1 --metric delta", "--weight count"),
        ("similar plain.vocab.json --pairs 0.9", "a matrix is needed"),
        ("evaluate plain.npz", "--label-field"),
        ("evaluate one.npz", "one class"),
        ("evaluate two.npz", "fewer --folds"),
        ("evaluate two.npz one.npz", "different texts or labels"),
        ("evaluate two.npz --test one.npz", "--vocab two.npz"),
    ],
)
def test_bad_input_gets_the_remedy(arguments, message):
    made("plain.npz", TEXTS[:5])
    made("stemmed.npz", TEXTS[:5], "--stem", "english")
    made("reused.npz", TEXTS[5:9], "--vocab", made("tfidf.npz", TEXTS[:5], "--weight", "tfidf"))
    made("one.npz", [{"text": "aa", "label": "x"}])
    made("two.npz", [{"text": "aa", "label": "x"}, {"text": "bb", "label": "y"}])
    assert message in refusal(*arguments.split())


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert "pip install '.[evaluate]'" in refusal("evaluate", made("m.npz", TEXTS))


@pytest.mark.parametrize("suffix", [".npz", ".vocab.json"])
def test_filtering_both_sides_neither_hides_drift_nor_makes_it(suffix):
    for name, texts in {"a": TEXTS[::2], "b": TEXTS[1::2], "other": [text[::-1] for text in TEXTS]}.items():
        made(f"{name}.npz", texts, "--min-df", 2)
    assert compared(f"a{suffix}", f"b{suffix}")["drift"]["excess"] < 0.02
    assert compared(f"a{suffix}", f"other{suffix}")["drift"]["excess"] > 0.2


def test_a_stop_list_counts_the_same_from_vocab_or_from_filter():
    for name, texts in {"a": TEXTS[:50], "b": TEXTS[50:]}.items():
        textvec("vocab", "-", "--stop-words", "english", "-o", f"{name}.json", stdin=jsonl(texts))
        whole = textvec("vocab", "-", stdin=jsonl(texts)).data
        textvec("filter", "-", "--stop-words", "english", "-o", f"{name}-late.json", stdin=whole)
    assert compared("a-late.json", "b-late.json") == compared("a.json", "b.json")


def test_a_reused_vocabulary_is_not_taken_for_the_rows_own():
    made("a.npz", ["aa bb cc", "aa bb dd"], "--weight", "tfidf")
    made("b.npz", ["dd dd dd"] * 2, "--vocab", "a.npz")
    assert compared("a.npz", "b.npz")["drift"] is None
    assert "Give its corpus" in refusal("zipf", "b.npz")
    made("counts.npz", ["dd dd dd"] * 2, "--vocab", "a.npz", "--weight", "count")
    assert compared("a.npz", "counts.npz")["lost"]["most_frequent"] == ["aa", "bb", "cc"]


def test_without_single_words_no_word_is_unknown_and_no_check_pretends():
    made("a.npz", TEXTS, "--ngram-range", 2, 2)
    for command in (["compare", "a.npz", "a.npz"], ["inspect", "a.npz"]):
        assert "--ngram-range 1 N" in refusal(*command, "--max-oov", "1%")


def test_unknown_words_do_not_make_texts_alike():
    made("m.npz", ["aa bb", "aa bb", "one two", "uno dos"], "--min-df", 2, "--oov-column")
    assert textvec("similar", "m.npz", "--pairs", 0.9, "--json").json["found"] == 1
    assert "none of the matrix's terms" in refusal("similar", "m.npz", "--text", "tres")

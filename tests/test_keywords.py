"""`keywords` beside SciPy, scikit-learn and values worked by hand."""

import json
import tracemalloc
from math import log, sqrt
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import chi2
from support import REVIEWS, Saved, jsonl, refusal, sample_texts, textvec, tiny_limits, vectorized, write


def labelled(**texts):
    return write("c.jsonl", jsonl({"text": text, "label": label} for label in texts for text in texts[label]))


def keywords(*arguments):
    return json.loads(textvec("keywords", *arguments, "--json").out, parse_constant=pytest.fail)


def scores(report):
    return {group["name"]: {each["term"]: each["score"] for each in group["terms"]} for group in report["groups"]}


def expected_scores(method, counts, lengths, inside):
    ours, theirs = counts[inside].sum(0), counts[~inside].sum(0)
    words = np.array([lengths[inside].sum(), lengths[~inside].sum()])
    has_higher_rate = ours * words[1] > theirs * words[0]
    if method == "welch":
        sides = []
        for side in (inside & (lengths > 0), ~inside & (lengths > 0)):
            shares = counts[side] / lengths[side, None]
            variance = np.maximum(shares.var(0, ddof=1), shares.mean(0) * np.mean(1 / lengths[side]))
            sides += shares.mean(0), np.sqrt(variance), side.sum()
        return stats.ttest_ind_from_stats(*sides, equal_var=False).statistic
    if method == "chi2":
        return chi2(counts, inside)[0] * has_higher_rate * (ours * (~inside).sum() > theirs * inside.sum())
    expected = np.outer(words / words.sum(), ours + theirs)
    return stats.power_divergence([ours, theirs], expected, lambda_="log-likelihood").statistic * has_higher_rate


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("method", ["welch", "log-likelihood", "chi2"])
@pytest.mark.parametrize("sorting_costs", [0, 10**6])
def test_scores_equal_scipys_and_scikit_learns(method, sorting_costs):
    texts = ["", *sample_texts()]
    shelves = np.array([("x", "y", "x", "z", None)[number % 5] for number in range(len(texts))])
    write("c.jsonl", jsonl({"text": text, "shelf": shelf} for text, shelf in zip(texts, shelves, strict=True)))
    with mock.patch.multiple("textvec_cli.tasks.keywords", _SORTING_COSTS=sorting_costs, _ELEMENTS_AT_A_TIME=50):
        report = keywords("c.jsonl", "--by", "shelf", "--min-df", 3, "--method", method, "--top", 1000)
    saved, has_shelf = vectorized("c.jsonl", "--min-df", 3), shelves.astype(bool)
    counts, lengths = saved.matrix.toarray()[has_shelf], saved.members["lengths"][has_shelf].astype(int)
    assert (report["documents"], report["without_value"], list(scores(report))) == (81, 20, ["x", "y", "z"])
    for name, found in scores(report).items():
        expected = expected_scores(method, counts, lengths, shelves[has_shelf] == name)
        assert found == pytest.approx({term: s for term, s in zip(saved.terms, expected, strict=True) if s > 1e-9})
        assert (np.diff(list(found.values())) < 1e-8).all()
    assert "20 documents with no shelf" in textvec("keywords", "c.jsonl", "--by", "shelf").out


def test_a_worked_example():
    corpus = labelled(cats=["purr purr a nap", "purr"], dogs=["woof nap purr nap woof woof woof woof woof woof"])
    cats, _ = keywords(corpus, "--method", "log-likelihood")["groups"]
    assert (cats["documents"], cats["words"]) == (2, 5)  # "a" has no column, and is a word all the same
    score = 2 * (3 * log(3 / (4 / 3)) + log(1 / (8 / 3)))
    ours = {"term": "purr", "score": score, "count": 3, "rate": 600_000, "documents": 2, "log_ratio": log(6, 2)}
    assert cats["terms"] == [pytest.approx(ours | {"rest_count": 1, "rest_rate": 100_000, "rest_documents": 1})]


def test_a_matrix_gives_what_its_corpus_does():
    textvec("vectorize", REVIEWS, "--min-df", 2, "--oov-column", "-o", "m.npz")
    with tiny_limits(512):
        assert keywords(REVIEWS, "--min-df", 2) == keywords("m.npz")


def test_top_cuts_the_whole_ranking():
    for few, all_of_them in zip(*(keywords(REVIEWS, "--top", top)["groups"] for top in (37, 999)), strict=True):
        assert few["terms"] == all_of_them["terms"][:37]


def of_100_words(**counts):
    words = [word for word, count in counts.items() for _ in range(count)]
    return " ".join(words + ["the"] * (100 - len(words)))


def test_a_rare_word_does_not_win_because_two_texts_agree():
    corpus = labelled(a=[of_100_words(tax=20, rare=1), of_100_words(tax=40, rare=1)], b=[of_100_words()] * 2)
    found = scores(keywords(corpus))["a"]
    assert list(found) == ["tax", "rare"]
    assert found == pytest.approx({"tax": 0.3 / sqrt(0.02 / 2), "rare": 0.01 / sqrt(0.01 / 100 / 2)})


def test_the_rest_has_the_variance_of_sampling_too():
    corpus = labelled(a=[of_100_words(tax=9)] * 2, b=[of_100_words(tax=4)] * 3)
    assert scores(keywords(corpus))["a"] == pytest.approx({"tax": 0.05 / sqrt(0.09 / 100 / 2 + 0.04 / 100 / 3)})


def test_empty_documents_change_no_score_of_welchs():
    texts = {"a": ["aa bb cc", "aa aa cc", "aa cc"], "b": ["bb cc", "bb bb cc dd"]}
    expected = scores(keywords(labelled(**texts)))
    done = textvec("keywords", labelled(a=[*texts["a"], *[""] * 20], b=[*texts["b"], "?"], c=["", ""]), "--json")
    assert scores(done.json) == {"c": {}} | {name: pytest.approx(terms) for name, terms in expected.items()}
    assert [group["documents"] for group in done.json["groups"]] == [23, 3, 2]


@pytest.mark.parametrize("method", ["welch", "log-likelihood", "chi2"])
def test_a_side_may_have_one_document_with_words_or_none(method):
    done = textvec("keywords", labelled(a=["aa", ""], b=["bb", ""], c=["", ""]), "--method", method, "--json")
    assert ([list(terms) for terms in scores(done.json).values()], done.err) == ([["aa"], ["bb"], []], "")
    assert textvec("keywords", labelled(a=["aa", "aa"], b=["", ""]), "--method", method).err == ""


def test_groups_that_are_alike_have_no_keywords():
    corpus = labelled(a=["aa bb cc", "aa"], b=["aa", "aa bb cc"])
    assert textvec("keywords", corpus, "--plot", "bars.svg").out.count("No term is commoner") == 2


def test_welch_skips_a_group_of_one_and_still_counts_it_in_the_rest():
    done = textvec("keywords", labelled(many=["aa bb", "aa"], lone=["cc aa"], more=["bb", "bb cc"]), "--json")
    assert (done.json["skipped"], list(scores(done.json))) == (["lone"], ["many", "more"])
    assert done.json["groups"][0]["terms"][0]["rest_documents"] == 1
    assert "lone" in done.err
    assert "--method log-likelihood" in done.err
    assert "--method log-likelihood" in refusal("keywords", labelled(many=["aa bb", "aa"], lone=["cc"]))


def test_the_list_is_one_for_only():
    report = keywords(REVIEWS, "--ngram-range", 1, 2, "-o", "key.txt")
    textvec("vectorize", REVIEWS, "--ngram-range", 1, 2, "--only", "key.txt", "-o", "m.npz")
    assert set(Saved("m.npz").terms) == {term for terms in scores(report).values() for term in terms}
    assert textvec("keywords", REVIEWS, "--ngram-range", 1, 2, "-o", "-").data == Path("key.txt").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("one.jsonl", "only one: a"),
        ("none.jsonl", "no document has one"),
        ("tfidf.npz", "--weight count"),
        ("c.vocab.json", "is a vocabulary"),
        ("c.npz --min-df 2", "counted already"),
        ("c.npz --by colour", "colour"),
        ("c.jsonl --by colour", "colour"),
        ("c.jsonl -o c.jsonl", "is an input"),
        ("c.npz -o c.npz", "is an input"),
        ("c.npz -o - --json", "standard output"),
        ("c.npz --plot bars.gif", ".png, .svg or .pdf"),
        ("c.npz --plot a.png -o a.png", "a file of its own"),
    ],
)
def test_refusals(arguments, message):
    textvec("vectorize", labelled(a=["aa bb", "aa"], b=["bb", "bb cc"]))
    textvec("vectorize", "c.npz", "--weight", "tfidf", "-o", "tfidf.npz")
    write("one.jsonl", jsonl([{"text": "aa", "label": "a"}] * 2))
    write("none.jsonl", jsonl(["aa", "bb"]))
    assert message in refusal("keywords", *arguments.split())


@pytest.mark.parametrize("arguments", ["keywords c.npz --top 1", "similar c.npz --text w5x1 --by label --metric delta"])
@pytest.mark.slow
def test_many_groups_and_terms_stay_sparse(arguments):
    groups = {f"g{group}": [" ".join(f"w{group}x{word}" for word in range(40)), "the"] for group in range(1000)}
    textvec("vectorize", labelled(**groups))
    tracemalloc.start()
    try:
        textvec(*arguments.split())
        assert tracemalloc.get_traced_memory()[1] < 1000 * 40_000  # a byte for each group and term
    finally:
        tracemalloc.stop()

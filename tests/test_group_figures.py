"""Keywords and authorship on the corpora that docs/benchmarks.md credits."""

import pytest
from support import Saved, textvec


def first_three(group):
    return [(each["term"], round(each["score"], 2)) for each in group["terms"][:3]]


@pytest.mark.parametrize(
    ("method", "bad", "worst"),
    [("welch", 37.59, 35.26), ("chi2", 3242.81, 1816.01), ("log-likelihood", 3581.21, 2152.49)],
)
def test_keywords_of_bad_reviews(corpora, method, bad, worst):
    group = textvec("keywords", corpora / "aclImdb/train", "--min-df", 5, "--method", method, "--json").json["groups"][
        0
    ]
    scores = {each["term"]: round(each["score"], 2) for each in group["terms"]}
    assert (group["name"], scores["bad"], scores["worst"]) == ("neg", bad, worst)


def test_the_first_keywords_of_bad_reviews(corpora):
    negative, _ = textvec("keywords", corpora / "aclImdb/train", "--min-df", 5, "--json").json["groups"]
    assert first_three(negative) == [("bad", 37.59), ("worst", 35.26), ("waste", 27.03)]


def test_keywords_of_austens_three_novels(corpora):
    arguments = [corpora / "novels150", "--labels", corpora / "small/novels150.metadata.csv", "--by", "author"]
    [austen] = [
        group for group in textvec("keywords", *arguments, "--json").json["groups"] if "Austen" in group["name"]
    ]
    assert first_three(austen) == [("such", 17.68), ("to", 12.72), ("herself", 12.45)]


def test_keywords_of_novels_by_women(corpora):
    arguments = [corpora / "novels150", "--labels", corpora / "small/novels150.metadata.csv", "--by", "gender"]
    group = textvec("keywords", *arguments, "--json").json["groups"][0]
    scores = {each["term"]: round(each["score"], 4) for each in group["terms"]}
    assert (group["name"], group["documents"], scores["her"]) == ("female", 69, 9.0787)


def test_madison_wrote_the_disputed_federalist_papers(corpora):
    options = ["--label-field", "author", "--id-field", "number", "--strip-html", "--max-features", 200]
    textvec("vectorize", corpora / "speeches/federalist.csv", *options, "-o", "papers.npz")
    saved = Saved("papers.npz")
    disputed = [name for name, label in zip(saved.ids, saved.labels, strict=True) if label == "HAMILTON OR MADISON"]

    def nearest_author(paper, key, *by):
        found = textvec("similar", "papers.npz", "--doc", paper, "--metric", "delta", "--top", 99, *by, "--json").json
        return next(each[key] for each in found["neighbours"] if each[key] in ("HAMILTON", "MADISON", "JAY"))

    assert [nearest_author(paper, "name", "--by", "label") for paper in disputed] == ["MADISON"] * 12
    assert [nearest_author(paper, "label") for paper in disputed].count("MADISON") == 7

"""Figures from books and papers, on the corpora that docs/benchmarks.md credits."""

import json
import re
import shlex
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from support import (
    ROOT,
    Saved,
    assert_same_matrix,
    folder_texts,
    jsonl,
    refusal,
    textvec,
    tiny_limits,
    vectorized,
)

import textvec_cli


@pytest.fixture(scope="module")
def reviews(corpora, tmp_path_factory):
    """The book's matrices, as counts and as tf-idf."""
    folder = tmp_path_factory.mktemp("reviews")
    textvec("vectorize", corpora / "aclImdb/train", "--min-df", 5, "--drop", "br", "-o", folder / "train.npz")
    textvec("vectorize", corpora / "aclImdb/test", "--vocab", folder / "train.npz", "-o", folder / "test.npz")
    for split in ("train", "test"):
        textvec("vectorize", folder / f"{split}.npz", "--weight", "tfidf", "-o", folder / f"{split}-tfidf.npz")
    return folder


@pytest.mark.parametrize(
    ("flags", "options", "columns", "stored"),
    [
        ("--min-df 5 --drop br", {"min_df": 5, "stop_words": ["br"]}, 27_271, 3_354_014),
        ("--min-df 5", {"min_df": 5}, 27_272, 3_368_680),
        ("--min-df 10", {"min_df": 10}, 18_523, 3_310_932),
        ("", {}, 74_849, 3_445_861),
        ("--min-df 5 --drop br --stop-words english", None, 26_966, 2_149_958),
        ("--min-df 5 --ngram-range 1 2", {"min_df": 5, "ngram_range": (1, 2)}, 156_821, 6_976_010),
    ],
)
def test_movie_reviews(corpora, flags, options, columns, stored):
    saved = vectorized(corpora / "aclImdb/train", *flags.split())
    assert (saved.matrix.shape, saved.matrix.nnz) == ((25_000, columns), stored)
    if options is not None:
        reference = CountVectorizer(**options)
        assert_same_matrix(saved.matrix, reference.fit_transform(folder_texts(corpora / "aclImdb/train")))
        assert saved.terms == reference.get_feature_names_out().tolist()


def test_the_reviews_columns_unknown_words_and_duplicates(corpora, reviews):
    train = textvec("inspect", reviews / "train.npz", "--slice", ":3", "--slice", "20010", "--json").json
    assert [each["term"] for each in train["terms"]] == ["00", "000", "007", "repentance"]
    assert train["duplicates"] == 96
    test = textvec("inspect", reviews / "test.npz", "--json").json["matrix"]
    assert (test["stored_elements"], round(test["unknown_rate"], 4)) == (3_265_799, 0.0227)
    comparison = textvec("compare", reviews / "train.npz", reviews / "test.npz", "--json").json
    assert (comparison["overlap"]["texts"], comparison["unknown_rate"]) == (123, test["unknown_rate"])
    one_job = vectorized(corpora / "aclImdb/train", "--min-df", 5, "--drop", "br", "--jobs", 1)
    assert one_job.data == (reviews / "train.npz").read_bytes()


def test_models_take_the_reviews_as_they_are(reviews):
    train, test = (textvec_cli.load(reviews / f"{split}-tfidf.npz") for split in ("train", "test"))
    assert LogisticRegression().fit(train.matrix, train.labels).score(test.matrix, test.labels) == pytest.approx(
        0.883, abs=0.001
    )
    assert LinearSVC().fit(train.matrix, train.labels).score(test.matrix, test.labels) > 0.86
    report = textvec("evaluate", reviews / "train-tfidf.npz", "--test", reviews / "test-tfidf.npz", "--json").json
    assert report["scores"][0]["accuracy"] == pytest.approx(0.883, abs=0.001)


def test_weightings_score_by_merit_not_by_scale(reviews):
    for split in ("train", "test"):
        textvec("vectorize", reviews / f"{split}.npz", "--weight", "relative", "-o", f"{split}.npz")
    report = textvec("evaluate", "train.npz", "--test", "test.npz", "--json").json
    assert report["scores"][0]["accuracy"] == pytest.approx(0.86, abs=0.006)


def test_fifty_reviews_have_not_drifted_and_another_domain_has(corpora, reviews):
    code = [path.read_text() for path in sorted((ROOT / "textvec_cli").rglob("*.py"))]
    for texts, status in ((folder_texts(corpora / "aclImdb/test")[7::500], 0), (code, 1)):
        textvec("vectorize", "-", "--vocab", reviews / "train.npz", "-o", "batch.npz", stdin=jsonl(texts))
        drift = textvec(
            "compare", reviews / "train.npz", "batch.npz", "--max-drift", 0.1, "--json", status=status
        ).json["drift"]
        assert drift["divergence"] > 0.1


def test_the_reviews_own_stop_words(corpora):
    textvec("stopwords", corpora / "aclImdb/train", "--except", "english", "--top", 10, "-o", "stop.txt")
    words = set(Path("stop.txt").read_text().split())
    assert len(words) == 10
    assert {"br", "movie", "film"} <= words
    assert len(textvec("vocab", corpora / "aclImdb/train", "--stop-words", "stop.txt").json["terms"]) == 74_849 - 10


def test_novels(corpora):
    def vocab(options=""):
        return textvec("vocab", corpora / "novels150", "--tokenizer", "tm", *options.split())

    def filtered(options):
        return textvec("filter", "-", *options.split(), stdin=whole.data).json["terms"]

    whole = vocab()
    assert (len(whole.json["terms"]), whole.json["tokens"]) == (222_814, 18_486_027)
    assert len(vocab("--only snowball").json["terms"]) == 172
    ranks = textvec(
        "inspect",
        "-",
        "--rank-by",
        "mean-share",
        "--slice",
        "10000:10002",
        "--json",
        stdin=vocab("--stop-words snowball").data,
    )
    assert [(each["rank"], each["term"]) for each in ranks.json["terms"]] == [(10_001, "schlegel"), (10_002, "wench")]
    assert len(filtered("--max-sparsity 0.4")) == 3_761
    assert len(filtered("--max-sparsity 0.4 --stop-words snowball")) == 3_617
    assert len(filtered("--min-df 60%")) == 3_827
    handbook = "--max-sparsity 0.4 --stop-words snowball --stop-words roman --drop said,one,will --min-length 3"
    assert vocab(handbook).json["terms"] == filtered(handbook)
    assert len(filtered(handbook)) == 3_592


def test_moby_dick(corpora):
    counts = (corpora / "small/moby-dick-counts.txt").read_text().split()
    text = "".join(f"w{number} " * int(count) for number, count in enumerate(counts))
    law = textvec("zipf", "-", "--json", stdin=jsonl([text])).json["power_law"]
    assert (law["xmin"], round(law["alpha"], 4)) == (7, 1.9527)


def following_advice(*arguments):
    """Runs `vectorize`, and again with the options that each error or warning about lines suggests."""
    arguments = list(arguments)
    for _ in range(4):
        result = textvec("vectorize", *arguments, "-o", "-", status=None)
        advice = re.search(r"(?:[Uu]se|as in|^ ) (--(?!decode-error).*?)(?:[.,] |\.$|  #)", result.err, re.MULTILINE)
        if not advice:
            return Saved(result.data)
        arguments += shlex.split(advice[1])
    raise AssertionError(f"The advice leads nowhere: {arguments}")


def test_newsgroups(corpora):
    saved = following_advice(corpora / "20news-bydate-train", "--tokenizer", "sklearn")
    assert (saved.matrix.shape, saved.matrix.nnz, len(set(saved.labels))) == ((11_314, 130_107), 1_787_565, 20)


def test_both_sms_files(corpora):
    tabbed = following_advice(corpora / "small/SMSSpamCollection")
    assert (len(tabbed.ids), tabbed.labels.count("spam")) == (5_574, 747)
    commas = following_advice(corpora / "small/spam.csv")
    assert len(commas.ids) == 5_572
    assert commas.bags[0] == tabbed.bags[0]


def test_thai_messages(corpora):
    saved = following_advice(corpora / "small/thai")
    assert (len(saved.ids), set(saved.labels)) == (26_737, {"neg", "neu", "pos", "q"})
    commonest = sorted(zip(saved.vocabulary["tf"], saved.terms, strict=True))[-20:]
    assert {"ไม่", "ไป", "มา", "ได้"} <= {term for _, term in commonest}


def test_russian_prose_beside_its_tables(corpora):
    saved = following_advice(corpora / "russian")
    assert (len(saved.ids), len(set(saved.labels))) == (178, 5)


def test_novels_labelled_from_their_table(corpora):
    arguments = [corpora / "novels150", "--max-features", 10, "--labels", corpora / "small/novels150.metadata.csv"]
    assert "gender" in refusal("vectorize", *arguments)
    saved = vectorized(*arguments, "--label-field", "author")
    assert all(label.split(",")[0] in name for name, label in list(zip(saved.ids, saved.labels, strict=True))[:20])
    assert None not in saved.labels


def test_every_csv_spectrum_value(corpora):
    files = sorted((corpora / "small/csv-spectrum/csvs").iterdir())
    assert len(files) == 11
    for file in files:
        records = json.loads((file.parent.parent / "json" / f"{file.stem}.json").read_text("utf-8"))
        for field in records[0]:
            saved = vectorized(file, "--text-field", field, "--token-pattern", "(?s).+", "--no-lowercase")
            values = [record[field].replace("\r\n", "\n") for record in records]
            assert saved.bags == [{value: 1} if value else {} for value in values]


def test_every_translation_of_the_declaration_has_sensible_words(corpora):
    saved = vectorized(corpora / "small/udhr")
    for name, text, bag in zip(saved.ids, folder_texts(corpora / "small/udhr"), saved.bags, strict=True):
        letters, kept = sum(map(str.isalpha, text)), sum(sum(map(str.isalpha, word)) * n for word, n in bag.items())
        assert kept >= 0.5 * letters, name
        assert kept <= 15 * sum(bag.values()), name  # words, not whole clauses; Greenlandic's are the longest


def test_novels_n_grams_are_the_same_from_the_spool(corpora):
    novels = sorted((corpora / "novels150").iterdir())[:3]
    options = [*novels, "--ngram-range", 1, 3, "--min-df", 2]
    in_memory = vectorized(*options, "--jobs", 1).data
    with tiny_limits(100_000):
        assert vectorized(*options, "--jobs", 2).data == in_memory

from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from support import REVIEWS, SAMPLES, jsonl, process, refusal, textvec, vocab_of


def corpus_with(counts):
    return jsonl(["".join(f"w{number} " * count for number, count in enumerate(counts))])


@pytest.mark.parametrize("alpha", [2.0, 2.5, 3.0])
def test_a_known_exponent_comes_back_within_its_error(alpha):
    counts = stats.zipf(alpha).rvs(20_000, random_state=0)
    law = textvec("zipf", "-", "--json", stdin=corpus_with(counts)).json["power_law"]
    assert abs(law["alpha"] - alpha) < 2 * law["alpha_error"] < 0.1
    assert law["rank_exponent"] == pytest.approx(1 / (law["alpha"] - 1))


def test_a_pure_one_over_rank_curve():
    report = textvec("zipf", "-", "--json", stdin=corpus_with(100_000 // np.arange(1, 401))).json
    assert (report["elbow"], report["least_squares_exponent"]) == (20, pytest.approx(1, abs=0.001))
    assert report["top"][3] == {"rank": 4, "term": "w3", "count": 25_000, "expected": 25_000}
    assert report["coverage"]["50%"] == 15  # H(15) = 3.318 is the first to reach half of H(400) = 6.570


def test_heaps_law_when_every_word_is_new():
    report = textvec("zipf", "-", "--json", stdin=corpus_with([1] * 20_000 + list(range(2, 12)))).json
    assert report["heaps"] == pytest.approx({"k": 1, "beta": 1}, abs=0.02)
    assert report["share_seen_once"] == pytest.approx(20_000 / 20_010)


def test_each_cut_off_keeps_what_it_says():
    vocabulary = textvec("vocab", REVIEWS).data
    cut_offs = textvec("zipf", "-", "--json", stdin=vocabulary).json["cut_offs"]
    assert len(cut_offs) == 4
    for cut_off in cut_offs:
        assert (
            len(textvec("filter", "-", *cut_off["option"].split(), stdin=vocabulary).json["terms"]) == cut_off["terms"]
        )


def test_a_tiny_corpus_gets_the_table_and_no_exponent():
    text = textvec("zipf", SAMPLES / "movies.jsonl").out
    assert "great" in text
    assert "too small to fit" in text
    assert "exponent" not in text


def test_a_filtered_input_is_pointed_out():
    assert "--stop-words" in textvec("zipf", REVIEWS, "--stop-words", "english").err
    assert "--min-df 2" in textvec("zipf", "-", stdin=textvec("vocab", REVIEWS, "--min-df", 2).data).err


@pytest.mark.parametrize("env", [{"PYTHONIOENCODING": "ascii"}, {"LC_ALL": "C"}], ids=str)
@pytest.mark.slow
def test_one_screen_even_in_ascii(env):
    text = process("zipf", "reviews", cwd=SAMPLES, env=env).data.decode("ascii")
    assert "\\" not in text
    assert max(map(len, text.splitlines())) <= 80
    assert len(text.splitlines()) <= 30


@pytest.mark.parametrize(("name", "start"), [("z.png", b"\x89PNG"), ("z.svg", b"<?xml")])
@pytest.mark.slow
def test_the_figure_is_the_same_each_time(name, start):
    textvec("zipf", REVIEWS, "--plot", name)
    textvec("zipf", REVIEWS, "--plot", f"again-{name}")
    assert Path(name).read_bytes().startswith(start)
    assert Path(name).read_bytes() == Path(f"again-{name}").read_bytes()


TEXTS = ["burst " * 9 + "the all pad " + "x " * 20, "the the all", "the all brief", "brief"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--top 2", "burst the"),
        ("--top 2 --method df", "all the"),
        ("--top 1 --method mean-share", "brief"),
        ("--min-df 75%", "the all"),
        ("--top 2 --except english", "burst brief"),
    ],
)
def test_stop_words_by_each_method(options, words):
    assert textvec("stopwords", "-", *options.split(), stdin=jsonl(TEXTS)).out.split() == words.split()


def test_information_is_the_entropy_lost_against_a_shuffle():
    texts = ["even even burst burst burst burst x", "even even pad pad x x", "even even pad", "even pad x"]
    report = textvec("stopwords", "-", "--method", "information", "--json", stdin=jsonl(texts)).json
    lengths = [len(text.split()) for text in texts]
    for entry in report["words"]:
        counts = [text.split().count(entry["word"]) for text in texts]
        shuffles = np.random.default_rng(0).multivariate_hypergeometric(lengths, sum(counts), 200_000)
        expected = stats.entropy(shuffles, base=2, axis=1).mean() - stats.entropy(counts, base=2)
        assert entry["score"] == pytest.approx(expected, abs=0.005)
    assert report["words"][-1]["word"] == "burst"


def test_the_list_feeds_stop_words():
    assert "tf" in textvec("stopwords", "-", "--top", 3, "-o", "stop.txt", stdin=jsonl(TEXTS)).out
    assert vocab_of(TEXTS, "--stop-words", "stop.txt")["terms"] == ["brief", "pad"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--min-df 85%", "The highest df is 3 of 4"),
        ("--method information", "needs the documents"),
        ("--list nltk", "or else --list"),
    ],
)
def test_stopwords_refuses(options, message):
    assert message in refusal("stopwords", "-", *options.split(), stdin=textvec("vocab", "-", stdin=jsonl(TEXTS)).data)

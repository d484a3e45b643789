"""A column rule cannot go with `--vocab`. The refusal's advice has to work when it is followed."""

import os
import re
import shlex

import pytest
from support import REVIEWS, hints, refusal, textvec, vectorized, write

RULES = ("--min-df", 2, "--drop-pattern", "a.*|b ", "--max-features", 40, "--rank-by", "df")


@pytest.mark.parametrize("name", ["my w.npz", "my w.vocab.json"])
@pytest.mark.parametrize("options", ["", "--weight tfidf", "--binary", "--sequence 5 --sequence-as multi-hot"])
def test_filter_narrows_it(options, name):
    textvec("vectorize", REVIEWS, *options.split(), "-o", "my w.npz")
    message = refusal("vectorize", REVIEWS, "--vocab", name, *RULES)
    textvec(*shlex.split(re.search("`textvec (.*)`", message)[1]))
    [hint] = hints(message)
    assert vectorized(REVIEWS, *hint).dense == vectorized(REVIEWS, *options.split(), *RULES).dense


@pytest.mark.parametrize(
    ("options", "lost", "advice"),
    [
        ("--weight tfidf", "w.vocab.json", "fit a new vocabulary"),
        ("--min-df 5", None, "fit a new vocabulary"),
        ("--dictionary d.csv", None, "a column for every category"),
        ("--vocab words.txt", None, "fit a new vocabulary"),
    ],
)
def test_filter_is_not_named_where_it_would_refuse(options, lost, advice):
    write("d.csv", "category,entry\ngood,great\n")
    write("words.txt", "film\n")
    textvec("vectorize", REVIEWS, *options.split(), "-o", "w.npz")
    if lost:
        os.remove(lost)
    refusal("filter", "w.npz", "--min-df", 2, "-o", "less.npz")
    message = refusal("vectorize", REVIEWS, "--vocab", "w.npz", "--min-df", 2)
    assert advice in message and "filter" not in message


def test_a_word_list_goes_to_only():
    words, mapping = write("words.txt", "film\nzyzzyva\n"), write("words.json", '{"film": 0}')
    assert "to --only in place of --vocab" in refusal("vectorize", REVIEWS, "--vocab", words, "--min-df", 2)
    assert vectorized(REVIEWS, "--only", words, "--min-df", 2).terms == ["film"]
    assert "--only" not in refusal("vectorize", REVIEWS, "--vocab", mapping, "--min-df", 2)

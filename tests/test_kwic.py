"""`kwic` agrees with the counts, and shows the text as it was written."""

import re
from contextlib import nullcontext

import pytest
from generated import corpora as any_texts
from hypothesis import given
from hypothesis import strategies as st
from support import REVIEWS, jsonl, refusal, textvec, tiny_limits, vocab_of, write

from textvec_cli.cli.terminal import width_of

TOKENIZERS = ["--tokenizer " + name for name in ("word", "sklearn", "tweet", "whitespace", "keras", "tm")]
TOKENIZERS += [r"--token-pattern [^\W\d]+(?!\s\d)", "--keep-hyphens --keep-apostrophes --no-fold", "--locale tr"]
TOKENIZERS += ["--tokenizer sklearn --locale tr"]
OPTIONS = ["--strip-accents", "--strip-html", "--squeeze-repeats"]


def uses(word, texts, *options):
    return textvec("kwic", "--json", *options, "--", word, "-", stdin=jsonl(texts)).json


def matched(word, text, *options):
    return [each["match"] for each in uses(word, [text], *options)["matches"]]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(
    texts=any_texts, options=st.lists(st.sampled_from(OPTIONS), unique=True), is_cut_up=st.booleans(), data=st.data()
)
def test_the_count_is_the_vocabularys(tokenizer, texts, options, is_cut_up, data):
    options = [*tokenizer.split(), *options]
    vocabulary = vocab_of(texts, *options, "--min-length", 1)
    term, count = data.draw(st.sampled_from(list(zip(vocabulary["terms"], vocabulary["tf"], strict=True))))
    with tiny_limits() if is_cut_up else nullcontext():
        found = uses(term.replace("*", r"\*"), texts, *options, "--jobs", 1)
    assert found["count"] == len(found["matches"]) == count
    for each in found["matches"] if "--strip-html" not in options and "tr" not in options else ():
        written = (
            texts[int(each["id"].rpartition(":")[2]) - 1].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        )
        assert each["match"] and each["left"] + each["match"] + each["right"] in written


@pytest.mark.parametrize("options", ["", "--tokenizer sklearn", r"--token-pattern \w+", "--tokenizer tm"])
def test_the_text_is_shown_as_it_was_written(options):
    found = uses("cafe", ["İİİ ẞ… Le CAFÉ\nnoir à côté"], *options.split(), "--strip-accents", "--width", 6)
    assert [list(each.values())[1:] for each in found["matches"]] == [["ẞ… Le ", "CAFÉ", "\nnoir "]]


def test_wildcards_phrases_and_base_forms():
    assert matched("econom*", "Economy, economics; eco") == ["Economy", "economics"]
    assert matched("new york", "New\nYork, new. York new-York new") == ["New\nYork", "new-York"]
    assert matched("spec* eff*", "special effects。 special。effects") == ["special effects"]
    assert matched("new_york", "New York") == ["New York"]
    assert matched("new_york", "New York, new_york") == ["new_york"]
    assert "stands for itself" in textvec("kwic", "£*", REVIEWS, "--tokenizer", "whitespace").err
    assert uses("aa bb", ["x aa", "bb y"])["count"] == 0
    assert matched("runs", "Running ran run", "--stem", "english") == ["Running", "run"]
    assert matched("agre", "agreed", "--stem", "english") == ["agreed"]  # the stem of agre is agr
    assert matched("mouse", "Mice", "--lemmatize", "en") == ["Mice"]
    assert matched("北京", "我爱北京天安门") == ["北京"]
    assert matched("first", "«ﬁrst»") == ["ﬁrst"]


def test_lines_are_aligned_and_printable():
    texts = [
        "cat",
        "a long way before the cat and after it",
        "猫猫猫猫猫猫 cat 猫猫猫猫猫猫",
        "\x1b[2J\r\n cat\té\u0301",
    ]
    lines = textvec("kwic", "cat", "-", "--width", 9, stdin=jsonl(texts)).out.splitlines()
    assert [width_of(line[: line.index("cat")]) for line in lines] == [9] * 4
    assert len(set(map(width_of, lines))) == 1 and "\x1b" not in "".join(lines)


def test_top_where_and_workers():
    every = textvec("kwic", "the", REVIEWS).out.splitlines()
    with tiny_limits(500):
        assert textvec("kwic", "the", REVIEWS, "--top", 7, "--jobs", 2).out.splitlines() == every[:7]
        report = textvec("kwic", "the", REVIEWS, "--top", 7, "--json").json
    assert (report["count"], len(report["matches"])) == (len(every), 7)
    chosen = textvec("kwic", "the", REVIEWS, "--where", "label=neg").out.splitlines()
    assert chosen == [line for line in every if re.search(r"  neg/\S+$", line)] != []


def test_it_stops_early():
    write("c.jsonl", jsonl(["a cat"] * 2000) + b"broken\n")
    with tiny_limits(500):
        assert len(textvec("kwic", "cat", "c.jsonl", "--top", 3, "--jobs", 1).out.splitlines()) == 3
        assert "c.jsonl:2001" in refusal("kwic", "cat", "c.jsonl")


@pytest.mark.parametrize("arguments", [["C++"], ["..."], [""], ["a", "--tokenizer", "char"]])
def test_a_word_that_can_never_match(arguments):
    assert "tokenizer" in refusal("kwic", *arguments, REVIEWS)


def test_schlegel(corpora):
    report = textvec("kwic", "schlegel", corpora / "novels150", "--json").json
    ids = [each["id"] for each in report["matches"]]
    assert (report["count"], sorted(map(ids.count, set(ids)))) == (93, [1, 92])

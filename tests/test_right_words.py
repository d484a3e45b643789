"""Text as PDFs, input methods, feeds and word lists really have it."""

import json
import unicodedata
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from support import Saved, hints, jsonl, of_texts, refusal, terms_of, textvec, vectorized, vocab_of, write

import textvec_cli

FROZEN = Path(__file__).parent / "frozen"
SHAPES = "ﬁrst first ＡＢＣ abc ｶﾀｶﾅ カタカナ ﻛﺘﺎﺏ كتاب كتـــاب ſame same"


@pytest.mark.parametrize(
    ("text", "options", "terms"),
    [
        (SHAPES, "", "abc first same كتاب カタカナ"),
        ("𝐁𝐨𝐥𝐝 bold 𝑡ℎ𝑒 the ｶﾞｽ ガス ⼈ 人", "", "bold the ガス 人"),
        ("cœur encyclopædia m² 1½ nº Acme™", "", "1½ acme cœur encyclopædia m² nº"),
        ("ﬁrst first", "--no-fold", "first ﬁrst"),
        ("ﬁrst first", "--tokenizer sklearn", "first ﬁrst"),
        ("＠Ａnn ＃ｆun", "--tokenizer tweet", "#fun @ann"),
        ("aa\u3164\u3164bb \uffa0\uffa0 \u115f\u1160", "", "aa bb"),
        ("aa\u3164\u3164bb", "--tokenizer tweet", "aa bb"),
        ("https://example.org/a😀 www.a.b/🇹🇭", "--tokenizer tweet", "https://example.org/a www.a.b/ 🇹🇭 😀"),
        ("<d><![CDATA[kept <p>words</p>]]></d>", "--strip-html", "kept words"),
        ("<b>T</b>he long<wbr>word <span>aa</span><a>bb</a>", "--strip-html", "aa bb longword the"),
        ('<doc_id>zz</doc_id> <a title="x > yy">link</a>', "--strip-html", "link zz"),
        ("for i<n and kk>0 do a<b or mm>1", "--strip-html", "and do for kk mm or"),
        ('<td nowrap width=5>aa<input disabled><p ng-app>bb<a href="x>cc</a> <a href="y">', "--strip-html", "aa bb cc"),
        ("<TEI.2><teiHeader><title>no</title></teiHeader><text>yes</text></TEI.2>", "--strip-html", "yes"),
        (f"aa &#{'9' * 5000}; &#{'0' * 5000}98;b", "--strip-html", "aa bb"),
        ("she won the can of beans isn't let's", "--stop-words snowball", "beans can let won"),
        ("she won the can of beans", "--stop-words nltk", "beans"),
        ("john john's dr dr.", "--drop john's,dr. --min-length 1", "john"),
        ("economy econom econ", "--drop econom*", "econ"),
        ("economy econom* a*b", r"--tokenizer whitespace --drop econom\*,a*b", "economy"),
        ("the then them a", "--stop-words english --always-keep the*", "the them then"),
        ("ők előtt ház", "--stop-words hungarian", "ház"),
        ("dass daß Haus", "--stop-words german", "haus"),
        ("её ещё еще дом", "--stop-words russian", "дом"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_terms(text, options, terms):
    assert terms_of(text, *options.split()) == terms.split()


def test_a_long_run_of_marks_is_composed_as_python_composes_it():
    word = "a" + "\u0301\u0316\u0f73" * 100
    assert terms_of(word) == [unicodedata.normalize("NFC", word)]
    assert terms_of("aa a" + "\u0301\u0316" * 100_000) == ["aa"]


@pytest.mark.parametrize("flag", ["--drop", "--always-keep"])
def test_an_entry_that_would_lose_characters(flag):
    message = refusal("vocab", "-", "--min-length", 1, flag, "C++", stdin=jsonl(["c C++"]))
    assert "C++ can never match" in message
    assert terms_of("c C++", "--drop", "C++", *hints(message)[0]) == ["c"]
    listed = textvec("vocab", "-", "--min-length", 1, "--stop-words", write("l", "C++"), stdin=jsonl(["c C++"]))
    assert (listed.json["terms"], "can never match" in listed.err) == (["c"], True)
    assert of_texts(["c C++"], "--min-length", 1, "--vocab", "l").dense == [[0]]


def test_wildcards_in_lists_are_saved_and_filter_takes_them():
    texts, listing = ["economy class economics", "economic aa"], write("l", "Econom*\n")
    assert vocab_of(texts, "--only", listing, "--ngram-range", 1, 2)["terms"] == ["economic", "economics", "economy"]
    whole = textvec("vocab", "-", stdin=jsonl(texts)).data
    write("early.json", textvec("vocab", "-", "--stop-words", listing, stdin=jsonl(texts)).data)
    write("late.json", textvec("filter", "-", "--stop-words", listing, stdin=whole).data)
    for name in ("early.json", "late.json"):
        saved = of_texts(["economist aa zz"], "--vocab", name)
        assert (saved.terms, saved.members["unknown"].tolist()) == (["aa", "class"], [1])
    assert vocab_of(texts, "--min-df", 2, "--always-keep", "cl*")["terms"] == ["class"]


def test_a_stop_list_that_textvec_wrote_has_no_wildcards():
    corpus = write("c.txt", "ab* ab* abc")
    textvec("stopwords", corpus, "--tokenizer", "whitespace", "--top", 1, "-o", "stop.txt")
    assert vectorized(corpus, "--tokenizer", "whitespace", "--stop-words", "stop.txt").terms == ["abc"]


def test_a_kept_phrase_does_not_bring_its_stop_words_back():
    text, rules = (
        "the bank of england and the rest of it",
        ["--stop-words", "english", "--always-keep", "bank of england"],
    )
    message = refusal("vocab", "-", *rules, "--ngram-range", 1, 3, stdin=jsonl([text]))
    assert "bank of england" in terms_of(text, *rules, "--ngram-range", 1, 3, *hints(message)[0])
    whole = textvec("vocab", "-", "--ngram-range", 1, 3, stdin=jsonl([text])).data
    assert textvec("filter", "-", *rules, stdin=whole).json["terms"] == ["bank", "bank of england", "england", "rest"]


def test_binary_rows_rank_by_documents_as_in_scikit_learn():
    texts = ["aa aa aa aa bb", "bb cc", "bb cc"]
    expected = CountVectorizer(binary=True, max_features=2).fit(texts).get_feature_names_out().tolist()
    assert of_texts(texts, "--binary", "--max-features", 2).terms == expected == ["bb", "cc"]


@pytest.mark.parametrize("name", ["unfolded", "stop-lists", "stars", "only-stars", "binary", "kept-phrase"])
def test_a_released_vocabulary_keeps_its_words(name):
    frozen = Saved(FROZEN / f"v1-{name}.npz")
    assert textvec_cli.load(FROZEN / f"v1-{name}.npz").matrix.toarray().tolist() == frozen.dense
    result = textvec("vectorize", FROZEN / "v1-words.jsonl", "--vocab", FROZEN / f"v1-{name}.npz", "-o", "-", "--quiet")
    assert (result.data, result.err) == (frozen.data, "")


@pytest.mark.parametrize(("name", "setting"), [("html", "--strip-html"), ("tweet", "--tokenizer tweet")])
def test_a_released_vocabulary_warns_where_a_repair_changes_its_words(name, setting):
    result = textvec("vectorize", FROZEN / "v1-words.jsonl", "--vocab", FROZEN / f"v1-{name}.npz", "-o", "-")
    assert Saved(result.data).terms == Saved(FROZEN / f"v1-{name}.npz").terms
    assert f"differently under {setting}" in result.err


def test_another_regex_warns_where_it_is_used():
    for options, is_warned in (([], False), (["--strip-accents"], True)):
        vocabulary = vocab_of(["aa"], *options)
        vocabulary["libraries"]["regex"] = "1"
        result = textvec(
            "vectorize", "-", "--vocab", write("v.json", json.dumps(vocabulary)), "-o", "-", stdin=jsonl(["aa"])
        )
        assert ("regex 1," in result.err) == is_warned


@pytest.mark.parametrize("command", ["compare", "vocab --merge"])
def test_folding_may_differ_where_it_changes_no_term(command):
    for name, text, options in (
        ("folded", "ﬁrst", []),
        ("plain", "first", ["--no-fold"]),
        ("odd", "ﬁrst", ["--no-fold"]),
    ):
        textvec("vocab", "-", *options, "-o", f"{name}.json", stdin=jsonl([text]))
    textvec(*command.split(), "plain.json", "folded.json")
    assert "differ in fold" in refusal(*command.split(), "folded.json", "odd.json")

"""Dictionaries as people publish them, and what their entries match."""

import pytest
from support import jsonl, of_texts, refusal, terms_of, textvec, write

from textvec_cli import Vectorizer

TEXT = "Happy and glad, not angry"
WORD_FIRST = "happy,joy\nglad,joy\nangry,anger\n"


def counts(text, content, *options, name="d.csv"):
    saved = of_texts([text], "--dictionary", write(name, content), *options)
    return dict(zip(saved.terms, saved.dense[0], strict=True))


def refused(content):
    return refusal("vocab", "-", "--dictionary", write("d.csv", content), stdin=jsonl([TEXT]))


@pytest.mark.parametrize(
    ("content", "expected"),
    [(WORD_FIRST, {"joy": 2, "anger": 1}), ("happy\t3\nangry\t-3\nnot angry\t1\n", {"3": 1, "-3": 0, "1": 1})],
)
def test_words_first_without_a_header_stop_and_the_named_header_settles_it(content, expected):
    assert "`word,category`" in refused(content)
    assert counts(TEXT, "word,category\n" + content) == expected


def test_more_categories_than_entries_need_the_other_header():
    assert "`category,word`" in refused("a,glad\nb,glad\n")
    assert counts(TEXT, "category,word\na,glad\nb,glad\n") == {"a": 1, "b": 1}


@pytest.mark.parametrize("header", ["word,value", "word,polarity", "Term,Emotion", "entry,category", "word,sentiment"])
def test_a_column_of_words_leaves_the_other_for_the_categories(header):
    assert counts(TEXT, f"{header}\n{WORD_FIRST}") == {"joy": 2, "anger": 1}


@pytest.mark.parametrize(
    "content",
    [
        "polarity,word\njoy,happy\njoy,glad\n",
        "key,value\njoy,happy\njoy,glad\n",
        '"","word","mood"\n"1","happy","joy"\n"2","glad","joy"\n',  # as R writes a table
        "word,sentiment,lexicon,score\nhappy,joy,x,NA\nglad,joy,x,NA\n",
        "joy,word\njoy,happy\njoy,glad\n",  # no header: `word` is an entry
    ],
)
def test_other_layouts(content):
    assert counts(TEXT, content) == {"joy": 2}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("word,mood,source\nhappy,joy,x\n", "which one column holds the categories"),
        ("word,sentiment,score\nhappy,NA,3\nangry,NA,-3\n", "sentiment has no values"),
        ("word,category,association\nhappy,joy,1\nhappy,anger,0\n", "holds 0 and 1"),
        ("happy\tjoy\t1\nhappy\tanger\t0\n", "give it a header"),
    ],
)
def test_a_table_that_could_be_misread_stops(content, cause):
    assert cause in refused(content)


def test_categories_that_differ_in_case_are_one():
    assert counts(TEXT, "Blame,angry\nblame,not\npraise,glad\n") == {"Blame": 2, "praise": 1}
    assert counts(TEXT, "%\n1 Blame\n2 blame\n%\nangry 1\nnot 2\n", name="d.dic") == {"Blame": 2}
    assert Vectorizer(dictionary={"A": ["glad"], "a": ["not"]}).fit_transform([TEXT]).toarray().tolist() == [[2]]


@pytest.mark.parametrize("gap", ["\t", " "])
def test_the_conditions_of_liwc_are_passed_over(gap):
    lines = ["glad 1", "kind <of>2/1 <of>1/2", "like (02_134)2/1 (02_134)1 2", "(to)_like* 1", "(53)_like 1"]
    content = "%\n1\ta\n2\tb\n%\n" + "\n".join(line.replace(" ", gap).replace("_", " ") for line in lines)
    text = "glad, kind of (to) like"
    assert counts(text, content, name="d.dic") == {"a": 1, "b": 1}
    assert "conditions of 4 lines" in textvec("vocab", "-", "--dictionary", "d.dic", stdin=jsonl([text])).err


@pytest.mark.parametrize(
    "options", ["", "--tokenizer sklearn", "--tokenizer tweet", "--keep-apostrophes", "--lemmatize en"]
)
def test_half_a_contraction_matches_only_the_contraction(options):
    content = "win,won\nwin,we won\nable,can\nrefuse,won't\nrefuse,can't stand\n"
    text = "I won't go. We WON’T. I can't stand it. I can't. They won, and can."
    assert counts(text, content, *options.split()) == {"win": 1, "able": 1, "refuse": 3}


def test_a_phrase_does_not_end_in_half_a_contraction():
    assert "we_won" not in terms_of("we won't", "--phrases", write("p.txt", "we won"))


def test_a_mark_that_is_typed_in_an_entry_matches_that_mark():
    content = 'lucia,St. Lucia\nusa,U.S.\ndc,"Washington, D.C."\nyahoo,Yahoo!\nbad,not good\n'
    text = "St. Lucia, St! Lucia; the U.S. and u s. Washington, D.C. Yahoo! yahoo. Like it or not, good food. Not good"
    assert counts(text, content) == {"lucia": 1, "usa": 1, "dc": 1, "yahoo": 1, "bad": 1}


def test_a_phrase_with_a_mark_is_one_word_in_ngrams():
    options = ["--phrases", write("p.txt", "St. Lucia"), "--ngram-range", 2, 2, "--ngram-breaks"]
    assert terms_of("In St. Lucia now. Yes", *options) == ["in st_lucia", "st_lucia now"]

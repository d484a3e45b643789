"""The lemmatizer sees each word as it was written."""

import pytest
from support import jsonl, of_texts, textvec, write

from textvec_cli import Vectorizer

TOKENIZERS = ["", "--tokenizer sklearn", "--tokenizer tweet", "--tokenizer whitespace", r"--token-pattern [a-zäé]+"]


def bag(text, *options):
    return of_texts([text], *options).bags[0]


@pytest.mark.parametrize("options", [*TOKENIZERS, "--phrases p.txt"])
def test_german_nouns_stay_nouns(options):
    write("p.txt", "new york")
    text = "Arbeit Haus Häuser HÄUSER HAUS hausen"
    assert bag(text, "--lemmatize", "de", *options.split()) == {"arbeit": 1, "haus": 4, "hausen": 1}


def test_python_gives_the_same_lemmas_for_one_text_and_for_many():
    vectorizer = Vectorizer(lemmatize="de").fit(["Arbeit Haus hausen"])
    for copies in (1, 50, 5000):
        assert vectorizer.transform(["Häuser Haus ARBEIT"] * copies)[0].toarray().tolist() == [[1, 2, 0]]


@pytest.mark.parametrize("options", TOKENIZERS)
def test_accents_are_stripped_after_the_lemma_is_found(options):
    assert bag("élèves étaient", "--lemmatize", "fr", "--strip-accents", *options.split()) == {"eleve": 1, "etre": 1}


@pytest.mark.slow
def test_the_capital_of_a_first_word_changes_nothing():
    assert bag("Il il", "--lemmatize", "fr") == {"il": 2}
    assert bag("Işıklar IŞIKLAR ışıklar", "--lemmatize", "tr", "--locale", "tr") == {"ışık": 3}


@pytest.mark.parametrize("rule", [["--drop", "say"], ["--stop-words", "list.txt"], ["--drop", "say*"]])
def test_a_word_is_dropped_if_its_lemma_is_listed(rule):
    write("list.txt", "say")
    assert bag("said says say mice", "--lemmatize", "en", *rule) == {"mouse": 1}
    textvec("vocab", "-", "--lemmatize", "en", *rule, "-o", "v.json", stdin=jsonl(["said mice"]))
    assert f"dropped by {rule[0]}" in textvec("inspect", "v.json", "--why", "said").out


def test_a_listed_form_drops_only_itself_and_a_kept_lemma_keeps_its_forms():
    assert bag("said says say", "--lemmatize", "en", "--drop", "said") == {"say": 2}
    assert bag("was is the", "--lemmatize", "en", "--stop-words", "english", "--always-keep", "be") == {"be": 2}


@pytest.mark.parametrize("entry", ["haus", "Haus", "Häuser"])
def test_an_entry_means_the_noun_in_any_case(entry):
    text, options = "Haus Häuser Arbeit", ["--lemmatize", "de"]
    assert bag(text, *options, "--only", write("list.txt", entry)) == {"haus": 2}
    assert bag(text, *options, "--vocab", "list.txt") == {"haus": 2}
    assert bag(text, *options, "--dictionary", write("d.csv", f"home,{entry}")) == {"home": 2}
    assert textvec("kwic", entry, "-", *options, "--json", stdin=jsonl([text + " hausen"])).json["count"] == 2

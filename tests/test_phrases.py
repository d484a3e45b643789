"""Breaks, phrases, dictionaries and lemmas."""

import math
import pickle
import random
import sys
from collections import Counter

import pytest
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder
from support import REVIEWS, jsonl, of_texts, refusal, terms_of, textvec, tiny_limits, vocab_of, write

from textvec_cli import Vectorizer
from textvec_cli.text import lemmas
from textvec_cli.text.scripts import PLAIN_FORM

PAUSES = [", ", ",", " (", ") ", "[", " - ", "--", " -", "—", " – ", "，", "、", "（", "، "]
BIGRAMS = ("--ngram-range", 2, 2, "--ngram-breaks")


@pytest.mark.parametrize(
    "gap", [". ", "!", "? ", ";", ": ", "\n\n", "\r\n \r\n", "。", "؟ ", "। ", "…", " the ", " x ", *PAUSES]
)
def test_no_ngram_crosses_a_break(gap):
    assert terms_of(f"aa bb{gap}cc dd", *BIGRAMS, "--drop", "the") == ["aa bb", "cc dd"]


@pytest.mark.parametrize("gap", ["\n", "\r\n", "-", "-\n", "/", ' "'])
def test_what_is_no_break(gap):
    assert terms_of(f"aa{gap}bb", *BIGRAMS) == ["aa bb"]


@pytest.mark.parametrize(
    "options", ["", "--keep-hyphens", "--tokenizer sklearn", "--tokenizer tweet", "--tokenizer tm"]
)
def test_a_list_of_fruit_has_no_phrase(options):
    text = "apples, pears, plums (figs) -- dates - limes. red wine. " * 6
    assert [each["phrase"] for each in phrases([text], *options.split())] == ["red wine"]


def test_a_comma_between_digits_is_no_break():
    assert terms_of("10,000 men,20", *BIGRAMS) == ["000 men", "10 000"]


def test_a_mark_inside_a_token_is_no_break():
    assert terms_of("see www.a.org now. go on", *BIGRAMS, "--tokenizer", "tweet") == [
        "go on",
        "see www.a.org",
        "www.a.org now",
    ]


def test_the_summary_names_the_option_where_word_rules_meet_ngrams():
    options = ("vocab", REVIEWS, "--stop-words", "english", "--ngram-range", 1, 2, "-o", "v.json")
    assert "--ngram-breaks" in textvec(*options).out


def phrases(texts, *options):
    return textvec("phrases", "-", "--json", *options, stdin=jsonl(texts)).json["phrases"]


def test_scores_equal_nltks():
    chance = random.Random(0)
    units = [*["a", "bb", "cc", "dd", "ee", "ff", "gg"] * 3, "new york", "bb cc", "ad hoc", "ha ha"]
    words = " ".join(chance.choices(units, k=3000)).split()
    finder = BigramCollocationFinder.from_words(words)
    finder.apply_freq_filter(5)
    pmi = dict(finder.score_ngrams(BigramAssocMeasures.pmi))
    llr = {pair: score for pair, score in finder.score_ngrams(BigramAssocMeasures.likelihood_ratio) if pmi[pair] > 0}
    npmi = {pair: pmi[pair] / math.log2(len(words) / finder.ngram_fd[pair]) for pair in llr}
    for method, expected in (("llr", llr), ("npmi", npmi)):
        with tiny_limits(512):
            found = phrases([" ".join(words)], "--min-length", 1, "--top", 1000, "--method", method)
        assert {tuple(each["phrase"].split()): each["score"] for each in found} == pytest.approx(expected)
        assert [each["score"] for each in found] == sorted((each["score"] for each in found), reverse=True)
        assert all(each["count"] == finder.ngram_fd[tuple(each["phrase"].split())] for each in found)


def test_a_corpus_without_phrases_gives_an_empty_list():
    assert phrases(["one two", ""]) == phrases(["la. la. la. la. la. la."]) == []


def test_the_list_of_phrases_is_taken_by_phrases_and_can_grow():
    corpus = write("c.jsonl", jsonl(f"w{number} New York Times v{number}" for number in range(9)))
    assert textvec("phrases", corpus, "--top", 1).out == "new york\n"
    textvec("phrases", corpus, "--top", 1, "-o", "first.txt")
    textvec("phrases", corpus, "--phrases", "first.txt", "-o", "second.txt")
    assert textvec("vocab", corpus, "--phrases", "second.txt", "--min-df", 2).json["terms"] == ["new_york_times"]


def test_phrases_are_leftmost_then_longest_and_come_before_the_rules():
    write("p.txt", "New York\nnew york city\nyork times\nthe_end\n")
    texts = ["New York City times", "new york times", "new. york", "The end, the"]
    saved = of_texts(texts, "--phrases", "p.txt", "--drop", "the")
    assert saved.bags == [
        {"new_york_city": 1, "times": 1},
        {"new_york": 1, "times": 1},
        {"new": 1, "york": 1},
        {"the_end": 1},
    ]
    assert saved.members["lengths"].tolist() == [4, 3, 2, 3]


@pytest.mark.parametrize("spelling", ["new york", "new_york"])
def test_lists_and_why_take_either_spelling(spelling):
    write("p.txt", "new york")
    write("list.txt", spelling)
    assert terms_of("new york is new", "--phrases", "p.txt", "--stop-words", "list.txt") == ["is", "new"]
    assert terms_of("new york is new", "--phrases", "p.txt", "--only", "list.txt") == ["new_york"]
    assert "--phrases makes it one word" in why(spelling, "new york", "--phrases", "p.txt")


def why(word, text, *options):
    textvec("vocab", "-", *options, "-o", "v.json", stdin=jsonl([text]))
    return textvec("inspect", "v.json", "--why", word).out


ECONOMY = "money,econom*\nmoney,interest rate\nmood,interest\nmood,I\nmoney,poor\nmood,poor\nunused,zebra\n"
SAME_DICTIONARIES = {
    "d.csv": ECONOMY,
    "header.csv": "Category,Entry\n" + ECONOMY,
    "notes.csv": "My words,,\nNote,Word,Category\n"
    + "".join("x,{1},{0}\n".format(*line.split(",")) for line in ECONOMY.splitlines()),
    "excel.csv": "\ufeff" + ECONOMY.replace(",", ";").replace("\n", ";;\r\n") + ";;;\r\n",
    "quoted.csv": "".join('"{}","{}"\n'.format(*line.split(",")) for line in ECONOMY.splitlines()),
    "liwc.dic": "%\n1\tmoney\n2\tmood\n7\tunused\n%\n"
    "econom*\t1\ninterest rate\t1\ninterest\t2\nI 2\npoor\t1\t2\nzebra\t7",
}
SENTENCES = ["The economy's interest rate, and economics", "I lost interest. Rate it poor", "nothing"]


@pytest.mark.parametrize("name", SAME_DICTIONARIES)
def test_a_dictionary_counts_each_category(name):
    saved = of_texts(SENTENCES, "--dictionary", write(name, SAME_DICTIONARIES[name]))
    assert (saved.terms, saved.dense) == (["money", "mood", "unused"], [[3, 0, 0], [1, 3, 0], [0, 0, 0]])
    assert saved.members["lengths"].tolist() == [7, 6, 1]
    assert saved.members["unknown"].tolist() == [3, 3, 1]


def test_a_dictionary_and_phrases_from_python():
    fitted = Vectorizer(dictionary={"z": ["econom*"], "a": ["interest rate"]}, weight="relative").fit(SENTENCES)
    assert fitted.get_feature_names_out().tolist() == ["z", "a"]
    assert pickle.loads(pickle.dumps(fitted)).transform(SENTENCES[:1]).toarray().tolist() == [[2 / 7, 1 / 7]]
    assert "interest_rate" in Vectorizer(phrases=["Interest rate"]).fit(SENTENCES).get_feature_names_out()


@pytest.mark.parametrize(
    "option",
    ["--ngram-range 1 2", "--sequence 5", "--stem english", "--min-df 2", "--max-features 1", "--phrases d.csv"],
)
def test_what_a_dictionary_cannot_take(option):
    message = refusal("vectorize", REVIEWS, "--dictionary", write("d.csv", ECONOMY), *option.split())
    assert "--dictionary" in message


@pytest.mark.parametrize(
    ("flag", "name", "content"),
    [
        ("--dictionary", "d.csv", "a,b\nc\n"),
        ("--dictionary", "d.csv", "a,b\nc,d,e\n"),
        ("--dictionary", "d.csv", 'a,b\nc,"d\n'),
        ("--dictionary", "d.csv", "a,b\n,d\n"),
        ("--dictionary", "d.dic", "%\nmoney\n%\n"),
        ("--dictionary", "d.dic", "%\n1 money\n"),
        ("--phrases", "p.txt", "new york\nyork\n"),
        ("--phrases", "p.txt", "new york\nAT&T Labs\n"),
        ("--phrases", "p.txt", "new york\nnew yor*\n"),
        ("--phrases", "p.csv", "new york\nad hoc,5\n"),
    ],
)
def test_a_malformed_file_is_an_error_with_its_line(flag, name, content):
    assert f"{name}:2:" in refusal("vocab", REVIEWS, flag, write(name, content))


def test_why_explains_each_setting():
    dictionary = ("--dictionary", write("d.csv", ECONOMY))
    assert "counts it in money, mood" in why("poor", "poor", *dictionary)
    assert "no entry of --dictionary matches it" in why("rich", "poor", *dictionary)
    assert "--lemmatize makes it mouse" in why("mice", "mice", "--lemmatize", "en")
    assert "--keep-hyphens" in why("well-known", "well-known", "--keep-hyphens")
    assert "--ngram-breaks" in why("bb cc", "aa bb. cc", *BIGRAMS)


@pytest.mark.parametrize("language", ["en", "English"])
def test_lemmas(language):
    vocabulary = vocab_of(["ran mice studies"], "--lemmatize", language)
    assert vocabulary["terms"] == ["mouse", "run", "study"]
    assert "simplemma" in vocabulary["libraries"]


def test_lemmas_are_normalized_again():
    assert terms_of("Kinder Kindern", "--lemmatize", "de") == ["kind"]


def test_a_distinct_spelling_is_looked_up_once(monkeypatch):
    import simplemma

    asked = Counter()
    monkeypatch.setattr(simplemma.Lemmatizer, "lemmatize", lambda self, word, code: asked.update([word]) or word)
    lemmas.lemmatizer.cache_clear()
    terms_of("Mice mice MICE, mice’s cats " * 50, "--lemmatize", "en")
    lemmas.lemmatizer.cache_clear()
    assert asked["cats"] == 1


def test_an_unknown_language_and_a_missing_extra(monkeypatch):
    assert "de (german)" in refusal("vocab", REVIEWS, "--lemmatize", "klingon")
    for name in [name for name in sys.modules if name.startswith("simplemma")]:
        monkeypatch.setitem(sys.modules, name, None)
    assert "[lemmas]" in refusal("vocab", REVIEWS, "--lemmatize", "en")


def test_hyphens():
    assert terms_of("well-known well\u2010known so--far -to- be", "--keep-hyphens") == [
        "be",
        "far",
        "so",
        "to",
        "well-known",
    ]


def test_special_effects(corpora):
    """NLTK has 1,113 uses and 15,395.6, since it sees no breaks. Without the marks, so have we."""
    blanked = dict.fromkeys(map(ord, ".!?;:,()[]{}-\n" + "".join(PLAIN_FORM)), " ")
    texts = [path.read_text("utf-8").translate(blanked) for path in sorted((corpora / "aclImdb/train").glob("*/*.txt"))]
    [found] = [each for each in phrases(texts, "--tokenizer", "sklearn") if each["phrase"] == "special effects"]
    assert (found["count"], round(found["score"], 1)) == (1113, 15395.6)


def test_a_stop_list_that_drops_entries_of_a_dictionary_is_reported():
    options = ("vocab", "-", "--dictionary", write("d.csv", ECONOMY), "--stop-words", "english")
    assert "entries of --dictionary: i, interest." in textvec(*options, stdin=jsonl(SENTENCES)).err


def test_a_joined_phrase_is_its_own_lemma():
    options = "--lemmatize", "en", "--phrases", write("p.txt", "Hong Kong\n")
    assert vocab_of(["Cats left Hong Kong"], *options)["terms"][:2] == ["cat", "hong_kong"]


def test_kwic_finds_a_phrase_wherever_a_dictionary_counts_it():
    texts = ["The United States and two united states.", "One state is united."]
    write("d.csv", "category,word\nnation,United States\n")
    assert of_texts(texts, "--lemmatize", "en", "--dictionary", "d.csv").dense == [[2], [0]]
    assert textvec("kwic", "United States", "-", "--lemmatize", "en", "--json", stdin=jsonl(texts)).json["count"] == 2


def test_kwic_says_why_a_phrase_may_have_no_use():
    assert "only with the marks" in textvec("kwic", "Mr Smith", "-", stdin=jsonl(["Mr. Smith"])).err


def test_a_dictionary_whose_header_is_too_short_says_so():
    write("d.tsv", "word\tcategory\nglad\t2.0\t0.4\n")
    assert "Name every column" in refusal("vocab", "-", "--dictionary", "d.tsv", stdin=jsonl(["glad"]))

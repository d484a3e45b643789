"""The fast path gives what the plain analyzer defines, however the text is cut up."""

import os
import re
from collections import Counter
from contextlib import nullcontext
from fractions import Fraction

import numpy as np
import pytest
from generated import any_text, corpora
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import REVIEWS, Saved, folder_texts, jsonl, of_texts, sample_texts, textvec, tiny_limits, vectorized, write

from textvec_cli import Vectorizer
from textvec_cli.counting import hash_tables
from textvec_cli.options.declare import names_of
from textvec_cli.options.vectorizing import TOKENIZER_NAMES, WordSettings
from textvec_cli.storage.schema import settings_from_json
from textvec_cli.text.analyzer import Analyzer
from textvec_cli.text.tokenizers import TOKENIZERS

# The first needs whole documents, the second can be cut at any white space, and the third at spaces alone.
PATTERNS = [r"[^\W\d]+(?!\s\d)|[<.\0]", r"\b[^\W\d]+\b|[^\s\w]|\d", "[^ ]+"]
CHOICES = [["--tokenizer", name] for name in TOKENIZER_NAMES] + [["--token-pattern", each] for each in PATTERNS]
TEXT_OPTIONS = ["--no-lowercase", "--strip-accents", "--strip-html", "--order frequency"]
WORD_OPTIONS = [
    "--drop-numbers",
    "--squeeze-repeats",
    "--stem english",
    "--stop-words nltk",
    "--max-length 8",
    "--min-length 3",
    "--drop the,abcdefgab",
    "--drop run*",
    "--lemmatize en",
]
OPTIONS_OF_WORD = ["--keep-apostrophes", "--no-fold", "--keep-hyphens"]
NGRAMS = ["", "", "--ngram-range 1 2", "--ngram-range 2 3", "--ngram-range 1 16"]


IN_CONTEXT = ["--ngram-breaks", "--phrases phrases.txt", "--dictionary dictionary.csv"]
PHRASES = ["the the", "the running", "running the running", "the the the runs", "plain words", "words come"]
PHRASES += ["runs. the", "the, running", "(the runs)", "runs won", "the - the"]
DICTIONARY = ["a,the", "b,the", "a,run*", "c,the run*", "b,ru* the", "d,plain words come", "d,words", "e,never"]
DICTIONARY += ["e,runs. the", "e,runs!", "f,(the", "f,won", "g,won't", "g,the won", "a,the -- run*", "b,1"]


def options_for(choice, data, has_context=False):
    pool = TEXT_OPTIONS + ([] if choice[1].startswith("char") else WORD_OPTIONS)
    pool += OPTIONS_OF_WORD * (choice[1] in ("word", "tweet"))
    drawn = data.draw(st.lists(st.sampled_from(pool), unique=True))
    ngrams = data.draw(st.sampled_from(NGRAMS))
    if has_context:
        write("phrases.txt", "\n".join(PHRASES))
        write("dictionary.csv", "\n".join(["category,word", *DICTIONARY]))
        breaks, phrases, dictionary = IN_CONTEXT
        drawn += data.draw(st.sampled_from([[breaks], [phrases], [breaks, phrases], [dictionary]]))
        ngrams = "" if dictionary in drawn else ngrams or ("--ngram-range 1 2" if breaks in drawn else "")
        drawn = [each for each in drawn if not (dictionary in drawn and each.startswith(("--stem", "--order")))]
    if "--lemmatize en" in drawn and "--stem english" in drawn:
        drawn.remove("--stem english")
    if "--no-lowercase" not in drawn and choice[1] != "keras" and data.draw(st.booleans()):
        drawn.append("--locale tr")
    return [*choice, *" ".join([*drawn, ngrams]).split()]


@pytest.mark.parametrize("choice", CHOICES, ids=lambda choice: choice[1])
@given(texts=corpora, is_cut_up=st.booleans(), data=st.data())
def test_engine_equals_the_plain_analyzer(choice, texts, is_cut_up, data):
    with tiny_limits() if is_cut_up else nullcontext():
        assert_equals_the_plain_analyzer(of_texts(texts, *options_for(choice, data), "--jobs", 1), texts)


_words_and_marks = st.sampled_from(
    [
        *["the", "The", "running", "runs"] * 4,
        *'.!,-"。…x()1—，',
        "--",
        "won",
        "won't",
        "WON’T",
        '."',
        "\n",
        "\r\n\r\n",
        "<p>",
    ]
)
phrased_text = st.lists(st.tuples(_words_and_marks, st.sampled_from([" ", " ", " ", ""])).map("".join), max_size=40)


@pytest.mark.slow
@pytest.mark.parametrize("choice", [*CHOICES[:6], CHOICES[-2]], ids=lambda choice: choice[1])
@given(texts=st.lists(phrased_text.map("".join) | any_text, max_size=5), is_cut_up=st.booleans(), data=st.data())
def test_words_in_context_equal_the_plain_analyzer(choice, texts, is_cut_up, data):
    texts = [*texts, "plain words come right here"]
    for number, text in enumerate(texts):  # as files, long texts come in fragments
        write(f"c/{number}.txt", f"x {text}".replace("\0", "").encode(errors="replace"))
    options = options_for(choice, data, has_context=True)
    with tiny_limits(16) if is_cut_up else nullcontext():
        saved = vectorized(*[f"c/{number}.txt" for number in range(len(texts))], *options, "--jobs", 1)
    texts = folder_texts("c")[: len(texts)]
    assert_equals_the_plain_analyzer(saved, texts)
    os.remove("phrases.txt"), os.remove("dictionary.csv")
    vectorizer = Vectorizer.load(write("m.npz", saved.data))
    assert [vectorizer.transform([text]).toarray()[0].tolist() for text in texts] == saved.dense
    assert of_texts(texts, "--vocab", "m.npz").dense == saved.dense


def assert_equals_the_plain_analyzer(saved, texts):
    analyzer = settings_from_json(saved.vocabulary["analyzer"], Analyzer, "analyzer")
    bags = [Counter(analyzer.terms(text)) for text in texts]
    lengths = [len(analyzer.words(text)) for text in texts]
    assert saved.bags == bags
    assert saved.matrix.has_canonical_format
    assert saved.members["lengths"].tolist() == lengths
    assert saved.vocabulary["df"] == [sum(term in bag for bag in bags) for term in saved.terms]
    assert saved.vocabulary["tf"] == [sum(bag[term] for bag in bags) for term in saved.terms]
    shares = [sum(Fraction(bag[term], n) for bag, n in zip(bags, lengths, strict=True) if n) for term in saved.terms]
    assert saved.vocabulary["share_sum"] == pytest.approx([float(share * 10**9) for share in shares], abs=len(texts))


@pytest.mark.parametrize("choice", CHOICES, ids=lambda choice: choice[1])
@settings(max_examples=15)
@given(train=corpora, texts=corpora, data=st.data())
@pytest.mark.slow
def test_every_route_to_rows_equals_the_plain_analyzer(choice, train, texts, data):
    saved = write("m.npz", of_texts(train, *options_for(choice, data), "--jobs", 1).data)
    analyzer = settings_from_json(Saved(saved).vocabulary["analyzer"], Analyzer, "analyzer")
    bags = [Counter(analyzer.terms(text)) for text in texts]
    terms = Saved(saved).terms
    expected = [[bag[term] for term in terms] for bag in bags]
    vectorizer = Vectorizer.load(saved)
    assert [vectorizer.transform([text]).toarray()[0].tolist() for text in texts] == expected
    for _ in ("with a new cache", "with a filled one"):
        assert vectorizer.transform(iter(texts)).toarray().tolist() == expected
    assert of_texts(texts, "--vocab", saved).dense == expected


def test_the_property_tests_draw_every_word_option():
    drawn = " ".join(
        [*TEXT_OPTIONS, *WORD_OPTIONS, *OPTIONS_OF_WORD, *NGRAMS, *IN_CONTEXT, "--tokenizer --token-pattern --locale"]
    )
    assert [name for name in names_of(WordSettings) if name.replace("_", "-") not in drawn] == []


@pytest.mark.slow
@pytest.mark.parametrize("tokenizer", [name for name, each in TOKENIZERS.items() if each.splits_by_character])
@pytest.mark.parametrize("options", ["--min-length 3", "--strip-accents --drop-numbers"])
def test_each_character_among_awkward_neighbours(tokenizer, options):
    characters = map(chr, [*range(0x2200), *range(0x3000, 0x3200), *range(0xFE00, 0x10000)])
    texts = [f"{c} {c}{c} {c}1 1{c}1 б{c}я א{c}ב ΑΣ{c} ெ{c}ா" for c in characters]
    saved = of_texts(texts, "--tokenizer", tokenizer, *options.split())
    analyzer = settings_from_json(saved.vocabulary["analyzer"], Analyzer, "analyzer")
    assert dict(zip(saved.terms, saved.vocabulary["tf"], strict=True)) == Counter(analyzer.terms(" ".join(texts)))


_ATOMS = [*"a,’", r"\w", r"\d", r"\S", r"\s", r"\.", r"\-", r"\n", r"\x2c", r"\054", r"(?a:\S)", "(?s:.)"]
_ATOMS += [r"[\w’]", "[^ab]", r"[^\w\s]", "[^ ]", r"[^\s,]", "[],]", "[!-/]"]
_CONTEXTS = ["", "", "", r"\b", r"\B", "^", "$", r"\Z", "(?!,)", r"(?<!\S)", "(?<=-)", r"(?=\s)", "(?#[)", "(?x: )"]
_contexts = st.sampled_from(_CONTEXTS)
_steps = st.tuples(_contexts, st.sampled_from(_ATOMS), st.sampled_from(["", "+", "{1,2}"]), _contexts).map("".join)
patterns = st.lists(st.lists(_steps, min_size=1, max_size=2).map("".join), min_size=1, max_size=2).map("|".join)


@settings(max_examples=200)
@example(pattern=r"(?a:\S)+", texts=["a\x1cb"], is_cut_up=False)
@example(pattern=r"(?<=.)\B,?\B", texts=["a   b"], is_cut_up=False)
@example(pattern="^a|b$", texts=["b a"], is_cut_up=False)
@example(pattern=r"[\w’]+", texts=["a’b"], is_cut_up=False)
@given(
    pattern=patterns, texts=st.lists(st.text("ab1 ,.-]’'\n\x1c\0б", max_size=30), max_size=4), is_cut_up=st.booleans()
)
@pytest.mark.slow
def test_any_pattern_finds_what_re_finds(pattern, texts, is_cut_up):
    pattern, texts = f"{pattern}|z", [*texts, "z"]
    with tiny_limits() if is_cut_up else nullcontext():
        saved = of_texts(texts, "--token-pattern", pattern, "--jobs", 1)
    matches = [re.findall(pattern, text) for text in texts]
    assert saved.bags == [Counter(filter(None, found)) for found in matches]
    assert saved.members["lengths"].tolist() == list(map(len, matches))


@pytest.mark.parametrize("choice", CHOICES, ids=lambda choice: choice[1])
@given(texts=st.lists(any_text, min_size=4, max_size=12), data=st.data())
@pytest.mark.slow
def test_a_document_in_fragments_gives_the_same_bytes(choice, texts, data):
    write("c/long.txt", " ".join([*texts, "plain words come right here"]).replace("\0", ""))
    write("c/short.txt", "plain words")
    options = ["c", *options_for(choice, data), "--jobs", 1]
    whole = vectorized(*options).data
    with tiny_limits(16):
        assert vectorized(*options).data == whole


@pytest.mark.parametrize(
    "options",
    [
        "--min-df 2",
        "--ngram-range 1 3 --max-features 300 --drop-top 3 --order frequency --weight tfidf",
        "--ngram-range 1 2 --max-df 30% --always-keep the --drop-pattern a.*",
        "--sequence 12 --dedupe --part 10..90",
    ],
)
@pytest.mark.parametrize("source", [REVIEWS, "reviews.jsonl"], ids=["folder", "jsonl"])
@pytest.mark.slow
def test_the_same_bytes_for_any_jobs(source, options, spool_folder):
    write("reviews.jsonl", jsonl(sample_texts() * 2))
    in_memory = vectorized(source, *options.split()).data
    for jobs in (1, 2, 3):
        with tiny_limits(2000):
            assert vectorized(source, *options.split(), "--jobs", jobs).data == in_memory
    assert not list(spool_folder.iterdir())


def test_a_long_document_keeps_its_sequence_and_its_duplicate_is_found():
    text = " ".join(sample_texts())
    write("c/a.txt", text)
    write("c/b.txt", f"\n{text}\r\n")
    whole = vectorized("c", "--sequence", 500, "--dedupe")
    assert whole.ids == ["a.txt"]
    with tiny_limits(500):
        assert vectorized("c", "--sequence", 500, "--dedupe", "--jobs", 2).data == whole.data


def test_counts_do_not_depend_on_the_hash(monkeypatch):
    expected = textvec("vocab", REVIEWS, "--ngram-range", 1, 2).data
    monkeypatch.setattr(hash_tables, "_MULTIPLIER", np.uint64(1 << 61))  # eight hashes for all keys
    monkeypatch.setattr(hash_tables, "_CELL_MULTIPLIERS", np.full(16, 1 << 61, np.uint64))
    assert textvec("vocab", REVIEWS, "--ngram-range", 1, 2).data == expected


def test_wide_sort_keys():
    """So many columns and so large a count that a row, a column and a count need more than 32 bits."""
    many = " ".join(f"w{number}" for number in range(70_000))
    bags = of_texts([many, "w5 " * 70_000 + "w69999", ""]).bags
    assert bags == [dict.fromkeys(many.split(), 1), {"w5": 70_000, "w69999": 1}, {}]

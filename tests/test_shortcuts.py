"""Each shortcut gives the right result, on input that takes it and on input just past its edge."""

import random
import unicodedata
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
import xxhash
from support import jsonl, of_texts, refusal, textvec, tiny_limits, vectorized, vocab_of, write
from test_check import TOKEN, checked, flagged, records

from textvec_cli import Vectorizer


@pytest.mark.parametrize(
    ("text", "options", "bag"),
    [
        ("Cats CATS café мир", "", {"café": 1, "cats": 2, "мир": 1}),
        ("cats x dogs", "--drop dogs", {"cats": 1}),
        ("cats é", "", {"cats": 1}),
        ("cats aa→bb", "", {"aa": 1, "bb": 1, "cats": 1}),
        ("cats \u093eaa", "", {"aa": 1, "cats": 1}),
        pytest.param(f"{'a' * 128} {'b' * 129}", "", {"a" * 128: 1, "b" * 129: 1}, id="long words"),
        ("cats", "--stem english", {"cat": 1}),
        ("cooool", "--squeeze-repeats", {"cool": 1}),
        ("பாடம் க\u0bcaடி", "", {"பாடம்": 1, "க\u0bcaடி": 1}),
        ("பாடம் க\u0bc6\u0bbeடி", "", {"பாடம்": 1, "க\u0bcaடி": 1}),
    ],
)
def test_plain_words_and_pieces_that_only_look_plain(text, options, bag):
    assert of_texts([text], *options.split()).bags == [bag]


def test_a_letter_may_first_appear_in_a_later_shard():
    with tiny_limits():
        assert of_texts(["аб " * 40, "ба " * 40, "абв " * 40], "--jobs", 1).bags == [
            {"аб": 40},
            {"ба": 40},
            {"абв": 40},
        ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_words_of_many_shards_come_together_in_order(jobs):
    words = [f"word{number}" for number in range(50)]
    with tiny_limits():
        vocabulary = vocab_of(words * 2, "--jobs", jobs)
    assert (vocabulary["terms"], vocabulary["df"]) == (sorted(words), [2] * 50)


@pytest.mark.parametrize("name", ["c.jsonl", "c.jsonl.gz", "c.csv", "c.parquet"])
def test_workers_find_the_records_among_quotes_and_line_breaks(name):
    frame = pd.DataFrame({"text": [f'aa "bb",\n{number}' for number in range(100)]})
    to_lines = partial(frame.to_json, orient="records", lines=True)
    {"c.csv": frame.to_csv, "c.parquet": frame.to_parquet}.get(name, to_lines)(name)
    with tiny_limits(256):
        assert vectorized(name, "--min-df", 2, "--jobs", 2).dense == [[1, 1]] * 100


@pytest.mark.parametrize("rows_before", range(12, 24))  # so that it falls at each place in a batch
@pytest.mark.parametrize(("row", "note"), [(",", "empty cells"), ("id,text", "repeated header")])
def test_a_row_that_is_no_record_is_passed_over_wherever_it_falls(rows_before, row, note):
    write("c.csv", "id,text\n" + "1,aaa\n" * rows_before + f"{row}\n" + "1,aaa\n" * 40)
    with tiny_limits(32):
        result = textvec("vocab", "c.csv", "--jobs", 1)
    assert result.json["documents"] == rows_before + 40
    assert note in result.err


def test_a_broken_row_is_not_taken_for_a_clean_one_as_wide_as_its_message():
    message = "a quoted field has text after its closing quote (if quotes are just text here, use --no-quotes)"
    rest = ",1" * (len(message) - 1) + "\n"
    write("c.csv", f'text{rest}aa{rest}aa{rest}aa{rest}"aa"x{rest}aa{rest}')
    with tiny_limits():
        assert f"c.csv:5: broken record: {message}" in refusal("vocab", "c.csv", "--delimiter", ",", "--jobs", 1)


@pytest.mark.parametrize(
    ("name", "cell", "text"),
    [("c.csv", "bb", "bb"), ("c.tsv", "bb", "bb"), ("c.tsv", '"bb"', "bb"), ("c.tsv", '"bb" x', '"bb" x')],
)
def test_quotes_are_text_only_where_they_cannot_be_quoting(name, cell, text):
    write(name, f"id,text\n1,aa\n2,{cell}\n".replace(",", "\t" if name == "c.tsv" else ","))
    assert vectorized(name, "--token-pattern", ".+").bags == [{"aa": 1}, {text: 1}]


@pytest.mark.parametrize("layout", ["{}\n{}\n", "[{}, {}]"], ids=["lines", "array"])
@pytest.mark.parametrize("value", ["1", "NaN"])
def test_json_gives_the_same_rows_whether_or_not_it_is_strict(layout, value):
    write("c.jsonl", layout.format('{"text": "aa"}', f'{{"text": "bb", "x": {value}}}'))
    assert vectorized("c.jsonl").bags == [{"aa": 1}, {"bb": 1}]


@pytest.mark.parametrize(("limit", "tied"), [(3, []), (4, ["z0"])])
def test_a_limit_on_ngrams_breaks_a_tie_across_partitions_by_spelling(limit, tied):
    """`cc` and the four z words each occur seven times, and each pair occurs once."""
    texts = ["aa"] * 9 + ["bb"] * 8 + ["cc"] * 7 + [f"x{number} y{number}" for number in range(40)]
    texts += [f"z{number}" for number in range(4)] * 7
    with tiny_limits(16):
        vocabulary = vocab_of(texts, "--ngram-range", 1, 2, "--max-features", limit, "--jobs", 1)
    assert vocabulary["terms"] == ["aa", "bb", "cc", *tied]


@pytest.mark.parametrize("texts", [2, 100, 5000])
def test_transform_gives_the_same_rows_for_few_texts_and_for_many_call_after_call(texts):
    vectorizer = Vectorizer().fit(["aa bb"])
    for text, row in [("bb bb", [0, 2]), ("cc aa bb", [1, 1])]:
        assert vectorizer.transform([text] * texts).toarray().tolist() == [row] * texts


@pytest.mark.parametrize(
    ("texts", "lines"),
    [
        (["aa bb", "aa bb"], ["1 1 1", "1 2 1", "2 1 1", "2 2 1"]),
        (["aa " * 9], ["1 1 9"]),
    ],
    ids=["more values than the largest count", "fewer"],
)
def test_an_export_spells_counts_as_whole_numbers(texts, lines):
    textvec("vectorize", "-", "-o", "m.mtx", stdin=jsonl(texts))
    assert Path("m.mtx").read_text().splitlines()[2:] == lines


@pytest.mark.parametrize(
    ("text", "options", "bag"),
    [
        (f"aa <p title='{'bb ' * 100}'> aa", "--strip-html", {"aa": 2}),
        (f"aa {'b' * 300}cd{'b' * 300} aa", "--squeeze-repeats --max-length 8", {"aa": 2, "bbcdbb": 1}),
        (f"{'b' * 300} aa", f"--max-length 8 --always-keep {'b' * 300}", {"aa": 1, "b" * 300: 1}),
        ("ΟΔΟΣ.Α" * 60 + " aa", "--tokenizer sklearn", {"aa": 1, "οδοσ": 1, "αοδοσ": 59}),
    ],
    ids=["in a tag", "a word that shrinks", "a word that is kept", "after a sigma"],
)
def test_a_long_text_is_not_cut_where_that_would_change_its_words(text, options, bag):
    write("long.txt", text)
    with tiny_limits():
        assert vectorized("long.txt", *options.split(), "--jobs", 1).bags == [bag]


def test_a_text_that_is_composed_a_slice_at_a_time_has_the_hash_of_its_whole_normal_form():
    chance, words = random.Random(0), ["plain", "cafe\u0301", "\u0301", "\u1112\u1161", "😀", "\n", "\r\n"]
    texts = [f"a {' '.join(chance.choices(words, k=size))} z" for size in (0, 3, 20_000, 1, 5, 4000, 4000)]
    forms = [unicodedata.normalize("NFC", text.replace("\r\n", "\n")).encode() for text in texts]
    assert of_texts(texts).members["text_hash"].tolist() == list(map(xxhash.xxh3_64_intdigest, forms))


@pytest.mark.parametrize("secret", [TOKEN, "AKIAMADEUP7QZ2MADEUP", "xoxb-1aB3dE5gH7jK9mN"])
def test_the_shortest_secrets_are_found_at_every_alignment_and_at_both_ends_of_a_text(secret):
    texts = [f"{'é' * (at // 4)}{' ' * (at % 4 + 1)}{secret}{' end' * (at % 3)}".lstrip() for at in range(24)]
    checked([each for text in texts for each in (text, "a" * len(text))])
    assert flagged("secret") == list(range(0, 48, 2))


@pytest.mark.parametrize("options", [(), ("--holdout", "holdout.jsonl")])
def test_slices_of_long_texts_and_a_second_thread_change_no_finding(monkeypatch, options):
    corpus = records(200)
    corpus += [each | {"id": f"n{at}", "text": each["text"] + " zz"} for at, each in enumerate(corpus[:20])]
    texts = [each["text"] for each in records(20, seed=1)]
    for at, damage in enumerate(["cafÃ©", "<br>", "&amp;", "\ufffd", TOKEN]):
        corpus[50 + at]["text"] += " ".join([*texts[at : at + 3], damage, *texts[at + 3 : at + 9]] * 2)
    corpus[60]["text"] = "\u200b \xa0 " * 200
    write("holdout.jsonl", jsonl(corpus[100:110]))
    report, findings = checked(corpus, *options, "--jobs", 1), Path("found.jsonl").read_bytes()
    assert (flagged("empty"), flagged("secret"), flagged("markup")) == ([60], [54], [51, 52])
    assert (flagged("mojibake"), bool(flagged("leak"))) == ([50, 53], bool(options))
    monkeypatch.setattr("textvec_cli.checks.examine_shard._SLICE_BYTES", 400)
    monkeypatch.setattr("textvec_cli.checks.examine_shard._LONG_TEXT", 16)
    monkeypatch.setattr("textvec_cli.checks.verdict._MANY_WORDS", 0)
    assert checked(corpus, *options, "--jobs", 2) == report
    assert Path("found.jsonl").read_bytes() == findings

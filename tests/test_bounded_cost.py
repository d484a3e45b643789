"""The shortcuts that keep time and memory in proportion change no result."""

import gzip
import random
import tracemalloc
from itertools import combinations
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Saved, jsonl, sample_texts, textvec, tiny_limits, vectorized, write


def assert_same_when_cut_up(*arguments, shard_bytes=16):
    whole = vectorized(*arguments, "--jobs", 1)
    with tiny_limits(shard_bytes):
        assert vectorized(*arguments, "--jobs", 1).data == whole.data
    return whole


@pytest.mark.parametrize("limit", ["40", "900", "elbow"])
@pytest.mark.parametrize(
    "options",
    ["", "--drop-top 7 --rank-by df", "--rank-by mean-share --order frequency", "--always-keep the,plot --drop-top 3"],
)
def test_the_best_ngrams_of_many_partitions_are_those_that_filter_keeps(limit, options):
    write("c.jsonl", jsonl(sample_texts()[:20]))
    order, rules = [], [*options.split(), "--max-features", limit]
    if "--order" in rules:
        order, rules[2:4] = rules[2:4], []
    every_term = textvec("vocab", "c.jsonl", "--ngram-range", 1, 3, *order).data
    expected = textvec("filter", "-", *rules, stdin=every_term).json
    with tiny_limits(500):
        found = textvec("vocab", "c.jsonl", "--ngram-range", 1, 3, *order, *rules, "--jobs", 1).json
    assert (found["terms"], found["filters"][-1]) == (expected["terms"], expected["filters"][-1])


_PARTS = [*",.;:'\"=\n\r 。，Σб", "alpha", "ΑΣ", "e\u0301", "\u212b", "\u0338", "天地", "я", "a" * 90, "1" * 70, "#"]


@pytest.mark.parametrize(
    "options",
    [
        "--max-length 8 --ngram-range 1 2",
        "--max-length 8 --keep-apostrophes --squeeze-repeats",
        "--max-length 8 --tokenizer sklearn",
        "--max-length 8 --tokenizer tweet",
        "--max-length 8 --tokenizer tm",
        f"--max-length 8 --always-keep {'a' * 90}",
        "--tokenizer char --ngram-range 1 2 --strip-accents",
        r"--token-pattern \w+",
    ],
)
@given(parts=st.lists(st.sampled_from(_PARTS), min_size=20, max_size=80))
def test_a_text_with_few_spaces_gives_the_same_bytes_in_fragments(options, parts):
    write("long.txt", "some words " + "".join(parts))
    assert_same_when_cut_up("long.txt", *options.split())


def test_an_overlong_word_is_one_dropped_token():
    write("long.txt.gz", gzip.compress(b"first " + b"a" * 20_000 + b" last"))
    saved = assert_same_when_cut_up("long.txt.gz", "--dedupe", shard_bytes=256)
    assert (saved.bags, saved.members["lengths"].tolist()) == ([{"first": 1, "last": 1}], [3])
    assert saved.vocabulary["dropped_tokens"] == {"max-length": 1}


def test_a_long_blank_text_is_empty():
    write("c/blank.txt", " \r\n" * 100)
    write("c/word.txt", "word")
    assert assert_same_when_cut_up("c").members["text_hash"][0] == 0


@pytest.mark.parametrize(
    ("name", "first", "last", "rows"),
    [
        ("c.txt", "one", "two", 202),
        ("c.jsonl", '{"text": "one"}', '{"text": "two"}', 2),
        ("c.csv", "id,text\n1,one", "2,two", 2),
    ],
)
def test_runs_of_blank_lines_span_blocks(name, first, last, rows):
    blank = "\n \n" * 50
    write(name, f"{blank}{first}\n{blank}{last}\n{blank}")
    saved = assert_same_when_cut_up(name, *["--lines"] * (name == "c.txt"))
    assert (len(saved.ids), saved.terms, saved.bags[-1]) == (rows, ["one", "two"], {"two": 1})


@pytest.mark.parametrize("top", [1, 2, 7, 50, 200, 10_000])
def test_pairs_among_equal_texts(top):
    texts = random.Random(top).choices(["aa bb", "aa bb aa bb", "aa cc", "bb cc", "dd ee", ""], k=40)
    textvec("vectorize", "-", "-o", "m.npz", stdin=jsonl({"id": str(n), "text": t} for n, t in enumerate(texts)))
    shared = {(a, b): len({*texts[a].split()} & {*texts[b].split()}) for a, b in combinations(range(40), 2)}
    expected = sorted((-words / 2, a, b) for (a, b), words in shared.items() if words)
    report = textvec("similar", "m.npz", "--pairs", 0.4, "--top", top, "--json").json
    assert report["found"] == len(expected)
    assert [(-pair["cosine"], int(pair["first"]), int(pair["second"])) for pair in report["pairs"]] == expected[:top]


@pytest.mark.parametrize("options", ["--dtype int64", "--dtype float32", "--dtype uint16 --oov-column"])
def test_filter_keeps_large_counts_in_any_type(options):
    textvec("vectorize", "-", *options.split(), "-o", "m.npz", stdin=jsonl(["aa " * 300 + "bb", "aa cc cc"]))
    textvec("filter", "m.npz", "--min-df", 2, "-o", "less.npz")
    assert Saved("less.npz").dense == ([[300, 1], [1, 2]] if "oov" in options else [[300], [1]])


@pytest.mark.parametrize("options", ["", "--compress"])
def test_replacing_a_large_matrix_does_not_load_it(options):
    def peak_bytes():
        tracemalloc.start()
        try:
            textvec("vectorize", write("c.jsonl", jsonl(["a cat", "the dog"])), "--stop-words", "stop.txt")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    write("stop.txt", "".join(f"stop{number}\n" for number in range(10_000)))  # the settings take several reads
    with mock.patch("textvec_cli.counting.lexicon._REUSED_BLOCK_BYTES", 0):
        alone = peak_bytes()
        many_terms = jsonl([" ".join(f"w{number}" for number in range(200_000))])
        textvec("vectorize", write("c.jsonl", many_terms), "--stop-words", "stop.txt", *options.split())
        assert peak_bytes() < 1.5 * alone
    assert Saved("c.npz").terms == ["cat", "dog", "the"]

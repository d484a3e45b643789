"""`kwic` agrees with the counts, and shows the text as it was written."""

import json
import os
import pty
import re
import subprocess
from contextlib import nullcontext
from unittest import mock

import pytest
from generated import corpora as any_texts
from hypothesis import given
from hypothesis import strategies as st
from support import COMMAND, REVIEWS, folder_texts, jsonl, of_texts, refusal, textvec, tiny_limits, vocab_of, write

from textvec_cli.cli.terminal import width_of
from textvec_cli.text.scripts import has_unspaced_text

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
        found = uses(term.replace("*", r"\*").replace(",", r"\,"), texts, *options, "--jobs", 1)
    assert found["in_vocabulary"] == count
    assert found["count"] == len(found["matches"]) and (found["count"] == count or has_unspaced_text(term))
    for each in found["matches"] if "--strip-html" not in options and "tr" not in options else ():
        written = (
            texts[int(each["id"].rpartition(":")[2]) - 1].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        )
        assert each["match"] and each["left"] + each["match"] + each["right"] in written


@pytest.mark.parametrize("options", ["", "--tokenizer sklearn", r"--token-pattern \w+", "--tokenizer tm"])
def test_the_text_is_shown_as_it_was_written(options):
    found = uses("cafe", ["İİİ ẞ… Le CAFÉ\nnoir à côté"], *options.split(), "--strip-accents", "--width", 6)
    assert [list(each.values())[1:4] for each in found["matches"]] == [["ẞ… Le ", "CAFÉ", "\nnoir "]]


@pytest.mark.parametrize(
    ("word", "options", "expected"),
    [
        ("*tion", "", ["Nation", "tion", "ration"]),
        ("*TION*", "", ["Nation", "tion", "nations", "ration"]),
        ("un*able", "", ["unable", "unbeatable"]),
        ("*tion", "--stem en --width 0", ["Nation", "tion", "nations", "ration"]),
        ("the * of", "", ["the end of"]),
        ("Mr. *son,*ость", "", ["Mr. Wilson", "радость"]),
        ("*-like", "--keep-hyphens", ["cat-like"]),
        ("*n't", "--keep-apostrophes", ["won't"]),
        (r"f\*ck", "--tokenizer whitespace", ["f*ck"]),
        ("f*ck", "--tokenizer whitespace", ["f*ck", "flock"]),
        ("[*a]", "--tokenizer whitespace", ["[sa]"]),
    ],
)
def test_a_star_may_stand_anywhere(word, options, expected):
    text = (
        "Nation tion nations ration; unable unbeatable enable the end of the. So of Mr. Wilson радость cat-like won't"
    )
    assert matched(word, f"{text} f*ck flock [sa] a", *options.split()) == expected


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "--tokenizer sklearn", "--stem en", "--dedupe", "--where id~long"])
@pytest.mark.parametrize("word", ["the,*ing", "the film,bad acting. The", "İstanbul", "电影"])
def test_a_long_file_in_fragments_gives_the_uses_of_the_whole(word, options):
    text = "İSTANBUL 看电影。 Bad acting. ".join(folder_texts(REVIEWS))
    for name, content in (
        ("a.txt", "the film"),
        ("long1.txt", text),
        ("long2.txt", text[::-1] + text),
        ("z.txt", "the"),
    ):
        write(f"c/{name}", content)
    whole = textvec("kwic", word, "c", *options.split(), "--json").json
    with tiny_limits(200), mock.patch("textvec_cli.tasks.kwic._MARGIN_BYTES", 10):
        assert textvec("kwic", word, "c", *options.split(), "--json", "-j", 1).json == whole
    assert whole["count"] or "sklearn" in options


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


def test_a_mark_that_is_typed_matches_that_mark():
    text = "Mr. Smith, Mr Smith! Mr! Smith. The U.S. army (applause) hello, world; hello world. 1,000 really? really"
    assert matched("Mr. Smith", text) == ["Mr. Smith"]
    assert matched("U.S.", text) == ["U.S."]
    assert matched("hello, world", text) == ["hello, world"]
    assert matched("hello world", text) == ["hello world"]
    assert matched("(applause)", text) == ["(applause)"]
    assert matched("really?", text) == ["really?"]
    assert matched("1,000", text) == ["1,000"]
    assert matched("Mr. Smith", text, "--tokenizer", "tweet") == ["Mr. Smith"]


def test_commas_part_several_words():
    assert matched("cats,dogs", "Dogs and cats, dogs") == ["Dogs", "cats", "dogs"]
    assert matched("cat*,cats,new york", "cats in New York") == ["cats", "New York"]
    assert matched("宝玉,黛玉", "黛玉笑道：宝玉") == ["黛玉", "宝玉"]
    assert matched(r"a\,b", "a,b a b", "--tokenizer", "whitespace") == ["a,b"]


def test_each_word_is_shown_in_one_meaning_whatever_the_shards():
    texts = ["New York and a cat"] * 20 + ["new_york", "Los Angeles"]
    with tiny_limits():
        found = uses("new_york,cat,los_angeles", texts)
    assert [each["match"] for each in found["matches"]] == ["cat"] * 20 + ["new_york", "Los Angeles"]
    assert (found["count"], found["documents"]) == (22, 22)


def test_characters_are_found_wherever_they_stand():
    texts = ["袭人道：是。", "我爱北京，北京大学", "ฉันกินข้าว"]
    for word, count in (("袭人", 1), ("北京", 2), ("京", 2), ("กินข้าว", 1)):
        vocabulary = vocab_of(texts)
        counted = dict(zip(vocabulary["terms"], vocabulary["tf"], strict=True)).get(word, 0)
        found = uses(word, texts)
        assert (found["count"], found["in_vocabulary"]) == (count, counted)
    assert "a vocabulary counts 0 of them" in textvec("kwic", "袭人", "-", stdin=jsonl(texts)).err


def test_a_run_of_white_space_is_one_space():
    xml = "<a>\n" + " " * 40 + "<b>\n\t\t" + " " * 40 + "cat\n" + " " * 40 + "</b>"
    assert textvec("kwic", "cat", "-", "--width", 8, stdin=jsonl([xml])).out == "<a> <b> cat </b>     stdin:1\n"


@pytest.mark.parametrize("columns", [40, 80])
def test_a_line_fits_the_terminal(columns):
    records = [{"id": "folder/" * size + "x", "text": "word " * 20 + "cat " + "猫 word " * 20} for size in (0, 3, 20)]
    ours, theirs = pty.openpty()
    command = [COMMAND, "kwic", "cat", write("c.jsonl", jsonl(records)), "--quiet"]
    subprocess.run(command, stdout=theirs, env=os.environ | {"COLUMNS": str(columns), "NO_COLOR": "1"}, check=True)
    lines = os.read(ours, 4096).decode().splitlines()
    os.close(ours), os.close(theirs)
    assert len(lines) == 3 and max(map(width_of, lines)) == columns
    assert len({line.index("cat") for line in lines}) == 1 and all(line.endswith("x") for line in lines)


@pytest.mark.parametrize("options", ["--keep-apostrophes", "--keep-hyphens", "--tokenizer tweet", "--strip-html"])
def test_chunks_have_the_same_ids_in_every_command(options):
    texts = ["I won't say it's a well-known <b>cat</b> see http://a.b/c。the cat isn't here, cat"]
    options = ["--chunk", 4, *options.split()]
    exported = textvec("export", "-", "--tokens", *options, stdin=jsonl(texts)).out.splitlines()
    rows = [record["id"] for record in map(json.loads, exported) for word in record["text"].split() if word == "cat"]
    saved = of_texts(texts, *options)
    assert [name for name, bag in zip(saved.ids, saved.bags, strict=True) for _ in range(bag.get("cat", 0))] == rows
    assert [each["id"] for each in uses("cat", texts, *options)["matches"]] == rows
    assert [each["id"] for each in uses("cat,no such", texts, *options)["matches"]] == rows and len(rows) == 3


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

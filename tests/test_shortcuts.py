"""A shortcut that is switched off gives the same results, so these tests watch which way the work goes."""

import pkgutil
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest
from support import jsonl, of_texts, refusal, textvec, tiny_limits, vectorized, vocab_of, write

from textvec_cli import Vectorizer


@contextmanager
def calls_of(name):
    """The positional arguments of each call of a function, which still does its work."""
    owner, _, attribute = f"textvec_cli.{name}".rpartition(".")
    owner, calls = pkgutil.resolve_name(owner), []
    real = getattr(owner, attribute)

    def watched(*arguments, **keywords):
        calls.append(arguments)
        return real(*arguments, **keywords)

    with mock.patch.object(owner, attribute, watched):
        yield calls


@pytest.mark.parametrize(
    ("text", "options", "terms", "analyzed"),
    [
        ("Cats café мир", "", ["café", "cats", "мир"], []),
        ("cats x dogs", "--drop dogs", ["cats"], ["dogs", "x"]),
        ("cats é", "", ["cats"], ["é"]),
        ("cats aa→bb", "", ["aa", "bb", "cats"], ["aa→bb"]),
        ("cats \u093eaa", "", ["aa", "cats"], ["\u093eaa"]),
        (f"{'a' * 128} {'b' * 129}", "", ["a" * 128, "b" * 129], ["b" * 129]),
        ("cats", "--stem english", ["cat"], ["cats"]),
        ("cooool", "--squeeze-repeats", ["cool"], ["cooool"]),
    ],
)
def test_only_pieces_that_are_not_plain_words_are_analyzed_one_by_one(text, options, terms, analyzed):
    with calls_of("counting.lexicon.Lexicon._analyze_pieces") as calls:
        assert vocab_of([text], *options.split())["terms"] == terms
    assert sorted(piece for _, pieces in calls for piece in pieces if piece) == analyzed


def test_the_analyzer_is_asked_about_each_character_once():
    with tiny_limits(), calls_of("counting.plain_words._starters_and_followers") as calls:
        assert vocab_of(["аб " * 40, "ба " * 40, "абв " * 40], "--jobs", 1)["terms"] == ["аб", "абв", "ба"]
    assert [characters for _, characters in calls if not characters.isascii()] == ["аб", "в"]


def test_new_ascii_words_are_taken_as_they_stand():
    with calls_of("counting.lexicon.Lexicon._learn_plain") as calls:
        assert vocab_of(["Cats CATS café"])["terms"] == ["café", "cats"]
    assert [pieces.decoded() for _, _, pieces in calls] == [["café"]]


@pytest.mark.parametrize(("text", "is_composed"), [("பாடம் கொடி", False), ("பாடம் க\u0bc6\u0bbeடி", True)])
def test_words_are_composed_only_if_a_pair_of_their_letters_would_change(text, is_composed):
    with calls_of("text.analyzer.Analyzer.normalize") as calls:
        assert vocab_of([text])["terms"] == ["க\u0bcaடி", "பாடம்"]
    assert any("பாடம்" in words[0] for _, words in calls) == is_composed


def test_one_process_does_not_merge_its_words():
    with tiny_limits(), calls_of("pipeline.stages.merge_words._merge_partition") as calls:
        assert len(vocab_of([f"word{number}" for number in range(200)], "--jobs", 1)["terms"]) == 200
    assert not calls


@pytest.mark.parametrize("name", ["c.jsonl", "c.jsonl.gz", "c.csv", "c.parquet"])
def test_workers_read_the_files(name):
    records = pd.DataFrame({"text": [f'aa "bb",\n{number}' for number in range(300)]})
    to_lines = partial(records.to_json, orient="records", lines=True)
    {"c.csv": records.to_csv, "c.parquet": records.to_parquet}.get(name, to_lines)(name)
    with tiny_limits(256), calls_of("corpus.record_files.read_records") as calls:
        assert vectorized(name, "--min-df", 2, "--jobs", 2).dense == [[1, 1]] * 300
    assert not calls  # in this process


def test_a_clean_table_is_sifted_only_where_its_header_is():
    write("c.csv", "id,text\n" + "".join(f"{number},aa\n" for number in range(100)))
    with tiny_limits(), calls_of("corpus.formats.table.reader._Table._sifted") as calls:
        assert vectorized("c.csv", "--jobs", 1).dense == [[1]] * 100
    assert [batch.lines[0] for _, batch, _ in calls if batch.rows] == [1]
    with tiny_limits(), calls_of("corpus.formats.table.reader._Table._records") as calls:
        vectorized("c.csv", "--jobs", 1)
    assert sum(len(batch.rows) for _, batch in calls) < 20  # the others never meet Python's parser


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
    ("name", "last_row", "slow_way", "times"),
    [
        ("c.csv", "2,bb", "choice.HeldBlocks", 0),
        ("c.tsv", '2\t"bb"', "choice._Trial", 0),
        ("c.tsv", '2\t"bb" x', "choice._Trial", 2),
    ],
)
def test_layouts_are_tried_out_only_if_they_could_differ(name, last_row, slow_way, times):
    write(name, f"id,text\n1,aa\n{last_row}\n".replace(",", last_row[1]))
    with calls_of(f"corpus.formats.table.{slow_way}") as calls:
        assert vectorized(name).bags == [{"aa": 1}, {"bb": 1}]
    assert len(calls) == times


def test_a_tsv_without_quotes_is_not_held_back():
    write("c.tsv", "id\ttext\n1\taa\n")
    with calls_of("corpus.formats.table.reader.row_batches") as calls:
        assert vectorized("c.tsv").bags == [{"aa": 1}]
    assert not calls[0][1].is_quoted  # read at once, before a layout was chosen


@pytest.mark.parametrize(
    ("content", "slow_way", "is_taken"),
    [
        ('{"text": "aa"}\n{"text": "bb"}\n', "decoding.Lines.split", False),
        ('{"text": "aa"}\n{"text": "bb", "x": NaN}\n', "decoding.Lines.split", True),
        ('[{"text": "aa"}, {"text": "bb"}]', "formats.jsonl._lenient_values", False),
        ('[{"text": "aa"}, {"text": "bb", "x": NaN}]', "formats.jsonl._lenient_values", True),
    ],
)
def test_strict_json_is_not_parsed_leniently(content, slow_way, is_taken):
    write("c.jsonl", content)
    with calls_of(f"corpus.{slow_way}") as calls:
        assert vectorized("c.jsonl").bags == [{"aa": 1}, {"bb": 1}]
    assert any(call[-1] != 200 for call in calls) == is_taken  # 200 lines are a sample


def test_json_objects_are_not_sorted_out_one_by_one():
    with calls_of("corpus.formats.jsonl.Records") as calls:
        assert of_texts(["aa", "bb"]).dense == [[1, 0], [0, 1]]
    assert {call[1] for call in calls} == {range(1, 3)}


@pytest.mark.parametrize("option", ["--min-df 2", "--max-features 1"])
def test_terms_that_lose_are_never_spelled_out(option):
    with calls_of("counting.words.Words.spell") as calls:
        assert vocab_of(["aa bb", "aa cc"], *option.split())["terms"] == ["aa"]
    assert [len(indices) for _, indices in calls] == [1]


@pytest.mark.parametrize("limit", ["3", "elbow"])
def test_the_floor_rises_so_that_later_partitions_give_up_their_rare_ngrams(limit):
    texts = ["aa"] * 9 + ["bb"] * 8 + ["cc"] * 7 + [f"x{number} y{number}" for number in range(40)]
    write("c.jsonl", jsonl(texts + [f"z{number}" for number in range(4)] * 7))
    with tiny_limits(16), calls_of("model.selection.Shortlist.add") as calls:
        terms = textvec("vocab", "c.jsonl", "--ngram-range", 1, 2, "--max-features", limit, "--jobs", 1).json["terms"]
    assert terms[:3] == ["aa", "bb", "cc"]
    assert calls[-1][1].effects[-1].cutoff == len(terms)  # an elbow is known before the sifting
    if limit == "3":  # seven words reach the third score, which is 7, and each pair occurs once
        assert [len(batch.tally) for _, batch in calls] == [7] + [0] * (len(calls) - 1)


@pytest.mark.parametrize(("texts", "route"), [(2, "plain"), (100, "cached")])
def test_transform_takes_the_cheapest_route(texts, route):
    vectorizer = Vectorizer().fit(["aa bb"])
    with (
        calls_of("pipeline.text_to_rows.count_plainly") as plain,
        calls_of("pipeline.text_to_rows._Cache") as caches,
        calls_of("pipeline.text_to_rows.scan_documents") as scans,
    ):
        for _ in range(2):
            assert vectorizer.transform(["bb bb"] * texts).toarray().tolist() == [[0, 2]] * texts
    assert (len(plain), len(caches), len(scans)) == ((0, 1, 0) if route == "cached" else (2, 0, 0))


def test_transform_gives_many_shards_to_its_workers(monkeypatch):
    vectorizer = Vectorizer(jobs=2).fit(["aa bb"])
    monkeypatch.setattr("textvec_cli.pipeline.text_to_rows._SHARD_CHARACTERS", 200)
    monkeypatch.setattr("textvec_cli.pipeline.text_to_rows._FEW_CHARACTERS", 200)
    with calls_of("pipeline.text_to_rows.scan_documents") as scans:
        assert vectorizer.transform(["bb bb"] * 100).toarray().tolist() == [[0, 2]] * 100
    assert len(scans) == 1


@pytest.mark.parametrize(
    ("text", "searches", "composed"),
    [("café мир", 0, []), ("বাংলা ভাষা", 1, []), ("one cafe\u0301s two", 1, ["e\u0301s"])],
)
def test_a_hash_composes_only_the_words_that_could_change(text, searches, composed):
    with calls_of("corpus.text_hash.compose") as calls, calls_of("corpus.text_hash.re.finditer") as searched:
        first, second = of_texts([text, text.replace("e\u0301", "é")]).members["text_hash"]
    assert first == second
    assert [word for (word,) in calls] == composed
    assert sum(text in call[1] for call in searched) == searches


def test_a_long_text_is_hashed_as_it_arrives():
    write("long.txt", "word " * 200)
    with tiny_limits(), calls_of("corpus.text_hash.RunningHash._add") as calls:
        assert vectorized("long.txt", "--jobs", 1).dense == [[200]]
    assert 0 < max(len(text) for _, text in calls) <= 64


@pytest.mark.parametrize(
    ("texts", "options", "spelled", "lines"),
    [
        (["aa bb", "aa bb"], "", [0, 1], ["1 1 1", "1 2 1", "2 1 1", "2 2 1"]),
        (["aa " * 9], "", [9], ["1 1 9"]),
        (["aa " * 9 + "bb"], "--weight relative --dtype float32", [0.9, 0.1], ["1 1 0.9", "1 2 0.1"]),
    ],
)
def test_an_export_spells_each_small_count_once_and_other_values_briefly(texts, options, spelled, lines):
    with calls_of("storage.exports._numerals") as calls:
        textvec("vectorize", "-", *options.split(), "-o", "m.mtx", stdin=jsonl(texts))
    assert Path("m.mtx").read_text().splitlines()[2:] == lines
    assert [values.tolist() for (values,) in calls] == [pytest.approx(spelled)]


@pytest.mark.parametrize(
    ("text", "bag"),
    [("word " * 400, {"word": 400}), ("мир，" * 400, {"мир": 400}), ("aa " + "b" * 2000 + " aa", {"aa": 2})],
    ids=["spaces", "wide commas", "one long word"],
)
def test_a_long_text_is_never_held_whole(text, bag):
    write("long.txt", text)
    with tiny_limits(), calls_of("corpus.text_files.Documents") as calls:
        assert vectorized("long.txt", "--max-length", 8, "--jobs", 1).bags == [bag]
    assert max(len(call[0][0]) for call in calls) < 300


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


@pytest.mark.parametrize(("memory", "uses_disk"), [(1 << 20, False), (100, True)])
def test_results_wait_on_disk_only_when_memory_is_full(monkeypatch, memory, uses_disk):
    monkeypatch.setattr("textvec_cli.execution.spool.MEMORY_BYTES", memory)
    with calls_of("execution.spool.store") as calls:
        assert of_texts(["aa bb", "bb"]).dense == [[1, 1], [0, 1]]
    assert bool(calls) == uses_disk


def test_python_never_spools_to_disk_in_one_process():
    with tiny_limits(), calls_of("execution.spool.store") as calls:
        assert Vectorizer().fit_transform(["aa bb", "bb"]).toarray().tolist() == [[1, 1], [0, 1]]
    assert not calls


def test_spooled_results_are_freed_before_the_run_ends(spool_folder):
    with tiny_limits(), calls_of("execution.spool.store") as stored, mock.patch("shutil.rmtree"):
        assert of_texts(["aa bb"], "--ngram-range", 1, 2, "--jobs", 1).dense == [[1, 1, 1]]
    assert len(list(spool_folder.glob("*/*"))) < len(stored)

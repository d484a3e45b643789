import bz2
import gzip
import json
import lzma
import os
import textwrap
import unicodedata
from compression import zstd

import pyarrow
import pytest
from pyarrow import parquet
from support import Saved, jsonl, of_texts, process, refusal, sample_texts, textvec, tiny_limits, vectorized, write

RECORDS = [
    {"id": "1", "label": "thé", "text": 'café, "noir"\nfort'},
    {"id": "2", "label": "eau", "text": "très; fraîche"},
]
JSONL = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
CSV = 'id,label,text\n1,thé,"café, ""noir""\nfort"\n2,eau,très; fraîche\n'
SEMICOLONS = 'id;label;text\n1;thé;"café, ""noir""\nfort"\n2;eau;"très; fraîche"\n'
QUOTED_TSV = 'id\tlabel\ttext\n1\tthé\t"café, ""noir""\nfort"\n2\teau\ttrès; fraîche\n'
BAGS = [{"café": 1, "noir": 1, "fort": 1}, {"très": 1, "fraîche": 1}]


def decomposed(text):
    return unicodedata.normalize("NFD", text)


AS_SAVED = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: f"\n{text}\n \n\n",
    "no last newline": str.rstrip,
    "decomposed": decomposed,
}
FORMS = {
    "a.jsonl": JSONL,
    "A.JSONL": JSONL,
    "lines.json": JSONL,
    "array.json": json.dumps(RECORDS, indent=1, ensure_ascii=False),
    "pretty.json": "\n".join(json.dumps(record, indent=1, ensure_ascii=False) for record in RECORDS),
    "keys.jsonl": JSONL.replace('"text"', '" Text "', 1).replace('"label"', '"LABEL"').replace('"1"', "1"),
    "body.jsonl": JSONL.replace('"text"', '"body"'),
    "a.csv": CSV,
    "header.csv": CSV.replace("id,label,text", "ID , Label,TEXT "),
    "spaced.csv": 'id, label, text\n1, thé , "café, ""noir""\nfort"\n2, eau, très; fraîche\n',
    "semicolons.CSV": SEMICOLONS,
    "excel.csv": "sep=;\n" + SEMICOLONS,
    "title.csv": "Drinks, as of today\n,,\n" + CSV,
    "title-review.csv": "Drinks,,\n" + CSV.replace("text", "review"),
    "empty-rows.csv": CSV.replace("\n2,", "\n,,\n2,") + ",,\n",
    "tabs.csv": QUOTED_TSV,
    "quoted.tsv": QUOTED_TSV,
    "commas.tsv": CSV,
}


@pytest.mark.slow
@pytest.mark.parametrize("saving", AS_SAVED)
@pytest.mark.parametrize("name", FORMS)
def test_records_in_any_form_give_the_same_rows(name, saving):
    saved = vectorized(write(name, AS_SAVED[saving](FORMS[name])))
    assert (saved.bags, saved.ids, saved.labels) == (BAGS, ["1", "2"], ["thé", "eau"])
    assert saved.members["text_hash"].tolist() == vectorized("-", stdin=jsonl(RECORDS)).members["text_hash"].tolist()


@pytest.mark.parametrize("saving", AS_SAVED)
def test_a_folder_in_any_form_gives_the_same_bytes(saving):
    for root, save in (("clean/c", str), ("a [b] *é/c", AS_SAVED[saving])):
        for record in RECORDS:
            label = decomposed(record["label"]) if save is decomposed else record["label"]
            write(f"{root}/{label}/{record['id']}.txt", save(record["text"] + "\n"))
    assert vectorized("a [b] *é/c/").data == vectorized("clean/c").data


def test_an_ascii_locale_changes_nothing():
    write("c/thé/été.txt", "café été")
    write(os.fsdecode(b"c/th\xc3\xa9/caf\xe9.txt"), "café")
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = process("vectorize", "c", "--drop", "été", "-o", "-", env=ascii_locale)
    assert result.data == vectorized("c", "--drop", "été").data
    assert Saved(result.data).ids == ["thé/caf\\xe9.txt", "thé/été.txt"]
    assert "caf\\xe9" in result.err


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma), (".zst", zstd)])
def test_compressed_files(suffix, module):
    assert vectorized(write(f"a.csv{suffix}", module.compress(CSV.encode()))).bags == BAGS
    assert vectorized(write(f"c/a.txt{suffix}", module.compress(b"one two")).parent).bags == [{"one": 1, "two": 1}]
    truncated = write(f"cut.jsonl{suffix}", module.compress(jsonl(sample_texts()))[:-9])
    assert f"cut.jsonl{suffix}: the {suffix} file is truncated" in refusal("vocab", truncated)


def test_parquet():
    parquet.write_table(pyarrow.Table.from_pylist([*RECORDS, {"id": "3"}]), "a.parquet")
    saved = vectorized("a.parquet")
    assert (saved.bags, saved.labels) == ([*BAGS, {}], ["thé", "eau", None])


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "array.json"])
@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_named_not_guessed(name, encoding):
    write(name, FORMS[name].encode(encoding))
    assert f"--encoding {'utf-16' if encoding == 'utf-16' else 'latin-1'}" in refusal("vocab", name)
    with tiny_limits():
        assert vectorized(name, "--encoding", encoding, "--jobs", 1).bags == BAGS


def test_the_offset_of_a_bad_byte_counts_from_the_start_of_the_file():
    data = jsonl(["some words"] * 50) + b'{"text": "caf\xe9"}\n'
    for options in ([], ["--input-format", "text"], ["--lines"]):
        with tiny_limits():
            assert f"offset {data.index(0xE9)} " in refusal("vocab", write("a.jsonl", data), *options, "--jobs", 2)
    assert vectorized("a.jsonl", "--decode-error", "ignore").bags[-1] == {"caf": 1}


def test_binary_files_are_refused():
    assert "NUL byte at offset 2" in refusal("vocab", write("c/data", b"ab\0cd").parent)


def test_what_a_folder_skips_is_counted():
    for name in (
        "pos/a",
        "neg/b.md",
        "neg/README.md",
        "README.md",
        "LICENSE",
        "a.pdf",
        "pos/info.csv",
        ".git/x",
        "loose.txt",
    ):
        write(f"c/{name}", "words")
    textvec("vectorize", "c", "-o", "c/out.npz")
    result = textvec("vectorize", "c")
    assert (Saved("c.npz").ids, Saved("c.npz").labels) == (
        ["loose.txt", "neg/README.md", "neg/b.md", "pos/a"],
        [None, "neg", "neg", "pos"],
    )
    for kind in (
        "README or LICENSE (2)",
        "hidden (1)",
        "not plain text (1)",
        "beside text files (1)",
        "textvec output (2)",
    ):
        assert kind in result.out
    assert "get no label: loose.txt" in result.err


def test_choosing_files_and_labels_by_path():
    for name in ("train/pos/a.txt", "train/neg/b.md", "unsup/c.txt", "train-old/pos/d.txt"):
        write(f"c/{name}", "words")
    pooled = vectorized("c", "--glob", "*")
    assert pooled.ids == ["train-old/pos/d.txt", "train/neg/b.md", "train/pos/a.txt", "unsup/c.txt"]
    assert vectorized("c", "--exclude", "unsup", "--label-from", "folder:2").labels == ["pos", "neg", "pos"]
    assert vectorized("c", "--glob", "train/**/*.txt", "--label-from", "filename").labels == ["a"]
    several = vectorized("c/train/pos", "c/train/neg")
    assert (several.ids, several.labels) == (["pos/a.txt", "neg/b.md"], ["pos", "neg"])
    assert vectorized("c/train/pos", "c/train-old/pos").ids == ["train/pos/a.txt", "train-old/pos/d.txt"]


def test_a_folder_of_shards():
    write("c/part-1.jsonl.gz", gzip.compress(jsonl(["bb", "cc"])))
    write("c/part-0.csv", "text\naa\n")
    write("c/_SUCCESS", "")
    saved = vectorized("c")
    assert (saved.ids, saved.dense) == (
        ["part-0.csv:2", "part-1.jsonl.gz:1", "part-1.jsonl.gz:2"],
        [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_blank_lines_are_rows_unless_they_trail(newline):
    lines = ["aa\u2028bb", *[""] * 90, "cc", *[""] * 90]
    with tiny_limits():
        saved = vectorized(write("a.txt", newline.join(lines)), "--lines", "--jobs", 1)
    assert saved.bags == [{"aa": 1, "bb": 1}, *[{}] * 90, {"cc": 1}]
    assert saved.ids[-1] == "a.txt:92"


def test_fields_nest_repeat_and_take_what_python_writes():
    records = [
        {"key": 10**30, "post": {"Title": "aa", "body": "bb"}, "y": 1.0, "x": float("nan")},
        {"key": 10**30 + 1, "post": {"body": ["cc", "dd"]}, "y": " 1"},
    ]
    options = ["--text-field", "post.title", "--text-field", "post.body", "--id-field", "key", "--label-field", "y"]
    saved = vectorized("-", *options, stdin=jsonl(records))
    assert saved.bags == [{"aa": 1, "bb": 1}, {"cc": 1, "dd": 1}]
    assert (saved.ids, saved.labels) == ([str(10**30), str(10**30 + 1)], ["1", "1"])


def test_quotes_in_a_true_tsv_are_text():
    write("a.tsv", 'ham\t"open\nspam\tmiddle\nham\t"close" it\n')
    saved = vectorized("a.tsv", "--no-header", "--text-field", 2, "--label-field", 1)
    assert (saved.bags, saved.labels) == ([{"open": 1}, {"middle": 1}, {"close": 1, "it": 1}], ["ham", "spam", "ham"])


def test_long_fields_and_empty_texts_in_a_table():
    assert vectorized(write("a.csv", 'text\n""\n' + "word " * 40_000 + "\nNaN\n")).bags == [{}, {"word": 40_000}, {}]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.jsonl", '{"text": "aa"}\n\n{"text": \n', "", "a.jsonl:3: broken record"),
        ("a.jsonl", '{"text": "aa"}\n{"text": "aa"} {"text": "bb"}\n\n', "", "a.jsonl:2: broken record"),
        ("a.jsonl", '{"text": "aa"}\n' + "[" * 100_000, "", "a.jsonl:2: broken record"),
        ("a.jsonl", '{"text": {"en": "aa"}}', "", "a.b"),
        (
            "a.jsonl",
            '{"title": "aa", "body": "bb cc"}',
            "",
            "--text-field body   # bb cc",
        ),
        ("a.jsonl", '{"text": "aa"}', "--label-field class", "no record has the field class"),
        ("a.json", '[{"text": "aa"},\n{"text"}]', "", "a.json:2"),
        ("a.csv", 'id,text\n1,"open\n2,bb\n3,cc\n', "--on-error skip", "a.csv:2: a quote is never closed"),
        ("a.csv", "id,text\n1,aa\n2,bb, cc\n", "", "a.csv:3: broken record: it has 3 fields, not 2"),
        ("a.csv", "1,a fine film\n0,a dull film\n", "", "--no-header --text-field 2"),
        ("a.csv", "text,Text\naa,bb\n", "", "more than one column"),
        ("a.csv", "id,text\n", "", "no documents"),
        ("a.jsonl", "", "", "no documents"),
        ("data", '{"text": "aa"}\n{"text": "bb"}\n', "", "--input-format jsonl"),
        ("a.pdf", "%PDF", "", "Save it as plain text"),
        ("a.txt", "words", "--text-field body", "--text-field has no effect"),
        ("a.jsonl", '{"text": "aa"}', "--no-header", "--no-header has no effect"),
        ("a.jsonl", '{"text": "aa"}', "--glob *.txt", "--glob has no effect"),
        ("a.txt", "words", "--encoding rot13", "not a text encoding"),
        ("a.txt", "words", "--part 80..20", "0..80"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_names_place_cause_and_remedy(name, content, options, message):
    assert message in refusal("vocab", write(name, content), *options.split())


def test_missing_and_empty_paths():
    os.mkdir("empty")
    assert "nowhere: cannot read it: No such file" in refusal("vocab", "nowhere")
    assert "empty: no documents" in refusal("vocab", "empty")
    assert "standard input: no documents" in refusal("vocab", "-")


def test_skipped_records_are_counted_and_stored():
    write("in/a.jsonl", jsonl(["aa"] * 30) + b"oops\n" + jsonl(["bb"]) + b"7\n")
    with tiny_limits():
        saved = vectorized(os.path.abspath("in/a.jsonl"), "--on-error", "skip", "--jobs", 2)
    assert saved.ids[-2:] == ["a.jsonl:30", "a.jsonl:32"]
    assert saved.header["skipped_records"]["count"] == 2
    assert [place.partition(": ")[0] for place in saved.header["skipped_records"]["first"]] == [
        "a.jsonl:31",
        "a.jsonl:33",
    ]


@pytest.mark.parametrize(
    ("name", "content", "options", "labels"),
    [
        ("y.txt", "pos\r\n neg\r\npos\r\nneg\r\n", "", ["pos", "neg", "neg"]),
        ("y.csv", "id,label\nd.txt,x\nb.txt,y\n", "", [None, "y", "x"]),
        ("y.csv", "id,file,Genre\n7,d,x\n8,a,y\n9,b,y\n", "--label-field genre", ["y", "y", "x"]),
        ("y.jsonl", '{"doc": "a.txt", "label": 3}', "--id-field doc", ["3", None, None]),
    ],
)
def test_labels_from_a_file_stay_with_their_documents(name, content, options, labels):
    for document, text in zip("abcd", ("aa", "bb", "aa", "dd"), strict=True):
        write(f"c/{document}.txt", text)
    assert vectorized("c", "--dedupe", "--labels", write(f"c/{name}", content), *options.split()).labels == labels


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("y.txt", "pos\n", "1 label for 2 documents"),
        ("y.csv", "id,label\nx,y\n", "no id of"),
        ("y.csv", "id,label\n1,a\n1,b\n", "two labels"),
    ],
)
def test_labels_that_do_not_fit(name, content, message):
    assert message in refusal("vectorize", write("a.jsonl", JSONL), "--labels", write(name, content))


def test_a_decomposed_text_is_a_duplicate():
    letters = [letter for letter in map(chr, range(0x80, 0xD800)) if decomposed(letter) != letter and letter.isalpha()]
    composed = [letter for letter in letters if unicodedata.normalize("NFC", letter) == letter]
    indic = [letter for letter in letters if "\u0900" <= letter < "\u0e00"]
    marks_as_typed = ["\u0631\u0651\u064e", "\u05e9\u05c1\u05b8", "\u0e1b\u0e48\u0e39", "\u091c\u094d\u093c"]
    texts = [f"aa {word}a {word}" for word in dict.fromkeys([*composed, *indic, *marks_as_typed])]
    hashes = of_texts([*texts, *map(decomposed, texts)], "--only", write("aa.txt", "aa")).members["text_hash"].tolist()
    assert hashes[: len(texts)] == hashes[len(texts) :]
    assert len(set(hashes)) == len(texts)


def test_a_text_has_one_hash_wherever_it_lies_and_however_it_is_cut():
    text = "\u064e\u064b aa か\u3099\n" + "日本語\n" * 40 + "\uf900 τι\u037e"
    hashes = of_texts([text, text, text.replace("\u037e", ";")]).members["text_hash"].tolist()
    with tiny_limits():
        assert hashes == vectorized(write("long.txt", text), "--jobs", 1).members["text_hash"].tolist() * 3


def test_dedupe_keeps_the_first_and_every_empty_row():
    with tiny_limits():
        saved = vectorized("-", "--dedupe", "--jobs", 1, stdin=jsonl(["aa", "", "bb", *["aa"] * 20, "", "AA"]))
    assert saved.ids == ["stdin:1", "stdin:2", "stdin:3", "stdin:24", "stdin:25"]
    assert saved.vocabulary["df"] == [2, 1]


def test_parts_split_a_corpus_and_stay_put_as_it_grows():
    def ids(part, texts):
        return set(vectorized("-", "--part", part, stdin=jsonl(texts)).ids)

    texts = sample_texts()
    train, test = ids("0..80", texts), ids("80..100", texts)
    assert (len(train | test), len(train & test)) == (100, 0)
    assert 65 < len(train) < 92
    assert ids("0..80", texts * 2) == train | {f"stdin:{int(name[6:]) + 100}" for name in train}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("pandas.csv", ",type,body\n0,text,hello world\n1,image,a cat\n", "--text-field body"),
        ("one.csv", "message\nhello there\ntext\nbye now\n", "--text-field message"),
        ("one.tsv", 'text\n"I like it\nnice one\nso he said"\n', "--no-quotes"),
        ("wrapped.jsonl", '{"version": "v1", "data": [{"text": "doc one"}]}', "--records data"),
        ("nested.jsonl", '{"author": "bob", "content": {"body": "real text"}}', "--text-field content.body"),
        ("tokens.jsonl", '{"lang": "en", "tokens": ["real", "text"]}', "--text-field tokens"),
        ("rows.jsonl", '["a", "bb"]\n["b", "cc"]\n', "not a JSON object"),
        ("columns.json", '{"text": ["doc one", "doc two"]}', "orient='records'"),
        ("plain.jsonl", "just some words\n", "--lines"),
        ("empty.jsonl.gz", "", "truncated"),
    ],
    ids=lambda value: value[:14],
)
def test_a_doubtful_file_is_not_guessed_at(name, content, message):
    assert message in refusal("vocab", write(name, content))


def test_shards_must_agree_on_the_text_field():
    write("c/a.jsonl", jsonl(["aa"]))
    write("c/info.json", '{"description": "My dataset"}')
    assert "description in c/info.json" in refusal("vocab", "c")


def test_one_column_with_a_semicolon_in_it():
    assert len(vectorized(write("a.csv", "review\nGreat film\nBad; awful\n")).ids) == 2


def test_gaps_as_pandas_and_csv_write_them():
    result = textvec("vectorize", write("a.csv", "text,label\naa,1.0\n,\nnan,1\nbb,NaN\n,\n"), "-o", "-")
    assert (Saved(result.data).bags, Saved(result.data).labels) == ([{"aa": 1}, {}, {"bb": 1}], ["1", "1", None])
    assert "Passed over 1 row of empty cells" in result.err


def test_a_list_of_spans_does_not_cost_the_text():
    result = textvec("vectorize", "-", "-o", "-", stdin=jsonl([{"text": "aa", "label": [[0, 2, "x"]]}]))
    assert (Saved(result.data).bags, Saved(result.data).labels) == ([{"aa": 1}], [None])
    assert "a list that is not of labels" in result.err


def test_labels_are_not_joined_in_doubt():
    for name in ("neg/1.txt", "pos/1.txt"):
        write(f"c/{name}", "words")
    assert "could mean neg/1.txt or pos/1.txt" in refusal("vocab", "c", "--labels", write("y.csv", "id,label\n1,x\n"))
    assert "looks like a table" in refusal("vocab", "c", "--labels", write("y.txt", "b,pos\na,neg\n"))


def test_files_that_options_name_are_not_documents_and_an_idle_exclude_warns():
    write("c/a.txt", "aa bb")
    write("c/mine.toml", '[tool.textvec.vocab]\nstop-words = "stop.txt"')
    write("c/stop.txt", "bb\ncc")
    result = textvec("vocab", "c", "--config", "c/mine.toml", "--exclude", "b.txt")
    assert (result.json["documents"], result.json["terms"]) == (1, ["aa"])
    assert "--exclude b.txt matches nothing" in result.err


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.parquet"])
def test_many_records_read_the_same_in_shards(name):
    records = [{"id": f"r{n}", "label": n % 3, "note": "-", "text": text} for n, text in enumerate(sample_texts()[:40])]
    records[7]["text"] = "two\nlines"
    rows = ['{id},{label},{note},"{}"'.format(each["text"].replace('"', '""'), **each) for each in records]
    write("a.csv", "\n".join(["id,label,note,text", *rows[:20], ",,,", "", *rows[20:]]))
    write("a.json", json.dumps(records))
    parquet.write_table(pyarrow.Table.from_pylist(records), "a.parquet")
    expected = vectorized("-", stdin=jsonl(records))
    with tiny_limits(500):
        saved = vectorized(name, "--jobs", 2)
    assert (saved.bags, saved.ids, saved.labels) == (expected.bags, expected.ids, expected.labels)


def test_a_quote_left_open_does_not_swallow_a_large_file(monkeypatch):
    monkeypatch.setattr("textvec_cli.corpus.formats.table.layout.LARGEST_RECORD", 200)
    rows = "1,some words\n" * 100
    with tiny_limits():
        assert len(vectorized(write("sound.csv", f"id,text\n{rows}"), "--jobs", 1).ids) == 100
        message = refusal("vectorize", write("open.csv", f'id,text\n{rows}2,"open\n{rows}'), "--jobs", 1)
    assert "open.csv:102" in message
    assert "Look for a quote left open" in message


@pytest.mark.skipif(os.name != "posix", reason="it makes symbolic links")
def test_excluded_links_that_lead_in_a_circle_are_not_followed():
    write("c/a.txt", "some words")
    write("elsewhere/.cache/b.txt", "other words")
    for name, target in (("loop1", "."), ("loop2", "."), ("linked", "../elsewhere")):
        os.symlink(target, f"c/{name}")
    patterns = ["loop*", "nothing", "linked/.cache/b.txt"]
    result = process("vocab", "c", *(f"--exclude={each}" for each in patterns))
    assert result.err.count("matches nothing") == 1
    assert "--exclude nothing matches nothing" in result.err


SENTENCE = "It was a dark night, and the rain fell on the roofs of the old town as it had for a week."


@pytest.mark.parametrize(
    ("text", "is_a_list"),
    [
        (textwrap.fill(f"{SENTENCE} " * 60, 72), False),
        (f"{SENTENCE}\n\n" * 30, False),
        (f'{SENTENCE}\n"Who is there?" she said.\n' * 30, False),
        ("An Address\n" + f"{SENTENCE * 3}\n" * 30, False),
        (f"{SENTENCE}\n" * 30, True),
        (f"{SENTENCE * 3}\n" * 30, True),
        ("play some jazz\nwill it rain in Oslo tomorrow or the day after that\nbook a table for two\n" * 30, True),
    ],
    ids=["wrapped", "paragraphs", "dialogue", "speech", "sentences", "reviews", "requests"],
)
def test_only_a_list_of_documents_is_advised_to_be_read_by_line(text, is_a_list):
    assert ("use --lines" in textvec("vocab", write("a.txt", text)).err) == is_a_list


def test_real_books_and_speeches_are_not_advised_to_be_read_by_line(corpora):
    def is_advised(path):
        with path.open("rb") as file:
            start = b"".join(file.readlines(1 << 17))
        return "If each line is a document" in textvec("vocab", write("a.txt", start), "--decode-error=ignore").err

    texts = [path for name in ("novels150", "russian", "speeches") for path in (corpora / name).rglob("*.txt")]
    lists = [*corpora.glob("small/thai/*"), corpora / "dirty/snips/texts.txt"]
    assert len(texts) > 300
    assert list(filter(is_advised, texts + lists)) == lists

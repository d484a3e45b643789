"""`export` keeps every field, name and value, and what it writes reads back as the same documents."""

import csv
import json
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import feather, parquet
from support import jsonl, refusal, textvec, tiny_limits, vectorized, write

CHAT = [{"role": "user", "content": "where is the cafÃ©"}, {"role": "assistant", "content": "it is by the café"}]


def exported(*arguments):
    return list(map(json.loads, textvec("export", *arguments).data.splitlines()))


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter="\t" if path.endswith(".tsv") else ","))


def documents(*arguments):
    saved = vectorized(*arguments)
    return saved.labels, saved.members["text_hash"].tolist()


def typed_table():
    classes = {"info": {"features": {"label": {"_type": "ClassLabel", "names": ["neg", "pos"]}}}}
    columns = {
        "text": pa.array(["the cafÃ© is good", "a dull film", None], pa.large_string()),
        "label": pa.array([1, 0, -1], pa.int8()),
        "day": [date(2020, 1, 2), None, None],
        "at": pa.array([datetime(2020, 1, 2, 3, 4), None, None], pa.timestamp("ms")),
        "price": [Decimal("1.10"), None, None],
        "image": [b"\xff\x00", None, None],
        "score": [float("inf"), float("nan"), 0.5],
        "kind": pa.array(["a", "b", "a"]).dictionary_encode(),
        "chat": [CHAT, [], None],
    }
    return pa.table(columns, metadata={"huggingface": json.dumps(classes)})


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_table_keeps_its_header_and_cells(name, jobs):
    rows = [["", "Body", "n", "n", "stars"], *[[str(at), f'say "aa",\n{at}', "007", "1.50", "NA"] for at in range(40)]]
    with open("in.csv", "w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    with tiny_limits(200):
        assert ", Body, n, n, stars" in textvec("export", "in.csv", "-o", name, "--jobs", jobs).out
    assert rows_of(name) == rows
    assert list(exported("in.csv")[0]) == ["Unnamed: 0", "Body", "n", "n.1", "stars"]


def test_a_table_without_a_header_gets_none():
    textvec("export", write("in.csv", "1,aa bb\n2,cc dd\n"), "--no-header", "--text-field", 2, "-o", "out.csv")
    assert rows_of("out.csv") == [["1", "aa bb"], ["2", "cc dd"]]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.tsv", "out.parquet"])
@pytest.mark.parametrize(
    ("source", "content", "options"),
    [
        ("in.csv", "body,cat,x\naa bb,p,1\nNA,NaN,2\n,q,3\n", "--text-field body --label-field cat"),
        ("in.jsonl", jsonl([{"text": "NA", "label": ["b", "a"]}, {"text": None}, {"text": "aa", "label": []}]), ""),
        ("in.jsonl", jsonl([{"m": CHAT, "k": {"c": "x"}}]), "--text-field m.content --label-field k.c"),
        ("in.jsonl", jsonl([{"a": "aa", "b": ["bb", "cc"]}, {"b": ["dd"]}]), "--text-field a --text-field b"),
        ("in.json", '[\n {\n  "text": "aa",\n  "label": 1.0\n },\n "bb"\n]', ""),
    ],
)
def test_the_same_options_read_the_same_documents(source, content, options, name):
    textvec("export", write(source, content), *options.split(), "-o", name)
    assert documents(name, *options.split()) == documents(source, *options.split())


def test_json_stays_as_it_was_written():
    line = '{"text": "caf\\u00e9", "n": [1e400, 1.10, -0.0]}'
    assert textvec("export", write("in.jsonl", line + "\r\n")).out == line + "\n"
    write("in.jsonl", line.replace("\\u00e9", "Ã©"))
    assert textvec("export", "in.jsonl", "--mend").out == '{"text":"café","n":[1e400,1.10,-0.0]}\n'
    textvec("export", "in.jsonl", "-o", "out.csv")
    assert rows_of("out.csv")[1][1] == "[1e400,1.10,-0.0]"
    assert textvec("export", write("in.json", '{"data": [{"text": "aa", "n": 1e400}]}')).out.endswith(":1e999}\n")


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet"])
@pytest.mark.parametrize("source", ["in.jsonl", "in.parquet"])
def test_a_label_from_elsewhere_overwrites_nothing(source, name):
    records = [{"id": "a", "text": "aa", "label": "own", "original_label": "older"}]
    write("in.jsonl", jsonl(records))
    parquet.write_table(pa.Table.from_pylist(records), "in.parquet")
    textvec("export", source, "--labels", write("labels.csv", "id,label\na,new\n"), "-o", name)
    assert exported(name) == [records[0] | {"label": "new", "original_original_label": "own"}]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_files_with_different_columns_give_their_union(name):
    write("in/year=2020/a.csv", "text,a\naa,1\n"), write("in/year=2021/b.csv", "b,text\n2,bb\n")
    textvec("export", "in", "-o", name)
    assert [{key: value or None for key, value in each.items()} for each in exported(name)] == [
        {"text": "aa", "a": "1", "b": None, "year": "2020"},
        {"text": "bb", "a": None, "b": "2", "year": "2021"},
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_parquet_keeps_its_schema(jobs):
    parquet.write_table(typed_table().drop_columns("score"), "in.parquet")
    with tiny_limits(50):
        textvec("export", "in.parquet", "-o", "out.parquet", "--jobs", jobs)
        textvec("export", "in.parquet", "-o", "mended.parquet", "--mend", "--jobs", jobs)
    theirs, ours, mended = map(parquet.read_table, ["in.parquet", "out.parquet", "mended.parquet"])
    assert ours.schema.equals(theirs.schema, check_metadata=True)
    assert mended.schema.equals(theirs.schema, check_metadata=True)
    assert ours.to_pylist() == theirs.to_pylist()
    assert (mended["text"][0].as_py(), mended["chat"][0][0]["content"].as_py()) == (
        "the café is good",
        "where is the café",
    )


def test_arrow_values_as_json():
    feather.write_feather(typed_table(), "in.arrow")
    first, second, _ = textvec("export", "in.arrow").out.splitlines()
    assert (
        '"label":"pos","day":"2020-01-02","at":"2020-01-02T03:04:00","price":1.10,"image":"/wA=","score":1e999' in first
    )
    assert json.loads(second)["score"] is None


def test_field_leaves_the_other_columns_out():
    textvec("export", write("in.csv", "mail,text,year\nx@y.z,aa,2020\n"), "--field", "year", "-o", "out.csv")
    assert rows_of("out.csv") == [["id", "label", "text", "year"], ["in.csv:2", "", "aa", "2020"]]
    assert list(exported("in.csv", "--field", "year")[0]) == ["id", "label", "year", "text"]


def test_formulas_get_an_apostrophe_and_numbers_never():
    cells = ["=1+1", "@ann hi", "-1+2", "-1.5e-3", "+7", "-.5", "'tis"]
    write("in.csv", "\n".join(["text,n", *(f"{cell},-1" for cell in cells)]))
    assert "3 cells that a spreadsheet would run; --verbatim" in textvec("export", "in.csv", "-o", "out.csv").out
    assert [row[0] for row in rows_of("out.csv")[1:]] == ["'=1+1", "'@ann hi", "'-1+2", *cells[3:]]
    assert "apostrophes" not in textvec("export", "in.csv", "-o", "out.csv", "--verbatim").out
    assert rows_of("out.csv") == rows_of("in.csv")


@pytest.mark.parametrize(
    ("records", "name", "message"),
    [
        ([{"text": "aa", "x": "a\0"}], "out.csv", "in.jsonl:1 holds a NUL"),
        (["aa", "a\0"], "out.txt", "in.jsonl:2 holds a NUL"),
        ([{"text": "aa", "x": "\ud800"}], "out.tsv", "in.jsonl:1 holds half a character"),
        ([{"text": "aa"}, {"Text": "bb"}], "out.csv", "the fields text and Text"),
        ([{"text": "aa", "x": 1}, {"text": "bb", "x": "y"}], "out.parquet", "none fits the field x"),
    ],
)
def test_what_a_format_cannot_hold_stops_the_run(records, name, message):
    assert message in refusal("export", write("in.jsonl", jsonl(records)), "-o", name)
    assert not Path(name).exists()


def test_tokens_leave_none_of_the_text():
    write("in.jsonl", jsonl([{"Body": "The Cat!", "m": [{"role": "user", "content": "A Dog"}], "n": 1}]))
    assert exported("in.jsonl", "--tokens", "--text-field", "body")[0]["Body"] == "the cat"
    assert exported("in.jsonl", "--tokens", "--text-field", "body", "--text-field", "m.content") == [
        {"Body": "the cat dog", "m": [{"role": "user", "content": None}], "n": 1}
    ]


@pytest.mark.parametrize("fields", [[], ["answer"], ["answer", "question"], ["m.content", "answer"]])
def test_findings_need_no_text_field(fields):
    answers = ["it is in the town", "it is by the cafÃ©", "it is up the hill"]
    records = [
        {"question": f"where is house {at}", "answer": answer, "m": [{"role": "user", "content": f"tell me of {at}"}]}
        for at, answer in enumerate(answers)
    ]
    options = [each for name in fields for each in ("--text-field", name)]
    textvec("check", write("in.jsonl", jsonl(records)), *options, "--findings", "bad.jsonl", status=1)
    assert exported("in.jsonl", "--without", "bad.jsonl") == records[::2]
    write("in.jsonl", jsonl(records[1:]))
    assert "in.jsonl:2: the text is not the one" in refusal("export", "in.jsonl", "--without", "bad.jsonl")


def test_a_mended_record_is_left_out_only_for_another_finding():
    texts = ["the cafÃ© is good", "it\x89Ûªs bad", "the naÃ¯ve one", "fine"]
    records = [{"text": text, "label": None if "ve" in text else "x"} for text in texts]
    textvec("check", write("in.jsonl", jsonl(records)), "--findings", "bad.jsonl", status=1)
    summary = textvec("export", "in.jsonl", "--without", "bad.jsonl", "--mend", "-o", "out.jsonl").out
    assert [each["text"] for each in exported("out.jsonl")] == ["the café is good", "fine"]
    assert "missing-label (1), mojibake (1)" in summary
    assert "1 record, for want of a sure repair" in summary


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("itâ€™s", "it’s"),
        ("cafÃƒÂ©", "café"),
        ("Привет, мир".encode().decode("latin-1"), "Привет, мир"),
        ("don\x92t", "don’t"),
        *(
            (text, text)
            for text in ["PokÌ©mon", "it\x89Ûªs", "caf\ufffd", "Han sa: ”Är du här?”", "“ATÉ AMANHÃ”, disse"]
        ),
    ],
)
def test_only_a_sure_repair_is_made(text, mended):
    assert exported(write("in.txt", text.encode()), "--mend")[0]["text"] == mended


def test_each_turn_is_mended_by_itself():
    [record] = exported(write("in.jsonl", jsonl([{"id": "Ã©", "messages": CHAT}])), "--mend")
    assert record == {"id": "Ã©", "messages": [CHAT[0] | {"content": "where is the café"}, CHAT[1]]}


def test_the_sentiment_treebank_is_mended_as_others_mended_it(corpora):
    sst = corpora / "dirty" / "sst"
    assert "104 records" in textvec("export", sst / "garbled.tsv", "--mend", "--verbatim", "-o", "out.tsv").out
    assert Path("out.tsv").read_bytes() == (sst / "mended.tsv").read_bytes()


def test_tweets_that_were_garbled_twice_stay_as_they_are(corpora):
    tweets = corpora / "dirty" / "disaster-tweets.csv"
    assert "686 records, for want of" in textvec("export", tweets, "--mend", "--verbatim", "-o", "out.csv").out
    assert rows_of("out.csv") == rows_of(str(tweets))


def test_chosen_rows_of_arrow_views_keep_their_values():
    columns = {
        "text": pa.array(["aa", "aa", "bb"], pa.string_view()),
        "b": pa.array([b"\xff", b"", b"c"], pa.binary_view()),
    }
    feather.write_feather(pa.table(columns), "in.arrow")
    textvec("export", "in.arrow", "--dedupe", "-o", "out.parquet")
    assert parquet.read_table("out.parquet").to_pydict() == {"text": ["aa", "bb"], "b": [b"\xff", b"c"]}

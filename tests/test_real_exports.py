"""Files in the shapes that other programs export. Each hint is pasted, and has to lead to the right rows."""

import json
import struct
import zipfile
import zlib

import pytest
from support import Saved, hints, jsonl, refusal, textvec, tiny_limits, vectorized, write

RECORDS = [{"id": "a", "text": "doc one"}, {"id": "b", "text": "doc two"}]


def texts_of(*arguments):
    return [json.loads(line)["text"] for line in textvec("export", *arguments, "--chunk", 10**6).out.splitlines()]


def after_each_hint(*arguments):
    return [texts_of(*arguments, *hint) for hint in hints(refusal("vocab", *arguments))]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("wrapper", "key"),
    [
        ({"version": "v2.0", "status": "ok", "data": RECORDS}, "data"),
        ({"hits": {"n": 2, "hits": RECORDS}}, "hits.hits"),
    ],
)
def test_the_only_list_of_an_object_holds_the_records(wrapper, key, indent):
    result = textvec("vectorize", write("a.json", json.dumps(wrapper, indent=indent) + "\n"), "-o", "-")
    assert Saved(result.data).ids == ["a", "b"]
    assert f"key {key}" in result.err
    assert texts_of("a.json", "--text-field", f"{key}.text") == ["doc one\ndoc two"]


@pytest.mark.parametrize(
    ("wrapper", "readings"),
    [
        ({"data": RECORDS, "more": [{"text": "aa"}]}, [["doc one", "doc two"], ["aa"]]),
        ({"post": "my own text", "replies": RECORDS}, [["doc one", "doc two"], ["my own text"]]),
        (
            {"turns": [{"role": "", "content": "aa bb"}, {"role": "", "content": "cc"}]},
            [["aa bb\ncc"], ["aa bb", "cc"]],
        ),
    ],
)
def test_a_key_is_not_chosen_in_doubt(wrapper, readings):
    assert after_each_hint(write("a.json", json.dumps(wrapper))) == readings


@pytest.mark.parametrize(("name", "given"), [("a.jsonl", "a.jsonl"), ("c/a.json", "c")])
def test_a_key_is_not_chosen_in_json_lines_or_a_folder(name, given):
    write(name, json.dumps({"data": RECORDS}))
    assert after_each_hint(given) == [["doc one", "doc two"], ["doc one\ndoc two"]]


@pytest.mark.parametrize("wrapped", [False, True])
def test_records_may_be_keyed_by_their_ids(wrapped):
    keyed = {"a1": {"text": "doc one"}, "a2": {"text": "doc two"}}
    assert vectorized(write("a.json", json.dumps({"data": keyed} if wrapped else keyed))).ids == ["a1", "a2"]


def test_the_list_with_prose_comes_first():
    write("a.json", json.dumps({"members": [{"text": "admin"}], "cards": RECORDS}))
    assert after_each_hint("a.json") == [["doc one", "doc two"], ["admin"]]


def test_a_list_of_strings_under_a_key():
    write("a.json", json.dumps({"count": 2, "data": ["doc one", "doc two"]}))
    assert after_each_hint("a.json") == [["doc one", "doc two"], ["doc one\ndoc two"]]


def test_an_object_with_a_text_stays_one_document():
    assert texts_of(write("a.json", json.dumps({"text": "mine", "replies": RECORDS}))) == ["mine"]


def test_a_hint_reaches_a_list_inside_the_records():
    write("a.json", json.dumps({"data": [{"paragraphs": [{"context": "aa bb"}, {"context": "cc"}]}]}))
    assert after_each_hint("a.json") == [["aa bb", "cc"], ["aa bb\ncc"]]


def test_the_records_of_many_pages_are_numbered_through():
    write("a.jsonl", jsonl([{"data": ["aa", {"text": "bb"}]}] * 20 + [{"meta": 0}]))
    with tiny_limits():
        assert vectorized("a.jsonl", "--records", "data").ids == [f"a.jsonl:{number + 1}" for number in range(40)]
    assert "no object has the key dat" in refusal("vocab", "a.jsonl", "--records", "dat")
    assert "meta is not a list" in refusal("vocab", "a.jsonl", "--records", "meta")


def test_prose_comes_before_references_and_a_question_of_consent():
    row = 'Yes I agree to take part in this study of my own free will,"{}",we find that {} grows on wet ground\n'
    references = "Smith, J., Lee, K., Moss growth, (2001) J. Bot., 12, pp. 1-{}; " * 9
    rows = [row.format(references.replace("{}", str(number)), f"moss{'y' * number}") for number in range(9)]
    others = [f"Q{number}" for number in range(30)]
    write(
        "a.csv", f"Consent,References,Summary,{','.join(others)}\n" + "".join(r[:-1] + ",no" * 30 + "\n" for r in rows)
    )
    message = refusal("vocab", "a.csv")
    fields = [name for _, name in hints(message)]
    assert fields[0] == "Summary"
    assert sorted(fields) == sorted(["Consent", "References", "Summary", *others])
    assert "# we find that" in message


def test_a_hint_counts_columns_without_a_name():
    write("a.csv", "1,,a fine film\n0,,a dull film\n")
    assert after_each_hint("a.csv") == [["a fine film", "a dull film"]]


def test_a_name_with_a_line_break_can_be_pasted():
    write("a.csv", 'Time,"What did you think?\nBe frank"\n2020-01-01,so good\n')
    assert after_each_hint("a.csv") == [["so good"]]


def test_a_message_may_be_a_string_or_parts():
    parts = [{"type": "text", "text": "a long question about it"}, {"type": "image_url", "image_url": {"url": "x.png"}}]
    write("a.jsonl", jsonl([{"messages": [{"role": "user", "content": parts}, {"role": "bot", "content": "no"}]}]))
    assert after_each_hint("a.jsonl")[0] == ["a long question about it\n\nno"]
    warning = textvec("vocab", "a.jsonl", "--text-field", "messages.content.text", "--quiet").err
    assert hints(warning) == [["--text-field", "messages.content"]]


@pytest.mark.parametrize(
    ("labels", "label"),
    [(["pos"], "pos"), (["b", "a", "b"], "a,b"), ([3, 1], "1,3"), ([], None), ([0, 1, 0], None), ([0.2, 0.8], None)],
)
def test_a_list_of_labels(labels, label):
    assert vectorized("-", stdin=jsonl([{"text": "aa", "label": labels}])).labels == [label]


SURVEYS = {
    "Qualtrics": ["StartDate,ResponseId,Q1", "Beginn,Antwort,Why?", '"{""ImportId"":""a""}","{""ImportId"":""b""}",x'],
    "without its codes": ["StartDate,Duration,Q1", "Start Date,Duration,Tell us"],
    "only the questions": ["Wave,Who,Q1", "Wave,Name,Why?"],
    "older Qualtrics": ["V1,V2,Q1", "ResponseID,ResponseSet,Tell us"],
    "SurveyMonkey": ["Start Date,Respondent ID,Q1", ",,Open-Ended Response"],
}


@pytest.mark.parametrize("survey", SURVEYS)
def test_a_surveys_further_header_rows_are_no_records(survey):
    top = SURVEYS[survey]
    table = "\n".join([*top, "2020-01-01,1,so good", "2020-01-02,2,so bad\n"])
    write("a.csv", table)
    assert texts_of("a.csv") == ["so good", "so bad"]
    assert f"further header rows ({len(top) - 1})" in textvec("vocab", "a.csv", "--text-field", "Q1").err
    with tiny_limits():
        assert texts_of(write("a.csv", table * 3), "--text-field", "Q1") == ["so good", "so bad"] * 3


def test_a_blank_line_between_records_does_not_make_notes_of_those_above():
    write("a.csv", "label,review\npos,so good\n\nneg,bad\nneg,it was so bad\n")
    assert texts_of("a.csv") == ["so good", "bad", "it was so bad"]


def test_a_first_record_without_a_date_is_kept():
    assert texts_of(write("a.csv", "StartDate,EndDate,text\nsoon,later,aa\n2020,2021,bb\n")) == ["aa", "bb"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\r\n", "\t\r\n"])
def test_a_table_named_txt_stops_however_long_its_rows(encoding, ending):
    abstract = "we find that moss grows " * 40
    write("a.txt", ("PT\tAU\tAB\tPY\r\n" + f"J\tLee, K\t{abstract}\t2020{ending}" * 3).encode(encoding))
    options = "a.txt", "--encoding", encoding
    as_table, as_text = hints(refusal("vocab", *options))
    assert after_each_hint(*options, *as_table)[0] == [abstract.strip()] * 3
    assert len(texts_of(*options, *as_text)) == 1


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (r'"a \"big, red\" car"', 'a "big, red" car'),
        (r'"say \", then go"', 'say ", then go'),
        (r'"C:\temp\\ is 5\""', r'C:\temp\ is 5"'),
    ],
)
def test_sparks_escapes(cell, text):
    write("a.csv", "id,text\n" + "0,aa\n" * 30 + f'1,{cell}\n2,"bb, cc"\n')
    with tiny_limits():
        assert after_each_hint("a.csv")[0] == ["aa"] * 30 + [text, "bb, cc"]


def zipped(contents, extras=None):
    """A zip whose names are these very bytes, as older Windows programs write them."""
    stand_ins = {name: chr(ord("A") + number) * len(name) for number, name in enumerate(contents)}
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name, content in contents.items():
            member = zipfile.ZipInfo(stand_ins[name])
            member.extra = (extras or {}).get(name, b"")
            archive.writestr(member, content)
    with open("a.zip", "rb") as file:
        data = file.read()
    for name, stand_in in stand_ins.items():
        data = data.replace(stand_in.encode(), name)
    return write("a.zip", data)


@pytest.mark.parametrize(
    ("labels", "of_names", "option"),
    [
        (["表現", "表示"], "cp932", "cp932"),
        (["图片", "文本"], "gbk", "gbk"),
        (["图片", "文本"], "utf-8", "gbk"),
        (["Bücher", "Cafés"], "cp437", "cp1252"),
        (["Bücher", "Cafés"], "utf-8", "utf-16"),
    ],
)
def test_names_in_a_zip_take_the_encoding(labels, of_names, option):
    name = zipped({f"{label}/a.txt".encode(of_names): "aa".encode(option) for label in labels})
    assert vectorized(name, "--encoding", option).labels == labels


def test_names_in_a_zip_come_from_the_unicode_path():
    names = {f"{label}/a.txt".encode("cp932"): f"{label}/a.txt".encode() for label in ("表現", "表示")}
    extras = {
        raw: struct.pack("<HHBI", 0x7075, len(name) + 5, 1, zlib.crc32(raw)) + name for raw, name in names.items()
    }
    assert vectorized(zipped(dict.fromkeys(names, "aa"), extras)).labels == ["表現", "表示"]
    assert len(set(vectorized(zipped(dict.fromkeys(names, "aa"))).labels)) == 2


@pytest.mark.parametrize("name", ["a.docx", "a.zip", "a.txt"])
def test_no_hint_leads_to_the_xml_of_a_word_file(name):
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("word/document.xml", "<w:t>words</w:t>")
    message = refusal("vocab", name)
    assert "as plain text" in message
    assert hints(message) == []


@pytest.mark.parametrize("ids", [(1, 2), ("1.0", "2.0")])
def test_whole_numbers_with_decimals_join(ids):
    write("a.jsonl", jsonl({"id": each, "text": "aa"} for each in ids))
    assert vectorized("a.jsonl", "--labels", write("y.csv", "id,label\n2.0,y\n1.0,x\n")).labels == ["x", "y"]

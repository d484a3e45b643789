"""`check` on the less usual forms of secrets, copies, cuts and files."""

import json
import zipfile
from pathlib import Path

import pytest
from support import jsonl, refusal, textvec, write
from test_check import TOKEN, checked, flagged, records
from test_command_line import on_a_terminal

BODY = "Madeup7Q" * 5
HEADING = "-----BEGIN RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    "secret",
    [
        f"aws_secret_access_key={BODY}",
        f'"SecretAccessKey": "{BODY[:12]}+{BODY[:13]}+{BODY[:13]}"',
        f"AKIAMADEUP7QZ2MADEUP,{BODY}",
        f"{HEADING}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,ABCD\n\n{BODY}\n",
        f"{HEADING}\n> {BODY}\n> Madeup=\n",
        "key%3DAKIAMADEUP7QZ2MADEUP",
        f"log\\nsk-proj-{BODY}",
        f"u%3DeyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.{BODY}",
    ],
)
def test_no_part_of_a_secret_is_shown(secret):
    rules = checked([f"w{at} {secret} Ã© one two three four five" for at in range(12)], "--save-baseline", "b.json")
    assert rules["secret"]["count"] == 12
    assert "madeup" not in (Path("found.jsonl").read_text("utf-8") + Path("b.json").read_text("utf-8")).lower()


@pytest.mark.parametrize("start", ["my token is", "a field that is long enough to be cut:"])
def test_a_message_masks_a_secret(start):
    message = refusal("vocab", write("c.csv", f"{start} {TOKEN} and so on,pos\nhello there,neg\n"))
    assert "[secret]" in message
    assert "aB3" not in message


@pytest.mark.parametrize("comes_first", [False, True])
@pytest.mark.parametrize(
    ("rule", "ending", "label"),
    [("label-conflict", "", "neg"), ("duplicate", "", "pos"), ("near-duplicate", "!", "pos")],
)
def test_new_only_finds_copies_of_old_records(rule, ending, label, comes_first):
    old = records(200)
    new = [{"id": f"n{at}", "label": label, "text": old[at]["text"] + ending} for at in range(0, 40, 2)]
    options = "--against", write("old.jsonl", jsonl(old)), "--new-only"
    report = checked(new + old if comes_first else old + new, *options)[rule]
    assert (report["status"], report["count"]) == ("failed", 20)


def test_new_only_excuses_as_many_copies_as_the_old_records_have():
    old = records(200) + [each | {"id": f"c{each['id']}"} for each in records(50)]
    new = records(40, seed=1) + [each | {"id": f"n{each['id']}"} for each in old[100:110]]
    checked(old + new, "--against", write("old.jsonl", jsonl(old)), "--new-only", status=0)
    assert flagged("duplicate") == [*range(290, 300), *range(200, 250)]


@pytest.mark.parametrize(
    ("rule", "spoil", "detail"),
    [
        ("truncated", lambda text: " ".join((text * 3).split()[:15]), "15 words"),
        ("truncated", lambda text: (text * 9).encode()[:255].decode(errors="ignore"), "bytes"),
        ("mojibake", "\0".join, "NUL"),
        ("empty", lambda text: "\u200b\xa0\u3000" * len(text), "no text"),
    ],
)
def test_a_tenth_that_is_spoiled_is_caught(rule, spoil, detail):
    cyrillic = str.maketrans({"a": "аяа", "b": "б", "e": "ее", "o": "оуооу"})
    texts = [each["text"].translate(cyrillic) for each in records(3000)]
    batch = [text if at % 10 else spoil(text) for at, text in enumerate(texts[:1000])]
    report = checked(batch, "--against", write("r.jsonl", jsonl(texts[1000:])))[rule]
    assert report["status"] == "failed"
    assert any(detail in each["detail"] for each in report["findings"])
    assert set(range(0, 1000, 10)) <= set(flagged(rule))


def test_short_texts_make_no_pile_at_thirty_words(corpora):
    assert checked(corpora / "labelled/banking77.csv")["truncated"]["count"] == 0


def test_an_annotation_has_a_line_only_where_records_are_lines():
    batch = [{"text": "aa"}, {"text": "cafÃ©"}]
    array, lines = write("a.json", json.dumps(batch, indent=2)), write("b.json", jsonl(batch))
    annotations = textvec("check", array, lines, "--format", "github", status=1).out
    assert "file=a.json,title=mojibake::mojibake: a.json:2 " in annotations
    assert "file=b.json,line=2,title=mojibake::" in annotations


@pytest.mark.parametrize("option", ["--findings", "--save-baseline"])
def test_only_a_file_of_its_own_kind_is_replaced(option):
    corpus, data = write("c.jsonl", jsonl(["aa", "aa"])), write("data.jsonl", jsonl(["bb"]))
    assert "was not written by" in refusal("check", corpus, option, data)
    assert data.read_bytes() == jsonl(["bb"])
    assert " -o" not in refusal("check", corpus, option, corpus)
    write("out.jsonl", "")
    for _ in range(2):
        textvec("check", corpus, option, "out.jsonl")


def test_a_baseline_may_be_named_as_json_lines():
    textvec("check", write("c.jsonl", jsonl(records(50))), "--save-baseline", "b.jsonl")
    assert checked(records(50, 1), "--against", "b.jsonl", status=0)["label-shift"]["value"] == 0


@pytest.mark.parametrize("corpus", ["c.jsonl", "c.zip", "-"])
def test_export_writes_nothing_if_the_findings_are_another_files(corpus):
    data = jsonl(["aa", "cafÃ©"])
    write("c.jsonl", data)
    with zipfile.ZipFile("c.zip", "w") as archive:
        archive.writestr("c.jsonl", data)
    textvec("check", corpus, "--findings", "bad.jsonl", stdin=data, status=1)
    assert textvec("export", corpus, "--without", "bad.jsonl", stdin=data).out.count("\n") == 1
    stopped = textvec("export", write("other.jsonl", data), "--without", "bad.jsonl", status=2)
    assert (stopped.out, "which is not in the corpus" in stopped.err) == ("", True)


def test_an_empty_part_is_not_blamed_on_the_findings():
    textvec("check", write("c.jsonl", jsonl(["aa", "cafÃ©"])), "--findings", "bad.jsonl", status=1)
    assert "Widen the range" in refusal("export", "c.jsonl", "--without", "bad.jsonl", "--part", "0..1")


def test_a_text_that_spells_a_missing_value_survives_csv():
    textvec("export", write("c.jsonl", jsonl(["NA", "NULL", "aa"])), "-o", "out.csv")
    assert checked("out.csv")["empty"]["count"] == 0


def test_one_field_is_singular():
    assert "it has 1 field," in textvec("check", write("c.csv", "text,label\na,b\nc\nd,e\n"), status=1).out


@pytest.mark.slow
def test_a_terminal_never_folds_a_long_place():
    name = write("reviews-of-the-second-half-of-the-year-as-exported.jsonl", jsonl(["aa bb", "aa bb"]))
    lines = [line.rstrip() for line in on_a_terminal("check", name, NO_COLOR="1").splitlines()]
    at = lines.index(f"  {name}:2")
    assert lines[at + 1] == f"    has the text of {name}:1"
    assert max(map(len, lines)) <= 80

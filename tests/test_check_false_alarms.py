"""`check` passes ordinary text that looks like a defect, and still finds the defect that it looks like."""

import csv
import json
import random
import re
import string
from pathlib import Path

import pytest
from support import jsonl, write
from test_check import WORDS, checked, flagged


def assert_flags_only(rule, wrong, right):
    checked([*wrong, *right])
    assert [[*wrong, *right][row] for row in flagged(rule)] == wrong


def test_mojibake_needs_a_wrong_decoding():
    right = ["Han sa: ”Är du här?”", "»Ändere nichts«", "»Čakaj!«", "“1º” lugar", "[ˈbœːkʏl]", "3×²", "5€à", "ƒãa"]
    right += ["“ATÉ AMANHÃ”, disse ela", "IRMÃ…", "„Víš…“", "—Él dijo", "a letra Ã é", "CAFÉ®", "•*¨*•.¸¸☆"]
    wrong = ["voilÃ  tout", "he said â€ and left", "it¡¦s", "donå«t", "10åÊkm", "ACUSACIÃ“N", "»Ändere« cafÃ©"]
    assert_flags_only("mojibake", wrong, right)


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "cp1251", "macroman", "cp437"])
def test_mojibake_in_each_common_encoding(encoding):
    right = ["it’s a café", "“Привет”, как дела", "l’été à Zürich"]
    assert_flags_only("mojibake", [text.encode().decode(encoding, "replace") for text in right], right)


def token(start, size, letters=string.ascii_letters + string.digits):
    """A made-up token. It is put together here, so that no scanner finds one in this file."""
    return start + "".join(random.Random(start).choices(letters, k=size))


CAPITALS = string.ascii_uppercase + "234567"
JWT = f"{token('eyJ', 30)}.{token('eyJ', 60)}.{token('', 43)}"
HEADING, ENDING = (f"-----{edge} PRIVATE KEY-----" for edge in ("BEGIN", "END"))


def test_each_kind_of_secret_is_found_whole():
    secrets = [
        *(token(start, 16, CAPITALS) for start in ("AKIA", "ASIA", "ABIA", "ACCA")),
        token("ABSK", 128) + "=",
        *(token(f"gh{kind}_", 36) for kind in "pousr"),
        f"ghs_123456_{JWT}",
        token("github_pat_", 22) + token("_", 59),
        *(token(f"gl{kind}-", 20) for kind in ("pat", "dt", "rt", "ft", "ffct", "soat")),
        token("glcbt-64_", 20),
        token("glptt-", 40, "0123456789abcdef"),
        token("glrt-t1_", 27) + ".0a1b2c3d4",
        token("GR1348941", 20),
        token("xapp-1-A0B1C2D3E4F-1234567890123-", 64, "0123456789abcdef"),
        token("xoxb-1234567890-1234567890-", 24),
        *(token(f"hooks.slack.com/{path}/", 24) for path in ("services/T0A1/B0B2", "workflows/T0A1/A0B2/4428")),
        token("AIza", 35),
        token("sk_" + "live_", 24),
        token("hf_", 34, string.ascii_letters),
        token("npm_", 36),
        token("sk-ant-api03-", 95),
        f"{HEADING}\n{token('MII', 61)}\n{ENDING}",
    ]
    assert_flags_only("secret", [f"Ã© {secret} end" for secret in secrets], [])
    assert Path("found.jsonl").read_text("utf-8").count('Ã©   end"') == len(secrets)


def test_a_stand_in_is_no_secret():
    stand_ins = [
        "AKIAIOSFODNN7" + "EXAMPLE",
        "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
        "ghp_" + "x" * 36,
        "ghp_" + "0" * 36,
        "github_pat_expiration_warning_days",
        "glpat-" + "your-access-token-goes-here",
        "glrt-" + "runner-for-the-nightly-build",
        "hooks.slack.com/services/T00000000/B00000000/" + "X" * 24,
        f"A key starts with {HEADING} and goes on.",
        f"{HEADING}\n...\n{ENDING}",
        f'pem.replace("{HEADING}", "").replaceAllLineSeparators().replace("{ENDING}", "")',
        token("iVBOR", 20) + token("AIza", 60),
        token("iVBOR", 20) + token("+AIza", 35) + token("/", 20),
        "#ASIA" + "PACIFICCHAMPIONS",
        "ACCA" + "GTTAGCCATGGATCCA",
    ]
    assert_flags_only("secret", [], stand_ins)


def test_escapes_that_were_never_decoded():
    wrong = [r"it\u2019s here", r'He said, "caf\u00e9 now"', r"b'it\xe2\x80\x99s'", r"Good food.\n\nBad service."]
    right = [r'print("caf\u00e9")', r"name = 'it\u2019s'", r"Match [\u4e00-\u9fa5]+", r"Type `\u2019` there"]
    right += [r"Unicode has \u2019 for it", r"C:\users\new", r"so that,\nu \neq 1", "Use `<div>`", "```\n<p>a</p>\n```"]
    assert_flags_only("markup", wrong, right)


def test_labels_that_differ_only_in_case_or_spacing():
    labels = ["pos"] * 30 + ["not spam"] * 9 + ["-1", "1", "B", "B-"] + ["Pos"] * 20 + ["not_spam"] * 8
    checked([{"text": f"t{at}", "label": label} for at, label in enumerate(labels)])
    assert flagged("odd-label") == list(range(43, 71))


def test_giveaways_among_many_small_classes():
    texts = (f"t{at} all {f'mark{at // 10}' * (at // 10 % 7 == 0)}" for at in range(2000))
    checked([{"text": text, "label": f"c{at // 10}"} for at, text in enumerate(texts)])
    assert flagged("giveaway") == [at for at in range(2000) if at // 10 % 7 == 0]


def test_long_texts_are_searched_to_the_end(monkeypatch):
    monkeypatch.setattr("textvec_cli.checks.near_duplicates._WORK_ALWAYS_ALLOWED", 100_000)
    chance = random.Random(0)
    texts = [chance.choices(WORDS[:100], k=4000) for _ in range(60)]
    texts.append(texts[7][:3700] + chance.choices(WORDS, k=300))  # 3,698 of 4,298 runs, or 86%
    assert checked([" ".join(text) for text in texts])["near-duplicate"]["note"] is None
    assert flagged("near-duplicate") == [60]


def test_another_language_is_unfamiliar_and_a_list_is_not(corpora):
    with open(corpora / "labelled/ag_news.csv", encoding="utf-8", newline="") as file:
        news = [row[2] for row in csv.reader(file)]
    foreign = ["Wszyscy ludzie rodzą się wolni i równi", "Jeder hat das Recht auf Leben und Freiheit", "xq7z " * 6]
    lists = [
        "meticulous, attentive, elusive, evasive, supple",
        "163, 567, 859, 971, 2317, 683",
        "carrot leek onion kale beet",
    ]
    assert_flags_only("unfamiliar", foreign, lists + news)
    checked(foreign + lists, "--against", write("r.jsonl", jsonl(news)))
    assert flagged("unfamiliar") == list(range(6))


def test_a_language_with_many_word_forms_is_seldom_unfamiliar(corpora):
    works = sorted((corpora / "russian").rglob("*.txt"))[::6]
    sentences = [each for work in works for each in re.split(r"(?<=[.!?])\s", work.read_text("utf-8"))[:400]]
    sentences = [
        "Jeder hat das Recht auf Leben und Freiheit",
        *(each for each in sentences if not re.search("[a-z]", each)),
    ]
    checked(sentences)
    german, *russian = flagged("unfamiliar")
    assert german == 0
    assert len(russian) < len(sentences) / 2000


@pytest.mark.parametrize("first", ["가", "一"], ids=["Korean", "Chinese"])
def test_rare_words_of_common_syllables_are_not_unfamiliar(first):
    chance = random.Random(0)
    syllables = [chr(ord(first) + at) for at in range(300)]
    common = ["".join(chance.sample(syllables[:100], 2)) for _ in range(60)]
    usual = [" ".join([*chance.choices(common, k=12), "".join(chance.choices(syllables, k=3))]) for _ in range(900)]
    rare_words = " ".join("".join(chance.sample(syllables[100:], 3)) for _ in range(8))
    with_names = f"Zyxel Qualcomm Fujitsu {rare_words[:15]}"
    assert_flags_only("unfamiliar", ["Wszyscy ludzie rodzą się wolni i równi"], [rare_words, with_names, *usual])


POLISH = "Wszyscy ludzie rodzą się wolni i równi, a każdy z nich ma też prawo żyć"


def everyday_sentences(number):
    chance = random.Random(0)
    vocabulary = "please put this into the other language for me now and then we can read it all at home"
    return [" ".join(chance.choices(vocabulary.split(), k=12)) for _ in range(number)]


def test_a_translation_that_was_asked_for_is_not_unfamiliar():
    answer = " ".join(f"{word}{ending}" for ending in ("", "ż", "ść") for word in POLISH.replace(",", "").split())
    usual = [{"question": each, "answer": each} for each in everyday_sentences(300)]
    asked = {"question": "please put this into the other language now", "answer": answer}
    checked([{"question": POLISH, "answer": answer}, asked, *usual])
    assert flagged("unfamiliar") == [0]


def test_user_names_are_not_unfamiliar():
    assert_flags_only("unfamiliar", [POLISH], ["@xq_77 @zyx_w @kv_jj9 @_qz @wx_y wow", *everyday_sentences(300)])


@pytest.mark.slow
def test_the_real_corpora(corpora):
    novels = checked(corpora / "novels150")
    assert (novels["boilerplate"]["count"], novels["near-duplicate"]["note"]) == (0, None)
    snips = corpora / "dirty/snips"
    assert checked(snips / "texts.txt", "--lines", "--labels", snips / "labels.txt")["giveaway"]["count"] == 0
    tweets = checked(corpora / "dirty/disaster-tweets.csv", "--label-field", "target")
    assert (tweets["mojibake"]["count"], tweets["truncated"]["count"]) == (686, 0)
    findings = map(json.loads, Path("found.jsonl").read_bytes().splitlines())
    assert len({each["text_hash"] for each in findings if each["rule"] == "label-conflict"}) == 18
    sst = checked(corpora / "dirty/sst/garbled.tsv", "--text-field", "sentence", "--no-quotes")
    assert sst["mojibake"]["count"] == 104
    # Three translations have a Windows quotation mark that became a control character. The Ewe one is correct.
    udhr = checked(corpora / "small/udhr")["mojibake"]["findings"]
    assert [Path(each["id"]).stem for each in udhr] == ["kea", "kng_AO", "sco"]

"""`check` names the record at fault, fails only what is worse than the reference, and shows no secret."""

import itertools
import json
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import ftfy.badness
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import REVIEWS, SAMPLES, jsonl, refusal, textvec, tiny_limits, write

from textvec_cli.checks.rules import RULES, leak
from textvec_cli.checks.rules.base import fisher_p, poisson_p

TOKEN = "ghp_" + "aB3" * 12
KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEowIBAAKCAQEAzz\n" * 3 + "-----END RSA PRIVATE KEY-----"
WORDS = [f"{a}{b}{c}" for a in "bcdfghklmn" for b in "aeiou" for c in "prstv"]


def records(number, seed=0):
    """Sound records: Zipf-like words, of many lengths."""
    chance, weights = random.Random(seed), [1 / rank for rank in range(1, len(WORDS) + 1)]
    texts = (" ".join(chance.choices(WORDS, weights, k=chance.randint(8, 60))) for _ in range(number))
    return [
        {"id": f"{seed}-{at}", "label": ("pos", "neg")[at % 2], "text": text + "s" * chance.randrange(4) + "."}
        for at, text in enumerate(texts)
    ]


def checked(corpus, *options, status=None):
    path = write("c.jsonl", jsonl(corpus)) if isinstance(corpus, list) else corpus
    result = textvec("check", path, *options, "--json", "--findings", "found.jsonl", status=status)
    assert result.status == (0 if result.json["passed"] else 1), result.err
    return {rule["name"]: rule for rule in result.json["rules"]}


def flagged(rule):
    findings = map(json.loads, Path("found.jsonl").read_text("utf-8").splitlines())
    return [int(each["place"].rpartition(":")[2]) - 1 for each in findings if each["rule"] == rule]


def with_findings(rules, *statuses):
    return {name for name, rule in rules.items() if rule["status"] in (statuses or ("failed", "warning"))}


def text(change):
    return lambda batch, at: batch[at].update(text=change(batch[at]["text"], at))


SPOILED = list(range(100, 300, 10))
DAMAGE = {
    "duplicate-id": lambda batch, at: batch[at].update(id=batch[at - 1]["id"]),
    "missing-label": lambda batch, at: batch[at].pop("label"),
    "label-conflict": lambda batch, at: batch[at].update(text=batch[at - 1]["text"]),
    "mojibake": text(lambda old, at: f"cafÃ© {old}"),
    "secret": text(lambda old, at: f"{old} {(TOKEN, KEY)[at % 20 // 10]}"),
    "odd-label": lambda batch, at: batch[at].update(label=("Pos", "pso", "poss")[at % 3]),
    "empty": text(lambda old, at: ("", " \n", "\xa0\u200b")[at % 3]),
    "duplicate": lambda batch, at: batch[at].update(text=batch[at - 2]["text"]),
    "near-duplicate": lambda batch, at: batch[at].update(text=batch[at - 2]["text"].upper() + " Bye"),
    "markup": text(lambda old, at: f"<div>{old}</div>"),
    "boilerplate": text(lambda old, at: f"{old} Sent from my brand new telephone."),
    "truncated": text(lambda old, at: (old * 9)[:251]),
    "unfamiliar": text(lambda old, at: " ".join(f"x{at}y{word}" for word in range(at // 10)) + "."),
}


def spoiled(rule, seed=1):
    batch = records(300, seed)
    for at in SPOILED:
        DAMAGE[rule](batch, at)
    return batch


def at_fault(rule):
    """Of a text with two labels, both records are."""
    return sorted([*SPOILED, *(at - 1 for at in SPOILED if rule == "label-conflict")])


def test_a_sound_corpus_has_no_findings():
    assert with_findings(checked(records(300), status=0)) == set()
    assert with_findings(checked(records(300, 1), "--against", write("r.jsonl", jsonl(records(900))))) == set()


@pytest.mark.parametrize("rule", DAMAGE)
def test_by_itself_an_error_fails_and_a_warning_is_listed(rule):
    report = checked(spoiled(rule))[rule]
    assert (report["status"], flagged(rule)) == ("failed" if report["kind"] == "error" else "warning", at_fault(rule))
    assert report["findings"][0]["place"] == f"c.jsonl:{at_fault(rule)[0] + 1}"


@pytest.mark.parametrize("rule", DAMAGE)
@pytest.mark.slow
def test_against_a_sound_reference_each_fails_and_a_baseline_gives_the_same(rule):
    textvec("check", write("r.jsonl", jsonl(records(900))), "--save-baseline", "b.json")
    rules = checked(spoiled(rule), "--against", "r.jsonl", status=1)
    assert (rules[rule]["status"], flagged(rule)) == ("failed", at_fault(rule))
    with tiny_limits(4000):
        assert checked(spoiled(rule), "--against", "b.json", "--jobs", 2) == rules


@pytest.mark.parametrize("rule", DAMAGE)
def test_what_the_reference_has_as_often_is_excused_unless_it_never_is(rule):
    textvec("check", write("r.jsonl", jsonl(spoiled(rule, seed=2))), "--save-baseline", "b.json")
    failed = with_findings(checked(spoiled(rule), "--against", "b.json"), "failed")
    assert failed == {rule} & {"duplicate-id", "secret"}


def test_a_new_tag_does_not_hide_behind_a_common_one():
    reference, batch = records(900), spoiled("markup")
    for record in reference[::2] + batch[1::2]:
        record["text"] += "<br />"
    assert checked(batch, "--against", write("r.jsonl", jsonl(reference)))["markup"]["status"] == "failed"
    assert flagged("markup") == SPOILED


def test_copies_are_compared_at_equal_sizes():
    """Half of the reference are copies, but of a random 100 of it only about 2% would be."""
    batch = records(80, seed=1)
    rule = checked(batch + batch[:20], "--against", write("r.jsonl", jsonl(records(1000) * 2)))["duplicate"]
    assert (rule["status"], rule["reference_rate"]) == ("failed", pytest.approx(99 / 1999 / 2))


def test_a_word_that_gives_the_label_away():
    batch = records(300, seed=1)
    for record in batch[:160:2]:
        record["text"] += " Recommended"
    assert checked(batch, "--against", write("r.jsonl", jsonl(records(900))))["giveaway"]["status"] == "failed"
    assert flagged("giveaway") == list(range(0, 160, 2))
    assert checked(batch, "--against", "c.jsonl")["giveaway"]["status"] == "warning"


def test_labels_that_differ_in_a_number_are_not_odd():
    labels = ["class1"] * 20 + ["class2", "class", "class11", "a", "Class1"] + ["b"] * 20
    checked([{"text": f"w{at}", "label": label} for at, label in enumerate(labels)])
    assert flagged("odd-label") == [24]


def test_limits_and_label_shift():
    batch, reference = spoiled("empty"), write("r.jsonl", jsonl(records(100)))
    assert [checked(batch, "--max", f"empty={limit}")["empty"]["status"] for limit in (19, 20, "6%", "7%")] == [
        "failed",
        "warning",
        "failed",
        "warning",
    ]
    assert checked(spoiled("mojibake"), "--ignore", "mojibake", status=0)["mojibake"]["status"] == "skipped"
    only_positive = records(100)[::2]
    assert checked(only_positive, "--against", reference, status=0)["label-shift"]["value"] == 0.5
    checked(only_positive, "--against", reference, "--max", "label-shift=0.4", status=1)
    write("pyproject.toml", '[tool.textvec.check]\nmax = ["empty=0"]\nignore = ["secret"]')
    assert with_findings(checked(batch), "failed") == {"empty"}
    checked(batch, "--ignore", "empty", status=0)


def runs(text):
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[at : at + 3]) for at in range(max(len(words) - 2, 1))} if words else set()


def holds(text, held_out):
    ours, theirs = (re.findall(r"\w+", each.lower()) for each in (text, held_out))
    our_runs, runs = ({tuple(words[at : at + 8]) for at in range(len(words) - 7)} for words in (ours, theirs))
    return 10 * len(runs & our_runs) >= 7 * len(runs) if len(runs) >= 6 else len(theirs) >= 6 and ours == theirs


def is_near(one, other):
    return bool(runs(one)) and 5 * len(runs(one) & runs(other)) >= 4 * len(runs(one) | runs(other))


_edits = st.lists(st.tuples(st.integers(0, 60), st.sampled_from(["", "x", "x y", "!"])), max_size=2)


@given(
    lengths=st.lists(st.sampled_from([0, 1, 2, 3, 6, 11, 40, 60]), min_size=1, max_size=3),
    edits=st.lists(_edits, min_size=4, max_size=14),
)
def test_near_duplicates_and_leaks_equal_brute_force(lengths, edits):
    texts = []
    for length, some in zip(itertools.cycle(lengths), edits):
        words = [*WORDS[:length], "?"]
        for at, word in some:
            words[at % len(words)] = word
        texts.append(" ".join(words) + ".")
    holdout, texts = texts[:2], texts[2:]
    checked(texts, "--holdout", write("h.jsonl", jsonl(holdout)))
    assert flagged("near-duplicate") == [
        at for at, one in enumerate(texts) if one not in texts[:at] and any(is_near(one, other) for other in texts[:at])
    ]
    assert flagged("leak") == [
        at
        for at, one in enumerate(texts)
        if any(one == other or is_near(one, other) or holds(one, other) for other in holdout)
    ]


def test_a_rule_that_gave_up_is_never_ok(monkeypatch):
    monkeypatch.setattr("textvec_cli.checks.near_duplicates._WORK_ALWAYS_ALLOWED", -(10**9))
    rule = checked(spoiled("near-duplicate"), status=0)["near-duplicate"]
    assert (rule["status"], rule["count"], rule["gave_up"]) == ("warning", 0, True)
    assert "gave up on 20 records" in rule["note"]
    assert checked("c.jsonl", "--max", "near-duplicate=5", status=1)["near-duplicate"]["status"] == "failed"
    assert "could not search" in textvec("check", "c.jsonl", "--format", "github").out


@given(st.lists(st.text("aZ .éÃÂ©€™â\x81\x9d\xa0вЂРсβΓ√±œ—°×²Ø§", max_size=9), min_size=1, max_size=30))
def test_mojibake_is_among_what_ftfy_finds_unlikely(texts):
    checked([*texts, "the cafÃ©"])
    assert (
        {len(texts)}
        <= set(flagged("mojibake"))
        <= {len(texts), *(at for at, each in enumerate(texts) if ftfy.badness.is_bad(each))}
    )


def test_the_statistics_equal_scipys():
    for table in ([[30, 970], [250, 24750]], [[3, 7], [0, 10]], [[600, 400], [14000, 11000]]):
        (a, b), (c, d) = table
        assert fisher_p(a, a + b, c, c + d) == pytest.approx(stats.fisher_exact(table, "greater").pvalue)
    assert poisson_p(55, 25.5) == pytest.approx(stats.poisson.sf(54, 25.5))


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        (
            "a.jsonl",
            b'{"text": "aa"}\n{"text": \n{"text": "bb", "note": "\xe9"}\n{"text": [1]}\n{"text": "cc"}',
            [1, 2, 3],
        ),
        ("a.csv", b'id,text\n1,aa\n2,"b\nb",extra\n3,caf\xe9\n4,cc\n', [2, 4]),
        ("c/a.txt", b"a\0b", [0]),
    ],
)
def test_broken_records_are_findings_and_export_leaves_them_out(name, content, lines):
    write("c/b.txt", "aa"), write("c/c.txt", "cc")
    corpus = Path(write(name, content).parts[0])
    checked(corpus, status=1)
    assert flagged("broken") == lines
    exported = textvec("export", corpus, "--without", "found.jsonl")
    assert [json.loads(line)["text"] for line in exported.out.splitlines()] == ["aa", "cc"]
    assert f"broken ({len(lines)})" in exported.err


def test_a_secret_appears_nowhere():
    batch = [
        {"id": f"{TOKEN} {at}", "label": TOKEN, "text": f"Ã© {TOKEN} x {KEY} one two three four five six {at}"}
        for at in range(30)
    ]
    write("c.jsonl", jsonl(batch) + f'{{"text": "{TOKEN}\n'.encode())
    options = ["check", "c.jsonl", "--holdout", write("h.jsonl", jsonl(batch)), "--findings", "found.jsonl"]
    results = [
        textvec(*options, *more.split(), status=None)
        for more in ("", "--json", "--format github", "--format junit", "--save-baseline b.json")
    ]
    shown = (
        "".join(each.out + each.err for each in results) + Path("found.jsonl").read_text() + Path("b.json").read_text()
    )
    assert "[secret]" in shown
    assert not re.search("ab3ab3|miieow", shown.lower())


def test_a_baseline_holds_no_id_and_no_rare_word():
    batch = records(300)
    batch[0]["text"] += " Rumpelstiltskin"
    assert textvec("check", write("c.jsonl", jsonl(batch + batch[:1])), "--save-baseline", "b.json").status == 0
    assert not re.search("rumpel|0-1", Path("b.json").read_text())


def test_corpus_text_stays_text_in_every_report():
    hostile = "\x1b[2J\n::add-mask::x ##[error]\uffff\0 100%"
    write("a,b.jsonl", jsonl([{"id": hostile, "label": hostile, "text": f"Ã©{hostile}"}]))
    plain, github, junit = (
        textvec("check", "a,b.jsonl", "--format", each, status=1).out for each in ("text", "github", "junit")
    )
    assert not {"\x1b", "\0"} & set(plain + github + junit)
    [annotation] = github.splitlines()
    assert annotation.startswith("::error file=a%2Cb.jsonl,line=1,title=mojibake::mojibake: a,b.jsonl:1 [")
    [suite] = ElementTree.fromstring(junit.encode())
    assert (suite.get("tests"), [case.get("name") for case in suite.findall("*[failure]")]) == ("19", ["mojibake"])


def test_a_corpus_with_no_records_fails():
    for options in ([], ["--against", SAMPLES / "reviews.jsonl"], ["--holdout", REVIEWS]):
        assert "no records" in textvec("check", write("c.jsonl", ""), *options, status=1).out


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_each_rule_explains_itself(rule):
    assert textvec("check", "--explain", rule.name).out.count("\n\n") >= 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--max leak=0", "cannot be checked: it needs --holdout"),
        ("--max dupes=1", "Use one of: broken"),
        ("--max empty", "RULE=X"),
        ("--max empty=lots", "neither a count nor a share"),
        ("--max empty=1 --ignore empty", "has no effect"),
        ("--new-only", "without --against"),
        ("--chunk 5", "--chunk"),
        ("--group-by label", "--group-by"),
        ("--against cut.json", "cut.json is damaged"),
        ("--against newer.json", "format version 3"),
        ("--against impossible.json", "more records than it has"),
        ("--holdout broken.jsonl", "broken.jsonl:1: broken record"),
        ("--findings c.jsonl", "is an input"),
        ("--findings a.json --save-baseline ./a.json", "name the same file"),
        ("--findings - --save-baseline /dev/stdout", "name the same file"),
        ("--json --findings -", "would share standard output"),
        ("--format junit --save-baseline -", "would share standard output"),
        ("--against b.json --save-baseline b.json", "is an input"),
    ],
)
def test_what_cannot_be_checked(options, message):
    textvec("check", write("c.jsonl", jsonl(records(20))), "--save-baseline", "b.json")
    baseline = Path("b.json").read_text()
    write("cut.json", baseline[:-9]), write("newer.json", baseline.replace('"version": 2', '"version": 3'))
    write("impossible.json", baseline.replace('"records": 20', '"records": 2')), write("broken.jsonl", '{"text\n')
    assert message in refusal("check", "c.jsonl", *options.split())


def test_the_published_figures(corpora, monkeypatch):
    contained, find = [], leak.find_contained
    monkeypatch.setattr(leak, "find_contained", lambda *both: contained.append(find(*both)) or contained[0])
    rules = checked(corpora / "aclImdb/train", "--holdout", corpora / "aclImdb/test")
    assert (contained[0].part >= 0).sum() == 124  # the test for a text inside another finds them all by itself
    assert [rules[name]["count"] for name in ("duplicate", "near-duplicate", "mojibake", "leak")] == [96, 21, 813, 124]
    assert 14_665 <= rules["markup"]["count"] <= 14_670  # those with <br />, and a few with other tags
    rules = checked(corpora / "small/SMSSpamCollection", "--input-format", "tsv", "--no-header", "--text-field", 2)
    assert [rules[name]["count"] for name in ("duplicate", "near-duplicate", "mojibake")] == [414, 90, 35]

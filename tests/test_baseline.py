"""A baseline knows its records: it waives what it recorded, and every other error fails."""

import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import jsonl, refusal, textvec, write
from test_check import DAMAGE, TOKEN, checked, flagged, records, spoiled, with_findings

import textvec_cli
from textvec_cli.checks.rules import RULE_BY_NAME

OTHER_TOKEN = TOKEN[:-3] + "Zq7"


def save(corpus, *options):
    return textvec("check", write("r.jsonl", jsonl(corpus)), "--save-baseline", "b.json", *options)


def failed(corpus, *options, against="b.json"):
    return with_findings(checked(corpus, "--against", against, *options), "failed")


def report_on(corpus, *options):
    return textvec(
        "check", write("c.jsonl", jsonl(corpus)), "--against", "b.json", "--json", *options, status=None
    ).json


def edit_baseline(change):
    baseline = json.loads(Path("b.json").read_text("utf-8"))
    change(baseline)
    write("b.json", json.dumps(baseline))


def labelled(*labels):
    return [{"text": "one text", "label": label} for label in labels]


@pytest.mark.parametrize("rule", DAMAGE)
def test_a_corpus_passes_its_own_baseline_in_any_order_and_with_records_gone(rule):
    save(corpus := spoiled(rule))
    report = checked(corpus, "--against", "b.json", status=0)[rule]
    assert report["waived"] == report["count"] == len(flagged(rule))
    assert failed(random.Random(0).sample(corpus, 200)) == set()


_faulty = st.fixed_dictionaries(
    {
        "id": st.sampled_from("abcdef"),
        "label": st.sampled_from(["pos", "neg", "Pos", None]),
        "text": st.sampled_from(["aa", "bb", "cafÃ© x", "", TOKEN, "<b>aa"]),
    }
)


@given(st.lists(_faulty, min_size=1, max_size=12), st.randoms(use_true_random=False))
def test_whatever_was_saved_passes_after_shuffling_and_deleting(corpus, chance):
    save(corpus)
    assert failed(chance.sample(corpus, chance.randint(len(corpus) // 2 + 1, len(corpus)))) == set()


@pytest.mark.parametrize("comes_first", [False, True])
def test_one_more_garbled_record_fails_among_many_waived_ones(comes_first):
    save(old := spoiled("mojibake"))
    new = [{"id": "new", "label": "pos", "text": "a naÃ¯ve plot"}]
    rule = checked(new + old if comes_first else old + new, "--against", "b.json", status=1)["mojibake"]
    assert (rule["count"], rule["waived"], len(flagged("mojibake"))) == (21, 20, 21)
    assert [(each["id"], each["waived"]) for each in rule["findings"][:2]] == [("new", False), ("1-100", True)]
    shown = textvec("check", "c.jsonl", "--against", "b.json", status=1).out
    assert "21 records (7.0%); 20 waived" in shown
    assert "[1-100]" not in shown


def test_a_copy_or_an_edit_of_a_waived_record_is_new_but_another_id_is_not():
    save(old := spoiled("mojibake"))
    assert failed([*old, old[100] | {"id": "copy"}]) == {"mojibake"}
    assert failed([*old[:100], old[100] | {"text": old[100]["text"] + " More."}, *old[101:]]) == {"mojibake"}
    assert failed([each | {"id": f"x{each['id']}"} for each in old]) == set()


def test_changed_labels_are_conflicts_even_if_all_have_changed():
    save(old := records(50))
    flipped = [each | {"label": {"pos": "neg", "neg": "pos"}[each["label"]]} for each in old]
    rule = checked(flipped[:1] + old[1:], "--against", "b.json", status=1)["label-conflict"]
    assert [each["detail"] for each in rule["findings"]] == ["is neg, but it was pos in the reference"]
    assert checked(flipped, "--against", "b.json", status=1)["label-conflict"]["count"] == 50
    assert report_on(flipped)["gone_records"] == 0


def test_new_records_cannot_outvote_an_old_label():
    save(old := records(10) + labelled("pos"))
    assert failed(old + labelled("neg", "neg")) >= {"label-conflict"}
    assert flagged("label-conflict") == [11, 12]


def test_mending_a_label_is_no_conflict():
    save(records(10) + labelled("neg", "pos", "pos") + [{"text": "no label"}])
    assert failed(records(10) + labelled("pos", "pos", "pos") + [{"text": "no label", "label": "neg"}]) == set()


@pytest.mark.parametrize(
    ("labels", "rows"),
    [("neg pos pos", [0]), ("neg pos", [0, 1]), ("a a b c", [0, 1, 2, 3]), ("a b a c a", [1, 3]), ("a a", [])],
)
def test_a_conflict_flags_the_records_outside_a_strict_majority(labels, rows):
    checked(labelled(*labels.split()))
    assert flagged("label-conflict") == rows


def test_a_shared_id_is_waived_only_for_the_records_that_shared_it():
    save(old := spoiled("duplicate-id"))
    assert failed([old[0] | {"id": old[99]["id"]}, *old[1:]]) == {"duplicate-id"}
    assert failed([{"id": old[99]["id"], "label": "pos", "text": "new"}, *old[:99], *old[100:]]) == {"duplicate-id"}


@pytest.mark.parametrize(("held", "new", "gone"), [(50, None, None), (51, 3, 49)])
def test_over_half_of_the_reference_makes_it_the_same_corpus(held, new, gone):
    save(records(100))
    report = report_on(records(held) + records(3, seed=1))
    assert (report["new_records"], report["gone_records"]) == (new, gone)
    assert ("3 new or changed records, and 49 old records are gone" in "".join(report["notes"])) == (held == 51)


def test_new_only_forces_the_way_of_the_same_corpus():
    save(spoiled("mojibake"))
    batch = spoiled("mojibake", seed=2)
    assert (failed(batch), failed(batch, "--new-only")) == (set(), {"mojibake"})


@pytest.mark.parametrize("against", ["b.json", "r.jsonl"])
def test_a_warning_goes_by_its_rate_among_the_new_records(against):
    save(old := [each | {"text": ""} if at < 6 else each for at, each in enumerate(records(3000))])
    rule = checked(old + spoiled("empty")[100:140], "--against", against, status=1)["empty"]
    assert (rule["count"], rule["waived"], rule["new_rate"], rule["reference_rate"]) == (10, 6, 0.1, 0.002)
    assert flagged("empty") == [3000, 3010, 3020, 3030, 0, 1, 2, 3, 4, 5]
    assert failed(old + spoiled("empty")[:101], against=against) == set()


def test_a_limit_overrules_a_waiver():
    save(corpus := spoiled("mojibake"))
    assert (failed(corpus, "--max", "mojibake=19"), failed(corpus, "--max", "mojibake=20")) == ({"mojibake"}, set())


def test_broken_and_leak_are_never_waived():
    write("c.jsonl", jsonl(records(20)) + b'{"text\n')
    holdout = "--holdout", write("h.jsonl", jsonl(records(1)))
    assert textvec("check", "c.jsonl", *holdout, "--save-baseline", "b.json").out.count("is never waived") == 2
    assert failed("c.jsonl", *holdout) == {"broken", "leak"}


@pytest.mark.parametrize("rule", ["secret", "duplicate-id", "mojibake"])
def test_a_corpus_waives_no_secret_or_shared_id(rule):
    save(corpus := spoiled(rule))
    assert failed(corpus, against="r.jsonl") == {rule} - {"mojibake"}


@pytest.mark.parametrize("field", ["text", "id", "label"])
def test_a_secret_is_listed_and_waived_until_it_changes(field):
    def corpus(secret):
        return [*records(9), {"id": "key", "label": "pos", "text": "some words"} | {field: f"my {secret}"}]

    for options in ([], ["--quiet"], ["--ignore", "secret"]):
        saved = save(corpus(TOKEN), *options)
        assert re.search(r"waives these secrets.*\n  r.jsonl:10 .* a GitHub token", saved.out + saved.err)
        assert TOKEN[4:] not in saved.out + saved.err + Path("b.json").read_text("utf-8")
    assert failed(corpus(TOKEN)) == set()
    assert "secret" in failed(corpus(OTHER_TOKEN))


def test_a_secret_in_the_new_id_of_an_old_record_fails():
    save(old := records(10))
    assert failed([old[0] | {"id": TOKEN}, *old[1:]]) == {"secret"}


def test_a_waiver_holds_for_one_kind(monkeypatch):
    save(corpus := spoiled("mojibake"))
    kinds_in = type(rule := RULE_BY_NAME["mojibake"]).kinds_in
    monkeypatch.setattr(
        type(rule),
        "kinds_in",
        lambda self, text: [*(found := kinds_in(self, text)), *[("later", "later")][: len(found)]],
    )
    report = checked(corpus, "--against", "b.json", "--jobs", 1, status=1)["mojibake"]
    assert (report["waived"], report["findings"][0]["detail"]) == (0, "later")


@pytest.mark.parametrize("seed", [1, 2], ids=["the same corpus", "a batch"])
@pytest.mark.parametrize(("rule", "status"), [("mojibake", "failed"), ("markup", "warning")])
def test_a_rule_that_the_baseline_lacks_has_no_reference(rule, status, seed):
    save(spoiled(rule))
    edit_baseline(lambda baseline: (baseline["rules"].pop(rule), baseline["waivers"].pop(rule, None)))
    report = checked(spoiled(rule, seed), "--against", "b.json")[rule]
    assert (report["status"], report["waived"], report["reference_rate"]) == (status, 0, None)


def test_the_file_is_small_and_the_same_every_time_and_a_record_changes_one_line_of_keys():
    def saved(corpus, *options):
        save(corpus, *options)
        return Path("b.json").read_text("utf-8")

    text = saved(corpus := records(2000))
    assert saved(corpus[::-1], "--jobs", 2) == text
    assert len(text.partition('"record_keys"')[2]) < 12 * 2000
    before, after = (set(json.loads(each)["record_keys"]) for each in (text, saved(corpus + records(1, seed=1))))
    assert len(before - after) <= 1 <= len(after - before) <= 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda baseline: baseline.pop("record_keys"),
        lambda baseline: baseline.pop("waivers"),
        lambda baseline: baseline["record_keys"].pop(),
        lambda baseline: baseline["record_keys"].reverse(),
        lambda baseline: baseline["record_keys"].append("é"),
        lambda baseline: baseline["waivers"].update(secret=["AAAA"]),
        lambda baseline: baseline.update(version=1),
    ],
)
def test_a_damaged_baseline_is_refused(damage):
    save(records(100))
    edit_baseline(damage)
    assert "b.json is damaged" in refusal("check", "r.jsonl", "--against", "b.json")


def test_the_baseline_that_the_config_names_can_be_saved():
    write("pyproject.toml", '[tool.textvec.check]\nagainst = "b.json"')
    for corpus in (records(300, seed=1), spoiled("mojibake")):
        save(corpus)
        textvec("check", "r.jsonl")


def test_a_file_of_labels_is_the_inputs_alone():
    write("old.jsonl", jsonl(records(30)))
    write("new.jsonl", jsonl([each["text"] for each in records(4, seed=1)]))
    textvec("check", "new.jsonl", "--labels", write("l.txt", "pos\nneg\npos\nneg\n"), "--against", "old.jsonl")
    write("new.jsonl", jsonl(new := records(4, seed=1)))
    labels = write("l.json", json.dumps({"gold": [{"id": each["id"], "label": "pos"} for each in new], "other": new}))
    textvec("check", "new.jsonl", "--labels", labels, "--records", "gold", "--against", "old.jsonl")


def test_a_key_is_looked_for_only_in_the_inputs_format():
    write("c.json", json.dumps({"train": records(9), "test": records(3, seed=1)}))
    write("old.json", json.dumps({"train": records(8), "test": []}))
    holdout = write("h.jsonl", jsonl(records(1)))
    options = "check", "c.json", "--records", "train", "--json"
    assert textvec(*options, "--against", "old.json").json["new_records"] == 1
    assert textvec(*options, "--against", holdout, "--holdout", holdout, status=1).json["new_records"] == 8


def test_python_follows():
    write("c.jsonl", jsonl(spoiled("secret")))
    assert len(textvec_cli.check("c.jsonl", save_baseline="b.json").waived_secrets) == 20
    report = textvec_cli.check("c.jsonl", against="b.json", new_only=True)
    assert (report.passed, report.new_records, sum(rule.waived for rule in report.rules)) == (True, 0, 20)

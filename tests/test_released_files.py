"""Files that a released textvec wrote still open, whole. Never remake them."""

import json
from pathlib import Path

import pytest
from support import Saved, refusal, textvec

import textvec_cli

FROZEN = Path(__file__).parent / "frozen"


@pytest.mark.parametrize("name", ["phrases", "dictionary", "lemmas", "breaks", "chunks", "named"])
def test_a_matrix_of_0_2_opens_whole(name):
    frozen, loaded = Saved(FROZEN / f"v1-{name}.npz"), textvec_cli.load(FROZEN / f"v1-{name}.npz")
    assert (loaded.terms, loaded.ids, loaded.labels) == (frozen.terms, frozen.ids, frozen.labels)
    assert loaded.matrix.toarray().tolist() == frozen.dense
    assert textvec("inspect", FROZEN / f"v1-{name}.npz", "--json").json["passed"]


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("phrases.npz", "--phrases"),
        ("dictionary.npz", "--dictionary"),
        ("lemmas.npz", "--lemmatize"),
        ("breaks.npz", "--ngram-breaks"),
        ("phrases-lemmas.vocab.json", "--phrases"),
        ("chunks.npz", None),
    ],
)
def test_a_vocabulary_of_0_2_keeps_its_columns_and_warns_of_repairs(name, option):
    path = FROZEN / f"v1-{name}"
    terms = Saved(path).terms if path.suffix == ".npz" else json.loads(path.read_bytes())["terms"]
    result = textvec("vectorize", FROZEN / "v1-context.jsonl", "--vocab", path, "-o", "-", "--quiet")
    assert Saved(result.data).terms == terms
    assert f"differently under {option}." in result.err if option else not result.err


def test_the_fields_and_chunks_of_0_2_are_kept():
    loaded = textvec_cli.load(FROZEN / "v1-chunks.npz")
    assert loaded.documents == [*"aaabbbccdd"]
    assert loaded.fields["year"] == ["2019"] * 3 + ["2020"] * 5 + ["2021"] * 2
    assert loaded.fields["day"][3] == "2020-12-31 09:15"


def test_a_baseline_of_0_2_judges_as_it_did(monkeypatch):
    monkeypatch.chdir(FROZEN)
    report = textvec("check", "v1-batch.jsonl", "--against", "v1-baseline.json", "--json", status=1).json
    failed = [rule["name"] for rule in report["rules"] if rule["status"] == "failed"]
    assert sorted(failed) == ["broken", "label-conflict", "missing-label", "mojibake", "odd-label"]
    assert "save it again" in report["notes"][0]


def test_a_baseline_of_0_2_knows_no_records(monkeypatch):
    monkeypatch.chdir(FROZEN)
    command = "check", "v1-reference.jsonl", "--against", "v1-baseline.json"
    assert textvec(*command, "--json").json["new_records"] is None
    assert "is too old" in refusal(*command, "--new-only")


def test_a_baseline_of_version_2_knows_its_records_and_waivers(monkeypatch):
    monkeypatch.chdir(FROZEN)
    report = textvec("check", "v2-reference.jsonl", "--against", "v2-baseline.json", "--json").json
    assert (report["new_records"], report["gone_records"]) == (0, 0)
    waived = {rule["name"]: rule["waived"] for rule in report["rules"] if rule["kind"] == "error" and rule["count"]}
    assert waived == {"duplicate-id": 1, "missing-label": 1, "label-conflict": 2, "mojibake": 1}


def test_the_findings_of_0_2_leave_out_the_same_records(monkeypatch):
    monkeypatch.chdir(FROZEN)
    lines = textvec("export", "v1-batch.jsonl", "--without", "v1-findings.jsonl").out.splitlines()
    ids = [json.loads(line)["id"] for line in lines]
    assert len(ids) == 8
    assert not {"n03", "n07", "n08"} & set(ids)

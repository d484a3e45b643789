"""What GitHub, a reader of JUnit's XML and pre-commit get from `check`."""

import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import jsonl, refusal, textvec, write
from test_check import TOKEN, records, spoiled


def annotations(*arguments):
    return textvec("check", *arguments, "--format", "github", status=None).out.splitlines()


def test_each_failed_rule_is_annotated_before_any_has_a_second():
    lines = annotations(write("c.jsonl", b'{"text\n' * 12 + jsonl([f"my {TOKEN}"])))
    assert lines[1].startswith("::error file=c.jsonl,line=13,title=secret::secret: c.jsonl:13 holds a GitHub token. 1 ")
    assert [line.split("::")[2].split()[:2] for line in (lines[0], lines[2])] == [
        ["broken:", "c.jsonl:1"],
        ["broken:", "c.jsonl:2"],
    ]


def test_a_message_has_only_the_escape_that_the_runner_decodes():
    [line] = annotations(write("c.jsonl", jsonl(["std::x,5% Ã©"])))
    assert "was decoded wrongly: std::x,5%25 Ã©" in line


@pytest.mark.parametrize("has_git", [True, False])
def test_a_path_starts_at_the_repositorys_root(has_git, monkeypatch):
    write("repo/data/c.jsonl", jsonl(["cafÃ©"]))
    monkeypatch.setenv("GITHUB_WORKSPACE", str(Path("." if has_git else "repo").resolve()))
    if has_git:
        Path("repo/.git").mkdir()
    monkeypatch.chdir("repo/data")
    assert annotations("c.jsonl")[0].startswith("::error file=data/c.jsonl,line=1,")


def test_a_waived_finding_is_no_error():
    textvec("check", write("c.jsonl", jsonl(spoiled("mojibake"))), "--save-baseline", "b.json")
    assert {line.split()[0].split("::")[1] for line in annotations("c.jsonl", "--against", "b.json")} == {"notice"}


def test_junit_has_the_count_and_the_limit_in_the_body():
    corpus = write("c.jsonl", jsonl([*records(3), {"text": "", "label": "pos"}]))
    xml = textvec("check", corpus, "--max", "empty=0", "--format", "junit", status=1).out
    [failure] = ElementTree.fromstring(xml.encode()).iter("failure")
    assert failure.text.splitlines()[0] == failure.get("message") == "1 record (25.0%); limit 0"


def test_in_pre_commits_environment_the_advice_names_the_hooks_key(monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(write("env/.install_state_v2", "").parent))
    for module in ("pyarrow", "pyarrow.parquet"):
        monkeypatch.setitem(sys.modules, module, None)
    message = refusal("check", write("c.parquet", b"PAR1"))
    assert "additional_dependencies: ['pyarrow']" in message
    assert "pip" not in message

"""The manual's commands run, and print what it says."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import ROOT, SAMPLES, textvec, write

from textvec_cli.cli.commands import COMMANDS

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def as_in_a_checkout(in_an_empty_folder, monkeypatch):
    os.symlink(SAMPLES, "sample_corpora")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def shell(script):
    return subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "(?:console|python)")], ids=lambda page: page.name
)
def test_examples(page):
    for block in blocks(page, "console"):
        for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            done = shell(command)
            assert (done.returncode, done.stdout) == (0, output), command
    subprocess.run([sys.executable, "-c", "\n".join(blocks(page, "python"))], check=True)


def test_the_config_example():
    [config] = blocks(ROOT / "docs/commands.md", "toml")
    write("pyproject.toml", config)
    assert "--strip-html --ngram-range 1 2" in textvec("vectorize", "sample_corpora/reviews").out


def test_the_ci_step_and_the_hook_pass_and_can_fail():
    [step], config = map(yaml.safe_load, blocks(ROOT / "docs/ci.md", "yaml"))
    [used], [hook] = config["repos"][0]["hooks"], yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert (used["id"], hook["pass_filenames"]) == (hook["id"], False)
    scripts = [step["run"], " ".join([hook["entry"], *used["args"]])]
    write("pyproject.toml", *blocks(ROOT / "docs/ci.md", "toml"))
    assert [shell(script).returncode for script in scripts] == [0, 0]
    os.remove("sample_corpora")
    write("sample_corpora/reviews/1.txt", "a cafÃ©")
    assert [shell(script).returncode for script in scripts] == [1, 1]


def test_the_generated_files_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    for name, page in runpy.run_path(ROOT / "tools/reference_pages.py")["PAGES"].items():
        assert (ROOT / name).read_text("utf-8") == page(), "Run `make docs`."


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / path if path else page).read_text("utf-8", "replace")
        assert anchor in [
            "",
            *(title.lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", text, re.MULTILINE)),
        ]


def test_the_manual_names_no_option_that_does_not_exist():
    pages = [page for page in PAGES if page.name != "CONTRIBUTING.md"]
    named = set(
        re.findall(r"(?<![\w-])--(?:no-)?([a-z][a-z0-9-]+)", "".join(page.read_text("utf-8") for page in pages))
    )
    offered = set(re.findall(r"--(?:no-)?([\w-]+)", "".join(textvec(command, "--help").out for command in COMMANDS)))
    assert named - offered <= {"help", "nworkers", "nthreads", "long", "no-x"}  # an example, and other programs'


REPORTS = [
    "inspect m.npz --top 1 --doc neg/01.txt --sweep --why film --corpus sample_corpora/reviews",
    "zipf sample_corpora/reviews",
    "keywords m.npz",
    "kwic film sample_corpora/reviews",
    "phrases sample_corpora/reviews",
    "stopwords m.npz",
    "similar m.npz --doc neg/01.txt",
    "similar m.npz --doc neg/01.txt --by label",
    "similar m.npz --pairs 0.5",
    "similar m.npz --plot tree.svg",
    "evaluate m.npz",
    "check sample_corpora/new-reviews.jsonl",
    "compare m.npz part.npz --max-oov 1",
]
_KEYED_BY_DATA = ("labels", "coverage", "dropped_tokens", "analyzer", "weighting")


def keys_in(value):
    if isinstance(value, list):
        return set().union(*map(keys_in, value))
    if not isinstance(value, dict):
        return set()
    return set(value).union(*(keys_in(inner) for key, inner in value.items() if key not in _KEYED_BY_DATA))


@pytest.mark.parametrize("report", REPORTS)
def test_every_key_of_a_report_is_in_the_manual(report):
    textvec("vectorize", "sample_corpora/reviews", "--min-df", 2, "-o", "m.npz")
    textvec("vectorize", "sample_corpora/reviews/neg", "--vocab", "m.npz", "-o", "part.npz")
    keys = keys_in(textvec(*report.split(), "--json", status=None).json)
    section = (ROOT / "docs/json.md").read_text("utf-8").partition(f"## {report.split()[0]}\n")[2].partition("\n## ")[0]
    assert keys and keys <= set(re.findall(r"`(\w+)`", section))

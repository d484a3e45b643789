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

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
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
        text = (page.parent / path if path else page).read_text("utf-8")
        assert anchor in [
            "",
            *(title.lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", text, re.MULTILINE)),
        ]


def test_every_option_is_in_the_manual():
    manual = set(re.findall(r"--[a-z0-9-]+", "".join(page.read_text("utf-8") for page in PAGES)))
    offered = {
        flag
        for command in COMMANDS
        for flag in re.findall(r"^  (--[\w-]+)", textvec(command, "--help").out, re.MULTILINE)
    }
    assert len(offered) > 80
    assert offered - manual == set()

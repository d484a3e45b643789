"""Config files, help, completion, and what a terminal sees."""

import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, REVIEWS, SAMPLES, Saved, jsonl, process, refusal, textvec, vectorized, write

from textvec_cli.cli.commands import COMMANDS

MOVIES = SAMPLES / "movies.jsonl"


def test_flags_win_then_a_saved_vocabulary_then_the_config(monkeypatch):
    write("stop.txt", "was\n")
    table = 'min-df = 2\nweight = "tfidf"\nsublinear-tf = true\nstop-words = "stop.txt"\ntext-field = "text"\n'
    write("pyproject.toml", f"[tool.textvec.vectorize]\n{table}")
    os.mkdir("below")
    monkeypatch.chdir("below")
    assert "../pyproject.toml" in textvec("vectorize", MOVIES).out
    assert (Saved("movies.npz").terms, Saved("movies.npz").header["weighting"]["sublinear_tf"]) == (
        ["great", "movie", "the"],
        True,
    )
    flagged = vectorized(MOVIES, "--min-df", 1, "--no-sublinear-tf")
    assert (len(flagged.terms), flagged.header["weighting"]["sublinear_tf"]) == (7, False)
    write("counts.npz", vectorized(MOVIES, "--no-config").data)
    assert vectorized(MOVIES, "--vocab", "counts.npz").data == Saved("counts.npz").data
    assert vectorized(REVIEWS, "--weight", "bm25").matrix.shape[0] == 100  # defaults with no effect give way


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            "[tool.textvec.vocab]\nmindf = 2",
            "mindf is not an option. Keys are the flags in --help, without the dashes. Did you mean min-df?",
        ),
        ("[tool.textvec.vocabulary]\nmin-df = 2", "tool.textvec.vocabulary is not a command"),
        ("[tool.textvec]\nmin-df = 2", "tool.textvec.min-df is not a command"),
        ('[tool.textvec.vocab]\nstrip-html = "yes"', "true or false"),
        ("[tool.textvec.vocab]\nngram-range = 2", "a list of 2"),
        ("[tool.textvec.vocab]\nmin-tf = 0", "min-tf: 0 is not in the range"),
        ("[tool.textvec.vocab", "not TOML"),
        ("[tool.other]", "has nothing under [tool.textvec]"),
    ],
)
def test_a_bad_config_names_the_file_and_the_key(config, message):
    error = refusal("vocab", MOVIES, "--config", write("mine.toml", config))
    assert error.startswith("error: mine.toml")
    assert message in error


@pytest.mark.slow
@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_fits_80_columns_has_examples_and_needs_no_heavy_import(command):
    result = process(*command.split(), "--help", env={"COLUMNS": "80", "PYTHONPROFILEIMPORTTIME": "1"})
    assert max(map(len, result.out.splitlines())) <= 80
    assert f"textvec {command}" in result.out.partition("Examples:")[2]
    assert not re.search(r"\| +(numpy|rich|scipy)$", result.err, re.MULTILINE)


def test_vectorize_imports_neither_scipy_nor_rich():
    imports = process("vectorize", MOVIES, env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert set(re.findall(r"\| +(numpy|rich|scipy)$", imports, re.MULTILINE)) == {"numpy"}


def test_usage_errors_have_status_2():
    assert "--min-df" in refusal("vocab", MOVIES, "--min-fd", 2)
    assert "The commands are" in refusal("bogus")
    assert "Usage" in refusal()


@pytest.mark.parametrize(("words", "offer"), [("textvec vec", "vectorize"), ("textvec vocab --tokenizer tw", "tweet")])
def test_shell_completion(words, offer):
    env = {"_TEXTVEC_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert process(env=env).out == f"plain,{offer}\n"
    assert "complete" in process(env={"_TEXTVEC_COMPLETE": "zsh_source"}).out


def on_a_terminal(*arguments, prelude=None, **env):
    ours, theirs = pty.openpty()
    program = (
        [sys.executable, "-c", f"{prelude}; from textvec_cli.__main__ import run; run()"] if prelude else [COMMAND]
    )
    env = (
        {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        | {"TERM": "xterm", "COLUMNS": "80"}
        | env
    )
    with (
        subprocess.Popen([*program, *map(str, arguments)], stdout=theirs, stderr=theirs, env=env),
        open(ours, "rb", 0) as screen,
    ):
        os.close(theirs)
        shown = b""
        try:
            while chunk := screen.read(65536):
                shown += chunk
        except OSError:  # how Linux says that the other side has closed
            pass
    return shown.decode()


@pytest.mark.slow
def test_a_terminal_gets_the_summary_and_how_to_save():
    write("c.txt", "[/b] [unk] [red]x")
    shown = on_a_terminal("vocab", "c.txt", "--tokenizer", "whitespace")
    assert "[/b], [red]x, [unk]" in shown
    assert "-o vocab.json" in shown
    assert "share_sum" not in shown
    assert "\x1b[" in shown
    assert "\x1b" not in on_a_terminal("zipf", REVIEWS, NO_COLOR="1")
    assert "is a terminal" in on_a_terminal("vectorize", "c.txt", "-o", "-")


@pytest.mark.slow
def test_progress_bars_are_shown_only_on_a_terminal(monkeypatch):
    at_once = "from textvec_cli.cli import progress; progress._SECONDS_BEFORE_SHOWING = 0"
    assert "Counting" in on_a_terminal("vectorize", REVIEWS, "--weight", "tfidf", prelude=at_once)
    assert "Comparing" in on_a_terminal("similar", "reviews.npz", "--pairs", 0.9, prelude=at_once)
    monkeypatch.setattr("textvec_cli.cli.progress._SECONDS_BEFORE_SHOWING", 0)
    assert textvec("vectorize", REVIEWS).err == ""


def test_the_commands_are_in_groups():
    listed = re.findall(r"^(\w+):$|^  (\w+)  ", textvec("--help").out, re.MULTILINE)
    expected = ["Options", "Build", "vectorize", "vocab", "filter", "Look", "zipf", "inspect"]
    assert ["".join(each) for each in listed][:8] == expected


@pytest.mark.parametrize(
    ("typed", "meant"), [("vectorise", "vectorize"), ("chekc", "check"), ("v", "vectorize or vocab")]
)
def test_a_mistyped_command_gets_a_suggestion(typed, meant):
    assert f"Did you mean {meant}?" in refusal(typed)


@pytest.mark.parametrize("line", ["bogus --", "bogus x ", "vectorize --min-length x --", "kwic 'open --", "--bogus v"])
def test_completion_never_complains(line):
    words = {"COMP_WORDS": f"textvec {line}", "COMP_CWORD": str(line.count(" ") + 1)}
    assert process(env={"_TEXTVEC_COMPLETE": "bash_complete", **words}).err == ""


def test_the_corpus_is_described_once_for_every_command():
    write("c.csv", "n;body;kind\nx;café au lait;a\ny;thé au citron;b\n".encode("cp1252"))
    shared = 'text-field = "body"\nid_field = "n"\nlabel-field = "kind"\nencoding = "cp1252"\ndelimiter = ";"\n'
    write("pyproject.toml", f'[tool.textvec]\n{shared}[tool.textvec.export]\ntext-field = "kind"\n')
    use = textvec("kwic", "café", "c.csv", "--json").json["matches"][0]
    assert (use["id"], use["label"]) == ("x", "a")
    assert textvec("vectorize", "c.csv", "--json").json["shape"] == [2, 5]
    assert textvec("export", "c.csv", "-o", "x.txt", "-q").out == ""
    assert Path("x.txt").read_text() == "a\nb\n"
    for command in ("check c.csv", "inspect c.npz", "zipf c.npz", "similar c.npz --doc x", "compare c.npz c.npz"):
        textvec(*command.split())
    assert textvec("vocab", write("plain/a.txt", "just text").parent).json["terms"] == ["just", "text"]
    assert "The name is from pyproject.toml" in refusal(
        "similar", "c.npz", "--queries", write("q.jsonl", jsonl(["au"]))
    )
    write("pyproject.toml", "[tool.textvec]\nmin-df = 5\n")
    assert "Put it under [tool.textvec.COMMAND]" in refusal("vocab", "c.csv")


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--stem", "--stop-words", "--lemmatize"])
@pytest.mark.parametrize("spellings", [("german", "de", "DE", "German"), ("norwegian", "no", "nb")])
def test_a_language_goes_by_its_code_or_its_name(option, spellings):
    text = jsonl(["Die Häuser und die Katzen, husene og kattene"])
    first, *others = (textvec("vocab", "-", option, each, "-q", stdin=text).json for each in spellings)
    assert others == [first] * len(others)
    assert first["terms"] != textvec("vocab", "-", stdin=text).json["terms"]


def test_a_file_named_as_a_language_code_is_still_a_file():
    write("de", "katzen\n")
    assert textvec("vocab", "-", "--stop-words", "de", stdin=jsonl(["die katzen"])).json["terms"] == ["die"]

"""The command works with the names that Windows lacks taken out of `os` and `signal`. This is not a test on Windows."""

import os
import re
from pathlib import Path

import pytest
from support import REVIEWS, ROOT, jsonl, process, sample_texts, textvec, write

WITHOUT_POSIX = """
import multiprocessing, os, signal, subprocess
for name in "SIGHUP SIGPIPE SIGKILL SIGQUIT SIGCHLD SIG_BLOCK SIG_UNBLOCK SIG_SETMASK pthread_sigmask alarm".split():
    delattr(signal, name)
for name in "fork forkpty killpg setsid getuid sched_getaffinity pread pwrite mkfifo sysconf register_at_fork".split():
    delattr(os, name)
del os.fchmod
"""


@pytest.fixture
def without_posix():
    """Python runs `sitecustomize` at its start, so spawned workers lack the names too."""
    site = write("site/sitecustomize.py", WITHOUT_POSIX).parent.resolve()
    return {"PYTHONPATH": f"{site}{os.pathsep}{ROOT}"}


@pytest.mark.parametrize("source", ["big.jsonl", REVIEWS])
def test_spawned_workers_give_the_same_bytes(without_posix, spool_folder, source):
    write("big.jsonl", jsonl(sample_texts() * 600))
    arguments = ("vectorize", source, "--ngram-range", 1, 2, "-o", "-", "--jobs")
    assert process(*arguments, 2, env=without_posix).data == textvec(*arguments, 1).data
    assert not list(spool_folder.iterdir())


def test_an_error_stops_the_workers(without_posix, spool_folder):
    write("big.jsonl", jsonl(sample_texts() * 600) + b"{broken\n")
    assert "big.jsonl:60001" in process("vocab", "big.jsonl", "--jobs", 2, env=without_posix, status=2).err
    assert not list(spool_folder.iterdir())


@pytest.mark.parametrize(("refusals", "status"), [(2, 0), (99, 2)])
def test_an_output_that_another_program_has_open(monkeypatch, refusals, status):
    textvec("vocab", REVIEWS, "-o", "v.json")
    before, left, replace = Path("v.json").read_bytes(), iter(range(refusals)), os.replace

    def as_on_windows(new, target):
        if next(left, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(new, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    result = textvec("vocab", REVIEWS, "--min-df", 5, "-o", "v.json", status=status)
    assert (Path("v.json").read_bytes() == before) == ("has it open" in result.err) == bool(status)
    assert os.listdir() == ["v.json"]


def test_only_one_module_names_what_windows_lacks():
    posix_only = re.compile(
        r"signal\.(SIGHUP|SIGPIPE|SIGKILL|pthread)|os\.(fork|pread|pwrite|O_RDONLY)|import (fcntl|resource)"
    )
    files = (ROOT / "textvec_cli").rglob("*.py")
    assert [file.name for file in files if posix_only.search(file.read_text("utf-8"))] == ["system.py"]

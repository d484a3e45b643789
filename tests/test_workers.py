"""Workers keep within the system's limits, and say what went wrong in the words of whoever started them."""

import errno
import os
import resource
import subprocess
import sys
from unittest import mock

import pytest
from support import REVIEWS, ROOT, jsonl, process, refusal, sample_texts, textvec, tiny_limits, write

from textvec_cli.errors import in_python, named
from textvec_cli.execution.runner import Runner

# The real command in a process of its own, where a little text makes hundreds of shards.
WITH_TINY_SHARDS = """
import sys
from support import main, tiny_limits
with tiny_limits(500):
    sys.exit(main(sys.argv[1:]))
"""


def python(*arguments, env=None, **options):
    env = os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'tests'}"} | (env or {})
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, env=env, timeout=120, **options)


@pytest.mark.slow
@pytest.mark.parametrize("limit", [128, 32, 16])
@pytest.mark.parametrize(
    "command", ["vectorize -o -", "keywords --json", "stopwords --method information", "export --tokens"]
)
def test_few_open_files_are_enough(command, limit):
    write("c.jsonl", jsonl({"text": text, "label": row % 3} for row, text in enumerate(sample_texts() * 12)))
    arguments = [*command.split(), "c.jsonl"]
    done = python(
        *("-c", WITH_TINY_SHARDS, *arguments, "--jobs", 36),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit)),
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout == textvec(*arguments).data


@pytest.mark.parametrize("function", ["mmap.mmap", "os.scandir", "os.replace"])
def test_too_many_open_files_are_named_as_the_cause(function):
    with tiny_limits(1000), mock.patch(function, side_effect=OSError(errno.EMFILE, "Too many open files")):
        message = refusal("vectorize", REVIEWS, "--jobs", 1)
    assert "`ulimit -n`" in message
    assert "TMPDIR" not in message


V1_MOUNT = "33 25 0:29 {top} {root}/cpu,cpuacct rw,nosuid shared:9 - cgroup cgroup rw,cpu,cpuacct"
V2_MOUNT = "30 25 0:26 {top} {root}/unified rw - cgroup2 cgroup2 rw"


@pytest.mark.parametrize(
    ("groups", "top", "quotas", "jobs"),
    [
        ("0::/", "/", {"unified": "250000"}, 3),
        ("0::/a/b", "/", {"unified/a": "200000", "unified/a/b": "max"}, 2),
        ("0::/a/b", "/", {"unified/a": "400000", "unified/a/b": "50000", "unified/c": "1"}, 1),
        ("0::/a", "/", {"unified/a": "max", "unified/other": "100000"}, 8),
        ("4:cpu,cpuacct:/a/b\n3:cpuset:/c\n0::/", "/", {"cpu,cpuacct/a": "300000", "cpu,cpuacct/a/b": "-1"}, 3),
        ("4:cpu,cpuacct:/docker/x", "/docker/x", {"cpu,cpuacct": "200000"}, 2),
        ("4:cpu,cpuacct:/docker/x/y", "/docker/x", {"cpu,cpuacct": "500000", "cpu,cpuacct/y": "400000"}, 4),
        ("4:cpu,cpuacct:/", "/", {"cpu,cpuacct": "-1"}, 8),
        ("4:cpu,cpuacct:/", "/", {"cpu,cpuacct": "6400000"}, 8),
    ],
)
def test_the_lowest_quota_above_the_process_sets_the_jobs(monkeypatch, groups, top, quotas, jobs):
    write("proc/cgroup", f"{groups}\n")
    write("proc/mountinfo", f"{V1_MOUNT}\n{V2_MOUNT}\n".format(top=top, root="groups"))
    for folder, quota in quotas.items():
        if folder.startswith("unified"):
            write(f"groups/{folder}/cpu.max", f"{quota} 100000\n")
        else:
            write(f"groups/{folder}/cpu.cfs_quota_us", f"{quota}\n")
            write(f"groups/{folder}/cpu.cfs_period_us", "100000\n")
    monkeypatch.setattr("textvec_cli.system._OWN_PROCESS", "proc")
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(8), raising=False)
    assert Runner().jobs == jobs


@pytest.mark.slow
@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_script_without_a_guard_is_told_so(method):
    call = "Vectorizer(jobs=2).fit(['some words ' * 1000] * 700)"
    write("bare.py", f"from textvec_cli import Vectorizer\n{call}")
    last_line = python("bare.py", env={"TEXTVEC_START_METHOD": method}).stderr.decode().splitlines()[-1]
    assert 'under `if __name__ == "__main__":`. To do without workers, use jobs=1.' in last_line
    write("guarded.py", f"from textvec_cli import Vectorizer\nif __name__ == '__main__':\n    {call}")
    assert python("guarded.py", env={"TEXTVEC_START_METHOD": method}).returncode == 0


def test_a_misspelt_start_method_is_named():
    write("big.jsonl", jsonl(sample_texts()) * 700)
    error = process("vocab", "big.jsonl", "--jobs", 2, env={"TEXTVEC_START_METHOD": "spwan"}, status=2).err
    assert "TEXTVEC_START_METHOD is 'spwan'" in error
    assert "spawn" in error


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.parametrize(("is_in_python", "spelling"), [(True, "min_df"), (False, "--min-df")])
def test_workers_spell_options_as_their_user_does(monkeypatch, method, is_in_python, spelling):
    monkeypatch.setenv("TEXTVEC_START_METHOD", method)
    token = in_python.set(is_in_python)
    try:
        with Runner(2) as runner:
            options = runner.start(["min_df"] * 3)
            assert runner.has_workers
            assert list(runner.map(named, options)) == [spelling] * 3
    finally:
        in_python.reset(token)

"""Real processes meet real faults. Each must end with its status and one line, and leave nothing behind."""

import gzip
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import COMMAND, REVIEWS, jsonl, process, sample_texts, textvec, write

BIG = jsonl(sample_texts()) * 700  # enough shards to start workers


@pytest.fixture(params=["fork", "spawn"])
def after_a_good_run(request, spool_folder, monkeypatch):
    monkeypatch.setenv("TEXTVEC_START_METHOD", request.param)
    os.mkdir("out")
    textvec("vectorize", REVIEWS, "-o", "out/m.npz")
    old = {path: path.read_bytes() for path in Path("out").iterdir()}
    yield
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == old
    wait_until(lambda: not list(spool_folder.iterdir()) and not processes_using(spool_folder))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def processes_using(spool_folder):
    others = (each for each in psutil.process_iter(["environ", "status"]) if each.pid != os.getpid())
    return [each for each in others if (each.info["environ"] or {}).get("TMPDIR") == str(spool_folder)]


@pytest.fixture
def midway(after_a_good_run, spool_folder):
    """A run whose workers have done some shards, and that waits for more input."""
    command = [COMMAND, "vectorize", "-", "--jobs", "2", "-o", "out/m.npz"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as run:
        run.stdin.write(BIG)
        run.stdin.flush()
        wait_until(lambda: len(list(spool_folder.glob("*/*"))) >= 5)
        yield run
        run.kill()


def last_words(run, more=b""):
    lines = run.communicate(more, timeout=60)[1].decode().splitlines()
    assert len(lines) == 1, lines
    return run.returncode, lines[0]


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)], ids=["ctrl-c", "sigterm"])
def test_a_signal_to_the_group(midway, sent, status):
    os.killpg(midway.pid, sent)
    midway.wait(60)
    assert last_words(midway) == (status, f"error: Stopped by {sent.name}.")


def test_a_killed_worker(midway):
    workers = [
        child for child in psutil.Process(midway.pid).children() if "resource_tracker" not in str(child.cmdline())
    ]
    workers[0].kill()
    status, line = last_words(midway, BIG)
    assert status == 2
    assert "worker process was killed" in line


def test_a_killed_parent_takes_its_workers_and_spool_along(midway):
    midway.kill()
    assert midway.wait(60) == -signal.SIGKILL


def files_up_to(size):
    """To the writer, a limit on file size is a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_full_disk(after_a_good_run):
    write("big.jsonl", BIG)
    result = process(
        "vectorize", "big.jsonl", "--jobs", 2, "-o", "out/m.npz", preexec_fn=files_up_to(8 << 20), status=2
    )
    assert result.err.startswith("error: out/m.npz: cannot write it")


def test_a_full_spool(after_a_good_run):
    write("big.jsonl", BIG)
    result = process(
        "vectorize", "big.jsonl", "--jobs", 2, "-o", "out/m.npz", preexec_fn=files_up_to(1 << 18), status=2
    )
    assert "Set TMPDIR" in result.err


def test_a_closed_pipe(after_a_good_run):
    command = [COMMAND, "vectorize", write("big.jsonl", BIG), "--jobs", "2", "-o", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.read(10)
        run.stdout.close()
        assert (run.wait(60), run.stderr.read()) == (141, b"")


def test_sigterm_while_the_reader_has_stalled(after_a_good_run):
    command = [COMMAND, "vectorize", write("big.jsonl", BIG), "--jobs", "2", "-o", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.read(1 << 20)
        run.terminate()
        assert run.wait(60) == 143


def without_root_powers():
    if os.geteuid() == 0:
        import ctypes

        drop_from_bounding_set, override_permissions, read_anything = 24, 1, 2
        for capability in (override_permissions, read_anything):
            ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: write("c/z.txt", "secret").chmod(0), "c/z.txt: cannot read it: Permission denied"),
        (lambda: os.symlink(".", "c/again"), "c/again: this link leads back"),
        (lambda: os.symlink("z.txt", "c/z.txt"), "c/z.txt: cannot read it"),
        (
            lambda: write("c/z.txt.gz", gzip.compress(b"Notes\n" * 300 + BIG)[:-100]),
            "c/z.txt.gz: the .gz file is truncated",
        ),
    ],
    ids=["unreadable", "folder loop", "file loop", "truncated"],
)
def test_one_bad_file_in_a_folder(after_a_good_run, spoil, message):
    for number in range(4):
        write(f"c/{number}.txt", BIG[: 2 << 20])
    spoil()
    result = process("vectorize", "c", "--jobs", 2, "-o", "out/m.npz", preexec_fn=without_root_powers, status=2)
    assert result.err.splitlines()[-1].startswith(f"error: {message}")


@pytest.mark.parametrize("name", ["m.npz", "m.vocab.json"])
def test_a_truncated_vocabulary_or_matrix(after_a_good_run, name):
    write(name, Path("out", name).read_bytes()[:-200])
    assert f"{name} is damaged" in process("vectorize", REVIEWS, "--vocab", name, "-o", "out/m.npz", status=2).err
    assert f"{name} is damaged" in process("inspect", name, status=2).err


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_standard_output_on_a_full_disk():
    for command in (["vocab", REVIEWS], ["zipf", REVIEWS]):
        with open("/dev/full", "wb") as full:
            done = subprocess.run([COMMAND, *command], stdout=full, stderr=subprocess.PIPE, text=True)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert "No space left" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a working limit on address space")
@pytest.mark.parametrize(("start", "name"), [(b'{"text": "', "a.jsonl"), (b'["', "a.json"), (b'text\n"', "a.csv")])
def test_an_endless_record_is_refused_under_a_memory_cap(start, name):
    write(f"{name}.gz", gzip.compress(start) + gzip.compress(b"word " * 2**21) * 200)  # 2 GB
    cap = (800 << 20, 800 << 20)
    result = process("vocab", f"{name}.gz", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, cap), status=2)
    assert "over the limit of 256 MiB" in result.err


def test_a_small_job_needs_no_spool():
    assert process("vectorize", REVIEWS, "--ngram-range", 1, 3, "--jobs", 8, env={"TMPDIR": "/nowhere"}).err == ""

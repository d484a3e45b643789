"""A real Dask scheduler and real worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import COMMAND, REVIEWS, jsonl, process, sample_texts, write

BIG = jsonl(sample_texts()) * 2500
OPTIONS = ["--ngram-range", "1", "2", "--min-tf", "5", "--weight", "tfidf", "--order", "frequency", "-o", "-"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self._start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        self.address = self._wait_for(lambda: json.loads((folder / "scheduler.json").read_text())["address"])

    def add_workers(self, number):
        for _ in range(number):
            self._start("worker", self.address, "--nthreads", "1", "--no-nanny")
        self._wait_for(lambda: self._logs().count("Registered to") == number)
        return self.processes[1:]

    def _start(self, *arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with open(self.folder / f"{len(self.processes)}.log", "w") as log:
            command = [Path(sys.executable).with_name("dask"), *arguments, *local]
            env = os.environ | {"TMPDIR": str(self.folder)}
            self.processes.append(subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, env=env))

    def _logs(self):
        return "".join(log.read_text() for log in self.folder.glob("*.log"))

    def _wait_for(self, answer):
        for _ in range(1200):
            try:
                if value := answer():
                    return value
            except OSError, ValueError:
                pass
            time.sleep(0.05)
        raise AssertionError(self._logs())


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "cluster").mkdir()
    started = Cluster(tmp_path / "cluster")
    yield started
    for each in started.processes:
        each.kill()
        each.wait()


def test_the_same_bytes_as_on_one_machine(cluster, spool_folder):
    cluster.add_workers(2)
    write("c/long.txt", BIG[: 9 << 20])
    write("c/short.txt", "the film")
    for corpus in (REVIEWS, write("big.jsonl", BIG), "c"):
        on_cluster = process("vectorize", corpus, *OPTIONS, "--scheduler", cluster.address).data
        assert on_cluster == process("vectorize", corpus, *OPTIONS, "--jobs", 1).data
    assert not list(spool_folder.iterdir())


@pytest.mark.parametrize("survivors", [1, 0])
def test_workers_killed_midway(cluster, spool_folder, survivors):
    workers = cluster.add_workers(2)
    command = [COMMAND, "vectorize", "-", *OPTIONS, "--scheduler", cluster.address]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdin.write(BIG)  # it returns once nearly all is read, so tasks are under way
        for worker in workers[survivors:]:
            worker.kill()
        data, messages = run.communicate(BIG[: BIG.index(b"\n") + 1], timeout=120)
    if survivors:
        assert data == process("vectorize", "-", *OPTIONS, stdin=BIG + BIG[: BIG.index(b"\n") + 1]).data
    else:
        assert (run.returncode, data) == (2, b"")
        assert b"has no workers" in messages
    assert not list(spool_folder.iterdir())


def test_no_scheduler():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert "dask scheduler" in process("vocab", REVIEWS, "--scheduler", address, status=2).err


def test_no_workers(cluster):
    assert f"dask worker {cluster.address}" in process("vocab", REVIEWS, "--scheduler", cluster.address, status=2).err


@pytest.mark.skipif(sys.platform != "linux", reason="needs a path that differs from process to process")
def test_a_path_that_workers_cannot_see(cluster):
    cluster.add_workers(1)
    write("c/a.txt", "words")
    assert (
        "cannot see /proc/self/cwd/c"
        in process("vocab", "/proc/self/cwd/c", "--scheduler", cluster.address, status=2).err
    )

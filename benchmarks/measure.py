"""Whole-process time and peak memory."""

import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

MOST_ROUNDS, FEWEST_ROUNDS = 9, 3

# A child starts with its parent's peak memory, so a bare interpreter does the starting.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn("/bin/sh", ["sh", "-c", sys.argv[1]], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(status != 0)
"""
_BYTES_PER_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Run(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest process


def run(command, folder, times_itself=False):
    launch = [sys.executable, "-S", "-c", _LAUNCHER, command]
    done = subprocess.run(launch, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"Failed: {command}\n{done.stderr}")
    *output, last = done.stdout.splitlines()
    seconds, peak = map(float, last.split())
    return Run(float(output[-1]) if times_itself else seconds, peak * _BYTES_PER_MAXRSS_UNIT / 1e6)


def alternate(commands, folder, seconds, times_itself=False):
    """Runs the commands by turns, each with its last output removed, for about so long. Gives each one's runs."""
    runs = {name: [] for name in commands}
    deadline = time.monotonic() + seconds
    for number in range(MOST_ROUNDS):
        if number >= FEWEST_ROUNDS and time.monotonic() > deadline:
            break
        for name, command in commands.items():
            for old in folder.glob(f"{name}.*"):
                old.unlink()
            runs[name].append(run(command, folder, times_itself))
    return runs


def typical(runs):
    return Run(median(each.seconds for each in runs), max(each.peak_mb for each in runs))


def ratio(theirs, ours):
    """The median over the rounds, so that a slow minute on the machine hits both sides."""
    return median(their.seconds / our.seconds for their, our in zip(theirs, ours, strict=True))
